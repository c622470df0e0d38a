#include "sim/formats/registry.h"

#include "sim/formats/scene_json.h"

static size_t count_features(void) {
    size_t count = 0;
    while (feature_table[count]) {
        count++;
    }
    return count;
}

static size_t count_schemas(const Schema *const *table) {
    size_t count = 0;
    while (table[count]) {
        count++;
    }
    return count;
}

static bool check_feature_is_new(const FeatureFormat *format, Error *error) {
    const char *name = format->feature->name;
    if (!require_name("a feature", name, error)) {
        return false;
    }
    for (size_t i = 0; feature_table[i]; i++) {
        if (text_equal(feature_table[i]->feature->name, name)) {
            return error_set(error, ERROR_CONFLICT, "there is a feature named \"%s\" already", name);
        }
    }
    for (const Field *field = format->scene_keys ? format->scene_keys->fields : NULL; field && field->key;
         field++) {
        if (schema_knows_key(&scene_schema, field->key)) {
            return error_set(error, ERROR_CONFLICT, "scenes have the key \"%s\" already", field->key);
        }
    }
    return true;
}

bool feature_register(const FeatureFormat *format, const CommandFormat *const *commands, Error *error) {
    if (!check_feature_is_new(format, error)) {
        return false;
    }
    size_t added = 0;
    for (; commands && commands[added]; added++) {
        if (command_named(commands[added]->schema.tag)) {
            return error_set(error, ERROR_CONFLICT, "there is a command \"%s\" already",
                             commands[added]->schema.tag);
        }
    }
    size_t key_table_count = count_schemas(scene_key_tables);
    size_t command_count = count_schemas(command_table);
    if (MAX(MAX(count_features(), key_table_count) + 1, command_count + added) >= REGISTRY_CAPACITY) {
        return error_set(error, ERROR_LIMIT, "past the limit of %d features or commands",
                         REGISTRY_CAPACITY - 1);
    }
    feature_table[count_features()] = format;
    scene_key_tables[key_table_count] = format->scene_keys;
    for (size_t i = 0; i < added; i++) {
        command_table[command_count + i] = &commands[i]->schema;
    }
    return true;
}

bool features_read(JsonReader *reader, json_t *object, Scene *scene) {
    size_t count = count_features();
    SceneFeature *features = arena_allocate(reader->arena, count, sizeof *features);
    scene->features = (List){features, count};
    for (size_t i = 0; i < count; i++) {
        const FeatureFormat *format = feature_table[i];
        features[i].feature = format->feature;
        if (format->read && !format->read(reader, object, scene, &features[i].definition)) {
            return false;
        }
    }
    return true;
}
