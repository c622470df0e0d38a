#include "tests/fuzz/guest.h"

#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"

const OrreryLimit guest_limits[] = {{"max-bodies", 100},    {"max-triangles", 5000}, {"max-symbols", 5000},
                                    {"max-frame-side", 64}, {"max-image-side", 128}, {0}};

bool expect_answer(bool accepted, const OrreryError *error) {
    if (!accepted && (!error->message[0] || error->code == ORRERY_SYSTEM || error->code == ORRERY_MEMORY)) {
        assertion_failed(error->message, __FILE__, __LINE__);
    }
    return accepted;
}

static char scratch_path[] = P_tmpdir "/orrery-fuzz-XXXXXX";

static void remove_scratch_file(void) {
    unlink(scratch_path);
}

const char *scratch_file(void) {
    static bool is_made;
    if (!is_made) {
        ASSERT(close(mkstemp(scratch_path)) == 0 && atexit(remove_scratch_file) == 0);
        is_made = true;
    }
    return scratch_path;
}

static bool has_time(void *deadline) {
    return clock_seconds() < *(const double *)deadline;
}

// A request may rightly ask for a million ticks, so it is given up on as a client would.
void ask(OrreryWorld *world, const char *target, const char *body) {
    double deadline = clock_seconds() + fuzz_patience_seconds();
    orrery_set_interrupt_check(has_time, &deadline);
    OrreryError error = {0};
    size_t size = 0;
    char *reply = orrery_world_request(world, body ? "POST" : "GET", target, body, &size, &error);
    orrery_set_interrupt_check(NULL, NULL);
    if (expect_answer(reply, &error) && reply[0] == '{') {
        json_t *document = json_loadb(reply, size, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, NULL);
        ASSERT(document);
        json_decref(document);
    }
    orrery_free(reply);
}

bool exercise_recording(uint32_t run) {
    static const char *const reads[] = {
        "runs",     "state?tick=1", "contacts?tick=2",   "scene",           "hashes", "events",
        "commands", "marks",        "run.glb?ticks=0:2", "series?body=cart"};
    OrreryWorldOptions options = {sizeof options, .run = run, .limits = guest_limits};
    OrreryError error = {0};
    OrreryWorld *world = orrery_world_open(scratch_file(), &options, &error);
    if (!expect_answer(world, &error)) {
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(reads); i++) {
        ask(world, reads[i], NULL);
    }
    ask(world, "fork", "{\"tick\": 2, \"replay\": true}");
    orrery_world_close(world);
    return true;
}
