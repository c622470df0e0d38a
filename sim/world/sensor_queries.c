// The sensors that ask the physics what is near: touch, rangefinders and lidar.
#include "sim/world/feature.h"
#include "sim/world/sensor_readers.h"

typedef struct Touch {
    const SensorDefinition *sensor;
    uint32_t body;
    Pose from_world;
    double impulse;
} Touch;

static bool ray_meets_sphere(Vec3 from, Vec3 direction, float radius) {
    float along = MAX(-vec3_dot(from, direction), 0);
    return vec3_length(vec3_add(from, vec3_scale(direction, along))) <= radius;
}

static bool ray_meets_box(Vec3 from, Vec3 direction, Vec3 size) {
    float enters = 0;
    float leaves = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        float start = (&from.x)[axis];
        float rate = (&direction.x)[axis];
        float half = copysignf((&size.x)[axis] / 2, rate);
        if (rate == 0 && fabsf(start) > fabsf(half)) {
            return false;
        }
        if (rate != 0) {
            enters = MAX(enters, (-half - start) / rate);
            leaves = MIN(leaves, (half - start) / rate);
        }
    }
    return enters <= leaves;
}

// As in MuJoCo, a contact that has sunk past the zone still counts, if its normal leads back into it.
static void add_contact(void *context, const Contact *contact) {
    Touch *touch = context;
    const SensorDefinition *sensor = touch->sensor;
    Vec3 point = pose_apply(touch->from_world, contact->point);
    Vec3 outward = quat_rotate(touch->from_world.rotation,
                               vec3_scale(contact->normal, contact->a == touch->body ? 1 : -1));
    bool is_in_zone = sensor->radius > 0
                          ? ray_meets_sphere(point, outward, sensor->radius)
                          : vec3_is_zero(sensor->size) || ray_meets_box(point, outward, sensor->size);
    touch->impulse += is_in_zone ? contact->impulse : 0;
}

float touch_force(const World *world, const SensorDefinition *sensor, uint32_t body, Pose frame) {
    Touch touch = {sensor, body, pose_invert(frame)};
    physics_contacts(world->physics, body, add_contact, &touch);
    return (float)(touch.impulse * world->scene->settings.rate);
}

// The ids of the bodies that a sensor looks through.
typedef struct OwnBodies {
    uint32_t first, last;
} OwnBodies;

// Where a bare fixed base stands for the world, each tree on it counts as a robot of its own.
static OwnBodies own_bodies(const World *world, const Body *body) {
    if (!body || !body->robot) {
        return body ? (OwnBodies){body->id, body->id} : (OwnBodies){0};
    }
    const Body *base = world_body(world, body->robot)->body;
    bool holds_trees = base->robot_traits.fixed && !base->shape && base->robot_traits.rig &&
                       base->robot_traits.rig->definition.base_meets_children;
    OwnBodies own = {base->id, base->id};
    for (size_t i = 0; i < world->joints.count; i++) {
        const Joint *joint = world->joints.items[i].joint;
        bool starts_tree = holds_trees && joint->robot == base->id && joint->a == base->id;
        if (starts_tree && joint->b > body->id) {
            break;
        }
        own.first = starts_tree ? joint->b : own.first;
        own.last = joint->robot == base->id ? joint->b : own.last;
    }
    return own;
}

static bool is_foreign(void *context, uint32_t body) {
    const OwnBodies *own = context;
    return body < own->first || body > own->last;
}

void measure_ranges(const World *world, const SensorDefinition *sensor, const Body *body, Pose frame,
                    float *values) {
    OwnBodies own = own_bodies(world, body);
    QueryFilter filter = {.accept = is_foreign, .context = &own};
    size_t count = sensor_size(sensor);
    for (size_t i = 0; i < count; i++) {
        Vec3 to = pose_apply(frame, vec3_scale(sensor_ray(sensor, i), sensor->range));
        Hit solid;
        bool is_hit = physics_raycast(world->physics, frame.position, to, &filter, &solid);
        RayHit nearest = {.fraction = is_hit ? solid.fraction : 1};
        is_hit |= features_raycast(world, frame.position, to, &nearest);
        values[i] = is_hit ? nearest.fraction * sensor->range : -1;
    }
}
