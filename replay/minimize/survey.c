// The first run, which finds when it goes wrong and what must stay for that to mean the same.
#include <inttypes.h>

#include "replay/minimize/steps.h"
#include "replay/testing/name_check.h"

enum {
    MOST_SUBJECTS = 64
};

// What the first run notes, beside when the condition comes true.
typedef struct Survey {
    NameCheck names;
    const Snapshot *previous;
    TextList scenery;
    bool has_refusals;
} Survey;

static bool is_subject(const Condition *condition, const Body *body) {
    for (size_t i = 0; i < condition_name_count(condition); i++) {
        const char *name = condition_name(condition, i);
        if (text_matches(body->name, name) || body_has_tag(body, name + (name[0] == '#'))) {
            return true;
        }
    }
    return false;
}

// Scenery is what holds its own against the subject: it is not dynamic, or a robot or a motor drives it.
static void note_scenery(Survey *survey, const Snapshot *snapshot, const Body *subject, const Body *other) {
    if (!is_subject(survey->names.condition, subject)) {
        return;
    }
    if (other->properties.motion != MOTION_DYNAMIC || other->robot) {
        text_list_add_once(&survey->scenery, "%s", other->name);
        return;
    }
    for (size_t i = 0; i < snapshot->joint_count; i++) {
        const Joint *joint = snapshot->joints[i].joint;
        if (snapshot->joints[i].motor.mode != MOTOR_OFF && (joint->a == other->id || joint->b == other->id)) {
            text_list_add_once(&survey->scenery, "%s", other->name);
            text_list_add_once(&survey->scenery, "%s", joint->name);
        }
    }
}

static void survey_tick(const World *world, void *context) {
    Survey *survey = context;
    survey->has_refusals |= world_has_refusal(world);
    name_check_look(&survey->names, world);
    const Snapshot *snapshot = world_snapshot(world, SNAPSHOT_CONTACTS);
    for (size_t i = 0; i < snapshot->contact_count; i++) {
        const BodyState *a = world_body(world, snapshot->contacts[i].a);
        const BodyState *b = world_body(world, snapshot->contacts[i].b);
        if (a && b) {
            note_scenery(survey, snapshot, a->body, b->body);
            note_scenery(survey, snapshot, b->body, a->body);
        }
    }
    BodyCursor cursor = {0};
    size_t subjects = 0;
    for (const BodyState *before; survey->previous && subjects < MOST_SUBJECTS &&
                                  (before = body_table_next(&survey->previous->bodies, &cursor));) {
        const BodyState *now = world_body(world, before->body->id);
        RayHit hit;
        if (now && is_subject(survey->names.condition, now->body)) {
            subjects++;
            if (world_raycast(world, before->pose.position, now->pose.position, &hit)) {
                note_scenery(survey, snapshot, now->body, hit.body);
            }
        }
    }
    snapshot_release(survey->previous);
    survey->previous = snapshot;
}

static void keep_what_is_meant(Minimizer *minimizer, const Survey *survey) {
    for (size_t i = 0; minimizer->keeps_scenery && i < survey->scenery.count; i++) {
        text_list_add_once(&minimizer->kept, "%s", survey->scenery.items[i]);
    }
    // "Not in the bin" is true of a crate that is gone, and no use to anyone.
    for (size_t i = 0; i < condition_name_count(minimizer->fault.condition); i++) {
        const char *name = condition_name(minimizer->fault.condition, i);
        if (!strpbrk(name, "*?") || strchr(name, '/')) {
            text_list_add_once(&minimizer->kept, "%s", name);
        }
    }
    parts_keep(&minimizer->parts, &minimizer->kept);
}

bool run_original(Minimizer *minimizer, Error *error) {
    Survey survey = {0};
    name_check_start(&survey.names, minimizer->fault.condition);
    Trial trial = {minimizer->parts, minimizer->most_ticks, survey_tick, &survey};
    error_set(&trial.error, ERROR_CONFLICT, "the condition does not come true by tick %" PRId64,
              minimizer->most_ticks);
    minimizer->fault.allows_refusals = true;
    course_prepare(&minimizer->course, NULL, &trial, minimizer->cancel);
    course_try(&minimizer->course, &trial, &minimizer->fault, minimizer->cancel);
    minimizer->trials++;
    minimizer->fault.allows_refusals = survey.has_refusals;
    bool is_found = trial.tick >= 0;
    *error = trial.error;
    if (!is_found && cancel_requested(minimizer->cancel)) {
        error_set(error, ERROR_CANCELLED, "stopped before the condition came true");
    } else if (survey.names.doubt.kind != ERROR_NONE && survey.names.missing_count > 0) {
        is_found = error_set(error, ERROR_INVALID, "the condition: %s", survey.names.doubt.message);
    }
    if (is_found) {
        follow_trial(minimizer, &trial);
        minimizer->original_tick = trial.tick;
        keep_what_is_meant(minimizer, &survey);
    }
    name_check_free(&survey.names);
    snapshot_release(survey.previous);
    text_list_free(&survey.scenery);
    trial_free(&trial);
    return is_found;
}
