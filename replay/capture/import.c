#include "replay/capture/import.h"

#include <inttypes.h>

#include "replay/capture/body_rows.h"

// Times that were rounded for a spreadsheet stay within this share of the rate.
static const double RATE_SLACK = 0.05;

// What the table has of one member of the cast.
typedef struct MemberRows {
    const BodyRow *first, *last; // NULL if it has no rows
    bool moves;
    uint32_t id; // 0 while the capture lacks it
} MemberRows;

typedef struct Import {
    const ImportOptions *options;
    Cast cast;
    BodyRows rows;
    MemberRows *tracks; // by CastMember.index
    int64_t first_tick, last_tick;
    Capture *capture;
    ARRAY(MemberRows *) ending; // those whose last row was at the tick before
} Import;

static bool are_equal(const float *a, const float *b, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (a[i] != b[i]) {
            return false;
        }
    }
    return true;
}

static bool have_one_pose(const BodyRow *a, const BodyRow *b) {
    return are_equal(&a->motion.pose.position.x, &b->motion.pose.position.x, 3) &&
           are_equal(&a->motion.pose.rotation.x, &b->motion.pose.rotation.x, 4);
}

static bool blame(const Import *import, const BodyRow *row, Error *error) {
    return error_prefix(error, "%s %" PRId64, import->rows.place_word, row->place);
}

static bool follow_tracks(Import *import, Error *error) {
    int64_t filled_ticks = 0;
    const BodyRow *rows = import->rows.list.items;
    import->tracks = NEW_ARRAY(MemberRows, import->cast.members.count);
    for (size_t row_index = 0; row_index < import->rows.list.count; row_index++) {
        const BodyRow *row = &rows[row_index];
        MemberRows *member_rows = &import->tracks[row->member->index];
        if (member_rows->last && member_rows->last->tick == row->tick &&
            !have_one_pose(member_rows->last, row)) {
            error_set(error, ERROR_INVALID, "\"%s\" has another pose for tick %" PRId64 " in %s %" PRId64,
                      row->member->name, row->tick, import->rows.place_word, member_rows->last->place);
            return blame(import, row, error);
        }
        filled_ticks += row == rows || row[-1].tick != row->tick;
        if (row->tick + 1 - filled_ticks > IMPORT_MOST_EMPTY_TICKS) {
            error_set(error, ERROR_LIMIT,
                      "tick %" PRId64 " is past the limit of %d ticks with no rows; ticks count steps from 0",
                      row->tick, IMPORT_MOST_EMPTY_TICKS);
            return blame(import, row, error);
        }
        member_rows->first = member_rows->first ? member_rows->first : row;
        member_rows->moves |= !have_one_pose(member_rows->first, row);
        member_rows->last = row;
    }
    import->first_tick = rows[0].tick;
    import->last_tick = rows[import->rows.list.count - 1].tick;
    return true;
}

// Robots stay whole.
static bool is_always_there(const Import *import, const CastMember *member) {
    return member->start.body && (import->options->holds || member->start.body->robot);
}

// Scenery that a script wrote once, at the start, is not meant to vanish.
static bool ends_early(const Import *import, const CastMember *member) {
    const MemberRows *member_rows = &import->tracks[member->index];
    const Body *body = member->start.body;
    bool is_scenery =
        body && body->properties.motion == MOTION_STATIC && member_rows->first == member_rows->last;
    return member_rows->last && member_rows->last->tick < import->last_tick && !is_scenery &&
           !import->options->holds && !is_always_there(import, member);
}

static void warn_of_surprises(const Import *import, TextList *warnings) {
    size_t unnamed_count = 0, ending_count = 0;
    const char *unnamed = NULL, *ending = NULL;
    for (size_t i = import->cast.members.count; i-- > 0;) {
        const CastMember *member = import->cast.members.items[i];
        const Body *body = member->start.body;
        if (!import->tracks[i].first && body && body->properties.motion != MOTION_STATIC) {
            unnamed = member->name;
            unnamed_count++;
        } else if (ends_early(import, member)) {
            ending = member->name;
            ending_count++;
        }
    }
    if (unnamed) {
        text_list_add(warnings,
                      "bodies that could move but have no rows stay where the scene has them: %zu, "
                      "such as \"%s\"",
                      unnamed_count, unnamed);
    }
    if (ending) {
        text_list_add(warnings,
                      "bodies whose rows end early are removed there, unless --hold is given: %zu, "
                      "such as \"%s\"",
                      ending_count, ending);
    }
    double rate = import->cast.start->scene->settings.rate;
    if (import->rows.rate > 0 && fabs(import->rows.rate / rate - 1) > RATE_SLACK) {
        text_list_add(warnings, "the times tell of %.4g ticks a second, but the capture has %g: see --rate",
                      import->rows.rate, rate);
    }
}

