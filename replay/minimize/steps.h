// The ways in which a case is made smaller. Each returns whether it was.
#pragma once

#include "replay/minimize/minimize.h"

// survey.c: runs the case as it is given, and keeps what the condition needs.
bool run_original(Minimizer *minimizer, Error *error);

// proposals.c

// Marks more parts as dropped, for the nth of some proposals. Returns false if it marks none.
typedef bool Propose(const Parts *parts, size_t index, const void *context, bool *is_dropped);
// Tries them in turn, each on the case as those before have left it.
bool try_proposals(Minimizer *minimizer, size_t count, Propose *propose, const void *context);
// Runs one trial, of a case that starts anew. `tick` is when it is expected to go wrong.
bool trial_goes_wrong(Minimizer *minimizer, Trial *trial, int64_t tick);
// Makes a trial that went wrong the course. Its parts are the caller's to adopt.
void follow_trial(Minimizer *minimizer, const Trial *trial);

// dropping.c

// Bodies, joints, robots and the commands that make them.
bool drop_things(Minimizer *minimizer);
bool drop_commands(Minimizer *minimizer);
// Controls that hold until they are replaced need not be sent as often: all at once, and then bit by bit.
bool thin_all_controls(Minimizer *minimizer);
bool thin_controls(Minimizer *minimizer);

// beginning.c

// Cuts the wait before the first command.
bool advance_commands(Minimizer *minimizer);
// Starts from the latest state from which the commands are still needed to go wrong.
bool cut_beginning(Minimizer *minimizer);
// Starts from a state `lead` ticks before it goes wrong, or as little earlier as will do.
bool cut_to_lead(Minimizer *minimizer);
