// The tables that tie the core together: its commands, its features and their scene keys.
#include "sim/looks/stage.h"
#include "sim/world/command.h"
#include "sim/world/feature.h"

const Schema *const command_table[] = {
    &spawn_type.schema,     &remove_type.schema,    &set_type.schema,          &impulse_type.schema,
    &force_type.schema,     &add_joint_type.schema, &remove_joint_type.schema, &set_joint_type.schema,
    &motor_type.schema,     &gravity_type.schema,   &input_type.schema,        &set_variable_type.schema,
    &set_stage_type.schema, &reload_type.schema,    &place_type.schema,        NULL,
};

const Feature *const feature_table[] = {NULL};

const Schema *const scene_key_tables[] = {&stage_schema, NULL};
