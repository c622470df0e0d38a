// All of a body that can affect a simulation, but for its shape, as portable bytes. Its hash is taken from
// them.
#pragma once

#include "sim/world/entity.h"

void body_encode_facts(const Body *body, Buffer *out);
// The draft's text lies in the cursor's bytes, and its list of tags in `arena`. Bad bytes fail the cursor.
void body_decode_facts(Cursor *cursor, Arena *arena, Body *draft);
