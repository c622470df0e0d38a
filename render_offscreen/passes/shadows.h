// How a picture reads the shadow maps that were drawn for it.
#pragma once

#include "render_offscreen/gl/target.h"
#include "render_offscreen/passes/lights.h"

typedef struct LampShadow {
    Frustum frustum; // of its first map
    int first_layer;
    bool is_point;
} LampShadow;

// What color.frag needs to read the maps. Zeroed, there are no shadows.
typedef struct Shadows {
    const Target *maps;
    bool soft;
    int cascade_count;
    Vec4 sun_rows[3]; // from a point less the eye to the first cascade's coordinates and stored depth
    // From those to each cascade's own. The w are its metres a texel, and the depth at which it ends.
    Vec4 cascade_scales[SHADOW_MAX_CASCADES], cascade_offsets[SHADOW_MAX_CASCADES];
    size_t lamp_count;
    LampShadow lamps[MAX_SHADOWED_LAMPS];
} Shadows;

// The variant flags and uniforms for drawing something that these lamps reach.
Variant shadows_variant(const Shadows *shadows, LampSet lamps);
void shadows_set_sun_uniforms(const Shadows *shadows, GLuint program);
void shadows_set_lamp_uniforms(const Shadows *shadows, LampSet lamps, GLuint program);
