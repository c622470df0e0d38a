#include <math.h>

#include "replay/sweep/perturbation.h"
#include "replay/sweep/sweep.h"
#include "replay/testing/expectation_tracker.h"
#include "replay/testing/result.h"

typedef struct VariantRun {
    const Sweep *sweep;
    Playback playback;
    Playback plain; // beside a perturbed run; otherwise it has no world
    ExpectationTracker tracker;
    NameCheck *measured_names;
    PoseError drift;
    int64_t visible_tick;
    TextList problems;
} VariantRun;

static void measure_drift(VariantRun *trial) {
    Tolerance tolerance = test_spec_tolerance(&trial->sweep->spec);
    const Snapshot *a = world_snapshot(trial->plain.world, 0), *b = world_snapshot(trial->playback.world, 0);
    const Snapshot *const sides[2] = {a, b};
    BodyPairs pairs = {0};
    body_pairs_update(&pairs, sides);
    PoseError error = snapshots_pose_error(sides, &pairs, &tolerance.bodies, NULL);
    body_pairs_free(&pairs);
    error.position = error.lone_body ? INFINITY : error.position; // no tolerance allows that
    trial->drift.position = fmax(trial->drift.position, error.position);
    trial->drift.rotation = fmax(trial->drift.rotation, error.rotation);
    if (trial->visible_tick < 0 && error.position > VISIBLE_ERROR_METRES) {
        trial->visible_tick = a->tick;
    }
    snapshot_release(a);
    snapshot_release(b);
}

static void observe(VariantRun *trial) {
    tracker_tick(&trial->tracker, trial->playback.world);
    for (size_t i = 0; i < trial->sweep->measures.count; i++) {
        name_check_look(&trial->measured_names[i], trial->playback.world);
    }
}

static bool start(VariantRun *trial, size_t index, Error *error) {
    const Sweep *sweep = trial->sweep;
    const Scene *scene = variant_scene(&sweep->variants, index, sweep->source.scene, error);
    if (!scene) {
        return false;
    }
    int64_t number = variant_trial(&sweep->variants, index);
    trial->playback = run_source_play(&sweep->source, scene, NULL, NULL);
    if (number > 0) {
        trial->plain = run_source_play(&sweep->source, scene, NULL, NULL);
    }
    scene_release(scene);
    return number == 0 || world_perturb(trial->playback.world, number, sweep->variants.perturbation, error);
}

static bool simulate(VariantRun *trial, Error *error) {
    const Sweep *sweep = trial->sweep;
    for (int64_t tick = 0; tick <= sweep->ticks; tick++) {
        if (!playback_run_to(&trial->playback, tick, sweep->cancel, error)) {
            text_list_add(&trial->problems, "%s", error->message);
            return trial->playback.fault == PLAYBACK_HALTED;
        }
        observe(trial);
        if (trial->plain.world && playback_run_to(&trial->plain, tick, NULL, NULL)) {
            measure_drift(trial);
        }
    }
    return true;
}

static json_t *json_tick(int64_t tick) {
    return tick >= 0 ? json_integer(tick) : json_null();
}

static CheckStatus check_names(VariantRun *trial, const NameCheck *names) {
    if (names->missing_count == 0) {
        return CHECK_PASSED;
    }
    text_list_add(&trial->problems, "%s", names->doubt.message);
    return CHECK_ERROR;
}

static CheckStatus add_outcomes(VariantRun *trial, json_t *result) {
    const Sweep *sweep = trial->sweep;
    const World *world = trial->playback.world;
    tracker_refusals_hold(&trial->tracker, true, &trial->problems);
    for (size_t i = 0; i < trial->playback.skipped.count; i++) {
        text_list_add(&trial->problems, "%s", trial->playback.skipped.items[i]);
    }
    CheckStatus status = trial->problems.count > 0 ? CHECK_FAILED : CHECK_PASSED;
    json_t *outcomes = json_array(), *measures = json_object();
    for (size_t i = 0; i < sweep->spec.expectations.count; i++) {
        const Expectation *expectation = &((const Expectation *)sweep->spec.expectations.items)[i];
        bool holds = tracker_expectation_holds(&trial->tracker, i, NULL);
        json_array_append_new(outcomes,
                              json_pack("{s:o, s:b, s:o}", "name", json_text(expectation->name), "held",
                                        holds, "tick", json_tick(trial->tracker.outcomes[i].tick)));
        status = check_status_worst(status, holds ? CHECK_PASSED : CHECK_FAILED);
        status = check_status_worst(status, check_names(trial, &trial->tracker.outcomes[i].names));
    }
    for (size_t i = 0; i < sweep->measures.count; i++) {
        const Measure *measure = &sweep->measures.items[i];
        json_object_set_new(measures, measure->text,
                            json_measured(condition_value(measure->condition, world)));
        status = check_status_worst(status, check_names(trial, &trial->measured_names[i]));
    }
    json_object_set_new(result, "hash", json_string(hash_text(world_hash(world)).text));
    json_object_set_new(result, "expectations", outcomes);
    json_object_set_new(result, "measures", measures);
    if (trial->plain.world) {
        json_object_set_new(result, "drift",
                            json_pack("{s:o, s:o, s:o}", "position",
                                      json_measured((float)trial->drift.position), "rotation",
                                      json_measured((float)trial->drift.rotation), "passes_1mm",
                                      json_tick(trial->visible_tick)));
    }
    return status;
}

json_t *sweep_run_variant(const Sweep *sweep, size_t index) {
    VariantRun trial = {
        .sweep = sweep, .measured_names = NEW_ARRAY(NameCheck, sweep->measures.count), .visible_tick = -1};
    tracker_start(&trial.tracker, &sweep->spec);
    for (size_t i = 0; i < sweep->measures.count; i++) {
        name_check_start(&trial.measured_names[i], sweep->measures.items[i].condition);
    }
    json_t *result = json_pack("{s:o}", "values", variant_values(&sweep->variants, index));
    Error error;
    CheckStatus status = CHECK_ERROR;
    if (start(&trial, index, &error) && simulate(&trial, &error) &&
        tracker_check_patterns(&trial.tracker, &error)) {
        status = add_outcomes(&trial, result);
    } else {
        text_list_add_once(&trial.problems, "%s", error.message);
        status = error.kind == ERROR_CANCELLED ? CHECK_INTERRUPTED : status;
    }
    json_object_set_new(result, "status", json_string(status_word(status)));
    json_object_set_new(result, "problems", json_texts(&trial.problems));
    for (size_t i = 0; i < sweep->measures.count; i++) {
        name_check_free(&trial.measured_names[i]);
    }
    free(trial.measured_names);
    text_list_free(&trial.problems);
    tracker_free(&trial.tracker);
    playback_free(&trial.playback);
    playback_free(&trial.plain);
    return result;
}
