// A grid of values, laid over the ground and coloured by a ramp.

uniform sampler2D values;
uniform sampler2D ramp;
uniform vec4 rect;    // that the grid covers
uniform vec3 scale;   // the lowest value, 1 / the range, alpha
uniform vec4 extent;  // the rectangle that the mesh covers, so that it can be the terrain's own; 0 for a navmesh

VARYING vec2 cell;  // 0 to 1 across the grid

#ifdef VERTEX
void main() {
    bool is_on_navmesh = extent == vec4(0.0);
    vec2 place = clamp(extent.xy + (corner.xy * 0.5 + 0.5) * extent.zw, rect.xy, rect.xy + rect.zw);
    cell = (is_on_navmesh ? corner.xy + (origin.xy - rect.xy) : place - rect.xy) / rect.zw;
    gl_Position = lifted(is_on_navmesh ? project(corner) : project_draped(vec3(place, 0.0)));
    hide_above_cut(corner.z);
}
#else
void main() {
    ivec2 size = textureSize(values, 0);
    float value = texelFetch(values, min(ivec2(cell * vec2(size)), size - 1), 0).r;
    if (isnan(value) || any(greaterThan(abs(cell - 0.5), vec2(0.5001)))) discard;
    float stops = float(textureSize(ramp, 0).x);
    float share = clamp((value - scale.x) * scale.y, 0.0, 1.0);
    pixel = textureLod(ramp, vec2((0.5 + share * (stops - 1.0)) / stops, 0.5), 0.0) * vec4(1.0, 1.0, 1.0, scale.z);
}
#endif
