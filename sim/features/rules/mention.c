#include "sim/features/rules/mention.h"

#include "sim/features/characters/characters.h"
#include "sim/world/sensors.h"

static bool try_name(const Mention *mention, const char *name, Suggestion *suggestion) {
    if (name && suggestion) {
        suggestion_offer(suggestion, name);
    }
    return name && (text_equal(name, mention->name) || text_matches(name, mention->name));
}

static bool try_body(const Mention *mention, const Body *body, Suggestion *suggestion) {
    for (size_t i = 0; (mention->kinds & MENTION_TAG) && i < body->tag_count; i++) {
        if (try_name(mention, body->tags[i], suggestion)) {
            return true;
        }
    }
    return (mention->kinds & MENTION_BODY) && (try_name(mention, body->name, suggestion) ||
                                               try_name(mention, body->robot_traits.name, suggestion));
}

typedef struct SensorSearch {
    const Mention *mention;
    Suggestion *suggestion;
} SensorSearch;

static bool is_other_sensor(const SensorDefinition *sensor, void *context) {
    const SensorSearch *search = context;
    return !try_name(search->mention, sensor->name, search->suggestion);
}

bool mention_needs_check(const Mention *mention) {
    return mention->kinds != MENTION_PLAYER && mention->at[*mention->at == '#'] != '"' &&
           !strpbrk(mention->name, "*?");
}

static bool has_player(const World *world, const char *name) {
    char *prefix = text_format("%s\t", name);
    bool found = false;
    for (size_t i = 0; !found && i < world->inputs.count; i++) {
        found = text_starts_with(world->inputs.items[i].name, prefix);
    }
    free(prefix);
    TextList players = {0};
    characters_list_players(world, &players);
    for (size_t i = 0; !found && i < players.count; i++) {
        found = text_equal(players.items[i], name);
    }
    text_list_free(&players);
    return found;
}

bool mention_is_in_world(const Mention *mention, const World *world, Suggestion *suggestion) {
    if (mention->kinds == MENTION_PLAYER) {
        return has_player(world, mention->name);
    }
    bool found = (mention->kinds & MENTION_BODY) && world_find_body(world, mention->name);
    for (size_t i = 0; !found && (mention->kinds & MENTION_VARIABLE) && i < world->variables.count; i++) {
        found = try_name(mention, world->variables.items[i].name, suggestion);
    }
    for (size_t i = 0; !found && (mention->kinds & MENTION_JOINT) && i < world->joints.count; i++) {
        found = try_name(mention, world->joints.items[i].joint->name, suggestion);
    }
    if (!found && (mention->kinds & MENTION_SENSOR)) {
        found = !world_each_sensor(world, is_other_sensor, &(SensorSearch){mention, suggestion});
    }
    BodyCursor cursor = {0};
    for (const BodyState *state; !found &&
                                 (mention->kinds & (MENTION_BODY | MENTION_TAG | MENTION_CHARACTER)) &&
                                 (state = body_table_next(&world->bodies, &cursor));) {
        const Body *body = state->body;
        found = mention->kinds == MENTION_CHARACTER
                    ? character_exists(world, body->id) && try_name(mention, body->name, suggestion)
                    : try_body(mention, body, suggestion);
    }
    return found;
}

bool mention_fail(const Mention *mention, const Suggestion *suggestion, Error *error) {
    static const char *const things[] = {
        [MENTION_BODY] = "body",
        [MENTION_JOINT] = "joint",
        [MENTION_BODY | MENTION_JOINT] = "body or joint",
        [MENTION_TAG] = "tag",
        [MENTION_VARIABLE] = "variable",
        [MENTION_CHARACTER] = "character",
        [MENTION_PLAYER] = "player",
        [MENTION_SENSOR] = "sensor",
        [MENTION_BODY | MENTION_SENSOR] = "body",
    };
    if (mention->kinds & MENTION_COMPARED) {
        return error_set(error, ERROR_INVALID,
                         "no joint is named \"%s\", and of a body this is a vector: " VECTOR_MESSAGE,
                         mention->name);
    }
    return suggestion_fail(suggestion, ERROR_INVALID, things[mention->kinds], error);
}
