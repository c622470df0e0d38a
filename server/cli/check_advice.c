#include "server/cli/check_advice.h"

#include "sim/assets/import/mesh_import.h"
#include "sim/math/bounds.h"

#define LARGE_PART_METRES 20.0f
#define LARGE_BODY_METRES 100.0f
#define TINY_METRES 0.002f
#define OVERLAP_METRES 0.002f
#define JOINED_MASS_RATIO 100.0f
#define ANY_MASS_RATIO 1000.0f
#define WIDEST_TWISTING_CONE 2.97f

enum {
    MOST_OF_A_KIND = 10
};

// One kind of warning, which a generated scene may earn thousands of times.
typedef struct Topic {
    const char *plural;
    TextList *warnings;
    const Snapshot *snapshot;
    size_t count;
} Topic;

// NULL, which takes no warnings, once there have been enough.
static TextList *topic_next(Topic *topic) {
    return topic->count++ < MOST_OF_A_KIND ? topic->warnings : NULL;
}

static void topic_finish(const Topic *topic) {
    if (topic->count > MOST_OF_A_KIND) {
        text_list_add(topic->warnings, "and %zu more %s", topic->count - MOST_OF_A_KIND, topic->plural);
    }
}

static float longest_side(Bounds bounds) {
    Vec3 size = vec3_sub(bounds.max, bounds.min);
    return bounds_is_empty(bounds) ? 0 : MAX(size.x, MAX(size.y, size.z));
}

// STL and PLY files hold parts and scans. Any other may be a level.
void advise_on_model(const Asset *model, TextList *warnings) {
    MeshFormat format = mesh_format_of(model->name);
    float size = longest_side(model->model->bounds);
    if (size > (format == MESH_STL || format == MESH_PLY ? LARGE_PART_METRES : LARGE_BODY_METRES)) {
        text_list_add(warnings, "%s is %.4g m across; if it is in millimetres, give it \"scale\": 0.001",
                      model->name, size);
    } else if (size < TINY_METRES) {
        text_list_add(warnings, "%s is only %.3g mm across; it may need a \"scale\"", model->name,
                      1000 * size);
    }
}

// The first mesh file in a shape that is too large for what it is, or NULL. Scenery may be as large as it
// likes, but STL files come from CAD.
static const Shape *find_oversized_file(const Shape *shape, bool moves) {
    const ShapeChild *children = shape->children.items;
    for (size_t i = 0; i < shape->children.count; i++) {
        const Shape *found = find_oversized_file(children[i].shape, moves);
        if (found) {
            return found;
        }
    }
    bool is_part =
        shape->file && shape->file->model && (moves || mesh_format_of(shape->file->name) == MESH_STL);
    return is_part && longest_side(shape->bounds) > LARGE_PART_METRES ? shape : NULL;
}

static void advise_on_size(const Body *body, Topic *topic) {
    bool moves = body->properties.motion == MOTION_DYNAMIC || body->robot;
    const Shape *oversized = find_oversized_file(body->shape, moves);
    float size = longest_side(body->shape->bounds);
    if (oversized) {
        text_list_add_once(topic_next(topic),
                           "\"%s\" is %.4g m across; if %s is in millimetres, give it a scale of 0.001",
                           body->name, longest_side(oversized->bounds), oversized->file->name);
    } else if (moves && size >= LARGE_BODY_METRES) {
        text_list_add_once(topic_next(topic), "\"%s\" is %.4g m across; sizes are in metres, not millimetres",
                           body->name, size);
    } else if (moves && !body->robot && size < TINY_METRES) {
        text_list_add_once(topic_next(topic), "\"%s\" is only %.3g mm across, too small for steady contacts",
                           body->name, 1000 * size);
    }
}

// The URDF importer has judged the links of robots already.
static void advise_on_inertia(const Body *body, Topic *topic) {
    Vec3 moments = body->properties.inertia;
    float most = MAX(moments.x, MAX(moments.y, moments.z));
    if (!body->robot && most > 1.001f * (moments.x + moments.y + moments.z - most)) {
        text_list_add_once(
            topic_next(topic),
            "\"%s\" has an impossible inertia: one principal moment exceeds the other two together",
            body->name);
    }
}

