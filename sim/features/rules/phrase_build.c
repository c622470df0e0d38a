#include "sim/features/rules/phrase.h"

typedef struct Build {
    Scope *scope;       // NULL for a sample
    const char *target; // the name for the tag or pattern
    const Scanner *scanner;
    bool lacked_number, lacked_name;
} Build;

static json_t *number_json(double number) {
    bool is_whole = number == floor(number) && fabs(number) < 9e15;
    return is_whole ? json_integer((json_int_t)number) : json_real(number);
}

static Value value_of(Build *build, const Phrase *phrase, const Node *node) {
    if (!build->scope) {
        bool is_known = expression_is_constant(node) && !phrase->is_ticks;
        build->lacked_number |= !is_known;
        return is_known ? expression_value(node, &(Scope){0}) : value_of_number(1);
    }
    Value value = expression_value(node, build->scope);
    value.x = phrase->is_ticks ? round(value.x * build->scope->world->scene->settings.rate) : value.x;
    return value;
}

static json_t *build_numbers(Build *build, const Phrase *phrase) {
    json_t *list = json_array();
    for (size_t i = 0; i < phrase->number_count; i++) {
        Value value = value_of(build, phrase, phrase->numbers[i]);
        if (!value_is_finite(value)) {
            scan_fail(build->scanner, phrase->numbers[i]->at, NO_VALUE_MESSAGE);
            json_decref(list);
            return NULL;
        }
        const double parts[] = {value.x, value.y, value.z};
        for (int part = 0; part < (value.is_vector ? 3 : 1); part++) {
            json_array_append_new(list, phrase->is_flag ? json_boolean(parts[part] != 0)
                                                        : number_json(parts[part]));
        }
    }
    if (phrase->is_list || json_array_size(list) > 1) {
        return list;
    }
    json_t *only = json_incref(json_array_get(list, 0));
    json_decref(list);
    return only;
}

static json_t *build_value(Build *build, const Phrase *phrase) {
    if (phrase->kind == PHRASE_JSON) {
        return json_deep_copy(phrase->json);
    }
    if (phrase->kind == PHRASE_NUMBERS) {
        return build_numbers(build, phrase);
    }
    if (phrase->kind == PHRASE_NAME) {
        build->lacked_name = true;
        const char *name = build->scope ? selector_name(phrase->selector, build->scope) : NULL;
        return json_string_nocheck(name ? name : build->target);
    }
    if (phrase->kind == PHRASE_LIST) {
        json_t *list = json_array();
        for (const Phrase *member = phrase->members; member; member = member->next) {
            json_array_append_new(list, build_value(build, member));
        }
        return list;
    }
    json_t *object = json_object();
    for (const Phrase *member = phrase->members; member; member = member->next) {
        if (json_object_set_new_nocheck(object, member->key, build_value(build, member)) != 0) {
            json_decref(object);
            return NULL;
        }
    }
    return object;
}

static bool append_command(const CommandPhrase *phrase, Build build, json_t *commands) {
    Scope *scope = build.scope;
    int binding = phrase->target_binding;
    const char *before = binding != NO_BINDING ? scope->bound[binding] : NULL;
    if (binding != NO_BINDING) {
        scope->bound[binding] = build.target;
    }
    scope->work += COMMAND_WORK;
    bool is_built = json_array_append_new(commands, build_value(&build, phrase->object)) == 0;
    if (binding != NO_BINDING) {
        scope->bound[binding] = before;
    }
    return is_built;
}

static bool gives_any(const CommandPhrase *phrase, const char *const *keys) {
    const Phrase *member = phrase->object->members;
    while (member && !text_is_one_of(member->key, keys)) {
        member = member->next;
    }
    return member != NULL;
}

// A pattern stands only for the joints that could take such a command.
static bool suits(const CommandPhrase *phrase, const Joint *joint) {
    bool is_ball = joint_takes_motor(joint, MOTOR_ROTATION);
    if (text_equal(phrase->op, "steer")) {
        return joint->type == JOINT_WHEEL;
    }
    if (gives_any(phrase, (const char *[]){"rotation", "euler_deg", "twist_limits", NULL})) {
        return is_ball;
    }
    if (gives_any(phrase, (const char *[]){"ratio", NULL})) {
        return joint->type == JOINT_GEAR;
    }
    if (gives_any(phrase, (const char *[]){"break_force", "break_torque", NULL})) {
        return !joint->robot;
    }
    return text_equal(phrase->op, "remove_joint") || joint_can_move(joint) ||
           (is_ball && !gives_any(phrase, (const char *[]){"position", "velocity", "effort", NULL}));
}

// Removals go last first, since a gear goes with its joints.
static bool build_for_joints(const CommandPhrase *phrase, Build build, json_t *commands) {
    const World *world = build.scope->world;
    bool removes = text_equal(phrase->op, "remove_joint");
    bool is_built = true;
    for (size_t i = 0; is_built && i < world->joints.count; i++, build.scope->work++) {
        const Joint *joint = world->joints.items[removes ? world->joints.count - 1 - i : i].joint;
        build.target = joint->name;
        if (selector_matches(phrase->targets->selector, build.scope, joint->name) && suits(phrase, joint)) {
            is_built = append_command(phrase, build, commands);
        }
    }
    return is_built;
}

bool phrase_build(const CommandPhrase *phrase, Scope *scope, json_t *commands, const Scanner *scanner) {
    Build build = {scope, .scanner = scanner};
    if (!phrase->targets) {
        return append_command(phrase, build, commands);
    }
    if (text_equal(phrase->targets->key, "joint")) {
        return build_for_joints(phrase, build, commands);
    }
    BodyList bodies = selector_bodies(phrase->targets->selector, scope);
    bool is_built = true;
    for (size_t i = 0; is_built && i < bodies.count && !scope_is_exhausted(scope); i++) {
        build.target = bodies.items[i]->body->name;
        is_built = append_command(phrase, build, commands);
    }
    ARRAY_FREE(&bodies);
    return is_built;
}

json_t *phrase_sample(const CommandPhrase *phrase, const Scanner *scanner, bool *is_exact, bool *is_fixed) {
    Build build = {.target = "it", .scanner = scanner};
    json_t *sample = build_value(&build, phrase->object);
    *is_exact = !build.lacked_number;
    *is_fixed = !build.lacked_number && !build.lacked_name;
    return sample;
}
