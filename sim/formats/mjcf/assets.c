#include "sim/formats/mjcf/assets.h"

#include "base/path.h"
#include "sim/assets/loading/file_search.h"
#include "sim/assets/model.h"
#include "sim/formats/mjcf/orientation.h"
#include "sim/math/convex_hull.h"

// An asset with no name takes that of its file, without the extension.
static const char *asset_name(MjcfModel *model, const MjcfNode *node) {
    const char *file = node_text(node, "file");
    if (node_text(node, "name") || !file) {
        return node_text(node, "name");
    }
    const char *stem = path_file_name(file);
    stem = strrchr(stem, '\\') ? strrchr(stem, '\\') + 1 : stem;
    size_t length = strrchr(stem, '.') ? (size_t)(strrchr(stem, '.') - stem) : strlen(stem);
    return mjcf_format(&model->context.document, "%.*s", (int)length, stem);
}

void mjcf_register_assets(MjcfModel *model) {
    MjcfDocument *document = &model->context.document;
    for (const XmlElement *each = NULL; (each = mjcf_next_in_section(document, "asset", each));) {
        // A mesh starts with its node.
        MjcfNode *node =
            mjcf_allocate(model, text_equal(each->tag, "mesh") ? sizeof(MjcfMesh) : sizeof *node);
        *node = mjcf_node(&model->context, each, mjcf_format(document, " %s ", each->tag), NULL);
        mjcf_register(model, each->tag, asset_name(model, node), node, node);
    }
}

const char *mjcf_find_asset_file(MjcfModel *model, const MjcfNode *node, const char *folder, Error *cause) {
    MjcfDocument *document = &model->context.document;
    const char *file = node_required_text(node, "file");
    file = node_flag(&model->compiler, "strippath", false) ? path_file_name(file) : file;
    const char *start = node_text(&model->compiler, folder);
    start = start ? start : node_text(&model->compiler, "assetdir");
    char *path = path_join(start ? start : "", file);
    Buffer contents = {0};
    char *name = file_search(document->loader, document->root->file, path, &contents, cause);
    if (!name && node->element->file != document->root->file) {
        name = file_search(document->loader, node->element->file, file, &contents, NULL);
    }
    const char *kept = arena_copy_optional(&document->arena, name);
    buffer_free(&contents);
    free(name);
    free(path);
    return kept;
}

const char *mjcf_pin_asset(MjcfModel *model, const MjcfNode *node, AssetKind kind, const Asset **asset,
                           Error *cause) {
    MjcfDocument *document = &model->context.document;
    const char *folder = text_equal(node->element->tag, "texture") ? "texturedir" : "meshdir";
    const char *name = mjcf_find_asset_file(model, node, folder, cause);
    *asset = name ? asset_load(document->loader, kind, name, cause) : NULL;
    if (!*asset) {
        return NULL;
    }
    arena_defer(&document->arena, asset_release_any, *asset);
    char *pin = asset_pin(document->loader, name, *asset);
    const char *kept = arena_copy_text(&document->arena, pin);
    free(pin);
    return kept;
}

// MuJoCo subtracts refpos, turns back by refquat, and then scales.
static void read_placement(MjcfMesh *mesh) {
    double wxyz[] = {1, 0, 0, 0};
    node_numbers(&mesh->node, "refquat", wxyz, 4, 4);
    Quat back = quat_conjugate(mjcf_quaternion(&mesh->node, wxyz));
    Vec3 scale = mesh->scale = node_vector(&mesh->node, "scale", vec3_make(1, 1, 1));
    Vec3 shift = vec3_multiply(scale, node_vector(&mesh->node, "refpos", vec3_make(0, 0, 0)));
    mesh->pose = (Pose){quat_rotate(back, vec3_scale(shift, -1)), back};
    if (scale.x == 0 || scale.y == 0 || scale.z == 0) {
        node_fail(&mesh->node, "a mesh's scale cannot be 0");
    } else if (fabsf(back.w) != 1 && (scale.x != scale.y || scale.x != scale.z)) {
        node_fail(&mesh->node, "refquat with a scale that differs between axes is not supported");
    }
}

static Vec3 *allocate_corners(MjcfModel *model, MjcfMesh *mesh, size_t count) {
    Vec3 *corners = arena_allocate(&model->context.document.arena, count, sizeof *corners);
    mesh->corners = corners;
    mesh->triangle_count = count / 3;
    return corners;
}

