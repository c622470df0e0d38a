// What a user may ask of a frame. One table drives the query string, the flags of `render`, the keys of a
// golden image and the API's description.
#pragma once

#include "base/json_reader.h"
#include "base/limits.h"
#include "render_offscreen/camera/view_camera.h"

enum {
    FRAME_NAME_SIZE = CAMERA_PATTERN_SIZE,
    FRAME_PARAMETER_COUNT = 29,
};

// Plain data with no pointers: copy it freely. Start from frame_parameters_default.
typedef struct FrameParameters {
    char view[FRAME_NAME_SIZE]; // "" for the default
    CameraOverrides camera;
    char hide[FRAME_NAME_SIZE]; // a pattern for bodies to leave out, or ""
    bool ground;                // draw endless planes
    bool transparent_background;
    bool shadows;
    int aa;                       // samples along each side of a pixel
    unsigned overlays;            // of OverlayKind
    bool hud;                     // draw the scene's own text and sprites
    int trail_ticks;              // how far back trails reach
    char select[FRAME_NAME_SIZE]; // a body to highlight, or ""
    int quality;                  // of a JPEG

    // These choose the snapshots.
    bool has_tick;
    double tick;       // a fraction lies between two ticks
    int run;           // 0 for the current one
    int ghost;         // a run to draw faintly over this one, or 0
    int64_t most_side; // the limit that an error about a width or height states
} FrameParameters;

typedef enum FrameParameterType {
    FRAME_PARAMETER_TEXT,
    FRAME_PARAMETER_INTEGER,
    FRAME_PARAMETER_NUMBER,
    FRAME_PARAMETER_SWITCH,
    FRAME_PARAMETER_VECTOR,
    FRAME_PARAMETER_OVERLAYS,
    FRAME_PARAMETER_TICK,
    FRAME_PARAMETER_BACKGROUND,
} FrameParameterType;

typedef struct FrameParameter {
    const char *name;
    FrameParameterType type;
    size_t offset;
    const char *value_name, *help;
    Range range;
    size_t given_offset; // of a bool that says it was given, or 0
} FrameParameter;

// Ends with a zeroed entry.
extern const FrameParameter frame_parameter_table[FRAME_PARAMETER_COUNT + 1];

FrameParameters frame_parameters_default(const Limits *limits);
// Sets one from its text, such as "eye" from "1,2,3". Errors name the parameter.
bool frame_parameters_set(FrameParameters *parameters, const char *name, const char *text, Error *error);
// The same from a JSON value: a string, a number, a boolean, or an array of numbers or of strings.
bool frame_parameters_set_json(FrameParameters *parameters, const char *name, const json_t *value,
                               Error *error);
// Equal for parameters that ask for the same picture of a given snapshot.
Hash frame_parameters_hash(const FrameParameters *parameters);

// A trail joins the places of this many earlier ticks, `*stride` apart. 0 without that overlay.
int frame_parameters_trail_samples(const FrameParameters *parameters, int *stride);
// For world_snapshot.
unsigned frame_parameters_snapshot_flags(const FrameParameters *parameters);
// For view_camera: NULL for the default.
const char *frame_parameters_view(const FrameParameters *parameters);
