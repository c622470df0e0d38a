#include "sim/formats/kinematics_json.h"

#include "sim/formats/physics_fields.h"

enum {
    MOST_GOALS = 64,
    MOST_MATRIX_ROWS = 1024
};

struct Asking {
    const KinematicsRequest *request;
    RobotLayout layout;
    double *positions;
    Arena *arena;
};

static double *allocate(const Asking *asking, size_t count) {
    return arena_allocate(asking->arena, count, sizeof(double));
}

// Leaves `values` as they are if the list is empty.
static bool widen(const char *what, List list, double *values, size_t count, Error *error) {
    if (list.count != 0 && list.count != count) {
        return error_set(error, ERROR_INVALID, "%s: this robot has %zu, not %zu", what, count, list.count);
    }
    for (size_t i = 0; i < list.count; i++) {
        values[i] = ((const float *)list.items)[i];
    }
    return require_coordinates(what, list.items, list.count, error);
}

static bool place_named_joint(const Asking *asking, const char *name, Error *error) {
    int index = robot_layout_joint(&asking->layout, name, error);
    if (index < 0) {
        return false;
    }
    const RobotSegment *segment = &asking->layout.segments.items[index];
    size_t count = segment->size.positions;
    float values[7];
    Field field = {name, count == 1 ? FIELD_FLOAT : FIELD_FLOATS, .count = (int)count, .range = SCENE_RANGE};
    return json_read_field(&(JsonReader){.arena = asking->arena, .error = error}, &field,
                           asking->request->joints, values) &&
           widen(name, (List){values, count}, asking->positions + segment->first.positions, count, error);
}

static bool choose_positions(Asking *asking, Error *error) {
    const RobotLayout *layout = &asking->layout;
    json_t *named = asking->request->joints;
    asking->positions = allocate(asking, layout->size.positions);
    physics_get_configuration(layout->physics, layout->base->id, asking->positions, NULL);
    if (!widen("positions", asking->request->positions, asking->positions, layout->size.positions, error)) {
        return false;
    }
    if (named && !json_is_object(named)) {
        return error_set(error, ERROR_INVALID, "joints: expected an object from joint name to position");
    }
    const char *name;
    json_t *position;
    json_object_foreach(named, name, position) {
        if (!place_named_joint(asking, name, error)) {
            return false;
        }
    }
    return true;
}

static void write_numbers(JsonWriter *writer, const char *key, const double *values, size_t count) {
    jw_array(writer, key);
    for (size_t i = 0; i < count; i++) {
        jw_double(writer, NULL, values[i]);
    }
    jw_end(writer);
}

static void write_rows(JsonWriter *writer, const char *key, const double *values, size_t rows,
                       size_t columns) {
    jw_array(writer, key);
    for (size_t row = 0; row < rows; row++) {
        write_numbers(writer, NULL, values + row * columns, columns);
    }
    jw_end(writer);
}

// A name for each velocity, and so for each column of a matrix and each effort.
static void write_coordinates(JsonWriter *writer, const RobotLayout *layout) {
    static const char *const directions[] = {"vx", "vy", "vz", "wx", "wy", "wz"};
    jw_array(writer, "coordinates");
    for (size_t i = 0; i < layout->segments.count; i++) {
        const RobotSegment *segment = &layout->segments.items[i];
        const char *name = segment->joint ? segment->joint->name : segment->body->name;
        size_t count = segment->size.velocities;
        for (size_t j = 0; j < count; j++) {
            char *whole =
                count == 1 ? text_copy(name) : text_format("%s.%s", name, directions[6 - count + j]);
            jw_string(writer, NULL, whole);
            free(whole);
        }
    }
    jw_end(writer);
}

static bool answer_forward(const Asking *asking, JsonWriter *writer, Error *error) {
    (void)error;
    const RobotLayout *layout = &asking->layout;
    // Those of part bodies follow the segments'.
    Pose *poses = arena_allocate(asking->arena, ROBOT_MAX_LINKS, sizeof *poses);
    physics_forward_kinematics(layout->physics, layout->base->id, asking->positions, poses);
    double *velocities = allocate(asking, layout->size.velocities);
    physics_get_configuration(layout->physics, layout->base->id, NULL, velocities);
    write_numbers(writer, "velocities", velocities, layout->size.velocities);
    jw_array(writer, "links");
    for (size_t i = 0; i < layout->segments.count; i++) {
        if (layout->segments.items[i].body) {
            jw_object(writer, NULL);
            jw_string(writer, "name", layout->segments.items[i].body->name);
            jw_floats(writer, "position", &poses[i].position.x, 3);
            jw_floats(writer, "rotation", &poses[i].rotation.x, 4);
            jw_end(writer);
        }
    }
    jw_end(writer);
    return true;
}

