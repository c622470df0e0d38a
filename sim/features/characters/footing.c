#include "sim/features/characters/footing.h"

#include "sim/math/libm.h"

// Lets a step of exactly `step_height`, or a slope of exactly `max_slope_deg`, be climbed despite rounding.
#define ALLOWANCE 0.005F

static bool is_in_the_way(void *context, uint32_t body) {
    const Walker *walker = context;
    return body != walker->character->held &&
           !physics_is_passing(walker->world->physics, walker->body->id, body);
}

static QueryFilter filter_of(const Walker *walker) {
    const BodyProperties *properties = &walker->body->properties;
    return (QueryFilter){walker->body->id, properties->groups, properties->collides_with,
                         .accept = is_in_the_way, .context = (void *)walker};
}

static bool is_gentle(const Character *character, Vec3 normal) {
    return vec3_dot(normal, character->up) >=
           (float)exact_cos(character->abilities.max_slope_deg * RADIANS_PER_DEGREE + ALLOWANCE);
}

// The capsule meets the edge of a step at a steep angle, so this looks at the face just behind the edge.
static bool is_edge_of_floor(const Walker *walker, Vec3 point, Vec3 normal) {
    Vec3 up = walker->character->up;
    float look = 0.1F * walker->radius;
    Vec3 behind = vec3_along(point, vec3_normalize(vec3_across(normal, up)), -look);
    QueryFilter filter = filter_of(walker);
    Hit hit;
    return physics_raycast(walker->world->physics, vec3_along(behind, up, 2 * look),
                           vec3_along(behind, up, -2 * look), &filter, &hit) &&
           is_gentle(walker->character, hit.normal);
}

static bool can_stand_on(const Walker *walker, const Nearby *nearby) {
    const Character *character = walker->character;
    Vec3 offset = vec3_sub(nearby->point, walker->pose.position);
    if (vec3_length(vec3_across(offset, character->up)) >= walker->radius ||
        vec3_dot(nearby->normal, character->up) < 0.05F) {
        return false;
    }
    float above_foot = vec3_dot(offset, character->up) + walker->half_height;
    return nearby->is_gentle || (above_foot <= character->abilities.step_height + ALLOWANCE &&
                                 is_edge_of_floor(walker, nearby->point, nearby->normal));
}

static void add_nearby(void *context, const Contact *contact) {
    Footing *footing = context;
    ARRAY_PUSH(&footing->nearby,
               (Nearby){contact->b, contact->point, vec3_scale(contact->normal, -1), contact->distance});
}

Footing footing_find(const Walker *walker, float margin) {
    Footing footing = {.drop = margin};
    QueryFilter filter = filter_of(walker);
    physics_overlap(walker->world->physics, walker->body->shape->collider, walker->pose, margin, &filter,
                    add_nearby, &footing);
    for (size_t i = 0; i < footing.nearby.count; i++) {
        Nearby *nearby = &footing.nearby.items[i];
        nearby->is_gentle = is_gentle(walker->character, nearby->normal);
        float slope = vec3_dot(nearby->normal, walker->character->up);
        if (slope > 0 && nearby->distance < footing.drop * slope && can_stand_on(walker, nearby)) {
            footing.ground = nearby;
            footing.drop = nearby->distance / slope;
        }
    }
    return footing;
}

// Moves `pose` as far as it goes. Returns whether something stopped it.
static bool slide(const Walker *walker, Pose *pose, Vec3 way, Hit *hit) {
    QueryFilter filter = filter_of(walker);
    bool is_stopped = physics_sweep(walker->world->physics, walker->body->shape->collider, *pose,
                                    vec3_add(pose->position, way), &filter, hit);
    pose->position = vec3_along(pose->position, way, is_stopped ? hit->fraction : 1);
    return is_stopped;
}

float footing_step_height(const Walker *walker, const Footing *footing, Vec3 stride) {
    const Character *character = walker->character;
    float most = character->abilities.step_height + ALLOWANCE;
    Pose pose = walker->pose;
    Hit hit;
    slide(walker, &pose, vec3_scale(character->up, most), &hit);
    if (slide(walker, &pose, stride, &hit) || !slide(walker, &pose, vec3_scale(character->up, -most), &hit)) {
        return 0;
    }
    // Measured from what it stands on, not from its foot, or it could creep up a higher ledge in stages.
    bool is_low = vec3_dot(vec3_sub(hit.point, footing->ground->point), character->up) <= most;
    if (!is_low || !(is_gentle(character, hit.normal) || is_edge_of_floor(walker, hit.point, hit.normal))) {
        return 0;
    }
    return MAX(0, vec3_dot(vec3_sub(pose.position, walker->pose.position), character->up));
}
