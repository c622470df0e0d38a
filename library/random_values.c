#include "library/random_values.h"

#include <float.h>

#include "base/json_tree.h"
#include "base/text.h"
#include "sim/math/libm.h"

// Box and Muller: with u in (0, 1] and v in [0, 1], sqrt(-2 ln u) cos(2 pi v) is normal.
static double draw_normal(Random *random) {
    double u = (double)((random_u64(random) >> 11) + 1) * 0x1p-53;
    return sqrt(-2 * exact_log(u)) * exact_cos(2 * M_PI * random_between(random, 0, 1));
}

static json_t *draw_number(const char *kind, const json_t *pair, Random *random, Error *error) {
    const json_t *first = json_array_get(pair, 0), *second = json_array_get(pair, 1);
    bool is_uniform = kind[0] == 'u';
    double a = json_number_value(first), b = json_number_value(second);
    if (json_array_size(pair) != 2 || !json_is_number(first) || !json_is_number(second) ||
        b < (is_uniform ? a : 0) || fabs(a) + fabs(b) > FLT_MAX / 16) {
        error_set(error, ERROR_INVALID, "\"%s\" takes %s", kind,
                  is_uniform ? "[low, high], in that order" : "[mean, deviation], which is not negative");
        return NULL;
    }
    return json_of_float(is_uniform ? random_between(random, (float)a, (float)b)
                                    : (float)(a + b * draw_normal(random)));
}

static json_t *draw_choice(const json_t *choices, Random *random, Error *error) {
    if (json_array_size(choices) == 0) {
        error_set(error, ERROR_INVALID, "\"choice\" takes a list of one value or more");
        return NULL;
    }
    size_t chosen = random_below(random, (uint32_t)json_array_size(choices));
    return random_values_draw(json_array_get(choices, chosen), random, error);
}

static json_t *draw_members(const json_t *object, Random *random, Error *error) {
    json_t *drawn = json_object(), *value;
    const char *key;
    json_object_foreach((json_t *)object, key, value) {
        if (json_object_set_new(drawn, key, random_values_draw(value, random, error)) != 0) {
            error_prefix(error, "%s", key);
            json_decref(drawn);
            return NULL;
        }
    }
    return drawn;
}

static json_t *draw_elements(const json_t *array, Random *random, Error *error) {
    json_t *drawn = json_array();
    for (size_t i = 0; i < json_array_size(array); i++) {
        if (json_array_append_new(drawn, random_values_draw(json_array_get(array, i), random, error)) != 0) {
            json_decref(drawn);
            return NULL;
        }
    }
    return drawn;
}

json_t *random_values_draw(const json_t *tree, Random *random, Error *error) {
    const char *only_key =
        json_object_size(tree) == 1 ? json_object_iter_key(json_object_iter((json_t *)tree)) : "";
    if (text_equal(only_key, "uniform") || text_equal(only_key, "normal")) {
        return draw_number(only_key, json_object_get(tree, only_key), random, error);
    }
    if (text_equal(only_key, "choice")) {
        return draw_choice(json_object_get(tree, only_key), random, error);
    }
    if (json_is_object(tree)) {
        return draw_members(tree, random, error);
    }
    return json_is_array(tree) ? draw_elements(tree, random, error) : json_copy((json_t *)tree);
}
