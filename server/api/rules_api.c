// The route that tells which rules a world has, and what input it reads.
#include "server/api/routes.h"
#include "server/api/world_question.h"
#include "sim/features/characters/characters.h"
#include "sim/features/rules/rules.h"

static void write_names(JsonWriter *json, const char *key, const TextList *names) {
    jw_strings(json, key, (const char *const *)names->items, names->count);
}

static void write_inputs(const World *world, JsonWriter *json) {
    TextList players = {0}, axes = {0}, buttons = {0};
    characters_list_players(world, &players);
    write_names(json, "character_players", &players);
    rules_list_players(world, &players);
    write_names(json, "players", &players);
    rules_list_inputs(world, &axes, &buttons);
    write_names(json, "axes", &axes);
    write_names(json, "buttons", &buttons);
    text_list_free(&players);
    text_list_free(&axes);
    text_list_free(&buttons);
}

static bool write_rules(const WorldQuestion *question, const World *world, JsonWriter *json, Error *error) {
    (void)question, (void)error;
    jw_string(json, "source", rules_text(world));
    write_inputs(world, json);
    TextList warnings = {0};
    rules_list_warnings(world, &warnings);
    reply_write_warnings(json, &warnings);
    text_list_free(&warnings);
    return true;
}

static void get_rules(HttpRequest *request, void *app) {
    HostedWorld *world = route_world(request, app);
    if (world) {
        WorldQuestion *question = arena_allocate(http_arena(request), 1, sizeof *question);
        *question = (WorldQuestion){write_rules, .moment.tick = TICK_NOW};
        route_ask_world(request, app, world, question);
    }
}

static const HttpParameter rules_parameters[] = {TICK_PARAMETER, RUN_PARAMETER, {0}};

const HttpRoute rules_routes[] = {
    {HTTP_GET, WORLD_ROUTE("/rules"), get_rules, "The rules in force, and the input that the world reads",
     .parameters = rules_parameters},
    {0},
};
