#include "sim/formats/mjcf/shapes.h"

#include "base/path.h"
#include "sim/assets/hulls.h"
#include "sim/assets/image.h"
#include "sim/assets/library.h"
#include "sim/formats/mjcf/assets.h"
#include "sim/formats/mjcf/materials.h"
#include "sim/formats/xml/json_numbers.h"
#include "sim/math/convex_hull.h"
#include "sim/math/libm.h"

enum {
    LAST_SHOWN_GROUP = 2,
    ELLIPSOID_RINGS = 12,
    ELLIPSOID_SEGMENTS = 20,
};

#define ENDLESS_PLANE_SIZE 5 // a plane whose half sides are at least this long is drawn without end
#define PLANE_THICKNESS 1e-3

typedef struct Grid {
    size_t rows, columns;
    const double *values; // the top row first
} Grid;

// MuJoCo's own file: the rows and columns as int32, then float32 heights from the bottom row up.
static Grid read_binary_grid(MjcfModel *model, const MjcfNode *node) {
    MjcfDocument *document = &model->context.document;
    Error cause;
    Buffer bytes = {0};
    const char *name = mjcf_find_asset_file(model, node, "meshdir", &cause);
    if (!name || !asset_loader_read_file(document->loader, name, &bytes, &cause)) {
        mjcf_fail_with(document, node->element, &cause);
    }
    Cursor cursor = {bytes.data, bytes.size};
    Grid grid = {0};
    grid.rows = cursor_u32(&cursor);
    grid.columns = cursor_u32(&cursor);
    if (cursor.failed || grid.rows * grid.columns != (bytes.size - cursor.offset) / sizeof(float)) {
        node_fail(node, "this heightfield's file is neither a PNG image nor in MuJoCo's binary format");
        grid.rows = grid.columns = 0;
    }
    double *values = arena_allocate(&document->arena, grid.rows * grid.columns, sizeof *values);
    for (size_t i = 0; i < grid.rows * grid.columns; i++) {
        values[(grid.rows - 1 - i / grid.columns) * grid.columns + i % grid.columns] = cursor_f32(&cursor);
    }
    grid.values = values;
    buffer_free(&bytes);
    return grid;
}

static Grid read_listed_grid(MjcfModel *model, const MjcfNode *node) {
    double rows = node_amount(node, "nrow", 0);
    double columns = node_amount(node, "ncol", 0);
    size_t count;
    const double *values = node_number_list(node, "elevation", &count);
    if (count == 0) {
        mjcf_warn(&model->context.document, node->element, "this <hfield> has no elevations, and is flat");
        return (Grid){2, 2, mjcf_allocate(model, 4 * sizeof *values)};
    }
    if (floor(rows) * floor(columns) != (double)count) {
        node_fail(node, "the elevation needs nrow times ncol numbers, but has %zu", count);
        return (Grid){0};
    }
    return (Grid){(size_t)rows, (size_t)columns, values};
}

static void put_heights(json_t *shape, Grid grid, double top) {
    double low = INFINITY;
    double high = -INFINITY;
    for (size_t i = 0; i < grid.rows * grid.columns; i++) {
        low = MIN(low, grid.values[i]);
        high = MAX(high, grid.values[i]);
    }
    for (size_t row = grid.rows; grid.columns > 0 && row-- > 0;) {
        json_t *heights = json_array();
        for (size_t column = 0; column < grid.columns; column++) {
            double level = high > low ? (grid.values[row * grid.columns + column] - low) / (high - low) : 0;
            json_array_append_new(heights, json_rounded(top * level));
        }
        json_put_item(shape, "heights", heights);
    }
}

// The darkest pixel is at height 0, and the lightest at `top`.
static void put_height_image(MjcfModel *model, const MjcfNode *node, json_t *shape, double top) {
    Error cause;
    const Asset *asset;
    const char *pin = mjcf_pin_asset(model, node, ASSET_IMAGE, &asset, &cause);
    if (!pin) {
        mjcf_fail_with(&model->context.document, node->element, &cause);
        return;
    }
    float low = 1;
    float high = 0;
    for (int row = 0; row < asset->image->height; row++) {
        for (int column = 0; column < asset->image->width; column++) {
            low = MIN(low, image_level(asset->image, column, row));
            high = MAX(high, image_level(asset->image, column, row));
        }
    }
    double scale = high > low ? top / (high - low) : 0;
    json_put_text(shape, "file", pin);
    json_object_set_new(shape, "range", json_rounded_list((double[]){-low * scale, (1 - low) * scale}, 2));
}

static json_t *heightfield_shape(MjcfModel *model, const MjcfGeom *geom) {
    json_t *shape = json_pack("{s:s}", "type", "heightfield");
    const MjcfNode *node = mjcf_follow(model, &geom->frame.node, "hfield", "hfield");
    if (!node) {
        return shape;
    }
    double size[4] = {0};
    node_required_text(node, "size");
    node_numbers(node, "size", size, 4, 4);
    json_object_set_new(shape, "size", json_rounded_list((double[]){2 * size[0], 2 * size[1]}, 2));
    const char *file = node_text(node, "file");
    if (file && path_has_extension(file, ".png")) {
        put_height_image(model, node, shape, size[2]);
    } else {
        put_heights(shape, file ? read_binary_grid(model, node) : read_listed_grid(model, node), size[2]);
    }
    return shape;
}

