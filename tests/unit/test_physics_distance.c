// The direct routines, against a search of every axis that can be the best.
#include "sim/math/random.h"
#include "tests/unit/support/rig.h"

typedef enum Kind {
    SPHERE,
    CAPSULE,
    BOX,
    HULL,
    TRIANGLE,
} Kind;

enum {
    MOST_POINTS = 9,
    POSES = 300
};

// All that is within `radius` of the hull of some points.
typedef struct Specimen {
    Collider *collider;
    Vec3 points[MOST_POINTS];
    int count;
    float radius;
    Pose pose;
} Specimen;

static Vec3 random_direction(Random *random) {
    return quat_rotate(random_rotation(random), vec3_make(1, 0, 0));
}

static Specimen make_specimen(Kind kind, Random *random) {
    Vec3 half = {random_between(random, 0.1F, 0.6F), random_between(random, 0.1F, 0.6F),
                 random_between(random, 0.1F, 0.6F)};
    Specimen made = {.pose = pose_identity()};
    if (kind == SPHERE || kind == CAPSULE) {
        made.radius = half.x / 2;
        made.count = 2;
        made.points[0].z = kind == SPHERE ? 0 : half.z;
        made.points[1].z = -made.points[0].z;
        made.collider = collider_capsule(made.radius, 2 * made.points[0].z);
    } else if (kind == BOX) {
        for (made.count = 0; made.count < 8; made.count++) {
            int i = made.count;
            made.points[i] = vec3_multiply(half, vec3_make(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1));
        }
        made.collider = collider_box(vec3_scale(half, 2));
    } else {
        for (made.count = 0; made.count < (kind == HULL ? MOST_POINTS : 3); made.count++) {
            made.points[made.count] = vec3_scale(random_direction(random), 0.6F);
        }
        made.collider = kind == HULL ? collider_hull(made.points, made.count, NULL)
                                     : collider_mesh(made.points, 3, (uint32_t[]){0, 1, 2}, 1, NULL);
    }
    return made;
}

static float extent(const Specimen *specimen, Vec3 direction) {
    Vec3 local = quat_rotate(quat_conjugate(specimen->pose.rotation), direction);
    float furthest = -INFINITY;
    for (int i = 0; i < specimen->count; i++) {
        float reach = vec3_dot(specimen->points[i], local);
        furthest = reach > furthest ? reach : furthest;
    }
    return furthest + vec3_dot(specimen->pose.position, direction) + specimen->radius;
}

static float gap_along(const Specimen *a, const Specimen *b, Vec3 normal) {
    return -extent(b, vec3_scale(normal, -1)) - extent(a, normal);
}

static void try_axis(const Specimen *a, const Specimen *b, Vec3 axis, float *widest, Vec3 *best) {
    for (int side = -1; side <= 1 && vec3_length(axis) > 1e-7F; side += 2) {
        Vec3 normal = vec3_scale(axis, (float)side / vec3_length(axis));
        float gap = gap_along(a, b, normal);
        *best = gap > *widest ? normal : *best;
        *widest = fmaxf(gap, *widest);
    }
}

// The widest gap is across two lines between points, from a point to such a line, or between two points.
static float true_distance(const Specimen *a, const Specimen *b, Vec3 *normal) {
    Vec3 points[2 * MOST_POINTS];
    Vec3 lines[MOST_POINTS * MOST_POINTS];
    int count = a->count + b->count;
    int line_count = 0;
    float widest = -INFINITY;
    for (int i = 0; i < count; i++) {
        points[i] =
            i < a->count ? pose_apply(a->pose, a->points[i]) : pose_apply(b->pose, b->points[i - a->count]);
    }
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < i; j++) {
            Vec3 line = vec3_sub(points[i], points[j]);
            if ((i < a->count) != (j < a->count)) {
                try_axis(a, b, line, &widest, normal);
                continue;
            }
            for (int k = 0; k < count; k++) {
                try_axis(a, b, vec3_cross(vec3_cross(line, vec3_sub(points[k], points[i])), line), &widest,
                         normal);
            }
            for (int k = 0; k < line_count; k++) {
                try_axis(a, b, vec3_cross(line, lines[k]), &widest, normal);
            }
            lines[line_count++] = line;
        }
    }
    return widest;
}

