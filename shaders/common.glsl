// The start of every shader. Places are in tiles: x runs east, y south and z up.

uniform mat4 view_projection;
uniform vec2 viewport;        // in points, which are pixels unless the display is scaled
uniform float pixel_ratio;    // pixels a point
uniform float tiles_a_point;  // where clip.w is 1
uniform float relief;         // 1 in 3D; 0 in 2D, where everything lies flat
uniform sampler2D heights;    // a texel a tile

// These matter only over a navmesh.
uniform vec3 origin;       // that view_projection counts from, since floats are coarse far from 0
uniform float cut;         // the height above which nothing is drawn
uniform float lift;        // how much nearer a mark is drawn than the floor, in depth where clip.w is 1
uniform float is_covered;  // 1 while drawing what is behind a floor, which is faint

const vec3 SUN = normalize(vec3(-0.55, 0.35, 0.76));

float ground_height(vec2 place) {
    return relief * textureLod(heights, place / vec2(textureSize(heights, 0)), 0.0).r;
}

vec4 project(vec3 place) {
    return view_projection * vec4(place, 1.0);
}

// For a place whose z is its height above the ground.
vec4 project_draped(vec3 place) {
    return project(vec3(place.xy, place.z + ground_height(place.xy)) - origin);
}

// Draws a flat mark a little nearer than the ground that it lies on.
vec4 lifted(vec4 clip) {
    float nearer = clamp(lift / max(clip.w, 1e-20), 0.0, max(0.9 * (clip.z + clip.w), 0.0));  // not past the near plane
    return vec4(clip.xy, clip.z - relief * 0.0012 * clip.w - nearer, clip.w);
}

// How much of a pixel is covered, when its centre is this many points outside a shape.
float coverage(float outside) {
    return clamp(0.5 - outside * pixel_ratio, 0.0, 1.0);
}

#ifdef VERTEX
layout(location = 0) in vec3 corner;  // of the mesh
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 first;   // of the instance; pathviz/draw/batches.py says what each holds
layout(location = 3) in vec4 second;
layout(location = 4) in vec4 color;
layout(location = 5) in vec4 extra;
#define VARYING out

void hide_above_cut(float height) {
    gl_ClipDistance[0] = cut - height;
}
#else
out vec4 pixel;
#define VARYING in
#endif