static json_t *ellipsoid_hull(const double radii[3]) {
    json_t *shape = json_pack("{s:s}", "type", "hull");
    for (int ring = 0; ring <= ELLIPSOID_RINGS; ring++) {
        bool is_pole = ring == 0 || ring == ELLIPSOID_RINGS;
        double across = is_pole ? 0 : exact_sin(PI * ring / ELLIPSOID_RINGS);
        for (int segment = 0; segment < (is_pole ? 1 : ELLIPSOID_SEGMENTS); segment++) {
            double angle = 2 * PI * segment / ELLIPSOID_SEGMENTS;
            double point[] = {radii[0] * across * exact_cos(angle), radii[1] * across * exact_sin(angle),
                              radii[2] * exact_cos(PI * ring / ELLIPSOID_RINGS)};
            json_put_item(shape, "points", json_rounded_list(point, 3));
        }
    }
    return shape;
}

static json_t *mesh_file_keys(const MjcfMesh *mesh) {
    json_t *keys = json_pack("{s:s}", "file", mesh->pin);
    if (mesh->scale.x != 1 || mesh->scale.y != 1 || mesh->scale.z != 1) {
        json_put_vector(keys, "scale", mesh->scale);
    }
    return keys;
}

static json_t *mesh_hull(const MjcfMesh *mesh) {
    json_t *shape = mesh->pin ? mesh_file_keys(mesh) : json_object();
    json_put_text(shape, "type", "hull");
    if (!mesh->pin) {
        ConvexHull hull = convex_hull_create(mesh->corners, 3 * mesh->triangle_count, HULL_MAX_POINTS);
        for (size_t i = 0; i < hull.points.count; i++) {
            json_put_item(shape, "points", json_float_list(&hull.points.items[i].x, 3));
        }
        convex_hull_free(&hull);
    }
    return shape;
}

static json_t *box_shape(double half_x, double half_y, double half_z) {
    return json_pack("{s:s, s:o}", "type", "box", "size",
                     json_rounded_list((double[]){2 * half_x, 2 * half_y, 2 * half_z}, 3));
}

static json_t *shape_of(MjcfModel *model, const MjcfGeom *geom) {
    const double *size = geom->size;
    switch (geom->type) {
    case GEOM_PLANE:
        return json_pack("{s:s}", "type", "plane");
    case GEOM_HEIGHTFIELD:
        return heightfield_shape(model, geom);
    case GEOM_SPHERE:
        return json_pack("{s:s, s:o}", "type", "sphere", "radius", json_rounded(size[0]));
    case GEOM_ELLIPSOID:
        return ellipsoid_hull(size);
    case GEOM_BOX:
        return box_shape(size[0], size[1], size[2]);
    case GEOM_MESH:
        return mesh_hull(geom->mesh);
    default:
        return json_pack("{s:s, s:o, s:o}", "type", geom->type == GEOM_CAPSULE ? "capsule" : "cylinder",
                         "radius", json_rounded(size[0]), "height", json_rounded(2 * size[1]));
    }
}

static Pose pose_of(const MjcfGeom *geom, Pose placement) {
    Pose pose = pose_compose(placement, geom->frame.pose);
    return geom->mesh && geom->mesh->pin ? pose_compose(pose, geom->mesh->pose) : pose;
}

json_t *mjcf_placed_shape(MjcfModel *model, const MjcfGeom *geom, Pose placement) {
    json_t *placed = json_pack("{s:o}", "shape", shape_of(model, geom));
    json_put_pose(placed, pose_of(geom, placement));
    return placed;
}

static bool is_small_plane(const MjcfGeom *geom) {
    return geom->type == GEOM_PLANE && MIN(geom->size[0], geom->size[1]) > PLANE_THICKNESS &&
           MAX(geom->size[0], geom->size[1]) < ENDLESS_PLANE_SIZE;
}

json_t *mjcf_visual(MjcfModel *model, const MjcfGeom *geom, Pose placement) {
    bool is_endless = geom->type == GEOM_PLANE && !is_small_plane(geom);
    json_t *material = geom->group <= LAST_SHOWN_GROUP ? mjcf_material(model, geom, is_endless) : NULL;
    if (!material) {
        return NULL;
    }
    Pose pose = pose_of(geom, placement);
    json_t *visual;
    if (geom->mesh && geom->mesh->pin) {
        visual = mesh_file_keys(geom->mesh);
    } else if (geom->type == GEOM_ELLIPSOID) {
        visual = json_pack("{s:{s:s, s:i}, s:o}", "shape", "type", "sphere", "radius", 1, "scale",
                           json_rounded_list(geom->size, 3));
    } else if (is_small_plane(geom)) {
        visual = json_pack("{s:o}", "shape", box_shape(geom->size[0], geom->size[1], PLANE_THICKNESS / 2));
        pose.position = pose_apply(pose, vec3_make(0, 0, -PLANE_THICKNESS / 2));
    } else {
        visual = json_pack("{s:o}", "shape", shape_of(model, geom));
    }
    json_put_pose(visual, pose);
    json_object_set_new(visual, "material", material);
    return visual;
}
