// What the renderer tells of itself, as JSON. These write members into an open object.
#pragma once

#include "base/limits.h"
#include "render_offscreen/renderer.h"

void render_stats_write(JsonWriter *writer, const RenderStats *stats, int width, int height);
void gl_facts_write(JsonWriter *writer, const GlFacts *facts, const Limits *limits);
