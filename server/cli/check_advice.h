// Likely mistakes in files that load: what `orrery check` adds to the loader's own warnings.
#pragma once

#include "sim/world/world.h"

void advise_on_model(const Asset *model, TextList *warnings);
// For a world at tick 0.
void advise_on_world(const World *world, const Snapshot *snapshot, TextList *warnings);
