// Catches misspelt names. Bodies come and go, so a name passes if anything in sight could make it: the world,
// the scene with its templates and commands, or the rules' own commands. One in quotes always passes.
#include "sim/definitions/stage.h"
#include "sim/definitions/template.h"
#include "sim/features/rules/program.h"
#include "sim/formats/stage_json.h"

// Each maps a name to itself.
typedef struct Known {
    Map things, tags, variables;
    Map only_bodies; // the scene's bodies that share their name with none of its joints
} Known;

static void know(Map *names, const char *name) {
    if (name) {
        map_put_text(names, name, name);
    }
}

static void know_tree(Known *known, json_t *tree) {
    for (size_t i = 0; i < json_array_size(tree); i++) {
        know_tree(known, json_array_get(tree, i));
    }
    bool sets_variable = text_equal(json_string_value(json_object_get(tree, "op")), "set_variable");
    know(sets_variable ? &known->variables : &known->things,
         json_string_value(json_object_get(tree, "name")));
    know(&known->things, json_string_value(json_object_get(tree, "template")));
    const json_t *tags = json_object_get(tree, "tags");
    for (size_t i = 0; i < json_array_size(tags); i++) {
        know(&known->tags, json_string_value(json_array_get(tags, i)));
    }
    const char *key;
    json_t *member;
    json_object_foreach(tree, key, member) {
        if (!schema_knows_key(&stage_schema, key)) {
            know_tree(known, member);
        }
    }
}

static void know_scene(Known *known, const Scene *scene) {
    know_tree(known, source_json(scene->source));
    for (size_t i = 0; i < scene->bodies.count; i++) {
        const char *name = ((const BodyDefinition *)scene->bodies.items)[i].name;
        know(&known->things, name);
        know(&known->only_bodies, name);
    }
    for (size_t i = 0; i < scene->joints.count; i++) {
        const char *name = ((const JointDefinition *)scene->joints.items)[i].name;
        if (name) {
            map_remove_text(&known->only_bodies, name);
        }
    }
    for (size_t i = 0; i < scene->variables.count; i++) {
        know(&known->variables, ((const Variable *)scene->variables.items)[i].name);
    }
}

static void know_program(Known *known, const Program *program) {
    know_tree(known, program->samples);
    for (size_t i = 0; i < program->variables.count; i++) {
        know(&known->variables, program->variables.items[i].name);
    }
    for (size_t i = 0; i < program->actions.count; i++) {
        const Action *action = &program->actions.items[i];
        // `score += 1` has its variable at the start of its value, and needs one to add to.
        if (action->kind == ACTION_ASSIGN && action->value->at != action->at) {
            know(&known->variables, action->variable);
        }
    }
}

// Links, the parts of templates and numbered copies are known by what they start with: arm/hand, coin_7.
static bool is_known_thing(const Map *things, const char *name) {
    const char *slash = strrchr(name, '/');
    if (slash && !map_get_text(things, slash + 1)) {
        return false;
    }
    size_t length = slash ? strcspn(name, "/") : strlen(name);
    size_t stem = length;
    while (stem > 0 && strchr("_0123456789", name[stem - 1])) {
        stem--;
    }
    bool is_unnamed = text_starts_with(name, "body_") || text_starts_with(name, "joint_");
    return map_get(things, name, length) ||
           (name[stem] == '_' && (is_unnamed || map_get(things, name, stem)));
}

static bool check_mention(const Known *known, const Mention *mention, const World *world, Error *error) {
    if ((mention->kinds & MENTION_COMPARED) && mention_needs_check(mention) &&
        map_get_text(&known->only_bodies, mention->name)) {
        return mention_fail(mention, NULL, error);
    }
    const Map *names = mention->kinds == MENTION_VARIABLE
                           ? &known->variables
                           : (mention->kinds == MENTION_TAG ? &known->tags : &known->things);
    if (!mention_needs_check(mention) || map_get_text(names, mention->name) ||
        (names == &known->things && is_known_thing(names, mention->name))) {
        return true;
    }
    Suggestion suggestion = {.word = mention->name};
    if (world && mention_is_in_world(mention, world, &suggestion)) {
        return true;
    }
    size_t position = 0;
    for (const char *name; (name = map_next(names, &position));) {
        suggestion_offer(&suggestion, name);
    }
    mention_fail(mention, &suggestion, error);
    if (!suggestion_is_close(&suggestion)) {
        Error cause = *error;
        error_set(error, cause.kind, "%s; %s", cause.message,
                  names == &known->variables ? "declare it with \"var\""
                                             : "if it comes later, put it in quotes");
    }
    return false;
}

static bool check_templates(const Program *program, const Scene *scene, const Scanner *scanner) {
    for (size_t i = 0; i < program->actions.count; i++) {
        const Action *action = &program->actions.items[i];
        for (const Phrase *member = action->phrase ? action->phrase->object->members : NULL; member;
             member = member->next) {
            if (text_equal(member->key, "template") && json_is_string(member->json) &&
                !template_find(scene, json_string_value(member->json), scanner->error)) {
                return scan_blame(scanner, member->at);
            }
        }
    }
    return true;
}

bool program_check(const Program *program, const Scene *scene, const World *world, Error *error) {
    Scanner scanner = program->parser.scanner;
    scanner.error = error;
    for (size_t i = 0; i < program->rules.count; i++) {
        const Rule *rule = &program->rules.items[i];
        if (rule->rate && fmod(scene->settings.rate, rule->rate) != 0) {
            return scan_fail(&scanner, rule->rate_at, "this must divide the scene's rate of %g",
                             scene->settings.rate);
        }
    }
    Known known = {0};
    know_scene(&known, scene);
    know_program(&known, program);
    bool is_valid = check_templates(program, scene, &scanner);
    for (size_t i = 0; is_valid && i < program->parser.mentions.count; i++) {
        const Mention *mention = &program->parser.mentions.items[i];
        is_valid = check_mention(&known, mention, world, error) || scan_blame(&scanner, mention->at);
    }
    map_free(&known.things);
    map_free(&known.only_bodies);
    map_free(&known.tags);
    map_free(&known.variables);
    return is_valid;
}
