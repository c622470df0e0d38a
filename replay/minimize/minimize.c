#include "replay/minimize/steps.h"

enum {
    // A run this long loses its beginning first, which makes every later trial quick. A shorter one loses it
    // last, since its scene reads better as it was written.
    LONG_RUN_TICKS = 1000,
    // Another round costs too much for a case this large, unless the last one took a twentieth of it.
    MANY_PARTS = 100,
};

// Those that give names stay for a trial to drop, since the rules may mention them.
static void drop_late_commands(Minimizer *minimizer) {
    Parts *parts = &minimizer->parts;
    for (size_t i = 0; i < parts->list.count; i++) {
        const Part *part = &parts->list.items[i];
        parts->is_dropped[i] |= part->is_plain && part->tick - parts->advance >= minimizer->tick;
    }
}

static size_t count_parts(const Parts *parts) {
    size_t count = 0;
    for (int kind = 0; kind < PART_KIND_COUNT; kind++) {
        count += parts_count(parts, kind);
    }
    return count;
}

// Returns whether it is worth doing again.
static bool drop_parts(Minimizer *minimizer) {
    size_t before = count_parts(&minimizer->parts);
    bool (*const steps[])(Minimizer *) = {thin_all_controls, drop_things, thin_controls, drop_commands};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        drop_late_commands(minimizer);
        steps[i](minimizer);
    }
    drop_late_commands(minimizer);
    size_t after = count_parts(&minimizer->parts);
    bool has_stalled = !minimizer->is_thorough && after > MANY_PARTS && before - after < before / 20;
    return after < before && !has_stalled;
}

bool minimize(Minimizer *minimizer, Error *error) {
    if (!run_original(minimizer, error)) {
        return false;
    }
    drop_late_commands(minimizer);
    bool may_cut = !minimizer->keeps_start && minimizer->lead == 0;
    if (minimizer->lead > 0) {
        cut_to_lead(minimizer);
    } else if (may_cut && minimizer->tick >= LONG_RUN_TICKS && !advance_commands(minimizer)) {
        cut_beginning(minimizer);
    }
    do {
        minimizer->has_skipped = false;
    } while (drop_parts(minimizer) || advance_commands(minimizer) || (may_cut && cut_beginning(minimizer)));
    return true;
}

void minimizer_free(Minimizer *minimizer) {
    course_free(&minimizer->course);
    parts_free(&minimizer->parts);
    text_list_free(&minimizer->kept);
}
