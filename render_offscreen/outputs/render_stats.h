// What went into one frame. Plain data, to copy among threads.
#pragma once

#include <stddef.h>

enum {
    RENDER_MAX_PASSES = 40,
    RENDER_MAX_TARGETS = 32
};

typedef struct PassStats {
    char name[48];   // "opaque", "bloom" and so on
    char target[64]; // the name of a TargetStats
    size_t draws, triangles;
    double seconds; // see RenderRequest.time_passes
} PassStats;

typedef struct TargetStats {
    char name[64];
    const char *format; // static, such as "RGBA16F"
    int width, height;
} TargetStats;

typedef struct RenderStats {
    size_t cells, cells_visited;
    size_t models, models_in_view, models_occluded, models_drawn;
    size_t lights, lights_in_view;
    size_t light_links; // pairs of a drawn model and a point or spot light that reaches it
    size_t shadow_cascades, shadow_casters_drawn, shadow_maps_reused;
    size_t monitors;
    size_t draws, triangles;
    size_t cached_meshes, cached_textures, cached_programs, cached_bytes;
    double seconds;

    PassStats passes[RENDER_MAX_PASSES];
    size_t pass_count;
    TargetStats targets[RENDER_MAX_TARGETS];
    size_t target_count;
} RenderStats;
