// All of a scene that is only seen: views, lights, materials, scenery and the passes of a frame.
// A stage is immutable and reference-counted, and never affects a simulation.
#pragma once

#include "sim/definitions/hud.h"
#include "sim/definitions/lighting.h"
#include "sim/definitions/look.h"
#include "sim/definitions/pass.h"
#include "sim/definitions/view.h"

enum {
    STAGE_MAX_SUNS = 4
};

typedef struct NamedMaterial {
    const char *name;
    Material material;
} NamedMaterial;

typedef struct NamedTexture {
    const char *name;
    TextureSource source; // an image or a view
} NamedTexture;

typedef struct NamedShader {
    const char *name;
    Shader shader;
} NamedShader;

// What chooses the colour of a moving body that has none of its own.
typedef enum DefaultColors {
    DEFAULT_COLORS_BY_ID,
    DEFAULT_COLORS_BY_NAME,
} DefaultColors;

typedef struct Stage {
    List views;     // of View; at least one, and the first is the one that a request gets by default
    List lights;    // of Light
    List materials; // of NamedMaterial
    List textures;  // of NamedTexture
    List shaders;   // of NamedShader
    List models;    // of Visual: scenery that belongs to no body
    List frame;     // of Pass
    List hud;       // of HudItem
    Sky sky;
    Fog fog;
    DefaultColors default_colors;

    const Source *source;
    RefCount references;
    Arena arena;
} Stage;

// Both accept NULL.
const Stage *stage_retain(const Stage *stage);
void stage_release(const Stage *stage);
void stage_release_any(const void *stage); // for arena_defer

// Fails if the look names a material, texture, shader or view that the stage lacks.
bool stage_check_look(const Stage *stage, const Look *look, Error *error);
// Likewise for its parts. A shader's `name` may be NULL.
bool stage_check_texture(const Stage *stage, TextureSource source, Error *error);
bool stage_check_shader(const Stage *stage, const char *name, ShaderType type, Error *error);
bool stage_check_material(const Stage *stage, const Material *material, Error *error);
bool stage_check_visuals(const Stage *stage, List visuals, Error *error);

// These give NULL if there is none, and then an error that names the nearest. `error` may be NULL.
const View *stage_find_view(const Stage *stage, const char *name, Error *error);
const Material *stage_find_material(const Stage *stage, const char *name, Error *error);
const Shader *stage_find_shader(const Stage *stage, const char *name, Error *error);

// Follows a name, so that the result is an image, a view or nothing.
TextureSource stage_resolve_texture(const Stage *stage, TextureSource source);
// NULL for a view or nothing.
const Asset *stage_texture_image(const Stage *stage, TextureSource source);
