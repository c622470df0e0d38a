#include "sim/features/generate/noise.h"

#include "sim/math/random.h"

enum {
    MOST_OCTAVES = 12,
    MOST_LAYERS = 16,
    BATCH_POINTS = 256
};

#define X_STRIDE 0x8DA6B343U
#define Y_STRIDE 0xD8163841U
#define Z_STRIDE 0xCB1AB31FU
// Takes signed bytes to gradients that give values of about -1..1.
#define GRADIENT_SCALE (1.8F / 128)

// Finer octaves are dropped, which keeps every cell's number within an int32.
static const float highest_frequency = 1000;

typedef struct Octave {
    uint32_t seed;
    float frequency, weight;
    float shift; // keeps the octaves' lattices, where each is zero, apart
} Octave;

typedef struct Octaves {
    Octave items[MOST_OCTAVES];
    int count;
    bool folds;
} Octaves;

#define KERNEL(name) name##_scalar
#define KERNEL_ATTRIBUTES
#define Floats float
#define Ints int32_t
#define Bits uint32_t
#define CONVERT(value, Type) ((Type)(value))
#include "sim/features/generate/noise_kernel.h"
#undef KERNEL
#undef KERNEL_ATTRIBUTES
#undef Floats
#undef Ints
#undef Bits
#undef CONVERT

#ifdef __x86_64__
#define KERNEL_ATTRIBUTES __attribute__((target("avx2")))
#define VECTOR_BYTES 32
#define HAS_SIMD __builtin_cpu_supports("avx2")
#else
#define KERNEL_ATTRIBUTES
#define VECTOR_BYTES 16
#define HAS_SIMD true
#endif

typedef float Floats __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t Ints __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t Bits __attribute__((vector_size(VECTOR_BYTES)));

#define KERNEL(name) name##_simd
#define CONVERT(value, Type) __builtin_convertvector(value, Type)
#include "sim/features/generate/noise_kernel.h" // NOLINT(readability-duplicate-include)

static Octaves octaves_of(const NoiseLayer *layer) {
    Octaves octaves = {.folds = layer->filter != NOISE_PLAIN};
    Random random = {(uint64_t)layer->seed};
    float frequency = 1 / layer->wavelength;
    float weight = 1;
    float total = 0;
    while (octaves.count < layer->octaves && frequency <= highest_frequency) {
        uint32_t seed = (uint32_t)random_u64(&random);
        octaves.items[octaves.count++] =
            (Octave){seed, frequency, weight, random_between(&random, 0.1F, 0.9F)};
        total += weight;
        frequency *= layer->lacunarity;
        weight *= layer->gain;
    }
    for (int i = 0; i < octaves.count; i++) {
        octaves.items[i].weight /= layer->filter == NOISE_RIDGED ? -total : total;
    }
    return octaves;
}

static float shape_value(const NoiseLayer *layer, float value) {
    value = CLAMP(value, -1.0F, 1.0F);
    if (layer->power > 1) {
        float rise = (value + 1) / 2;
        float raised = rise;
        for (int i = 1; i < layer->power; i++) {
            raised *= rise;
        }
        value = 2 * raised - 1;
    }
    if (layer->terraces > 0) {
        float level = (value + 1) / 2 * (float)layer->terraces;
        float step = floorf(level);
        float riser = CLAMP((level - step - 0.35F) / 0.3F, 0.0F, 1.0F);
        value = (step + riser * riser * (3 - 2 * riser)) / (float)layer->terraces * 2 - 1;
    }
    return MAX(value, layer->floor) * layer->amplitude;
}

static NoisePoints some_points(NoisePoints points, size_t first, size_t most) {
    return (NoisePoints){points.x + first, points.y + first, points.z + first,
                         MIN(points.count - first, most)};
}

