#include "sim/features/rules/looking.h"

#include "sim/world/queries.h"

typedef enum Detail {
    DETAIL_POINT,
    DETAIL_NORMAL,
    DETAIL_SPEED,
    DETAIL_IMPULSE,
    DETAIL_DISTANCE,
} Detail;

static const Property details[] = {
    {"point", .is_vector = true}, {"normal", .is_vector = true}, {"speed"}, {"impulse"}, {"distance"}};

static const Value nothing = {NAN};

// Passes over a dot and the word, if they come straight next.
static bool scan_member(Scanner *scanner, const char *word) {
    Scanner ahead = *scanner;
    if (*ahead.at++ != '.' || !starts_identifier(ahead.at) || !text_equal(scan_identifier(&ahead), word)) {
        return false;
    }
    *scanner = ahead;
    return true;
}

static const Property *scan_detail(Scanner *scanner, Detail first, Detail last) {
    for (Detail detail = first; detail <= last; detail++) {
        if (scan_member(scanner, details[detail].name)) {
            return &details[detail];
        }
    }
    return NULL;
}

// A vector may be followed by `.x`, `.y` or `.z`.
static const Node *parse_component(Parser *parser, const Node *node) {
    for (const char *const *name = (const char *[]){".x", ".y", ".z", NULL};
         node->property->is_vector && *name; name++) {
        if (scan_member(&parser->scanner, *name + 1)) {
            return parser_call(parser, *name, node, NULL);
        }
    }
    return node;
}

static const Node *parse_point(Parser *parser) {
    const Node *node = parse_sum(parser);
    if (node && !node_is_vector(node)) {
        scan_fail(&parser->scanner, node->at, "expected a point, such as crate.position or [0, 0, 1]");
        return NULL;
    }
    return node;
}

const Node *parse_cast(Parser *parser, bool is_sweep, const char *at) {
    Scanner *scanner = &parser->scanner;
    Node *node = parser_node(parser, (Node){NODE_CAST, at});
    bool has_start = is_sweep ? (node->swept = parse_selector(parser, MENTION_BODY)) != NULL
                              : (node->operands[1] = parse_point(parser)) != NULL;
    if (!has_start || !scan_expect_symbol(scanner, ",") || !(node->operands[0] = parse_point(parser))) {
        return NULL;
    }
    if (is_sweep && selector_is_plural(node->swept)) {
        scan_fail(scanner, at, "this sweeps one body, not a tag or a pattern");
        return NULL;
    }
    for (int i = 0; i < MOST_RANGES && scan_symbol(scanner, ","); i++) {
        if (!(node->ranges[i] = parse_selector(parser, MENTION_BODY))) {
            return NULL;
        }
    }
    if (!scan_expect_symbol(scanner, ")")) {
        return NULL;
    }
    node->property = scan_detail(scanner, DETAIL_POINT, DETAIL_NORMAL);
    if (!node->property) {
        node->property = &details[DETAIL_DISTANCE];
        scan_member(scanner, node->property->name);
    }
    return parse_component(parser, node);
}

const Node *parse_hits(Parser *parser, const Node *cast) {
    Selector *object = parse_selector(parser, MENTION_BODY);
    if (object && parser->is_in_branch) {
        parser_bind_hit(object, &parser->binding_count);
    }
    return object ? parser_node(parser, (Node){NODE_HITS, cast->at, .object = object, .operands = {cast}})
                  : NULL;
}

bool sees_touch(const Parser *parser) {
    Scanner ahead = parser->scanner;
    const Property *detail =
        scan_symbol(&ahead, "touch") ? scan_detail(&ahead, DETAIL_POINT, DETAIL_IMPULSE) : NULL;
    return detail && (parser->follows_touch || detail != &details[DETAIL_SPEED]);
}

const Node *parse_touch(Parser *parser) {
    Scanner *scanner = &parser->scanner;
    const char *at = scan_peek(scanner);
    if (!parser->follows_touch) {
        scan_fail(scanner, at, "this is said of a touch, so it must come after \"A touches B\"");
        return NULL;
    }
    scan_symbol(scanner, "touch");
    const Property *detail = scan_detail(scanner, DETAIL_POINT, DETAIL_IMPULSE);
    return parse_component(parser, parser_node(parser, (Node){NODE_TOUCH, at, .property = detail}));
}

static bool find_point(const Node *node, Scope *scope, Vec3 *point) {
    Value value = expression_value(node, scope);
    double most = fmax(fabs(value.x), fmax(fabs(value.y), fabs(value.z)));
    if (!value.is_vector || !value_is_finite(value) || most > SCENE_MAX_MAGNITUDE) {
        return false;
    }
    *point = vec3_make((float)value.x, (float)value.y, (float)value.z);
    return true;
}

