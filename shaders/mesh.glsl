// A navmesh: coloured by group, lighter the higher it is, lit by the sun, and shaded by the floors above.
// Its vertices are described in pathviz/render/mesh_model.py.

uniform sampler2D palette;
uniform vec3 coloring;        // 1 for the one of a vertex's three colours that is shown
uniform float has_edges;
uniform vec3 rim_color;
uniform vec2 shaded_heights;  // the lowest, and the rise to the lightest
uniform sampler2D shadows;    // the depth of the first floor that the sun meets
uniform mat4 to_sun;
uniform float shadow_gap;     // 0 if there are no shadows

VARYING vec3 place;
VARYING vec3 weights;         // 0 along the edge opposite each corner
VARYING vec3 from_sun;
VARYING vec3 tint;
flat VARYING vec4 edges;      // the kind of each edge (none, portal, boundary), and the size of the cell

#ifdef VERTEX
void main() {
    place = corner;
    weights = vec3(equal(ivec3(gl_VertexID % 3), ivec3(0, 1, 2)));
    edges = vec4(normal, second.x);
    from_sun = (to_sun * vec4(corner, 1.0)).xyz * 0.5 + 0.5;
    from_sun.z += to_sun[2][2] * 0.5 * shadow_gap;
    float rise = (corner.z - shaded_heights.x) / shaded_heights.y;
    vec3 own = texelFetch(palette, ivec2(dot(first.xyz, coloring) + 0.5, 0), 0).rgb;
    tint = mix(own, vec3(1.0), 0.22 * rise) * first.w;
    gl_Position = project(corner);
    hide_above_cut(corner.z);
}
#else
// The share of the sun that reaches this place. Nine texels are blended, so that a shadow's edge is soft.
float sunlit() {
    vec2 size = vec2(textureSize(shadows, 0)), texel = from_sun.xy * size, within = fract(texel);
    vec2 shares[3] = vec2[](0.5 * (1.0 - within) * (1.0 - within), 0.5 + within - within * within, 0.5 * within * within);
    float lit = 0.0;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            float depth = textureLod(shadows, (texel + vec2(column - 1, row - 1)) / size, 0.0).r;
            lit += shares[column].x * shares[row].y * step(from_sun.z, depth);
        }
    }
    return lit;
}

// How much of this pixel the edges of one kind cover, if each reaches this many points into the triangle.
float edge_cover(vec3 points_away, float kind, float reach) {
    vec3 cover = clamp((reach - points_away) * pixel_ratio + 0.5, 0.0, 1.0) * vec3(equal(edges.xyz, vec3(kind)));
    return max(cover.x, max(cover.y, cover.z));
}

void main() {
    vec3 across = dFdx(weights), down = dFdy(weights);
    vec3 points_away = weights / (sqrt(across * across + down * down) * pixel_ratio + 1e-9);
    float cell_points = edges.w / (max(length(dFdx(place)), length(dFdy(place))) * pixel_ratio);
    float portal = has_edges * edge_cover(points_away, 1.0, 0.55) * smoothstep(2.0, 22.0, cell_points);
    float rim = edge_cover(points_away, 2.0, 0.6) * mix(0.2, 0.6, smoothstep(1.0, 12.0, cell_points));
    vec3 ground = tint;
    if (shadow_gap > 0.0) ground *= mix(0.66, 1.0, sunlit());
    pixel = vec4(mix(mix(ground, ground * 0.55, portal), rim_color, rim), 1.0);
}
#endif
