#include "render_offscreen/gl/texture.h"

#include "sim/assets/image.h"
#include "sim/math/srgb.h"

typedef struct Texture {
    CacheEntry entry;
    GLuint id;
} Texture;

void samplers_create(Samplers *samplers) {
    // No anisotropic filter: its results differ widely between versions of Mesa.
    static const struct {
        GLint minify, magnify, wrap;
    } settings[SAMPLING_COUNT] = {
        [SAMPLING_SMOOTH] = {GL_LINEAR_MIPMAP_LINEAR, GL_LINEAR, GL_REPEAT},
        [SAMPLING_PIXELATED] = {GL_NEAREST_MIPMAP_LINEAR, GL_NEAREST, GL_REPEAT},
        [SAMPLING_CLAMPED] = {GL_LINEAR_MIPMAP_LINEAR, GL_LINEAR, GL_CLAMP_TO_EDGE},
        [SAMPLING_LINEAR] = {GL_LINEAR, GL_LINEAR, GL_CLAMP_TO_EDGE},
        [SAMPLING_NEAREST] = {GL_NEAREST, GL_NEAREST, GL_CLAMP_TO_EDGE},
        [SAMPLING_SHADOW] = {GL_LINEAR, GL_LINEAR, GL_CLAMP_TO_EDGE},
        [SAMPLING_PANORAMA] = {GL_LINEAR_MIPMAP_LINEAR, GL_LINEAR, GL_CLAMP_TO_EDGE},
    };
    gl.GenSamplers(SAMPLING_COUNT, samplers->ids);
    for (int i = 0; i < SAMPLING_COUNT; i++) {
        gl.SamplerParameteri(samplers->ids[i], GL_TEXTURE_MIN_FILTER, settings[i].minify);
        gl.SamplerParameteri(samplers->ids[i], GL_TEXTURE_MAG_FILTER, settings[i].magnify);
        gl.SamplerParameteri(samplers->ids[i], GL_TEXTURE_WRAP_S, settings[i].wrap);
        gl.SamplerParameteri(samplers->ids[i], GL_TEXTURE_WRAP_T, settings[i].wrap);
    }
    gl.SamplerParameteri(samplers->ids[SAMPLING_PANORAMA], GL_TEXTURE_WRAP_S, GL_REPEAT);
    gl.SamplerParameteri(samplers->ids[SAMPLING_SHADOW], GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    gl.SamplerParameteri(samplers->ids[SAMPLING_SHADOW], GL_TEXTURE_COMPARE_FUNC, GL_GEQUAL);
}

void texture_bind(const Samplers *samplers, TextureUnit unit, GLuint texture, Sampling sampling) {
    gl.ActiveTexture(GL_TEXTURE0 + unit);
    gl.BindTexture(sampling == SAMPLING_SHADOW ? GL_TEXTURE_2D_ARRAY : GL_TEXTURE_2D, texture);
    gl.BindSampler(unit, samplers->ids[sampling]);
}

GlSampling texture_gl_sampling(TextureSampler sampler) {
    static const GLint wraps[] = {
        [WRAP_REPEAT] = GL_REPEAT, [WRAP_CLAMP] = GL_CLAMP_TO_EDGE, [WRAP_MIRROR] = GL_MIRRORED_REPEAT};
    static const GLint filters[][2] = {
        [MIPMAPS_BLENDED] = {GL_LINEAR_MIPMAP_LINEAR, GL_NEAREST_MIPMAP_LINEAR},
        [MIPMAPS_NEAREST] = {GL_LINEAR_MIPMAP_NEAREST, GL_NEAREST_MIPMAP_NEAREST},
        [MIPMAPS_NONE] = {GL_LINEAR, GL_NEAREST}};
    return (GlSampling){{wraps[sampler.wrap[0]], wraps[sampler.wrap[1]]},
                        filters[sampler.mipmaps][(sampler.nearest & NEAREST_WHEN_MINIFIED) != 0],
                        sampler.nearest & NEAREST_WHEN_MAGNIFIED ? GL_NEAREST : GL_LINEAR};
}

static GLuint create_sampler(TextureSampler sampler) {
    GlSampling sampling = texture_gl_sampling(sampler);
    GLuint id = 0;
    gl.GenSamplers(1, &id);
    gl.SamplerParameteri(id, GL_TEXTURE_WRAP_S, sampling.wrap[0]);
    gl.SamplerParameteri(id, GL_TEXTURE_WRAP_T, sampling.wrap[1]);
    gl.SamplerParameteri(id, GL_TEXTURE_MIN_FILTER, sampling.minify);
    gl.SamplerParameteri(id, GL_TEXTURE_MAG_FILTER, sampling.magnify);
    return id;
}

void texture_bind_as(Samplers *samplers, TextureUnit unit, GLuint texture, TextureSampler sampler) {
    GLuint *id = &samplers->of_files[sampler.wrap[0]][sampler.wrap[1]][sampler.mipmaps][sampler.nearest];
    *id = *id ? *id : create_sampler(sampler);
    gl.ActiveTexture(GL_TEXTURE0 + unit);
    gl.BindTexture(GL_TEXTURE_2D, texture);
    gl.BindSampler(unit, *id);
}

void textures_unbind(const Samplers *samplers) {
    for (TextureUnit unit = 0; unit < UNIT_COUNT; unit++) {
        texture_bind(samplers, unit, 0, unit == UNIT_SHADOWS ? SAMPLING_SHADOW : SAMPLING_NEAREST);
    }
}

void texture_bind_to_edit(GLenum type, GLuint texture) {
    gl.ActiveTexture(GL_TEXTURE0 + UNIT_COUNT);
    gl.BindTexture(type, texture);
}

// Averages in linear light and weights by alpha, so that the colour of clear texels never shows.
static void average_block(const Image *image, const int columns[2], const int rows[2],
                          const float linear[256], uint8_t *out) {
    float sums[3] = {0};
    float total_weight = 0;
    int alpha = 0;
    for (int row = rows[0]; row < rows[1]; row++) {
        for (int column = columns[0]; column < columns[1]; column++) {
            const uint8_t *texel = image->pixels + 4 * ((size_t)row * (size_t)image->width + (size_t)column);
            float weight = (float)texel[3] + 0.01f;
            for (int channel = 0; channel < 3; channel++) {
                sums[channel] += linear[texel[channel]] * weight;
            }
            total_weight += weight;
            alpha += texel[3];
        }
    }
    for (int channel = 0; channel < 3; channel++) {
        out[channel] = srgb_byte_from_linear(sums[channel] / total_weight);
    }
    int count = (rows[1] - rows[0]) * (columns[1] - columns[0]);
    out[3] = (uint8_t)((alpha + count / 2) / count);
}

static void average_numbers(const Image *image, const int columns[2], const int rows[2], uint8_t *out) {
    unsigned sums[4] = {0};
    for (int row = rows[0]; row < rows[1]; row++) {
        for (int column = columns[0]; column < columns[1]; column++) {
            const uint8_t *texel = image->pixels + 4 * ((size_t)row * (size_t)image->width + (size_t)column);
            for (int channel = 0; channel < 4; channel++) {
                sums[channel] += texel[channel];
            }
        }
    }
    unsigned count = (unsigned)((rows[1] - rows[0]) * (columns[1] - columns[0]));
    for (int channel = 0; channel < 4; channel++) {
        // Halves round to even, so that the levels do not drift upward.
        out[channel] = (uint8_t)lrintf((float)sums[channel] / (float)count);
    }
}

// `linear` decodes each byte of a colour, and is NULL for numbers. The caller frees the result's pixels.
static Image halve(const Image *image, const float *linear) {
    Image half = {.width = MAX(image->width / 2, 1), .height = MAX(image->height / 2, 1)};
    uint8_t *out = memory_resize(NULL, (size_t)half.width * (size_t)half.height, 4);
    half.pixels = out;
    for (int row = 0; row < half.height; row++) {
        int rows[2] = {2 * row, row + 1 == half.height ? image->height : 2 * row + 2};
        for (int column = 0; column < half.width; column++, out += 4) {
            int columns[2] = {2 * column, column + 1 == half.width ? image->width : 2 * column + 2};
            if (linear) {
                average_block(image, columns, rows, linear, out);
            } else {
                average_numbers(image, columns, rows, out);
            }
        }
    }
    return half;
}

static size_t upload_levels(const Image *original, const float *linear) {
    GLint max_size = 0;
    gl.GetIntegerv(GL_MAX_TEXTURE_SIZE, &max_size);
    size_t bytes = 0;
    GLint level = 0;
    for (Image image = *original; image.pixels;) {
        int side = MAX(image.width, image.height);
        if (side <= max_size) {
            gl.TexImage2D(GL_TEXTURE_2D, level++, linear ? GL_SRGB8_ALPHA8 : GL_RGBA8, image.width,
                          image.height, 0, GL_RGBA, GL_UNSIGNED_BYTE, image.pixels);
            bytes += (size_t)image.width * (size_t)image.height * 4;
        }
        size_t next_bytes = (size_t)image.width * (size_t)image.height;
        Image next = side > 1 && gl_has_room(next_bytes) ? halve(&image, linear) : (Image){0};
        if (image.pixels != original->pixels) {
            free((void *)image.pixels);
        }
        image = next;
    }
    return bytes;
}

static size_t upload_colors(const Image *image) {
    float linear[256];
    for (int i = 0; i < 256; i++) {
        linear[i] = srgb_to_linear((float)i / 255);
    }
    return upload_levels(image, linear);
}

static size_t upload_numbers(const Image *image) {
    return upload_levels(image, NULL);
}

static void destroy_texture(CacheEntry *entry) {
    gl.DeleteTextures(1, &((Texture *)entry)->id);
}

GLuint texture_cached(Cache *cache, const Asset *image, const char *kind, TextureUpload *upload) {
    CacheKey key = {image->id, hash_string(0, kind)};
    Texture *texture = cache_find(cache, key);
    if (!texture) {
        CacheEntry entry = {.key = key, .asset = image, .destroy = destroy_texture};
        texture = cache_add(cache, entry, sizeof *texture);
        gl.GenTextures(1, &texture->id);
        texture_bind_to_edit(GL_TEXTURE_2D, texture->id);
        // Otherwise Mesa makes room for level 0 alone, and moves it when the others come.
        gl.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
        texture->entry.bytes = upload(image->image);
    }
    return texture->id;
}

GLuint texture_of_image(Cache *cache, const Asset *image) {
    return texture_cached(cache, image, "colors", upload_colors);
}

GLuint texture_of_data(Cache *cache, const Asset *image) {
    return texture_cached(cache, image, "numbers", upload_numbers);
}
