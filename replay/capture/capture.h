// Writes a run that another engine simulates, a tick at a time: a capture. For one thread at a time.
//
// Describe the tick, then add it. Bodies, joints and variables stay as they were set; contacts, events and
// lines belong to one tick. The first tick that is added is tick 0. A call that fails changes nothing.
//
//     Capture *capture = capture_begin(history, scene, "Jolt 5.2", error);
//     capture_set_motions(capture, motions, count, CAPTURED_ROTATIONS, error);
//     capture_add_tick(capture, error);
//     capture_end(capture);
#pragma once

#include "replay/history.h"
#include "sim/world/annotations.h"
#include "sim/world/captured.h"

typedef struct Capture Capture;

enum {
    CAPTURE_MOST_CONTACTS = 500000, // in one tick
    CAPTURE_LONGEST_ENGINE_NAME = 48,
};

// `engine` is a name for people.
bool capture_check_engine(const char *engine, Error *error);
// The scene gives the rate, the stage, the test and whatever is there from the start. Its commands and rules
// never run.
Capture *capture_begin(History *history, const Scene *scene, const char *engine, Error *error);
// Finishes its run. If the last tick was never added because a body left the range of numbers, the run has
// halted for that reason. Accepts NULL.
void capture_end(Capture *capture);

// 0 until tick 0 is added.
int capture_run(const Capture *capture);
// The tick that is being described.
int64_t capture_next_tick(const Capture *capture);
const Scene *capture_scene(const Capture *capture);

// These two give an id, or 0. A joint is placed by where its bodies are now.
uint32_t capture_add_body(Capture *capture, const BodyDefinition *definition, Error *error);
uint32_t capture_add_joint(Capture *capture, const JointDefinition *definition, Error *error);
// Its joints go with it. A robot's link cannot be removed.
bool capture_remove_body(Capture *capture, uint32_t id, Error *error);
bool capture_remove_joint(Capture *capture, uint32_t id, Error *error);
// Brings a removed body back under its own id. Its name must still be free.
void capture_restore_body(Capture *capture, const BodyState *state);
// Makes a static body kinematic, as its first move would.
void capture_let_move(Capture *capture, uint32_t id);

// NULL if there is none. Valid until the capture changes.
const BodyState *capture_body(const Capture *capture, uint32_t id, Error *error);
const BodyState *capture_find_body(const Capture *capture, const char *name, Error *error);
const JointState *capture_find_joint(const Capture *capture, const char *name, Error *error);

typedef struct BodyMotion {
    uint32_t body;
    Pose pose;
    Vec3 velocity, angular_velocity;
    bool sleeping;
} BodyMotion;

// `parts` says which of CAPTURED_ROTATIONS, CAPTURED_VELOCITIES, CAPTURED_ANGULAR_VELOCITIES and
// CAPTURED_SLEEP are filled in. A rotation that is not stays as it is, and a velocity is worked out from the
// last pose.
bool capture_set_motions(Capture *capture, const BodyMotion *motions, size_t count, unsigned parts,
                         Error *error);

typedef struct JointReading {
    uint32_t joint;
    float position, velocity, effort;
} JointReading;

// Until a joint is given a reading, its position and velocity are worked out from its bodies' poses.
bool capture_set_joints(Capture *capture, const JointReading *readings, size_t count, Error *error);
bool capture_set_variable(Capture *capture, const char *name, double value, Error *error);

// After the first call, even with none, a tick has only the contacts that it is given, and they give the
// `touch` and `part` events. Before it, readers find contacts from the poses.
bool capture_add_contacts(Capture *capture, const CapturedContact *contacts, size_t count, Error *error);
bool capture_draw_lines(Capture *capture, const DebugLine *lines, size_t count, Error *error);
// `position` may be NULL.
bool capture_draw_text(Capture *capture, const Vec3 *position, const char *text, uint32_t color,
                       Error *error);
// A `signal` event. `detail` may be NULL.
bool capture_add_signal(Capture *capture, const char *name, const char *detail, Error *error);

// Hands the tick to the history's writer. It waits only if that has fallen behind.
bool capture_add_tick(Capture *capture, Error *error);
// Passes over a tick of which nothing is known.
bool capture_skip_tick(Capture *capture, Error *error);

// A frame with Y up, turned a quarter about X so that Z is up. A body's own frame is turned likewise, so an
// upright body stays unrotated. Subtracting from zero never gives -0.
static inline Vec3 vec3_from_y_up(Vec3 v) {
    return vec3_make(v.x, 0 - v.z, v.y);
}

static inline Quat quat_from_y_up(Quat q) {
    return (Quat){q.x, 0 - q.z, q.y, q.w};
}

static inline BodyMotion motion_from_y_up(BodyMotion motion) {
    motion.pose = (Pose){vec3_from_y_up(motion.pose.position), quat_from_y_up(motion.pose.rotation)};
    motion.velocity = vec3_from_y_up(motion.velocity);
    motion.angular_velocity = vec3_from_y_up(motion.angular_velocity);
    return motion;
}
