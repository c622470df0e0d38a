// Conditions and numbers in the words of the rule language (docs/rules.md), for asking about a world:
//
//     crate in bin and not arm/* touches table
//     distance(player, flag) < 2 or score >= 10
//     crate.z - elbow.position / 2
//
// A Condition is immutable, so any number of threads may evaluate it, each on its own world.
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "sim/world/world.h"

typedef struct Condition Condition;

// An error starts with "line L, column C" and suggests what may have been meant.
Condition *condition_parse(const char *text, Error *error);
// Accepts NULL.
void condition_free(Condition *condition);

// Events ("crate enters bin") are those that carry the world's tick. What is said of a missing body is
// false.
bool condition_holds(const Condition *condition, const World *world);
// A condition is 1 or 0. NaN if a body, joint or variable that it needs is missing.
double condition_value(const Condition *condition, const World *world);

// The bodies, patterns, tags, joints and variables that it names are numbered from 0. A name that is never
// found in a whole run is most likely misspelt.
size_t condition_name_count(const Condition *condition);
const char *condition_name(const Condition *condition, size_t index);
// If the world has no such thing now, the error gives its place and the nearest name. `error` may be NULL,
// which is quicker.
bool condition_finds_name(const Condition *condition, size_t index, const World *world, Error *error);
