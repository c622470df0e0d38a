// Cuts the model by planes along its axes, always the piece whose hull fits worst, where that helps most. The
// misfit of a piece is the gap between its surface and its hull, along the surface's normals, summed over its
// area: roughly the volume that the hull adds. That needs no closed surface, so it serves scans with holes
// too.
#include "sim/assets/decompose.h"

#include "sim/math/bounds.h"

#define TOLERATED_MISFIT 0.01  // of one piece, as a share of the volume of the whole model's hull
#define SHEET_THICKNESS 0.005f // as a share of the model's diagonal

enum {
    MOST_PIECES = 32,
    MOST_POINTS = 64,
    TRIAL_POINTS = 40,
    TRIAL_TRIANGLES = 600,
    EVEN_CUTS = 5
};

typedef struct Triangle {
    Vec3 corners[3];
    float weight; // how many of its like it stands for in a sample
} Triangle;

typedef ARRAY(Triangle) TriangleSoup;

typedef struct Piece {
    TriangleSoup surface;
    Bounds cell;
    double misfit;
} Piece;

typedef struct Cut {
    int axis;
    float at;
} Cut;

static float *along(Vec3 *v, int axis) {
    return axis == 0 ? &v->x : axis == 1 ? &v->y : &v->z;
}

static float coordinate(Vec3 v, int axis) {
    return *along(&v, axis);
}

// Twice its area, along its normal.
static Vec3 triangle_cross(const Vec3 corners[3]) {
    return vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]));
}

// Zero for a sliver, whose normal is mostly rounding.
static Vec3 trusted_normal(const Vec3 corners[3]) {
    Vec3 cross = triangle_cross(corners);
    float size =
        MAX(vec3_length(vec3_sub(corners[1], corners[0])), vec3_length(vec3_sub(corners[2], corners[0])));
    return vec3_length(cross) > 1e-4f * size * size ? vec3_normalize(cross) : vec3_make(0, 0, 0);
}

// Adds the part of the triangle on one side of the cut: below it if `sign` is -1, above if 1.
static void clip_triangle(const Triangle *triangle, Cut cut, float sign, TriangleSoup *surface) {
    Vec3 kept[4];
    int count = 0;
    bool reaches_side = false;
    bool lies_in_cut = true;
    for (int i = 0; i < 3; i++) {
        Vec3 from = triangle->corners[i];
        Vec3 to = triangle->corners[(i + 1) % 3];
        float from_height = sign * (coordinate(from, cut.axis) - cut.at);
        float to_height = sign * (coordinate(to, cut.axis) - cut.at);
        reaches_side |= from_height > 0;
        lies_in_cut &= from_height == 0;
        if (from_height >= 0) {
            kept[count++] = from;
        }
        if ((from_height > 0 && to_height < 0) || (from_height < 0 && to_height > 0)) {
            kept[count] = vec3_lerp(from, to, from_height / (from_height - to_height));
            *along(&kept[count++], cut.axis) = cut.at;
        }
    }
    // A face in the cut belongs with the solid behind it.
    if (reaches_side || (lies_in_cut && sign * coordinate(triangle_cross(triangle->corners), cut.axis) < 0)) {
        for (int i = 2; i < count; i++) {
            ARRAY_PUSH(surface, (Triangle){{kept[0], kept[i - 1], kept[i]}, triangle->weight});
        }
    }
}

static TriangleSoup surface_clip(const TriangleSoup *surface, Cut cut, float sign) {
    TriangleSoup part = {0};
    for (size_t i = 0; i < surface->count; i++) {
        clip_triangle(&surface->items[i], cut, sign, &part);
    }
    return part;
}

// About TRIAL_TRIANGLES of them, spread evenly by area.
static TriangleSoup surface_sample(const TriangleSoup *surface) {
    double total = 0;
    for (size_t i = 0; i < surface->count && surface->count > TRIAL_TRIANGLES; i++) {
        total += vec3_length(triangle_cross(surface->items[i].corners));
    }
    TriangleSoup sample = {0};
    double share = total / TRIAL_TRIANGLES;
    double owed = 0;
    for (size_t i = 0; i < surface->count; i++) {
        Triangle triangle = surface->items[i];
        double area = vec3_length(triangle_cross(triangle.corners));
        owed += MIN(area, share);
        if (owed >= share && area > 0) {
            owed -= share;
            triangle.weight = (float)MAX(share / area, 1);
            ARRAY_PUSH(&sample, triangle);
        }
    }
    return sample;
}

static ConvexHull surface_hull(const TriangleSoup *surface, const Vec3 *more, size_t more_count,
                               size_t most_points) {
    size_t count = 3 * surface->count;
    Vec3 *points = NEW_ARRAY(Vec3, count + more_count);
    for (size_t i = 0; i < count + more_count; i++) {
        points[i] = i < count ? surface->items[i / 3].corners[i % 3] : more[i - count];
    }
    ConvexHull hull = convex_hull_create(points, count + more_count, most_points);
    free(points);
    return hull;
}

