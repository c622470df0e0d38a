// The scenes of a sweep: every combination of seeds, values of the scene's keys, and perturbations.
#pragma once

#include "replay/run_source.h"

enum {
    MOST_VARIANTS = 1000000
};

typedef struct SweepAxis {
    char *path; // such as "bodies.crate.friction"
    json_t *values;
} SweepAxis;

typedef struct Variants {
    ARRAY(SweepAxis) axes;
    int64_t trials;      // perturbed runs of each combination, beside the plain one
    double perturbation; // metres
    size_t count;
} Variants;

// Zeroed, these are the default number of perturbed runs of the scene as it is.
typedef struct VariantOptions {
    TextList settings; // each "PATH=VALUE,VALUE" with values in JSON, or "PATH=FROM:TO:COUNT"
    bool has_seeds;
    int64_t first_seed, last_seed;
    // Either of these asks for perturbed runs, and 0 is then the other's default.
    int64_t trials;
    double perturbation; // metres
} VariantOptions;

// Free the variants even if this fails.
bool variants_create(Variants *variants, const VariantOptions *options, const Scene *scene, Error *error);
void variants_free(Variants *variants);

// An object from each axis's path to its value, and "trial" if there are any. The caller releases it.
json_t *variant_values(const Variants *variants, size_t index);
// 0 for a run that is not perturbed.
int64_t variant_trial(const Variants *variants, size_t index);
const Scene *variant_scene(const Variants *variants, size_t index, const Scene *scene, Error *error);
