// Surface nets: a vertex in each cell that the surface crosses, and a quad round each grid edge that it
// crosses. A vertex depends only on its cell, so chunks that are built apart agree to the bit.
#pragma once

#include "sim/features/terrain/field.h"

// Of a grid point, or of the cell whose lowest corner it is. The cells of level n are 2^n of the finest.
typedef struct GridIndex {
    int32_t at[3];
} GridIndex;

// Rounds down, to the cell that is `levels` coarser.
GridIndex grid_coarser(GridIndex index, int levels);
// Goes through every index from 0 up to `side` on each axis, as `number` goes up to its cube.
GridIndex grid_unflatten(int number, int side);
// The index that is `offset` from the first of a chunk of `side` cells.
GridIndex grid_within(GridIndex chunk, int side, GridIndex offset);
// Of the cube of `side` cells from `first`.
Bounds grid_bounds(const DensityField *field, int level, GridIndex first, int side);

// The densities at a cube of grid points.
typedef struct Samples {
    const DensityField *field;
    int level, side;
    GridIndex first;
    float *densities;
    bool has_surface;
} Samples;

Samples samples_take(const DensityField *field, int level, GridIndex first, int side);
void samples_free(Samples *samples);

// For a cell that the surface does not cross, its middle.
Vec3 samples_cell_vertex(const Samples *samples, GridIndex cell);
// If the surface crosses the edge from `point` along `axis`, gives the four cells round the edge,
// anticlockwise as seen from the air.
bool samples_edge_cells(const Samples *samples, GridIndex point, int axis, GridIndex cells[4]);

// Cuts a quad along its shorter diagonal, into one or two triangles, or none if its corners repeat.
// Appends their indices, which are into `vertices`.
typedef ARRAY(uint32_t) IndexList;
void net_add_quad(const Vec3 *vertices, const uint32_t corners[4], IndexList *indices);
