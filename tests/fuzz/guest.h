// For the targets that go through liborrery, and so reach every route with no socket.
#pragma once

#include "library/orrery.h"
#include "tests/fuzz/fuzz.h"

#define MACHINES FIXTURE_FOLDER "/machines.json"

enum {
    MOST_CALLS = 16 // that one input makes
};

extern const OrreryLimit guest_limits[];

// Returns `accepted`, having checked that a refusal explains itself and does not blame the system.
bool expect_answer(bool accepted, const OrreryError *error);
// The path of a file that is removed when the program ends.
const char *scratch_file(void);
// Makes a request, which is a POST if it has a body, and checks that a reply in JSON is well formed.
void ask(OrreryWorld *world, const char *target, const char *body);
// Opens a run of the recording in the scratch file, reads it in every way and forks it. False if it is
// refused.
bool exercise_recording(uint32_t run);
