#include "sim/features/rules/expression.h"

#include "sim/features/rules/looking.h"
#include "sim/world/sensors.h"

static const Value nothing = {NAN};

static Value variable_value(const Node *node, const Scope *scope) {
    const Variable *variable = values_find(&scope->world->variables, node->text);
    return variable ? value_of_number(variable->value) : nothing;
}

// NULL if there is no such sensor. The caller frees it.
static float *read_sensor(const Node *node, Scope *scope, size_t *count) {
    const char *name = selector_name(node->subject, scope);
    const SensorDefinition *sensor = name ? world_find_sensor(scope->world, name) : NULL;
    if (!sensor) {
        return NULL;
    }
    *count = sensor_size(sensor);
    scope->work += *count;
    float *values = NEW_ARRAY(float, *count);
    world_read_sensor(scope->world, sensor, values);
    return values;
}

static Value sensor_value(const Node *node, Scope *scope) {
    size_t count = 0;
    float *values = read_sensor(node, scope, &count);
    Value value = nothing;
    if (values && node->kind == NODE_PROPERTY) {
        value = node->property->of_sensor(values, count);
    } else if (values) {
        double index = expression_number(node->operands[0], scope);
        value = index >= 0 && index < (double)count ? value_of_number(values[(size_t)index]) : nothing;
    }
    free(values);
    return value;
}

static Value property_value(const Node *node, Scope *scope) {
    const Property *property = node->property;
    const char *name = selector_name(node->subject, scope);
    const BodyState *body = property->of_body ? selector_body(node->subject, scope) : NULL;
    if (body) {
        return property->of_body(body);
    }
    const JointState *joint =
        name && property_is_of_joint(property) ? world_find_joint(scope->world, name) : NULL;
    if (joint && property->of_joint_among) {
        return value_of_number(property->of_joint_among(joint->joint, &scope->world->bodies));
    }
    if (joint) {
        return property->of_joint ? value_of_number(property->of_joint(joint))
                                  : value_of_vector(property->vector_of_joint(joint));
    }
    return property->of_sensor ? sensor_value(node, scope) : nothing;
}

static Value least_distance(const Node *node, Scope *scope) {
    BodyList from = selector_bodies(node->subject, scope);
    BodyList to = selector_bodies(node->object, scope);
    double least = NAN;
    for (size_t i = 0; i < from.count && !scope_is_exhausted(scope); i++) {
        for (size_t j = 0; j < to.count; j++, scope->work++) {
            if (from.items[i] != to.items[j]) {
                least = fmin(least,
                             vec3_length(vec3_sub(from.items[i]->pose.position, to.items[j]->pose.position)));
            }
        }
    }
    ARRAY_FREE(&from);
    ARRAY_FREE(&to);
    return value_of_number(least);
}

static Value call_value(const Node *node, Scope *scope) {
    const Function *function = node->function;
    Value arguments[MOST_OPERANDS] = {0};
    bool is_vector = false;
    for (int i = 0; i < function->arity; i++) {
        arguments[i] = expression_value(node->operands[i], scope);
        is_vector |= arguments[i].is_vector;
    }
    if (function->of_whole) {
        return function->of_whole(arguments, scope);
    }
    Value result = {function->of_each(arguments[0].x, arguments[1].x, arguments[2].x),
                    .is_vector = is_vector};
    if (is_vector) {
        for (int i = 0; i < function->arity; i++) {
            if (!arguments[i].is_vector) {
                arguments[i].y = arguments[i].z = arguments[i].x;
            }
        }
        result.y = function->of_each(arguments[0].y, arguments[1].y, arguments[2].y);
        result.z = function->of_each(arguments[0].z, arguments[1].z, arguments[2].z);
    }
    return result;
}

bool relation_matches_event(const Node *node, const Scope *scope, const Event *event, const char *names[2]) {
    if (!(node->relation->events >> event->type & 1)) {
        return false;
    }
    if (node->relation->form == OF_SIGNAL) {
        return text_equal(node->text, event->a);
    }
    if (!node->object) {
        names[0] = event->a;
        return selector_matches(node->subject, scope, event->a);
    }
    // What enters a sensor or crushes a character is `b`; the other relations hold either way round.
    bool is_directed =
        node->relation->events == 1U << EVENT_ENTER || node->relation->events == 1U << EVENT_CRUSH;
    for (int swapped = is_directed; event->b && swapped < 2; swapped++) {
        names[0] = swapped ? event->b : event->a;
        names[1] = swapped ? event->a : event->b;
        if (selector_matches(node->subject, scope, names[0]) &&
            selector_matches(node->object, scope, names[1])) {
            return true;
        }
    }
    return false;
}