// `worst` may be NULL, and receives the triangle that adds most.
static double surface_misfit(const TriangleSoup *surface, const Triangle **worst) {
    ConvexHull hull = surface_hull(surface, NULL, 0, TRIAL_POINTS);
    size_t face_count = hull.indices.count / 3;
    Vec3 normals[2 * TRIAL_POINTS];
    Vec3 anchors[2 * TRIAL_POINTS];
    for (size_t i = 0; i < face_count; i++) {
        const uint32_t *face = hull.indices.items + 3 * i;
        const Vec3 *points = hull.points.items;
        anchors[i] = points[face[0]];
        normals[i] = trusted_normal((Vec3[]){points[face[0]], points[face[1]], points[face[2]]});
    }
    double total = 0;
    double most = 0;
    for (const Triangle *triangle = surface->items; triangle < surface->items + surface->count; triangle++) {
        const Vec3 *corners = triangle->corners;
        Vec3 middle = vec3_scale(vec3_add(vec3_add(corners[0], corners[1]), corners[2]), 1.0f / 3);
        Vec3 cross = triangle_cross(corners);
        Vec3 normal = vec3_normalize(cross);
        float gap = INFINITY;
        for (size_t i = 0; i < face_count; i++) {
            float approach = vec3_dot(normals[i], normal);
            if (approach > 0.01f) {
                gap = MIN(gap, vec3_dot(normals[i], vec3_sub(anchors[i], middle)) / approach);
            }
        }
        double added = gap > 0 && isfinite(gap) ? 0.5 * gap * vec3_length(cross) * triangle->weight : 0;
        total += added;
        if (worst && added > most) {
            most = added;
            *worst = triangle;
        }
    }
    convex_hull_free(&hull);
    return total;
}

// Infinite if the cut leaves one side empty.
static double misfit_after(const TriangleSoup *surface, Cut cut) {
    TriangleSoup below = surface_clip(surface, cut, -1);
    TriangleSoup above = surface_clip(surface, cut, 1);
    double misfit =
        below.count && above.count ? surface_misfit(&below, NULL) + surface_misfit(&above, NULL) : INFINITY;
    ARRAY_FREE(&below);
    ARRAY_FREE(&above);
    return misfit;
}

static Bounds surface_bounds(const TriangleSoup *surface) {
    Bounds bounds = bounds_empty();
    for (size_t i = 0; i < 3 * surface->count; i++) {
        bounds = bounds_add_point(bounds, surface->items[i / 3].corners[i % 3]);
    }
    return bounds;
}

// Tries even steps, and the corners of the worst face, which find the inner edges of machined parts exactly.
static bool choose_cut(const TriangleSoup *sample, Cut *best) {
    const Triangle *worst = sample->items;
    surface_misfit(sample, &worst);
    Bounds bounds = surface_bounds(sample);
    double least = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        for (int i = 0; i < 3 + EVEN_CUTS; i++) {
            Vec3 through = i < 3 ? worst->corners[i]
                                 : vec3_lerp(bounds.min, bounds.max, (float)(i - 2) / (EVEN_CUTS + 1));
            Cut cut = {axis, coordinate(through, axis)};
            bool is_inside = cut.at > coordinate(bounds.min, axis) && cut.at < coordinate(bounds.max, axis);
            double misfit = is_inside ? misfit_after(sample, cut) : INFINITY;
            if (misfit < least) {
                least = misfit;
                *best = cut;
            }
        }
    }
    return isfinite(least);
}

static Piece piece_create(const TriangleSoup *surface, Bounds cell, Cut cut, float sign) {
    Piece piece = {.surface = surface_clip(surface, cut, sign), .cell = cell};
    *along(sign < 0 ? &piece.cell.max : &piece.cell.min, cut.axis) = cut.at;
    TriangleSoup sample = surface_sample(&piece.surface);
    piece.misfit = surface_misfit(&sample, NULL);
    ARRAY_FREE(&sample);
    return piece;
}

// Leaves one half in `piece` and the other in `rest`.
static bool piece_split(Piece *piece, Piece *rest) {
    TriangleSoup sample = surface_sample(&piece->surface);
    Cut cut = {0};
    bool found = choose_cut(&sample, &cut);
    ARRAY_FREE(&sample);
    if (!found) {
        piece->misfit = 0;
        return false;
    }
    Piece whole = *piece;
    *piece = piece_create(&whole.surface, whole.cell, cut, -1);
    *rest = piece_create(&whole.surface, whole.cell, cut, 1);
    ARRAY_FREE(&whole.surface);
    return true;
}

