// Boxes, cylinders, spheres and cones, lit by the sun.

VARYING vec4 tint;

#ifdef VERTEX
void main() {
    float light = 0.5 + 0.62 * max(dot(normal, SUN), 0.0) + 0.04 * normal.z;
    tint = vec4(color.rgb * light, color.a * mix(1.0, 0.3, is_covered));
    vec4 clip = project(vec3(first.xy, first.z + ground_height(first.xy)) - origin + corner * second.xyz);
    gl_Position = relief > 0.0 ? clip : lifted(clip);
    hide_above_cut(first.z);
}
#else
void main() {
    pixel = tint;
}
#endif
