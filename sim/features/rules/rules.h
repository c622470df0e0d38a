// Rules as a part of the core: the scene's `rules`, and the commands set_rules, signal and timer.
// docs/rules.md teaches the language.
#pragma once

#include "sim/formats/registry.h"

extern const Feature rules_feature;
extern const FeatureFormat rules_feature_format;
extern const Schema rules_scene_schema;
extern const CommandFormat set_rules_format, signal_format, timer_format;

// The rules that are in force, or "". Valid until the world changes.
const char *rules_text(const World *world);
// Adds the name of each player whose input they read.
void rules_list_players(const World *world, TextList *players);
// Adds the name of each axis and button that they read.
void rules_list_inputs(const World *world, TextList *axes, TextList *buttons);
// Adds a warning for each name in them that is likely to be misspelt.
void rules_list_warnings(const World *world, TextList *warnings);

// Checks a rule file as far as can be done without a scene.
bool rules_check_alone(const Asset *file, const char *name, AssetLibrary *library, size_t *rule_count,
                       TextList *warnings, Error *error);
