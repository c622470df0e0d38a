// A snapshot as bytes: a head, the stage, the variables, the bodies and the joints, each in full or as a
// difference from the snapshot before.
#include "sim/formats/snapshot_codec.h"

#include "sim/definitions/stage.h"
#include "sim/formats/entity_codec.h"
#include "sim/formats/stage_json.h"
#include "sim/world/snapshot_parts.h"
#include "sim/world/values.h"

// Format 2 ends with what features have published, and has more of each joint. It is written only if there is
// something of either kind.
enum {
    PLAIN_FORMAT_VERSION = 1,
    SNAPSHOT_FORMAT_VERSION = 2
};

enum {
    STAGE_AS_BEFORE,
    STAGE_OF_SCENE,
    STAGE_TEXT
};

// The pose and both velocities, which lie side by side in a BodyState.
enum {
    MOTION_BYTES = 13 * sizeof(float)
};
_Static_assert(offsetof(BodyState, sleeping) - offsetof(BodyState, pose) == MOTION_BYTES, "no padding");

// The flags that end a joint's state. The second says that its load and the rest of its motor follow.
enum {
    JOINT_IS_BROKEN = 1,
    JOINT_HAS_LOAD = 2,
    JOINT_STEERS = 4
};

static const Snapshot nothing = {0};
static const BodyState no_state = {0};

static const uint8_t *motion_bytes(const BodyState *state) {
    return (const uint8_t *)state + offsetof(BodyState, pose);
}

typedef struct BodyDelta {
    const BodyState *before, *after;
} BodyDelta;

typedef struct BodyDeltas {
    ARRAY(uint32_t) removed;
    ARRAY(const Body *) defined;
    ARRAY(BodyDelta) moved;
} BodyDeltas;

static void note_change(const BodyState *before, const BodyState *after, void *context) {
    BodyDeltas *changes = context;
    if (!after) {
        ARRAY_PUSH(&changes->removed, before->body->id);
        return;
    }
    before = before ? before : &no_state;
    if (before->body != after->body) {
        ARRAY_PUSH(&changes->defined, after->body);
    }
    if (before->sleeping != after->sleeping ||
        memcmp(motion_bytes(before), motion_bytes(after), MOTION_BYTES) != 0) {
        ARRAY_PUSH(&changes->moved, (BodyDelta){before, after});
    }
}

// Each byte is stored as its difference from before, with the same byte of every body side by side. The
// high bytes are then long runs of zeros, which compress to almost nothing.
static void encode_motion(const BodyDelta *moved, size_t count, Buffer *out) {
    buffer_put_u32(out, (uint32_t)count);
    for (size_t i = 0; i < count; i++) {
        buffer_put_u32(out, moved[i].after->body->id - (i > 0 ? moved[i - 1].after->body->id : 0));
    }
    uint8_t *planes = buffer_extend(out, count * (MOTION_BYTES + 1));
    for (size_t i = 0; i < count; i++) {
        const uint8_t *before = motion_bytes(moved[i].before);
        const uint8_t *after = motion_bytes(moved[i].after);
        for (size_t byte = 0; byte < MOTION_BYTES; byte++) {
            planes[byte * count + i] = before[byte] ^ after[byte];
        }
        planes[MOTION_BYTES * count + i] = moved[i].after->sleeping;
    }
}

static bool pose_is_usable(Pose pose) {
    Quat q = pose.rotation;
    float squared = q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w;
    return vec3_is_finite(pose.position) && squared > 0.9F && squared < 1.1F;
}

static void decode_motion(Cursor *cursor, BodyTable *bodies) {
    size_t count = cursor_count(cursor, sizeof(uint32_t) + MOTION_BYTES + 1);
    Cursor ids = {cursor_bytes(cursor, count * sizeof(uint32_t)), count * sizeof(uint32_t)};
    const uint8_t *planes = cursor_bytes(cursor, count * (MOTION_BYTES + 1));
    uint32_t id = 0;
    for (size_t i = 0; i < count && !cursor->failed; i++) {
        id += cursor_u32(&ids);
        BodyState *state = body_table_edit(bodies, id);
        if (!state) {
            cursor->failed = true;
            return;
        }
        uint8_t *bytes = (uint8_t *)state + offsetof(BodyState, pose);
        for (size_t byte = 0; byte < MOTION_BYTES; byte++) {
            bytes[byte] ^= planes[byte * count + i];
        }
        state->sleeping = planes[MOTION_BYTES * count + i] != 0;
        cursor->failed |= !pose_is_usable(state->pose);
    }
}

