#include "render_offscreen/frames/frame_parameters.h"

#include <string.h>

#include "base/text.h"
#include "render_offscreen/encode/encode.h"
#include "render_offscreen/overlay/overlay.h"
#include "sim/formats/scene_reader.h"

enum {
    MAX_TRAIL_SAMPLES = 60
};

#define AT(member) offsetof(FrameParameters, member)
#define LISTED_OVERLAY(constant, name) " " #name ","
#define CAMERA_RANGE BETWEEN(1e-6, 1e9)

// clang-format off
const FrameParameter frame_parameter_table[FRAME_PARAMETER_COUNT + 1] = {
    {"view", FRAME_PARAMETER_TEXT, AT(view), "NAME", .help = "One of the scene's views; its first by default"},
    {"tick", FRAME_PARAMETER_TICK, AT(tick), "N", "Which tick; a fraction lies between two", BETWEEN(0, 1e15),
     .given_offset = AT(has_tick)},
    {"run", FRAME_PARAMETER_INTEGER, AT(run), "N", "Which run", .range = BETWEEN(1, 1e9)},
    {"width", FRAME_PARAMETER_INTEGER, AT(camera.width), "N", "Pixels; the view's by default",
     .range = BETWEEN(1, 1e9)},
    {"height", FRAME_PARAMETER_INTEGER, AT(camera.height), "N",
     "Pixels; given alone, either keeps the view's shape", .range = BETWEEN(1, 1e9)},
    {"eye", FRAME_PARAMETER_VECTOR, AT(camera.eye), "X,Y,Z", "Where the camera stands", SCENE_RANGE,
     .given_offset = AT(camera.has_eye)},
    {"target", FRAME_PARAMETER_VECTOR, AT(camera.target), "X,Y,Z", "What it looks at", SCENE_RANGE,
     .given_offset = AT(camera.has_target)},
    {"up", FRAME_PARAMETER_VECTOR, AT(camera.up), "X,Y,Z", "The direction of the picture's top", SCENE_RANGE,
     .given_offset = AT(camera.has_up)},
    {"fit", FRAME_PARAMETER_TEXT, AT(camera.fit), "PATTERN", .help = "Frames the bodies whose names match; * and ? are wild"},
    {"orbit_deg", FRAME_PARAMETER_NUMBER, AT(camera.orbit_deg), "DEGREES",
     "Carries the eye round the target, anticlockwise from above", BETWEEN(-1e6, 1e6),
     .given_offset = AT(camera.has_orbit)},
    {"fov_deg", FRAME_PARAMETER_NUMBER, AT(camera.fov_deg), "DEGREES", "The vertical field of view",
     .range = BETWEEN(0.01, 179)},
    {"fx", FRAME_PARAMETER_NUMBER, AT(camera.fx), "PIXELS", "The focal length across, as in OpenCV",
     .range = CAMERA_RANGE},
    {"fy", FRAME_PARAMETER_NUMBER, AT(camera.fy), "PIXELS", "The focal length down; given alone, either sets both",
     .range = CAMERA_RANGE},
    {"cx", FRAME_PARAMETER_NUMBER, AT(camera.cx), "PIXELS", "The column of the optical axis; the first is 0",
     BETWEEN(-1e6, 1e6), .given_offset = AT(camera.has_cx)},
    {"cy", FRAME_PARAMETER_NUMBER, AT(camera.cy), "PIXELS", "The row of the optical axis; the top one is 0",
     BETWEEN(-1e6, 1e6), .given_offset = AT(camera.has_cy)},
    {"ortho_height", FRAME_PARAMETER_NUMBER, AT(camera.ortho_height), "METRES",
     "Makes the view orthographic, and this tall", .range = CAMERA_RANGE},
    {"near", FRAME_PARAMETER_NUMBER, AT(camera.near), "METRES", "Nothing nearer is drawn", .range = CAMERA_RANGE},
    {"far", FRAME_PARAMETER_NUMBER, AT(camera.far), "METRES", "Nothing farther is drawn", .range = CAMERA_RANGE},
    {"background", FRAME_PARAMETER_BACKGROUND, AT(transparent_background), "sky|transparent",
     .help = "What shows where nothing is (sky)"},
    {"hide", FRAME_PARAMETER_TEXT, AT(hide), "PATTERN", .help = "Leaves out the bodies whose names match"},
    {"ground", FRAME_PARAMETER_SWITCH, AT(ground), "0|1", .help = "Whether to draw endless planes (1)"},
    {"shadows", FRAME_PARAMETER_SWITCH, AT(shadows), "0|1", .help = "Whether to draw shadows (1)"},
    {"aa", FRAME_PARAMETER_INTEGER, AT(aa), "1|2", "2 draws two by two samples a pixel (1)", .range = BETWEEN(1, 2)},
    {"overlay", FRAME_PARAMETER_OVERLAYS, AT(overlays), "LIST",
     .help = "Any of" OVERLAYS(LISTED_OVERLAY) " with commas between"},
    {"trail_ticks", FRAME_PARAMETER_INTEGER, AT(trail_ticks), "N", "How far back trails reach (120)",
     .range = BETWEEN(1, 3600)},
    {"hud", FRAME_PARAMETER_SWITCH, AT(hud), "0|1", .help = "Whether to draw the scene's own text and sprites (1)"},
    {"select", FRAME_PARAMETER_TEXT, AT(select), "BODY", .help = "A body to outline"},
    {"ghost", FRAME_PARAMETER_INTEGER, AT(ghost), "RUN", "Another run to draw faintly, at the same tick",
     .range = BETWEEN(1, 1e9)},
    {"quality", FRAME_PARAMETER_INTEGER, AT(quality), "N", "Of a JPEG, from 1 to 100 (85)", .range = BETWEEN(1, 100)},
    {0},
};
// clang-format on

