// The console's words that only look. Their output is for people; programs have the JSON routes.
#include "sim/features/rules/console_words.h"
#include "sim/features/rules/rules.h"
#include "sim/formats/documents.h"

// As briefly as a float32 if it is one, since most come from bodies.
static void put_number(Buffer *out, double number) {
    bool is_float = fabs(number) < 1e30 && (double)(float)number == number;
    buffer_append_text(out, is_float ? text_from_float((float)number).text : text_from_double(number).text);
}

static bool is_condition(const Node *node) {
    return node->kind == NODE_CALL ? strchr("<>=!", node->function->name[0]) != NULL
                                   : node->kind >= NODE_RELATION && node->kind != NODE_COUNT;
}

bool console_print(Console *console) {
    const Node *node = parse_expression(&console->parser);
    if (!node || !console_check_names(console)) {
        return false;
    }
    Buffer *out = &console->line->output;
    Value value = expression_value(node, &console->scope);
    if (is_condition(node)) {
        buffer_append_text(out, value.x != 0 ? "true" : "false");
        return true;
    }
    const double parts[] = {value.x, value.y, value.z};
    for (int i = 0; i < (value.is_vector ? 3 : 1); i++) {
        buffer_append_text(out, i > 0 ? " " : "");
        put_number(out, parts[i]);
    }
    return true;
}

// Everything, if the line ends.
static const Selector *read_selector(Console *console, unsigned kinds) {
    static const Selector everything = {SELECT_PATTERN, "*", NO_BINDING};
    const Selector *selector =
        scan_is_at_end(&console->parser.scanner) ? &everything : parse_selector(&console->parser, kinds);
    return selector && console_check_names(console) ? selector : NULL;
}

bool console_show(Console *console) {
    const Selector *selector = parse_selector(&console->parser, MENTION_BODY);
    if (!selector || !console_check_names(console)) {
        return false;
    }
    const BodyState *state = selector_body(selector, &console->scope);
    if (!state) {
        return scan_fail(&console->parser.scanner, console->parser.scanner.at, "there is no such body");
    }
    const Snapshot *snapshot = world_snapshot(console->scope.world, 0);
    JsonWriter json = {.out = &console->line->output, .indented_levels = 1};
    jw_object(&json, NULL);
    document_write_body_details(&json, snapshot, state);
    jw_end(&json);
    snapshot_release(snapshot);
    return true;
}

typedef struct Listing {
    Buffer *out;
    size_t count;
} Listing;

static PRINTF_LIKE(2) void add_row(Listing *listing, const char *format, ...) {
    if (listing->count++ < CONSOLE_MOST_ROWS) {
        buffer_append_text(listing->out, listing->count > 1 ? "\n" : "");
        va_list arguments;
        va_start(arguments, format);
        buffer_vprintf(listing->out, format, arguments);
        va_end(arguments);
    }
}

static bool end_listing(const Listing *listing) {
    if (listing->count == 0) {
        buffer_append_text(listing->out, "none");
    } else if (listing->count > CONSOLE_MOST_ROWS) {
        buffer_printf(listing->out, "\nand %zu more", listing->count - CONSOLE_MOST_ROWS);
    }
    return true;
}

bool console_list_bodies(Console *console) {
    const Selector *selector = read_selector(console, MENTION_BODY);
    if (!selector) {
        return false;
    }
    Listing listing = {&console->line->output};
    BodyList bodies = selector_bodies(selector, &console->scope);
    for (size_t i = 0; i < bodies.count; i++) {
        const BodyState *state = bodies.items[i];
        Vec3 at = state->pose.position;
        add_row(&listing, "%-20s %-9s at %9.3f %9.3f %9.3f  speed %.3f", state->body->name,
                state->sleeping ? "asleep" : motion_name(state->body->properties.motion), at.x, at.y, at.z,
                vec3_length(state->velocity));
    }
    ARRAY_FREE(&bodies);
    return end_listing(&listing);
}

bool console_list_joints(Console *console) {
    const Selector *selector = read_selector(console, MENTION_JOINT);
    Listing listing = {&console->line->output};
    for (size_t i = 0; selector && i < console->scope.world->joints.count; i++) {
        const JointState *state = &console->scope.world->joints.items[i];
        if (selector_matches(selector, &console->scope, state->joint->name)) {
            add_row(&listing, "%-20s %-10s position %9.4f  velocity %9.4f  motor %s", state->joint->name,
                    state->broken ? "broken" : state->joint->type_name, state->position, state->velocity,
                    motor_mode_name(state->motor.mode));
        }
    }
    return selector && end_listing(&listing);
}

typedef struct ContactListing {
    Listing listing;
    const Selector *selector;
    const Scope *scope;
} ContactListing;

static void add_contact(void *context, const Contact *contact) {
    ContactListing *contacts = context;
    const BodyState *a = world_body(contacts->scope->world, contact->a);
    const BodyState *b = world_body(contacts->scope->world, contact->b);
    if (a && b &&
        (selector_matches(contacts->selector, contacts->scope, a->body->name) ||
         selector_matches(contacts->selector, contacts->scope, b->body->name))) {
        add_row(&contacts->listing, "%-16s %-16s at %9.3f %9.3f %9.3f  impulse %.4g", a->body->name,
                b->body->name, contact->point.x, contact->point.y, contact->point.z, contact->impulse);
    }
}

bool console_list_contacts(Console *console) {
    ContactListing contacts = {
        {&console->line->output}, read_selector(console, MENTION_BODY), &console->scope};
    if (contacts.selector) {
        world_contacts(console->scope.world, add_contact, &contacts);
    }
    return contacts.selector && end_listing(&contacts.listing);
}

bool console_list_variables(Console *console) {
    const Values *variables = &console->scope.world->variables;
    Listing listing = {&console->line->output};
    for (size_t i = 0; i < variables->count; i++) {
        add_row(&listing, "%s = %s", variables->items[i].name,
                text_from_double(variables->items[i].value).text);
    }
    return end_listing(&listing);
}

bool console_list_events(Console *console) {
    Listing listing = {&console->line->output};
    for (size_t i = 0; i < console->scope.world->events.count; i++) {
        const Event *event = &console->scope.world->events.items[i];
        if (event->has_impact) {
            add_row(&listing, "%-8s %s  %s  speed %.4g  impulse %.4g", event_type_name(event->type), event->a,
                    event->b, event->impact.speed, event->impact.impulse);
            continue;
        }
        const char *more = event->b ? event->b : event->detail;
        add_row(&listing, "%-8s %s%s%s", event_type_name(event->type), event->a, more ? "  " : "",
                more ? more : "");
    }
    return end_listing(&listing);
}

bool console_list_rules(Console *console) {
    const char *text = rules_text(console->scope.world);
    buffer_append(&console->line->output, text, strlen(text) - text_ends_with(text, "\n"));
    return text[0] || end_listing(&(Listing){&console->line->output});
}
