// Notes which of a condition's names a run ever has. One that it never has is most likely misspelt, and would
// make "never" pass for nothing.
#pragma once

#include "sim/features/rules/condition.h"

typedef struct NameCheck {
    const Condition *condition;
    bool *is_found;
    size_t missing_count;
    Error doubt; // about the first that was missing when it was last looked for
} NameCheck;

void name_check_start(NameCheck *check, const Condition *condition);
void name_check_look(NameCheck *check, const World *world);
void name_check_free(NameCheck *check);
