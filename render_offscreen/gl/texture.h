// Images on the GPU, and the ways to sample them.
#pragma once

#include "render_offscreen/gl/program.h"
#include "sim/assets/physical_material.h"

typedef enum Sampling {
    SAMPLING_SMOOTH,    // repeats, with mipmaps
    SAMPLING_PIXELATED, // the same, but magnifies texels into squares
    SAMPLING_CLAMPED,   // smooth, without repeating
    SAMPLING_LINEAR,    // of a target
    SAMPLING_NEAREST,   // of a target
    SAMPLING_SHADOW,    // compares depths
    SAMPLING_PANORAMA,  // repeats across, with mipmaps
    SAMPLING_COUNT
} Sampling;

typedef struct Samplers {
    GLuint ids[SAMPLING_COUNT];
    GLuint of_files[WRAP_COUNT][WRAP_COUNT][MIPMAP_USE_COUNT]
                   [4]; // by a TextureSampler; made when first needed
} Samplers;

// A TextureSampler in OpenGL's numbers, which are glTF's too.
typedef struct GlSampling {
    GLint wrap[2], minify, magnify;
} GlSampling;

GlSampling texture_gl_sampling(TextureSampler sampler);

void samplers_create(Samplers *samplers);
void texture_bind(const Samplers *samplers, TextureUnit unit, GLuint texture, Sampling sampling);
void texture_bind_as(Samplers *samplers, TextureUnit unit, GLuint texture, TextureSampler sampler);
// So that a scene's GLSL cannot read what an earlier frame left bound.
void textures_unbind(const Samplers *samplers);
// Binds a texture where no shader reads it, for defining or changing it.
void texture_bind_to_edit(GLenum type, GLuint texture);

// An sRGB texture with mipmaps, whose row 0 is the image's top one.
GLuint texture_of_image(Cache *cache, const Asset *image);
// The same for an image whose bytes are numbers, such as a normal map.
GLuint texture_of_data(Cache *cache, const Asset *image);

// The cache's texture of this `kind` for an image. A new one is bound and filled by `upload`, which gives its
// size.
typedef size_t TextureUpload(const struct Image *image);
GLuint texture_cached(Cache *cache, const Asset *image, const char *kind, TextureUpload *upload);