FrameParameters frame_parameters_default(const Limits *limits) {
    return (FrameParameters){.ground = true,
                             .shadows = true,
                             .aa = 1,
                             .hud = true,
                             .trail_ticks = 120,
                             .quality = JPEG_DEFAULT_QUALITY,
                             .most_side = limits->frame_side};
}

// The items of a list with commas, without the spaces round them.
static TextList split_list(const char *text) {
    TextList items = {0};
    for (;; text++) {
        text += strspn(text, " ");
        size_t length = strcspn(text, ",");
        size_t trimmed = length;
        while (trimmed > 0 && text[trimmed - 1] == ' ') {
            trimmed--;
        }
        text_list_add(&items, "%.*s", (int)trimmed, text);
        text += length;
        if (!*text) {
            return items;
        }
    }
}

static bool parse_number(const FrameParameter *parameter, const char *text, double *value) {
    return text_to_double(text, value) && *value >= parameter->range.low && *value <= parameter->range.high;
}

static bool parse_vector(const FrameParameter *parameter, const char *text, float values[3]) {
    TextList items = split_list(text);
    bool parsed = items.count == 3;
    for (size_t i = 0; parsed && i < 3; i++) {
        double value = 0;
        parsed = parse_number(parameter, items.items[i], &value);
        values[i] = (float)value;
    }
    text_list_free(&items);
    return parsed;
}

static bool add_overlay(const char *name, unsigned *kinds, Error *error) {
    Suggestion suggestion = {.word = name};
    for (unsigned i = 0; overlay_names[i]; i++) {
        if (text_equal(name, overlay_names[i])) {
            *kinds |= 1u << i;
            return true;
        }
        suggestion_offer(&suggestion, overlay_names[i]);
    }
    return error_set(error, ERROR_INVALID, "there is no overlay \"%s\"; the nearest is \"%s\"", name,
                     suggestion.best);
}

static bool parse_overlays(const char *text, unsigned *kinds, Error *error) {
    TextList items = split_list(text);
    bool parsed = true;
    *kinds = 0;
    for (size_t i = 0; parsed && i < items.count; i++) {
        parsed = !*items.items[i] || add_overlay(items.items[i], kinds, error);
    }
    text_list_free(&items);
    return parsed;
}

static bool refuse_number(const FrameParameter *parameter, int64_t most_side, const char *wanted,
                          const char *text, Error *error) {
    if (parameter->offset == AT(camera.width) || parameter->offset == AT(camera.height)) {
        return error_set(error, ERROR_INVALID, "%s must be %s from 1 to %lld (--max-frame-side), not \"%s\"",
                         parameter->name, wanted, (long long)most_side, text);
    }
    return error_set(error, ERROR_INVALID, "%s must be %s from %g to %g, not \"%s\"", parameter->name, wanted,
                     parameter->range.low, parameter->range.high, text);
}

