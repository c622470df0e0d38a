#include "sim/world/archive.h"

#include "sim/definitions/joint.h"

// Later faults are only consequences of the first.
static Error *error_of(const Archive *archive) {
    return archive->failed ? NULL : archive->error;
}

void archive_require(Archive *archive, bool condition, const char *message) {
    archive->failed |= !condition && !error_set(error_of(archive), ERROR_INVALID, "%s", message);
}

bool archive_finish(Archive *archive) {
    archive_require(archive, !archive->in || !archive->in->failed, "the stored state is damaged");
    return !archive->failed;
}

void archive_floats(Archive *archive, const char *what, float *values, size_t count, double low,
                    double high) {
    if (archive->in) {
        cursor_floats(archive->in, values, count);
    } else {
        buffer_put_floats(archive->out, values, count);
    }
    archive->failed |= !require_numbers(what, values, count, low, high, error_of(archive));
}

void archive_amount(Archive *archive, const char *what, float *value) {
    archive_floats(archive, what, value, 1, 0, LARGEST_STRENGTH);
}

void archive_numbers(Archive *archive, const char *what, float *values, size_t count) {
    archive_floats(archive, what, values, count, -LARGEST_STRENGTH, LARGEST_STRENGTH);
}

static int64_t transfer_whole(Archive *archive, const char *what, int64_t value, int64_t low, int64_t high) {
    if (archive->in) {
        value = (int64_t)cursor_u64(archive->in);
    } else {
        buffer_put_u64(archive->out, (uint64_t)value);
    }
    if (value < low || value > high) {
        error_set(error_of(archive), ERROR_INVALID, "%s: expected from %lld to %lld, not %lld", what,
                  (long long)low, (long long)high, (long long)value);
        archive->failed = true;
    }
    return CLAMP(value, low, high);
}

void archive_int(Archive *archive, const char *what, void *value, int low, int high) {
    int number;
    memcpy(&number, value, sizeof number);
    number = (int)transfer_whole(archive, what, number, low, high);
    if (archive->in) {
        memcpy(value, &number, sizeof number);
    }
}

void archive_bits(Archive *archive, const char *what, int64_t *value) {
    int64_t number = transfer_whole(archive, what, *value, 0, UINT32_MAX);
    if (archive->in) {
        *value = number;
    }
}

void archive_flag(Archive *archive, bool *value) {
    if (archive->in) {
        *value = cursor_u8(archive->in) != 0;
    } else {
        buffer_put_u8(archive->out, *value);
    }
}

void archive_pose(Archive *archive, const char *what, Pose *pose) {
    archive_numbers(archive, what, &pose->position.x, 3);
    archive_numbers(archive, what, &pose->rotation.x, 4);
    archive->failed |= !require_pose(what, *pose, error_of(archive));
}

void archive_limits(Archive *archive, const char *what, JointLimits *limits) {
    archive_numbers(archive, what, &limits->low, 2);
    archive->failed |= !limits_check(what, *limits, error_of(archive));
}

void archive_softness(Archive *archive, Softness *softness) {
    archive_amount(archive, "stiffness", &softness->stiffness);
    archive_amount(archive, "damping", &softness->damping);
    archive_numbers(archive, "solref", softness->reference, COUNT_OF(softness->reference));
    archive_numbers(archive, "solimp", softness->impedance, COUNT_OF(softness->impedance));
    archive->failed |= !softness_check(softness, error_of(archive));
}

void archive_name(Archive *archive, const char *what, const char **name, bool is_required) {
    if (archive->in) {
        const char *text = cursor_string(archive->in);
        *name = *text ? text : NULL;
    } else {
        char *whole =
            text_format("%s%s", *name && archive->prefix ? archive->prefix : "", *name ? *name : "");
        buffer_put_string(archive->out, whole);
        free(whole);
    }
    archive->failed |= (*name || is_required) && !require_name(what, *name, error_of(archive));
}

void archive_list(Archive *archive, const char *what, List *list, size_t item_size, size_t most,
                  ItemTransfer *transfer) {
    if (archive->in) {
        size_t count = cursor_count(archive->in, sizeof(uint32_t));
        *list = (List){arena_allocate(archive->arena, MIN(count, most), item_size), count};
    } else {
        buffer_put_u32(archive->out, (uint32_t)list->count);
    }
    if (list->count > most) {
        error_set(error_of(archive), ERROR_LIMIT, "past the limit of %zu %s", most, what);
        archive->failed = true;
    }
    for (size_t i = 0; i < list->count && !archive->failed; i++) {
        transfer(archive, (char *)list->items + i * item_size);
        if (archive->failed) {
            error_prefix(archive->error, "%s[%zu]", what, i);
        }
    }
}
