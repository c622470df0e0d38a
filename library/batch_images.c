// A picture of every world of a batch.
#include "base/memory_reserve.h"
#include "library/batch_handle.h"
#include "library/frames.h"
#include "render_offscreen/frames/drawing.h"
#include "render_offscreen/frames/frame_files.h"

enum {
    // Worlds that the renderer takes at once: enough to spread the cost of changing threads, and few enough
    // that their pixels stay in the cache.
    WORLDS_A_TURN = 16
};

typedef struct Album {
    FrameOrder order;
    Output outputs[OUTPUT_COUNT];
    OrreryImage images[OUTPUT_COUNT];
    size_t channel_count;
} Album;

static bool read_channels(Album *album, const char *const *channels, Error *error) {
    for (; *channels; channels++) {
        const FrameFile *file = frame_file_find(*channels, ".npy", error);
        if (!file) {
            return false;
        }
        if (album->order.further_outputs >> file->output & 1) {
            return error_set(error, ERROR_INVALID, "the channel \"%s\" is named twice", *channels);
        }
        album->order.further_outputs |= 1U << file->output;
        album->outputs[album->channel_count++] = file->output;
    }
    album->order.output = album->outputs[0];
    return album->channel_count > 0 || error_set(error, ERROR_INVALID, "name one channel or more");
}

static bool check_parameters(const FrameParameters *parameters, Error *error) {
    return !(parameters->has_tick || parameters->run || parameters->ghost) ||
           error_set(error, ERROR_INVALID, "a batch has only its present, so it takes no tick, run or ghost");
}

static bool make_room(OrreryImage *image, const OrreryImage *first, size_t bytes, Error *error) {
    if (!memory_check_large(bytes, error)) {
        return false;
    }
    *image = *first;
    image->pixels = memory_resize(NULL, bytes, 1);
    return true;
}

static bool keep_drawing(Album *album, Drawing *drawing, size_t index, size_t count, Error *error) {
    Buffer npy = {0};
    bool is_kept = true;
    for (size_t i = 0; is_kept && i < album->channel_count; i++) {
        drawing->order.output = album->outputs[i];
        buffer_truncate(&npy, 0);
        drawing_encode(drawing, &npy);
        size_t size;
        OrreryImage drawn = image_in_npy(npy.data, npy.size, drawing->camera.width, drawing->camera.height,
                                         album->outputs[i], &size);
        OrreryImage *image = &album->images[i];
        if (index == 0) {
            is_kept = make_room(image, &drawn, size * count, error);
        } else if (drawn.width != image->width || drawn.height != image->height) {
            is_kept = error_set(error, ERROR_CONFLICT, "the worlds' views differ: give a size");
        }
        if (is_kept) {
            memcpy((char *)image->pixels + index * size, drawn.pixels, size);
        }
    }
    buffer_free(&npy);
    return is_kept;
}

static bool prepare_drawing(Drawing *drawing, const FrameOrder *order, const World *world, Error *error) {
    FrameContent content = {world_snapshot(world, frame_parameters_snapshot_flags(&order->parameters))};
    bool is_prepared = drawing_prepare(drawing, order, &content, error);
    frame_content_free(&content);
    return is_prepared;
}

static bool draw_turn(const OrreryBatch *batch, Album *album, size_t first, Error *error) {
    size_t wanted = MIN(WORLDS_A_TURN, batch->count - first), prepared = 0;
    Drawing *drawings = NEW_ARRAY(Drawing, wanted);
    while (prepared < wanted && prepare_drawing(&drawings[prepared], &album->order,
                                                batch->members[first + prepared].world, error)) {
        prepared++;
    }
    bool is_drawn = prepared == wanted && frame_service_draw(shared_frame_service(), drawings, wanted, error);
    for (size_t i = 0; i < prepared; i++) {
        is_drawn = is_drawn && keep_drawing(album, &drawings[i], first + i, batch->count, error);
        drawing_free(&drawings[i]);
    }
    free(drawings);
    return is_drawn;
}

static bool render(const OrreryBatch *batch, const char *const *channels, const char *query,
                   OrreryImage *images, Error *error) {
    Album album = {.order.format = FRAME_NPY};
    FrameParameters *parameters = &album.order.parameters;
    bool is_drawn =
        read_channels(&album, channels, error) &&
        frame_parameters_from_query(query, asset_library_limits(batch->library), parameters, error) &&
        check_parameters(parameters, error);
    for (size_t first = 0; is_drawn && first < batch->count; first += WORLDS_A_TURN) {
        is_drawn = call_may_go_on(error) && draw_turn(batch, &album, first, error);
    }
    for (size_t i = 0; i < album.channel_count; i++) {
        if (is_drawn) {
            images[i] = album.images[i];
        } else {
            free(album.images[i].pixels);
        }
    }
    return is_drawn;
}

bool orrery_batch_render(OrreryBatch *batch, const char *const *channels, const char *parameters,
                         OrreryImage *images, OrreryError *error) {
    BatchCall call;
    Error *failure = &call.base.error;
    return batch_call_end(&call, batch_call_begin(&call, batch, error) && REQUIRE(channels, failure) &&
                                     REQUIRE(images, failure) &&
                                     render(batch, channels, parameters, images, failure));
}
