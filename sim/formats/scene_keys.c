#include "sim/formats/scene_keys.h"

#include "base/json_document.h"
#include "base/json_writer.h"
#include "sim/world/snapshot_parts.h"

// The text of a JSON object.
static const FeatureDataType scene_keys_type = {"scene keys", 1, sizeof(char)};

void scene_keys_publish(Snapshot *snapshot, const char *key, json_t *value) {
    json_t *keys = json_pack("{so}", key, value);
    char *text = json_tree_text(keys);
    snapshot_publish(snapshot, &scene_keys_type, text, strlen(text));
    free(text);
    json_decref(keys);
}

void scene_keys_apply(const Snapshot *snapshot, json_t *scene) {
    for (size_t i = 0; i < snapshot->published.count; i++) {
        const FeatureData *data = &snapshot->published.items[i];
        if (!text_equal(data->type.name, scene_keys_type.name)) {
            continue;
        }
        json_t *keys = json_parse_stored(data->items.items, data->items.count, NULL);
        const char *key;
        json_t *value;
        json_object_foreach(keys, key, value) {
            if (json_is_null(value)) {
                json_object_del(scene, key);
            } else {
                json_object_set(scene, key, value);
            }
        }
        json_decref(keys);
    }
}
