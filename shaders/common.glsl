// The start of every shader. Places are in tiles: x runs east, y south and z up.

uniform mat4 view_projection;
uniform vec2 viewport;        // in points, which are pixels unless the display is scaled
uniform float pixel_ratio;    // pixels a point
uniform float tiles_a_point;  // where clip.w is 1
uniform float relief;         // 1 in 3D; 0 in 2D, where everything lies flat
uniform sampler2D heights;    // a texel a tile

const vec3 SUN = normalize(vec3(-0.55, 0.35, 0.76));

float ground_height(vec2 place) {
    return relief * textureLod(heights, place / vec2(textureSize(heights, 0)), 0.0).r;
}

vec4 project(vec3 place) {
    return view_projection * vec4(place.xy, place.z * relief, 1.0);
}

// For a place whose z is its height above the ground.
vec4 project_draped(vec3 place) {
    return project(vec3(place.xy, place.z + ground_height(place.xy)));
}

// Draws a flat mark a little nearer than the ground that it lies on.
vec4 lifted(vec4 clip) {
    return vec4(clip.xy, clip.z - relief * 0.0012 * clip.w, clip.w);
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
#else
out vec4 pixel;
#define VARYING in
#endif
