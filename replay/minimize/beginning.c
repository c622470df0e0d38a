// Cuts the beginning of a run. A scene holds no contact caches, so one that starts from a later state goes on
// nearly but not exactly as the run did, and a trial must show that it still goes wrong.
#include "replay/minimize/steps.h"

enum {
    LEAST_CUT_TICKS = 120,
    FIRST_STEP_BACK = 16,
};

// The ticks of the first and the last command, or -1.
static void find_command_ticks(const Parts *parts, int64_t *first, int64_t *last) {
    *first = *last = -1;
    for (size_t i = 0; i < parts->list.count; i++) {
        if (parts->list.items[i].kind == PART_COMMAND && !parts->is_dropped[i]) {
            *last = parts->list.items[i].tick - parts->advance;
            *first = *first < 0 ? *last : *first;
        }
    }
}

bool advance_commands(Minimizer *minimizer) {
    int64_t wait, last;
    find_command_ticks(&minimizer->parts, &wait, &last);
    bool is_sooner = false;
    for (; wait > 0 && !is_sooner && !cancel_requested(minimizer->cancel); wait /= 2) {
        Trial trial = {minimizer->parts};
        trial.parts.advance += wait;
        is_sooner = trial_goes_wrong(minimizer, &trial, minimizer->tick) && trial.tick < minimizer->tick;
        if (is_sooner) {
            follow_trial(minimizer, &trial);
            minimizer->parts.advance = trial.parts.advance;
        }
        trial_free(&trial);
    }
    return is_sooner;
}

// A scene holds no player's input, so its first commands give that again.
static void repeat_inputs(const Parts *parts, int64_t tick, json_t *scene) {
    json_t *commands = json_array();
    bool *is_given = NEW_ARRAY(bool, parts->control_count + 1);
    for (size_t i = parts->list.count; i-- > 0;) {
        const Part *part = &parts->list.items[i];
        if (!parts->is_dropped[i] && part->tick - parts->advance < tick && !is_given[part->control] &&
            text_equal(json_member_text(part->json, "op"), "input")) {
            is_given[part->control] = true;
            json_t *command = json_pack("{s:i}", "tick", 0);
            json_object_update(command, part->json);
            json_array_append_new(commands, command);
        }
    }
    json_array_extend(commands, json_object_get(scene, "commands"));
    json_object_set_new(scene, "commands", commands);
    free(is_given);
}

// Takes `tree`. Free the trial and its parts whatever it returns.
static bool later_start_goes_wrong(Minimizer *minimizer, json_t *tree, int64_t tick, Trial *trial) {
    repeat_inputs(&minimizer->parts, tick, tree);
    Error ignored;
    const Scene *scene = scene_from_tree(tree, minimizer->course.library, &ignored);
    bool goes_wrong = scene && parts_read(&trial->parts, &(RunSource){.scene = scene}, INT64_MAX, &ignored) &&
                      trial_goes_wrong(minimizer, trial, minimizer->tick - tick);
    scene_release(scene);
    json_decref(tree);
    return goes_wrong;
}

static bool try_starting_at(Minimizer *minimizer, int64_t tick, bool needs_commands) {
    json_t *scenes[2];
    if (!course_export(&minimizer->course, &minimizer->parts, tick, minimizer->cancel, scenes)) {
        return false;
    }
    Trial with = {0}, without = {0};
    // A state that goes wrong by itself shows the fault, but no longer what brought it about.
    bool is_too_late =
        needs_commands && later_start_goes_wrong(minimizer, json_incref(scenes[1]), tick, &without);
    is_too_late |= without.scene && without.tick == 0;
    bool is_cut = !is_too_late && later_start_goes_wrong(minimizer, json_incref(scenes[0]), tick, &with) &&
                  with.tick < minimizer->tick;
    if (is_cut) {
        follow_trial(minimizer, &with);
        Parts former = minimizer->parts;
        minimizer->parts = with.parts;
        with.parts = former;
        parts_keep(&minimizer->parts, &minimizer->kept);
        minimizer->cut_ticks += tick + former.advance;
    }
    Trial *const trials[] = {&with, &without};
    for (int i = 0; i < 2; i++) {
        parts_free(&trials[i]->parts);
        trial_free(trials[i]);
        json_decref(scenes[i]);
    }
    return is_cut;
}

bool cut_beginning(Minimizer *minimizer) {
    int64_t first, last;
    find_command_ticks(&minimizer->parts, &first, &last);
    last = MIN(last, minimizer->tick - 1);
    int64_t least = MAX(LEAST_CUT_TICKS, minimizer->tick / 4);
    for (int64_t back = 0; last - back >= least && !cancel_requested(minimizer->cancel);
         back = MAX(2 * back, FIRST_STEP_BACK)) {
        if (try_starting_at(minimizer, last - back, true)) {
            return true;
        }
    }
    return false;
}

bool cut_to_lead(Minimizer *minimizer) {
    for (int64_t lead = minimizer->lead; lead < minimizer->tick && !cancel_requested(minimizer->cancel);
         lead *= 2) {
        if (try_starting_at(minimizer, minimizer->tick - lead, false)) {
            return true;
        }
    }
    return false;
}
