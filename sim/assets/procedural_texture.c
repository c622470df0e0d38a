#include "sim/assets/procedural_texture.h"

#include <pthread.h>
#include <string.h>

#include "base/forking.h"
#include "sim/assets/image.h"
#include "sim/assets/library.h"
#include "sim/math/libm.h"
#include "sim/math/random.h"

typedef enum Pattern {
    PATTERN_CHECKER,
    PATTERN_GRID,
    PATTERN_NOISE,
    PATTERN_WOOD,
    PATTERN_MARBLE,
} Pattern;

enum {
    LATTICE_SIDE = 256,
    MAX_CELLS = 256,
    MAX_SIZE = 2048,
};

// Has no padding, so that its bytes can be hashed.
typedef struct Recipe {
    Pattern pattern;
    Color colors[2];
    int size, cells;
    float line_width;
    int64_t seed;
} Recipe;

// Gradient noise: a shuffled table picks a direction for each corner of a square lattice.
typedef struct Painter {
    Recipe recipe;
    uint8_t shuffle[LATTICE_SIDE];
} Painter;

static void shuffle_lattice(Painter *painter) {
    Random random = random_stream((uint64_t)painter->recipe.seed, "texture");
    for (uint32_t i = 0; i < LATTICE_SIDE; i++) {
        uint32_t other = random_below(&random, i + 1);
        painter->shuffle[i] = painter->shuffle[other];
        painter->shuffle[other] = (uint8_t)i;
    }
}

static float corner_slope(const Painter *painter, int column, int row, float x, float y) {
    static const float directions[8][2] = {{0.92f, 0.38f},  {0.38f, 0.92f},   {-0.38f, 0.92f},
                                           {-0.92f, 0.38f}, {-0.92f, -0.38f}, {-0.38f, -0.92f},
                                           {0.38f, -0.92f}, {0.92f, -0.38f}};
    int pick = painter->shuffle[(painter->shuffle[column % LATTICE_SIDE] + row) % LATTICE_SIDE];
    const float *direction = directions[pick % 8];
    return direction[0] * x + direction[1] * y;
}

static float mix(float from, float to, float fraction) {
    return from + (to - from) * fraction;
}

static float ease(float t) {
    return t * t * t * (t * (6 * t - 15) + 10);
}

// About -0.7 to 0.7, on a lattice of `across` by `down` cells that wraps round the texture.
static float noise(const Painter *painter, float u, float v, int across, int down) {
    int left = (int)(u * (float)across);
    int top = (int)(v * (float)down);
    float x = u * (float)across - (float)left;
    float y = v * (float)down - (float)top;
    int right = left + 1 < across ? left + 1 : 0;
    int bottom = top + 1 < down ? top + 1 : 0;
    float upper =
        mix(corner_slope(painter, left, top, x, y), corner_slope(painter, right, top, x - 1, y), ease(x));
    float lower = mix(corner_slope(painter, left, bottom, x, y - 1),
                      corner_slope(painter, right, bottom, x - 1, y - 1), ease(x));
    return mix(upper, lower, ease(y));
}

static float fractal_noise(const Painter *painter, float u, float v, int cells, int octaves) {
    float sum = 0;
    for (int octave = 0; octave < octaves; octave++) {
        sum += noise(painter, u, v, cells << octave, cells << octave) / (float)(1 << octave);
    }
    return sum;
}

static float fraction_of(float value) {
    return value - floorf(value);
}

// Each of these gives the share of the second colour at (u, v), which lie in 0..1.

static float paint_checker(const Painter *painter, float u, float v) {
    float cells = (float)painter->recipe.cells;
    return (float)(((int)(u * cells) + (int)(v * cells)) % 2);
}

// How much of the pixel at `place` the nearest line covers.
static float line_coverage(const Recipe *recipe, float place) {
    float cell_pixels = (float)recipe->size / (float)recipe->cells;
    float distance = (0.5f - fabsf(fraction_of(place * (float)recipe->cells) - 0.5f)) * cell_pixels;
    float reach = recipe->line_width * cell_pixels / 2;
    return MAX(0, MIN(distance + 0.5f, reach) - MAX(distance - 0.5f, -reach));
}

