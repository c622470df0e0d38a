#include "render_offscreen/scene/draw_material.h"

#include "sim/assets/image.h"
#include "sim/math/srgb.h"

_Static_assert(sizeof(DrawMaterial) == offsetof(DrawMaterial, unused) + sizeof(uint32_t),
               "a DrawMaterial has no padding");

static const Color body_colors[] = {
    {0.91f, 0.36f, 0.30f, 1}, {0.25f, 0.55f, 0.87f, 1}, {0.96f, 0.73f, 0.24f, 1}, {0.30f, 0.72f, 0.48f, 1},
    {0.62f, 0.45f, 0.83f, 1}, {0.95f, 0.55f, 0.22f, 1}, {0.20f, 0.72f, 0.76f, 1}, {0.91f, 0.47f, 0.65f, 1},
    {0.62f, 0.76f, 0.28f, 1}, {0.36f, 0.41f, 0.78f, 1}, {0.72f, 0.52f, 0.36f, 1},
};
static const Color ground_color = {0.73f, 0.76f, 0.78f, 1};
static const Color terrain_color = {0.52f, 0.63f, 0.40f, 1};
static const Color static_color = {0.80f, 0.78f, 0.73f, 1};
static const Color sensor_color = {0.25f, 0.85f, 0.60f, 0.3f};
static const Color ghost_color = {1, 0.25f, 0.85f, 0.4f};
static const Color white = {1, 1, 1, 1};

Paint paint_inherit(const Paint *parent, const Paint *child) {
    if (child->material || child->material_name) {
        // A material of its own is not dyed by the parent's colour or texture.
        return *child;
    }
    Paint paint = *parent;
    if (child->has_color) {
        paint.has_color = true;
        paint.color = child->color;
    }
    if (texture_source_is_set(child->texture)) {
        paint.texture = child->texture;
    }
    return paint;
}

static Color default_color(const Stage *stage, const Body *body, const Mesh *mesh) {
    if (body && body->properties.sensor) {
        return sensor_color;
    }
    if (body && body->properties.motion != MOTION_STATIC) {
        bool is_by_name = stage->default_colors == DEFAULT_COLORS_BY_NAME;
        return body_colors[(is_by_name ? hash_string(0, body->name) : body->id) % COUNT_OF(body_colors)];
    }
    if (mesh->type == SHAPE_PLANE) {
        return ground_color;
    }
    return mesh->type == SHAPE_HEIGHTFIELD ? terrain_color : static_color;
}

static Material material_of_file(const ModelMaterial *own) {
    static const Transparency transparencies[] = {
        [ALPHA_OPAQUE] = TRANSPARENCY_OPAQUE,
        [ALPHA_CUTOUT] = TRANSPARENCY_CUTOUT,
        [ALPHA_BLEND] = TRANSPARENCY_BLEND,
    };
    Material material = default_material;
    material.has_color = true;
    material.color = own->color;
    material.texture.image = own->texture;
    material.specular = own->specular;
    material.shininess = MAX(own->shininess, 1);
    material.emissive = own->emissive;
    material.transparency = transparencies[own->alpha_mode];
    material.cutoff = own->alpha_cutoff;
    material.double_sided = own->double_sided;
    const PhysicalMaterial *physical = own->physical;
    if (physical) {
        material.unlit = physical->workflow == WORKFLOW_UNLIT;
        material.is_physical = true;
        material.metallic = physical->metallic;
        material.roughness = physical->roughness;
        material.normal_scale = physical->normal_scale;
        material.occlusion_strength = physical->occlusion_strength;
        material.emissive_strength = physical->emissive_strength;
        for (MapKind kind = MAP_COLOR + 1; kind < MAP_COUNT; kind++) {
            material.maps[kind].image = own->maps[kind];
        }
    }
    return material;
}

// A material, and which of it a glTF file has given.
typedef struct Choice {
    Material material;
    const PhysicalMaterial *of_texture, *of_rest; // or NULL
} Choice;

static Choice choose_material(const Stage *stage, const Paint *paint, const Mesh *mesh) {
    const ModelMaterial *own = mesh->part && !mesh->part->material.is_default ? &mesh->part->material : NULL;
    const Material *given =
        paint->material_name ? stage_find_material(stage, paint->material_name, NULL) : paint->material;
    Material material = given ? *given : own ? material_of_file(own) : default_material;
    bool has_own_texture = own && !given;
    if (given && own && !given->has_color && !texture_source_is_set(given->texture)) {
        material.has_color = true;
        material.color = own->color;
        material.texture.image = own->texture;
        has_own_texture = true;
    }
    if (!given && (mesh->type == SHAPE_PLANE || mesh->type == SHAPE_HEIGHTFIELD)) {
        material.specular = 0;
    }
    bool has_texture = texture_source_is_set(paint->texture);
    if (has_texture) {
        material.texture = paint->texture;
        material.has_color = given && given->has_color;
    }
    if (paint->has_color) {
        material.has_color = true;
        material.color = paint->color;
    }
    if (!given && (has_texture || material.color.a < 1) && material.transparency == TRANSPARENCY_OPAQUE &&
        (has_texture || paint->has_color)) {
        material.transparency = TRANSPARENCY_AUTO;
    }
    return (Choice){material, has_own_texture && !has_texture ? own->physical : NULL,
                    own && !given ? own->physical : NULL};
}

