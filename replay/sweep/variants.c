#include "replay/sweep/variants.h"

#include <math.h>
#include <string.h>

enum {
    DEFAULT_TRIALS = 16
};

static const double default_perturbation = 1e-5;

// An item of an array is named by its "name", which may hold dots itself, or by its index.
static json_t *find_child(json_t *node, const char *path, size_t *length) {
    for (size_t i = 0; i < json_array_size(node); i++) {
        const char *name = json_string_value(json_object_get(json_array_get(node, i), "name"));
        if (name && text_starts_with(path, name) && path[strlen(name)] == '.') {
            *length = strlen(name);
            return json_array_get(node, i);
        }
    }
    *length = strcspn(path, ".");
    char *end = NULL;
    size_t index = strtoul(path, &end, 10);
    if (json_is_array(node)) {
        return *length > 0 && end == path + *length ? json_array_get(node, index) : NULL;
    }
    return json_object_getn(node, path, *length);
}

// An item that the path names keeps its name, unless the value has one.
static bool replace_named(json_t *list, const char *name, json_t *value) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (text_equal(json_string_value(json_object_get(json_array_get(list, i), "name")), name)) {
            json_object_update_missing_new(value, json_pack("{ss}", "name", name));
            return json_array_set(list, i, value) == 0;
        }
    }
    return false;
}

// The last key need not be there yet. Reading the scene tells whether it may be.
static bool set_path(json_t *node, const char *whole_path, json_t *value, Error *error) {
    for (const char *path = whole_path;;) {
        size_t length = 0;
        json_t *child = find_child(node, path, &length);
        bool is_last = !path[length];
        if (is_last && json_is_object(node) && json_object_set(node, path, value) == 0) {
            return true;
        }
        if (!child && replace_named(node, path, value)) {
            return true;
        }
        if (!child) {
            return error_set(error, ERROR_INVALID, "--set %s: the scene has no %.*s", whole_path,
                             (int)(path + length - whole_path), whole_path);
        }
        if (is_last) {
            return json_array_set(node, strtoul(path, NULL, 10), value) == 0;
        }
        node = child;
        path += length + 1;
    }
}

// FROM:TO:COUNT, evenly spaced, with both ends.
static json_t *read_spread(const char *text) {
    char *end = NULL;
    double from = strtod(text, &end);
    double to = *end == ':' ? strtod(end + 1, &end) : NAN;
    int64_t count = 0;
    if (*end != ':' || !isfinite(to - from) || !text_to_int(end + 1, &count) || count < 2 ||
        count > MOST_VARIANTS) {
        return NULL;
    }
    json_t *values = json_array();
    for (int64_t i = 0; i < count; i++) {
        double value = from + (to - from) * (double)i / (double)(count - 1);
        bool is_whole = value == floor(value) && fabs(value) < 1e15;
        json_array_append_new(values,
                              is_whole ? json_integer((json_int_t)value) : json_of_float((float)value));
    }
    return values;
}

static json_t *read_values(const char *text) {
    char *list = text_format("[%s]", text);
    json_t *values = json_loads(list, 0, NULL);
    free(list);
    return values ? values : read_spread(text);
}

static bool add_axis(Variants *variants, const char *setting, Error *error) {
    const char *equals = strchr(setting, '=');
    SweepAxis axis = {text_format("%.*s", equals ? (int)(equals - setting) : 0, setting),
                      equals ? read_values(equals + 1) : NULL};
    ARRAY_PUSH(&variants->axes, axis);
    return json_array_size(axis.values) > 0 ||
           error_set(
               error, ERROR_INVALID,
               "--set takes PATH=VALUE,VALUE (in JSON, so a text needs quotes) or PATH=FROM:TO:COUNT, not %s",
               setting);
}

static bool add_seeds(Variants *variants, int64_t from, int64_t to, Error *error) {
    if ((uint64_t)to - (uint64_t)from >= MOST_VARIANTS) {
        return error_set(error, ERROR_LIMIT, "a sweep may have at most %d runs", MOST_VARIANTS);
    }
    SweepAxis axis = {text_copy("seed"), json_array()};
    for (int64_t i = 0; i <= to - from; i++) {
        json_array_append_new(axis.values, json_integer(from + i));
    }
    ARRAY_PUSH(&variants->axes, axis);
    return true;
}

static int64_t choose_trials(const VariantOptions *options) {
    if (options->trials > 0) {
        return options->trials;
    }
    bool varies_nothing_else = options->settings.count == 0 && !options->has_seeds;
    return varies_nothing_else || options->perturbation > 0 ? DEFAULT_TRIALS : 0;
}

bool variants_create(Variants *variants, const VariantOptions *options, const Scene *scene, Error *error) {
    *variants =
        (Variants){.trials = choose_trials(options),
                   .perturbation = options->perturbation > 0 ? options->perturbation : default_perturbation};
    for (size_t i = 0; i < options->settings.count; i++) {
        if (!add_axis(variants, options->settings.items[i], error)) {
            return false;
        }
    }
    if (options->has_seeds && !add_seeds(variants, options->first_seed, options->last_seed, error)) {
        return false;
    }
    variants->count = (size_t)variants->trials + 1;
    for (size_t i = 0; i < variants->axes.count && variants->count <= MOST_VARIANTS; i++) {
        variants->count *= json_array_size(variants->axes.items[i].values);
    }
    if (variants->count > MOST_VARIANTS) {
        return error_set(error, ERROR_LIMIT, "a sweep may have at most %d runs", MOST_VARIANTS);
    }
    // A misspelt path is better told once than for every run.
    const Scene *first = variant_scene(variants, 0, scene, error);
    scene_release(first);
    return first != NULL;
}

void variants_free(Variants *variants) {
    for (size_t i = 0; i < variants->axes.count; i++) {
        free(variants->axes.items[i].path);
        json_decref(variants->axes.items[i].values);
    }
    ARRAY_FREE(&variants->axes);
}

int64_t variant_trial(const Variants *variants, size_t index) {
    return (int64_t)index % (variants->trials + 1);
}

// The first axis changes most slowly. The caller releases the value.
static json_t *axis_value(const Variants *variants, size_t axis, size_t index) {
    index /= (size_t)variants->trials + 1;
    for (size_t i = axis + 1; i < variants->axes.count; i++) {
        index /= json_array_size(variants->axes.items[i].values);
    }
    const json_t *values = variants->axes.items[axis].values;
    return json_deep_copy(json_array_get(values, index % json_array_size(values)));
}

json_t *variant_values(const Variants *variants, size_t index) {
    json_t *values = json_object();
    for (size_t i = 0; i < variants->axes.count; i++) {
        json_object_set_new(values, variants->axes.items[i].path, axis_value(variants, i, index));
    }
    if (variants->trials > 0) {
        json_object_set_new(values, "trial", json_integer(variant_trial(variants, index)));
    }
    return values;
}

const Scene *variant_scene(const Variants *variants, size_t index, const Scene *scene, Error *error) {
    if (variants->axes.count == 0) {
        return scene_retain(scene);
    }
    json_t *tree = json_deep_copy(source_json(scene->source));
    bool is_set = true;
    for (size_t i = 0; is_set && i < variants->axes.count; i++) {
        json_t *value = axis_value(variants, i, index);
        is_set = set_path(tree, variants->axes.items[i].path, value, error);
        json_decref(value);
    }
    const Scene *variant = is_set ? scene_from_tree(tree, scene->library, error) : NULL;
    json_decref(tree);
    return variant;
}