static void encode_bodies(const Snapshot *snapshot, const Snapshot *previous, Buffer *out) {
    BodyDeltas changes = {0};
    body_table_compare(&previous->bodies, &snapshot->bodies, note_change, &changes);
    buffer_put_u32(out, (uint32_t)changes.removed.count);
    buffer_append(out, changes.removed.items, changes.removed.count * sizeof(uint32_t));
    buffer_put_u32(out, (uint32_t)changes.defined.count);
    EntityEncoder encoder = {.scene = snapshot->scene};
    for (size_t i = 0; i < changes.defined.count; i++) {
        entity_encode_body(&encoder, changes.defined.items[i], out);
    }
    entity_encoder_finish(&encoder);
    encode_motion(changes.moved.items, changes.moved.count, out);
    ARRAY_FREE(&changes.removed);
    ARRAY_FREE(&changes.defined);
    ARRAY_FREE(&changes.moved);
}

static bool decode_bodies(EntityDecoder *decoder, Cursor *cursor, Snapshot *snapshot, Error *error) {
    for (uint32_t left = cursor_count(cursor, sizeof(uint32_t)); left > 0; left--) {
        body_table_remove(&snapshot->bodies, cursor_u32(cursor));
    }
    ARRAY(uint32_t) defined = {0};
    bool decoded = true;
    for (uint32_t left = cursor_count(cursor, sizeof(BodyProperties) / 2); decoded && left > 0; left--) {
        const Body *body = entity_decode_body(decoder, cursor);
        decoded = body && stage_check_look(snapshot->stage, body->look, error);
        if (decoded) {
            const BodyState *before = body_table_find(&snapshot->bodies, body->id);
            BodyState state = before ? *before : no_state;
            state.body = body;
            body_table_put(&snapshot->bodies, &state);
            ARRAY_PUSH(&defined, body->id);
        }
    }
    if (decoded) {
        decode_motion(cursor, &snapshot->bodies);
    }
    for (size_t i = 0; decoded && i < defined.count; i++) {
        cursor->failed |= !pose_is_usable(body_table_find(&snapshot->bodies, defined.items[i])->pose);
    }
    ARRAY_FREE(&defined);
    return decoded && !cursor->failed;
}

static void encode_joints(const Snapshot *snapshot, const Snapshot *previous, Buffer *out) {
    buffer_put_u32(out, (uint32_t)snapshot->joint_count);
    size_t old_index = 0;
    for (size_t i = 0; i < snapshot->joint_count; i++) {
        const JointState *state = &snapshot->joints[i];
        size_t skipped = 0;
        while (old_index + skipped < previous->joint_count &&
               previous->joints[old_index + skipped].joint->id < state->joint->id) {
            skipped++;
        }
        // 0 is a new joint. Anything else is one more than the count of old joints to pass over.
        bool is_old = old_index + skipped < previous->joint_count &&
                      previous->joints[old_index + skipped].joint == state->joint;
        buffer_put_u32(out, is_old ? (uint32_t)skipped + 1 : 0);
        if (is_old) {
            old_index += skipped + 1;
        } else {
            entity_encode_joint(state->joint, out);
        }
        const Motor *motor = &state->motor;
        float numbers[] = {state->position,  state->velocity, state->effort, motor->target,
                           motor->max_force, motor->kp,       motor->kd};
        buffer_put_floats(out, numbers, COUNT_OF(numbers));
        buffer_put_u8(out, (uint8_t)motor->mode);
        bool steers = motor->steering != 0;
        buffer_put_u8(out,
                      JOINT_HAS_LOAD | (state->broken ? JOINT_IS_BROKEN : 0) | (steers ? JOINT_STEERS : 0));
        buffer_put_floats(out, &state->force.x, 3);
        buffer_put_floats(out, &state->torque.x, 3);
        buffer_put_floats(out, (float[]){motor->target_velocity, motor->feed_forward}, 2);
        buffer_put_floats(out, &motor->rotation.x, motor->mode == MOTOR_ROTATION ? 4 : 0);
        buffer_put_floats(out, &motor->steering, steers);
    }
}

