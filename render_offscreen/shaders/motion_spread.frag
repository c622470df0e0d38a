// Finds the fastest motion near each pixel of a small picture, so that streaks can reach past an outline.
// The first step looks over a tile of the full picture, and the second over the neighbouring tiles.
#include "post.glsl"

uniform vec2 texel; // of the small picture, in uv

vec4 effect(vec2 at) {
#ifdef FIRST_STEP
    const int reach = 3;
    vec2 step = texel / 7.0;
#else
    const int reach = 2;
    vec2 step = texel;
#endif
    vec2 fastest = vec2(0.0);
    for (int row = -reach; row <= reach; row++) {
        for (int column = -reach; column <= reach; column++) {
            vec2 motion = texture(image, at + vec2(column, row) * step).xy;
            fastest = dot(motion, motion) > dot(fastest, fastest) ? motion : fastest;
        }
    }
    return vec4(fastest, 0.0, 0.0);
}
