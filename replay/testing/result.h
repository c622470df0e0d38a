// The result of one test. It is a JSON tree, so that shards can be saved and merged into one report:
//
//     {"name", "status", "seconds", "checks": [{"name", "status", "lines": [],
//                                               "comparison": {}, "pictures": [{"caption", "url"}]}]}
//
// After --update, a result whose baseline was written has "updated", "changes": [] and perhaps a
// "comparison". An image's check has "causes" in place of a comparison. A comparison is what `diff --json`
// prints, with a "curve" of [tick, metres, radians].
#pragma once

#include "base/json_tree.h"
#include "render_offscreen/encode/encode.h"
#include "replay/check_status.h"
#include "replay/diff/comparison.h"

json_t *result_create(const char *name);
// Adds a check, makes the result's status the worse of the two, and returns the check. Empties `lines`.
json_t *result_add_check(json_t *result, const char *name, CheckStatus status, TextList *lines);
// A check that could not be made at all.
void result_add_error(json_t *result, const char *name, const Error *error);

// Marks it as updated, and says how. Empties `lines`.
void result_add_changes(json_t *result, TextList *lines);
// Its checks in the order to read them: failures with a cause, other failures, and the rest. The caller
// releases the array.
json_t *result_checks_in_order(const json_t *result);

void check_add_causes(json_t *check, const Causes *causes);
void check_add_comparison(json_t *check, const Comparison *comparison);
void check_add_picture(json_t *check, const char *caption, Picture picture);

// Of a result or a check. Whatever is not understood is an error.
CheckStatus result_status(const json_t *result);
// "passed", "failed", "error", "cannot judge" or "interrupted".
const char *status_word(CheckStatus status);

// A JSON string of any bytes, with those that are not UTF-8 replaced.
json_t *json_text(const char *text);
json_t *json_texts(const TextList *texts);
// A float32 keeps its shortest text. NaN and infinity are null.
json_t *json_measured(double value);

// Adds lines for a person: one for the test, and its checks unless it passed quietly.
void result_describe(const json_t *result, TextList *lines);