static Variant alpha_variant(const Material *material, const Asset *image) {
    if (material->transparency != TRANSPARENCY_AUTO) {
        return material->transparency == TRANSPARENCY_BLEND    ? VARIANT_BLENDED
               : material->transparency == TRANSPARENCY_CUTOUT ? VARIANT_CUTOUT
                                                               : 0;
    }
    if (material->color.a < 1) {
        return VARIANT_BLENDED;
    }
    return image && image->image->has_alpha ? VARIANT_CUTOUT : 0;
}

static bool moves_texture(const TextureMapping *mapping) {
    return mapping &&
           (mapping->uv_set != 0 || !vec3_is_zero(vec3_sub(mapping->transform[0], vec3_make(1, 0, 0))) ||
            !vec3_is_zero(vec3_sub(mapping->transform[1], vec3_make(0, 1, 0))));
}

static Variant maps_variant(const DrawMaterial *resolved, const Mesh *mesh) {
    static const Variant flags[] = {[MAP_ROUGHNESS] = VARIANT_ROUGHNESS_MAP,
                                    [MAP_NORMAL] = VARIANT_NORMAL_MAP,
                                    [MAP_OCCLUSION] = VARIANT_OCCLUSION_MAP,
                                    [MAP_EMISSION] = VARIANT_EMISSION_MAP};
    Variant variant = 0;
    for (MapKind kind = 0; kind < MAP_COUNT; kind++) {
        variant |= resolved->maps[kind] ? flags[kind] : 0;
        variant |= moves_texture(resolved->mappings[kind]) ? VARIANT_MAPPED : 0;
    }
    return variant | (resolved->mappings[MAP_NORMAL] && mesh->part->has_tangents ? VARIANT_TANGENTS : 0);
}

static Variant mesh_variant(const Mesh *mesh) {
    return (mesh->part && mesh->part->is_faceted ? VARIANT_FACE_NORMALS : 0) |
           (mesh_is_splats(mesh) ? VARIANT_SPLATS : 0);
}

static Variant surface_variant(const DrawMaterial *resolved, const Choice *choice, const Mesh *mesh) {
    const Material *material = &choice->material;
    Variant variant = alpha_variant(material, resolved->maps[MAP_COLOR]) | maps_variant(resolved, mesh) |
                      mesh_variant(mesh);
    bool is_textured = resolved->maps[MAP_COLOR] || resolved->view;
    // glTF says for itself which sides show.
    bool is_open = mesh->model && !mesh->model->is_closed && !choice->of_rest;
    variant |= material->is_physical ? VARIANT_PHYSICAL : 0;
    variant |=
        choice->of_rest && choice->of_rest->workflow == WORKFLOW_SPECULAR_GLOSS ? VARIANT_SPECULAR_GLOSS : 0;
    variant |= is_textured ? VARIANT_TEXTURED : 0;
    variant |= material->tile > 0 && mesh->type != SHAPE_PLANE && mesh->type != SHAPE_HEIGHTFIELD
                   ? VARIANT_TILED
                   : 0;
    variant |= mesh->model && mesh->model->has_vertex_colors ? VARIANT_VERTEX_COLORS : 0;
    variant |= material->double_sided || is_open ? VARIANT_DOUBLE_SIDED : 0;
    variant |= material->unlit || mesh_is_lines(mesh) ? VARIANT_UNLIT : 0;
    variant |= resolved->specular > 0 ? VARIANT_SPECULAR : 0;
    // The default, for which squaring is much quicker than a power. A shader may change the shininess.
    variant |=
        resolved->specular > 0 && resolved->shininess == 32 && !resolved->shader ? VARIANT_SHININESS_32 : 0;
    variant |= vec3_is_zero(resolved->emissive) ? 0 : VARIANT_EMISSIVE;
    variant |= resolved->reflection > 0 ? VARIANT_REFLECTIVE : 0;
    variant |= resolved->shader ? VARIANT_USER_SURFACE | VARIANT_SPECULAR | VARIANT_EMISSIVE : 0;
    return variant;
}

