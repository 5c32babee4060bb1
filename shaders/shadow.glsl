// A navmesh as the sun sees it. Only its depth is kept.

#ifdef VERTEX
void main() {
    gl_Position = project(corner);
    hide_above_cut(corner.z);
}
#else
void main() {
    pixel = vec4(1.0);
}
#endif
