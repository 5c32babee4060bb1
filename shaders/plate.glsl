// A bar on the screen with round corners: the plate behind a label, or the line from a label to its point.

noperspective VARYING vec2 local;  // points from its centre, along it and across it
flat VARYING vec3 sizes;           // half its length, half its width, the radius of its corners
flat VARYING vec4 tint;

#ifdef VERTEX
void main() {
    vec2 span = first.zw - first.xy, along = length(span) > 0.0 ? normalize(span) : vec2(1.0, 0.0);
    sizes = vec3(length(span) * 0.5, second.xy);
    local = corner.xy * (sizes.xy + 1.0);
    vec2 place = (first.xy + first.zw) * 0.5 + along * local.x + vec2(-along.y, along.x) * local.y;
    gl_Position = vec4(place / viewport * vec2(2.0, -2.0) + vec2(-1.0, 1.0), -0.999, 1.0);
    hide_above_cut(cut - 1e9);
    tint = color;
}
#else
void main() {
    vec2 beyond = abs(local) - sizes.xy + sizes.z;
    float outside = length(max(beyond, 0.0)) + min(max(beyond.x, beyond.y), 0.0) - sizes.z;
    pixel = vec4(tint.rgb, tint.a * coverage(outside));
}
#endif
