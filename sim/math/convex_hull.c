#include "sim/math/convex_hull.h"

#include "sim/math/bounds.h"

// Triple products of differences stay within 64 bits.
#define GRID_STEPS 1048575.0
// Rounding to the grid puts the points of a flat face up to this many steps off it.
#define FLATNESS 2.0

typedef struct GridVector {
    int64_t x, y, z;
} GridVector;

typedef struct Point {
    GridVector at;
    Vec3 original;
    struct Point *next; // outside the same face
    uint32_t number;    // in the result, from 1
} Point;

typedef struct Face {
    Point *corners[3];
    GridVector normal;
    double steps_per_height, metres_per_height;
    Point *outside;
    Point *furthest;
    double furthest_metres;
} Face;

typedef ARRAY(Face) FaceList;

typedef struct Builder {
    Point *points;
    size_t count;
    double step[3]; // in metres
    FaceList faces;
} Builder;

static GridVector grid_sub(GridVector a, GridVector b) {
    return (GridVector){a.x - b.x, a.y - b.y, a.z - b.z};
}

static GridVector grid_cross(GridVector a, GridVector b) {
    return (GridVector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static int64_t grid_dot(GridVector a, GridVector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static double length_of(double x, double y, double z) {
    return sqrt(x * x + y * y + z * z);
}

static double grid_length(GridVector v) {
    return length_of((double)v.x, (double)v.y, (double)v.z);
}

static int compare_points(const void *left, const void *right) {
    const float *a = &((const Point *)left)->original.x;
    const float *b = &((const Point *)right)->original.x;
    for (int axis = 0; axis < 3; axis++) {
        if (a[axis] != b[axis]) {
            return a[axis] < b[axis] ? -1 : 1;
        }
    }
    return 0;
}

static void snap_points(Builder *builder, const Vec3 *points) {
    Bounds bounds = bounds_empty();
    for (size_t i = 0; i < builder->count; i++) {
        bounds = bounds_add_point(bounds, points[i]);
    }
    double low[] = {bounds.min.x, bounds.min.y, bounds.min.z};
    double size[] = {bounds.max.x - low[0], bounds.max.y - low[1], bounds.max.z - low[2]};
    for (int axis = 0; axis < 3; axis++) {
        builder->step[axis] = size[axis] > 0 ? size[axis] / GRID_STEPS : 1;
    }
    for (size_t i = 0; i < builder->count; i++) {
        builder->points[i].original = points[i];
        builder->points[i].at = (GridVector){(int64_t)((points[i].x - low[0]) / builder->step[0] + 0.5),
                                             (int64_t)((points[i].y - low[1]) / builder->step[1] + 0.5),
                                             (int64_t)((points[i].z - low[2]) / builder->step[2] + 0.5)};
    }
    qsort(builder->points, builder->count, sizeof(Point), compare_points);
}

static Face face_make(const Builder *builder, Point *a, Point *b, Point *c) {
    GridVector normal = grid_cross(grid_sub(b->at, a->at), grid_sub(c->at, a->at));
    const double *step = builder->step;
    double in_metres =
        length_of((double)normal.x / step[0], (double)normal.y / step[1], (double)normal.z / step[2]);
    return (Face){.corners = {a, b, c},
                  .normal = normal,
                  .steps_per_height = 1 / grid_length(normal),
                  .metres_per_height = 1 / in_metres};
}

static int64_t face_height(const Face *face, const Point *point) {
    return grid_dot(face->normal, grid_sub(point->at, face->corners[0]->at));
}

// Gives the point to the first face from `first_face` on that it lies outside, if there is one.
static void assign(Builder *builder, Point *point, size_t first_face) {
    for (Face *face = builder->faces.items + first_face; face < builder->faces.items + builder->faces.count;
         face++) {
        double height = (double)face_height(face, point);
        if (height * face->steps_per_height > FLATNESS) {
            point->next = face->outside;
            face->outside = point;
            if (height * face->metres_per_height > face->furthest_metres) {
                face->furthest = point;
                face->furthest_metres = height * face->metres_per_height;
            }
            return;
        }
    }
}

static bool has_edge(const FaceList *faces, const Point *from, const Point *to) {
    for (size_t i = 0; i < faces->count; i++) {
        for (int k = 0; k < 3; k++) {
            if (faces->items[i].corners[k] == from && faces->items[i].corners[(k + 1) % 3] == to) {
                return true;
            }
        }
    }
    return false;
}

// Replaces the faces that `apex` can see by a cone from their rim.
static void add_apex(Builder *builder, Point *apex) {
    FaceList seen = {0};
    size_t kept = 0;
    for (size_t i = 0; i < builder->faces.count; i++) {
        if (face_height(&builder->faces.items[i], apex) > 0) {
            ARRAY_PUSH(&seen, builder->faces.items[i]);
        } else {
            builder->faces.items[kept++] = builder->faces.items[i];
        }
    }
    builder->faces.count = kept;
    for (size_t i = 0; i < 3 * seen.count; i++) {
        Point *from = seen.items[i / 3].corners[i % 3];
        Point *to = seen.items[i / 3].corners[(i + 1) % 3];
        if (!has_edge(&seen, to, from)) {
            ARRAY_PUSH(&builder->faces, face_make(builder, from, to, apex));
        }
    }
    for (size_t i = 0; i < seen.count; i++) {
        for (Point *point = seen.items[i].outside, *next; point; point = next) {
            next = point->next;
            assign(builder, point, kept);
        }
    }
    ARRAY_FREE(&seen);
}

static Point *next_apex(const Builder *builder) {
    const Face *best = &builder->faces.items[0];
    for (size_t i = 1; i < builder->faces.count; i++) {
        if (builder->faces.items[i].furthest_metres > best->furthest_metres) {
            best = &builder->faces.items[i];
        }
    }
    return best->furthest;
}

// In grid steps, from the point, line or plane through the `known` first corners.
static double distance_from(Point *const *corners, int known, const Point *point) {
    GridVector offset = grid_sub(point->at, corners[0]->at);
    if (known == 1) {
        return grid_length(offset);
    }
    GridVector edge = grid_sub(corners[1]->at, corners[0]->at);
    if (known == 2) {
        return grid_length(grid_cross(edge, offset)) / grid_length(edge);
    }
    GridVector normal = grid_cross(edge, grid_sub(corners[2]->at, corners[0]->at));
    return fabs((double)grid_dot(normal, offset)) / grid_length(normal);
}

// Finds up to four corners of a large tetrahedron, and returns how many there are.
static int find_simplex(const Builder *builder, Point *corners[4]) {
    corners[0] = &builder->points[0];
    for (int known = 1; known < 4; known++) {
        double best = FLATNESS;
        corners[known] = NULL;
        for (size_t i = 0; i < builder->count; i++) {
            double distance = distance_from(corners, known, &builder->points[i]);
            if (distance > best) {
                best = distance;
                corners[known] = &builder->points[i];
            }
        }
        if (!corners[known]) {
            return known;
        }
    }
    return 4;
}

// A point well off the plane of flat input. The hull is then a pyramid, whose base has the corners that are
// wanted.
static Point point_above(const Builder *builder, Point *const corners[3]) {
    GridVector normal = face_make(builder, corners[0], corners[1], corners[2]).normal;
    Point above = *corners[0];
    int64_t *along = &above.at.z;
    if (llabs(normal.x) > llabs(normal.z) || llabs(normal.y) > llabs(normal.z)) {
        along = llabs(normal.x) > llabs(normal.y) ? &above.at.x : &above.at.y;
    }
    *along = (double)*along < GRID_STEPS / 2 ? (int64_t)GRID_STEPS : 0;
    return above;
}

static void grow(Builder *builder, Point *const corners[4], size_t most_points) {
    ARRAY_PUSH(&builder->faces, face_make(builder, corners[0], corners[1], corners[2]));
    ARRAY_PUSH(&builder->faces, face_make(builder, corners[2], corners[1], corners[0]));
    add_apex(builder, corners[3]);
    for (size_t i = 0; i < builder->count; i++) {
        assign(builder, &builder->points[i], 0);
    }
    // A closed surface of triangles with n corners has 2n - 4 of them.
    for (Point *apex; builder->faces.count < 2 * most_points - 4 && (apex = next_apex(builder));) {
        add_apex(builder, apex);
    }
}

static void collect(const Builder *builder, const Point *false_apex, ConvexHull *hull) {
    for (size_t i = 0; i < 3 * builder->faces.count; i++) {
        Point *corner = builder->faces.items[i / 3].corners[i % 3];
        if (!corner->number && corner != false_apex) {
            ARRAY_PUSH(&hull->points, corner->original);
            corner->number = (uint32_t)hull->points.count;
        }
        if (!false_apex) {
            ARRAY_PUSH(&hull->indices, corner->number - 1);
        }
    }
}

ConvexHull convex_hull_create(const Vec3 *points, size_t count, size_t most_points) {
    ConvexHull hull = {0};
    if (count == 0) {
        return hull;
    }
    Builder builder = {.points = NEW_ARRAY(Point, count), .count = count};
    snap_points(&builder, points);
    Point *corners[4];
    int known = find_simplex(&builder, corners);
    if (known < 3) {
        for (int i = 0; i < known; i++) {
            ARRAY_PUSH(&hull.points, corners[i]->original);
        }
    } else {
        Point above = point_above(&builder, corners);
        corners[3] = known == 3 ? &above : corners[3];
        grow(&builder, corners, most_points);
        collect(&builder, known == 3 ? &above : NULL, &hull);
    }
    ARRAY_FREE(&builder.faces);
    free(builder.points);
    return hull;
}

double convex_hull_volume(const ConvexHull *hull) {
    double volume = 0;
    for (size_t i = 0; i < hull->indices.count; i += 3) {
        Vec3 edges[3];
        for (size_t k = 0; k < 3; k++) {
            edges[k] = vec3_sub(hull->points.items[hull->indices.items[i + k]], hull->points.items[0]);
        }
        volume += vec3_dot(edges[0], vec3_cross(edges[1], edges[2])) / 6.0;
    }
    return volume;
}

void convex_hull_free(ConvexHull *hull) {
    ARRAY_FREE(&hull->points);
    ARRAY_FREE(&hull->indices);
}
