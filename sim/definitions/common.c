#include "sim/definitions/common.h"

#include <float.h>

List list_copy(Arena *arena, List list, size_t item_size) {
    void *items = arena_allocate(arena, list.count, item_size);
    return (List){list.count > 0 ? memcpy(items, list.items, list.count * item_size) : items, list.count};
}

bool scene_name_is_valid(const char *name) {
    size_t length = 0;
    while ((unsigned char)name[length] >= ' ' && name[length] != '\x7F') {
        length++;
    }
    return name[length] == '\0' && length > 0 && length <= LONGEST_NAME_BYTES;
}

bool require_name(const char *what, const char *name, Error *error) {
    return (name && scene_name_is_valid(name) && text_is_utf8(name, strlen(name))) ||
           error_set(error, ERROR_INVALID, "%s: a name has 1 to %d bytes of UTF-8 and no control characters",
                     what, LONGEST_NAME_BYTES);
}

bool require_numbers(const char *what, const float *values, size_t count, double low, double high,
                     Error *error) {
    for (size_t i = 0; i < count; i++) {
        // A document holds the shortest decimal of a float, so a bound counts as the float nearest to it.
        if (!(values[i] >= (float)low && values[i] <= (float)high)) {
            return error_set(error, ERROR_INVALID, "%s: expected a number from %g to %g, not %g", what, low,
                             high, values[i]);
        }
    }
    return true;
}

bool require_finite(const char *what, const float *values, size_t count, Error *error) {
    return require_numbers(what, values, count, -FLT_MAX, FLT_MAX, error);
}

bool require_coordinates(const char *what, const float *values, size_t count, Error *error) {
    return require_numbers(what, values, count, -SCENE_MAX_MAGNITUDE, SCENE_MAX_MAGNITUDE, error);
}

bool require_rotation(const char *what, Quat rotation, Error *error) {
    Quat unit = quat_normalize(rotation);
    return (unit.x == rotation.x && unit.y == rotation.y && unit.z == rotation.z && unit.w == rotation.w) ||
           error_set(error, ERROR_INVALID, "%s: expected a quaternion of unit length", what);
}

bool require_pose(const char *what, Pose pose, Error *error) {
    return require_coordinates(what, &pose.position.x, 3, error) &&
           require_rotation(what, pose.rotation, error);
}

bool require_tags(List tags, Error *error) {
    const char *const *words = tags.items;
    for (size_t i = 0; i < tags.count; i++) {
        if (!words[i] || !text_is_utf8(words[i], strlen(words[i]))) {
            return error_set(error, ERROR_INVALID, "tags: item %zu is not UTF-8 text", i);
        }
    }
    return true;
}
