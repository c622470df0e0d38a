#include "replay/capture/cast.h"

#include "sim/world/commands.h"
#include "sim/world/world.h"

// The caller frees it.
static char *plain_name(const char *name) {
    name += strspn(name, " ");
    size_t size = strlen(name);
    while (size > 0 && name[size - 1] == ' ') {
        size--;
    }
    return text_composed(name, size);
}

static void add_member(Cast *cast, CastMember member) {
    if (!member.name || map_get_text(&cast->by_name, member.name)) {
        return;
    }
    CastMember *kept = arena_allocate(&cast->arena, 1, sizeof *kept);
    *kept = member;
    kept->index = cast->members.count;
    ARRAY_PUSH(&cast->members, kept);
    map_put_text(&cast->by_name, member.name, kept);
    char *plain = plain_name(member.name);
    if (!map_get_text(&cast->by_plain_name, plain)) {
        map_put_text(&cast->by_plain_name, plain, kept);
    }
    free(plain);
}

static void add_copy(Cast *cast, const char *template_name, const char *name) {
    const Template *template = template_find(cast->start->scene, template_name, NULL);
    Copies copies = {0};
    if (template) {
        template_copy(template, (Copy){name, pose_identity()}, &cast->arena, &copies);
    }
    for (size_t i = 0; i < copies.bodies.count; i++) {
        BodyDefinition *definition = arena_allocate(&cast->arena, 1, sizeof *definition);
        *definition = copies.bodies.items[i];
        add_member(cast, (CastMember){definition->name, .definition = definition});
    }
    copies_free(&copies);
}

static void add_from_command(Cast *cast, const Command *command) {
    if (command->type == &spawn_type) {
        const BodyDefinition *definition = &((const SpawnCommand *)command)->body;
        add_member(cast, (CastMember){definition->name, .definition = definition});
    } else if (command->type == &place_type && ((const PlaceCommand *)command)->copy.name) {
        const PlaceCommand *place = (const PlaceCommand *)command;
        add_copy(cast, place->template, place->copy.name);
    }
}

void cast_start(Cast *cast, const Scene *scene) {
    World *world = world_create(scene, NULL);
    *cast = (Cast){.start = world_snapshot(world, 0)};
    world_destroy(world);
    BodyCursor cursor = {0};
    for (const BodyState *state; (state = body_table_next(&cast->start->bodies, &cursor));) {
        add_member(cast, (CastMember){state->body->name, *state});
    }
    for (size_t i = 0; i < scene->commands.count; i++) {
        add_from_command(cast, ((const Command *const *)scene->commands.items)[i]);
    }
}

// If the name is TEMPLATE_NUMBER or TEMPLATE_NUMBER/PART.
static void add_numbered_copy(Cast *cast, const char *name) {
    char *copy = text_format("%.*s", (int)strcspn(name, "/"), name);
    const char *number = strrchr(copy, '_');
    if (number && number[1] && !number[1 + strspn(number + 1, "0123456789")] && scene_name_is_valid(name)) {
        char *template = text_format("%.*s", (int)(number - copy), copy);
        add_copy(cast, template, copy);
        free(template);
    }
    free(copy);
}

static void fail_unknown(const Cast *cast, const char *name, Error *error) {
    Suggestion suggestion = {.word = name};
    for (size_t i = 0; i < cast->members.count; i++) {
        suggestion_offer(&suggestion, cast->members.items[i]->name);
    }
    suggestion_fail(&suggestion, ERROR_INVALID, "body of the scene", error);
}

const CastMember *cast_find(Cast *cast, const char *name, Error *error) {
    const CastMember *member = map_get_text(&cast->by_name, name);
    if (member) {
        return member;
    }
    char *plain = plain_name(name);
    if (!map_get_text(&cast->by_plain_name, plain)) {
        add_numbered_copy(cast, plain);
    }
    member = map_get_text(&cast->by_plain_name, plain);
    free(plain);
    if (!member) {
        fail_unknown(cast, name, error);
    }
    return member;
}

void cast_free(Cast *cast) {
    snapshot_release(cast->start);
    ARRAY_FREE(&cast->members);
    map_free(&cast->by_name);
    map_free(&cast->by_plain_name);
    arena_free(&cast->arena);
}
