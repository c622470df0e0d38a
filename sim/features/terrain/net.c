#include "sim/features/terrain/net.h"

GridIndex grid_coarser(GridIndex index, int levels) {
    return (GridIndex){{index.at[0] >> levels, index.at[1] >> levels, index.at[2] >> levels}};
}

static GridIndex grid_offset(GridIndex index, int axis, int32_t amount) {
    index.at[axis] += amount;
    return index;
}

GridIndex grid_unflatten(int number, int side) {
    return (GridIndex){{number % side, number / side % side, number / side / side}};
}

static Vec3 grid_point(const DensityField *field, int level, GridIndex index) {
    // Counting in the finest cells gives a point the same bits at every level.
    int32_t finest = 1 << level;
    return vec3_scale(vec3_make((float)(index.at[0] * finest), (float)(index.at[1] * finest),
                                (float)(index.at[2] * finest)),
                      field->cell);
}

static GridIndex grid_add(GridIndex a, GridIndex b) {
    return (GridIndex){{a.at[0] + b.at[0], a.at[1] + b.at[1], a.at[2] + b.at[2]}};
}

GridIndex grid_within(GridIndex chunk, int side, GridIndex offset) {
    return grid_add((GridIndex){{chunk.at[0] * side, chunk.at[1] * side, chunk.at[2] * side}}, offset);
}

Bounds grid_bounds(const DensityField *field, int level, GridIndex first, int side) {
    return (Bounds){grid_point(field, level, first),
                    grid_point(field, level, grid_add(first, (GridIndex){{side, side, side}}))};
}

Samples samples_take(const DensityField *field, int level, GridIndex first, int side) {
    int count = side * side * side;
    Samples samples = {field, level, side, first, NEW_ARRAY(float, (size_t)count)};
    Vec3 *points = NEW_ARRAY(Vec3, (size_t)count);
    Vec3 *next = points;
    for (int z = 0; z < side; z++) {
        for (int y = 0; y < side; y++) {
            for (int x = 0; x < side; x++) {
                *next++ = grid_point(field, level, grid_add(first, (GridIndex){{x, y, z}}));
            }
        }
    }
    field_sample(field, points, (size_t)count, samples.densities);
    free(points);
    for (int i = 1; i < count; i++) {
        samples.has_surface |= (samples.densities[i] > 0) != (samples.densities[0] > 0);
    }
    return samples;
}

void samples_free(Samples *samples) {
    free(samples->densities);
}

static float density_at(const Samples *samples, GridIndex point) {
    const int32_t *first = samples->first.at;
    return samples
        ->densities[((point.at[2] - first[2]) * samples->side + point.at[1] - first[1]) * samples->side +
                    point.at[0] - first[0]];
}

Vec3 samples_cell_vertex(const Samples *samples, GridIndex cell) {
    float sum[] = {0, 0, 0};
    float crossings = 0;
    for (int edge = 0; edge < 8 * 3; edge++) {
        GridIndex corner = grid_unflatten(edge / 3, 2);
        int axis = edge % 3;
        if (corner.at[axis] == 1) {
            continue;
        }
        float from = density_at(samples, grid_add(cell, corner));
        float to = density_at(samples, grid_offset(grid_add(cell, corner), axis, 1));
        if ((from > 0) != (to > 0)) {
            for (int i = 0; i < 3; i++) {
                sum[i] += i == axis ? from / (from - to) : (float)corner.at[i];
            }
            crossings++;
        }
    }
    Vec3 within = crossings > 0 ? vec3_scale(vec3_make(sum[0], sum[1], sum[2]), 1 / crossings)
                                : vec3_make(0.5F, 0.5F, 0.5F);
    return vec3_add(grid_point(samples->field, samples->level, cell),
                    vec3_scale(within, samples->field->cell * (float)(1 << samples->level)));
}

bool samples_edge_cells(const Samples *samples, GridIndex point, int axis, GridIndex cells[4]) {
    bool starts_inside = density_at(samples, point) > 0;
    if (starts_inside == (density_at(samples, grid_offset(point, axis, 1)) > 0)) {
        return false;
    }
    int across = (axis + (starts_inside ? 1 : 2)) % 3;
    int along = 3 - axis - across;
    cells[0] = point;
    cells[1] = grid_offset(point, across, -1);
    cells[2] = grid_offset(cells[1], along, -1);
    cells[3] = grid_offset(point, along, -1);
    return true;
}

void net_add_quad(const Vec3 *vertices, const uint32_t corners[4], IndexList *indices) {
    float first_diagonal = vec3_length(vec3_sub(vertices[corners[0]], vertices[corners[2]]));
    float second_diagonal = vec3_length(vec3_sub(vertices[corners[1]], vertices[corners[3]]));
    for (int start = first_diagonal <= second_diagonal ? 0 : 1; start < 4; start += 2) {
        uint32_t a = corners[start];
        uint32_t b = corners[(start + 1) % 4];
        uint32_t c = corners[(start + 2) % 4];
        if (a != b && b != c && c != a) {
            ARRAY_PUSH(indices, a);
            ARRAY_PUSH(indices, b);
            ARRAY_PUSH(indices, c);
        }
    }
}
