// The JSON Schema of scene files, for editors. Only this folder knows what the `test` key holds.
#pragma once

#include "base/buffer.h"

void scene_json_schema_write(Buffer *text);
