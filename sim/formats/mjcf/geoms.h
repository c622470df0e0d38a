// <geom> and <site>: their place, size and mass.
#pragma once

#include "sim/formats/mjcf/model.h"

// `frame` has the node, the body, and as its pose that of the <frame> elements around it.
MjcfGeom *mjcf_read_geom(MjcfModel *model, MjcfFrame frame);
// Adds the geom's mass, in its body's frame.
void mjcf_add_geom_mass(const MjcfModel *model, const MjcfGeom *geom, Solid *sum);
