// Events in JSON.
#pragma once

#include "base/json_writer.h"
#include "sim/world/event.h"

// {"tick", "type", "a", "b"}, and "detail" if it has one.
void event_write(JsonWriter *writer, const Event *event);
