// A hash map from bytes to pointers. It copies its keys, is empty when zeroed, and is not thread-safe.
// Its order depends on its history, so a simulation must never act in that order.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct Map {
    struct MapSlot *slots;
    size_t count, capacity;
} Map;

// Values are never NULL. Each returns the value that was there, or NULL.
void *map_get(const Map *map, const void *key, size_t key_size);
void *map_put(Map *map, const void *key, size_t key_size, const void *value);
void *map_remove(Map *map, const void *key, size_t key_size);

void *map_get_text(const Map *map, const char *key);
void *map_put_text(Map *map, const char *key, const void *value);
void *map_remove_text(Map *map, const char *key);

// Start with `*position` at 0. Returns NULL after the last value. Do not change the map meanwhile.
void *map_next(const Map *map, size_t *position);

Map map_copy(const Map *map);
void map_free(Map *map);
