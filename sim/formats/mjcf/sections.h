// The steps that turn a model into scene JSON, in their order.
#pragma once

#include "sim/formats/mjcf/model.h"
#include "sim/formats/xml/json_numbers.h"

// The children of <default> that apply to any actuator.
#define ACTUATOR_TAGS " general motor position velocity intvelocity damper cylinder "

// Notes which geoms a <pair> makes collide.
void mjcf_mark_pairs(MjcfModel *model);
// Gives each body its `base`.
void mjcf_group_robots(MjcfModel *model);
// Sets the scene's `bodies` and `robots`, and fills in the carriers.
void mjcf_put_bodies(MjcfModel *model, json_t *scene);
void mjcf_put_contacts(MjcfModel *model);
void mjcf_put_tendons(MjcfModel *model);
void mjcf_put_actuators(MjcfModel *model);
// `holder` is the scene, or the robot if the model is read as one.
void mjcf_put_equalities(MjcfModel *model, json_t *holder);
void mjcf_put_sensors(MjcfModel *model, json_t *holder);
// Each keyframe becomes one of the scene's `presets`.
void mjcf_put_keyframes(MjcfModel *model, json_t *scene);
// Or one of them becomes the robot's start.
void mjcf_start_at_keyframe(MjcfModel *model, const char *name, json_t *robot);

// A `softness`, from the two attributes that start with "solref" and "solimp".
json_t *mjcf_softness(const MjcfNode *node, const char *suffix);
// Sets the `stiffness`, `damping` and `friction` of a joint or a tendon.
void mjcf_put_passive_forces(const MjcfModel *model, const MjcfNode *node, json_t *keys);