// Counts the faces that a ray along the axis leaves through, less those that it enters by.
static int winding_along(const TriangleSoup *surface, Vec3 point, int axis) {
    int winding = 0;
    for (const Triangle *triangle = surface->items; triangle < surface->items + surface->count; triangle++) {
        Vec3 offsets[3];
        for (int i = 0; i < 3; i++) {
            offsets[i] = vec3_sub(triangle->corners[i], point);
        }
        int turns = 0;
        float depth = 0;
        for (int i = 0; i < 3; i++) {
            float share = coordinate(vec3_cross(offsets[(i + 1) % 3], offsets[(i + 2) % 3]), axis);
            turns += (share > 0) - (share < 0);
            depth += fabsf(share) * coordinate(offsets[i], axis);
        }
        winding += depth > 0 ? turns / 3 : 0;
    }
    return winding;
}

// A flat piece of an open surface could neither collide nor weigh anything, so it is given a back.
static ConvexHull thicken(ConvexHull flat, const TriangleSoup *surface, float thickness) {
    Vec3 largest = {0};
    for (size_t i = 0; i < surface->count; i++) {
        Vec3 cross = triangle_cross(surface->items[i].corners);
        largest = vec3_length(cross) > vec3_length(largest) ? cross : largest;
    }
    for (size_t i = 0; i < flat.points.count; i++) {
        flat.points.items[i] = vec3_sub(flat.points.items[i], vec3_scale(vec3_normalize(largest), thickness));
    }
    ConvexHull thick = surface_hull(surface, flat.points.items, flat.points.count, MOST_POINTS);
    convex_hull_free(&flat);
    return thick;
}

// Where three cuts meet inside the solid, no face marks the corner of a piece.
static ConvexHull piece_hull(const Piece *piece, const TriangleSoup *whole, float sheet_thickness) {
    const Vec3 nudge = {0.00113f, 0.00071f, 0.00157f}; // inwards, and off any edge that the ray might graze
    Vec3 corners[8];
    size_t count = 0;
    for (int i = 0; i < 8; i++) {
        Vec3 corner = bounds_corner(piece->cell, i);
        Vec3 probe = vec3_add(corner, vec3_multiply(vec3_sub(bounds_middle(piece->cell), corner), nudge));
        int votes = 0;
        for (int axis = 0; axis < 3; axis++) {
            votes += winding_along(whole, probe, axis) > 0;
        }
        if (votes >= 2) {
            corners[count++] = corner;
        }
    }
    ConvexHull hull = surface_hull(&piece->surface, corners, count, MOST_POINTS);
    return hull.indices.count > 0 ? hull : thicken(hull, &piece->surface, sheet_thickness);
}

// With its faces turned outwards, if it was inside out.
static TriangleSoup surface_of_model(const Model *model) {
    TriangleSoup surface = {0};
    Vec3 middle = bounds_middle(model->bounds);
    double volume = 0;
    for (const uint32_t *face = model->indices; face < model->indices + model->index_count; face += 3) {
        const ModelVertex *vertices = model->vertices;
        Triangle triangle = {
            {vertices[face[0]].position, vertices[face[1]].position, vertices[face[2]].position}, 1};
        volume += vec3_dot(vec3_sub(triangle.corners[0], middle), triangle_cross(triangle.corners));
        ARRAY_PUSH(&surface, triangle);
    }
    for (size_t i = 0; i < surface.count && volume < 0; i++) {
        Triangle old = surface.items[i];
        surface.items[i] = (Triangle){{old.corners[2], old.corners[1], old.corners[0]}, 1};
    }
    return surface;
}

void decompose(const Model *model, ConvexHullList *hulls) {
    if (model->primitive != MODEL_TRIANGLES) {
        return;
    }
    TriangleSoup whole = surface_of_model(model);
    ConvexHull outline = surface_hull(&whole, NULL, 0, MOST_POINTS);
    double tolerance = TOLERATED_MISFIT * convex_hull_volume(&outline);
    Piece pieces[MOST_PIECES] = {piece_create(&whole, model->bounds, (Cut){0, -INFINITY}, 1)};
    pieces[0].cell = model->bounds;
    size_t count = 1;
    while (count < MOST_PIECES) {
        Piece *worst = pieces;
        for (size_t i = 1; i < count; i++) {
            worst = pieces[i].misfit > worst->misfit ? &pieces[i] : worst;
        }
        if (!(worst->misfit > tolerance && tolerance > 0)) {
            break;
        }
        count += piece_split(worst, &pieces[count]);
    }
    float sheet_thickness = SHEET_THICKNESS * vec3_length(vec3_sub(model->bounds.max, model->bounds.min));
    for (size_t i = 0; i < count; i++) {
        if (count > 1 || outline.indices.count == 0) {
            ARRAY_PUSH(hulls, piece_hull(&pieces[i], &whole, sheet_thickness));
        }
        ARRAY_FREE(&pieces[i].surface);
    }
    convex_hull_free(&outline);
    ARRAY_FREE(&whole);
}
