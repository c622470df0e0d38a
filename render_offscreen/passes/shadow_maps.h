// Draws the shadow maps of one camera, and keeps them for later frames.
//
// A map is reused if its camera and all that is drawn in it are the same. Failing that, it starts from a
// copy that holds only the static and sleeping bodies. The nearest depth wins in any order, so neither
// changes a pixel.
#pragma once

#include "render_offscreen/gl/target.h"
#include "render_offscreen/passes/shadow_fit.h"

typedef struct Shot Shot;

enum {
    MAX_SHADOW_LAYERS = SHADOW_MAX_CASCADES + MAX_SPOT_SHADOWS,
    KEPT_SHADOW_SETS = 3
};

// The maps of one camera, with hashes of what each layer holds.
typedef struct ShadowSet {
    Target *maps, *still_maps;
    Hash contents[MAX_SHADOW_LAYERS], still_contents[MAX_SHADOW_LAYERS];
    Hash wanted_still[MAX_SHADOW_LAYERS]; // by the latest frame, whether or not it kept a copy
    Hash owner;                           // which view it was last drawn for
    uint64_t last_used;
    int layers_in_use; // by the latest frame
} ShadowSet;

// Empty when zeroed.
typedef struct ShadowCache {
    ShadowSet sets[KEPT_SHADOW_SETS];
    uint64_t frame;
} ShadowCache;

// What color.frag needs to read the maps. Zeroed, there are no shadows.
typedef struct Shadows {
    const Target *maps;
    bool soft;
    int cascade_count;
    Vec4 sun_rows[3]; // from a point less the eye to the first cascade's coordinates and stored depth
    // From those to each cascade's own. The w are its metres a texel, and the depth at which it ends.
    Vec4 cascade_scales[SHADOW_MAX_CASCADES], cascade_offsets[SHADOW_MAX_CASCADES];
    size_t spot_count;
    Lens spots[MAX_SPOT_SHADOWS];
} Shadows;

void shadows_draw(Shot *shot, const Pass *pass);

// The features and uniforms for drawing something that these lamps reach.
unsigned shadows_features(const Shadows *shadows, LampSet lamps);
void shadows_set_sun_uniforms(const Shadows *shadows, GLuint program);
void shadows_set_spot_uniforms(const Shadows *shadows, LampSet lamps, GLuint program);

// Frees the maps that no recent frame has used.
void shadow_cache_start_frame(ShadowCache *cache);
size_t shadow_cache_bytes(const ShadowCache *cache);
void shadow_cache_free(ShadowCache *cache);
