// A world's status as JSON: where it is, its pace and what is in it.
#pragma once

#include "base/json_writer.h"
#include "server/host/hosted_world.h"

// Writes members into an open object.
void status_document_write(JsonWriter *writer, const HostedWorld *world, const WorldStatus *status,
                           const Snapshot *snapshot);
