#include "replay/testing/runner.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/crash.h"
#include "base/path.h"
#include "replay/history_cursor.h"
#include "replay/testing/discovery.h"
#include "replay/testing/illustration.h"
#include "replay/testing/recording_test.h"
#include "replay/testing/scene_test.h"
#include "replay/testing/test_source.h"
#include "sim/world/readings.h"

static void keep_image_snapshots(SceneTest *test, const World *world) {
    const GoldenImage *images = test->spec.images.items;
    for (size_t i = 0; i < test->spec.images.count; i++) {
        FrameContent *content = &test->image_contents[i];
        int stride, samples = frame_parameters_trail_samples(&images[i].parameters, &stride);
        int64_t ahead = images[i].tick - world_tick(world);
        if (ahead == 0) {
            content->snapshot = world_snapshot(world, SNAPSHOT_CONTACTS);
        } else if (ahead > 0 && ahead % stride == 0 && ahead / stride <= samples) {
            ARRAY_PUSH(&content->past, world_snapshot(world, 0));
        }
    }
}

// A world that halts fails its test, but what it did until then is still judged.
static bool simulate(SceneTest *test, Playback *playback, ExpectationTracker *tracker, Error *error) {
    TextList lines = {0};
    for (int64_t tick = 0; tick <= test->spec.ticks; tick++) {
        crash_note_world(test->path, tick);
        if (!playback_run_to(playback, tick, test->options->cancel, error)) {
            if (playback->fault != PLAYBACK_HALTED || playback->checks_hashes) {
                return false;
            }
            text_list_add(&lines, "%s", error->message);
            result_add_check(test->result, "halted", CHECK_FAILED, &lines);
            break;
        }
        tracker_tick(tracker, playback->world);
        keep_image_snapshots(test, playback->world);
    }
    playback_finish(playback);
    if (playback->skipped.count > 0) {
        result_add_check(test->result, "replayed commands", CHECK_FAILED, &playback->skipped);
    }
    return true;
}

static void describe_sensor(const char *name, const Snapshot *snapshot, TextList *lines) {
    enum {
        MOST_SHOWN = 7 // all of a pose
    };
    Readings readings = snapshot_readings(snapshot);
    const SensorReading *reading = readings_find_sensor(&readings, name);
    if (reading) {
        size_t count = sensor_size(reading->sensor);
        Buffer values = {0};
        for (size_t i = 0; i < MIN(count, MOST_SHOWN); i++) {
            buffer_printf(&values, "%s%g", i > 0 ? ", " : "", reading->values[i]);
        }
        text_list_add_once(lines, "at tick %" PRId64 ", the sensor \"%s\" reads [%s%s]", snapshot->tick, name,
                           values.data, count > MOST_SHOWN ? ", ..." : "");
        buffer_free(&values);
    }
    readings_free(&readings);
}

// Says how the things that a condition names stood, and lists the moving bodies among them.
static void describe_subjects(const Condition *condition, const Snapshot *snapshot, TextList *lines,
                              TextList *bodies) {
    for (size_t i = 0; i < condition_name_count(condition); i++) {
        const char *name = condition_name(condition, i);
        const BodyState *body = snapshot_find_body(snapshot, name);
        const JointState *joint = snapshot_find_joint(snapshot, name);
        const Variable *variable = snapshot_find_variable(snapshot, name);
        describe_sensor(name, snapshot, lines);
        if (variable) {
            text_list_add_once(lines, "at tick %" PRId64 ", %s is %.9g", snapshot->tick, name,
                               variable->value);
        } else if (joint) {
            text_list_add_once(lines, "at tick %" PRId64 ", \"%s\" has position %g and velocity %g",
                               snapshot->tick, name, joint->position, joint->velocity);
        } else if (body && body->body->properties.motion != MOTION_STATIC) {
            Vec3 place = body->pose.position;
            text_list_add_once(lines, "at tick %" PRId64 ", \"%s\" is at [%g, %g, %g], at %g m/s",
                               snapshot->tick, name, place.x, place.y, place.z, vec3_length(body->velocity));
            text_list_add_once(bodies, "%s", name);
        }
    }
}

