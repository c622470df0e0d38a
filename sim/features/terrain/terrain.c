#include "sim/features/terrain/terrain.h"

#include "sim/features/terrain/terrain_solid.h"

#define FIELD(member) offsetof(Terrain, field.member)

// More cells than this across and float32 could not place vertices within them.
static const float most_cells_across = 65536;

enum {
    MOST_SOLID_BYTES = 64 << 20,
    KEPT_TICKS = 120,
    MOST_DRAWN_BYTES = 256 << 20,
    KEPT_FRAMES = 16
};

static Metric solid_bytes = {"orrery_terrain_collision_bytes", "Collision geometry of terrain in memory",
                             METRIC_GAUGE};
static Metric drawn_bytes = {"orrery_terrain_drawing_bytes", "Models of terrain in memory", METRIC_GAUGE};

static const Field caves_fields[] = {
    {"width", FIELD_FLOAT, offsetof(Caves, width), .required = true, .range = BETWEEN(0, 1e3),
     .help = "Roughly, of a tunnel"},
    {"wavelength", FIELD_FLOAT, offsetof(Caves, wavelength), .range = BETWEEN(0.1, 1e4),
     .help = "Metres between tunnels (60)"},
    {"depth", FIELD_FLOAT, offsetof(Caves, depth), .range = BETWEEN(0, 1e3),
     .help = "How far below the surface they reach (20)"},
    {"seed", FIELD_INT, offsetof(Caves, seed), .help = "For their course"},
    {0},
};

static const Schema caves_schema = {"caves", caves_fields, sizeof(Caves),
                                    .defaults = &(Caves){.wavelength = 60, .depth = 20, .seed = 100}};

static const Field band_fields[] = {
    {"height", FIELD_FLOAT, offsetof(ColorBand, height), .required = true, .range = SCENE_RANGE,
     .help = "Above the radius, or above z = 0"},
    {"color", FIELD_COLOR, offsetof(ColorBand, color), .required = true,
     .help = "Of level ground at that height"},
    {0},
};

static const Schema band_schema = {"color_band", band_fields, sizeof(ColorBand)};

static const Field terrain_fields[] = {
    {"radius", FIELD_FLOAT, FIELD(radius), .range = BETWEEN(1, 1e5), .help = "Makes it a planet"},
    {"size", FIELD_FLOATS, FIELD(size), .count = 2, .range = BETWEEN(1, 1e5),
     .help = "Makes it a slab of land, with these extents in X and Y"},
    {"cell", FIELD_FLOAT, FIELD(cell), .range = BETWEEN(0.01, 100),
     .help = "The size of its finest triangles (1)"},
    {"noise", FIELD_CUSTOM, FIELD(layers), .read = noise_read_layers, .schema = &noise_layer_schema,
     .json_schema = NOISE_LAYERS_SCHEMA, .help = "Layers that add up to its height"},
    {"caves", FIELD_OBJECT, FIELD(caves), .schema = &caves_schema, .help = "Tunnels under the surface"},
    {"colors", FIELD_LIST, offsetof(Terrain, bands), .schema = &band_schema,
     .help = "From low to high, blended"},
    {"cliff_color", FIELD_COLOR, offsetof(Terrain, cliff_color), .help = "Of steep ground"},
    {"detail", FIELD_FLOAT, offsetof(Terrain, detail), .range = BETWEEN(1, 8),
     .help = "Higher draws finer triangles further off (3)"},
    {"splats", FIELD_BOOL, offsetof(Terrain, draws_splats),
     .help = "Draws it as overlapping discs, in place of triangles"},
    {0},
};

static bool finish_terrain(JsonReader *reader, json_t *object, void *target) {
    Terrain *terrain = target;
    DensityField *field = &terrain->field;
    if ((field->radius > 0) == (field->size[0] > 0)) {
        return json_fail(reader, object, NULL, "give either \"radius\", for a planet, or \"size\"");
    }
    field_measure(field);
    Vec3 extent = vec3_sub(field->bounds.max, field->bounds.min);
    if (MAX(MAX(extent.x, extent.y), extent.z) / field->cell > most_cells_across) {
        return json_fail(reader, object, NULL, "past the limit of %g cells across a terrain; raise \"cell\"",
                         most_cells_across);
    }
    const ColorBand *bands = terrain->bands.items;
    for (size_t i = 1; i < terrain->bands.count; i++) {
        if (bands[i].height <= bands[i - 1].height) {
            return json_fail(reader, object, "colors", "their heights must rise");
        }
    }
    return true;
}

static const Schema terrain_schema = {
    "terrain",
    terrain_fields,
    sizeof(Terrain),
    .finish = finish_terrain,
    .defaults = &(Terrain){.field.cell = 1, .detail = 3, .cliff_color = {0.47F, 0.43F, 0.39F, 1}},
};

static void destroy_terrain(void *source) {
    Terrain *terrain = source;
    chunk_cache_destroy(terrain->solid_chunks);
    chunk_cache_destroy(terrain->drawn_chunks);
    arena_free(&terrain->arena);
    free(terrain);
}

static bool finish_terrain_shape(JsonReader *reader, json_t *object, void *target) {
    Terrain *terrain = NEW(Terrain);
    bool was_read = json_read_part_owned(reader, &terrain_schema, object, terrain, &terrain->arena);
    terrain->solid_chunks = chunk_cache_create(MOST_SOLID_BYTES, KEPT_TICKS, &solid_bytes);
    terrain->drawn_chunks = chunk_cache_create(MOST_DRAWN_BYTES, KEPT_FRAMES, &drawn_bytes);
    if (!was_read) {
        destroy_terrain(terrain);
        return false;
    }
    Shape *shape = target;
    shape->terrain = terrain;
    shape->bounds = terrain->field.bounds;
    shape->hash = field_hash(&terrain->field);
    shape->collider = collider_generated(&(GeneratedSurface){
        .bounds = terrain->field.bounds,
        .stride = SOLID_CHUNK_CELLS * terrain->field.cell,
        .visit = terrain_visit_triangles,
        .release = destroy_terrain,
        .source = terrain,
    });
    return true;
}

const Schema terrain_shape_schema = {.tag = "terrain",
                                     .also = (const Schema *const[]){&terrain_schema, NULL},
                                     .finish = finish_terrain_shape,
                                     .help = "Noise as a planet or a slab of land, with caves and overhangs"};
