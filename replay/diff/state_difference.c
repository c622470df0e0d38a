#include "replay/diff/state_difference.h"

#include <math.h>
#include <string.h>

#include "sim/formats/stored_text.h"
#include "sim/world/captured.h"

typedef enum ValueType {
    VALUE_FLOATS,
    VALUE_BOOL,
    VALUE_BITS,
    VALUE_MOTION
} ValueType;

typedef struct ComparedField {
    const char *name;
    ValueType type;
    size_t offset, size;
    unsigned captured_part; // a capture that lacks this does not know the field
} ComparedField;

#define COMPARED(Struct, name, type, member)                                                                 \
    { name, type, offsetof(Struct, member), sizeof(((Struct *)0)->member) }

#define COMPARED_IF(part, name, type, member)                                                                \
    { name, type, offsetof(BodyState, member), sizeof(((BodyState *)0)->member), part }

static const ComparedField property_fields[] = {
    COMPARED(BodyProperties, "motion", VALUE_MOTION, motion),
    COMPARED(BodyProperties, "mass", VALUE_FLOATS, mass),
    COMPARED(BodyProperties, "center_of_mass", VALUE_FLOATS, center_of_mass),
    COMPARED(BodyProperties, "inertia", VALUE_FLOATS, inertia),
    COMPARED(BodyProperties, "inertia_rotation", VALUE_FLOATS, inertia_rotation),
    COMPARED(BodyProperties, "friction", VALUE_FLOATS, surface.friction),
    COMPARED(BodyProperties, "restitution", VALUE_FLOATS, surface.restitution),
    COMPARED(BodyProperties, "rolling_friction", VALUE_FLOATS, surface.rolling_friction),
    COMPARED(BodyProperties, "spinning_friction", VALUE_FLOATS, surface.spinning_friction),
    COMPARED(BodyProperties, "linear_damping", VALUE_FLOATS, linear_damping),
    COMPARED(BodyProperties, "angular_damping", VALUE_FLOATS, angular_damping),
    COMPARED(BodyProperties, "gravity_scale", VALUE_FLOATS, gravity_scale),
    COMPARED(BodyProperties, "groups", VALUE_BITS, groups),
    COMPARED(BodyProperties, "collides_with", VALUE_BITS, collides_with),
    COMPARED(BodyProperties, "ccd", VALUE_BOOL, ccd),
    COMPARED(BodyProperties, "sensor", VALUE_BOOL, sensor),
    COMPARED(BodyProperties, "can_sleep", VALUE_BOOL, can_sleep),
    COMPARED(BodyProperties, "fixed_rotation", VALUE_BOOL, fixed_rotation),
    {0},
};

static const ComparedField state_fields[] = {
    COMPARED(BodyState, "position", VALUE_FLOATS, pose.position),
    COMPARED_IF(CAPTURED_ROTATIONS, "rotation", VALUE_FLOATS, pose.rotation),
    COMPARED_IF(CAPTURED_VELOCITIES, "velocity", VALUE_FLOATS, velocity),
    COMPARED_IF(CAPTURED_ANGULAR_VELOCITIES, "angular_velocity", VALUE_FLOATS, angular_velocity),
    COMPARED_IF(CAPTURED_SLEEP, "sleeping", VALUE_BOOL, sleeping),
    {0},
};

static const ComparedField joint_fields[] = {
    COMPARED(JointState, "motor_target", VALUE_FLOATS, motor.target),
    COMPARED(JointState, "position", VALUE_FLOATS, position),
    COMPARED(JointState, "velocity", VALUE_FLOATS, velocity),
    COMPARED(JointState, "effort", VALUE_FLOATS, effort),
    {0},
};

static const ComparedField world_fields[] = {COMPARED(Snapshot, "gravity", VALUE_FLOATS, gravity), {0}};

static char *value_json(const ComparedField *field, const void *owner) {
    const void *value = (const char *)owner + field->offset;
    Buffer text = {0};
    JsonWriter json = {.out = &text};
    if (field->type == VALUE_BOOL) {
        jw_bool(&json, NULL, *(const bool *)value);
    } else if (field->type == VALUE_MOTION) {
        jw_string(&json, NULL, motion_name(*(const Motion *)value));
    } else if (field->type == VALUE_BITS) {
        jw_int(&json, NULL, *(const uint32_t *)value);
    } else if (field->size == sizeof(float)) {
        jw_float(&json, NULL, *(const float *)value);
    } else {
        jw_floats(&json, NULL, value, field->size / sizeof(float));
    }
    return buffer_take(&text);
}

// These return true, and take over the values.
static bool note(Difference *difference, const char *field, char *a, char *b) {
    *difference = (Difference){.field = field, .values = {a, b}};
    return true;
}

static bool note_existence(Difference *difference, bool is_in_a) {
    return note(difference, "exists", text_copy(is_in_a ? "true" : "false"),
                text_copy(is_in_a ? "false" : "true"));
}

static bool name_it(Difference *difference, const char *kind, const char *name) {
    difference->kind = kind;
    difference->name = text_copy(name);
    return true;
}

