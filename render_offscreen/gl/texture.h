// Images on the GPU, and the ways to sample them.
#pragma once

#include "render_offscreen/gl/program.h"

typedef enum Sampling {
    SAMPLING_SMOOTH,    // repeats, with mipmaps
    SAMPLING_PIXELATED, // the same, but magnifies texels into squares
    SAMPLING_CLAMPED,   // smooth, without repeating
    SAMPLING_LINEAR,    // of a target
    SAMPLING_NEAREST,   // of a target
    SAMPLING_SHADOW,    // compares depths
    SAMPLING_COUNT
} Sampling;

typedef struct Samplers {
    GLuint ids[SAMPLING_COUNT];
} Samplers;

void samplers_create(Samplers *samplers);
void texture_bind(const Samplers *samplers, TextureUnit unit, GLuint texture, Sampling sampling);
// So that a scene's GLSL cannot read what an earlier frame left bound.
void textures_unbind(const Samplers *samplers);
// Binds a texture where no shader reads it, for defining or changing it.
void texture_bind_to_edit(GLenum type, GLuint texture);

// An sRGB texture with mipmaps, whose row 0 is the image's top one.
GLuint texture_of_image(Cache *cache, const Asset *image);
