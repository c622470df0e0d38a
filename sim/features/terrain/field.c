#include "sim/features/terrain/field.h"

#include "sim/math/bounds.h"

enum {
    BATCH_POINTS = 256
};

void field_measure(DensityField *field) {
    const NoiseLayer *layers = field->layers.items;
    float relief = 0;
    for (size_t i = 0; i < field->layers.count; i++) {
        relief += layers[i].amplitude;
    }
    float margin = 2 * field->cell;
    field->highest = relief + margin;
    field->lowest = -relief - (field->caves.width > 0 ? field->caves.depth : 0) - 2 * margin;
    if (field->radius > 0) {
        float reach = field->radius + field->highest;
        field->bounds = (Bounds){{-reach, -reach, -reach}, {reach, reach, reach}};
    } else {
        field->bounds = (Bounds){{-field->size[0] / 2, -field->size[1] / 2, field->lowest},
                                 {field->size[0] / 2, field->size[1] / 2, field->highest}};
    }
}

Hash field_hash(const DensityField *field) {
    const Caves *caves = &field->caves;
    double own[] = {field->radius, field->size[0],    field->size[1], field->cell,
                    caves->width,  caves->wavelength, caves->depth,   caves->seed};
    Hash hash = hash_bytes(0, own, sizeof own);
    for (size_t i = 0; i < field->layers.count; i++) {
        const NoiseLayer *layer = (const NoiseLayer *)field->layers.items + i;
        double numbers[] = {layer->amplitude,  layer->wavelength, layer->octaves,  layer->gain,
                            layer->lacunarity, layer->seed,       layer->filter,   layer->power,
                            layer->terraces,   layer->floor,      layer->overhangs};
        hash = hash_bytes(hash, numbers, sizeof numbers);
    }
    return hash;
}

float field_height(const DensityField *field, Vec3 point) {
    return field->radius > 0 ? vec3_length(point) - field->radius : point.z;
}

Vec3 field_up(const DensityField *field, Vec3 point) {
    float distance = field->radius > 0 ? vec3_length(point) : 0;
    return distance > 0 ? vec3_scale(point, 1 / distance) : vec3_make(0, 0, 1);
}

typedef struct Coordinates {
    float x[BATCH_POINTS], y[BATCH_POINTS], z[BATCH_POINTS];
} Coordinates;

static void set_coordinates(Coordinates *coordinates, size_t index, Vec3 point) {
    coordinates->x[index] = point.x;
    coordinates->y[index] = point.y;
    coordinates->z[index] = point.z;
}

// Tunnels run where two noises are both near zero, and close toward their depth.
static void carve_caves(const Caves *caves, NoisePoints points, float *densities) {
    float first[BATCH_POINTS] = {0};
    float second[BATCH_POINTS] = {0};
    NoiseLayer layer = *(const NoiseLayer *)noise_layer_schema.defaults;
    // At this amplitude the noise changes by about one for each metre.
    layer.amplitude = caves->wavelength * 0.8F;
    layer.wavelength = caves->wavelength;
    layer.octaves = 2;
    layer.seed = caves->seed;
    noise_add(&layer, points, first);
    layer.seed = ~caves->seed;
    noise_add(&layer, points, second);
    for (size_t i = 0; i < points.count; i++) {
        float from_tunnel = sqrtf(first[i] * first[i] + second[i] * second[i]) - caves->width / 2;
        densities[i] = MIN(densities[i], MAX(from_tunnel, densities[i] - caves->depth));
    }
}

static void sample_batch(const DensityField *field, const Vec3 *points, size_t count, float *densities) {
    Coordinates own;
    Coordinates ground; // straight above or below, at height 0
    for (size_t i = 0; i < count; i++) {
        Vec3 point = points[i];
        set_coordinates(&own, i, point);
        set_coordinates(&ground, i,
                        field->radius > 0 ? vec3_scale(field_up(field, point), field->radius)
                                          : vec3_make(point.x, point.y, 0));
        densities[i] = -field_height(field, point);
    }
    const NoiseLayer *layers = field->layers.items;
    for (size_t i = 0; i < field->layers.count; i++) {
        const Coordinates *at = layers[i].overhangs ? &own : &ground;
        noise_add(&layers[i], (NoisePoints){at->x, at->y, at->z, count}, densities);
    }
    if (field->caves.width > 0) {
        carve_caves(&field->caves, (NoisePoints){own.x, own.y, own.z, count}, densities);
    }
    for (size_t i = 0; field->radius == 0 && i < count; i++) {
        float to_side = MIN(field->size[0] / 2 - fabsf(points[i].x), field->size[1] / 2 - fabsf(points[i].y));
        densities[i] = MIN(densities[i], MIN(to_side, points[i].z - field->lowest));
    }
}

void field_sample(const DensityField *field, const Vec3 *points, size_t count, float *densities) {
    for (size_t first = 0; first < count; first += BATCH_POINTS) {
        sample_batch(field, points + first, MIN(count - first, BATCH_POINTS), densities + first);
    }
}

bool field_may_have_surface(const DensityField *field, Bounds box) {
    if (field->radius == 0) {
        return bounds_overlap(box, field->bounds);
    }
    Vec3 nearest = bounds_nearest(box, vec3_make(0, 0, 0));
    Vec3 furthest = {MAX(-box.min.x, box.max.x), MAX(-box.min.y, box.max.y), MAX(-box.min.z, box.max.z)};
    return field_height(field, nearest) <= field->highest && field_height(field, furthest) >= field->lowest;
}
