// A picture of all that lies round a scene, as light. It is equirectangular: longitude across, and from
// straight up to straight down.
#pragma once

#include "render_offscreen/gl/cache.h"
#include "render_offscreen/gl/functions.h"

// The picture itself in linear light, with one level.
GLuint environment_backdrop(Cache *cache, const Asset *image);
// What surfaces reflect of it. Level n of 0 to 4 is for the roughness (n / 4) squared, and the last is also
// the mean light that falls on a surface that faces that way.
GLuint environment_reflections(Cache *cache, const Asset *image);
