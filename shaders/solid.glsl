// Boxes, prisms, cylinders, spheres and cones, lit by the sun.

uniform float is_prism;

VARYING vec4 tint;

#ifdef VERTEX
void main() {
    vec3 offset = corner * second.xyz, outwards = normal;
    if (is_prism > 0.0) {
        mat2 sides = mat2(second.zw - second.xy, extra.xy - second.xy);
        // The corners are taken in the order that turns from x towards y, so that the faces look outwards.
        if (determinant(sides) < 0.0) sides = mat2(sides[1], sides[0]);
        offset = vec3(second.xy + sides * corner.xy, corner.z * first.w);
        // On a slope, the sides reach down to the ground.
        if (corner.z == 0.0) offset.z = min(ground_height(first.xy + offset.xy) - ground_height(first.xy), 0.0);
        vec2 along = sides * vec2(-normal.y, normal.x);
        if (normal.z == 0.0) outwards = normalize(vec3(along.y, -along.x, 0.0));
    }
    float light = 0.5 + 0.62 * max(dot(outwards, SUN), 0.0) + 0.04 * outwards.z;
    tint = vec4(color.rgb * light, color.a * mix(1.0, 0.3, is_covered));
    vec4 clip = project(vec3(first.xy, first.z + ground_height(first.xy)) - origin + offset);
    gl_Position = relief > 0.0 ? clip : lifted(clip);
    hide_above_cut(first.z);
}
#else
void main() {
    pixel = tint;
}
#endif
