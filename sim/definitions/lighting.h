// Lights, sky and fog.
#pragma once

#include "sim/assets/asset.h"
#include "sim/definitions/common.h"

typedef enum LightType {
    LIGHT_SUN,
    LIGHT_POINT,
    LIGHT_SPOT
} LightType;

typedef struct Light {
    LightType type;
    const char *name;  // or NULL
    const char *mount; // the body in whose frame `position` and `direction` are, or NULL
    Color color;
    float intensity; // 1 shows a surface's own colour: anywhere for a sun, at 1 m for the others
    Vec3 position;
    Vec3 direction;  // in which the light travels
    float range;     // where it has faded to nothing
    float angle_deg; // from a spot's axis to its edge
    float softness;  // the share of that angle over which it fades
    bool shadows;
} Light;

typedef struct Sky {
    Color zenith, horizon, ground;
    float ambient; // the strength of the light that comes from all round
    Color ambient_color;
    bool sun_disc;

    const Asset *image; // a panorama that takes the place of the colours and the ambient light, or NULL
    float image_strength, image_yaw_deg;
    bool shows_image; // otherwise it only lights
} Sky;

typedef struct Fog {
    bool has_color; // otherwise it has the horizon's
    Color color;
    float start;    // metres that are clear
    float distance; // metres after that in which contrast falls to 1/e; 0 is no fog
} Fog;

extern const Light default_sun;
extern const Sky default_sky;
