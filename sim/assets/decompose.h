// Approaches a concave model by convex hulls that do not overlap.
#pragma once

#include "sim/assets/model.h"
#include "sim/math/convex_hull.h"

typedef ARRAY(ConvexHull) ConvexHullList;

// Adds nothing if one hull serves as well, or if the model is made of lines.
void decompose(const Model *model, ConvexHullList *hulls);