// Takes away the scene's bodies that come later, and stills those that the table leaves out.
static void arrange_start(Import *import) {
    for (size_t i = 0; i < import->cast.members.count && import->cast.members.items[i]->start.body; i++) {
        const CastMember *member = import->cast.members.items[i];
        MemberRows *member_rows = &import->tracks[i];
        member_rows->id = member->start.body->id;
        BodyMotion at_rest = {member_rows->id, member->start.pose};
        if (!member_rows->first) {
            capture_set_motions(import->capture, &at_rest, 1, 0, NULL);
        } else if (member_rows->first->tick > import->first_tick && !is_always_there(import, member)) {
            capture_remove_body(import->capture, member_rows->id, NULL);
            member_rows->id = 0;
        }
    }
}

static bool bring_in(Import *import, const CastMember *member, MemberRows *member_rows, Error *error) {
    if (member->start.body) {
        capture_restore_body(import->capture, &member->start);
        member_rows->id = member->start.body->id;
    } else {
        member_rows->id = capture_add_body(import->capture, member->definition, error);
    }
    return member_rows->id != 0;
}

static bool apply_row(Import *import, const BodyRow *row, Error *error) {
    MemberRows *member_rows = &import->tracks[row->member->index];
    if (!member_rows->id && !bring_in(import, row->member, member_rows, error)) {
        return false;
    }
    if (row == member_rows->first && member_rows->moves) {
        capture_let_move(import->capture, member_rows->id);
    }
    if (row == member_rows->last && ends_early(import, row->member)) {
        ARRAY_PUSH(&import->ending, member_rows);
    }
    BodyMotion motion = row->motion;
    motion.body = member_rows->id;
    return capture_set_motions(import->capture, &motion, 1, row->parts, error);
}

static bool go_to_tick(Import *import, int64_t tick, Error *error) {
    while (capture_next_tick(import->capture) < tick) {
        if (!capture_skip_tick(import->capture, error)) {
            return false;
        }
    }
    for (; import->ending.count > 0; import->ending.count--) {
        capture_remove_body(import->capture, import->ending.items[import->ending.count - 1]->id, NULL);
    }
    return !cancel_requested(import->options->cancel) || error_set(error, ERROR_CANCELLED, "interrupted");
}

static bool write_ticks(Import *import, Error *error) {
    const BodyRow *end = import->rows.list.items + import->rows.list.count;
    for (const BodyRow *row = import->rows.list.items; row < end;) {
        int64_t tick = row->tick;
        if (!go_to_tick(import, tick, error)) {
            return false;
        }
        for (; row < end && row->tick == tick; row++) {
            if (!apply_row(import, row, error)) {
                return blame(import, row, error);
            }
        }
        if (!capture_add_tick(import->capture, error)) {
            return false;
        }
    }
    return true;
}

static ImportSummary summarize(const Import *import) {
    ImportSummary summary = {import->rows.list.count, 0, import->first_tick, import->last_tick};
    for (size_t i = 0; i < import->cast.members.count; i++) {
        summary.bodies += import->tracks[i].first != NULL;
    }
    return summary;
}

bool import_table(const Buffer *table, const Scene *scene, const ImportOptions *options, History *history,
                  ImportSummary *summary, TextList *warnings, Error *error) {
    Import import = {.options = options, .capture = capture_begin(history, scene, options->engine, error)};
    if (!import.capture) {
        return false;
    }
    cast_start(&import.cast, scene);
    bool is_imported = body_rows_read(&import.rows, table, &import.cast, options, warnings, error) &&
                       follow_tracks(&import, error);
    if (is_imported) {
        warn_of_surprises(&import, warnings);
        arrange_start(&import);
        *summary = summarize(&import);
        is_imported = write_ticks(&import, error);
    }
    capture_end(import.capture);
    ARRAY_FREE(&import.ending);
    free(import.tracks);
    ARRAY_FREE(&import.rows.list);
    cast_free(&import.cast);
    return is_imported;
}
