#include "replay/testing/image_causes.h"

#include "replay/history_cursor.h"
#include "replay/testing/golden_image.h"
#include "replay/testing/snapshot_copy.h"
#include "sim/formats/restage.h"

// Counts the pixels that differ.
typedef struct ImageGauge {
    Gauge gauge;
    const GoldenImage *image;
    FrameService *frames;
} ImageGauge;

typedef struct DrawnImage {
    int width, height;
    Buffer pixels;
} DrawnImage;

static void forget(void *outcome) {
    DrawnImage *drawn = outcome;
    if (drawn) {
        buffer_free(&drawn->pixels);
        free(drawn);
    }
}

// NULL if it cannot be drawn.
static DrawnImage *draw(const ImageGauge *gauge, const Snapshot *snapshot) {
    DrawnImage *drawn = NEW(DrawnImage);
    Error ignored;
    if (!frame_service_render(gauge->frames, &(FrameContent){snapshot}, &gauge->image->parameters,
                              &drawn->width, &drawn->height, &drawn->pixels, &ignored)) {
        forget(drawn);
        return NULL;
    }
    return drawn;
}

static void *observe(const Gauge *gauge, Experiment *experiment) {
    const ImageGauge *own = (const ImageGauge *)gauge;
    if (!experiment_run_to(experiment, own->image->tick)) {
        return NULL;
    }
    const Snapshot *snapshot = world_snapshot(experiment->world, SNAPSHOT_CONTACTS);
    DrawnImage *drawn = draw(own, snapshot);
    snapshot_release(snapshot);
    return drawn;
}

static size_t count_changed(const DrawnImage *a, const DrawnImage *b) {
    if (a->width != b->width || a->height != b->height) {
        return (size_t)a->width * (size_t)a->height;
    }
    return pictures_count_changed((Picture){a->width, a->height, (const uint8_t *)a->pixels.data},
                                  (Picture){b->width, b->height, (const uint8_t *)b->pixels.data});
}

static Distance distance(const Gauge *gauge, const void *a, const void *b) {
    (void)gauge;
    double count = (double)count_changed(a, b);
    return (Distance){count, count};
}

static DrawnImage *draw_with_colors(const ImageGauge *gauge, const Snapshot *snapshot, const char *source) {
    json_t *keys = json_deep_copy(source_json(snapshot->stage->source));
    json_object_set_new(keys, "default_colors", json_string(source));
    Error ignored;
    const Stage *stage = stage_from_source(keys, snapshot->scene->library, &ignored);
    const Snapshot *copy = stage ? snapshot_copy_for_drawing(snapshot, stage) : NULL;
    DrawnImage *drawn = copy ? draw(gauge, copy) : NULL;
    snapshot_release(copy);
    stage_release(stage);
    return drawn;
}

static size_t count_changed_with_colors(const ImageGauge *gauge, const Snapshot *const sides[2],
                                        const char *source) {
    DrawnImage *a = draw_with_colors(gauge, sides[0], source), *b = draw_with_colors(gauge, sides[1], source);
    size_t count = a && b ? count_changed(a, b) : 0;
    forget(a);
    forget(b);
    return count;
}

static bool ids_have_shifted(const Snapshot *const sides[2]) {
    BodyPairs pairs = {0};
    body_pairs_update(&pairs, sides);
    BodyCursor cursor = {0};
    bool has_shifted = false;
    for (const BodyState *state; !has_shifted && (state = body_table_next(&sides[0]->bodies, &cursor));) {
        const BodyState *twin = body_pairs_twin(&pairs, sides, 0, state->body);
        has_shifted = twin && twin->body->id != state->body->id;
    }
    body_pairs_free(&pairs);
    return has_shifted;
}

// Draws both runs with colours by id and by name, to see how much of the difference goes away.
static void describe_shifted_colors(const ImageGauge *gauge, const RunRef runs[2], const Cancel *cancel,
                                    TextList *lines) {
    const Snapshot *sides[2];
    Error ignored;
    for (int side = 0; side < 2; side++) {
        sides[side] = history_snapshot(runs[side].history, runs[side].run, gauge->image->tick,
                                       HISTORY_PREFER_POSES, cancel, &ignored);
    }
    if (sides[0] && sides[1] && sides[1]->stage->default_colors == DEFAULT_COLORS_BY_ID &&
        ids_have_shifted(sides)) {
        size_t by_id = count_changed_with_colors(gauge, sides, "id");
        size_t by_name = count_changed_with_colors(gauge, sides, "name");
        if (by_name + by_id / 10 < by_id) {
            text_list_add(
                lines,
                "default colours follow ids, which have shifted: that changes %zu of %zu pixels. Give the "
                "scene \"default_colors\": \"name\", and run --update",
                by_id - by_name, by_id);
        }
    }
    snapshot_release(sides[0]);
    snapshot_release(sides[1]);
}

void image_find_causes(const SceneTest *test, const GoldenImage *image, Causes *causes, TextList *lines) {
    ImageGauge gauge = {{"pixels", observe, NULL, distance, forget}, image, test->options->frames};
    const RunRef runs[2] = {{test->baseline, 1}, test->actual};
    CauseSearch search = {&gauge.gauge, &test->options->budget, .before_tick = image->tick,
                          .with_looks = true};
    Error ignored;
    if (test->baseline && causes_find(runs, search, causes, &ignored)) {
        causes_describe(causes, baseline_labels, lines);
        describe_shifted_colors(&gauge, runs, test->options->cancel, lines);
    }
}
