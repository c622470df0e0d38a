// Every checkpoint stores shapes, looks and joints as JSON text. Each makes its text once, when it is first
// asked for, and frees it when it goes.
#pragma once

#include "sim/definitions/look.h"
#include "sim/world/entity.h"

// Safe on any thread.
const char *shape_stored_text(const Shape *shape);
const char *look_stored_text(const Look *look);
const char *joint_stored_text(const Joint *joint);
