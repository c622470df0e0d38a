// A world as it will be once some commands have applied. A batch is checked against a plan, command by
// command, before any of it touches the world: that is how it applies wholly or not at all.
#pragma once

#include "sim/world/world_state.h"

typedef struct Plan {
    const Scene *scene;
    const World *world; // NULL while a scene is being checked
    const Stage *stage;
    // Set once a command has changed the stage. Building one costs by its size, so that is done once, when
    // all have been checked, and the looks of bodies are checked then.
    bool (*build_stage)(struct Plan *plan, Error *error);
    void *stage_draft;
    Arena arena;                    // keeps what is planned alive
    Map bodies, robots, joints;     // by name, where they differ from the world's
    Map added_bodies, added_joints; // by id, as they were added
    Map removed_ids;
    size_t body_count;
    uint32_t next_body_id, next_joint_id;
} Plan;

void plan_start(Plan *plan, const Scene *scene, const World *world);
void plan_finish(Plan *plan);

// These give NULL, and an error that suggests a name, if there is none. `error` may be NULL.
const Body *plan_find_body(const Plan *plan, const char *name, Error *error);
// Gives the base link.
const Body *plan_find_robot(const Plan *plan, const char *name, Error *error);
const Joint *plan_find_joint(const Plan *plan, const char *name, Error *error);

// Likewise, by name or by id.
const Body *plan_body(const Plan *plan, Reference body, Error *error);
const Body *plan_robot(const Plan *plan, Reference base, Error *error);
const Joint *plan_joint(const Plan *plan, Reference joint, Error *error);

// Visits every body that the plan leaves, in order of id. Stops if `visit` fails.
bool plan_each_body(const Plan *plan, bool (*visit)(const Body *body, void *context), void *context);

// Likewise, for the base link of each robot that has a rig.
bool plan_each_rigged_robot(const Plan *plan, bool (*visit)(const Body *base, void *context), void *context);

// An actuator or a tendon. `base` is NULL, with an error that suggests a name, if there is none.
typedef struct RigPart {
    const Body *base;
    size_t index;
} RigPart;

RigPart plan_find_actuator(const Plan *plan, const char *name, Error *error);
RigPart plan_find_tendon(const Plan *plan, const char *name, Error *error);

// Each plan_add is carried out by the world_add below it.
const Body *plan_add_body(Plan *plan, const BodyDefinition *definition, Error *error);
void world_add_body(World *world, const Body *body, const BodyDefinition *definition);

typedef struct PlannedRobot PlannedRobot;

const PlannedRobot *plan_add_robot(Plan *plan, const RobotDefinition *definition, Error *error);
void world_add_robot(World *world, const PlannedRobot *robot, const RobotDefinition *definition);
// Follows plan_add_robot, once all that comes with the robot has been added.
bool plan_check_robot_sensors(const Plan *plan, const PlannedRobot *robot, Error *error);

// The planned joint has no frames yet: they depend on where its bodies are when it is added.
const Joint *plan_add_joint(Plan *plan, const JointDefinition *definition, Error *error);
void world_add_joint(World *world, const Joint *planned, const JointDefinition *definition);

// What those are made of. A body's draft has its name and what makes it part of a robot, and a joint's all
// but its id.
const Body *plan_add_draft(Plan *plan, Body draft, const BodyDefinition *definition, Error *error);
const Joint *plan_add_joint_draft(Plan *plan, Joint draft, Error *error);

// Makes a body from `draft`, to take the place of the one with its id.
const Body *plan_replace_body(Plan *plan, const Body *draft, Error *error);
// Applies the properties, tags, shape and contact rules that `change` was given to a draft.
bool plan_update_draft(Plan *plan, Body *draft, const BodyDefinition *change, Error *error);
// That part of it: it gives each body that the rules name an id too.
bool plan_update_contact(Plan *plan, Body *draft, const BodyDefinition *change, Error *error);
// For a robot's base, the whole robot.
void plan_remove_body(Plan *plan, const Body *body);
void plan_remove_joint(Plan *plan, const Joint *joint);
