#include "sim/definitions/pass.h"

const char frame_first_target[] = "color";

static Pass default_passes[] = {
    {.type = PASS_SHADOW},
    {.type = PASS_OPAQUE, .target = frame_first_target},
    {.type = PASS_SKY, .target = frame_first_target},
    {.type = PASS_TRANSPARENT, .target = frame_first_target},
    {.type = PASS_OVERLAY, .target = frame_first_target},
};

const List default_frame = {default_passes, COUNT_OF(default_passes)};
