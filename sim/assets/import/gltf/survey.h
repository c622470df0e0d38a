// Counts the triangles that the JSON of a glTF or GLB file lists, without holding its buffers. Each mesh
// counts once, however many nodes show it.
//
//     GltfSurvey survey = {.is_glb = true, .most_bytes = 1 << 20};
//     gltf_survey_feed(&survey, bytes, size);   // for each piece of the file, while it returns true
//     uint64_t triangles = gltf_survey_finish(&survey);
#pragma once

#include <jansson.h>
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

// A PieceVisitor. Returns false once it needs no more.
bool gltf_survey_feed(void *survey, const char *bytes, size_t size);
// Frees what the survey holds. Gives 0 if the JSON cannot be read.
uint64_t gltf_survey_finish(GltfSurvey *survey);

// The same, for JSON that is parsed already.
uint64_t gltf_count_triangles(const json_t *root);
