// The scenes of a sweep: every combination of seeds, values of the scene's keys, and perturbations.
#pragma once

#include "replay/source.h"
#include "server/cli/cli.h"

enum {
    MOST_VARIANTS = 1000000
};

typedef struct Axis {
    char *path; // such as "bodies.crate.friction"
    json_t *values;
} Axis;

typedef struct Variants {
    ARRAY(Axis) axes;
    int64_t trials;      // perturbed runs of each combination, beside the plain one
    double perturbation; // metres
    size_t count;
} Variants;

// Reads --seeds, --set, --perturb and --trials. Free the variants even if this fails.
bool variants_read(Variants *variants, const CliArguments *arguments, const Scene *scene, Error *error);
void variants_free(Variants *variants);

// An object from each axis's path to its value, and "trial" if there are any. The caller releases it.
json_t *variant_values(const Variants *variants, size_t index);
// 0 for a run that is not perturbed.
int64_t variant_trial(const Variants *variants, size_t index);
const Scene *variant_scene(const Variants *variants, size_t index, const Scene *scene, Error *error);
