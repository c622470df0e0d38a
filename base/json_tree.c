#include "base/json_tree.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"

static void release_tree(const void *tree) {
    json_decref((json_t *)tree);
}

json_t *json_adopt(Arena *arena, json_t *tree) {
    arena_defer(arena, release_tree, tree);
    return tree;
}

json_t *json_keep(Arena *arena, json_t *tree) {
    return json_adopt(arena, json_incref(tree));
}

bool json_has(const json_t *object, const char *key) {
    return json_object_get(object, key) != NULL;
}

const char *json_member_text(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

bool json_each_string(json_t *tree, JsonStringVisit *visit, void *context) {
    if (json_is_string(tree)) {
        return visit(tree, context);
    }
    bool goes_on = true;
    for (size_t i = 0; goes_on && i < json_array_size(tree); i++) {
        goes_on = json_each_string(json_array_get(tree, i), visit, context);
    }
    for (void *member = json_object_iter(tree); goes_on && member;
         member = json_object_iter_next(tree, member)) {
        goes_on = json_each_string(json_object_iter_value(member), visit, context);
    }
    return goes_on;
}

json_t *json_of_float(float value) {
    return isfinite(value) ? json_real(strtod(text_from_float(value).text, NULL)) : json_null();
}

json_t *json_of_floats(const float *values, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(list, json_of_float(values[i]));
    }
    return list;
}
