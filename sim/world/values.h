// Named numbers in order of name: a world's variables, and its held inputs. Empty when zeroed.
#pragma once

#include "base/buffer.h"
#include "sim/world/snapshot.h"

typedef ARRAY(Variable) Values;

// NULL if there is none.
const Variable *values_find(const Values *values, const char *name);
void values_set(Values *values, const char *name, double value);
void values_remove_prefix(Values *values, const char *prefix);
void values_free(Values *values);

void values_encode(const Variable *items, size_t count, Buffer *out);
// Adds to `values`. Bad bytes fail the cursor.
void values_decode(Cursor *cursor, Values *values);