static void add_failed_expectation(SceneTest *test, const Expectation *expectation, int64_t tick,
                                   TextList *lines) {
    Error ignored;
    const Snapshot *snapshot = history_snapshot(test->actual.history, test->actual.run, tick,
                                                HISTORY_PREFER_POSES, test->options->cancel, &ignored);
    TextList bodies = {0};
    if (snapshot) {
        describe_subjects(expectation->condition, snapshot, lines, &bodies);
    }
    json_t *check = result_add_check(test->result, expectation->name, CHECK_FAILED, lines);
    check_illustrate(check, test->actual, NULL, tick, bodies.count > 0 ? bodies.items[0] : NULL,
                     test->options);
    if (test->breach) {
        text_list_free(&bodies);
    } else {
        test->breach = check;
        test->breach_bodies = bodies;
    }
    snapshot_release(snapshot);
}

static void judge_expectations(SceneTest *test, const ExpectationTracker *tracker) {
    const Expectation *expectations = test->spec.expectations.items;
    for (size_t i = 0; i < test->spec.expectations.count; i++) {
        const ExpectationOutcome *outcome = &tracker->outcomes[i];
        TextList lines = {0};
        bool holds = tracker_expectation_holds(tracker, i, &lines);
        if (holds || outcome->names.missing_count > 0) {
            result_add_check(test->result, expectations[i].name, holds ? CHECK_PASSED : CHECK_ERROR, &lines);
        } else {
            int64_t tick = outcome->tick >= 0 ? outcome->tick : MIN(expectations[i].to, tracker->last_tick);
            add_failed_expectation(test, &expectations[i], tick, &lines);
        }
    }
}

static bool use_baseline(SceneTest *test, Error *error) {
    const TestSpec *spec = &test->spec;
    if (!spec->exact && !spec->has_tolerance && !spec->explains && spec->images.count == 0) {
        return true;
    }
    if (!test->options->updates) {
        baseline_check_run(test);
        baseline_check_images(test);
        return true;
    }
    // A run that fails is no baseline.
    return result_status(test->result) != CHECK_PASSED ||
           (baseline_update_images(test, error) && baseline_update_run(test, error));
}

static void forget_image_contents(SceneTest *test) {
    for (size_t i = 0; test->image_contents && i < test->spec.images.count; i++) {
        frame_content_free(&test->image_contents[i]);
        test->image_contents[i] = (FrameContent){0};
    }
}

// Most runs give their baseline's every hash. The baseline is then their recording, and they need no other.
static bool simulate_as_baseline(SceneTest *test, ExpectationTracker *tracker) {
    if (test->options->updates || !baseline_open_if_same_work(test)) {
        return false;
    }
    Playback playback = {.world = world_create(test->source.scene, NULL),
                         .script = test->baseline,
                         .script_run = 1,
                         .checks_hashes = true};
    Error ignored;
    bool is_same = playback_check(&playback, &ignored) && simulate(test, &playback, tracker, &ignored);
    playback_free(&playback);
    if (is_same) {
        test->actual = (RunRef){test->baseline, 1};
    } else {
        forget_image_contents(test);
        tracker_free(tracker);
        tracker_start(tracker, &test->spec);
    }
    return is_same;
}

static bool simulate_and_record(SceneTest *test, ExpectationTracker *tracker, Error *error) {
    HistoryOptions options = {.library = test->source.library,
                              .pose_every = test->spec.pose_every ? test->spec.pose_every : HISTORY_NEVER,
                              .checkpoint_every = HISTORY_NEVER};
    test->actual.history = history_create(&options, error);
    if (!test->actual.history) {
        return false;
    }
    Playback playback = run_source_play(&test->source, test->source.scene, NULL, test->actual.history);
    test->actual.run = playback.record_run;
    bool ran = simulate(test, &playback, tracker, error);
    playback_free(&playback);
    return ran;
}

