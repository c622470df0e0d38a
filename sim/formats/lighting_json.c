#include "sim/formats/stage_json.h"

// A lamp's default range ends where it would add this much to a white surface.
static const float faintest_light = 0.01f;

static bool finish_light(JsonReader *reader, json_t *object, void *target) {
    (void)reader;
    Light *light = target;
    if (!json_object_get(object, "color")) {
        light->color = (Color){1, 1, 1, 1};
    }
    if (!json_object_get(object, "intensity")) {
        light->intensity = 1;
    }
    if (light->type == LIGHT_SPOT && !json_object_get(object, "direction")) {
        light->direction = vec3_make(0, 0, -1);
    }
    if (light->range == 0) {
        light->range = sqrtf(light->intensity / faintest_light);
    }
    light->shadows = light->shadows && (light->type != LIGHT_POINT || json_has(object, "shadows"));
    return true;
}

#define AT(member) offsetof(Light, member)

// clang-format off
#define LAMP_FIELDS \
    VEC3_FIELD("position", AT(position), false, "Metres"), \
    {"range", FIELD_FLOAT, AT(range), .range = BETWEEN(1e-6, SCENE_MAX_MAGNITUDE), \
     .help = "Where it has faded to nothing; by default 10 times the root of its intensity"}

#define BEAM_FIELDS \
    DIRECTION_FIELD("direction", AT(direction), "In which the light travels"), \
    {"shadows", FIELD_BOOL, AT(shadows), .help = "Whether it casts shadows"}
// clang-format on

static const Field sun_fields[] = {BEAM_FIELDS, {0}};
static const Field point_fields[] = {
    LAMP_FIELDS,
    {"shadows", FIELD_BOOL, AT(shadows), .help = "Whether it casts shadows, which takes six maps (false)"},
    {0},
};
static const Field spot_fields[] = {
    LAMP_FIELDS,
    BEAM_FIELDS,
    {"angle_deg", FIELD_FLOAT, AT(angle_deg), .range = BETWEEN(0.1, 80), .help = "From its axis to its edge"},
    {"softness", FIELD_FLOAT, AT(softness), .range = BETWEEN(0, 1),
     .help = "The share of that angle over which it fades"},
    {0},
};

static const Schema sun_schema = {"sun_light", sun_fields, sizeof(Light), .tag = "sun"};
static const Schema point_schema = {"point_light", point_fields, sizeof(Light), .tag = "point"};
static const Schema spot_schema = {"spot_light", spot_fields, sizeof(Light), .tag = "spot"};

static const Field light_fields[] = {
    NAME_FIELD("name", AT(name), false, "For people"),
    NAME_FIELD("mount", AT(mount), false, "A body that carries it; it is dark while there is none"),
    {"color", FIELD_COLOR, AT(color), .help = "White by default"},
    {"intensity", FIELD_FLOAT, AT(intensity), .range = BETWEEN(0, 1e9),
     .help = "1 shows a surface's own colour: anywhere for a sun, at 1 m for the others"},
    {0},
};

const Schema light_schema = {"light",
                             light_fields,
                             sizeof(Light),
                             .defaults = &default_sun,
                             .finish = finish_light,
                             .variants =
                                 (const Schema *const[]){&sun_schema, &point_schema, &spot_schema, NULL},
                             .tag_key = "type",
                             .tag_offset = AT(type),
                             .help = "A light"};

static bool read_sky_image(JsonReader *reader, const Field *field, json_t *object, void *target) {
    const Asset **image = target;
    *image = scene_read_texture(reader, object, field->key);
    return *image != NULL;
}

static const Field sky_fields[] = {
    {"zenith", FIELD_COLOR, offsetof(Sky, zenith), .help = "The colour straight up"},
    {"horizon", FIELD_COLOR, offsetof(Sky, horizon), .help = "The colour at the horizon"},
    {"ground", FIELD_COLOR, offsetof(Sky, ground), .help = "The colour straight down"},
    {"ambient", FIELD_FLOAT, offsetof(Sky, ambient), .range = BETWEEN(0, 100),
     .help = "The light from all round on a surface that faces up; one that faces down gets half"},
    {"ambient_color", FIELD_COLOR, offsetof(Sky, ambient_color), .help = "The colour of that light"},
    {"sun_disc", FIELD_BOOL, offsetof(Sky, sun_disc), .help = "Whether the sun shows in the sky"},
    {"image", FIELD_CUSTOM, offsetof(Sky, image), .read = read_sky_image,
     .json_schema = "{\"type\":\"string\"}",
     .help = "An equirectangular panorama, best an HDR file, in place of the colours and the ambient light"},
    {"strength", FIELD_FLOAT, offsetof(Sky, image_strength), .range = BETWEEN(0, 1e4),
     .help = "Multiplies the image's light"},
    {"yaw_deg", FIELD_FLOAT, offsetof(Sky, image_yaw_deg), .range = BETWEEN(-360, 360),
     .help = "Turns the image about Z; at 0 its middle lies toward +X"},
    {"show_image", FIELD_BOOL, offsetof(Sky, shows_image),
     .help = "If false, the image lights the scene but the colours show behind it"},
    {0},
};

const Schema sky_schema = {"sky", sky_fields, sizeof(Sky), .defaults = &default_sky,
                           .help = "The background, and the light that comes from it"};

bool sky_read_field(JsonReader *reader, const Field *field, json_t *object, void *target) {
    Sky *sky = target;
    json_t *value = json_object_get(object, field->key);
    if (json_is_object(value)) {
        return json_read(reader, &sky_schema, value, sky);
    }
    *sky = default_sky;
    Field color = {field->key, FIELD_COLOR, .offset = 0};
    if (!json_read_field(reader, &color, object, &sky->zenith)) {
        return false;
    }
    sky->horizon = sky->ground = sky->zenith;
    sky->sun_disc = false;
    return true;
}

static bool finish_fog(JsonReader *reader, json_t *object, void *target) {
    (void)reader;
    ((Fog *)target)->has_color = json_has(object, "color");
    return true;
}

static const Field fog_fields[] = {
    {"distance", FIELD_FLOAT, offsetof(Fog, distance), .required = true,
     .range = BETWEEN(1e-3, SCENE_MAX_MAGNITUDE), .help = "Metres in which contrast falls to 37%"},
    {"start", FIELD_FLOAT, offsetof(Fog, start), .range = BETWEEN(0, SCENE_MAX_MAGNITUDE),
     .help = "Metres from the camera that are clear"},
    {"color", FIELD_COLOR, offsetof(Fog, color), .help = "By default, the horizon's"},
    {0},
};

const Schema fog_schema = {"fog", fog_fields, sizeof(Fog), .finish = finish_fog, .help = "Even haze"};
