// The names in a world that could finish a word of the console.
#include <string.h>

#include "server/api/route_support.h"
#include "server/api/routes.h"
#include "sim/features/rules/expression.h"
#include "sim/world/readings.h"

enum {
    MOST_OF_A_KIND = 30
};

typedef struct Completions {
    JsonWriter *json;
    const char *word;
    const char *kind;
    TextList offered; // of this kind
} Completions;

static void begin_kind(Completions *completions, const char *kind) {
    text_list_free(&completions->offered);
    completions->kind = kind;
}

// Offers `lead` followed by `name`.
static void offer(Completions *completions, const char *lead, const char *name) {
    size_t lead_size = strlen(lead), count = completions->offered.count;
    if (count >= MOST_OF_A_KIND || !text_starts_with(completions->word, lead) ||
        !text_starts_with(name, completions->word + lead_size)) {
        return;
    }
    text_list_add_once(&completions->offered, "%s%s", lead, name);
    if (completions->offered.count > count) {
        jw_object(completions->json, NULL);
        jw_string(completions->json, "name", completions->offered.items[count]);
        jw_string(completions->json, "kind", completions->kind);
        jw_end(completions->json);
    }
}

static void offer_bodies_and_tags(Completions *completions, const Snapshot *snapshot) {
    bool wants_tags = completions->word[0] == '#';
    begin_kind(completions, wants_tags ? "tag" : "body");
    BodyCursor cursor = {0};
    for (const BodyState *state; (state = body_table_next(&snapshot->bodies, &cursor));) {
        for (size_t i = 0; wants_tags && i < state->body->tag_count; i++) {
            offer(completions, "#", state->body->tags[i]);
        }
        if (!wants_tags) {
            offer(completions, "", state->body->name);
        }
    }
}

static void offer_sensors_and_actuators(Completions *completions, const Readings *readings) {
    begin_kind(completions, "sensor");
    for (size_t i = 0; i < readings->sensors.count; i++) {
        offer(completions, "", readings->sensors.items[i].sensor->name);
    }
    begin_kind(completions, "actuator");
    for (size_t i = 0; i < readings->actuators.count; i++) {
        offer(completions, "", readings->actuators.items[i].actuator->name);
    }
}

static void offer_properties(Completions *completions, const Snapshot *snapshot, const Readings *readings) {
    const char *word = completions->word, *dot = strrchr(word, '.');
    if (!dot) {
        return;
    }
    char *owner = text_format("%.*s", (int)(dot - word), word), *lead = text_format("%s.", owner);
    bool is_joint = snapshot_find_joint(snapshot, owner) != NULL;
    bool is_sensor = readings_find_sensor(readings, owner) != NULL;
    bool is_body = snapshot_find_body(snapshot, owner) || owner[0] == '#' ||
                   text_is_one_of(owner, (const char *const[]){"it", "other", NULL});
    begin_kind(completions, "property");
    for (const Property *property = property_table; property->name; property++) {
        if ((is_body && property->of_body) || (is_sensor && property->of_sensor) ||
            (is_joint && (property->of_joint || property->vector_of_joint))) {
            offer(completions, lead, property->name);
        }
    }
    free(lead);
    free(owner);
}

static void reply_with_completions(HttpRequest *request, const SnapshotAnswer *answer, void *context) {
    (void)context;
    const Snapshot *snapshot = answer->snapshot;
    const char *word = http_query(request, "word");
    JsonReply reply;
    Completions completions = {json_reply_begin_at(&reply, request, answer), word ? word : ""};
    jw_array(completions.json, "completions");
    offer_bodies_and_tags(&completions, snapshot);
    begin_kind(&completions, "joint");
    for (size_t i = 0; i < snapshot->joint_count; i++) {
        offer(&completions, "", snapshot->joints[i].joint->name);
    }
    begin_kind(&completions, "variable");
    for (size_t i = 0; i < snapshot->variable_count; i++) {
        offer(&completions, "", snapshot->variables[i].name);
    }
    Readings readings = snapshot_readings(snapshot);
    offer_sensors_and_actuators(&completions, &readings);
    offer_properties(&completions, snapshot, &readings);
    readings_free(&readings);
    text_list_free(&completions.offered);
    jw_end(completions.json);
    json_reply_send(&reply, request, 200);
}

static void get_completions(HttpRequest *request, void *app) {
    SnapshotQuery query = {.on_worker = true};
    HostedWorld *world = route_world(request, app);
    if (world && route_moment(request, &query.moment)) {
        route_read(request, world, query, reply_with_completions, NULL);
    }
}

static const HttpParameter completion_parameters[] = {
    {"word", HTTP_STRING, "The start of a name, a #tag or a NAME.property"},
    TICK_PARAMETER,
    RUN_PARAMETER,
    {0}};

const HttpRoute completion_routes[] = {
    {HTTP_GET, WORLD_ROUTE("/completions"), get_completions,
     "The bodies, joints, sensors, actuators, variables, tags and properties that start with a word",
     .parameters = completion_parameters},
    {0},
};
