// The commands, features and scene keys that are built in. See formats/registry.h.
#include "sim/features/animation/animation.h"
#include "sim/features/characters/characters.h"
#include "sim/features/characters/keyframes.h"
#include "sim/features/rules/rules.h"
#include "sim/features/terrain/terrain.h"
#include "sim/formats/stage_json.h"
#include "sim/world/sensors.h"

const Schema *command_table[REGISTRY_CAPACITY] = {
    &spawn_format.schema,        &remove_format.schema,       &set_format.schema,
    &impulse_format.schema,      &force_format.schema,        &add_joint_format.schema,
    &remove_joint_format.schema, &set_joint_format.schema,    &motor_format.schema,
    &control_format.schema,      &set_actuator_format.schema, &set_tendon_format.schema,
    &set_robot_format.schema,    &preset_format.schema,       &gravity_format.schema,
    &input_format.schema,        &set_variable_format.schema, &set_stage_format.schema,
    &reload_format.schema,       &place_format.schema,        &move_format.schema,
    &animate_format.schema,      &stop_format.schema,         &character_format.schema,
    &signal_format.schema,       &timer_format.schema,        &set_rules_format.schema,
    &play_format.schema,         &gait_format.schema,         &bone_format.schema,
    &explode_format.schema,      &steer_format.schema,        NULL,
};

// Each acts in this order before a step, so a character sees how its platform is about to move.
const FeatureFormat *feature_table[REGISTRY_CAPACITY] = {&rules_feature_format,
                                                         &keyframes_feature_format,
                                                         &characters_feature_format,
                                                         &(const FeatureFormat){&terrain_feature},
                                                         &(const FeatureFormat){&accelerometers_feature},
                                                         &animation_feature_format,
                                                         NULL};

const Schema *scene_key_tables[REGISTRY_CAPACITY] = {&stage_schema,           &rules_scene_schema,
                                                     &keyframes_scene_schema, &characters_scene_schema,
                                                     &animation_scene_schema, NULL};
