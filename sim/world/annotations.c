#include "sim/world/annotations.h"

#include "sim/world/snapshot_parts.h"

static const FeatureDataType watch_type = {"watches", 1, sizeof(Watch)};
static const FeatureDataType line_type = {"debug lines", 1, sizeof(DebugLine)};
static const FeatureDataType text_type = {"debug text", 1, sizeof(DebugText)};

static Watch *find_watch(List watches, const char *name) {
    Watch *items = watches.items;
    for (size_t i = 0; i < watches.count && strlen(name) <= sizeof items->name; i++) {
        if (strncmp(items[i].name, name, sizeof items->name) == 0) {
            return &items[i];
        }
    }
    return NULL;
}

bool annotations_watch(Annotations *annotations, const char *name, double value, Error *error) {
    Watch *known = find_watch((List){annotations->watches.items, annotations->watches.count}, name);
    if (known) {
        known->value = value;
        return true;
    }
    Watch watch = {.value = value};
    if (!require_name("a watch's name", name, error)) {
        return false;
    }
    if (strlen(name) > sizeof watch.name) {
        return error_set(error, ERROR_INVALID, "a watch's name has at most %zu bytes", sizeof watch.name);
    }
    if (annotations->watches.count == MOST_WATCHES) {
        return error_set(error, ERROR_LIMIT, "a world has at most %d watches", MOST_WATCHES);
    }
    memcpy(watch.name, name, strlen(name));
    ARRAY_PUSH(&annotations->watches, watch);
    return true;
}

static void drop_ending_before(Expiring *list, size_t item_size, int64_t tick) {
    if (list->swept_before >= tick) {
        return;
    }
    size_t kept = 0;
    for (size_t i = 0; i < list->last_ticks.count; i++) {
        if (list->last_ticks.items[i] >= tick) {
            memmove(list->items.data + kept * item_size, list->items.data + i * item_size, item_size);
            list->last_ticks.items[kept++] = list->last_ticks.items[i];
        }
    }
    buffer_truncate(&list->items, kept * item_size);
    list->last_ticks.count = kept;
    list->swept_before = tick;
}

static bool add(Expiring *list, const FeatureDataType *type, size_t most, const void *item, int64_t now,
                int64_t ticks, Error *error) {
    drop_ending_before(list, type->item_size, now + 1);
    if (list->last_ticks.count == most) {
        return error_set(error, ERROR_LIMIT, "%s: a world shows at most %zu at once", type->name, most);
    }
    buffer_append(&list->items, item, type->item_size);
    ARRAY_PUSH(&list->last_ticks, now + MAX(ticks, 1));
    return true;
}

bool annotations_add_line(Annotations *annotations, DebugLine line, int64_t now, int64_t ticks,
                          Error *error) {
    return require_coordinates("from", &line.from.x, 3, error) &&
           require_coordinates("to", &line.to.x, 3, error) &&
           add(&annotations->lines, &line_type, MOST_DEBUG_LINES, &line, now, ticks, error);
}

bool annotations_add_text(Annotations *annotations, const Vec3 *position, const char *text, uint32_t color,
                          int64_t now, int64_t ticks, Error *error) {
    DebugText item = {position ? *position : (Vec3){0}, color, .has_position = position != NULL};
    memcpy(item.text, text, text_valid_size(text, strnlen(text, sizeof item.text)));
    return require_coordinates("position", &item.position.x, 3, error) &&
           add(&annotations->texts, &text_type, MOST_DEBUG_TEXTS, &item, now, ticks, error);
}

static void expiring_free(Expiring *list) {
    buffer_free(&list->items);
    ARRAY_FREE(&list->last_ticks);
}

void annotations_clear_drawing(Annotations *annotations) {
    expiring_free(&annotations->lines);
    expiring_free(&annotations->texts);
}

void annotations_free(Annotations *annotations) {
    annotations_clear_drawing(annotations);
    ARRAY_FREE(&annotations->watches);
}

static void publish_current(const Expiring *list, const FeatureDataType *type, Snapshot *snapshot) {
    Buffer current = {0};
    for (size_t i = 0; i < list->last_ticks.count; i++) {
        if (list->last_ticks.items[i] >= snapshot->tick) {
            buffer_append(&current, list->items.data + i * type->item_size, type->item_size);
        }
    }
    snapshot_publish(snapshot, type, current.data, current.size / type->item_size);
    buffer_free(&current);
}

void annotations_publish(const Annotations *annotations, Snapshot *snapshot) {
    snapshot_publish(snapshot, &watch_type, annotations->watches.items, annotations->watches.count);
    publish_current(&annotations->lines, &line_type, snapshot);
    publish_current(&annotations->texts, &text_type, snapshot);
}

List snapshot_watches(const Snapshot *snapshot) {
    return snapshot_find_data(snapshot, &watch_type);
}

List snapshot_debug_lines(const Snapshot *snapshot) {
    return snapshot_find_data(snapshot, &line_type);
}

List snapshot_debug_texts(const Snapshot *snapshot) {
    return snapshot_find_data(snapshot, &text_type);
}

const Watch *snapshot_find_watch(const Snapshot *snapshot, const char *name) {
    return find_watch(snapshot_watches(snapshot), name);
}

Hash snapshot_drawing_hash(Hash seed, const Snapshot *snapshot) {
    List lines = snapshot_debug_lines(snapshot), texts = snapshot_debug_texts(snapshot);
    Hash hash = hash_bytes(seed, lines.items, lines.count * sizeof(DebugLine));
    return hash_bytes(hash, texts.items, texts.count * sizeof(DebugText));
}
