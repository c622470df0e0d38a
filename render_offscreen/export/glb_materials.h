// Private to this folder: materials as near as glTF can say them.
#pragma once

#include "render_offscreen/export/glb_file.h"
#include "render_offscreen/scene/draw_material.h"

// Gives its index. `color` is linear, as in a DrawItem.
int glb_add_material(GlbFile *file, const DrawMaterial *material, const float color[4]);
