// Lines and arrows: a quad on the screen, shaded by the distance to the shape.

noperspective VARYING vec2 local;  // points along the line from its start, and across it
flat VARYING vec3 sizes;           // length, half the width, length of the head
flat VARYING vec4 tint;

#ifdef VERTEX
vec4 in_front(vec4 end, vec4 other) {
    float gap = end.z + end.w, other_gap = other.z + other.w;  // from the near plane
    return gap < 0.0 && other_gap > 0.0 ? mix(end, other, min(gap / (gap - other_gap) + 1e-4, 1.0)) : end;
}

void main() {
    vec4 from = project_draped(first.xyz), to = project_draped(second.xyz);
    vec4 start = in_front(from, to), end = in_front(to, from);
    vec2 span = (end.xy / end.w - start.xy / start.w) * viewport * 0.5;
    float len = length(span), head = min(second.w, len * 0.7);
    vec2 along = len > 0.0 ? span / len : vec2(1.0, 0.0);
    vec2 margin = vec2(first.w * 0.5, max(first.w, head) * 0.5) + 1.0;
    vec2 reach = corner.xy * margin;

    gl_Position = lifted(corner.x < 0.0 ? start : end);
    gl_Position.xy += (along * reach.x + vec2(-along.y, along.x) * reach.y) * 2.0 / viewport * gl_Position.w;
    hide_above_cut(corner.x < 0.0 ? first.z : second.z);
    local = reach + vec2(corner.x < 0.0 ? 0.0 : len, 0.0);
    sizes = vec3(len, first.w * 0.5, head);
    tint = second.w > 0.0 && len == 0.0 ? vec4(0.0) : color;
}
#else
void main() {
    float to_tip = sizes.x - local.x;
    float shaft = length(vec2(local.x - clamp(local.x, 0.0, sizes.x - sizes.z * 0.8), local.y)) - sizes.y;
    float head = max(to_tip - sizes.z, 0.91 * abs(local.y) - 0.41 * to_tip);
    float dashes = 0.6 * max(coverage(abs(mod(local.x, 9.0) - 2.5) - 2.5), float(sizes.z > 0.0 && head < 0.0));
    pixel = vec4(tint.rgb, tint.a * coverage(sizes.z > 0.0 ? min(shaft, head) : shaft) * mix(1.0, dashes, is_covered));
}
#endif
