// Changes that keep an input well formed, and so reach past its parser. Changing bytes seldom does.
#pragma once

#include "sim/math/random.h"
#include "tests/fuzz/fuzz.h"

// Takes the parts that it splices in from these seeds, which must outlive it.
void mutate_learn(const Seeds *seeds, InputForm form);
// Returns false, with `input` as it was, if it has nothing to offer.
bool mutate(Buffer *input, InputForm form, Random *random);
