// A body's clips, for its document.
#pragma once

#include "base/json_writer.h"
#include "sim/world/snapshot.h"

// Writes the member "clips", unless its models have none.
void document_write_clips(JsonWriter *writer, const Snapshot *snapshot, const Body *body);
