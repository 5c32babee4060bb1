// Boxes, cylinders, spheres and cones, lit by the sun.

VARYING vec4 tint;

#ifdef VERTEX
void main() {
    float light = 0.5 + 0.62 * max(dot(normal, SUN), 0.0) + 0.04 * normal.z;
    tint = vec4(color.rgb * light, color.a);
    gl_Position = project(vec3(first.xy, first.z + ground_height(first.xy)) + corner * second.xyz);
}
#else
void main() {
    pixel = tint;
}
#endif
