// Closed meshes with edges and corners, against the same solids made of boxes.
#include "sim/math/random.h"
#include "tests/unit/support/rig.h"

enum {
    SHAPES = 7,
    MOST_BLOCKS = 3,
    SEEDS = 12,
    GRID = 20 // cells along each axis, at most
};

// From one corner to the other, in cells.
typedef struct Block {
    int low[3], high[3];
} Block;

typedef struct Scenery {
    const char *name;
    Vec3 cell;
    int count;
    Block blocks[MOST_BLOCKS];
} Scenery;

static const Scenery SCENERY[] = {
    {"a block", {1.5F, 1.2F, 1}, 1, {{{0, 0, 0}, {1, 1, 1}}}},
    {"a finely cut block", {0.08F, 0.08F, 0.08F}, 1, {{{0, 0, 0}, {14, 12, 10}}}},
    {"a thin wall", {0.03F, 1.5F, 1.5F}, 1, {{{0, 0, 0}, {1, 1, 1}}}},
    {"a finely cut wall", {0.03F, 0.1F, 0.1F}, 1, {{{0, 0, 0}, {1, 15, 15}}}},
    {"stairs",
     {0.4F, 1.5F, 0.25F},
     3,
     {{{0, 0, 0}, {3, 1, 1}}, {{0, 0, 0}, {2, 1, 2}}, {{0, 0, 0}, {1, 1, 3}}}},
    // No two of its blocks have faces in one plane: boxes can catch on such a seam, which the mesh lacks.
    {"a corner",
     {0.3F, 0.3F, 0.3F},
     3,
     {{{0, 0, 0}, {7, 7, 2}}, {{1, 2, 1}, {6, 3, 5}}, {{2, 1, 1}, {3, 6, 4}}}},
};

static Vec3 grid_point(const Scenery *scenery, const int at[3]) {
    return vec3_multiply(scenery->cell, vec3_make((float)at[0], (float)at[1], (float)at[2]));
}

static Vec3 block_center(const Scenery *scenery, const Block *block) {
    return vec3_scale(vec3_add(grid_point(scenery, block->low), grid_point(scenery, block->high)), 0.5F);
}

static Vec3 block_size(const Scenery *scenery, const Block *block) {
    return vec3_sub(grid_point(scenery, block->high), grid_point(scenery, block->low));
}

// Negative inside.
static float height_above(const Scenery *scenery, Vec3 point) {
    float least = INFINITY;
    for (const Block *block = scenery->blocks; block < scenery->blocks + scenery->count; block++) {
        Vec3 offset = vec3_sub(point, block_center(scenery, block));
        Vec3 out = vec3_sub(vec3_make(fabsf(offset.x), fabsf(offset.y), fabsf(offset.z)),
                            vec3_scale(block_size(scenery, block), 0.5F));
        float outside = vec3_length(vec3_make(fmaxf(out.x, 0), fmaxf(out.y, 0), fmaxf(out.z, 0)));
        least = fminf(least, outside > 0 ? outside : fmaxf(out.x, fmaxf(out.y, out.z)));
    }
    return least;
}

static bool is_filled(const Scenery *scenery, const int at[3]) {
    return height_above(scenery, vec3_add(grid_point(scenery, at), vec3_scale(scenery->cell, 0.5F))) < 0;
}

// Two triangles wherever a filled cell meets an empty one.
static Collider *as_mesh(const Scenery *scenery) {
    static const int ROUND[2][6][2] = {{{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}},
                                       {{0, 0}, {1, 1}, {1, 0}, {0, 0}, {0, 1}, {1, 1}}};
    ARRAY(Vec3) vertices = {0};
    ARRAY(uint32_t) indices = {0};
    for (int face = 0; face < 3 * GRID * GRID * GRID; face++) {
        int axis = face % 3;
        int at[3] = {face / 3 % GRID, face / 3 / GRID % GRID, face / 3 / GRID / GRID};
        int before[3] = {at[0] - (axis == 0), at[1] - (axis == 1), at[2] - (axis == 2)};
        bool filled = is_filled(scenery, at);
        for (int i = 0; i < 6 && filled != is_filled(scenery, before); i++) {
            int corner[3] = {at[0], at[1], at[2]};
            corner[(axis + 1) % 3] += ROUND[filled][i][0];
            corner[(axis + 2) % 3] += ROUND[filled][i][1];
            ARRAY_PUSH(&indices, (uint32_t)vertices.count);
            ARRAY_PUSH(&vertices, grid_point(scenery, corner));
        }
    }
    Collider *mesh = collider_mesh(vertices.items, vertices.count, indices.items, indices.count / 3, NULL);
    ARRAY_FREE(&vertices);
    ARRAY_FREE(&indices);
    return mesh;
}

