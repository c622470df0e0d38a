#include "sim/features/characters/characters.h"

#include "sim/features/characters/character.h"
#include "sim/formats/scene_body.h"

enum {
    ABILITY_COUNT = sizeof(Abilities) / sizeof(float)
};

typedef ARRAY(Character) Characters;

typedef struct CharacterCommand {
    Command command;
    const char *body, *player;
    Abilities abilities;
    Facing faces;
    Vec3 heading;
    bool has_ability[ABILITY_COUNT], has_faces, has_heading;
} CharacterCommand;

static const char *const facing_names[] = {"movement", "heading", NULL};

#define ABILITY(name, most, text)                                                                            \
    {                                                                                                        \
#name, FIELD_FLOAT, offsetof(CharacterCommand, abilities.name), .range = BETWEEN(0, most),           \
                                                                        .help = text                         \
    }

static const Field character_fields[] = {
    NAME_FIELD("body", offsetof(CharacterCommand, body), true, "A dynamic capsule"),
    NAME_FIELD("player", offsetof(CharacterCommand, player), false,
               "Whose input drives it (the body's name)"),
    ABILITY(speed, 1e3, "Metres a second (5)"),
    ABILITY(acceleration, 1e6, "On the ground, in m/s^2 (40)"),
    ABILITY(air_acceleration, 1e6, "In the air (12)"),
    ABILITY(jump_height, 1e4, "Metres (1.2)"),
    ABILITY(step_height, 100, "The highest step that it walks up or down (0.35)"),
    ABILITY(max_slope_deg, 85, "It slides on anything steeper (50)"),
    ABILITY(turn_speed_deg, 3600, "Degrees a second that the axis \"turn\" gives (180)"),
    ABILITY(strength, 1e9, "Newtons with which it pushes and carries (600)"),
    ABILITY(reach, 100, "How far beyond its capsule it grabs (0.6)"),
    DIRECTION_FIELD("heading", offsetof(CharacterCommand, heading),
                    "Where the axis \"y\" takes it ([0, 1, 0])"),
    {"faces", FIELD_ENUM, offsetof(CharacterCommand, faces), .choices = facing_names,
     .help = "Where its body's +X turns to (movement)"},
    {0},
};

static const CharacterCommand character_defaults = {
    .abilities = {.speed = 5,
                  .acceleration = 40,
                  .air_acceleration = 12,
                  .jump_height = 1.2F,
                  .step_height = 0.35F,
                  .max_slope_deg = 50,
                  .turn_speed_deg = 180,
                  .strength = 600,
                  .reach = 0.6F},
    .heading = {0, 1, 0},
};

// Where an ability's field is in Abilities, taken as an array.
static size_t index_of(const Field *field) {
    return (field->offset - offsetof(CharacterCommand, abilities)) / sizeof(float);
}

static float ability_of(const Abilities *abilities, const Field *field) {
    return (&abilities->speed)[index_of(field)];
}

static Character *find(const Characters *characters, uint32_t body) {
    for (size_t i = 0; i < characters->count; i++) {
        if (characters->items[i].body == body) {
            return &characters->items[i];
        }
    }
    return NULL;
}

bool character_exists(const World *world, uint32_t body) {
    return find(feature_state(world, &characters_feature), body) != NULL;
}

bool character_is_grounded(const World *world, uint32_t body) {
    const Character *character = find(feature_state(world, &characters_feature), body);
    return character && character->is_grounded;
}

uint32_t character_held_body(const World *world, uint32_t body) {
    const Character *character = find(feature_state(world, &characters_feature), body);
    return character ? character->held : 0;
}

CharacterMotion character_motion(const World *world, uint32_t body) {
    static const Character other = {.up = {0, 0, 1}, .is_grounded = true};
    const Character *character = find(feature_state(world, &characters_feature), body);
    character = character ? character : &other;
    Vec3 velocity = vec3_sub(world_body(world, body)->velocity, character->ground_velocity);
    return (CharacterMotion){character->is_grounded, vec3_length(vec3_across(velocity, character->up)),
                             vec3_dot(velocity, character->up)};
}

void characters_list_players(const World *world, TextList *players) {
    const Characters *characters = feature_state(world, &characters_feature);
    for (size_t i = 0; i < characters->count; i++) {
        text_list_add_once(players, "%s", characters->items[i].player);
    }
}

