// Glyphs from the atlas, on whole pixels. `second` is a glyph's rectangle about its place, `extra` that in the atlas.

uniform sampler2D atlas;  // red is the letter, green its dark rim

noperspective VARYING vec2 texel;
flat VARYING vec4 tint;
flat VARYING float rim;  // its opacity; text on a plate needs none

#ifdef VERTEX
void main() {
    vec2 share = corner.xy * 0.5 + 0.5, pixels = viewport * pixel_ratio;
    vec4 clip = first.w > 0.0 ? vec4(first.xy / viewport * vec2(2.0, -2.0) + vec2(-1.0, 1.0), -0.999, 1.0)
                              : lifted(project_draped(first.xyz));
    vec2 anchor = floor((clip.xy / clip.w * 0.5 + 0.5) * pixels + 0.5);
    vec2 place = anchor + (second.xy + share * second.zw) * vec2(1.0, -1.0);
    gl_Position = clip.w > 0.0 ? vec4(place / pixels * 2.0 - 1.0, clip.z / clip.w, 1.0) : vec4(2.0, 2.0, 2.0, 1.0);
    hide_above_cut(first.w > 0.0 ? cut - 1e9 : first.z);
    texel = extra.xy + share * second.zw;
    tint = color;
    rim = extra.z > 0.0 ? 0.0 : 0.8;
}
#else
void main() {
    vec2 ink = texelFetch(atlas, ivec2(texel), 0).rg;
    float alpha = ink.r + (1.0 - ink.r) * ink.g * rim;
    pixel = vec4(mix(vec3(0.05), tint.rgb, ink.r / max(alpha, 1e-3)), alpha * tint.a);
}
#endif