// Every third is turned by right angles, where faces and edges are parallel.
static Quat choose_rotation(Random *random, int index) {
    if (index % 3) {
        return random_rotation(random);
    }
    // Compilers differ in the order in which they evaluate arguments.
    float roll = PI / 2 * random_below(random, 4);
    float pitch = PI / 2 * random_below(random, 4);
    return quat_from_euler(roll, pitch, 0);
}

static void expect_true_contact(Kind first, Kind second, int index, Random *random) {
    static const float GAPS[] = {0.05F, 1e-3F, 0, -1e-4F, -3e-3F, -0.02F, -0.1F};
    Specimen a = make_specimen(first, random);
    Specimen b = make_specimen(second, random);
    a.pose = (Pose){vec3_scale(random_direction(random), 0.8F), choose_rotation(random, index)};
    b.pose.rotation = choose_rotation(random, index);
    Vec3 normal = {0};
    float distance = true_distance(&a, &b, &normal);
    a.pose.position = vec3_add(a.pose.position, vec3_scale(normal, distance - GAPS[index % COUNT_OF(GAPS)]));
    distance = true_distance(&a, &b, &normal);

    Rig rig = rig_without_gravity();
    rig_add(&rig, rig_body(b.collider, 0), b.pose);
    Contact found = {.distance = INFINITY};
    physics_overlap(rig.world, a.collider, a.pose, 0.1F, NULL, keep_deepest, &found);
    physics_destroy(rig.world);
    collider_release(a.collider);

    // Boxes that are apart are measured only along their 15 axes.
    if (first == BOX && second == BOX && distance > -5e-5F) {
        assert_true(found.distance > distance - 1e-5F);
        return;
    }
    // A point within 0.2 mm of the deepest may stand for it, and a hull's nearly flat faces count as one. An
    // overlap may be measured along a normal that is up to twice as long a way out.
    float tolerance = first == HULL || second == HULL ? 5e-4F : 2.1e-4F;
    float least = distance < -1e-3F ? 2 * distance : distance - tolerance;
    if (!(found.distance > least && found.distance < distance + tolerance &&
          fabsf(gap_along(&a, &b, found.normal) - found.distance) < tolerance)) {
        fail_msg("kinds %d and %d, pose %d: %g apart, not %g, with a gap of %g along the normal", first,
                 second, index, found.distance, distance, gap_along(&a, &b, found.normal));
    }
}

static void each_pair_of_kinds_finds_the_true_distance_and_normal(void **state) {
    (void)state;
    Random random = random_stream(1, "distance");
    for (Kind first = SPHERE; first <= HULL; first++) {
        for (Kind second = SPHERE; second <= TRIANGLE; second++) {
            for (int index = 0; index < POSES; index++) {
                expect_true_contact(first, second, index, &random);
            }
        }
    }
}

// It has too many vertices to look at all, and too many edges to pair them all.
static void round_hulls_meet_as_their_spheres_do(void **state) {
    (void)state;
    Random random = random_stream(2, "round");
    Vec3 points[1000];
    for (size_t i = 0; i < COUNT_OF(points); i++) {
        points[i] = random_direction(&random);
    }
    const Collider *hull = collider_hull(points, COUNT_OF(points), NULL);
    Rig rig = rig_without_gravity();
    rig_add(&rig, rig_body(hull, 0), pose_identity());
    for (int i = 0; i < POSES; i++) {
        float apart = random_between(&random, 0.5F, 2.2F);
        Pose pose = {vec3_scale(random_direction(&random), apart), random_rotation(&random)};
        Contact found = {.distance = INFINITY};
        physics_overlap(rig.world, hull, pose, 0.5F, NULL, keep_deepest, &found);
        expect_near(found.distance, apart - 2 + 0.025, 0.025);
    }
    physics_destroy(rig.world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_pair_of_kinds_finds_the_true_distance_and_normal),
        cmocka_unit_test(round_hulls_meet_as_their_spheres_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