static bool resolve_goal(const Asking *asking, const GoalRequest *request, ReachGoal *goal, Error *error) {
    if (!request->link || (!request->goal.has_position && !request->goal.has_rotation)) {
        return error_set(error, ERROR_INVALID,
                         "a goal needs a \"link\", and a \"position\", a \"rotation\" or both");
    }
    int link = robot_layout_link(&asking->layout, request->link, error);
    *goal = request->goal;
    goal->link = (size_t)link;
    goal->frame = (Pose){request->point, quat_identity()};
    return link >= 0;
}

static void write_named_positions(JsonWriter *writer, const RobotLayout *layout, const double *positions) {
    jw_object(writer, "joints");
    for (size_t i = 1; i < layout->segments.count; i++) {
        const RobotSegment *segment = &layout->segments.items[i];
        if (segment->size.positions == 1) {
            jw_double(writer, segment->joint->name, positions[segment->first.positions]);
        } else if (segment->size.positions > 1) {
            write_numbers(writer, segment->joint->name, positions + segment->first.positions,
                          segment->size.positions);
        }
    }
    jw_end(writer);
}

// By segment. NULL if a name is wrong.
static const bool *find_held_joints(const Asking *asking, Error *error) {
    bool *held = arena_allocate(asking->arena, asking->layout.segments.count, sizeof *held);
    List names = asking->request->held;
    for (size_t i = 0; i < names.count; i++) {
        int index = robot_layout_joint(&asking->layout, ((const char *const *)names.items)[i], error);
        if (index < 0) {
            return NULL;
        }
        held[index] = true;
    }
    return held;
}

static bool answer_inverse(const Asking *asking, JsonWriter *writer, Error *error) {
    const RobotLayout *layout = &asking->layout;
    List listed = asking->request->goals;
    if (listed.count > MOST_GOALS) {
        return error_set(error, ERROR_LIMIT, "past the limit of %d goals", MOST_GOALS);
    }
    const bool *held = find_held_joints(asking, error);
    if (!held) {
        return false;
    }
    ReachGoal goals[MOST_GOALS + 1];
    size_t count = listed.count + (asking->request->goal.link || listed.count == 0);
    for (size_t i = 0; i < count; i++) {
        const GoalRequest *goal =
            i < listed.count ? (const GoalRequest *)listed.items + i : &asking->request->goal;
        if (!resolve_goal(asking, goal, &goals[i], error)) {
            return false;
        }
        goals[i].held = held;
    }
    ReachResult result = physics_inverse_kinematics(layout->physics, layout->base->id, asking->positions,
                                                    goals, count, asking->positions);
    jw_bool(writer, "reached", result.reached);
    jw_float(writer, "distance", result.distance);
    jw_float(writer, "angle", result.angle);
    write_named_positions(writer, layout, asking->positions);
    return true;
}

static bool answer_jacobian(const Asking *asking, JsonWriter *writer, Error *error) {
    const RobotLayout *layout = &asking->layout;
    const GoalRequest *place = &asking->request->goal;
    int link = robot_layout_link(layout, place->link, error);
    if (link < 0) {
        return false;
    }
    double *jacobian = allocate(asking, 6 * layout->size.velocities);
    physics_jacobian(layout->physics, layout->base->id, asking->positions, (size_t)link, place->point,
                     jacobian);
    write_rows(writer, "jacobian", jacobian, 6, layout->size.velocities);
    return true;
}

static bool answer_mass_matrix(const Asking *asking, JsonWriter *writer, Error *error) {
    const RobotLayout *layout = &asking->layout;
    size_t size = layout->size.velocities;
    if (size > MOST_MATRIX_ROWS) {
        return error_set(error, ERROR_LIMIT, "past the limit of %d rows in a mass matrix", MOST_MATRIX_ROWS);
    }
    double *matrix = allocate(asking, size * size);
    physics_mass_matrix(layout->physics, layout->base->id, asking->positions, matrix);
    write_rows(writer, "mass_matrix", matrix, size, size);
    return true;
}

static bool write_efforts(const Asking *asking, const double *velocities, const double *accelerations,
                          JsonWriter *writer) {
    const RobotLayout *layout = &asking->layout;
    double *efforts = allocate(asking, layout->size.velocities);
    physics_inverse_dynamics(layout->physics, layout->base->id, asking->positions, velocities, accelerations,
                             efforts);
    write_numbers(writer, "efforts", efforts, layout->size.velocities);
    return true;
}

static bool answer_inverse_dynamics(const Asking *asking, JsonWriter *writer, Error *error) {
    const RobotLayout *layout = &asking->layout;
    size_t size = layout->size.velocities;
    double *velocities = allocate(asking, size);
    double *accelerations = allocate(asking, size);
    physics_get_configuration(layout->physics, layout->base->id, NULL, velocities);
    return widen("velocities", asking->request->velocities, velocities, size, error) &&
           widen("accelerations", asking->request->accelerations, accelerations, size, error) &&
           write_efforts(asking, velocities, accelerations, writer);
}

