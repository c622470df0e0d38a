// The blurring is the first half of Karis's split sum ("Real Shading in Unreal Engine 4", 2013). With the eye
// along the normal n, the light from direction l counts D(h) (n . l), where D is the GGX distribution and h
// lies halfway between the two. At a roughness of 1, D is constant, which leaves the cosine of diffuse light.
#include "render_offscreen/gl/environment.h"

#include "render_offscreen/gl/texture.h"
#include "sim/assets/image.h"
#include "sim/math/srgb.h"

enum {
    LEVEL_COUNT = 5,
    FINEST_HEIGHT = 256,
    MOST_BACKDROP_HEIGHT = 4096
};

static const float brightest = 60000;    // that a half float holds
static const float least_weight = 1e-3f; // as a share of the greatest

typedef struct Panorama {
    int width, height;
    Vec3 *light;
} Panorama;

static Panorama panorama_create(int width, int height) {
    return (Panorama){width, height, NEW_ARRAY(Vec3, (size_t)width * (size_t)height)};
}

static Vec3 light_of_pixel(const Image *image, size_t index) {
    if (image->radiance) {
        const float *light = image->radiance + 3 * index;
        return vec3_make(MIN(light[0], brightest), MIN(light[1], brightest), MIN(light[2], brightest));
    }
    const uint8_t *bytes = image->pixels + 4 * index;
    return srgb_color_to_linear((Color){bytes[0] / 255.0f, bytes[1] / 255.0f, bytes[2] / 255.0f, 1});
}

// The first of `count` old pixels that each of `new_count` new ones covers.
static size_t first_covered(int index, int new_count, int count) {
    return (size_t)index * (size_t)count / (size_t)new_count;
}

static Panorama resample(const Image *image, int width, int height) {
    Panorama result = panorama_create(width, height);
    for (int i = 0; i < width * height; i++) {
        size_t top = first_covered(i / width, height, image->height);
        size_t left = first_covered(i % width, width, image->width);
        size_t rows = MAX(first_covered(i / width + 1, height, image->height) - top, 1);
        size_t columns = MAX(first_covered(i % width + 1, width, image->width) - left, 1);
        for (size_t k = 0; k < rows * columns; k++) {
            Vec3 light =
                light_of_pixel(image, (top + k / columns) * (size_t)image->width + left + k % columns);
            result.light[i] = vec3_add(result.light[i], vec3_scale(light, 1 / (float)(rows * columns)));
        }
    }
    return result;
}

static Panorama halve(const Panorama *source) {
    Panorama half = panorama_create(source->width / 2, source->height / 2);
    for (int i = 0; i < source->width * source->height; i++) {
        Vec3 *sum = &half.light[i / source->width / 2 * half.width + i % source->width / 2];
        *sum = vec3_add(*sum, vec3_scale(source->light[i], 0.25f));
    }
    return half;
}

static float lobe_weight(float cosine, float roughness) {
    float alpha_squared = roughness * roughness * roughness * roughness;
    float halfway_squared = (1 + cosine) / 2;
    float root = alpha_squared / (halfway_squared * (alpha_squared - 1) + 1);
    return cosine > 0 ? root * root * cosine - least_weight : 0;
}

// Turning about the vertical changes no weight, so all of a row's pixels share them.
static void blur_row(const Panorama *source, int row, float roughness, Vec3 *out) {
    int width = source->width;
    float step = (float)PI / (float)source->height;
    float polar = ((float)row + 0.5f) * step;
    float total = 0;
    for (int other = 0; other < source->height; other++) {
        float other_polar = ((float)other + 0.5f) * step;
        float across = sinf(polar) * sinf(other_polar);
        float along = cosf(polar) * cosf(other_polar);
        const Vec3 *light = source->light + (size_t)other * (size_t)width;
        for (int shift = 0; shift <= width / 2; shift++) {
            float weight = lobe_weight(across * cosf((float)shift * step) + along, roughness);
            if (weight <= 0) {
                break;
            }
            // Each is taken to the left and to the right, which at the two ends are one pixel.
            weight *= sinf(other_polar) * (shift == 0 || shift == width / 2 ? 0.5f : 1);
            total += 2 * weight;
            for (int column = 0; column < width; column++) {
                Vec3 pair = vec3_add(light[(column + shift) & (width - 1)],
                                     light[(column + width - shift) & (width - 1)]);
                out[column] = vec3_add(out[column], vec3_scale(pair, weight));
            }
        }
    }
    for (int column = 0; column < width; column++) {
        out[column] = vec3_scale(out[column], 1 / total);
    }
}

static size_t upload(const Panorama *panorama, int level) {
    gl.TexImage2D(GL_TEXTURE_2D, level, GL_RGBA16F, panorama->width, panorama->height, 0, GL_RGB, GL_FLOAT,
                  panorama->light);
    return (size_t)panorama->width * (size_t)panorama->height * 8;
}

static size_t upload_reflections(const Image *image) {
    gl.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, LEVEL_COUNT - 1);
    Panorama sharp = resample(image, 2 * FINEST_HEIGHT, FINEST_HEIGHT);
    size_t bytes = upload(&sharp, 0);
    for (int level = 1; level < LEVEL_COUNT; level++) {
        Panorama half = halve(&sharp);
        free(sharp.light);
        sharp = half;
        Panorama blurred = panorama_create(sharp.width, sharp.height);
        float root = (float)level / (LEVEL_COUNT - 1);
        for (int row = 0; row < sharp.height; row++) {
            blur_row(&sharp, row, root * root, blurred.light + (size_t)row * (size_t)sharp.width);
        }
        bytes += upload(&blurred, level);
        free(blurred.light);
    }
    free(sharp.light);
    return bytes;
}

static size_t upload_backdrop(const Image *image) {
    gl.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, 0);
    int width = MIN(image->width, 2 * MOST_BACKDROP_HEIGHT);
    int height = MIN(image->height, MOST_BACKDROP_HEIGHT);
    if (!gl_has_room((size_t)width * (size_t)height * sizeof(Vec3))) {
        return 0;
    }
    Panorama panorama = resample(image, width, height);
    size_t bytes = upload(&panorama, 0);
    free(panorama.light);
    return bytes;
}

GLuint environment_backdrop(Cache *cache, const Asset *image) {
    return texture_cached(cache, image, "backdrop", upload_backdrop);
}

GLuint environment_reflections(Cache *cache, const Asset *image) {
    return texture_cached(cache, image, "reflections", upload_reflections);
}