static void decode_joint_state(Cursor *cursor, JointState *state) {
    Motor *motor = &state->motor;
    float *numbers[] = {&state->position,  &state->velocity, &state->effort, &motor->target,
                        &motor->max_force, &motor->kp,       &motor->kd};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        *numbers[i] = cursor_f32(cursor);
    }
    motor->mode = (MotorMode)cursor_u8(cursor);
    uint8_t flags = cursor_u8(cursor);
    state->broken = flags & JOINT_IS_BROKEN;
    state->force = state->torque = vec3_make(NAN, NAN, NAN);
    if (flags & JOINT_HAS_LOAD) {
        cursor_floats(cursor, &state->force.x, 3);
        cursor_floats(cursor, &state->torque.x, 3);
        motor->target_velocity = cursor_f32(cursor);
        motor->feed_forward = cursor_f32(cursor);
    }
    cursor_floats(cursor, &motor->rotation.x, motor->mode == MOTOR_ROTATION ? 4 : 0);
    motor->steering = flags & JOINT_STEERS ? cursor_f32(cursor) : 0;
    cursor->failed |= motor->mode > MOTOR_ROTATION;
}

static bool joint_fits(const Snapshot *snapshot, const Joint *joint) {
    bool is_in_order =
        snapshot->joint_count == 0 || snapshot->joints[snapshot->joint_count - 1].joint->id < joint->id;
    return is_in_order && (!joint->a || body_table_find(&snapshot->bodies, joint->a)) &&
           (!joint->b || body_table_find(&snapshot->bodies, joint->b));
}

static bool decode_joints(EntityDecoder *decoder, Cursor *cursor, Snapshot *snapshot,
                          const Snapshot *previous) {
    uint32_t count = cursor_count(cursor, 8 * sizeof(float));
    snapshot->joints = arena_allocate(&snapshot->arena, count, sizeof(JointState));
    size_t old_count = 0;
    while (snapshot->joint_count < count) {
        uint32_t advance = cursor_u32(cursor);
        old_count += advance;
        cursor->failed |= old_count > previous->joint_count;
        if (cursor->failed) {
            return false;
        }
        const Joint *joint =
            advance ? previous->joints[old_count - 1].joint : entity_decode_joint(decoder, cursor);
        if (!joint) {
            return false;
        }
        cursor->failed |= !joint_fits(snapshot, joint);
        JointState *state = &snapshot->joints[snapshot->joint_count++];
        state->joint = joint_retain(joint);
        decode_joint_state(cursor, state);
    }
    return !cursor->failed;
}

static void encode_stage(const Snapshot *snapshot, const Snapshot *previous, Buffer *out) {
    if (snapshot->stage == previous->stage) {
        buffer_put_u8(out, STAGE_AS_BEFORE);
    } else if (snapshot->stage == snapshot->scene->stage) {
        buffer_put_u8(out, STAGE_OF_SCENE);
    } else {
        buffer_put_u8(out, STAGE_TEXT);
        entity_encode_json(source_json(snapshot->stage->source), out);
    }
}

static const Stage *decode_stage(EntityDecoder *decoder, Cursor *cursor, const Snapshot *previous) {
    uint8_t code = cursor_u8(cursor);
    if (code == STAGE_TEXT) {
        json_t *source = entity_decode_json(decoder, cursor);
        return source ? stage_read(&decoder->reader.scene_reader.json, source) : NULL;
    }
    const Stage *stage = code == STAGE_OF_SCENE ? decoder->scene->stage : previous->stage;
    cursor->failed |= !stage || code > STAGE_TEXT;
    return stage_retain(stage);
}

