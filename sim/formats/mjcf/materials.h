// <material> and <texture>.
#pragma once

#include "sim/formats/mjcf/model.h"

// The scene's material for a geom or a site, or NULL if it is wholly transparent. `is_endless` says that it
// is drawn as the scene's plane, whose texture repeats by the metre.
json_t *mjcf_material(MjcfModel *model, const MjcfGeom *geom, bool is_endless);

// The two colours of a built-in texture.
void mjcf_texture_colors(const MjcfNode *texture, double colors[2][3]);
