#include "sim/assets/convex_parts.h"

#include "sim/assets/hulls.h"

#define TOLERATED_BULGE 1.05 // the volume of a convex part's hull, over its own

enum {
    MOST_PARTS = 1024
};

static Vec3 corner(const Model *model, size_t index) {
    return model->vertices[model->indices[index]].position;
}

// Adding zero makes -0 and 0 alike.
static Hash hash_edge(Vec3 from, Vec3 to) {
    Vec3 ends[] = {vec3_add(from, vec3_make(0, 0, 0)), vec3_add(to, vec3_make(0, 0, 0))};
    return hash_bytes(0, ends, sizeof ends);
}

// A surface is closed once each edge has been run in both directions, when their hashes cancel. Parts often
// touch, so the vertices that they share say nothing. Gives the index after the part, or 0 if it stays open.
static size_t end_of_part(const Model *model, size_t first) {
    Hash balance = 0;
    for (size_t face = first; face < model->index_count; face += 3) {
        for (size_t i = 0; i < 3; i++) {
            Vec3 from = corner(model, face + i);
            Vec3 to = corner(model, face + (i + 1) % 3);
            balance += hash_edge(from, to) - hash_edge(to, from);
        }
        if (balance == 0 && face >= first + 9) {
            return face + 3;
        }
    }
    return 0;
}

static bool add_if_convex(const Model *model, size_t first, size_t end, ConvexHullList *hulls) {
    Vec3 *points = NEW_ARRAY(Vec3, end - first);
    for (size_t i = first; i < end; i++) {
        points[i - first] = corner(model, i);
    }
    double volume = 0;
    for (const Vec3 *face = points; face < points + (end - first); face += 3) {
        Vec3 cross = vec3_cross(vec3_sub(face[1], face[0]), vec3_sub(face[2], face[0]));
        volume += vec3_dot(vec3_sub(face[0], points[0]), cross) / 6.0;
    }
    ARRAY_PUSH(hulls, convex_hull_create(points, end - first, HULL_MAX_POINTS));
    free(points);
    return convex_hull_volume(&hulls->items[hulls->count - 1]) <= TOLERATED_BULGE * fabs(volume);
}

ModelParts model_convex_parts(const Model *model, ConvexHullList *hulls) {
    size_t end = model->primitive == MODEL_TRIANGLES ? end_of_part(model, 0) : 0;
    if (end == 0 || end == model->index_count) {
        return PARTS_ONE;
    }
    ConvexHullList parts = {0};
    bool are_convex = true;
    for (size_t first = 0; first < model->index_count && are_convex; first = end) {
        end = end_of_part(model, first);
        are_convex = end > 0 && parts.count < MOST_PARTS && add_if_convex(model, first, end, &parts);
    }
    for (size_t i = 0; i < parts.count; i++) {
        if (are_convex && hulls) {
            ARRAY_PUSH(hulls, parts.items[i]);
        } else {
            convex_hull_free(&parts.items[i]);
        }
    }
    ARRAY_FREE(&parts);
    return are_convex ? PARTS_CONVEX : PARTS_OTHER;
}
