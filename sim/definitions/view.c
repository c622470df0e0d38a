#include "sim/definitions/view.h"

const View default_view = {.name = "main", .up = {0, 0, 1}, .width = 640, .height = 480, .fov_deg = 45};
