#include "sim/assets/import/triangulate.h"

#include "base/memory.h"

typedef struct Corner {
    double x, y;
    struct Corner *previous, *next; // NULL once it is clipped
    struct Corner *next_concave;
} Corner;

// Twice the area of the triangle, positive if it turns anticlockwise.
static double turn(const Corner *a, const Corner *b, const Corner *c) {
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static bool coincide(const Corner *a, const Corner *b) {
    return a->x == b->x && a->y == b->y;
}

// Views the polygon along the axis nearest to its normal, from the side where it turns anticlockwise.
static void project(const Vec3 *points, uint32_t count, Corner *corners) {
    Vec3 normal = {0};
    for (uint32_t i = 2; i < count; i++) {
        normal =
            vec3_add(normal, vec3_cross(vec3_sub(points[i - 1], points[0]), vec3_sub(points[i], points[0])));
    }
    for (uint32_t i = 0; i < count; i++) {
        Vec3 at = points[i];
        if (fabsf(normal.x) > MAX(fabsf(normal.y), fabsf(normal.z))) {
            corners[i] = (Corner){.x = at.y, .y = normal.x < 0 ? -at.z : at.z};
        } else if (fabsf(normal.y) > fabsf(normal.z)) {
            corners[i] = (Corner){.x = at.z, .y = normal.y < 0 ? -at.x : at.x};
        } else {
            corners[i] = (Corner){.x = at.x, .y = normal.z < 0 ? -at.y : at.y};
        }
        corners[i].previous = &corners[(i + count - 1) % count];
        corners[i].next = &corners[(i + 1) % count];
    }
}

// If any corner lies in the triangle, then one that is not convex does.
static bool is_ear(const Corner *tip, const Corner *concave) {
    const Corner *before = tip->previous;
    const Corner *after = tip->next;
    if (turn(before, tip, after) <= 0) {
        return false;
    }
    for (const Corner *other = concave; other; other = other->next_concave) {
        if (other->next && turn(before, tip, other) >= 0 && turn(tip, after, other) >= 0 &&
            turn(after, before, other) >= 0 && !coincide(other, before) && !coincide(other, tip) &&
            !coincide(other, after)) {
            return false;
        }
    }
    return true;
}

// With no ear left, the flattest corner does least harm.
static Corner *choose_tip(Corner *start, const Corner *concave) {
    Corner *flattest = start;
    Corner *tip = start;
    do {
        if (is_ear(tip, concave)) {
            return tip;
        }
        if (fabs(turn(tip->previous, tip, tip->next)) <
            fabs(turn(flattest->previous, flattest, flattest->next))) {
            flattest = tip;
        }
        tip = tip->next;
    } while (tip != start);
    return flattest;
}

void triangulate(const Vec3 *corners, uint32_t count, uint32_t *indices) {
    if (count == 3) {
        for (uint32_t i = 0; i < 3; i++) {
            indices[i] = i;
        }
        return;
    }
    Corner *ring = NEW_ARRAY(Corner, count);
    project(corners, count, ring);
    Corner *concave = NULL;
    for (Corner *corner = ring; corner < ring + count; corner++) {
        if (turn(corner->previous, corner, corner->next) <= 0) {
            corner->next_concave = concave;
            concave = corner;
        }
    }
    // Starting at the second corner makes a convex polygon a fan about its first, as other programs draw it.
    Corner *start = ring + 1;
    for (uint32_t left = count; left >= 3; left--) {
        Corner *tip = choose_tip(start, concave);
        *indices++ = (uint32_t)(tip->previous - ring);
        *indices++ = (uint32_t)(tip - ring);
        *indices++ = (uint32_t)(tip->next - ring);
        start = tip->previous->next = tip->next;
        start->previous = tip->previous;
        tip->next = tip->previous = NULL;
    }
    free(ring);
}
