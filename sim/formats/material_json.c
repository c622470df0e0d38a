#include "sim/formats/look_json.h"

#include <string.h>

static const Field view_texture_fields[] = {
    NAME_FIELD("view", offsetof(TextureSource, view), true, "The view whose picture this is"),
    {0},
};

static const Schema view_texture_schema = {"view_texture", view_texture_fields, sizeof(TextureSource),
                                           .help = "A monitor: a texture that shows what a view sees"};

bool texture_source_read(JsonReader *reader, const Field *field, json_t *object, void *target) {
    TextureSource *source = target;
    json_t *value = json_object_get(object, field->key);
    *source = (TextureSource){0};
    if (json_is_string(value) && !texture_reference_is_file(json_string_value(value))) {
        return scene_read_name(reader, field, object, &source->name);
    }
    if (json_is_string(value)) {
        source->image = scene_read_texture(reader, object, field->key);
        return source->image != NULL;
    }
    if (!json_is_object(value)) {
        return json_fail(reader, object, field->key,
                         "expected a file, a texture's name, {\"type\": ...} or {\"view\": ...}, not %s",
                         json_type_name(value));
    }
    if (json_object_get(value, "view")) {
        return json_read(reader, &view_texture_schema, value, source);
    }
    source->image = procedural_texture_read(reader, value, scene_reader_of(reader)->assets->library);
    return source->image != NULL;
}

bool shader_parameters_read(JsonReader *reader, const Field *field, json_t *object, void *target) {
    size_t count = json_array_size(json_object_get(object, field->key));
    if (count == 0 || count > SHADER_PARAMETER_COUNT) {
        return json_fail(reader, object, field->key, "expected a list of 1 to %d numbers",
                         SHADER_PARAMETER_COUNT);
    }
    Field numbers = {field->key, FIELD_FLOATS, .count = (int)count};
    return json_read_field(reader, &numbers, object, target);
}

static const char *first_given(const json_t *object, const char *const *keys) {
    while (*keys && !json_has(object, *keys)) {
        keys++;
    }
    return *keys;
}

static bool finish_physical(JsonReader *reader, json_t *object, Material *material) {
    const char *physical =
        first_given(object, (const char *[]){"metallic", "roughness", "roughness_map", "normal_map",
                                             "occlusion_map", "emissive_map", NULL});
    const char *phong = first_given(object, (const char *[]){"specular", "shininess", "reflection", NULL});
    if (physical && phong) {
        return json_fail(reader, object, phong,
                         "\"%s\" makes the material physically based, and it then takes no \"%s\"", physical,
                         phong);
    }
    material->is_physical = physical != NULL;
    // A map shows as it is unless its factor is given.
    if (json_has(object, "roughness_map") && !json_has(object, "roughness")) {
        material->roughness = 1;
    }
    if (json_has(object, "emissive_map") && !json_has(object, "emissive")) {
        material->emissive = (Color){1, 1, 1, 1};
    }
    return true;
}

static bool finish_material(JsonReader *reader, json_t *object, void *target) {
    Material *material = target;
    material->has_color = json_has(object, "color");
    if (material->tile > 0 && json_object_get(object, "repeat")) {
        return json_fail(reader, object, "tile", "give either \"tile\" or \"repeat\"");
    }
    return finish_physical(reader, object, material);
}

static const char *const transparency_names[] = {"auto", "opaque", "cutout", "blend", NULL};

#define AT(member) offsetof(Material, member)

static const Field material_fields[] = {
    {"color", FIELD_COLOR, AT(color), .help = "Multiplies the texture"},
    TEXTURE_FIELD("texture", AT(texture), "An image file, a texture's name, a procedural texture or a view"),
    {"repeat", FIELD_FLOATS, AT(repeat), .count = 2, .range = BETWEEN(-1e6, 1e6),
     .help = "Copies of the texture across and down each face"},
    {"tile", FIELD_FLOAT, AT(tile), .range = BETWEEN(1e-6, 1e6),
     .help = "Metres a copy of the texture, which is then projected along the model's axes"},
    {"pixelated", FIELD_BOOL, AT(pixelated), .help = "Shows texels as sharp squares"},
    {"specular", FIELD_FLOAT, AT(specular), .range = BETWEEN(0, 100), .help = "The strength of highlights"},
    {"shininess", FIELD_FLOAT, AT(shininess), .range = BETWEEN(1, 10000),
     .help = "The Blinn-Phong exponent: larger makes highlights smaller"},
    {"reflection", FIELD_FLOAT, AT(reflection), .range = BETWEEN(0, 1),
     .help = "How much the surface mirrors the sky, tinted by its colour"},
    {"metallic", FIELD_FLOAT, AT(metallic), .range = BETWEEN(0, 1),
     .help = "1 for a metal. It makes the material physically based"},
    {"roughness", FIELD_FLOAT, AT(roughness), .range = BETWEEN(0, 1),
     .help = "From 0, a mirror, to 1. It makes the material physically based"},
    TEXTURE_FIELD("roughness_map", AT(maps[MAP_ROUGHNESS]),
                  "Its green multiplies `roughness`, and its blue `metallic`"),
    TEXTURE_FIELD("normal_map", AT(maps[MAP_NORMAL]),
                  "Normals in tangent space, with green pointing up the picture"),
    {"normal_scale", FIELD_FLOAT, AT(normal_scale), .range = BETWEEN(-100, 100),
     .help = "Multiplies the normal map's slopes"},
    TEXTURE_FIELD("occlusion_map", AT(maps[MAP_OCCLUSION]), "Its red multiplies the light from all round"),
    TEXTURE_FIELD("emissive_map", AT(maps[MAP_EMISSION]), "Multiplies `emissive`"),
    {"emissive", FIELD_COLOR, AT(emissive), .help = "The colour that it gives off by itself"},
    {"emissive_strength", FIELD_FLOAT, AT(emissive_strength), .range = BETWEEN(0, 10000),
     .help = "Multiplies `emissive`; past 1 it can bloom"},
    {"transparency", FIELD_ENUM, AT(transparency), .choices = transparency_names,
     .help = "What alpha does; `auto` blends a colour's and cuts out a texture's"},
    {"cutoff", FIELD_FLOAT, AT(cutoff), .range = BETWEEN(0, 1), .help = "A cut-out's least visible alpha"},
    {"double_sided", FIELD_BOOL, AT(double_sided), .help = "Draws back faces too"},
    {"unlit", FIELD_BOOL, AT(unlit), .help = "Shows the colour as it is, whatever the light"},
    {"shadows", FIELD_BOOL, AT(casts_shadows), .help = "Whether it casts shadows"},
    NAME_FIELD("shader", AT(shader), false, "An entry of `shaders` whose type is `material`"),
    PARAMETERS_FIELD(AT(parameters)),
    {0},
};

const Schema material_schema = {"material",
                                material_fields,
                                sizeof(Material),
                                .defaults = &default_material,
                                .finish = finish_material,
                                .help = "What a surface is made of"};