static void encode_published(const Snapshot *snapshot, Buffer *out) {
    buffer_put_u32(out, (uint32_t)snapshot->published.count);
    for (size_t i = 0; i < snapshot->published.count; i++) {
        const FeatureData *data = &snapshot->published.items[i];
        buffer_put_string(out, data->type.name);
        buffer_put_u32(out, data->type.version);
        buffer_put_u32(out, (uint32_t)data->type.item_size);
        buffer_put_blob(out, data->items.items, data->items.count * data->type.item_size);
    }
}

static bool decode_published(Cursor *cursor, Snapshot *snapshot) {
    for (uint32_t left = cursor_count(cursor, 4 * sizeof(uint32_t)); left > 0; left--) {
        FeatureDataType type = {cursor_string(cursor)};
        type.version = cursor_u32(cursor);
        type.item_size = cursor_u32(cursor);
        size_t size;
        const void *items = cursor_blob(cursor, &size);
        if (cursor->failed || type.item_size == 0 || size % type.item_size != 0) {
            cursor->failed = true;
            return false;
        }
        snapshot_publish(snapshot, &type, items, size / type.item_size);
    }
    return !cursor->failed;
}

void snapshot_encode(const Snapshot *snapshot, const Snapshot *previous, Buffer *out) {
    bool is_plain = snapshot->published.count == 0 && snapshot->joint_count == 0;
    buffer_put_u8(out, is_plain ? PLAIN_FORMAT_VERSION : SNAPSHOT_FORMAT_VERSION);
    buffer_put_u8(out, previous != NULL);
    previous = previous ? previous : &nothing;
    buffer_put_u64(out, (uint64_t)snapshot->tick);
    buffer_put_u8(out, snapshot->has_hash);
    buffer_put_u64(out, snapshot->hash);
    buffer_put_floats(out, &snapshot->gravity.x, 3);
    buffer_put_floats(out, &snapshot->start_bounds.min.x, 6);
    values_encode(snapshot->variables, snapshot->variable_count, out);
    encode_stage(snapshot, previous, out);
    encode_bodies(snapshot, previous, out);
    encode_joints(snapshot, previous, out);
    if (!is_plain) {
        encode_published(snapshot, out);
    }
}

static void decode_head(Cursor *cursor, Snapshot *snapshot) {
    snapshot->tick = (int64_t)cursor_u64(cursor);
    snapshot->has_hash = cursor_u8(cursor) != 0;
    snapshot->hash = cursor_u64(cursor);
    cursor_floats(cursor, &snapshot->gravity.x, 3);
    cursor_floats(cursor, &snapshot->start_bounds.min.x, 6);
    cursor->failed |= snapshot->tick < 0 || snapshot->tick > INT64_MAX / 2;
    Values variables = {0};
    values_decode(cursor, &variables);
    snapshot_copy_variables(snapshot, variables.items, variables.count);
    values_free(&variables);
}

const Snapshot *snapshot_decode(Cursor *cursor, const Scene *scene, const Snapshot *previous, Error *error) {
    uint8_t version = cursor_u8(cursor);
    if (version > SNAPSHOT_FORMAT_VERSION) {
        error_set(error, ERROR_INVALID, "the stored poses are of format %d, and this Orrery reads up to %d",
                  version, SNAPSHOT_FORMAT_VERSION);
        return NULL;
    }
    bool is_difference = cursor_u8(cursor) != 0;
    cursor->failed |= is_difference && !previous;
    previous = is_difference && previous ? previous : &nothing;

    EntityDecoder decoder;
    entity_decoder_start(&decoder, scene, error);
    Snapshot *snapshot = snapshot_start(scene, NULL);
    decode_head(cursor, snapshot);
    snapshot->stage = decode_stage(&decoder, cursor, previous);
    snapshot->bodies = body_table_copy(&previous->bodies);
    bool decoded = snapshot->stage && decode_bodies(&decoder, cursor, snapshot, error) &&
                   decode_joints(&decoder, cursor, snapshot, previous) &&
                   (version <= PLAIN_FORMAT_VERSION || decode_published(cursor, snapshot));
    entity_decoder_finish(&decoder);
    if (decoded) {
        return snapshot;
    }
    if (cursor->failed) {
        error_set(error, ERROR_INVALID, "the stored state is damaged");
    }
    snapshot_release(snapshot);
    return NULL;
}