static void set_uv_scale(DrawMaterial *resolved, const Material *material, const Mesh *mesh) {
    for (int axis = 0; axis < 2; axis++) {
        float metres =
            mesh->type == SHAPE_HEIGHTFIELD ? mesh->geometry->entry.shape->heightfield.size[axis] : 1;
        resolved->uv_scale[axis] = material->tile > 0 ? metres / material->tile : material->repeat[axis];
    }
}

static void store_color(Color color, float linear[4]) {
    Vec3 light = srgb_color_to_linear(color);
    linear[0] = light.x;
    linear[1] = light.y;
    linear[2] = light.z;
    linear[3] = color.a;
}

static const NamedShader *find_shader(const Stage *stage, const char *name) {
    const Shader *shader = name ? stage_find_shader(stage, name, NULL) : NULL;
    return shader ? (const NamedShader *)((const char *)shader - offsetof(NamedShader, shader)) : NULL;
}

static void set_maps(DrawMaterial *resolved, const Stage *stage, const Choice *choice) {
    for (MapKind kind = 0; kind < MAP_COUNT; kind++) {
        const Material *material = &choice->material;
        const PhysicalMaterial *file = kind == MAP_COLOR ? choice->of_texture : choice->of_rest;
        resolved->maps[kind] =
            stage_resolve_texture(stage, kind == MAP_COLOR ? material->texture : material->maps[kind]).image;
        resolved->mappings[kind] = file && resolved->maps[kind] ? &file->mappings[kind] : NULL;
    }
}

static void set_gloss(DrawMaterial *resolved, const Choice *choice) {
    const Material *material = &choice->material;
    resolved->shininess = material->shininess;
    resolved->normal_scale = material->normal_scale;
    resolved->occlusion_strength = material->occlusion_strength;
    if (material->is_physical) {
        resolved->metallic = material->metallic;
        resolved->roughness = material->roughness;
        resolved->specular_color = choice->of_rest ? choice->of_rest->specular_color : vec3_make(0, 0, 0);
    } else {
        resolved->specular = material->specular;
        resolved->reflection = material->reflection;
    }
}

DrawMaterial draw_material_resolve(const Stage *stage, const Body *body, const Paint *paint, const Mesh *mesh,
                                   float color[4]) {
    Choice choice = choose_material(stage, paint, mesh);
    Material *material = &choice.material;
    TextureSource texture = stage_resolve_texture(stage, material->texture);
    bool is_painted = texture.image || texture.view || (mesh->model && mesh->model->has_vertex_colors);
    if (!material->has_color) {
        material->color = is_painted ? white : default_color(stage, body, mesh);
    }
    store_color(material->color, color);
    DrawMaterial resolved = {
        .view = texture.view ? stage_find_view(stage, texture.view, NULL) : NULL,
        .shader = find_shader(stage, material->shader),
        .cutoff = material->cutoff,
        .emissive = vec3_scale(srgb_color_to_linear(material->emissive), material->emissive_strength),
        .pixelated = material->pixelated,
    };
    for (int i = 0; i < SHADER_PARAMETER_COUNT; i++) {
        resolved.parameters[i] = material->parameters[i];
    }
    set_maps(&resolved, stage, &choice);
    set_gloss(&resolved, &choice);
    set_uv_scale(&resolved, material, mesh);
    resolved.variant = surface_variant(&resolved, &choice, mesh);
    if (mesh->type == SHAPE_PLANE && !material->has_color && !is_painted && !resolved.shader) {
        resolved.variant |= VARIANT_CHECKERED;
    }
    bool is_blended = resolved.variant & VARIANT_BLENDED;
    resolved.casts_shadows = material->casts_shadows && !is_blended && mesh->type != SHAPE_PLANE;
    resolved.is_sensed = !(is_blended && body && body->properties.sensor);
    return resolved;
}

bool draw_material_is_usual(const Stage *stage, const Body *body, const Paint *paint, const Mesh *mesh,
                            float color[4]) {
    if (paint->material || paint->material_name || texture_source_is_set(paint->texture) || mesh->part ||
        mesh->type == SHAPE_PLANE || (paint->has_color && paint->color.a < 1) ||
        (body && body->properties.sensor)) {
        return false;
    }
    store_color(paint->has_color ? paint->color : default_color(stage, body, mesh), color);
    return true;
}

DrawMaterial draw_material_ghost(const Mesh *mesh, float color[4]) {
    store_color(ghost_color, color);
    return (DrawMaterial){.variant = VARIANT_BLENDED | mesh_variant(mesh) |
                                     (mesh_is_lines(mesh) ? VARIANT_UNLIT : 0),
                          .shininess = 1};
}