// Of several touches, the hardest is the one that `touch` then speaks of.
static bool relation_holds(const Node *node, Scope *scope) {
    const World *world = scope->world;
    bool notes_touch = (node->relation->events & 1U << EVENT_TOUCH) && !scope->touch.is_cause;
    bool has_happened = false;
    scope->touch.is_known &= !notes_touch;
    for (size_t i = 0; node->relation->events && i < world->events.count; i++, scope->work++) {
        const Event *event = &world->events.items[i];
        const char *names[2];
        if (!relation_matches_event(node, scope, event, names)) {
            continue;
        }
        if (!notes_touch) {
            return true;
        }
        has_happened = true;
        if (!scope->touch.is_known || event->impact.impulse > scope->touch.impact.impulse) {
            scope_take_touch(scope, event, names[0]);
        }
    }
    return has_happened || (node->relation->holds && node->relation->holds(node, scope));
}

// For how many bodies of the range `depth` the operand holds, with any bodies of the later ranges.
static size_t count_holding(const Node *node, const BodyList *lists, int depth, size_t enough, Scope *scope) {
    if (depth == MOST_RANGES || !node->ranges[depth]) {
        return !node->operands[0] || expression_holds(node->operands[0], scope);
    }
    Choice choice = {node->ranges[depth], .outer = scope->choices};
    scope->choices = &choice;
    size_t count = 0;
    for (size_t i = 0; i < lists[depth].count && count < enough && !scope_is_exhausted(scope); i++) {
        choice.body = lists[depth].items[i];
        count += count_holding(node, lists, depth + 1, 1, scope);
    }
    scope->choices = choice.outer;
    return count;
}

static double quantify(const Node *node, Scope *scope) {
    BodyList lists[MOST_RANGES] = {0};
    for (int i = 0; i < MOST_RANGES && node->ranges[i]; i++) {
        lists[i] = selector_bodies(node->ranges[i], scope);
    }
    size_t count = count_holding(node, lists, 0, node->kind == NODE_ANY ? 1 : SIZE_MAX, scope);
    if (node->kind == NODE_ALL) {
        count = count > 0 && count == lists[0].count;
    }
    for (int i = 0; i < MOST_RANGES; i++) {
        ARRAY_FREE(&lists[i]);
    }
    return (double)count;
}

Value expression_value(const Node *node, Scope *scope) {
    enum {
        NODE_WORK = 4
    };
    const Node *const *operands = node->operands;
    scope->work += NODE_WORK;
    switch (node->kind) {
    case NODE_NUMBER:
        return value_of_number(node->number);
    case NODE_VARIABLE:
        return variable_value(node, scope);
    case NODE_PROPERTY:
        return property_value(node, scope);
    case NODE_READING:
        return sensor_value(node, scope);
    case NODE_DISTANCE:
        return least_distance(node, scope);
    case NODE_AXIS:
        return value_of_number(world_input_axis(scope->world, node->subject->text, node->text));
    case NODE_GAP:
    case NODE_CAST:
    case NODE_TOUCH:
    case NODE_HITS:
        return looking_value(node, scope);
    case NODE_CALL:
        return call_value(node, scope);
    case NODE_RELATION:
        return value_of_number(relation_holds(node, scope));
    case NODE_AND:
        return value_of_number(expression_holds(operands[0], scope) && expression_holds(operands[1], scope));
    case NODE_OR:
        return value_of_number(expression_holds(operands[0], scope) || expression_holds(operands[1], scope));
    case NODE_NOT:
        return value_of_number(!expression_holds(operands[0], scope));
    default:
        return value_of_number(quantify(node, scope));
    }
}

double expression_number(const Node *node, Scope *scope) {
    Value value = expression_value(node, scope);
    return value.is_vector ? NAN : value.x;
}

bool expression_holds(const Node *node, Scope *scope) {
    double number = expression_number(node, scope);
    return number != 0 && !isnan(number);
}

bool node_is_vector(const Node *node) {
    if (node->property) {
        return node->property->is_vector;
    }
    bool has_vector = false;
    for (int i = 0; node->kind == NODE_CALL && node->function->of_each && i < node->function->arity; i++) {
        has_vector |= node_is_vector(node->operands[i]);
    }
    return has_vector || node->function == function_find("[]");
}

bool expression_is_constant(const Node *node) {
    if (node->kind != NODE_CALL) {
        return node->kind == NODE_NUMBER;
    }
    bool is_constant = node->function->of_each || text_equal(node->function->name, "[]");
    for (int i = 0; i < node->function->arity; i++) {
        is_constant = is_constant && expression_is_constant(node->operands[i]);
    }
    return is_constant;
}