static bool known_fields_differ(const ComparedField *fields, unsigned lacking_parts, const void *a,
                                const void *b, Difference *difference) {
    for (const ComparedField *field = fields; field->name; field++) {
        if (!(field->captured_part & lacking_parts) &&
            memcmp((const char *)a + field->offset, (const char *)b + field->offset, field->size) != 0) {
            return note(difference, field->name, value_json(field, a), value_json(field, b));
        }
    }
    return false;
}

static bool fields_differ(const ComparedField *fields, const void *a, const void *b, Difference *difference) {
    return known_fields_differ(fields, 0, a, b, difference);
}

static unsigned parts_that_either_lacks(const Snapshot *const sides[2]) {
    return snapshot_lacking_parts(sides[0]) | snapshot_lacking_parts(sides[1]);
}

// A capture is not told when a command changes a friction or the gravity, so only its own kind can be held to
// its definitions.
static bool have_like_definitions(const Snapshot *const sides[2]) {
    return snapshot_is_captured(sides[0]) == snapshot_is_captured(sides[1]);
}

static char *tags_json(const Body *body) {
    Buffer text = {0};
    JsonWriter json = {.out = &text};
    jw_strings(&json, NULL, body->tags, body->tag_count);
    return buffer_take(&text);
}

static char *name_json(const Body *body) {
    Buffer text = {0};
    jw_string(&(JsonWriter){.out = &text}, NULL, body->name);
    return buffer_take(&text);
}

static bool tags_are_equal(const Body *a, const Body *b) {
    for (size_t i = 0; i < MIN(a->tag_count, b->tag_count); i++) {
        if (!text_equal(a->tags[i], b->tags[i])) {
            return false;
        }
    }
    return a->tag_count == b->tag_count;
}

static bool definitions_differ(const BodyState *state_a, const BodyState *state_b, Difference *difference) {
    const Body *a = state_a->body, *b = state_b->body;
    if (a->hash == b->hash) {
        return false;
    }
    if ((a->shape ? a->shape->hash : 0) != (b->shape ? b->shape->hash : 0)) {
        return note(difference, "shape", text_copy(a->shape ? shape_stored_text(a->shape) : "null"),
                    text_copy(b->shape ? shape_stored_text(b->shape) : "null"));
    }
    if (!tags_are_equal(a, b)) {
        return note(difference, "tags", tags_json(a), tags_json(b));
    }
    return fields_differ(property_fields, &a->properties, &b->properties, difference);
}

// Visits each body of one side with its twin, or NULL, until `visit` returns true; returns that body.
typedef bool TwinVisit(const BodyState *state, const BodyState *twin, void *context);

static const Body *search_twins(const Snapshot *const sides[2], const BodyPairs *pairs, int side,
                                TwinVisit *visit, void *context) {
    BodyCursor cursor = {0};
    const BodyState *state = body_table_next(&sides[side]->bodies, &cursor);
    while (state && !visit(state, body_pairs_twin(pairs, sides, side, state->body), context)) {
        state = body_table_next(&sides[side]->bodies, &cursor);
    }
    return state ? state->body : NULL;
}

static bool visit_definition(const BodyState *state, const BodyState *twin, void *difference) {
    return twin ? definitions_differ(state, twin, difference) : note_existence(difference, true);
}

static bool visit_newcomer(const BodyState *state, const BodyState *twin, void *difference) {
    (void)state;
    return !twin && note_existence(difference, false);
}

static bool visit_leaver(const BodyState *state, const BodyState *twin, void *difference) {
    (void)state;
    return !twin && note_existence(difference, true);
}

typedef struct MotionSearch {
    unsigned lacking_parts;
    Difference *difference;
} MotionSearch;

static bool visit_motion(const BodyState *state, const BodyState *twin, void *context) {
    const MotionSearch *search = context;
    return known_fields_differ(state_fields, search->lacking_parts, state, twin, search->difference);
}

static bool visit_identity(const BodyState *state, const BodyState *twin, void *difference) {
    const Body *a = state->body, *b = twin->body;
    if (body_was_renamed(a, b)) {
        return note(difference, "name", name_json(a), name_json(b));
    }
    return a->id != b->id && note(difference, "id", text_format("%u", a->id), text_format("%u", b->id));
}

static bool bodies_differ(const Snapshot *const sides[2], const BodyPairs *pairs, Difference *difference) {
    TwinVisit *visit_first = have_like_definitions(sides) ? visit_definition : visit_leaver;
    const Body *body = search_twins(sides, pairs, 0, visit_first, difference);
    if (!body && sides[0]->bodies.count != sides[1]->bodies.count) {
        body = search_twins(sides, pairs, 1, visit_newcomer, difference);
    }
    MotionSearch search = {parts_that_either_lacks(sides), difference};
    body = body ? body : search_twins(sides, pairs, 0, visit_motion, &search);
    // A capture's ids say only in what order it was told of the bodies.
    if (!body && !snapshot_is_captured(sides[0]) && !snapshot_is_captured(sides[1])) {
        body = search_twins(sides, pairs, 0, visit_identity, difference);
    }
    return body && name_it(difference, "body", body->name);
}

