// Why a golden image differs.
#pragma once

#include "replay/testing/scene_test.h"

// Finds by experiment which differences from the test's open baseline change the picture, and adds lines for
// a person. The caller frees `causes`.
void image_find_causes(const SceneTest *test, const GoldenImage *image, Causes *causes, TextList *lines);
