// A comparison in words and as JSON.
#include <inttypes.h>
#include <string.h>

#include "replay/diff/comparison.h"

static void describe_parting(const Comparison *comparison, const char *const labels[2], TextList *lines) {
    int64_t tick = comparison->first_tick;
    if (comparison->divergence == DIVERGENCE_HIDDEN) {
        text_list_add(lines,
                      "first difference at tick %" PRId64
                      ", outside the bodies: in a setting, a held force or "
                      "input, a timer, the random state or a contact cache",
                      tick);
    } else if (comparison->divergence == DIVERGENCE_NOT_STORED) {
        text_list_add(lines, "first difference at tick %" PRId64 ", whose poses were not stored", tick);
    }
    const Difference *difference = &comparison->difference;
    if (difference->kind) {
        text_list_add(lines, "%s at tick %" PRId64 ": %s \"%s\", %s",
                      comparison->divergence == DIVERGENCE_IN_STATE ? "first difference" : "it first shows",
                      comparison->difference_tick, difference->kind, difference->name, difference->field);
        int width = (int)MAX(strlen(labels[0]), strlen(labels[1]));
        for (int side = 0; side < 2; side++) {
            text_list_add(lines, "  %-*s  %.400s", width, labels[side], difference->values[side]);
        }
    }
}

static void describe_contacts(const ContactList *contacts, const char *label, TextList *lines) {
    Buffer text = {0};
    for (size_t i = 0, end = 0; i < contacts->count; i = end) {
        const char *other = contacts->items[i].other;
        double impulse = 0;
        for (end = i; end < contacts->count && text_equal(contacts->items[end].other, other); end++) {
            impulse += contacts->items[end].contact.impulse;
        }
        buffer_printf(&text, "%s\"%s\" (%zu point%s, %.4g N s)", i > 0 ? ", " : "", other, end - i,
                      end - i == 1 ? "" : "s", impulse);
    }
    text_list_add(lines, "its contacts in %s: %s", label, text.size > 0 ? text.data : "none");
    buffer_free(&text);
}

static void describe_causes(const Comparison *comparison, const char *const labels[2], TextList *lines) {
    const Causes *causes = &comparison->causes;
    causes_describe(causes, labels, lines);
    if (comparison->has_capture) {
        text_list_add(
            lines, "a capture cannot be simulated, so no cause can be tried, and one may lie in its program");
    } else if (causes->list.count == 0) {
        text_list_add(lines,
                      "no cause lies in the scene, assets, engine or commands, so a recording was altered "
                      "or the engine has a fault");
    }
}

static void describe_drift(const Comparison *comparison, TextList *lines) {
    const Milestone *visible = &comparison->visible, *worst = &comparison->worst;
    if (comparison->ticks_compared == 0) {
        text_list_add(lines, "the error cannot be measured: no later pose was stored");
    } else if (comparison->most_pairs == 0) {
        text_list_add(lines, "the error cannot be measured: no body%s is in both runs",
                      comparison->has_filter ? " that counts" : "");
    } else if (worst->tick < 0 && comparison->worst_turn.tick < 0) {
        text_list_add(lines, "the bodies that %s move exactly alike",
                      comparison->has_filter ? "count" : "both runs have");
    } else if (visible->tick < 0) {
        text_list_add(lines, "the error never passes 1 mm: it is at most %.3g m and %.3g rad",
                      worst->position, comparison->worst_turn.rotation);
    } else {
        text_list_add(lines,
                      "the error passes 1 mm at tick %" PRId64
                      " (\"%s\"), and peaks at %.3g m at tick %" PRId64 " (\"%s\")",
                      visible->tick, visible->body, worst->position, worst->tick, worst->body);
    }
}

void comparison_summarize(const Comparison *comparison, const char *const labels[2], TextList *lines) {
    const int64_t *ticks = comparison->last_ticks;
    if (comparison->divergence == DIVERGENCE_NONE || comparison->divergence == DIVERGENCE_IN_LENGTH) {
        text_list_add(lines, "equal through tick %" PRId64, MIN(ticks[0], ticks[1]));
    } else {
        describe_causes(comparison, labels, lines);
        roster_describe(&comparison->roster, labels, lines);
        describe_drift(comparison, lines);
    }
    if (ticks[0] != ticks[1]) {
        text_list_add(lines, "%s ends at tick %" PRId64 " and %s at tick %" PRId64, labels[0], ticks[0],
                      labels[1], ticks[1]);
    }
}

