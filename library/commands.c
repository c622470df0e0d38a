// Commands: any of them as JSON, and those of every tick as types.
#include "sim/world/commands.h"
#include "base/escaping_format.h"
#include "library/scene_source.h"
#include "library/vectors.h"
#include "library/world_handle.h"
#include "sim/world/robot_commands.h"

_Static_assert((int)ORRERY_MOTOR_POSITION == MOTOR_POSITION && (int)ORRERY_MOTOR_EFFORT == MOTOR_EFFORT,
               "the modes are the core's");

// Takes over the batch. A NULL one has failed to be made.
static bool apply_batch(OrreryWorld *world, const CommandBatch *batch, Error *error) {
    bool is_applied = batch && hosted_world_apply(world->hosted, batch, error);
    if (is_applied) {
        handle_note_change(world);
    }
    batch_release(batch);
    return is_applied;
}

static bool apply_typed(OrreryWorld *world, const Command *command, Error *error) {
    const LiveRun *live = handle_live(world);
    return live_run_can_change(live, error) &&
           apply_batch(world, batch_of_commands(live->world, &command, 1, error), error);
}

// The program's own clients, such as a browser, see a command as soon as it has returned. Those of a task
// show with the step that follows.
static bool end_command(WorldCall *call, bool is_applied) {
    if (is_applied && call->borrowed) {
        handle_show_changes(call->borrowed);
    }
    return world_call_end(call, is_applied);
}

// Files load and shaders compile before the world is held.
static bool apply_text(WorldCall *call, OrreryWorld *world, const char *text) {
    Error *error = &call->base.error;
    const CommandBatch *batch =
        command_batch_from_text(text, world->folder, hosted_world_library(world->hosted), error);
    bool is_ready = batch && (!batch_changes_stage(batch) ||
                              app_check_shaders(world->family->app, world->hosted, batch, error));
    if (!is_ready || !handle_hold(call, world)) {
        batch_release(batch);
        return false;
    }
    return apply_batch(world, batch, error);
}

bool orrery_world_apply(OrreryWorld *world, const char *commands, OrreryError *error) {
    WorldCall call;
    return end_command(&call, world_call_begin(&call, world, error) && REQUIRE(commands, &call.base.error) &&
                                  apply_text(&call, world, commands));
}

static void write_json_string(Buffer *out, const char *text) {
    jw_string(&(JsonWriter){.out = out}, NULL, text);
}

bool orrery_world_applyf(OrreryWorld *world, OrreryError *error, const char *format, ...) {
    WorldCall call;
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    bool is_applied = world_call_begin(&call, world, error) && REQUIRE(format, &call.base.error) &&
                      escaping_format(&text, write_json_string, format, arguments, &call.base.error) &&
                      apply_text(&call, world, buffer_text(&text));
    va_end(arguments);
    buffer_free(&text);
    return end_command(&call, is_applied);
}

// `missing` names an argument that must not be NULL and is, or is NULL itself.
static bool give(OrreryWorld *world, const Command *command, const char *missing, OrreryError *error) {
    WorldCall call;
    return end_command(&call, world_call_hold(&call, world, error) &&
                                  (!missing || error_null(missing, &call.base.error)) &&
                                  apply_typed(world, command, &call.base.error));
}

#define IF_NULL(argument) ((argument) ? NULL : #argument)

bool orrery_world_impulse(OrreryWorld *world, const char *body, const float impulse[3], const float point[3],
                          OrreryError *error) {
    ImpulseCommand strike = {
        {&impulse_type}, {body}, vec3_or_zero(impulse), point != NULL, vec3_or_zero(point)};
    return give(world, &strike.command, body ? IF_NULL(impulse) : "body", error);
}

bool orrery_world_force(OrreryWorld *world, const char *body, const float force[3], const float torque[3],
                        uint32_t ticks, OrreryError *error) {
    ForceCommand push = {{&force_type}, {body}, vec3_or_zero(force), vec3_or_zero(torque), ticks};
    return give(world, &push.command, IF_NULL(body), error);
}

bool orrery_world_set_pose(OrreryWorld *world, const char *body, const float position[3],
                           const float rotation[4], OrreryError *error) {
    SetCommand set = {{&set_type}, {body}, body_defaults};
    set.change.given = (position ? BODY_POSITION : 0) | (rotation ? BODY_ROTATION : 0);
    set.change.pose.position = vec3_or_zero(position);
    if (rotation) {
        NumericMode hosts_mode = numeric_mode_pin();
        set.change.pose.rotation = rotation_of_argument(rotation);
        numeric_mode_restore(&hosts_mode);
    }
    return give(world, &set.command, IF_NULL(body), error);
}

bool orrery_world_set_velocity(OrreryWorld *world, const char *body, const float velocity[3],
                               const float angular_velocity[3], OrreryError *error) {
    SetCommand set = {{&set_type}, {body}, body_defaults};
    set.change.given = (velocity ? BODY_VELOCITY : 0) | (angular_velocity ? BODY_ANGULAR_VELOCITY : 0);
    set.change.velocity = vec3_or_zero(velocity);
    set.change.angular_velocity = vec3_or_zero(angular_velocity);
    return give(world, &set.command, IF_NULL(body), error);
}

bool orrery_world_control(OrreryWorld *world, const float *values, size_t count, OrreryError *error) {
    ControlCommand control = {{&control_type}, {(float *)values, count}};
    return give(world, &control.command, IF_NULL(values), error);
}

bool orrery_world_motor(OrreryWorld *world, const char *joint, OrreryMotorMode mode, float target,
                        float max_force, OrreryError *error) {
    MotorCommand drive = {
        {&motor_type}, {joint}, {(MotorMode)mode, mode == ORRERY_MOTOR_OFF ? 0 : target, max_force}};
    return give(world, &drive.command, IF_NULL(joint), error);
}

bool orrery_world_set_variable(OrreryWorld *world, const char *name, double value, OrreryError *error) {
    SetVariableCommand set = {{&set_variable_type}, name, value};
    return give(world, &set.command, IF_NULL(name), error);
}
