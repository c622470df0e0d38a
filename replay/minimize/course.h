// The run of the smallest case so far, kept so that a trial need only simulate what it changes.
#pragma once

#include "replay/minimize/parts.h"
#include "sim/features/rules/condition.h"

// What counts as going wrong.
typedef struct Fault {
    const Condition *condition;
    bool counts_halts;    // a world that halts has gone wrong too
    bool allows_refusals; // if the original had none, a smaller case may have none
} Fault;

// Empty when zeroed but for `library`.
typedef struct Course {
    AssetLibrary *library;
    const Scene *scene;        // it may have more commands than the case
    const Command **commands;  // that scene's, by the index of their part
    HashList hashes;           // from tick 0 to the one at which it goes wrong
    ARRAY(Buffer) checkpoints; // the nth is of tick (n + 1) * spacing
    int64_t spacing;
} Course;

void course_free(Course *course);

// Called at each tick of a trial.
typedef void TrialWatch(const World *world, void *context);

// One candidate for a smaller case. Set the first members, and zero the rest.
typedef struct Trial {
    Parts parts; // borrows all but `is_dropped`
    int64_t most_ticks;
    TrialWatch *watch; // or NULL
    void *context;

    int64_t from, to;   // the ticks of the commands that it drops, if it differs in nothing else; or else -1
    bool needs_reading; // the course's scene will not do
    const Scene *scene;
    int64_t start;
    HashList hashes; // from `start` on
    int64_t tick;    // at which it goes wrong, or -1
    bool has_rejoined;
    Error error; // why it could not be run to its end, if it could not
} Trial;

// Notes how the trial differs from `best`, and saves the checkpoints that it needs. With no `best`, it is the
// first of a new course.
void course_prepare(Course *course, const Parts *best, Trial *trial, const Cancel *cancel);
// Any number of threads may do this at once.
void course_try(const Course *course, Trial *trial, const Fault *fault, const Cancel *cancel);
// Makes it the course of a trial that went wrong.
void course_follow(Course *course, const Trial *trial);
void trial_free(Trial *trial);

// Gives scenes that start where `parts` are at `tick`: with the commands that are still to come, and without.
// The caller releases them. False if it is cancelled, or memory runs out.
bool course_export(Course *course, const Parts *parts, int64_t tick, const Cancel *cancel, json_t *scenes[2]);

bool world_has_refusal(const World *world);