static void add_layer(const NoiseLayer *layer, NoisePoints points, bool uses_simd, float *sums) {
    Octaves octaves = octaves_of(layer);
    for (size_t first = 0; first < points.count; first += BATCH_POINTS) {
        NoisePoints batch = some_points(points, first, BATCH_POINTS);
        float values[BATCH_POINTS];
        size_t done = uses_simd ? fractal_simd(&octaves, batch, values) : 0;
        fractal_scalar(&octaves, some_points(batch, done, BATCH_POINTS), values + done);
        for (size_t i = 0; i < batch.count; i++) {
            sums[first + i] += shape_value(layer, values[i]);
        }
    }
}

void noise_add(const NoiseLayer *layer, NoisePoints points, float *sums) {
    add_layer(layer, points, HAS_SIMD, sums);
}

void noise_add_scalar(const NoiseLayer *layer, NoisePoints points, float *sums) {
    add_layer(layer, points, false, sums);
}

static const Field layer_fields[] = {
    {"amplitude", FIELD_FLOAT, offsetof(NoiseLayer, amplitude), .required = true, .range = BETWEEN(0, 1e4),
     .help = "The most metres that it rises or sinks"},
    {"wavelength", FIELD_FLOAT, offsetof(NoiseLayer, wavelength), .required = true,
     .range = BETWEEN(1e-2, 1e6), .help = "Metres across its largest features"},
    {"octaves", FIELD_INT, offsetof(NoiseLayer, octaves), .range = BETWEEN(1, MOST_OCTAVES),
     .help = "Levels of finer detail (4)"},
    {"gain", FIELD_FLOAT, offsetof(NoiseLayer, gain), .range = BETWEEN(0, 1),
     .help = "Each octave's strength against the last (0.5)"},
    {"lacunarity", FIELD_FLOAT, offsetof(NoiseLayer, lacunarity), .range = BETWEEN(1, 8),
     .help = "Each octave's frequency against the last (2)"},
    {"seed", FIELD_INT, offsetof(NoiseLayer, seed),
     .help = "By default the layer's place in its list, from 1"},
    {"filter", FIELD_ENUM, offsetof(NoiseLayer, filter),
     .choices = (const char *const[]){"plain", "ridged", "billow", NULL},
     .help = "Ridged has sharp crests, and billow sharp valleys"},
    {"power", FIELD_INT, offsetof(NoiseLayer, power), .range = BETWEEN(1, 8),
     .help = "Above 1, it widens the lowlands (1)"},
    {"terraces", FIELD_INT, offsetof(NoiseLayer, terraces), .range = BETWEEN(0, 1000),
     .help = "Cuts it into this many steps (0)"},
    {"floor", FIELD_FLOAT, offsetof(NoiseLayer, floor), .range = BETWEEN(-1, 1),
     .help = "Flattens what is below this part of the amplitude (-1)"},
    {"overhangs", FIELD_BOOL, offsetof(NoiseLayer, overhangs),
     .help = "In a terrain: it varies with height too"},
    {0},
};

const Schema noise_layer_schema = {
    "noise", layer_fields, sizeof(NoiseLayer),
    .defaults = &(NoiseLayer){.octaves = 4, .gain = 0.5F, .lacunarity = 2, .power = 1, .floor = -1}};

bool noise_read_layers(JsonReader *reader, const Field *field, json_t *object, void *target) {
    json_t *value = json_object_get(object, field->key);
    size_t count = json_is_array(value) ? json_array_size(value) : 1;
    if (count > MOST_LAYERS) {
        return json_fail(reader, object, field->key, "past the limit of %d layers", MOST_LAYERS);
    }
    if (!json_is_object(value) && !json_expect_objects(reader, object, field->key)) {
        return false;
    }
    NoiseLayer *layers = arena_allocate(reader->arena, count, sizeof *layers);
    *(List *)target = (List){layers, count};
    for (size_t i = 0; i < count; i++) {
        json_t *layer = json_is_array(value) ? json_array_get(value, i) : value;
        if (!json_read(reader, &noise_layer_schema, layer, &layers[i])) {
            return false;
        }
        if (!json_object_get(layer, "seed")) {
            layers[i].seed = (int)i + 1;
        }
    }
    return true;
}
