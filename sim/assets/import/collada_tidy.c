// Rewrites what assimp would misread in a COLLADA file, or would work out differently on another processor.
#include <stdlib.h>
#include <string.h>

#include "sim/assets/import/importer.h"
#include "sim/math/affine.h"

#define BLANKS " \t\r\n"

// assimp cannot read a colour that starts with white space. Moving that inside the tag keeps the size.
static void trim_colors(char *text) {
    for (char *at = text; (at = strstr(at, "<color")) && (at = strchr(at, '>'));) {
        size_t blanks = at[-1] == '/' ? 0 : strspn(at + 1, BLANKS);
        memmove(at, at + 1, blanks);
        at[blanks] = '>';
    }
}

// Reads an element that holds `count` numbers and nothing else. Gives its end, or NULL if it is no such one.
static const char *read_element(const char *at, const char *tag, float *numbers, int count) {
    if (*at != '<' || !text_starts_with(at + 1, tag)) {
        return NULL;
    }
    at += 1 + strlen(tag);
    if (strspn(at, BLANKS ">") == 0) {
        return NULL;
    }
    at += strcspn(at, "<>");
    if (*at++ != '>') {
        return NULL;
    }
    for (int i = 0; i < count; i++) {
        char *end;
        numbers[i] = strtof(at, &end);
        if (end == at || !isfinite(numbers[i])) {
            return NULL;
        }
        at = end;
    }
    at += strspn(at, BLANKS);
    if (!text_starts_with(at, "</")) {
        return NULL;
    }
    at += 1 + strcspn(at + 1, "<>");
    return *at == '>' ? at + 1 : NULL;
}

// Gives the end of the transform at `at`, or NULL if there is none.
static const char *read_transform(const char *at, Affine *transform) {
    float n[16];
    const char *end;
    *transform = affine_identity();
    if ((end = read_element(at, "translate", n, 3))) {
        transform->origin = vec3_make(n[0], n[1], n[2]);
    } else if ((end = read_element(at, "scale", n, 3))) {
        *transform = affine_scale(transform, vec3_make(n[0], n[1], n[2]));
    } else if ((end = read_element(at, "rotate", n, 4))) {
        Quat turn =
            quat_from_axis_angle(vec3_normalize(vec3_make(n[0], n[1], n[2])), (float)(n[3] * PI / 180));
        *transform = affine_from_pose((Pose){.rotation = turn});
    } else if ((end = read_element(at, "matrix", n, 16))) {
        *transform =
            (Affine){{{n[0], n[4], n[8]}, {n[1], n[5], n[9]}, {n[2], n[6], n[10]}}, {n[3], n[7], n[11]}};
    }
    return end;
}

static void write_matrix(const Affine *transform, Buffer *text) {
    const Vec3 columns[] = {transform->axes[0], transform->axes[1], transform->axes[2], transform->origin};
    buffer_append_text(text, "<matrix>");
    for (int row = 0; row < 3; row++) {
        for (size_t column = 0; column < COUNT_OF(columns); column++) {
            buffer_printf(text, "%.9g ", (&columns[column].x)[row]);
        }
    }
    buffer_append_text(text, "0 0 0 1</matrix>");
}

// Each run of transforms becomes one matrix, since assimp multiplies them with fused multiply-add on arm64.
static void merge_transforms(Buffer *contents) {
    Buffer merged = {0};
    const char *copied = contents->data;
    for (const char *at = copied; (at = strchr(at, '<'));) {
        const char *start = at;
        Affine product = affine_identity();
        Affine next;
        int count = 0;
        for (const char *end; (end = read_transform(at, &next)); count++) {
            product = affine_compose(&product, &next);
            at = end + strspn(end, BLANKS);
        }
        if (count == 0) {
            at++;
        } else if (count > 1 || !text_starts_with(start, "<matrix")) {
            buffer_append(&merged, copied, (size_t)(start - copied));
            write_matrix(&product, &merged);
            copied = at;
        }
    }
    if (merged.size > 0) {
        buffer_append(&merged, copied, contents->size - (size_t)(copied - contents->data));
        buffer_free(contents);
        *contents = merged;
    }
}

void collada_tidy(Buffer *contents) {
    trim_colors(contents->data);
    merge_transforms(contents);
}