static Collider *as_boxes(const Scenery *scenery) {
    ColliderChild children[MOST_BLOCKS];
    for (int i = 0; i < scenery->count; i++) {
        const Block *block = &scenery->blocks[i];
        children[i] = (ColliderChild){collider_box(block_size(scenery, block)),
                                      {block_center(scenery, block), quat_identity()}};
    }
    Collider *boxes = collider_compound(children, scenery->count, NULL);
    for (int i = 0; i < scenery->count; i++) {
        collider_release(children[i].collider);
    }
    return boxes;
}

static Vec3 random_direction(Random *random) {
    return quat_rotate(random_rotation(random), vec3_make(1, 0, 0));
}

static Collider *make_shape(int shape, Random *random) {
    Vec3 points[20];
    switch (shape) {
    case 0:
        return collider_sphere(0.15F);
    case 1:
        return collider_capsule(0.06F, 0.5F);
    case 2:
        return collider_box(vec3_make(0.3F, 0.25F, 0.2F));
    case 3:
        return collider_box(vec3_make(0.9F, 0.06F, 0.4F));
    case 4:
        return collider_cylinder(0.12F, 0.35F);
    case 5:
        return collider_cone(0.15F, 0.35F);
    default:
        for (size_t i = 0; i < COUNT_OF(points); i++) {
            points[i] = vec3_scale(random_direction(random), 0.22F);
        }
        return collider_hull(points, COUNT_OF(points), NULL);
    }
}

// On a face, an edge or a corner of one of the blocks.
static Vec3 random_target(const Scenery *scenery, Random *random) {
    const Block *block = &scenery->blocks[random_below(random, scenery->count)];
    Vec3 way = vec3_scale(random_direction(random), 1.2F);
    way = vec3_make(fminf(fmaxf(way.x, -0.5F), 0.5F), fminf(fmaxf(way.y, -0.5F), 0.5F),
                    fminf(fmaxf(way.z, -0.5F), 0.5F));
    return vec3_add(block_center(scenery, block), vec3_multiply(block_size(scenery, block), way));
}

typedef struct Trial {
    const Scenery *scenery;
    int shape, seed;
    const Collider *collider;
    Pose pose;
    Vec3 velocity, spin;
    bool is_hinged; // at `pivot`, about its spin
    Vec3 pivot;
} Trial;

// The scenery is body 1, so a normal points out of it.
static void expect_outward(void *context, const Contact *contact) {
    const Trial *trial = context;
    Vec3 step = vec3_scale(contact->normal, 2e-3F);
    float rise = height_above(trial->scenery, vec3_add(contact->point, step)) -
                 height_above(trial->scenery, vec3_sub(contact->point, step));
    if (contact->impulse > 0 && fabsf(height_above(trial->scenery, contact->point)) < 2e-3F &&
        rise < -1e-3F) {
        fail_msg("shape %d, seed %d: a normal points into %s at %g %g %g", trial->shape, trial->seed,
                 trial->scenery->name, contact->point.x, contact->point.y, contact->point.z);
    }
}

static float overlap_with(const Collider *scenery, const Collider *collider, Pose pose) {
    Rig rig = rig_without_gravity();
    rig_add(&rig, rig_body(collider_retain(scenery), 0), pose_identity());
    Contact deepest = {0};
    physics_overlap(rig.world, collider, pose, 0, NULL, keep_deepest, &deepest);
    physics_destroy(rig.world);
    return -deepest.distance;
}

static PhysicsBodyState run_trial(Trial *trial, const Collider *scenery, int ticks, ContactVisitor *check) {
    Rig rig = rig_without_gravity();
    rig_add(&rig, rig_body(collider_retain(scenery), 0), pose_identity());
    PhysicsBody definition = rig_body(collider_retain(trial->collider), 2);
    definition.friction = 0;
    definition.restitution = trial->is_hinged ? 0.5F : 0;
    uint32_t body = rig_add(&rig, definition, trial->pose);
    if (trial->is_hinged) {
        rig_join(&rig, rig_joint(&rig, JOINT_BALL, 0, body, (Pose){trial->pivot, quat_identity()}));
    }
    physics_set_velocity(rig.world, body, trial->velocity, trial->spin);
    for (int tick = 0; tick < ticks; tick++) {
        rig_run(&rig, 1);
        if (check) {
            physics_contacts(rig.world, 0, check, trial);
        }
    }
    PhysicsBodyState end = rig_state(&rig, body);
    physics_destroy(rig.world);
    return end;
}