static Vec3 place(const MjcfMesh *mesh, Vec3 point) {
    return pose_apply(mesh->pose, vec3_multiply(point, mesh->scale));
}

static void load_mesh_file(MjcfModel *model, MjcfMesh *mesh) {
    Error cause;
    mesh->pin = mjcf_pin_asset(model, &mesh->node, ASSET_MODEL, &mesh->asset, &cause);
    if (!mesh->pin) {
        mjcf_fail_with(&model->context.document, mesh->node.element, &cause);
        return;
    }
    const Model *source = mesh->asset->model;
    Vec3 *corners = allocate_corners(model, mesh, source->index_count);
    for (size_t i = 0; i < source->index_count; i++) {
        corners[i] = place(mesh, source->vertices[source->indices[i]].position);
    }
}

static Vec3 *corners_of_hull(const Vec3 *points, size_t count, size_t *corner_count) {
    ConvexHull hull = convex_hull_create(points, count, count);
    Vec3 *corners = NEW_ARRAY(Vec3, hull.indices.count);
    for (size_t i = 0; i < hull.indices.count; i++) {
        corners[i] = hull.points.items[hull.indices.items[i]];
    }
    *corner_count = hull.indices.count;
    convex_hull_free(&hull);
    return corners;
}

static void read_listed_faces(MjcfModel *model, MjcfMesh *mesh, const Vec3 *points, size_t point_count) {
    size_t count;
    const double *faces = node_number_list(&mesh->node, "face", &count);
    Vec3 *hull = count == 0 ? corners_of_hull(points, point_count, &count) : NULL;
    Vec3 *corners = allocate_corners(model, mesh, count);
    for (size_t i = 0; i < count; i++) {
        if (!hull && (count % 3 != 0 || faces[i] < 0 || faces[i] >= (double)point_count)) {
            node_fail(&mesh->node, "each face needs three vertex numbers, from 0 to %zu", point_count - 1);
            break;
        }
        corners[i] = hull ? hull[i] : points[(size_t)faces[i]];
    }
    if (count == 0) {
        node_fail(&mesh->node, "the vertices of this mesh lie in one plane");
    }
    free(hull);
}

static void read_listed_mesh(MjcfModel *model, MjcfMesh *mesh) {
    size_t count;
    const double *numbers = node_number_list(&mesh->node, "vertex", &count);
    if (count < 12 || count % 3 != 0) {
        node_fail(&mesh->node, "<mesh> needs a file, or three numbers for each of at least 4 vertices");
        return;
    }
    Vec3 *points = NEW_ARRAY(Vec3, count / 3);
    bool is_in_range = true;
    for (size_t i = 0; i < count / 3; i++) {
        const double *xyz = numbers + 3 * i;
        points[i] = place(mesh, vec3_make((float)xyz[0], (float)xyz[1], (float)xyz[2]));
        is_in_range &= vec3_length(points[i]) < 1e9F;
    }
    if (is_in_range) {
        read_listed_faces(model, mesh, points, count / 3);
    } else {
        node_fail(&mesh->node, "this mesh is larger than 1e9 m");
    }
    free(points);
}

bool mjcf_load_mesh(MjcfModel *model, MjcfMesh *mesh) {
    if (!mesh->is_loaded && !model->context.document.failed) {
        mesh->is_loaded = true;
        read_placement(mesh);
        (node_text(&mesh->node, "file") ? load_mesh_file : read_listed_mesh)(model, mesh);
    }
    return !model->context.document.failed;
}

const Solid *mjcf_mesh_solid(const MjcfModel *model, MjcfMesh *mesh) {
    static const char *const fills[] = {"convex", "exact", "legacy", "shell", NULL};
    if (mesh->has_solid) {
        return &mesh->solid;
    }
    int usual = node_flag(&model->compiler, "exactmeshinertia", false) ? FILL_EXACT : FILL_LEGACY;
    MeshFill fill = node_choice(&mesh->node, "inertia", fills, usual);
    mesh->solid = solid_of_triangles(mesh->corners, mesh->triangle_count, fill);
    if (fill == FILL_CONVEX && isfinite(mesh->solid.second[0][0])) {
        size_t count;
        Vec3 *hull = corners_of_hull(mesh->corners, 3 * mesh->triangle_count, &count);
        mesh->solid = solid_of_triangles(hull, count / 3, fill);
        free(hull);
    }
    mesh->has_solid = true;
    return &mesh->solid;
}
