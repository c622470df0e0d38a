// impulse, force and gravity.
#include "sim/world/command_type.h"

// A document's numbers are exact up to here.
static const int64_t most_ticks = 9000000000000000;

static bool find_pushed(Plan *plan, Reference reference, Prepared *prepared, Error *error) {
    const Body *body = plan_body(plan, reference, error);
    if (body && body->properties.motion != MOTION_DYNAMIC) {
        return error_set(error, ERROR_INVALID, "\"%s\" is %s, so nothing can push it", body->name,
                         motion_name(body->properties.motion));
    }
    prepared->body = body;
    return body != NULL;
}

static bool check_impulse(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    const ImpulseCommand *strike = (const ImpulseCommand *)command;
    return require_finite("impulse", &strike->impulse.x, 3, error) &&
           require_coordinates("point", &strike->point.x, 3, error) &&
           find_pushed(plan, strike->body, prepared, error);
}

static void apply_impulse(World *world, const Command *command, const Prepared *prepared) {
    const ImpulseCommand *strike = (const ImpulseCommand *)command;
    physics_apply_impulse(world->physics, prepared->body->id, strike->impulse,
                          strike->has_point ? &strike->point : NULL);
}

static bool check_force(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    const ForceCommand *push = (const ForceCommand *)command;
    if (push->ticks < 0 || push->ticks > most_ticks) {
        return error_set(error, ERROR_INVALID, "ticks: expected a number from 1 to %g", (double)most_ticks);
    }
    return require_finite("force", &push->force.x, 3, error) &&
           require_finite("torque", &push->torque.x, 3, error) &&
           find_pushed(plan, push->body, prepared, error);
}

static void apply_force(World *world, const Command *command, const Prepared *prepared) {
    const ForceCommand *push = (const ForceCommand *)command;
    ARRAY_PUSH(&world->forces,
               (HeldForce){prepared->body->id, push->force, push->torque, MAX(push->ticks, 1)});
}

static bool check_gravity(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    (void)plan;
    (void)prepared;
    return require_finite("gravity", &((const GravityCommand *)command)->gravity.x, 3, error);
}

static void apply_gravity(World *world, const Command *command, const Prepared *prepared) {
    (void)prepared;
    physics_set_gravity(world->physics, ((const GravityCommand *)command)->gravity);
}

const CommandType impulse_type = {"impulse", check_impulse, apply_impulse};
const CommandType force_type = {"force", check_force, apply_force};
const CommandType gravity_type = {"gravity", check_gravity, apply_gravity};
