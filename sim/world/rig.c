#include "sim/world/rig.h"

#include "sim/world/archive.h"

enum {
    RIG_FORMAT_VERSION = 1
};

static void transfer_actuator(Archive *archive, void *item) {
    ActuatorDefinition *actuator = item;
    PhysicsActuator *physics = &actuator->physics;
    archive_name(archive, "name", &actuator->name, true);
    archive_name(archive, "joint", &actuator->joint, false);
    archive_name(archive, "tendon", &actuator->tendon, false);
    archive_name(archive, "link", &actuator->link, false);
    archive_flag(archive, &actuator->on_base);
    archive_require(archive,
                    !!actuator->joint + !!actuator->tendon + !!actuator->link + actuator->on_base == 1,
                    "an actuator takes one of \"joint\", \"tendon\", \"link\" and \"base\"");
    archive_pose(archive, "site", &physics->site);
    archive_numbers(archive, "gear", physics->gear, COUNT_OF(physics->gear));
    archive_numbers(archive, "gain", physics->gain, COUNT_OF(physics->gain));
    archive_numbers(archive, "bias", physics->bias, COUNT_OF(physics->bias));
    archive_int(archive, "dynamics", &physics->dynamics, 0, DYNAMICS_EXACT_FILTER);
    archive_floats(archive, "time_constant", &physics->time_constant, 1, 1e-15, 1e15);
    archive_limits(archive, "control_range", &physics->control_range);
    archive_limits(archive, "force_range", &physics->force_range);
    archive_limits(archive, "activation_range", &physics->activation_range);
    archive_numbers(archive, "control", &actuator->control, 1);
}

static void transfer_step(Archive *archive, void *item) {
    TendonStepDefinition *step = item;
    archive_name(archive, "joint", &step->joint, false);
    archive_name(archive, "link", &step->link, false);
    archive_amount(archive, "pulley", &step->pulley);
    archive_int(archive, "wrap", &step->wrap, 0, WRAP_CYLINDER);
    archive_numbers(archive, "factor", &step->physics.factor, 1);
    archive_pose(archive, "pose", &step->physics.pose);
    archive_amount(archive, "radius", &step->physics.radius);
    archive_flag(archive, &step->physics.has_side);
    archive_numbers(archive, "side", &step->physics.side.x, 3);
    archive_require(archive, !!step->joint + (step->pulley > 0) + (step->link || step->wrap) <= 1,
                    "a step of a path is a joint, a pulley or a place, and only one of them");
    archive_require(archive, !step->wrap || step->physics.radius > 0, "what a tendon wraps needs a radius");
}

static bool is_point(const TendonDefinition *tendon, size_t index) {
    const TendonStepDefinition *step = (const TendonStepDefinition *)tendon->path.items + index;
    return index < tendon->path.count && !step->joint && !step->wrap && step->pulley == 0;
}

static void check_path(Archive *archive, const TendonDefinition *tendon) {
    const TendonStepDefinition *steps = tendon->path.items;
    archive_require(archive, tendon->path.count > 0, "a tendon needs a path");
    for (size_t i = 0; i < tendon->path.count && !archive->failed; i++) {
        archive_require(archive, !steps[i].joint == !steps[0].joint, "a path is all of joints, or has none");
        bool has_point_before = i > 0 && is_point(tendon, i - 1);
        archive_require(archive, !steps[i].wrap || (has_point_before && is_point(tendon, i + 1)),
                        "what a tendon wraps must lie between two points");
        bool has_neighbour =
            (i > 0 && steps[i - 1].pulley == 0) || (i + 1 < tendon->path.count && steps[i + 1].pulley == 0);
        archive_require(archive, !is_point(tendon, i) || has_neighbour,
                        "each branch of a path needs two points");
    }
}

static void transfer_tendon(Archive *archive, void *item) {
    TendonDefinition *tendon = item;
    PhysicsTendon *physics = &tendon->physics;
    archive_name(archive, "name", &tendon->name, true);
    archive_list(archive, "path", &tendon->path, sizeof(TendonStepDefinition), MOST_RIG_PARTS, transfer_step);
    check_path(archive, tendon);
    archive_limits(archive, "limits", &physics->limits);
    archive_amount(archive, "limit_margin", &physics->limit_margin);
    archive_softness(archive, &physics->limit_softness);
    archive_limits(archive, "spring_lengths", &physics->spring_lengths);
    archive_amount(archive, "stiffness", &physics->stiffness);
    archive_amount(archive, "damping", &physics->damping);
    archive_amount(archive, "friction", &physics->friction);
    archive_softness(archive, &physics->friction_softness);
}

static void transfer_coupling(Archive *archive, void *item) {
    CouplingDefinition *coupling = item;
    archive_name(archive, "joint", &coupling->joint, false);
    archive_name(archive, "tendon", &coupling->tendon, false);
    archive_name(archive, "leader", &coupling->leader, false);
    archive_require(archive, !coupling->joint != !coupling->tendon,
                    "a coupling takes \"joint\" or \"tendon\"");
    archive_numbers(archive, "coefficients", coupling->physics.coefficients,
                    COUNT_OF(coupling->physics.coefficients));
    archive_softness(archive, &coupling->physics.softness);
}