// It starts in the clear, and reaches the scenery within a third of a second.
static void aim(Trial *trial, const Collider *boxes, Random *random) {
    do {
        Vec3 target = random_target(trial->scenery, random);
        Vec3 back = random_direction(random);
        trial->pose = (Pose){vec3_add(target, vec3_scale(back, 0.7F)), random_rotation(random)};
        trial->velocity = vec3_scale(back, -random_between(random, 2, 5));
        trial->spin = vec3_scale(random_direction(random), 3);
        if (trial->is_hinged) {
            Vec3 arm = vec3_scale(vec3_normalize(vec3_cross(back, trial->spin)), 1.5F);
            trial->pivot = vec3_sub(trial->pose.position, arm);
            trial->spin = vec3_scale(vec3_cross(arm, trial->velocity), 1 / vec3_dot(arm, arm));
        }
    } while (overlap_with(boxes, trial->collider, trial->pose) > 0);
}

// A blow on a corner magnifies the least difference, so a few may part ways. None may be left inside.
static void compare_with_boxes(bool is_hinged) {
    for (const Scenery *scenery = SCENERY; scenery < SCENERY + COUNT_OF(SCENERY); scenery++) {
        Collider *mesh = as_mesh(scenery);
        Collider *boxes = as_boxes(scenery);
        int alike = 0;
        for (int i = 0; i < SHAPES * SEEDS; i++) {
            Random random = random_stream(i, scenery->name);
            Trial trial = {scenery, i % SHAPES, i, make_shape(i % SHAPES, &random), .is_hinged = is_hinged};
            aim(&trial, boxes, &random);
            PhysicsBodyState end = run_trial(&trial, mesh, 25, expect_outward);
            PhysicsBodyState expected = run_trial(&trial, boxes, 25, NULL);
            alike += vec3_length(vec3_sub(end.pose.position, expected.pose.position)) < 0.05F;
            float overlap = overlap_with(boxes, trial.collider, end.pose);
            if (overlap > 0.01F + overlap_with(boxes, trial.collider, expected.pose)) {
                fail_msg("shape %d, seed %d ends %g m deep in %s", trial.shape, i, overlap, scenery->name);
            }
            collider_release(trial.collider);
        }
        if (alike < 0.85 * SHAPES * SEEDS) {
            fail_msg("only %d of %d end on %s as they do on boxes", alike, SHAPES * SEEDS, scenery->name);
        }
        collider_release(mesh);
        collider_release(boxes);
    }
}

static void thrown_bodies_end_as_they_do_against_boxes(void **state) {
    (void)state;
    compare_with_boxes(false);
}

static void swung_bodies_end_as_they_do_against_boxes(void **state) {
    (void)state;
    compare_with_boxes(true);
}

static void bodies_that_start_half_inside_get_out(void **state) {
    (void)state;
    for (const Scenery *scenery = SCENERY; scenery < SCENERY + COUNT_OF(SCENERY); scenery++) {
        Collider *mesh = as_mesh(scenery);
        Collider *boxes = as_boxes(scenery);
        for (int i = 0; i < SHAPES * SEEDS; i++) {
            Random random = random_stream(i, scenery->name);
            Trial trial = {scenery, i % SHAPES, i, make_shape(i % SHAPES, &random)};
            do {
                Vec3 offset = vec3_scale(random_direction(&random), random_between(&random, 0, 0.1F));
                trial.pose =
                    (Pose){vec3_add(random_target(scenery, &random), offset), random_rotation(&random)};
            } while (height_above(scenery, trial.pose.position) < -0.03F);
            PhysicsBodyState end = run_trial(&trial, mesh, 240, NULL);
            float overlap = overlap_with(boxes, trial.collider, end.pose);
            if (overlap > 2e-3F) {
                fail_msg("shape %d, seed %d stays %g m deep in %s", trial.shape, i, overlap, scenery->name);
            }
            collider_release(trial.collider);
        }
        collider_release(mesh);
        collider_release(boxes);
    }
}

