// Writes a definition as portable bytes, or reads it back, by one function that lists its fields. Either way
// each value is checked, so that function is also the check of a definition that was built in code.
#pragma once

#include "sim/definitions/common.h"
#include "sim/physics/joint.h"

// Set `out` to write, or `in` and `arena` to read. Text that is read lies in the cursor's bytes.
typedef struct Archive {
    Buffer *out;
    Cursor *in;
    Arena *arena;
    const char *prefix; // optional: written before each name
    Error *error;       // receives the first fault
    bool failed;
} Archive;

// Writing changes nothing, though the pointers are not const.
void archive_floats(Archive *archive, const char *what, float *values, size_t count, double low, double high);
// From 0 to LARGEST_STRENGTH, and within plus and minus that.
void archive_amount(Archive *archive, const char *what, float *value);
void archive_numbers(Archive *archive, const char *what, float *values, size_t count);
// For an int or an enum.
void archive_int(Archive *archive, const char *what, void *value, int low, int high);
void archive_bits(Archive *archive, const char *what, int64_t *value);
void archive_flag(Archive *archive, bool *value);
void archive_pose(Archive *archive, const char *what, Pose *pose);
void archive_limits(Archive *archive, const char *what, JointLimits *limits);
void archive_softness(Archive *archive, Softness *softness);
// It may be NULL, unless it `is_required`.
void archive_name(Archive *archive, const char *what, const char **name, bool is_required);

typedef void ItemTransfer(Archive *archive, void *item);
void archive_list(Archive *archive, const char *what, List *list, size_t item_size, size_t most,
                  ItemTransfer *transfer);

// Fails with this message unless the condition holds.
void archive_require(Archive *archive, bool condition, const char *message);
// Whether all has gone well, with the error set if not.
bool archive_finish(Archive *archive);
