// Warns of names that program_check.c has to let pass, since commands from outside could make anything of
// them, but that nothing in the scene or its rules can bring about.
#include "sim/definitions/sensor.h"
#include "sim/definitions/template.h"
#include "sim/features/rules/program.h"
#include "sim/formats/scene_reader.h"

enum {
    MOST_WARNINGS = 20
};

// The maps take each name to itself.
typedef struct Sight {
    Map bodies, players;
    Map others;     // joints and sensors
    TextList stems; // a body may have any name that starts with one of these
} Sight;

static void know(Map *names, const char *name) {
    if (name) {
        map_put_text(names, name, name);
    }
}

static const char *text_of(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static void know_group(Sight *sight, const char *name) {
    if (name) {
        know(&sight->bodies, name);
        text_list_add_once(&sight->stems, "%s/", name);
    }
}

// A robot that is a whole scene keeps its parts' own names.
static void know_parts(Sight *sight, json_t *tree) {
    know(&sight->bodies, text_of(tree, "name"));
    for (size_t i = 0; i < json_array_size(tree); i++) {
        know_parts(sight, json_array_get(tree, i));
    }
    const char *key;
    json_t *member;
    json_object_foreach(tree, key, member) {
        know_parts(sight, member);
    }
}

static void know_commands(Sight *sight, const json_t *commands) {
    for (size_t i = 0; i < json_array_size(commands); i++) {
        const json_t *command = json_array_get(commands, i);
        const char *op = text_of(command, "op");
        know(&sight->players, text_of(command, "player"));
        know(&sight->others, text_of(json_object_get(command, "joint"), "name"));
        know(&sight->bodies, text_of(json_object_get(command, "body"), "name"));
        know_group(sight, text_of(json_object_get(command, "robot"), "name"));
        know_group(sight, text_equal(op, "place") ? text_of(command, "name") : NULL);
        if ((!op || text_equal(op, "character")) && !text_of(command, "player")) {
            know(&sight->players, text_of(command, "body"));
        }
    }
}

static void know_scene(Sight *sight, const Scene *scene) {
    json_t *source = source_json(scene->source);
    for (size_t i = 0; i < scene->bodies.count; i++) {
        know(&sight->bodies, ((const BodyDefinition *)scene->bodies.items)[i].name);
    }
    for (size_t i = 0; i < scene->robots.count; i++) {
        know_group(sight, ((const RobotDefinition *)scene->robots.items)[i].name);
    }
    for (size_t i = 0; i < scene->templates.count; i++) {
        text_list_add_once(&sight->stems, "%s_", ((const Template *)scene->templates.items)[i].name);
    }
    for (size_t i = 0; i < scene->joints.count; i++) {
        know(&sight->others, ((const JointDefinition *)scene->joints.items)[i].name);
    }
    for (size_t i = 0; i < scene->sensors.count; i++) {
        know(&sight->others, ((const SensorDefinition *)scene->sensors.items)[i].name);
    }
    know_parts(sight, json_object_get(source, "robots"));
    know_commands(sight, json_object_get(source, "commands"));
    know_commands(sight, json_object_get(source, "characters"));
}

static bool is_among(const Map *names, const Mention *mention) {
    bool is_found = map_get_text(names, mention->name) != NULL;
    size_t position = 0;
    for (const char *name;
         !is_found && strpbrk(mention->name, "*?") && (name = map_next(names, &position));) {
        is_found = text_matches(name, mention->name);
    }
    return is_found;
}

static bool can_be_made(const Sight *sight, const Mention *mention) {
    size_t plain = strcspn(mention->name, "*?");
    for (size_t i = 0; i < sight->stems.count; i++) {
        const char *stem = sight->stems.items[i];
        size_t length = mention->name[plain] ? MIN(plain, strlen(stem)) : strlen(stem);
        if (strncmp(mention->name, stem, length) == 0) {
            return true;
        }
    }
    return is_among(&sight->bodies, mention) ||
           ((mention->kinds & (MENTION_JOINT | MENTION_SENSOR)) && is_among(&sight->others, mention));
}

// Quotes that a name does not need say that it comes later.
static bool is_expected_later(const Mention *mention, Scanner scanner) {
    scanner.at = mention->name;
    return *mention->at == '"' && scan_skip_name(&scanner) && !*scanner.at;
}

static Suggestion nearest_of(const Map *names, const char *word) {
    Suggestion suggestion = {.word = word};
    size_t position = 0;
    for (const char *name; (name = map_next(names, &position));) {
        suggestion_offer(&suggestion, name);
    }
    return suggestion;
}

static bool warn_of_body(const Sight *sight, const Mention *mention, const Scanner *scanner) {
    Suggestion suggestion = nearest_of(&sight->bodies, mention->name);
    suggestion_fail(&suggestion, ERROR_INVALID, "body", scanner->error);
    Error cause = *scanner->error;
    return !scan_fail(scanner, mention->at, "nothing in the scene or its rules creates this: %s",
                      cause.message);
}

static bool differs_by_number(const char *a, const char *b) {
    size_t stem = strcspn(a, "0123456789");
    return stem == strcspn(b, "0123456789") && strncmp(a, b, stem) == 0;
}

// Rules alone may bring a player in, so only a name that is near a known one is suspect.
static bool warn_of_player(const Sight *sight, const Mention *mention, const Scanner *scanner) {
    Suggestion suggestion = nearest_of(&sight->players, mention->name);
    if (*mention->at == '"' || !suggestion_is_close(&suggestion) ||
        differs_by_number(mention->name, suggestion.best)) {
        return false;
    }
    return !scan_fail(scanner, mention->at, "no player is named \"%s\"; did you mean \"%s\"?", mention->name,
                      suggestion.best);
}

// Returns whether it has set a warning as the scanner's error.
static bool warn_of(const Sight *sight, const Mention *mention, const Scene *scene, const World *world,
                    const Scanner *scanner) {
    if (mention->kinds == MENTION_PLAYER) {
        return !map_get_text(&sight->players, mention->name) &&
               !(world && mention_is_in_world(mention, world, NULL)) &&
               warn_of_player(sight, mention, scanner);
    }
    return scene && (mention->kinds & (MENTION_BODY | MENTION_CHARACTER)) && !can_be_made(sight, mention) &&
           !is_expected_later(mention, *scanner) && !(world && mention_is_in_world(mention, world, NULL)) &&
           warn_of_body(sight, mention, scanner);
}

void program_advise(const Program *program, const Scene *scene, const World *world, TextList *warnings) {
    Sight sight = {0};
    know(&sight.players, "player");
    text_list_add(&sight.stems, "body_");
    text_list_add(&sight.stems, "joint_");
    know_commands(&sight, program->samples);
    if (scene) {
        know_scene(&sight, scene);
    }
    Error warning;
    Scanner scanner = program->parser.scanner;
    scanner.error = &warning;
    size_t most = warnings->count + MOST_WARNINGS;
    for (size_t i = 0; i < program->parser.mentions.count && warnings->count < most; i++) {
        if (warn_of(&sight, &program->parser.mentions.items[i], scene, world, &scanner)) {
            text_list_add(warnings, "%s", warning.message);
        }
    }
    map_free(&sight.bodies);
    map_free(&sight.players);
    map_free(&sight.others);
    text_list_free(&sight.stems);
}
