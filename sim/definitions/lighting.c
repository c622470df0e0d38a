#include "sim/definitions/lighting.h"

const Light default_sun = {
    .type = LIGHT_SUN,
    .color = {1, 0.97f, 0.91f, 1},
    .intensity = 0.9f,
    .direction = {0.36f, 0.48f, -0.8f},
    .angle_deg = 30,
    .softness = 0.25f,
    .shadows = true,
};

const Sky default_sky = {
    .zenith = {0.33f, 0.55f, 0.87f, 1},
    .horizon = {0.84f, 0.89f, 0.94f, 1},
    .ground = {0.56f, 0.56f, 0.55f, 1},
    .ambient = 0.42f,
    .ambient_color = {0.88f, 0.93f, 1, 1},
    .sun_disc = true,
    .image_strength = 1,
    .shows_image = true,
};