// The controller stands in for friction and for balance, and must see every tick.
static Body controlled_draft(const Body *body) {
    Body draft = body_draft(body);
    draft.given.surface.friction = 0;
    draft.given.fixed_rotation = true;
    draft.given.can_sleep = false;
    draft.given.ccd = true;
    return draft;
}

// A body that is a character already keeps what the command does not give.
static void take_control(World *world, Characters *characters, const Body *body,
                         const CharacterCommand *given) {
    world_replace_body(world, body);
    if (!find(characters, body->id)) {
        Vec3 up = quat_rotate(physics_body_state(world->physics, body->id).pose.rotation, vec3_make(0, 0, 1));
        ARRAY_PUSH(characters, (Character){body->id, text_copy(body->name), given->abilities, .up = up,
                                           .heading = given->heading});
    }
    Character *character = find(characters, body->id);
    for (const Field *field = character_fields; field->key; field++) {
        if (field->type == FIELD_FLOAT && given->has_ability[index_of(field)]) {
            (&character->abilities.speed)[index_of(field)] = ability_of(&given->abilities, field);
        }
    }
    character->faces = given->has_faces ? given->faces : character->faces;
    character->heading = given->has_heading ? given->heading : character->heading;
    if (given->player) {
        free(character->player);
        character->player = text_copy(given->player);
    }
}

static bool check_character(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    const Body *body = plan_find_body(plan, ((const CharacterCommand *)command)->body, error);
    if (!body) {
        return false;
    }
    if (!body_suits_character(body)) {
        return error_set(
            error, ERROR_INVALID,
            "\"%s\" cannot be a character: that takes a capsule with a mass, and not a robot's link",
            body->name);
    }
    Body draft = controlled_draft(body);
    prepared->body = plan_replace_body(plan, &draft, error);
    return prepared->body != NULL;
}

static void apply_character(World *world, const Command *command, const Prepared *prepared) {
    take_control(world, feature_state(world, &characters_feature), prepared->body,
                 (const CharacterCommand *)command);
}

static bool finish_character(JsonReader *reader, json_t *object, void *target) {
    (void)reader;
    CharacterCommand *given = target;
    for (const Field *field = character_fields; field->key; field++) {
        if (field->type == FIELD_FLOAT) {
            given->has_ability[index_of(field)] = json_has(object, field->key);
        }
    }
    given->has_faces = json_has(object, "faces");
    given->has_heading = json_has(object, "heading");
    return true;
}

static const CommandType character_type = {"character", check_character, apply_character};

const CommandFormat character_format = {
    {"character", character_fields, sizeof(CharacterCommand), &character_defaults, .tag = "character",
     .finish = finish_character, .help = "Make a capsule a character that input drives, or change one"},
    &character_type,
    .is_light = true,
};

static const Field scene_fields[] = {
    {"characters", FIELD_LATER, .schema = &character_format.schema,
     .json_schema = "{\"type\":\"array\",\"items\":{\"$ref\":\"#/$defs/character\"}}",
     .help = "Capsules that players' input drives"},
    {0},
};

const Schema characters_scene_schema = {"scene_characters", scene_fields};

static bool read_characters(JsonReader *reader, json_t *object, const Scene *scene, const void **definition) {
    *definition = scene_body_commands_read(reader, object, "characters", scene, &character_format);
    return *definition != NULL;
}

static void *create_characters(World *world, const void *definition, bool restoring) {
    const List *list = definition;
    Characters *characters = NEW(Characters);
    for (size_t i = 0; !restoring && i < list->count; i++) {
        const CharacterCommand *given = (const CharacterCommand *)list->items + i;
        Body draft = controlled_draft(world_find_body(world, given->body)->body);
        const Body *body = body_create(&draft, NULL);
        take_control(world, characters, body, given);
        body_release(body);
    }
    return characters;
}

static void destroy_characters(void *state) {
    Characters *characters = state;
    for (size_t i = 0; i < characters->count; i++) {
        free(characters->items[i].player);
    }
    ARRAY_FREE(characters);
    free(characters);
}

static void walk_characters(World *world, void *state) {
    Characters *characters = state;
    for (size_t i = 0; i < characters->count; i++) {
        character_walk(world, &characters->items[i]);
    }
}

// The joint that a character hangs by goes with either of its bodies.
static void forget_body(World *world, void *state, uint32_t id) {
    (void)world;
    Characters *characters = state;
    for (size_t i = characters->count; i-- > 0;) {
        Character *character = &characters->items[i];
        if (character->body == id) {
            free(character->player);
            ARRAY_REMOVE(characters, i);
        } else if (character->held == id) {
            character->held = character->rope_joint = 0;
        }
    }
}

