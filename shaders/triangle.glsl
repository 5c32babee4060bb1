// The triangles of filled polygons.

flat VARYING vec4 tint;

#ifdef VERTEX
void main() {
    vec3 place = first.xyz * corner.x + second.xyz * corner.y + extra.xyz * corner.z;
    tint = vec4(color.rgb, color.a * mix(1.0, 0.3, is_covered));
    gl_Position = lifted(project_draped(place));
    hide_above_cut(place.z);
}
#else
void main() {
    pixel = tint;
}
#endif
