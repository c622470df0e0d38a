#include "replay/sweep/perturbation.h"

#include <math.h>

#include "sim/formats/command_batch.h"
#include "sim/math/random.h"

// Far from the origin a tiny step would be rounded away, so it is at least one bit.
static float nudge(Random *random, float value, double size) {
    float step = random_between(random, -1, 1) * (float)size;
    return value + step != value ? value + step : nextafterf(value, copysignf(INFINITY, step));
}

static void write_nudges(JsonWriter *json, const Snapshot *snapshot, Random *random, double size) {
    BodyCursor cursor = {0};
    for (const BodyState *state; (state = body_table_next(&snapshot->bodies, &cursor));) {
        if (state->body->properties.motion != MOTION_DYNAMIC || state->body->robot) {
            continue;
        }
        jw_object(json, NULL);
        jw_string(json, "op", "set");
        jw_string(json, "body", state->body->name);
        jw_array(json, "position");
        jw_float(json, NULL, nudge(random, state->pose.position.x, size));
        jw_float(json, NULL, nudge(random, state->pose.position.y, size));
        jw_float(json, NULL, nudge(random, state->pose.position.z, size));
        jw_end(json);
        jw_end(json);
    }
    for (size_t i = 0; i < snapshot->joint_count; i++) {
        const JointState *state = &snapshot->joints[i];
        if (state->joint->robot && joint_can_move(state->joint)) {
            jw_object(json, NULL);
            jw_string(json, "op", "set_joint");
            jw_string(json, "joint", state->joint->name);
            jw_float(json, "position", nudge(random, state->position, size));
            jw_end(json);
        }
    }
}

bool world_perturb(World *world, int64_t trial, double size, Error *error) {
    Random random = random_stream((uint64_t)trial, "perturbation");
    const Snapshot *snapshot = world_snapshot(world, 0);
    Buffer text = {0};
    JsonWriter json = {.out = &text};
    jw_array(&json, NULL);
    write_nudges(&json, snapshot, &random, size);
    jw_end(&json);
    const CommandBatch *batch = batch_from_source(text.data, text.size, snapshot->scene->library, error);
    bool applied = batch && batch_apply(world, batch, error);
    batch_release(batch);
    buffer_free(&text);
    snapshot_release(snapshot);
    return applied;
}
