// Characters: dynamic bodies that a player's input walks about. docs/characters.md gives the method.
#pragma once

#include "sim/formats/registry.h"

extern const Feature characters_feature;
extern const FeatureFormat characters_feature_format;
extern const Schema characters_scene_schema;
extern const CommandFormat character_format;

bool character_exists(const World *world, uint32_t body);
// These give false and 0 for a body that is no character.
bool character_is_grounded(const World *world, uint32_t body);
// The body that it carries or hangs from.
uint32_t character_held_body(const World *world, uint32_t body);

// How a body moves over what it stands on.
typedef struct CharacterMotion {
    bool is_grounded;
    float speed, rise; // across the ground, and upward
} CharacterMotion;

// A body that is no character counts as standing on level ground that is still.
CharacterMotion character_motion(const World *world, uint32_t body);

// Adds the name of each player who has a character.
void characters_list_players(const World *world, TextList *players);
