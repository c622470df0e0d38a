// The half of turtle.h that turns a plant into tubes and leaves, or into lines.
#include "base/memory_reserve.h"
#include "sim/assets/model.h"
#include "sim/features/generate/turtle.h"
#include "sim/math/libm.h"

typedef struct Mesh {
    ARRAY(ModelVertex) vertices;
    ARRAY(uint32_t) indices;
} Mesh;

static void add_vertex(Mesh *mesh, Pose pose, Vec3 point, Vec3 normal, float brightness) {
    uint8_t level = (uint8_t)(255 * brightness);
    ARRAY_PUSH(&mesh->vertices, (ModelVertex){pose_apply(pose, point),
                                              quat_rotate(pose.rotation, normal),
                                              {0, 0},
                                              {level, level, level, 255}});
}

static void add_quad(Mesh *mesh, uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    uint32_t corners[] = {a, b, c, a, c, d};
    for (size_t i = 0; i < COUNT_OF(corners); i++) {
        ARRAY_PUSH(&mesh->indices, corners[i]);
    }
}

static void add_line(Mesh *mesh, const Branch *branch) {
    for (int end = 0; end < 2; end++) {
        ARRAY_PUSH(&mesh->indices, (uint32_t)mesh->vertices.count);
        add_vertex(mesh, branch->start, vec3_make(0, 0, (float)end * branch->length), vec3_make(0, 0, 1), 1);
    }
}

static void add_tube(Mesh *mesh, const Branch *branch, uint32_t sides) {
    uint32_t first = (uint32_t)mesh->vertices.count;
    for (uint32_t side = 0; side < sides; side++) {
        double angle = 2 * PI * side / sides;
        Vec3 outward = {(float)exact_cos(angle), (float)exact_sin(angle), 0};
        // Starting a little early closes the gap on the outside of a bend.
        Vec3 start =
            vec3_add(vec3_scale(outward, branch->start_radius), vec3_make(0, 0, -branch->start_radius / 2));
        Vec3 end = vec3_add(vec3_scale(outward, branch->end_radius), vec3_make(0, 0, branch->length));
        add_vertex(mesh, branch->start, start, outward, 1);
        add_vertex(mesh, branch->start, end, outward, 1);
        uint32_t own = first + 2 * side;
        uint32_t next = first + 2 * ((side + 1) % sides);
        add_quad(mesh, own, next, next + 1, own + 1);
    }
}

static void add_leaf(Mesh *mesh, const Leaf *leaf, float size) {
    static const Vec3 outline[] = {{0, 0, 0}, {0.33F, -0.08F, 0.45F}, {0, 0, 1}, {-0.33F, -0.08F, 0.45F}};
    uint32_t first = (uint32_t)mesh->vertices.count;
    for (size_t i = 0; i < COUNT_OF(outline); i++) {
        add_vertex(mesh, leaf->pose, vec3_scale(outline[i], size), vec3_make(0, -1, 0),
                   0.75F + leaf->shade / 4);
    }
    add_quad(mesh, first, first + 1, first + 2, first + 3);
}

// Makes a part of the indices from `first` on, if there are any.
static void add_part(Model *model, ModelPart *parts, const Mesh *mesh, size_t first, Color color) {
    if (mesh->indices.count > first) {
        ModelPart *part = &parts[model->part_count++];
        *part = (ModelPart){(uint32_t)first, (uint32_t)(mesh->indices.count - first), model_default_material};
        part->material.color = color;
        part->material.specular = 0.05F;
        part->material.double_sided = true;
        part->material.is_default = false;
    }
}

static bool make_room(Mesh *mesh, const Plant *plant, const TurtleStyle *style, Error *error) {
    bool is_solid = style->radius > 0;
    size_t tube_sides = plant->branches.count * (size_t)style->sides;
    size_t line_ends = 2 * (plant->branches.count + plant->leaves.count);
    size_t vertices = is_solid ? 2 * tube_sides + 4 * plant->leaves.count : line_ends;
    size_t indices = is_solid ? 6 * (tube_sides + plant->leaves.count) : line_ends;
    // Storing the model takes up to three times as much again.
    if (!memory_check_large(4 * (vertices * sizeof(ModelVertex) + indices * sizeof(uint32_t)), error)) {
        return false;
    }
    ARRAY_RESERVE(&mesh->vertices, vertices);
    ARRAY_RESERVE(&mesh->indices, indices);
    return true;
}

const Asset *plant_model(const Plant *plant, const TurtleStyle *style, AssetLibrary *library, Error *error) {
    Mesh mesh = {0};
    if (!make_room(&mesh, plant, style, error)) {
        return NULL;
    }
    ModelPart parts[2];
    bool is_solid = style->radius > 0;
    Model model = {.primitive = is_solid ? MODEL_TRIANGLES : MODEL_LINES, .parts = parts};
    for (size_t i = 0; i < plant->branches.count; i++) {
        if (is_solid) {
            add_tube(&mesh, &plant->branches.items[i], (uint32_t)style->sides);
        } else {
            add_line(&mesh, &plant->branches.items[i]);
        }
    }
    add_part(&model, parts, &mesh, 0, style->color);
    size_t first_leaf_index = mesh.indices.count;
    for (size_t i = 0; i < plant->leaves.count; i++) {
        if (is_solid) {
            add_leaf(&mesh, &plant->leaves.items[i], style->leaf_size);
        } else {
            add_line(&mesh, &(Branch){plant->leaves.items[i].pose, style->leaf_size});
        }
    }
    add_part(&model, parts, &mesh, first_leaf_index, style->leaf_color);
    model.vertices = mesh.vertices.items;
    model.vertex_count = (uint32_t)mesh.vertices.count;
    model.indices = mesh.indices.items;
    model.index_count = (uint32_t)mesh.indices.count;
    const Asset *asset = model_asset_create(library, "L-system", &model, error);
    ARRAY_FREE(&mesh.vertices);
    ARRAY_FREE(&mesh.indices);
    return asset;
}