static void advise_on_bodies(const Snapshot *snapshot, TextList *warnings) {
    Topic sizes = {.plural = "bodies of an unlikely size", .warnings = warnings};
    Topic inertias = {.plural = "impossible inertias", .warnings = warnings};
    const Body *lightest = NULL;
    const Body *heaviest = NULL;
    BodyCursor cursor = {0};
    for (const BodyState *state; (state = body_table_next(&snapshot->bodies, &cursor));) {
        const Body *body = state->body;
        float mass = body->properties.mass;
        if (body->shape) {
            advise_on_size(body, &sizes);
        }
        if (mass > 0 && !body->robot) {
            advise_on_inertia(body, &inertias);
            lightest = !lightest || mass < lightest->properties.mass ? body : lightest;
            heaviest = !heaviest || mass > heaviest->properties.mass ? body : heaviest;
        }
    }
    topic_finish(&sizes);
    topic_finish(&inertias);
    if (lightest && heaviest->properties.mass > ANY_MASS_RATIO * lightest->properties.mass) {
        text_list_add(
            warnings,
            "\"%s\" has %.0f times the mass of \"%s\"; at such a mass ratio it would sink into or crush it",
            heaviest->name, heaviest->properties.mass / lightest->properties.mass, lightest->name);
    }
}

static const Body *body_with_id(const Snapshot *snapshot, uint32_t id) {
    const BodyState *state = body_table_find(&snapshot->bodies, id);
    return state ? state->body : NULL;
}

static void advise_on_ranges(const Joint *joint, Topic *topic) {
    const PhysicsJoint *physics = &joint->definition.physics;
    for (int axis = 0; joint->type == JOINT_6DOF && axis < 3; axis++) {
        JointLimits given = physics->axis_limits[3 + axis];
        JointLimits kept = physics_kept_limits(physics, axis);
        if (kept.low != given.low || kept.high != given.high) {
            text_list_add_once(
                topic_next(topic),
                "the joint \"%s\" cannot turn from %.3g to %.3g rad about its %c, and keeps to %.3g to "
                "%.3g; make that axis free (null), or use a ball joint",
                joint->name, given.low, given.high, "XYZ"[axis], kept.low, kept.high);
        }
    }
    bool swings_far =
        physics->limits.low > physics->limits.high || physics->limits.high > WIDEST_TWISTING_CONE;
    if (joint->type == JOINT_BALL && physics->twist_limits.low <= physics->twist_limits.high && swings_far) {
        text_list_add_once(
            topic_next(topic),
            "the joint \"%s\" cannot keep its twist_limits where it swings half a turn; give it "
            "\"limits\" of at most [0, %g]",
            joint->name, WIDEST_TWISTING_CONE);
    }
}

// A robot's joints are exact whatever the masses.
static void advise_on_joints(const Snapshot *snapshot, TextList *warnings) {
    Topic ratios = {.plural = "joints with an extreme mass ratio", .warnings = warnings};
    Topic ranges = {.plural = "joints with a range that they cannot keep", .warnings = warnings};
    for (size_t i = 0; i < snapshot->joint_count; i++) {
        const Joint *joint = snapshot->joints[i].joint;
        const Body *a = body_with_id(snapshot, joint->a);
        const Body *b = body_with_id(snapshot, joint->b);
        float least = a && b && !joint->robot ? MIN(a->properties.mass, b->properties.mass) : 0;
        float ratio = least > 0 ? MAX(a->properties.mass, b->properties.mass) / least : 1;
        if (ratio > JOINED_MASS_RATIO) {
            text_list_add_once(topic_next(&ratios),
                               "the joint \"%s\" has a mass ratio of %.0f to 1, and is likely to stretch",
                               joint->name, ratio);
        }
        if (!joint->robot) {
            advise_on_ranges(joint, &ranges);
        }
    }
    topic_finish(&ratios);
    topic_finish(&ranges);
}

static void note_overlap(void *context, const Contact *contact) {
    Topic *topic = context;
    const Body *a = body_with_id(topic->snapshot, contact->a);
    const Body *b = body_with_id(topic->snapshot, contact->b);
    if (a && b) {
        text_list_add_once(topic_next(topic),
                           "\"%s\" and \"%s\" start inside each other: they overlap by %.3g m", a->name,
                           b->name, -contact->distance);
    }
}

void advise_on_world(const World *world, const Snapshot *snapshot, TextList *warnings) {
    advise_on_bodies(snapshot, warnings);
    advise_on_joints(snapshot, warnings);
    Topic overlaps = {.plural = "pairs that overlap", .warnings = warnings, .snapshot = snapshot};
    world_penetrations(world, OVERLAP_METRES, note_overlap, &overlaps);
    topic_finish(&overlaps);
}
