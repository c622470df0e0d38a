#include "render_offscreen/gl/texture.h"

#include "render_offscreen/encode/srgb.h"
#include "sim/assets/image.h"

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
    };
    gl.GenSamplers(SAMPLING_COUNT, samplers->ids);
    for (int i = 0; i < SAMPLING_COUNT; i++) {
        gl.SamplerParameteri(samplers->ids[i], GL_TEXTURE_MIN_FILTER, settings[i].minify);
        gl.SamplerParameteri(samplers->ids[i], GL_TEXTURE_MAG_FILTER, settings[i].magnify);
        gl.SamplerParameteri(samplers->ids[i], GL_TEXTURE_WRAP_S, settings[i].wrap);
        gl.SamplerParameteri(samplers->ids[i], GL_TEXTURE_WRAP_T, settings[i].wrap);
    }
    gl.SamplerParameteri(samplers->ids[SAMPLING_SHADOW], GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    gl.SamplerParameteri(samplers->ids[SAMPLING_SHADOW], GL_TEXTURE_COMPARE_FUNC, GL_GEQUAL);
}

void texture_bind(const Samplers *samplers, TextureUnit unit, GLuint texture, Sampling sampling) {
    gl.ActiveTexture(GL_TEXTURE0 + unit);
    gl.BindTexture(sampling == SAMPLING_SHADOW ? GL_TEXTURE_2D_ARRAY : GL_TEXTURE_2D, texture);
    gl.BindSampler(unit, samplers->ids[sampling]);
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

// The caller frees the result's pixels.
static Image halve(const Image *image, const float linear[256]) {
    Image half = {.width = MAX(image->width / 2, 1), .height = MAX(image->height / 2, 1)};
    uint8_t *out = memory_resize(NULL, (size_t)half.width * (size_t)half.height, 4);
    half.pixels = out;
    for (int row = 0; row < half.height; row++) {
        int rows[2] = {2 * row, row + 1 == half.height ? image->height : 2 * row + 2};
        for (int column = 0; column < half.width; column++, out += 4) {
            int columns[2] = {2 * column, column + 1 == half.width ? image->width : 2 * column + 2};
            average_block(image, columns, rows, linear, out);
        }
    }
    return half;
}

static size_t upload_levels(const Image *original) {
    float linear[256];
    for (int i = 0; i < 256; i++) {
        linear[i] = srgb_to_linear((float)i / 255);
    }
    GLint max_size = 0;
    gl.GetIntegerv(GL_MAX_TEXTURE_SIZE, &max_size);
    size_t bytes = 0;
    GLint level = 0;
    for (Image image = *original; image.pixels;) {
        int side = MAX(image.width, image.height);
        if (side <= max_size) {
            gl.TexImage2D(GL_TEXTURE_2D, level++, GL_SRGB8_ALPHA8, image.width, image.height, 0, GL_RGBA,
                          GL_UNSIGNED_BYTE, image.pixels);
            bytes += (size_t)image.width * (size_t)image.height * 4;
        }
        Image next = side > 1 ? halve(&image, linear) : (Image){0};
        if (image.pixels != original->pixels) {
            free((void *)image.pixels);
        }
        image = next;
    }
    return bytes;
}

static void destroy_texture(CacheEntry *entry) {
    gl.DeleteTextures(1, &((Texture *)entry)->id);
}

GLuint texture_of_image(Cache *cache, const Asset *image) {
    CacheKey key = {.digest = image->id};
    Texture *texture = cache_find(cache, key);
    if (!texture) {
        CacheEntry entry = {.key = key, .asset = image, .destroy = destroy_texture};
        texture = cache_add(cache, entry, sizeof *texture);
        gl.GenTextures(1, &texture->id);
        texture_bind_to_edit(GL_TEXTURE_2D, texture->id);
        // Otherwise Mesa makes room for level 0 alone, and moves it when the others come.
        gl.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
        texture->entry.bytes = upload_levels(image->image);
    }
    return texture->id;
}
