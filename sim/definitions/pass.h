// A frame as data: the passes that draw it, in order, and the GLSL that a scene brings.
#pragma once

#include "sim/definitions/material.h"

typedef enum PassType {
    PASS_SHADOW,
    PASS_OPAQUE,
    PASS_SKY,
    PASS_TRANSPARENT,
    PASS_OVERLAY,
    PASS_POST
} PassType;

typedef enum Effect {
    EFFECT_TONE_MAP,
    EFFECT_BLOOM,
    EFFECT_DEPTH_OF_FIELD,
    EFFECT_MOTION_BLUR,
    EFFECT_VIGNETTE,
    EFFECT_SHADER
} Effect;

enum {
    FRAME_MAX_PASSES = 32,
    FRAME_MAX_TARGETS = 8,
    SHADOW_MAX_CASCADES = 4
};

typedef struct Pass {
    PassType type;
    // Once a frame is read, every pass but `shadow` has a target, and every `post` an input.
    const char *target, *input, *second_input;

    // Shadows. For each number, 0 leaves the choice to the renderer.
    int size, cascades;
    float distance;
    bool soft;

    Effect effect;
    float exposure, threshold, strength, focus, blur, shutter;
    const char *shader;
    float parameters[SHADER_PARAMETER_COUNT];
} Pass;

typedef enum ShaderType {
    SHADER_MATERIAL, // defines `void surface(inout Surface s)`
    SHADER_EFFECT    // defines `vec4 effect(vec2 uv)`
} ShaderType;

typedef struct Shader {
    ShaderType type;
    const char *text;
    const Asset *file; // where the text came from, or NULL if it is the key `source`
} Shader;

// The target that passes draw into until one names another.
extern const char frame_first_target[];
// Of Pass.
extern const List default_frame;
