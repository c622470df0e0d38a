#include "sim/assets/import/gltf/survey.h"

#include <ctype.h>

#include "base/json_document.h"
#include "base/memory.h"
#include "base/text.h"

enum {
    GLB_JSON_OFFSET = 20,
    LONGEST_WORD = 32,
    MODE_TRIANGLES = 4,
    MODE_STRIP = 5,
    MODE_FAN = 6
};

static void take_in_string(GltfSurvey *survey, char character) {
    if (survey->is_escaped || character == '\\') {
        survey->is_escaped = !survey->is_escaped;
    } else if (character == '"') {
        survey->is_in_string = false;
        buffer_append_char(&survey->outline, character);
    } else if (survey->string_length++ < LONGEST_WORD &&
               (isalnum((unsigned char)character) || character == '_')) {
        buffer_append_char(&survey->outline, character);
    }
}

static void take_outside_string(GltfSurvey *survey, char character) {
    survey->depth += character == '{';
    if (survey->depth == 0 || isspace((unsigned char)character)) {
        return;
    }
    buffer_append_char(&survey->outline, character);
    survey->is_in_string = character == '"';
    survey->string_length = 0;
    survey->depth -= character == '}';
    survey->is_done = survey->depth == 0 || survey->outline.size > survey->most_bytes;
}

bool gltf_survey_feed(void *context, const char *bytes, size_t size) {
    GltfSurvey *survey = context;
    size_t start = survey->is_glb ? GLB_JSON_OFFSET : 0;
    for (size_t i = start - MIN(start, survey->bytes_seen); i < size && !survey->is_done; i++) {
        if (survey->is_in_string) {
            take_in_string(survey, bytes[i]);
        } else {
            take_outside_string(survey, bytes[i]);
        }
    }
    survey->bytes_seen += size;
    return !survey->is_done;
}

static uint32_t whole_member(const json_t *object, const char *key, uint32_t otherwise) {
    const json_t *member = json_object_get(object, key);
    double number = json_number_value(member);
    return json_is_number(member) && number >= 0 ? (uint32_t)MIN(number, UINT32_MAX) : otherwise;
}

static const json_t *accessor_of(const json_t *root, const json_t *object, const char *key) {
    return json_array_get(json_object_get(root, "accessors"), whole_member(object, key, UINT32_MAX));
}

static uint64_t count_primitive(const json_t *root, const json_t *primitive) {
    json_t *attributes = json_object_get(primitive, "attributes");
    uint32_t vertices = whole_member(accessor_of(root, attributes, "POSITION"), "count", 0);
    uint32_t corners = whole_member(accessor_of(root, primitive, "indices"), "count", vertices);
    uint32_t mode = whole_member(primitive, "mode", MODE_TRIANGLES);
    if (mode == MODE_STRIP || mode == MODE_FAN) {
        return MAX(corners, 2) - 2;
    }
    return mode == MODE_TRIANGLES ? corners / 3 : 0;
}

uint64_t gltf_count_triangles(const json_t *root) {
    uint64_t count = 0;
    const json_t *meshes = json_object_get(root, "meshes");
    for (size_t mesh = 0; mesh < json_array_size(meshes); mesh++) {
        const json_t *primitives = json_object_get(json_array_get(meshes, mesh), "primitives");
        for (size_t i = 0; i < json_array_size(primitives); i++) {
            count += count_primitive(root, json_array_get(primitives, i));
        }
    }
    return count;
}

uint64_t gltf_survey_finish(GltfSurvey *survey) {
    json_t *root = json_parse_stored(buffer_text(&survey->outline), survey->outline.size, NULL);
    buffer_free(&survey->outline);
    uint64_t count = gltf_count_triangles(root);
    json_decref(root);
    return count;
}
