// Shader programs: built from the embedded GLSL and a scene's own, once for each variant.
#pragma once

#include "render_offscreen/gl/cache.h"
#include "render_offscreen/gl/functions.h"
#include "sim/definitions/pass.h"

// A set of these flags. Each is a macro of the same name, less "VARIANT_", in the GLSL.
typedef uint64_t Variant;

// clang-format off
#define VARIANT_FLAGS(X) \
    X(BOX) X(FACETED) X(SPHERE) X(PLANE) X(SPLATS) X(FACE_NORMALS) X(ORTHOGRAPHIC) \
    X(TEXTURED) X(TILED) X(VERTEX_COLORS) X(CHECKERED) X(CUTOUT) X(BLENDED) X(DOUBLE_SIDED) X(UNLIT) \
    X(SPECULAR) X(SHININESS_32) X(EMISSIVE) X(REFLECTIVE) X(USER_SURFACE) \
    X(PHYSICAL) X(SPECULAR_GLOSS) X(ROUGHNESS_MAP) X(NORMAL_MAP) X(OCCLUSION_MAP) X(EMISSION_MAP) \
    X(TANGENTS) X(MAPPED) X(ENVIRONMENT) X(POINT_SHADOWS) X(KEEPS_ALPHA) \
    X(MORE_SUNS) X(LAMPS) X(SUN_SHADOWS) X(CASCADES) X(LAMP_SHADOWS) X(SOFT_SHADOWS) X(FOG) X(ROUND_WORLD) \
    X(LINES) X(LINEAR_OUTPUT) X(SRGB_OUTPUT) X(FIRST_STEP) X(LAST_STEP)

enum {
#define VARIANT_INDEX(name) VARIANT_INDEX_##name,
    VARIANT_FLAGS(VARIANT_INDEX)
#undef VARIANT_INDEX
};

enum {
#define VARIANT_BIT(name) VARIANT_##name = (Variant)1 << VARIANT_INDEX_##name,
    VARIANT_FLAGS(VARIANT_BIT)
#undef VARIANT_BIT
};
// clang-format on

typedef struct ProgramRecipe {
    const char *vertex, *fragment; // files of the shader folder, which may `#include "another"`
    Variant variant;
    const char *user_name; // with `user`: a scene's shader to link in
    const Shader *user;
} ProgramRecipe;

// Samplers with these names read these units in every program.
typedef enum TextureUnit {
    UNIT_IMAGE,         // image
    UNIT_SECOND_IMAGE,  // second_image
    UNIT_THIRD_IMAGE,   // third_image
    UNIT_DEPTH,         // depth_image
    UNIT_SHADOWS,       // shadow_maps
    UNIT_ROUGHNESS_MAP, // roughness_map, and so on in the order of MapKind
    UNIT_NORMAL_MAP,
    UNIT_OCCLUSION_MAP,
    UNIT_EMISSION_MAP,
    UNIT_ENVIRONMENT, // environment
    UNIT_SPLATS,      // splats
    UNIT_COUNT
} TextureUnit;

// 0 if it does not compile. Faults in a scene's shader are given as "NAME:LINE: text".
GLuint program_get(Cache *cache, const ProgramRecipe *recipe, Error *error);

typedef struct Vec4 {
    Vec3 xyz;
    float w;
} Vec4;

// These set a uniform of the program in use, and do nothing if it has none of that name.
void uniform_int(GLuint program, const char *name, int value);
void uniform_float(GLuint program, const char *name, float value);
void uniform_vec2(GLuint program, const char *name, float x, float y);
void uniform_vec3(GLuint program, const char *name, Vec3 value);
void uniform_floats(GLuint program, const char *name, const float *values, size_t count);
void uniform_vec3s(GLuint program, const char *name, const Vec3 *values, size_t count);
void uniform_vec4s(GLuint program, const char *name, const Vec4 *values, size_t count);
// Row by row.
void uniform_matrices(GLuint program, const char *name, const void *values, size_t count);
