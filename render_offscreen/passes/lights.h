// The lights that matter to one camera, and which of them reach each item.
#pragma once

#include "render_offscreen/gl/program.h"
#include "render_offscreen/visibility/cell_tree.h"

enum {
    MAX_LAMPS = 64, // in view; the nearest are kept
    MAX_SHADOWED_LAMPS = 4,
    CUBE_FACES = 6 // the maps of a point light
};

// Bit n is lamp n.
typedef uint64_t LampSet;

// A light in the world's frame.
typedef struct PlacedLight {
    const Light *light;
    Vec3 position, direction;
    Vec3 color; // linear, times the intensity
} PlacedLight;

typedef struct Lights {
    PlacedLight suns[STAGE_MAX_SUNS]; // if any casts shadows, the first does
    size_t sun_count;
    PlacedLight lamps[MAX_LAMPS]; // point and spot lights; those that cast shadows come first
    size_t lamp_count, shadowed_lamp_count;
    LampSet *reaching; // for each item; NULL if there are no lamps
} Lights;

void lights_gather(Lights *lights, const Snapshot *snapshot, const Frustum *frustum, const CellTree *cells);
void lights_free(Lights *lights);

static inline LampSet lights_reaching(const Lights *lights, uint32_t item) {
    return lights->reaching ? lights->reaching[item] : 0;
}

// For color.frag.
void lights_set_sun_uniforms(const Lights *lights, GLuint program);
void lights_set_lamp_uniforms(const Lights *lights, LampSet lamps, Vec3 eye, GLuint program);
