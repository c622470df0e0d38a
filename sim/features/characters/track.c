#include "sim/features/characters/track.h"

#include "base/memory.h"

enum {
    POSE_FLOATS = sizeof(Pose) / sizeof(float)
};

static double duration(const Track *track) {
    return track->keys[track->key_count - 1].time;
}

bool track_is_over(const Track *track, double seconds) {
    return (track->repeat == REPEAT_ONCE || track->key_count == 1) && (float)seconds >= duration(track);
}

bool track_jumps_back(const Track *track, double from, double to) {
    Pose first = track->keys[0].pose;
    Pose last = track->keys[track->key_count - 1].pose;
    bool is_open = !vec3_is_zero(vec3_sub(first.position, last.position)) ||
                   quat_angle_between(first.rotation, last.rotation) > 1e-3F;
    return track->repeat == REPEAT_LOOP && is_open && fmod(to, duration(track)) < fmod(from, duration(track));
}

Pose track_pose(const Track *track, double seconds) {
    if (track_is_over(track, seconds)) {
        return track->keys[track->key_count - 1].pose;
    }
    double length = duration(track);
    double time = track->repeat == REPEAT_BOUNCE ? length - fabs(fmod(seconds, 2 * length) - length)
                                                 : fmod(seconds, length);
    const Keyframe *to = &track->keys[1];
    while (to->time < time) {
        to++;
    }
    const Keyframe *from = to - 1;
    double share = (time - from->time) / ((double)to->time - from->time);
    float fraction = (float)(track->ease == EASE_SMOOTH ? share * share * (3 - 2 * share) : share);
    return (Pose){vec3_lerp(from->pose.position, to->pose.position, fraction),
                  quat_slerp(from->pose.rotation, to->pose.rotation, fraction)};
}

void track_save(const Track *track, Buffer *out) {
    buffer_put_u32(out, track->body);
    buffer_put_u64(out, (uint64_t)track->ticks);
    buffer_put_u8(out, (uint8_t)track->repeat);
    buffer_put_u8(out, (uint8_t)track->ease);
    buffer_put_u32(out, (uint32_t)track->key_count);
    for (size_t i = 0; i < track->key_count; i++) {
        buffer_put_f32(out, track->keys[i].time);
        buffer_put_floats(out, &track->keys[i].pose.position.x, POSE_FLOATS);
    }
}

static bool pose_is_sound(Pose pose) {
    Quat q = pose.rotation;
    return vec3_is_finite(pose.position) && fabsf(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w - 1) < 0.01F;
}

Track track_load(Cursor *cursor) {
    Track track = {.body = cursor_u32(cursor)};
    track.ticks = (int64_t)(cursor_u64(cursor) & (UINT64_MAX >> 2));
    track.repeat = cursor_u8(cursor);
    track.ease = cursor_u8(cursor);
    track.key_count = cursor_count(cursor, sizeof(Keyframe));
    track.keys = NEW_ARRAY(Keyframe, track.key_count);
    cursor->failed |= track.key_count == 0 || track.repeat > REPEAT_BOUNCE || track.ease > EASE_SMOOTH;
    for (size_t i = 0; i < track.key_count; i++) {
        Keyframe *key = &track.keys[i];
        key->time = cursor_f32(cursor);
        cursor_floats(cursor, &key->pose.position.x, POSE_FLOATS);
        bool is_in_order = i == 0 ? key->time == 0 : key->time > key[-1].time;
        cursor->failed |= !is_in_order || !isfinite(key->time) || !pose_is_sound(key->pose);
    }
    return track;
}
