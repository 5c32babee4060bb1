// The triangles of filled polygons.

flat VARYING vec4 tint;

#ifdef VERTEX
void main() {
    tint = color;
    gl_Position = lifted(project_draped(first.xyz * corner.x + second.xyz * corner.y + extra.xyz * corner.z));
}
#else
void main() {
    pixel = tint;
}
#endif
