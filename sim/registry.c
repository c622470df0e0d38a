// The tables that tie the core together: its commands, its features and their scene keys.
#include "sim/definitions/stage.h"
#include "sim/features/characters/characters.h"
#include "sim/features/characters/keyframes.h"
#include "sim/features/terrain/terrain.h"
#include "sim/rules/rules.h"
#include "sim/world/command.h"
#include "sim/world/feature.h"

const Schema *const command_table[] = {
    &spawn_type.schema,
    &remove_type.schema,
    &set_type.schema,
    &impulse_type.schema,
    &force_type.schema,
    &add_joint_type.schema,
    &remove_joint_type.schema,
    &set_joint_type.schema,
    &motor_type.schema,
    &gravity_type.schema,
    &input_type.schema,
    &set_variable_type.schema,
    &set_stage_type.schema,
    &reload_type.schema,
    &place_type.schema,
    &move_type.schema,
    &animate_type.schema,
    &stop_type.schema,
    &character_type.schema,
    &signal_type.schema,
    &timer_type.schema,
    &set_rules_type.schema,
    NULL,
};

// Each acts in this order before a step, so a character sees how its platform is about to move.
const Feature *const feature_table[] = {&rules_feature, &keyframes_feature, &characters_feature,
                                        &terrain_feature, NULL};

const Schema *const scene_key_tables[] = {&stage_schema, &rules_scene_schema, &keyframes_scene_schema,
                                          &characters_scene_schema, NULL};