// A capture that its program left half written, or that blew up, fails as a world that halts does.
static void judge_ending(SceneTest *test) {
    const RunInfo *run = &test->source.run;
    TextList lines = {0};
    if (run->halt[0]) {
        text_list_add(&lines, "%s", run->halt);
    } else if (!run->finished) {
        text_list_add(&lines, "the capture is not finished: its program was killed, or is running");
    } else if (run->last_tick < test->spec.ticks) {
        text_list_add(&lines, "the capture ends at tick %" PRId64 ", and the test at %" PRId64,
                      run->last_tick, test->spec.ticks);
    }
    if (lines.count > 0) {
        result_add_check(test->result, "halted", CHECK_FAILED, &lines);
    }
}

static bool read_capture(SceneTest *test, ExpectationTracker *tracker, Error *error) {
    test->actual = (RunRef){test->source.history, test->source.run.run};
    int64_t last_tick = MIN(test->spec.ticks, test->source.run.last_tick);
    HistoryCursor *cursor = history_cursor_create(test->actual.history, NULL);
    bool is_sound = true;
    for (int64_t tick = 0; is_sound && tick <= last_tick; tick++) {
        const World *world =
            history_cursor_world(cursor, test->actual.run, tick, test->options->cancel, error);
        if (world && world_tick(world) == tick) {
            tracker_tick(tracker, world);
            keep_image_snapshots(test, world);
        }
        is_sound = world && (!cancel_requested(test->options->cancel) ||
                             error_set(error, ERROR_CANCELLED, "stopped at tick %" PRId64, tick));
    }
    tracker->last_tick = last_tick;
    history_cursor_destroy(cursor);
    judge_ending(test);
    return is_sound;
}

static bool run_scene(SceneTest *test, Error *error) {
    test->image_contents = NEW_ARRAY(FrameContent, test->spec.images.count);
    ExpectationTracker tracker;
    tracker_start(&tracker, &test->spec);
    bool ran = test->source.run.captured
                   ? read_capture(test, &tracker, error)
                   : simulate_as_baseline(test, &tracker) || simulate_and_record(test, &tracker, error);
    if (ran) {
        tracker_judge_refusals(&tracker, true, test->result, "refused commands");
        judge_expectations(test, &tracker);
        ran = tracker_check_patterns(&tracker, error);
    }
    tracker_free(&tracker);
    return ran && use_baseline(test, error);
}

static void test_scene(const char *path, const TestOptions *options, json_t *result, TextList *warnings) {
    SceneTest test = {.path = path,
                      .options = options,
                      .result = result,
                      .folder = baseline_folder_of(path),
                      .foreign_from = -1};
    Error error;
    Limits limits = baseline_limits(&test);
    if (!test_open(&test.source, &test.spec, path, 1, &limits, &error) ||
        !(scene_test_json(test.source.scene) ||
          error_set(&error, ERROR_INVALID, "%s has no \"test\" key", path)) ||
        !run_scene(&test, &error)) {
        result_add_error(result, "test", &error);
    }
    for (size_t i = 0; i < test.source.warnings.count; i++) {
        text_list_add_once(warnings, "%s", test.source.warnings.items[i]);
    }
    crash_note_world(NULL, 0);
    forget_image_contents(&test);
    free(test.image_contents);
    text_list_free(&test.breach_bodies);
    if (test.actual.history != test.baseline && test.actual.history != test.source.history) {
        history_close(test.actual.history, NULL);
    }
    history_close(test.baseline, NULL);
    test_spec_free(&test.spec);
    run_source_close(&test.source);
    free(test.folder);
}

json_t *test_run(const char *path, const TestOptions *options, TextList *warnings) {
    double start = clock_seconds();
    json_t *result = result_create(path);
    bool is_recording = history_is_recording(path) || path_has_extension(path, ".orrery");
    if (is_recording && capture_kind_of(path, options->limits) != CAPTURE_WITH_TEST) {
        test_recording(path, options, result);
    } else {
        test_scene(path, options, result, warnings);
    }
    json_object_set_new(result, "seconds",
                        json_real((double)(int64_t)((clock_seconds() - start) * 1000) / 1000));
    return result;
}