static bool parse_value(const FrameParameter *parameter, int64_t most_side, const char *text, void *target,
                        Error *error) {
    double number;
    switch (parameter->type) {
    case FRAME_PARAMETER_TEXT:
        if (strlen(text) >= FRAME_NAME_SIZE) {
            return error_set(error, ERROR_INVALID, "%s is longer than any name", parameter->name);
        }
        strncpy(target, text, FRAME_NAME_SIZE); // the padding too, for the hash
        return true;
    case FRAME_PARAMETER_INTEGER:
        if (!parse_number(parameter, text, &number) || number != floor(number)) {
            return refuse_number(parameter, most_side, "a whole number", text, error);
        }
        *(int *)target = (int)number;
        return true;
    case FRAME_PARAMETER_NUMBER:
        if (!parse_number(parameter, text, &number)) {
            return refuse_number(parameter, most_side, "a number", text, error);
        }
        *(float *)target = (float)number;
        return true;
    case FRAME_PARAMETER_TICK:
        return parse_number(parameter, text, target) ||
               refuse_number(parameter, most_side, "a number", text, error);
    case FRAME_PARAMETER_SWITCH:
        *(bool *)target = text_equal(text, "1") || text_equal(text, "true");
        return *(bool *)target || text_equal(text, "0") || text_equal(text, "false") ||
               error_set(error, ERROR_INVALID, "%s must be 0 or 1, not \"%s\"", parameter->name, text);
    case FRAME_PARAMETER_BACKGROUND:
        *(bool *)target = text_equal(text, "transparent");
        return *(bool *)target || text_equal(text, "sky") ||
               error_set(error, ERROR_INVALID, "%s must be sky or transparent, not \"%s\"", parameter->name,
                         text);
    case FRAME_PARAMETER_VECTOR:
        return parse_vector(parameter, text, target) ||
               refuse_number(parameter, most_side, "three numbers x,y,z", text, error);
    case FRAME_PARAMETER_OVERLAYS:
        return parse_overlays(text, target, error);
    }
    return false;
}

static const FrameParameter *find_parameter(const char *name, Error *error) {
    Suggestion suggestion = {.word = name};
    for (const FrameParameter *parameter = frame_parameter_table; parameter->name; parameter++) {
        if (text_equal(name, parameter->name)) {
            return parameter;
        }
        suggestion_offer(&suggestion, parameter->name);
    }
    error_set(error, ERROR_INVALID, "there is no frame parameter \"%s\"; the nearest is \"%s\"", name,
              suggestion.best);
    return NULL;
}

bool frame_parameters_set(FrameParameters *parameters, const char *name, const char *text, Error *error) {
    const FrameParameter *parameter = find_parameter(name, error);
    FrameParameters changed = *parameters;
    if (!parameter ||
        !parse_value(parameter, parameters->most_side, text, (char *)&changed + parameter->offset, error)) {
        return false;
    }
    if (parameter->given_offset) {
        *(bool *)((char *)&changed + parameter->given_offset) = true;
    }
    *parameters = changed;
    return true;
}

static void append_as_text(const json_t *value, Buffer *text) {
    if (json_is_string(value)) {
        buffer_append_text(text, json_string_value(value));
    } else {
        jw_tree(&(JsonWriter){.out = text}, NULL, value);
    }
}

bool frame_parameters_set_json(FrameParameters *parameters, const char *name, const json_t *value,
                               Error *error) {
    Buffer text = {0};
    if (!json_is_array(value)) {
        append_as_text(value, &text);
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        buffer_append_text(&text, i > 0 ? "," : "");
        append_as_text(json_array_get(value, i), &text);
    }
    bool set = frame_parameters_set(parameters, name, buffer_text(&text), error);
    buffer_free(&text);
    return set;
}

Hash frame_parameters_hash(const FrameParameters *parameters) {
    static const size_t sizes[] = {
        [FRAME_PARAMETER_TEXT] = FRAME_NAME_SIZE, [FRAME_PARAMETER_INTEGER] = sizeof(int),
        [FRAME_PARAMETER_NUMBER] = sizeof(float), [FRAME_PARAMETER_SWITCH] = sizeof(bool),
        [FRAME_PARAMETER_VECTOR] = sizeof(Vec3),  [FRAME_PARAMETER_OVERLAYS] = sizeof(unsigned),
        [FRAME_PARAMETER_TICK] = sizeof(double),  [FRAME_PARAMETER_BACKGROUND] = sizeof(bool),
    };
    const char *bytes = (const char *)parameters;
    Hash hash = 0;
    for (const FrameParameter *parameter = frame_parameter_table; parameter->name; parameter++) {
        if (parameter->offset < AT(has_tick)) {
            hash = hash_bytes(hash, bytes + parameter->offset, sizes[parameter->type]);
            hash = hash_u64(hash, parameter->given_offset && bytes[parameter->given_offset]);
        }
    }
    return hash;
}

const char *frame_parameters_view(const FrameParameters *parameters) {
    return parameters->view[0] ? parameters->view : NULL;
}

int frame_parameters_trail_samples(const FrameParameters *parameters, int *stride) {
    *stride = (parameters->trail_ticks + MAX_TRAIL_SAMPLES - 1) / MAX_TRAIL_SAMPLES;
    return parameters->overlays & OVERLAY_TRAILS ? parameters->trail_ticks / *stride : 0;
}

unsigned frame_parameters_snapshot_flags(const FrameParameters *parameters) {
    return parameters->overlays & OVERLAY_CONTACTS ? SNAPSHOT_CONTACTS : 0;
}
