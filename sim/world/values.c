#include "sim/world/values.h"

#include <string.h>

static size_t first_not_before(const Values *values, const char *name) {
    size_t low = 0;
    size_t high = values->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (strcmp(values->items[middle].name, name) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

const Variable *values_find(const Values *values, const char *name) {
    size_t index = first_not_before(values, name);
    return index < values->count && text_equal(values->items[index].name, name) ? &values->items[index]
                                                                                : NULL;
}

void values_set(Values *values, const char *name, double value) {
    size_t index = first_not_before(values, name);
    if (!values_find(values, name)) {
        ARRAY_INSERT(values, index, (Variable){text_copy(name), 0});
    }
    values->items[index].value = value;
}

void values_remove_prefix(Values *values, const char *prefix) {
    size_t index = first_not_before(values, prefix);
    while (index < values->count && text_starts_with(values->items[index].name, prefix)) {
        free((char *)values->items[index].name);
        ARRAY_REMOVE(values, index);
    }
}

void values_free(Values *values) {
    for (size_t i = 0; i < values->count; i++) {
        free((char *)values->items[i].name);
    }
    ARRAY_FREE(values);
}

void values_encode(const Variable *items, size_t count, Buffer *out) {
    buffer_put_u32(out, (uint32_t)count);
    for (size_t i = 0; i < count; i++) {
        buffer_put_string(out, items[i].name);
        buffer_put_f64(out, items[i].value);
    }
}

void values_decode(Cursor *cursor, Values *values) {
    for (uint32_t left = cursor_count(cursor, sizeof(double)); left > 0 && !cursor->failed; left--) {
        const char *name = cursor_string(cursor);
        double value = cursor_f64(cursor);
        cursor->failed |= !isfinite(value);
        values_set(values, name, value);
    }
}
