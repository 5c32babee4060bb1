// A grid of values, laid over the ground and coloured by a ramp.

uniform sampler2D values;
uniform sampler2D ramp;
uniform vec4 extent;  // the rectangle that the mesh covers, so that it can be the terrain's own

VARYING vec2 cell;        // 0 to 1 across the grid
flat VARYING vec3 scale;  // the lowest value, 1 / the range, alpha

#ifdef VERTEX
void main() {
    vec2 place = clamp(extent.xy + (corner.xy * 0.5 + 0.5) * extent.zw, first.xy, first.xy + first.zw);
    cell = (place - first.xy) / first.zw;
    scale = vec3(second.x, second.y != second.x ? 1.0 / (second.y - second.x) : 0.0, color.a);
    gl_Position = lifted(project_draped(vec3(place, 0.0)));
}
#else
void main() {
    ivec2 size = textureSize(values, 0);
    float value = texelFetch(values, min(ivec2(cell * vec2(size)), size - 1), 0).r;
    if (isnan(value)) discard;
    float stops = float(textureSize(ramp, 0).x);
    float share = clamp((value - scale.x) * scale.y, 0.0, 1.0);
    pixel = textureLod(ramp, vec2((0.5 + share * (stops - 1.0)) / stops, 0.5), 0.0) * vec4(1.0, 1.0, 1.0, scale.z);
}
#endif