static float paint_grid(const Painter *painter, float u, float v) {
    return MAX(line_coverage(&painter->recipe, u), line_coverage(&painter->recipe, v));
}

static float paint_noise(const Painter *painter, float u, float v) {
    return 0.5f + 0.8f * fractal_noise(painter, u, v, painter->recipe.cells, 5);
}

// Growth rings that darken slowly and end sharply, bent a little, under fine fibres that run along u.
static float paint_wood(const Painter *painter, float u, float v) {
    int cells = painter->recipe.cells;
    float bend = 1.1f * noise(painter, u, v, 1, 4) + 0.2f * noise(painter, u, v, 3, 2 * cells);
    float ring = fraction_of(v * (float)cells + bend);
    float darkness = ring < 0.85f ? ease(ring / 0.85f) : ease((1 - ring) / 0.15f);
    float fibres = noise(painter, u, v, 4, painter->recipe.size / 3 + 1);
    return 0.12f + 0.62f * darkness * darkness + 0.5f * fibres + 0.3f * noise(painter, u, v, 1, cells);
}

// Diagonal veins, pushed about by noise, over faint clouds.
static float paint_marble(const Painter *painter, float u, float v) {
    float phase = (u + v) * (float)painter->recipe.cells + 1.1f * fractal_noise(painter, u, v, 2, 6);
    float vein = 1 - fabsf((float)exact_sin(PI * phase));
    float sharp = vein * vein * vein * vein;
    return 0.1f + 0.25f * vein + 0.6f * sharp * sharp + 0.25f * fractal_noise(painter, v, u, 5, 3);
}

static const struct {
    float (*paint)(const Painter *painter, float u, float v);
    int cells;
    Color colors[2];
} patterns[] = {
    [PATTERN_CHECKER] = {paint_checker, 2, {{0.82f, 0.82f, 0.82f, 1}, {0.55f, 0.55f, 0.55f, 1}}},
    [PATTERN_GRID] = {paint_grid, 4, {{0.85f, 0.85f, 0.85f, 1}, {0.42f, 0.45f, 0.5f, 1}}},
    [PATTERN_NOISE] = {paint_noise, 4, {{0.3f, 0.3f, 0.3f, 1}, {0.85f, 0.85f, 0.85f, 1}}},
    [PATTERN_WOOD] = {paint_wood, 9, {{0.82f, 0.63f, 0.4f, 1}, {0.47f, 0.29f, 0.15f, 1}}},
    [PATTERN_MARBLE] = {paint_marble, 2, {{0.95f, 0.94f, 0.92f, 1}, {0.3f, 0.33f, 0.38f, 1}}},
};

static const char *const pattern_names[] = {"checker", "grid", "noise", "wood", "marble", NULL};

static uint8_t *paint(const Recipe *recipe) {
    Painter painter = {.recipe = *recipe};
    shuffle_lattice(&painter);
    size_t size = (size_t)recipe->size;
    uint8_t *pixels = NEW_ARRAY(uint8_t, 4 * size * size);
    const float *first = &recipe->colors[0].r;
    const float *second = &recipe->colors[1].r;
    for (size_t row = 0; row < size; row++) {
        for (size_t column = 0; column < size; column++) {
            float u = ((float)column + 0.5f) / (float)size;
            float v = ((float)row + 0.5f) / (float)size;
            float share = patterns[recipe->pattern].paint(&painter, u, v);
            uint8_t *pixel = pixels + 4 * (row * size + column);
            for (int channel = 0; channel < 4; channel++) {
                pixel[channel] =
                    (uint8_t)(255 * mix(first[channel], second[channel], CLAMP(share, 0, 1)) + 0.5f);
            }
        }
    }
    return pixels;
}

