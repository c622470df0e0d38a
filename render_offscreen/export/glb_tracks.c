#include "render_offscreen/export/glb_tracks.h"

static const char *const path_names[] = {[CHANNEL_TRANSLATION] = "translation",
                                         [CHANNEL_ROTATION] = "rotation",
                                         [CHANNEL_SCALE] = "scale",
                                         [CHANNEL_WEIGHTS] = "weights"};

size_t tracks_add(Tracks *tracks, int node, ChannelPath path, size_t width) {
    ARRAY_PUSH(tracks, (Track){node, path, width});
    return tracks->count - 1;
}

size_t tracks_add_transform(Tracks *tracks, int node) {
    size_t first = tracks_add(tracks, node, CHANNEL_TRANSLATION, 3);
    tracks_add(tracks, node, CHANNEL_ROTATION, 4);
    tracks_add(tracks, node, CHANNEL_SCALE, 3);
    return first;
}

static const float *value_at(const Track *track, size_t key) {
    return track->values.items + key * track->width;
}

static bool equals_key(const Track *track, size_t key, const float *value) {
    for (size_t i = 0; i < track->width; i++) {
        if (value_at(track, key)[i] != value[i]) {
            return false;
        }
    }
    return true;
}

void track_add_key(Track *track, float time, const float *value) {
    size_t count = track->times.count;
    for (size_t i = 0; i < track->width; i++) {
        if (!isfinite(value[i])) {
            return;
        }
    }
    if (count > 0 && time <= track->times.items[count - 1]) {
        return;
    }
    if (count >= 2 && equals_key(track, count - 1, value) && equals_key(track, count - 2, value)) {
        track->times.items[count - 1] = time;
        return;
    }
    ARRAY_PUSH(&track->times, time);
    for (size_t i = 0; i < track->width; i++) {
        ARRAY_PUSH(&track->values, value[i]);
    }
}

void tracks_add_transform_key(Track *first, float time, NodeTransform transform) {
    Track *turns = &first[CHANNEL_ROTATION];
    Quat q = quat_normalize(transform.rotation);
    // Blender blends the four numbers as they are, so each key takes the sign that is nearer the one before.
    const float *last = turns->times.count ? value_at(turns, turns->times.count - 1) : &q.x;
    if (last[0] * q.x + last[1] * q.y + last[2] * q.z + last[3] * q.w < 0) {
        q = (Quat){-q.x, -q.y, -q.z, -q.w};
    }
    track_add_key(&first[CHANNEL_TRANSLATION], time, &transform.translation.x);
    track_add_key(turns, time, &q.x);
    track_add_key(&first[CHANNEL_SCALE], time, &transform.scale.x);
}

static int add_times(GlbFile *file, const Track *track) {
    size_t size = track->times.count * sizeof(float);
    int index = glb_recall(file, "times", track->times.items, size);
    return index >= 0
               ? index
               : glb_remember(file, "times", track->times.items, size,
                              glb_add_bounded_accessor(file, track->times.items, track->times.count, 1, 0));
}

static void write_track(GlbFile *file, const Track *track, json_t *samplers, json_t *channels) {
    size_t width = track->path == CHANNEL_WEIGHTS ? 1 : track->width;
    int input = add_times(file, track);
    int output =
        glb_add_accessor(file, track->values.items, GLB_FLOAT, track->values.count / width, width, 0);
    json_array_append_new(channels,
                          json_pack("{si s{si ss}}", "sampler", (int)json_array_size(samplers), "target",
                                    "node", track->node, "path", path_names[track->path]));
    json_array_append_new(samplers, json_pack("{si si ss}", "input", input, "output", output, "interpolation",
                                              track->jumps ? "STEP" : "LINEAR"));
}

void tracks_finish(Tracks *tracks, GlbFile *file) {
    json_t *samplers = json_array();
    json_t *channels = json_array();
    for (size_t i = 0; i < tracks->count; i++) {
        Track *track = &tracks->items[i];
        size_t count = glb_has_room(file, 0) ? track->times.count : 0;
        if (count > 0) {
            json_object_set_new(glb_item(file, "nodes", track->node), path_names[track->path],
                                json_of_floats(track->values.items, track->width));
        }
        if (count > 2 || (count == 2 && !equals_key(track, 1, track->values.items))) {
            write_track(file, track, samplers, channels);
        }
        ARRAY_FREE(&track->times);
        ARRAY_FREE(&track->values);
    }
    if (json_array_size(channels) > 0) {
        glb_append(file, "animations",
                   json_pack("{ss sO sO}", "name", "run", "samplers", samplers, "channels", channels));
    }
    json_decref(samplers);
    json_decref(channels);
    ARRAY_FREE(tracks);
}