static void save_characters(const void *state, Buffer *out) {
    const Characters *characters = state;
    for (size_t i = 0; i < characters->count; i++) {
        const Character *character = &characters->items[i];
        buffer_put_u32(out, character->body);
        buffer_put_string(out, character->player);
        buffer_put_floats(out, &character->abilities.speed, ABILITY_COUNT);
        buffer_put_u8(out, (uint8_t)character->faces);
        buffer_put_floats(out, &character->up.x, 3);
        buffer_put_floats(out, &character->heading.x, 3);
        buffer_put_floats(out, &character->ground_velocity.x, 3);
        buffer_put_f32(out, character->rise);
        buffer_put_u8(out, character->is_grounded);
        buffer_put_u32(out, character->grace_ticks);
        buffer_put_u8(out, character->jump_spent);
        buffer_put_u8(out, character->grab_spent);
        buffer_put_u32(out, character->held);
        buffer_put_u32(out, character->rope_joint);
    }
}

static bool is_sound(const World *world, const Character *character) {
    bool is_in_range = true;
    for (const Field *field = character_fields; field->key; field++) {
        if (field->type == FIELD_FLOAT) {
            float value = ability_of(&character->abilities, field);
            is_in_range &= value >= 0 && value <= field->range.high;
        }
    }
    const JointState *joint = world_joint(world, character->rope_joint);
    return is_in_range && world_body(world, character->body) &&
           (!character->held || world_body(world, character->held)) && !(joint && joint->joint->robot) &&
           vec3_length(character->up) < 2 && vec3_length(character->heading) < 2 &&
           vec3_is_finite(character->ground_velocity);
}

static void load_characters(World *world, void *state, Cursor *cursor) {
    Characters *characters = state;
    while (cursor->offset < cursor->size && !cursor->failed) {
        Character character = {.body = cursor_u32(cursor)};
        character.player = text_copy(cursor_string(cursor));
        cursor_floats(cursor, &character.abilities.speed, ABILITY_COUNT);
        character.faces = cursor_u8(cursor) ? FACES_HEADING : FACES_MOVEMENT;
        cursor_floats(cursor, &character.up.x, 3);
        cursor_floats(cursor, &character.heading.x, 3);
        cursor_floats(cursor, &character.ground_velocity.x, 3);
        character.rise = cursor_f32(cursor);
        character.is_grounded = cursor_u8(cursor);
        character.grace_ticks = cursor_u32(cursor);
        character.jump_spent = cursor_u8(cursor);
        character.grab_spent = cursor_u8(cursor);
        character.held = cursor_u32(cursor);
        character.rope_joint = cursor_u32(cursor);
        cursor->failed |= !is_sound(world, &character);
        ARRAY_PUSH(characters, character);
    }
}

static json_t *character_json(const Character *character, const Body *body) {
    json_t *object =
        json_pack("{sssssoss}", "body", body->name, "player", character->player, "heading",
                  json_of_floats(&character->heading.x, 3), "faces", facing_names[character->faces]);
    for (const Field *field = character_fields; field->key; field++) {
        if (field->type == FIELD_FLOAT &&
            ability_of(&character->abilities, field) != ability_of(&character_defaults.abilities, field)) {
            json_object_set_new(object, field->key, json_of_float(ability_of(&character->abilities, field)));
        }
    }
    return object;
}

static void export_characters(const World *world, const void *state, unsigned flags, Snapshot *snapshot) {
    if (!(flags & SNAPSHOT_SCENE_KEYS)) {
        return;
    }
    const Characters *characters = state;
    json_t *list = json_array();
    for (size_t i = 0; i < characters->count; i++) {
        const Body *body = world_body(world, characters->items[i].body)->body;
        if (body_suits_character(body)) {
            json_array_append_new(list, character_json(&characters->items[i], body));
        }
    }
    scene_body_commands_export(snapshot, "characters", list);
}

const Feature characters_feature = {
    .name = "characters",
    .create = create_characters,
    .destroy = destroy_characters,
    .before_step = walk_characters,
    .body_removed = forget_body,
    .save = save_characters,
    .load = load_characters,
    .publish = export_characters,
};

const FeatureFormat characters_feature_format = {&characters_feature, &characters_scene_schema,
                                                 read_characters};