static bool answer_gravity(const Asking *asking, JsonWriter *writer, Error *error) {
    (void)error;
    return write_efforts(asking, NULL, NULL, writer);
}

bool kinematics_answer(const World *world, const KinematicsQuestion *question,
                       const KinematicsRequest *request, JsonWriter *writer, Error *error) {
    Arena arena = {0};
    Asking asking = {request, .arena = &arena};
    const char *link =
        request->goals.count > 0 ? ((const GoalRequest *)request->goals.items)->link : request->goal.link;
    bool is_answered = robot_layout_find(world, request->robot, link, &asking.layout, error) &&
                       choose_positions(&asking, error) && question->answer(&asking, writer, error);
    if (is_answered) {
        jw_string(writer, "robot", asking.layout.base->robot_traits.name);
        write_coordinates(writer, &asking.layout);
        write_numbers(writer, "positions", asking.positions, asking.layout.size.positions);
    }
    robot_layout_free(&asking.layout);
    arena_free(&arena);
    return is_answered;
}

#define AT(member) offsetof(KinematicsRequest, member)

// clang-format off
#define CONFIGURATION_FIELDS \
    NAME_FIELD("robot", AT(robot), false, "By default the one that has the link, or the only one"), \
    FLOAT_LIST_FIELD("positions", AT(positions), "Of a floating base, then of each joint; by default as they are"), \
    {"joints", FIELD_TREE, AT(joints), .json_schema = "{\"type\":\"object\"}", .help = "Or some of them, by name"}
#define POINT_FIELDS(at, is_required) \
    NAME_FIELD("link", (at) + offsetof(GoalRequest, link), is_required, "One of the robot's"), \
    VEC3_FIELD("point", (at) + offsetof(GoalRequest, point), false, "In the link's frame; by default its origin")
#define QUESTION(name, question_fields, ...) {name, question_fields, sizeof(KinematicsRequest), __VA_ARGS__}
// clang-format on

static bool finish_goal(JsonReader *reader, json_t *object, void *target) {
    (void)reader;
    ReachGoal *goal = &((GoalRequest *)target)->goal;
    goal->has_position = json_has(object, "position");
    goal->has_rotation = json_has(object, "rotation") || json_has(object, "euler_deg");
    goal->target.rotation = goal->has_rotation ? goal->target.rotation : quat_identity();
    return true;
}

static bool finish_inverse(JsonReader *reader, json_t *object, void *target) {
    return finish_goal(reader, object, &((KinematicsRequest *)target)->goal);
}

static const Field goal_fields[] = {
    POINT_FIELDS(0, true), POSE_FIELDS(offsetof(GoalRequest, goal.target)), {0}};
static const Schema goal_schema = {"kinematics_goal", goal_fields, sizeof(GoalRequest),
                                   .finish = finish_goal};

static const Field configuration_fields[] = {CONFIGURATION_FIELDS, {0}};
static const Field jacobian_fields[] = {CONFIGURATION_FIELDS, POINT_FIELDS(AT(goal), true), {0}};
static const Field inverse_fields[] = {
    CONFIGURATION_FIELDS,
    POINT_FIELDS(AT(goal), false),
    POSE_FIELDS(AT(goal.goal.target)),
    {"goals", FIELD_LIST, AT(goals), .schema = &goal_schema, .help = "Or several links, each with its pose"},
    {"hold", FIELD_STRINGS, AT(held), .help = "Joints that stay as they are, such as a mobile base's"},
    {0},
};
static const Field dynamics_fields[] = {
    CONFIGURATION_FIELDS,
    FLOAT_LIST_FIELD("velocities", AT(velocities), "One for each coordinate; by default as they are"),
    FLOAT_LIST_FIELD("accelerations", AT(accelerations), "Likewise; by default 0"),
    {0},
};

const KinematicsQuestion forward_kinematics_question = {QUESTION("forward_kinematics", configuration_fields),
                                                        answer_forward};
const KinematicsQuestion inverse_kinematics_question = {
    QUESTION("inverse_kinematics", inverse_fields, .finish = finish_inverse), answer_inverse};
const KinematicsQuestion jacobian_question = {QUESTION("jacobian", jacobian_fields), answer_jacobian};
const KinematicsQuestion mass_matrix_question = {QUESTION("mass_matrix", configuration_fields),
                                                 answer_mass_matrix};
const KinematicsQuestion inverse_dynamics_question = {QUESTION("inverse_dynamics", dynamics_fields),
                                                      answer_inverse_dynamics};
const KinematicsQuestion gravity_question = {QUESTION("gravity_compensation", configuration_fields),
                                             answer_gravity};