static void a_closed_mesh_holds_what_is_inside_it(void **state) {
    (void)state;
    const Scenery room = {"a room", {1, 1, 1}, 1, {{{0, 0, 0}, {2, 2, 2}}}};
    Collider *mesh = as_mesh(&room);
    for (int i = 0; i < SHAPES * SEEDS; i++) {
        Random random = random_stream(i, room.name);
        Trial trial = {
            &room, i % SHAPES, i, make_shape(i % SHAPES, &random), {{1, 1, 1}, random_rotation(&random)}};
        trial.velocity = vec3_scale(random_direction(&random), 15);
        trial.spin = vec3_scale(random_direction(&random), 10);
        assert_true(height_above(&room, run_trial(&trial, mesh, 60, NULL).pose.position) < -0.02F);
        collider_release(trial.collider);
    }
    collider_release(mesh);
}

// The side of the table is in the way of a body that has sunk into the top, and so is that of the next table.
static void bodies_slide_from_table_to_table_and_off_the_end(void **state) {
    (void)state;
    const Scenery table = {"a table", {1, 2, 1}, 1, {{{0, 0, 0}, {1, 1, 1}}}};
    for (int i = 0; i < 3 * SEEDS; i++) {
        Random random = random_stream(i, table.name);
        Rig rig = rig_create(rig_settings());
        rig_add(&rig, rig_body(as_mesh(&table), 0), pose_at(0, 0, -1));
        rig_add(&rig, rig_body(as_mesh(&table), 0), pose_at(1, 0, -1));
        Collider *shapes[] = {collider_box(vec3_make(0.2F, 0.2F, 0.2F)), cube_hull(0.2F),
                              collider_sphere(0.1F)};
        PhysicsBody definition = rig_body(collider_retain(shapes[i % 3]), 1);
        definition.friction = 0;
        Quat heading = quat_from_euler(0, 0, i < 9 ? 0 : random_between(&random, 0, 2));
        uint32_t body =
            rig_add(&rig, definition, (Pose){{0.3F, 1, 0.1F - 5e-5F * (float)(i / 3 % 3)}, heading});
        float speed = random_between(&random, 2, 6);
        rig_set_velocity(&rig, body, speed, 0, 0);
        rig_run(&rig, 60);
        expect_near(rig_state(&rig, body).velocity.x, speed, 0.03);
        physics_destroy(rig.world);
        for (size_t k = 0; k < COUNT_OF(shapes); k++) {
            collider_release(shapes[k]);
        }
    }
}

// Two triangles, or the top of a hull, at a height of zero.
static Collider *make_floor(float half_length, float half_width, bool is_hull) {
    Vec3 corners[8];
    for (int i = 0; i < 8; i++) {
        corners[i] =
            vec3_make(i & 1 ? half_length : -half_length, i & 2 ? half_width : -half_width, i & 4 ? -1 : 0);
    }
    const uint32_t indices[] = {0, 1, 3, 0, 3, 2};
    return is_hull ? collider_hull(corners, 8, NULL) : collider_mesh(corners, 4, indices, 2, NULL);
}

static void small_round_bodies_that_have_sunk_into_a_vast_floor_come_up(void **state) {
    (void)state;
    const float radius = 0.012F;
    Collider *floors[] = {make_floor(100, 100, false), make_floor(5000, 5000, false),
                          make_floor(1000, 1, false), make_floor(100, 100, true)};
    for (size_t floor = 0; floor < COUNT_OF(floors); floor++) {
        Rig rig = rig_create(rig_settings());
        rig_add(&rig, rig_body(floors[floor], 0), pose_identity());
        Random random = random_stream(floor, "sunk");
        for (int i = 0; i < 60; i++) {
            Collider *shape =
                i % 2 ? collider_cone(radius, 2 * radius) : collider_cylinder(radius, 2 * radius);
            Pose pose = {{0.1F * (float)i, 0.5F, radius / 2}, random_rotation(&random)};
            rig_set_velocity(&rig, rig_add(&rig, rig_body(shape, 0.01F), pose), 0, 0, -1);
        }
        rig_run(&rig, 30);
        for (uint32_t id = 2; id <= rig.last_body; id++) {
            assert_true(rig_position(&rig, id).z > 0);
        }
        physics_destroy(rig.world);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(thrown_bodies_end_as_they_do_against_boxes),
        cmocka_unit_test(swung_bodies_end_as_they_do_against_boxes),
        cmocka_unit_test(bodies_that_start_half_inside_get_out),
        cmocka_unit_test(a_closed_mesh_holds_what_is_inside_it),
        cmocka_unit_test(bodies_slide_from_table_to_table_and_off_the_end),
        cmocka_unit_test(small_round_bodies_that_have_sunk_into_a_vast_floor_come_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
