// Questions about a robot's kinematics and dynamics, and their answers, in JSON. docs/kinematics.md lists the
// keys.
#pragma once

#include "sim/formats/scene_reader.h"
#include "sim/world/kinematics.h"

typedef struct GoalRequest {
    const char *link;
    Vec3 point;
    ReachGoal goal;
} GoalRequest;

typedef struct KinematicsRequest {
    const char *robot;
    List positions;                 // of float
    json_t *joints;                 // positions by name, over those; or NULL
    List velocities, accelerations; // of float
    GoalRequest goal;               // also the link and the point of a Jacobian
    List goals;                     // of GoalRequest
    List held;                      // of const char *: joints that inverse kinematics leaves as they are
} KinematicsRequest;

typedef struct Asking Asking;

typedef struct KinematicsQuestion {
    Schema schema; // reads a KinematicsRequest
    bool (*answer)(const Asking *asking, JsonWriter *writer, Error *error);
} KinematicsQuestion;

extern const KinematicsQuestion forward_kinematics_question, inverse_kinematics_question, jacobian_question,
    mass_matrix_question, inverse_dynamics_question, gravity_question;

// Writes members into an open object, which is to be dropped if this fails.
bool kinematics_answer(const World *world, const KinematicsQuestion *question,
                       const KinematicsRequest *request, JsonWriter *writer, Error *error);