static const char *as_filter(const Selector *selector, const Scope *scope) {
    const char *name = selector_name(selector, scope);
    return name ? name : selector->kind == SELECT_TAG ? selector->marked_tag : selector->text;
}

// Gives the distance to it too.
static bool find_hit(const Node *node, Scope *scope, RayHit *hit, double *distance) {
    const char *ignored[MOST_RANGES];
    CastQuery cast = {.filter.ignore.items = (void *)ignored};
    for (int i = 0; i < MOST_RANGES && node->ranges[i]; i++) {
        ignored[cast.filter.ignore.count++] = as_filter(node->ranges[i], scope);
    }
    Probe *probe = &cast.probe;
    const BodyState *swept = node->swept ? selector_body(node->swept, scope) : NULL;
    probe->has_position = true;
    if (swept) {
        probe->body = swept->body->name;
        probe->pose = swept->pose;
    }
    scope->work += QUERY_WORK;
    RayHits hits = {0};
    bool has_start =
        node->swept ? swept != NULL : find_point(node->operands[1], scope, &probe->pose.position);
    bool is_found = has_start && find_point(node->operands[0], scope, &cast.to) &&
                    world_cast(scope->world, &cast, &hits, NULL) && hits.count > 0;
    if (is_found) {
        *hit = hits.items[0];
        *distance = hit->fraction * vec3_length(vec3_sub(cast.to, probe->pose.position));
    }
    ARRAY_FREE(&hits);
    return is_found;
}

static Value cast_value(const Node *node, Scope *scope) {
    RayHit hit;
    double distance;
    if (!find_hit(node, scope, &hit, &distance)) {
        return nothing;
    }
    if (!node->property->is_vector) {
        return value_of_number(distance);
    }
    return value_of_vector(node->property == &details[DETAIL_POINT] ? hit.point : hit.normal);
}

static bool hits(const Node *node, Scope *scope) {
    const Selector *object = node->object;
    RayHit hit;
    double distance;
    if (object->is_bound_by_hit) {
        scope->bound[object->binding] = NULL;
    }
    bool holds = find_hit(node->operands[0], scope, &hit, &distance) &&
                 selector_matches(object, scope, hit.body->name);
    if (holds && object->is_bound_by_hit) {
        scope->bound[object->binding] = hit.body->name;
    }
    return holds;
}

static Value least_gap(const Node *node, Scope *scope) {
    BodyList from = selector_bodies(node->subject, scope);
    BodyList to = selector_bodies(node->object, scope);
    double least = NAN;
    for (size_t i = 0; i < from.count; i++) {
        for (size_t j = 0; j < to.count && !scope_is_exhausted(scope); j++, scope->work += QUERY_WORK) {
            Closest closest;
            if (world_closest(scope->world, &(Probe){.body = from.items[i]->body->name},
                              to.items[j]->body->name, &(BodyFilter){0},
                              isnan(least) ? INFINITY : (float)fmax(least, 0), &closest, NULL) &&
                closest.body) {
                least = fmin(least, closest.distance);
            }
        }
    }
    ARRAY_FREE(&from);
    ARRAY_FREE(&to);
    return value_of_number(least);
}

static Value touch_value(const Node *node, const Scope *scope) {
    const TouchImpact *impact = &scope->touch.impact;
    Detail detail = (Detail)(node->property - details);
    const BodyState *namesake = detail == DETAIL_SPEED ? world_find_body(scope->world, "touch") : NULL;
    if (namesake) {
        return value_of_number(vec3_length(namesake->velocity));
    }
    if (!scope->touch.is_known) {
        return nothing;
    }
    if (node->property->is_vector) {
        return value_of_vector(detail == DETAIL_POINT ? impact->point : impact->normal);
    }
    return value_of_number(detail == DETAIL_SPEED ? impact->speed : impact->impulse);
}

Value looking_value(const Node *node, Scope *scope) {
    switch (node->kind) {
    case NODE_CAST:
        return cast_value(node, scope);
    case NODE_HITS:
        return value_of_number(hits(node, scope));
    case NODE_GAP:
        return least_gap(node, scope);
    default:
        return touch_value(node, scope);
    }
}

void scope_take_touch(Scope *scope, const Event *event, const char *subject) {
    scope->touch = (KnownTouch){event->has_impact, .impact = event->impact};
    if (subject != event->a) {
        scope->touch.impact.normal = vec3_sub(vec3_make(0, 0, 0), event->impact.normal);
    }
}
