#include "sim/definitions/stage.h"

// Every kind of entry that has a name starts with it.
typedef struct NamedKind {
    const char *noun;
    size_t size;
} NamedKind;

static const NamedKind view_kind = {"view", sizeof(View)};
static const NamedKind material_kind = {"material", sizeof(NamedMaterial)};
static const NamedKind texture_kind = {"texture", sizeof(NamedTexture)};
static const NamedKind shader_kind = {"shader", sizeof(NamedShader)};

static const char **entry_at(const NamedKind *kind, List list, size_t index) {
    return (const char **)((char *)list.items + index * kind->size);
}

static const void *find_entry(const NamedKind *kind, List list, const char *name, Error *error) {
    for (size_t i = 0; i < list.count; i++) {
        if (text_equal(*entry_at(kind, list, i), name)) {
            return entry_at(kind, list, i);
        }
    }
    Suggestion suggestion = {.word = name};
    for (size_t i = 0; i < list.count; i++) {
        suggestion_offer(&suggestion, *entry_at(kind, list, i));
    }
    if (suggestion.best) {
        error_set(error, ERROR_INVALID, "there is no %s \"%s\"; the nearest is \"%s\"", kind->noun, name,
                  suggestion.best);
    } else {
        error_set(error, ERROR_INVALID, "there is no %s \"%s\": the scene has no \"%ss\"", kind->noun, name,
                  kind->noun);
    }
    return NULL;
}

const View *stage_find_view(const Stage *stage, const char *name, Error *error) {
    return find_entry(&view_kind, stage->views, name, error);
}

const Material *stage_find_material(const Stage *stage, const char *name, Error *error) {
    const NamedMaterial *entry = find_entry(&material_kind, stage->materials, name, error);
    return entry ? &entry->material : NULL;
}

static const TextureSource *stage_find_texture(const Stage *stage, const char *name, Error *error) {
    const NamedTexture *entry = find_entry(&texture_kind, stage->textures, name, error);
    return entry ? &entry->source : NULL;
}

const Shader *stage_find_shader(const Stage *stage, const char *name, Error *error) {
    const NamedShader *entry = find_entry(&shader_kind, stage->shaders, name, error);
    return entry ? &entry->shader : NULL;
}

TextureSource stage_resolve_texture(const Stage *stage, TextureSource source) {
    if (!source.name) {
        return source;
    }
    const TextureSource *named = stage_find_texture(stage, source.name, NULL);
    return named ? *named : (TextureSource){0};
}

const Asset *stage_texture_image(const Stage *stage, TextureSource source) {
    return stage_resolve_texture(stage, source).image;
}

bool stage_check_texture(const Stage *stage, TextureSource source, Error *error) {
    return (!source.name || stage_find_texture(stage, source.name, error)) &&
           (!source.view || stage_find_view(stage, source.view, error));
}

bool stage_check_shader(const Stage *stage, const char *name, ShaderType type, Error *error) {
    if (!name) {
        return true;
    }
    const Shader *shader = stage_find_shader(stage, name, error);
    if (shader && shader->type != type) {
        return error_set(error, ERROR_INVALID, "the shader \"%s\" needs \"type\": \"%s\" to be used here",
                         name, type == SHADER_EFFECT ? "effect" : "material");
    }
    return shader != NULL;
}

bool stage_check_material(const Stage *stage, const Material *material, Error *error) {
    for (MapKind kind = 0; kind < MAP_COUNT; kind++) {
        if (!stage_check_texture(stage, material->maps[kind], error)) {
            return false;
        }
        if (stage_resolve_texture(stage, material->maps[kind]).view) {
            return error_set(error, ERROR_INVALID,
                             "a view can be a material's \"texture\", but none of its maps");
        }
    }
    return stage_check_texture(stage, material->texture, error) &&
           stage_check_shader(stage, material->shader, SHADER_MATERIAL, error);
}

static bool check_paint(const Stage *stage, const Paint *paint, Error *error) {
    return stage_check_texture(stage, paint->texture, error) &&
           (!paint->material_name || stage_find_material(stage, paint->material_name, error)) &&
           (!paint->material || stage_check_material(stage, paint->material, error));
}

bool stage_check_visuals(const Stage *stage, List visuals, Error *error) {
    for (size_t i = 0; i < visuals.count; i++) {
        const Visual *visual = (const Visual *)visuals.items + i;
        if (!check_paint(stage, &visual->paint, error) ||
            !stage_check_visuals(stage, visual->children, error)) {
            return false;
        }
    }
    return true;
}

bool stage_check_look(const Stage *stage, const Look *look, Error *error) {
    return check_paint(stage, &look->paint, error) && stage_check_visuals(stage, look->visuals, error);
}

const Stage *stage_retain(const Stage *stage) {
    if (stage) {
        refcount_retain(&stage->references);
    }
    return stage;
}

void stage_release(const Stage *stage) {
    if (!stage || !refcount_release(&stage->references)) {
        return;
    }
    Stage *owned = (Stage *)stage;
    arena_free(&owned->arena);
    free(owned);
}

void stage_release_any(const void *stage) {
    stage_release(stage);
}
