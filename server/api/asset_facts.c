#include "server/api/asset_facts.h"

void image_facts_write(JsonWriter *json, const Image *image) {
    jw_int(json, "width", image->width);
    jw_int(json, "height", image->height);
    jw_string(json, "format", image->format);
    jw_int(json, "bit_depth", image->bit_depth);
    jw_int(json, "channels", image->channels);
    jw_bool(json, "has_alpha", image->has_alpha);
}

void model_facts_write(JsonWriter *json, const Model *model, Bounds bounds) {
    jw_int(json, "vertices", model->vertex_count);
    jw_bool(json, "closed", model->is_closed);
    jw_array(json, "bounds");
    jw_floats(json, NULL, &bounds.min.x, 3);
    jw_floats(json, NULL, &bounds.max.x, 3);
    jw_end(json);
}
