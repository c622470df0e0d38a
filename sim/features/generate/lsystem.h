// L-systems: every symbol of a word is rewritten at once, some number of times, and a turtle draws the
// result. As a shape:
//
//     {"type": "lsystem", "axiom": "F", "rules": {"F": "F+F--F+F"}, "iterations": 4, "angle_deg": 60}
//
// A rule may be a list, of which each rewriting takes one at random: ["F[+F]", {"to": "F[-F]", "weight": 2}].
#pragma once

#include "sim/definitions/shape.h"

// The variant of shape_schema. What it reads is a SHAPE_MESH whose `file` is generated.
extern const Schema lsystem_shape_schema;
