#include "base/map.h"

#include <string.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/memory.h"

// Open addressing with linear probing, at most half full. A slot with no value is free.
typedef struct MapSlot {
    Hash hash;
    void *key;
    size_t key_size;
    void *value;
} MapSlot;

static MapSlot *find_slot(const Map *map, Hash hash, const void *key, size_t key_size) {
    size_t mask = map->capacity - 1;
    for (size_t index = hash & mask;; index = (index + 1) & mask) {
        MapSlot *slot = &map->slots[index];
        if (!slot->value ||
            (slot->hash == hash && slot->key_size == key_size && memcmp(slot->key, key, key_size) == 0)) {
            return slot;
        }
    }
}

static void grow(Map *map) {
    Map old = *map;
    size_t capacity = MAX(old.capacity * 2, 8);
    map->slots = NEW_ARRAY(MapSlot, capacity);
    map->capacity = capacity;
    for (size_t i = 0; i < old.capacity; i++) {
        const MapSlot *slot = &old.slots[i];
        if (slot->value) {
            *find_slot(map, slot->hash, slot->key, slot->key_size) = *slot;
        }
    }
    free(old.slots);
}

void *map_get(const Map *map, const void *key, size_t key_size) {
    return map->count ? find_slot(map, hash_bytes(0, key, key_size), key, key_size)->value : NULL;
}

void *map_put(Map *map, const void *key, size_t key_size, const void *value) {
    ASSERT(value);
    if (2 * (map->count + 1) > map->capacity) {
        grow(map);
    }
    Hash hash = hash_bytes(0, key, key_size);
    MapSlot *slot = find_slot(map, hash, key, key_size);
    void *previous = slot->value;
    if (!previous) {
        *slot = (MapSlot){hash, memory_copy(key, key_size), key_size, NULL};
        map->count++;
    }
    slot->value = (void *)value;
    return previous;
}

// Moves later slots back into the gap, so that no probe ends before it reaches its key.
static void close_gap(Map *map, size_t gap) {
    size_t mask = map->capacity - 1;
    for (size_t index = (gap + 1) & mask; map->slots[index].value; index = (index + 1) & mask) {
        size_t from_home = (index - map->slots[index].hash) & mask;
        if (from_home >= ((index - gap) & mask)) {
            map->slots[gap] = map->slots[index];
            gap = index;
        }
    }
    map->slots[gap] = (MapSlot){0};
}

void *map_remove(Map *map, const void *key, size_t key_size) {
    if (map->count == 0) {
        return NULL;
    }
    MapSlot *slot = find_slot(map, hash_bytes(0, key, key_size), key, key_size);
    void *previous = slot->value;
    if (previous) {
        free(slot->key);
        close_gap(map, (size_t)(slot - map->slots));
        map->count--;
    }
    return previous;
}

void *map_get_text(const Map *map, const char *key) {
    return map_get(map, key, strlen(key));
}

void *map_put_text(Map *map, const char *key, const void *value) {
    return map_put(map, key, strlen(key), value);
}

void *map_remove_text(Map *map, const char *key) {
    return map_remove(map, key, strlen(key));
}

void *map_next(const Map *map, size_t *position) {
    while (*position < map->capacity) {
        void *value = map->slots[(*position)++].value;
        if (value) {
            return value;
        }
    }
    return NULL;
}

Map map_copy(const Map *map) {
    Map copy = {0};
    for (size_t i = 0; i < map->capacity; i++) {
        const MapSlot *slot = &map->slots[i];
        if (slot->value) {
            map_put(&copy, slot->key, slot->key_size, slot->value);
        }
    }
    return copy;
}

void map_free(Map *map) {
    for (size_t i = 0; i < map->capacity; i++) {
        free(map->slots[i].key);
    }
    free(map->slots);
    *map = (Map){0};
}
