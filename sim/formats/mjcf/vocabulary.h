// Which tags and attributes MJCF has, and which of them Orrery does not follow.
#pragma once

#include "sim/formats/mjcf/document.h"

// Fails at what is unknown or would change the motion, and warns of what else is left out.
bool mjcf_check_vocabulary(MjcfDocument *document);
