// What the files that make up a Capture share.
#pragma once

#include "replay/capture/capture.h"
#include "replay/capture/touches.h"
#include "sim/world/values.h"

struct Capture {
    History *history;
    const Scene *scene; // the one it began with, and from tick 0 on the one that is stored
    char *engine;
    int run;
    int64_t tick;
    unsigned parts;           // of CapturedPart: all that it has ever been given
    const Snapshot *previous; // the last tick that was added, or NULL
    char *halt_reason;        // why a motion of this tick was refused, or NULL

    BodyTable bodies;
    Map bodies_by_name;
    uint32_t next_body_id;
    ARRAY(JointState) joints; // in order of id
    Map joints_by_name;
    Map joints_with_readings; // by id
    uint32_t next_joint_id;
    bool has_outgrown_scene; // bodies or joints were added before tick 0
    Values variables;
    Touches touches;

    // Of the tick that is being described.
    ARRAY(CapturedContact) contacts;
    Annotations drawings;
    ARRAY(uint32_t) with_derived_velocity;
    Buffer events;   // see event_log_append
    AssetSet assets; // of the bodies that it adds
};

// capture_entities.c

// Takes over the bodies, joints and variables of the scene's own tick 0.
void capture_populate(Capture *capture);
void capture_free_entities(Capture *capture);
// NULL, with an error that names the id, if there is none.
JointState *capture_joint(const Capture *capture, uint32_t id, Error *error);

// capture_motion.c

// Completes the tick: reads off the joints that were given no readings.
void capture_derive_joints(Capture *capture);
// Starts the next: a body whose velocities came from its poses stands still unless it is moved again.
void capture_forget_derived_velocities(Capture *capture);