static void transfer_sensor(Archive *archive, void *item) {
    SensorDefinition *sensor = item;
    archive_name(archive, "name", &sensor->name, true);
    archive_int(archive, "type", &sensor->type, 0, SENSOR_TYPE_COUNT - 1);
    archive_name(archive, "body", &sensor->frame.body, false);
    archive_pose(archive, "pose", &sensor->frame.pose);
    archive_name(archive, "relative_to", &sensor->reference.body, false);
    archive_pose(archive, "relative_to", &sensor->reference.pose);
    archive_name(archive, "target", &sensor->target, false);
    archive_amount(archive, "noise", &sensor->noise);
    archive_amount(archive, "cutoff", &sensor->cutoff);
    archive_numbers(archive, "direction", &sensor->direction.x, 3);
    archive_require(archive, !vec3_is_zero(sensor->direction), "a direction cannot be zero");
    archive_floats(archive, "range", &sensor->range, 1, 1e-6, SCENE_MAX_MAGNITUDE);
    archive_int(archive, "rays", &sensor->rays, 1, MOST_SENSOR_VALUES);
    archive_int(archive, "rows", &sensor->rows, 1, MOST_SENSOR_VALUES);
    archive_floats(archive, "fov_deg", &sensor->fov_deg, 1, 0, 360);
    archive_floats(archive, "vertical_fov_deg", &sensor->vertical_fov_deg, 1, 0, 180);
    archive_amount(archive, "radius", &sensor->radius);
    archive_floats(archive, "size", &sensor->size.x, 3, 0, SCENE_MAX_MAGNITUDE);
    archive_numbers(archive, "field", &sensor->field.x, 3);
}

static bool transfer_rig(Archive *archive, RigDefinition *rig) {
    archive_int(archive, "the format of a stored rig", &(int){RIG_FORMAT_VERSION}, 1, RIG_FORMAT_VERSION);
    bool has_prefix = rig->prefix != NULL;
    archive_flag(archive, &has_prefix);
    if (archive->in) {
        const char *prefix = cursor_string(archive->in);
        rig->prefix = has_prefix ? prefix : NULL;
    } else {
        buffer_put_string(archive->out, has_prefix ? rig->prefix : "");
    }
    archive_flag(archive, &rig->base_meets_children);
    archive_flag(archive, &rig->parents_meet_children);
    archive_int(archive, "integrator", &rig->integrator, 0, INTEGRATOR_RUNGE_KUTTA);
    archive_amount(archive, "density", &rig->fluid.density);
    archive_amount(archive, "viscosity", &rig->fluid.viscosity);
    archive_numbers(archive, "wind", &rig->fluid.wind.x, 3);
    archive_list(archive, "tendons", &rig->tendons, sizeof(TendonDefinition), MOST_RIG_PARTS,
                 transfer_tendon);
    archive_list(archive, "couplings", &rig->couplings, sizeof(CouplingDefinition), MOST_RIG_PARTS,
                 transfer_coupling);
    archive_list(archive, "actuators", &rig->actuators, sizeof(ActuatorDefinition), MOST_RIG_PARTS,
                 transfer_actuator);
    archive_list(archive, "sensors", &rig->sensors, sizeof(SensorDefinition), MOST_RIG_PARTS,
                 transfer_sensor);
    return archive_finish(archive);
}

// Each of these definitions starts with its name. `hash` may be NULL.
static bool index_names(Map *map, List list, size_t item_size, Hash *hash, Error *error) {
    for (size_t i = 0; i < list.count; i++) {
        const char *const *name = (const void *)((const char *)list.items + i * item_size);
        if (map_put_text(map, *name, (const void *)name)) {
            return error_set(error, ERROR_INVALID, "two parts of one kind are named \"%s\"", *name);
        }
        if (hash) {
            *hash = hash_string(*hash, *name);
        }
    }
    return true;
}

const Rig *rig_from_bytes(const void *bytes, size_t size, Error *error) {
    Rig *rig = NEW(Rig);
    RigDefinition *parts = &rig->definition;
    buffer_append(&rig->bytes, bytes, size);
    Archive archive = {.in = &(Cursor){rig->bytes.data, size}, .arena = &rig->arena, .error = error};
    if (transfer_rig(&archive, parts) && sensors_check(parts->sensors, error) &&
        index_names(&rig->actuators, parts->actuators, sizeof(ActuatorDefinition), &rig->hash, error) &&
        index_names(&rig->tendons, parts->tendons, sizeof(TendonDefinition), &rig->hash, error) &&
        index_names(&rig->sensors, parts->sensors, sizeof(SensorDefinition), NULL, error)) {
        return rig;
    }
    rig_release(rig);
    return NULL;
}

const Rig *rig_from_definition(const RigDefinition *definition, const char *prefix, Error *error) {
    Buffer bytes = {0};
    Archive archive = {.out = &bytes, .prefix = prefix, .error = error};
    const Rig *rig = transfer_rig(&archive, (RigDefinition *)definition)
                         ? rig_from_bytes(bytes.data, bytes.size, error)
                         : NULL;
    buffer_free(&bytes);
    return rig;
}

const Rig *rig_retain(const Rig *rig) {
    if (rig) {
        refcount_retain(&rig->references);
    }
    return rig;
}

void rig_release(const Rig *rig) {
    if (rig && refcount_release(&rig->references)) {
        Rig *owned = (Rig *)rig;
        map_free(&owned->actuators);
        map_free(&owned->tendons);
        map_free(&owned->sensors);
        buffer_free(&owned->bytes);
        arena_free(&owned->arena);
        free(owned);
    }
}

void rig_release_any(const void *rig) {
    rig_release(rig);
}

int rig_find_actuator(const Rig *rig, const char *name) {
    const ActuatorDefinition *found = rig ? map_get_text(&rig->actuators, name) : NULL;
    return found ? (int)(found - (const ActuatorDefinition *)rig->definition.actuators.items) : -1;
}

int rig_find_tendon(const Rig *rig, const char *name) {
    const TendonDefinition *found = rig ? map_get_text(&rig->tendons, name) : NULL;
    return found ? (int)(found - (const TendonDefinition *)rig->definition.tendons.items) : -1;
}
