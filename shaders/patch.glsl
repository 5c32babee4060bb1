// Circles and rectangles that lie on the ground, filled or in outline.

VARYING vec2 local;       // tiles from the centre
flat VARYING vec4 shape;  // half the width and height, the outline's width, whether it is round
flat VARYING vec4 tint;

#ifdef VERTEX
void main() {
    float point = project_draped(first.xyz).w * tiles_a_point;
    shape = vec4(max(second.xy, extra.x * point), second.zw);
    local = corner.xy * (shape.xy + point * (1.0 + 2.0 * relief));
    tint = color;
    float ground = ground_height(first.z == 0.0 ? first.xy + local : first.xy);  // one in the air stays level
    gl_Position = lifted(project(vec3(first.xy - origin.xy + local, first.z + ground)));
    hide_above_cut(first.z);
}
#else
void main() {
    vec2 beyond = abs(local) - shape.xy;
    float tiles = shape.w > 0.0 ? length(local) - shape.x : max(beyond.x, beyond.y);
    vec2 outward = shape.w > 0.0 ? normalize(local + 1e-6) : (beyond.x > beyond.y ? vec2(1.0, 0.0) : vec2(0.0, 1.0));
    float outside = tiles / (length(vec2(dot(outward, dFdx(local)), dot(outward, dFdy(local)))) * pixel_ratio);
    float hollow = shape.z > 0.0 ? coverage(outside + shape.z) : 0.0;
    pixel = vec4(tint.rgb, tint.a * (coverage(outside) - hollow));
    if (is_covered > 0.0) {  // a filled shape keeps only its rim, round a dark middle
        float middle = shape.z > 0.0 ? 0.0 : coverage(outside + 1.4);
        pixel *= mix(vec4(1.0, 1.0, 1.0, shape.z > 0.0 ? 0.55 : 0.85), vec4(0.2, 0.2, 0.2, 0.4), middle);
    }
}
#endif