void comparison_describe(const Comparison *comparison, const char *const labels[2], TextList *lines) {
    comparison_summarize(comparison, labels, lines);
    describe_parting(comparison, labels, lines);
    for (int side = 0; side < 2; side++) {
        if (comparison->has_contacts[side]) {
            describe_contacts(&comparison->contacts[side], labels[side], lines);
        }
    }
}

static void write_contacts(JsonWriter *writer, const Comparison *comparison) {
    jw_object(writer, "contacts");
    for (int side = 0; side < 2; side++) {
        const char *key = side ? "b" : "a";
        if (!comparison->has_contacts[side]) {
            jw_null(writer, key);
            continue;
        }
        jw_array(writer, key);
        for (size_t i = 0; i < comparison->contacts[side].count; i++) {
            const NamedContact *named = &comparison->contacts[side].items[i];
            jw_object(writer, NULL);
            jw_string(writer, "with", named->other);
            jw_floats(writer, "point", &named->contact.point.x, 3);
            jw_floats(writer, "normal", &named->contact.normal.x, 3);
            jw_float(writer, "distance", named->contact.distance);
            jw_float(writer, "impulse", named->contact.impulse);
            jw_end(writer);
        }
        jw_end(writer);
    }
    jw_end(writer);
}

static void write_difference(JsonWriter *writer, const char *key, const Comparison *comparison) {
    const Difference *difference = &comparison->difference;
    bool is_body = text_equal(difference->kind, "body");
    jw_object(writer, key);
    jw_int(writer, "tick", comparison->difference_tick);
    jw_string(writer, "where", difference->kind);
    jw_string(writer, "body", is_body ? difference->name : NULL);
    jw_string(writer, "name", difference->name);
    jw_string(writer, "field", difference->field);
    jw_raw(writer, "a", difference->values[0], strlen(difference->values[0]));
    jw_raw(writer, "b", difference->values[1], strlen(difference->values[1]));
    if (is_body) {
        write_contacts(writer, comparison);
    }
    jw_end(writer);
}

static void write_unseen_parting(JsonWriter *writer, const Comparison *comparison) {
    static const char *const places[] = {[DIVERGENCE_HIDDEN] = "outside the bodies",
                                         [DIVERGENCE_NOT_STORED] = "not stored",
                                         [DIVERGENCE_IN_LENGTH] = "length"};
    jw_object(writer, "first");
    jw_int(writer, "tick", comparison->first_tick);
    jw_string(writer, "where", places[comparison->divergence]);
    jw_null(writer, "body");
    jw_null(writer, "field");
    jw_null(writer, "a");
    jw_null(writer, "b");
    jw_end(writer);
    if (comparison->difference.kind) {
        write_difference(writer, "first_shown", comparison);
    }
}

static void write_milestone(JsonWriter *writer, const char *key, const Milestone *milestone) {
    if (milestone->tick < 0) {
        jw_null(writer, key);
        return;
    }
    jw_object(writer, key);
    jw_int(writer, "tick", milestone->tick);
    jw_string(writer, "body", milestone->body);
    jw_float(writer, "error", (float)milestone->position);
    jw_end(writer);
}

void comparison_write(JsonWriter *writer, const Comparison *comparison) {
    jw_bool(writer, "equal", comparison->divergence == DIVERGENCE_NONE);
    if (comparison->divergence == DIVERGENCE_NONE) {
        jw_null(writer, "first");
    } else if (comparison->divergence == DIVERGENCE_IN_STATE) {
        write_difference(writer, "first", comparison);
    } else {
        write_unseen_parting(writer, comparison);
    }
    causes_write(writer, &comparison->causes);
    roster_write(writer, &comparison->roster);
    write_milestone(writer, "passes_1mm", &comparison->visible);
    write_milestone(writer, "worst", &comparison->worst);
    jw_float(writer, "worst_rotation", (float)comparison->worst_turn.rotation);
    jw_int(writer, "ticks_compared", comparison->ticks_compared);
    jw_array(writer, "last_ticks");
    jw_int(writer, NULL, comparison->last_ticks[0]);
    jw_int(writer, NULL, comparison->last_ticks[1]);
    jw_end(writer);
}
