// Events in JSON.
#pragma once

#include "base/json_writer.h"
#include "sim/world/event.h"

// {"tick", "type", "a", "b"}, with its "detail" and its impact if it has them.
void event_write(JsonWriter *writer, const Event *event);
