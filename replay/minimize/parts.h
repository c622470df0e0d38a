// A run taken apart into what can be left out, and put together again as a scene.
#pragma once

#include "replay/run_source.h"

typedef enum PartKind {
    PART_BODY,
    PART_JOINT,
    PART_ROBOT,
    PART_COMMAND,
    PART_KIND_COUNT,
} PartKind;

typedef struct Part {
    PartKind kind;
    json_t *json;     // pinned; a command's has no "tick"
    const char *name; // of the body, joint or robot that it makes, or NULL
    int64_t tick;     // a command's
    bool is_kept;     // it may not be dropped
    bool is_plain;    // a command that gives no name, so the scene reads the same without it
    size_t control;   // from 1, for a command that holds until the next with this number replaces it; else 0
} Part;

typedef struct Parts {
    ARRAY(Part) list; // whatever a part names comes before it
    bool *is_dropped; // for each part
    size_t control_count;
    json_t *rest;    // the scene's other keys
    int64_t advance; // commands come this many ticks sooner
} Parts;

// A recording's commands become the scene's own. Those from `ticks` on are left out.
bool parts_read(Parts *parts, const RunSource *source, int64_t ticks, Error *error);
void parts_free(Parts *parts);

// Also drops the joints and commands that name something that is dropped. That has been done for those that
// `was_dropped` marks.
void parts_drop_dependents(Parts *parts, const bool *was_dropped);
// Of those that are not dropped.
size_t parts_count(const Parts *parts, PartKind kind);
// The caller releases it.
json_t *parts_assemble(const Parts *parts);
// Keeps whatever makes a thing of these names or patterns, or the robot that it belongs to.
void parts_keep(Parts *parts, const TextList *patterns);
