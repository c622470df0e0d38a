// What the JSON of a glTF or GLB file says of its meshes, found without holding its buffers.
//
//     GltfSurvey survey = {.is_glb = true, .most_bytes = 1 << 20};
//     gltf_survey_feed(&survey, bytes, size);   // for each piece of the file, while it returns true
//     GltfFacts facts = gltf_survey_finish(&survey);
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"

typedef struct GltfSurvey {
    bool is_glb;
    size_t most_bytes; // of JSON, not counting white space and long strings; past it, nothing is learnt

    // Private.
    size_t bytes_seen;
    int depth;
    bool is_in_string, is_escaped, is_done;
    size_t string_length;
    Buffer outline; // the JSON, with each string cut to a short word
} GltfSurvey;

// All zero if the JSON cannot be read.
typedef struct GltfFacts {
    uint64_t triangles; // each mesh once, however many nodes show it
    bool has_integer_positions, has_integer_normals, has_integer_uvs;
    bool has_broken_transform; // such as with null, which JavaScript writes for NaN
} GltfFacts;

// A PieceVisitor. Returns false once it needs no more.
bool gltf_survey_feed(void *survey, const char *bytes, size_t size);
// Frees what the survey holds.
GltfFacts gltf_survey_finish(GltfSurvey *survey);
