// The tiles. Their edges stay sharp at any zoom, and slopes are lit in both views.

uniform sampler2D tiles;   // a colour a tile; alpha is 0 for trees
uniform sampler2D lights;  // how much sun each tile gets, halved
uniform vec4 extent;
uniform float detail;      // the mipmap level of the tiles

VARYING vec2 place;

#ifdef VERTEX
void main() {
    vec2 size = vec2(textureSize(tiles, 0));
    place = clamp(extent.xy + (corner.xy * 0.5 + 0.5) * extent.zw, vec2(0.0), size);
    gl_Position = project_draped(vec3(place, 0.0));
}
#else
void main() {
    vec2 size = vec2(textureSize(tiles, 0)), footprint = min(fwidth(place), 1.0);
    vec2 edge = floor(place + 0.5);
    vec2 sharp = edge + clamp((place - edge) / footprint, -0.5, 0.5);  // blends only within a pixel of an edge
    vec4 tile = textureLod(tiles, sharp / size, detail);

    vec2 from_trunk = fract(place) - vec2(0.47);
    float crown = (1.0 - tile.a) * clamp((0.42 - length(from_trunk)) / footprint.x, 0.0, 1.0) * (1.0 - relief);
    vec3 ground = tile.rgb * (1.0 + crown * (0.45 - 0.5 * (from_trunk.x - from_trunk.y)) * (1.0 - footprint.x));
    pixel = vec4(ground * 2.0 * textureLod(lights, place / size, 0.0).r, 1.0);
}
#endif
