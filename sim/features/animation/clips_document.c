#include "sim/features/animation/clips_document.h"

#include "base/map.h"
#include "sim/assets/model_tree.h"
#include "sim/features/animation/animation_data.h"
#include "sim/features/animation/body_models.h"

static void write_clip(JsonWriter *writer, const Clip *clip, List playing) {
    const PlayingClip *layer = &(PlayingClip){0};
    for (size_t i = 0; i < playing.count; i++) {
        const PlayingClip *other = (const PlayingClip *)playing.items + i;
        layer = other->name == animation_name_hash(clip->name) ? other : layer;
    }
    jw_object(writer, NULL);
    jw_string(writer, "name", clip->name);
    jw_float(writer, "duration", clip->duration);
    jw_float(writer, "weight", layer->weight);
    jw_float(writer, "time", (float)layer->time);
    jw_end(writer);
}

void document_write_clips(JsonWriter *writer, const Snapshot *snapshot, const Body *body) {
    List playing = snapshot_find_animation(snapshot, &playing_clip_type, body->id);
    ModelList models = body_models(body);
    Map written = {0};
    for (size_t i = 0; i < models.count; i++) {
        const ModelTree *tree = models.items[i]->tree;
        for (const Clip *clip = tree->clips; clip < tree->clips + tree->clip_count; clip++) {
            if (written.count == 0) {
                jw_array(writer, "clips");
            }
            if (!map_get_text(&written, clip->name)) {
                map_put_text(&written, clip->name, clip);
                write_clip(writer, clip, playing);
            }
        }
    }
    if (written.count > 0) {
        jw_end(writer);
    }
    map_free(&written);
    ARRAY_FREE(&models);
}
