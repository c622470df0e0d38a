// Tells a rule about something that happens from one about something that is so.
#include "sim/features/rules/program.h"

// The relation under any quantifiers, if it is one that happens.
static const Node *moment_of(const Node *node) {
    while (node->kind == NODE_ANY) {
        node = node->operands[0];
    }
    return node->kind == NODE_RELATION && (node->relation->events || node->relation->button_edge) ? node
                                                                                                  : NULL;
}

// "touches" is both a moment and a state. This finds one that can only be a moment.
static const Node *find_pure_moment(const Node *node) {
    if (!node) {
        return NULL;
    }
    const Node *found = node->kind == NODE_RELATION && !node->relation->holds ? node : NULL;
    for (int i = 0; !found && i < MOST_OPERANDS; i++) {
        found = find_pure_moment(node->operands[i]);
    }
    return found;
}

static const Node *find_conjunct(const Node *node, bool only_pure) {
    if (node->kind == NODE_AND) {
        const Node *found = find_conjunct(node->operands[0], only_pure);
        return found || !only_pure ? found : find_conjunct(node->operands[1], only_pure);
    }
    const Node *moment = moment_of(node);
    return moment && !(only_pure && moment->relation->holds) ? moment : NULL;
}

static const Node *without(Parser *parser, const Node *node, const Node *moment) {
    if (node->kind != NODE_AND) {
        return moment_of(node) == moment ? NULL : node;
    }
    const Node *first = without(parser, node->operands[0], moment);
    const Node *second = without(parser, node->operands[1], moment);
    if (!first || !second) {
        return first ? first : second;
    }
    return parser_node(parser, (Node){NODE_AND, node->at, .operands = {first, second}});
}

// Returns whether each side of every "or" has a moment.
static bool collect_causes(Parser *parser, Rule *rule, const Node *node) {
    if (node->kind == NODE_OR) {
        return collect_causes(parser, rule, node->operands[0]) &&
               collect_causes(parser, rule, node->operands[1]);
    }
    const Node *moment = find_conjunct(node, true);
    moment = moment ? moment : find_conjunct(node, false);
    if (!moment || rule->cause_count == MOST_CAUSES) {
        return false;
    }
    rule->causes[rule->cause_count++] = (Cause){moment, without(parser, node, moment)};
    return true;
}

static int bind_sides(const Node *moment) {
    int count = 0;
    Selector *sides[] = {moment->subject, moment->object};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        if (sides[i] && selector_is_plural(sides[i])) {
            sides[i]->binding = count++;
        }
    }
    return count;
}

static void bind_hits(const Node *guard, int *count) {
    if (guard && guard->kind == NODE_HITS) {
        parser_bind_hit(guard->object, count);
    }
    for (int i = 0; guard && (guard->kind == NODE_AND || guard->kind == NODE_ANY) && i < 2; i++) {
        bind_hits(guard->operands[i], count);
    }
}

// The first tag or pattern of which the whole condition is said. One under not, or, all or count is not that.
static Selector *find_each(const Node *node) {
    Selector *candidates[] = {node->kind == NODE_ANY ? node->ranges[0] : NULL, node->subject, node->object};
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        if (candidates[i] && selector_is_plural(candidates[i]) &&
            !(node->relation && node->relation->form == OF_JOINT)) {
            return candidates[i];
        }
    }
    bool passes_on = node->kind == NODE_AND || node->kind == NODE_ANY || node->kind == NODE_CALL;
    Selector *found = NULL;
    for (int i = 0; passes_on && !found && i < MOST_OPERANDS && node->operands[i]; i++) {
        found = find_each(node->operands[i]);
    }
    return found;
}

static bool refuse_stray_moment(Parser *parser, const Node *node) {
    const Node *stray = find_pure_moment(node);
    return !stray || scan_fail(&parser->scanner, stray->at,
                               "\"%s\" is a moment. A \"when\" takes one on each side of every \"or\" (at "
                               "most %d), with only states beside it",
                               stray->relation->words, MOST_CAUSES);
}

bool rule_find_trigger(Parser *parser, Rule *rule) {
    rule->causes = arena_allocate(parser->scanner.arena, MOST_CAUSES, sizeof(Cause));
    if (rule->trigger == TRIGGER_EDGE && collect_causes(parser, rule, rule->condition)) {
        rule->trigger = TRIGGER_MOMENT;
        int least_bindings = BINDING_COUNT;
        for (size_t i = 0; i < rule->cause_count; i++) {
            int count = bind_sides(rule->causes[i].moment);
            bind_hits(rule->causes[i].guard, &count);
            least_bindings = MIN(least_bindings, count);
            parser->binding_count = MAX(parser->binding_count, count);
            if (!refuse_stray_moment(parser, rule->causes[i].guard)) {
                return false;
            }
        }
        // A guard may speak of its own cause's bodies, but actions only of what every cause gives.
        bool is_valid = parser_check_bindings(parser);
        memset((void *)parser->binding_uses, 0, sizeof parser->binding_uses);
        parser->binding_count = least_bindings;
        return is_valid;
    }
    rule->cause_count = 0;
    Selector *each = find_each(rule->condition);
    if (each) {
        each->binding = 0;
    }
    rule->each = each;
    parser->binding_count = each != NULL;
    return refuse_stray_moment(parser, rule->condition) && parser_check_bindings(parser);
}
