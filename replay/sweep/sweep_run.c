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

static void measure_drift(VariantRun *variant) {
    Tolerance tolerance = test_spec_tolerance(&variant->sweep->spec);
    const Snapshot *a = world_snapshot(variant->plain.world, 0),
                   *b = world_snapshot(variant->playback.world, 0);
    const Snapshot *const sides[2] = {a, b};
    BodyPairs pairs = {0};
    body_pairs_update(&pairs, sides);
    PoseError error = snapshots_pose_error(sides, &pairs, &tolerance.bodies, NULL);
    body_pairs_free(&pairs);
    error.position = error.lone_body ? INFINITY : error.position; // no tolerance allows that
    variant->drift.position = fmax(variant->drift.position, error.position);
    variant->drift.rotation = fmax(variant->drift.rotation, error.rotation);
    if (variant->visible_tick < 0 && error.position > VISIBLE_ERROR_METRES) {
        variant->visible_tick = a->tick;
    }
    snapshot_release(a);
    snapshot_release(b);
}

static void observe(VariantRun *variant) {
    tracker_tick(&variant->tracker, variant->playback.world);
    for (size_t i = 0; i < variant->sweep->measures.count; i++) {
        name_check_look(&variant->measured_names[i], variant->playback.world);
    }
}

static bool start(VariantRun *variant, size_t index, Error *error) {
    const Sweep *sweep = variant->sweep;
    const Scene *scene = variant_scene(&sweep->variants, index, sweep->source.scene, error);
    if (!scene) {
        return false;
    }
    int64_t number = variant_trial(&sweep->variants, index);
    variant->playback = run_source_play(&sweep->source, scene, NULL, NULL);
    if (number > 0) {
        variant->plain = run_source_play(&sweep->source, scene, NULL, NULL);
    }
    scene_release(scene);
    return number == 0 || world_perturb(variant->playback.world, number, sweep->variants.perturbation, error);
}

static bool simulate(VariantRun *variant, Error *error) {
    const Sweep *sweep = variant->sweep;
    for (int64_t tick = 0; tick <= sweep->ticks; tick++) {
        if (!playback_run_to(&variant->playback, tick, sweep->cancel, error)) {
            text_list_add(&variant->problems, "%s", error->message);
            return variant->playback.fault == PLAYBACK_HALTED;
        }
        observe(variant);
        if (variant->plain.world && playback_run_to(&variant->plain, tick, NULL, NULL)) {
            measure_drift(variant);
        }
    }
    return true;
}

static json_t *json_tick(int64_t tick) {
    return tick >= 0 ? json_integer(tick) : json_null();
}

static CheckStatus check_names(VariantRun *variant, const NameCheck *names) {
    if (names->missing_count == 0) {
        return CHECK_PASSED;
    }
    text_list_add(&variant->problems, "%s", names->doubt.message);
    return CHECK_ERROR;
}

static CheckStatus add_outcomes(VariantRun *variant, json_t *result) {
    const Sweep *sweep = variant->sweep;
    const World *world = variant->playback.world;
    tracker_refusals_hold(&variant->tracker, true, &variant->problems);
    for (size_t i = 0; i < variant->playback.skipped.count; i++) {
        text_list_add(&variant->problems, "%s", variant->playback.skipped.items[i]);
    }
    CheckStatus status = variant->problems.count > 0 ? CHECK_FAILED : CHECK_PASSED;
    json_t *outcomes = json_array(), *measures = json_object();
    for (size_t i = 0; i < sweep->spec.expectations.count; i++) {
        const Expectation *expectation = &((const Expectation *)sweep->spec.expectations.items)[i];
        bool holds = tracker_expectation_holds(&variant->tracker, i, NULL);
        json_array_append_new(outcomes,
                              json_pack("{s:o, s:b, s:o}", "name", json_text(expectation->name), "held",
                                        holds, "tick", json_tick(variant->tracker.outcomes[i].tick)));
        status = check_status_worst(status, holds ? CHECK_PASSED : CHECK_FAILED);
        status = check_status_worst(status, check_names(variant, &variant->tracker.outcomes[i].names));
    }
    for (size_t i = 0; i < sweep->measures.count; i++) {
        const Measure *measure = &sweep->measures.items[i];
        json_object_set_new(measures, measure->text,
                            json_measured(condition_value(measure->condition, world)));
        status = check_status_worst(status, check_names(variant, &variant->measured_names[i]));
    }
    json_object_set_new(result, "hash", json_string(hash_text(world_hash(world)).text));
    json_object_set_new(result, "expectations", outcomes);
    json_object_set_new(result, "measures", measures);
    if (variant->plain.world) {
        json_object_set_new(result, "drift",
                            json_pack("{s:o, s:o, s:o}", "position",
                                      json_measured((float)variant->drift.position), "rotation",
                                      json_measured((float)variant->drift.rotation), "passes_1mm",
                                      json_tick(variant->visible_tick)));
    }
    return status;
}

json_t *sweep_run_variant(const Sweep *sweep, size_t index) {
    VariantRun variant = {
        .sweep = sweep, .measured_names = NEW_ARRAY(NameCheck, sweep->measures.count), .visible_tick = -1};
    tracker_start(&variant.tracker, &sweep->spec);
    for (size_t i = 0; i < sweep->measures.count; i++) {
        name_check_start(&variant.measured_names[i], sweep->measures.items[i].condition);
    }
    json_t *result = json_pack("{s:o}", "values", variant_values(&sweep->variants, index));
    Error error;
    CheckStatus status = CHECK_ERROR;
    if (start(&variant, index, &error) && simulate(&variant, &error) &&
        tracker_check_patterns(&variant.tracker, &error)) {
        status = add_outcomes(&variant, result);
    } else {
        text_list_add_once(&variant.problems, "%s", error.message);
        status = error.kind == ERROR_CANCELLED ? CHECK_INTERRUPTED : status;
    }
    json_object_set_new(result, "status", json_string(status_word(status)));
    json_object_set_new(result, "problems", json_texts(&variant.problems));
    for (size_t i = 0; i < sweep->measures.count; i++) {
        name_check_free(&variant.measured_names[i]);
    }
    free(variant.measured_names);
    text_list_free(&variant.problems);
    tracker_free(&variant.tracker);
    playback_free(&variant.playback);
    playback_free(&variant.plain);
    return result;
}
