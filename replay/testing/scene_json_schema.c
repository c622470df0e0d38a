#include "replay/testing/scene_json_schema.h"

#include "base/json_schema.h"
#include "replay/testing/test_spec.h"

void scene_json_schema_write(Buffer *text) {
    ARRAY(Field) fields = {0};
    for (const Field *field = scene_schema.fields; field->key; field++) {
        Field copy = *field;
        if (text_equal(copy.key, "test")) {
            copy.schema = &test_schema;
            copy.json_schema = NULL;
        }
        ARRAY_PUSH(&fields, copy);
    }
    ARRAY_PUSH(&fields, (Field){0});
    Schema whole = scene_schema;
    whole.fields = fields.items;
    json_schema_write(&(JsonWriter){.out = text, .indented_levels = 4}, &whole, "Orrery scene");
    ARRAY_FREE(&fields);
}