static bool joints_differ(const Snapshot *a, const Snapshot *b, Difference *difference) {
    for (size_t i = 0; i < a->joint_count; i++) {
        const char *name = a->joints[i].joint->name;
        bool is_in_place = i < b->joint_count && text_equal(b->joints[i].joint->name, name);
        const JointState *twin = is_in_place ? &b->joints[i] : snapshot_find_joint(b, name);
        if (twin ? fields_differ(joint_fields, &a->joints[i], twin, difference)
                 : note_existence(difference, true)) {
            return name_it(difference, "joint", name);
        }
    }
    for (size_t i = 0; a->joint_count != b->joint_count && i < b->joint_count; i++) {
        if (!snapshot_find_joint(a, b->joints[i].joint->name)) {
            return note_existence(difference, false) &&
                   name_it(difference, "joint", b->joints[i].joint->name);
        }
    }
    return false;
}

static char *variable_json(const Variable *variable) {
    Buffer text = {0};
    jw_double(&(JsonWriter){.out = &text}, NULL, variable ? variable->value : NAN);
    return buffer_take(&text);
}

static bool variables_differ(const Snapshot *a, const Snapshot *b, Difference *difference) {
    for (size_t i = 0; i < a->variable_count + b->variable_count; i++) {
        const char *name =
            i < a->variable_count ? a->variables[i].name : b->variables[i - a->variable_count].name;
        const Variable *in_a = snapshot_find_variable(a, name), *in_b = snapshot_find_variable(b, name);
        if (!in_a || !in_b || islessgreater(in_a->value, in_b->value)) {
            return note(difference, "value", variable_json(in_a), variable_json(in_b)) &&
                   name_it(difference, "variable", name);
        }
    }
    return false;
}

bool snapshots_differ_in_variables(const Snapshot *const sides[2]) {
    bool differ = sides[0]->variable_count != sides[1]->variable_count;
    for (size_t i = 0; !differ && i < sides[0]->variable_count; i++) {
        const Variable *a = &sides[0]->variables[i], *b = &sides[1]->variables[i];
        differ = !text_equal(a->name, b->name) || islessgreater(a->value, b->value);
    }
    return differ;
}

bool snapshots_differ(const Snapshot *const sides[2], const BodyPairs *pairs, Difference *difference) {
    const Snapshot *a = sides[0], *b = sides[1];
    unsigned lacking = parts_that_either_lacks(sides);
    return bodies_differ(sides, pairs, difference) ||
           (!(lacking & CAPTURED_JOINTS) && joints_differ(a, b, difference)) ||
           (!(lacking & CAPTURED_VARIABLES) && variables_differ(a, b, difference)) ||
           (have_like_definitions(sides) && fields_differ(world_fields, a, b, difference) &&
            name_it(difference, "world", "world"));
}

void difference_free(Difference *difference) {
    free(difference->name);
    free(difference->values[0]);
    free(difference->values[1]);
    *difference = (Difference){0};
}

typedef struct ErrorSearch {
    const NameFilter *filter;
    const Map *only;
    PoseError worst;
} ErrorSearch;

static bool visit_lone(const BodyState *state, const BodyState *twin, void *context) {
    ErrorSearch *search = context;
    if (!twin && !search->worst.lone_body && name_filter_keeps(search->filter, state->body->name)) {
        search->worst.lone_body = state->body->name;
    }
    return false;
}

// Either name will do, or renaming a body would take it out of its tolerance.
static bool pair_counts(const ErrorSearch *search, const char *name, const char *twin_name) {
    return (name_filter_keeps(search->filter, name) || name_filter_keeps(search->filter, twin_name)) &&
           (!search->only || map_get_text(search->only, name) || map_get_text(search->only, twin_name));
}

static bool visit_error(const BodyState *state, const BodyState *twin, void *context) {
    ErrorSearch *search = context;
    if (!twin) {
        return visit_lone(state, twin, context);
    }
    if (!pair_counts(search, state->body->name, twin->body->name)) {
        return false;
    }
    search->worst.pair_count++;
    bool is_turned =
        memcmp((const char *)&state->pose.rotation, (const char *)&twin->pose.rotation, sizeof(Quat)) != 0;
    double position = vec3_length(vec3_sub(state->pose.position, twin->pose.position));
    double rotation = is_turned ? quat_angle_between(twin->pose.rotation, state->pose.rotation) : 0;
    if (position > search->worst.position) {
        search->worst.position = position;
        search->worst.position_body = state->body->name;
    }
    if (rotation > search->worst.rotation) {
        search->worst.rotation = rotation;
        search->worst.rotation_body = state->body->name;
    }
    return false;
}

PoseError snapshots_pose_error(const Snapshot *const sides[2], const BodyPairs *pairs,
                               const NameFilter *filter, const Map *only) {
    ErrorSearch search = {filter, only};
    search_twins(sides, pairs, 1, visit_error, &search);
    if (sides[0]->bodies.count != sides[1]->bodies.count || (filter && filter->count > 0)) {
        search_twins(sides, pairs, 0, visit_lone, &search);
    }
    return search.worst;
}