static bool read_colors(JsonReader *reader, const Field *field, json_t *object, void *target) {
    static const Field color = {"color", FIELD_COLOR, 0, .help = "One of the two"};
    json_t *list = json_object_get(object, field->key);
    if (!json_is_array(list) || json_array_size(list) != 2) {
        return json_fail(reader, object, field->key, "expected two colours, as in [\"#ffffff\", [0, 0, 0]]");
    }
    for (size_t i = 0; i < 2; i++) {
        Error cause;
        JsonReader quiet = {.arena = reader->arena, .error = &cause};
        json_t *holder = json_pack("{sO}", color.key, json_array_get(list, i));
        bool is_color = json_read_field(&quiet, &color, holder, (Color *)target + i);
        json_decref(holder);
        if (!is_color) {
            return json_fail(reader, object, field->key, "%s", cause.message);
        }
    }
    return true;
}

static bool finish_recipe(JsonReader *reader, json_t *object, void *target) {
    (void)reader;
    Recipe *recipe = target;
    if (!json_object_get(object, "colors")) {
        memcpy(recipe->colors, patterns[recipe->pattern].colors, sizeof recipe->colors);
    }
    if (recipe->cells == 0) {
        recipe->cells = patterns[recipe->pattern].cells;
    }
    return true;
}

static const Field recipe_fields[] = {
    {"type", FIELD_ENUM, offsetof(Recipe, pattern), .required = true, .choices = pattern_names,
     .help = "The pattern"},
    {"colors", FIELD_CUSTOM, offsetof(Recipe, colors), .read = read_colors,
     .help = "The ground colour, and that of the squares, lines, grain or veins",
     .json_schema =
         "{\"type\":\"array\",\"items\":{\"type\":[\"array\",\"string\"]},\"minItems\":2,\"maxItems\":2}"},
    {"size", FIELD_INT, offsetof(Recipe, size), .range = BETWEEN(2, MAX_SIZE), .help = "Pixels along a side"},
    {"cells", FIELD_INT, offsetof(Recipe, cells), .range = BETWEEN(1, MAX_CELLS),
     .help = "Squares, blotches, rings or veins along a side"},
    {"line_width", FIELD_FLOAT, offsetof(Recipe, line_width), .range = BETWEEN(0, 1),
     .help = "Of a grid's lines, as a share of one cell"},
    {"seed", FIELD_INT64, offsetof(Recipe, seed), .help = "Varies noise, wood and marble"},
    {0},
};

const Schema procedural_texture_schema = {
    "procedural_texture",    recipe_fields,
    sizeof(Recipe),          .defaults = &(Recipe){.size = 256, .line_width = 0.04f, .seed = 1},
    .finish = finish_recipe, .help = "A texture made from a few numbers",
};

// Many bodies may each spell out one recipe. This remembers which image a recipe gave, so that the library's
// copy serves them all; it saves time and changes no result.
static struct { Digest recipe, image; } painted[256];
FORK_SAFE_MUTEX(painted_lock)

static const Asset *find_or_paint(const Recipe *recipe, AssetLibrary *library, Error *error) {
    Digest key = digest_of(recipe, sizeof *recipe);
    uint8_t slot = key.bytes[0];
    pthread_mutex_lock(&painted_lock);
    bool is_known = digest_equal(painted[slot].recipe, key);
    Digest id = painted[slot].image;
    pthread_mutex_unlock(&painted_lock);
    bool is_allowed = recipe->size <= asset_library_limits(library)->world.image_side;
    const Asset *image = is_known && is_allowed && library ? asset_library_find(library, id) : NULL;
    if (image) {
        return image;
    }

    uint8_t *pixels = paint(recipe);
    image = image_asset_create(library, pattern_names[recipe->pattern], recipe->size, recipe->size, pixels,
                               error);
    free(pixels);
    if (image) {
        pthread_mutex_lock(&painted_lock);
        painted[slot].recipe = key;
        painted[slot].image = image->id;
        pthread_mutex_unlock(&painted_lock);
    }
    return image;
}

const Asset *procedural_texture_read(JsonReader *reader, json_t *object, AssetLibrary *library) {
    Recipe recipe;
    if (!json_read(reader, &procedural_texture_schema, object, &recipe)) {
        return NULL;
    }
    const Asset *image = find_or_paint(&recipe, library, reader->error);
    if (!image) {
        json_blame(reader, object, NULL);
        return NULL;
    }
    arena_defer(reader->arena, asset_release_any, image);
    return image;
}
