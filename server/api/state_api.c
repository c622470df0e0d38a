// The routes that read one moment of a world: its state, a body, its joints, its contacts and its scene.
#include <inttypes.h>

#include "server/api/joint_facts.h"
#include "server/api/route_support.h"
#include "server/api/routes.h"
#include "sim/features/animation/clips_document.h"
#include "sim/formats/documents.h"
#include "sim/formats/embedded_assets.h"
#include "sim/formats/scene_export.h"

static void read_moment(HttpRequest *request, App *app, SnapshotQuery query, SnapshotHandler *handler) {
    query.on_worker = true;
    HostedWorld *world = route_world(request, app);
    if (world && route_moment(request, &query.moment)) {
        route_read(request, world, query, handler, world);
    }
}

static void reply_with_document(const StateDocument *document, const Error *error, void *request) {
    if (error) {
        http_reply_error(request, error);
        return;
    }
    route_add_moment_headers(request, document->run, document->tick);
    http_reply_shared(request, HTTP_JSON, document->text);
}

static void reply_with_state(HttpRequest *request, const SnapshotAnswer *answer, void *world) {
    (void)world;
    JsonReply reply;
    JsonWriter *json = json_reply_begin(&reply);
    document_write_run(json, answer->run, answer->exact);
    document_write_state(json, answer->snapshot);
    route_add_moment_headers(request, answer->run, answer->snapshot->tick);
    json_reply_send(&reply, request, 200);
}

static void get_state(HttpRequest *request, void *app) {
    if (http_query(request, "tick") || http_query(request, "run")) {
        read_moment(request, app, (SnapshotQuery){0}, reply_with_state);
        return;
    }
    HostedWorld *world = route_world(request, app);
    if (world) {
        hosted_world_state_document(world, true, reply_with_document, request);
    }
}

static void reply_without_body(HttpRequest *request, const Snapshot *snapshot, const char *name) {
    Suggestion suggestion = {.word = name};
    BodyCursor cursor = {0};
    for (const BodyState *state; (state = body_table_next(&snapshot->bodies, &cursor));) {
        suggestion_offer(&suggestion, state->body->name);
    }
    Error error;
    suggestion_fail(&suggestion, ERROR_NOT_FOUND, "body", &error);
    error_prefix(&error, "tick %" PRId64, snapshot->tick);
    http_reply_error(request, &error);
}

static void reply_with_body(HttpRequest *request, const SnapshotAnswer *answer, void *world) {
    (void)world;
    const char *name = http_path_value(request, "name");
    const BodyState *state = snapshot_find_body(answer->snapshot, name);
    if (!state) {
        reply_without_body(request, answer->snapshot, name);
        return;
    }
    JsonReply reply;
    JsonWriter *json = json_reply_begin_at(&reply, request, answer);
    document_write_body_details(json, answer->snapshot, state);
    document_write_clips(json, answer->snapshot, state->body);
    json_reply_send(&reply, request, 200);
}

static void get_body(HttpRequest *request, void *app) {
    bool with_contacts = true;
    Error error;
    if (http_query_bool(request, "contacts", &with_contacts, &error) || route_fail(request, &error)) {
        SnapshotQuery query = {.flags = with_contacts ? SNAPSHOT_CONTACTS : 0,
                               .around = http_path_value(request, "name")};
        read_moment(request, app, query, reply_with_body);
    }
}

static NameFilter filter_from_query(HttpRequest *request, const char **pattern) {
    *pattern = http_query(request, "only");
    return (NameFilter){pattern, *pattern ? 1 : 0};
}

static void reply_with_joints(HttpRequest *request, const SnapshotAnswer *answer, void *world) {
    (void)world;
    const Snapshot *snapshot = answer->snapshot;
    const char *pattern;
    NameFilter filter = filter_from_query(request, &pattern);
    JsonReply reply;
    JsonWriter *json = json_reply_begin_at(&reply, request, answer);
    jw_array(json, "joints");
    for (size_t i = 0; i < snapshot->joint_count; i++) {
        if (name_filter_keeps(&filter, snapshot->joints[i].joint->name)) {
            joint_facts_write(json, snapshot, &snapshot->joints[i]);
        }
    }
    jw_end(json);
    json_reply_send(&reply, request, 200);
}

static void get_joints(HttpRequest *request, void *app) {
    read_moment(request, app, (SnapshotQuery){0}, reply_with_joints);
}

static void reply_with_contacts(HttpRequest *request, const SnapshotAnswer *answer, void *world) {
    (void)world;
    const char *pattern;
    NameFilter filter = filter_from_query(request, &pattern);
    JsonReply reply;
    document_write_contacts(json_reply_begin_at(&reply, request, answer), answer->snapshot, &filter);
    json_reply_send(&reply, request, 200);
}

static void get_contacts(HttpRequest *request, void *app) {
    read_moment(request, app, (SnapshotQuery){.flags = SNAPSHOT_CONTACTS}, reply_with_contacts);
}

static void reply_with_readings(HttpRequest *request, const SnapshotAnswer *answer, void *world) {
    (void)world;
    const char *pattern;
    NameFilter filter = filter_from_query(request, &pattern);
    JsonReply reply;
    JsonWriter *json = json_reply_begin_at(&reply, request, answer);
    document_write_sensors(json, answer->snapshot, &filter);
    document_write_actuators(json, answer->snapshot, &filter);
    document_write_tendons(json, answer->snapshot, &filter);
    List presets = answer->snapshot->scene->presets;
    jw_array(json, "presets");
    for (size_t i = 0; i < presets.count; i++) {
        jw_string(json, NULL, ((const Preset *)presets.items)[i].name);
    }
    jw_end(json);
    json_reply_send(&reply, request, 200);
}

static void get_readings(HttpRequest *request, void *app) {
    read_moment(request, app, (SnapshotQuery){0}, reply_with_readings);
}

static void reply_with_scene(HttpRequest *request, const SnapshotAnswer *answer, void *world) {
    bool is_pinned = false, is_embedded = false, is_download = false;
    Error error;
    if (!http_query_bool(request, "pinned", &is_pinned, &error) ||
        !http_query_bool(request, "embed", &is_embedded, &error) ||
        !http_query_bool(request, "download", &is_download, &error)) {
        http_reply_error(request, &error);
        return;
    }
    json_t *scene = export_scene_if_it_fits(answer->snapshot, &error);
    if (!scene || (is_embedded && !embedded_assets_add(scene, answer->snapshot->scene->library, &error))) {
        json_decref(scene);
        http_reply_error(request, &error);
        return;
    }
    if (!is_pinned && !is_embedded) {
        asset_strip_pins(scene);
    }
    Buffer text = {0};
    JsonWriter json = {.out = &text, .indented_levels = 2, .may_give_up = true};
    jw_tree(&json, NULL, scene);
    json_decref(scene);
    if (json.has_given_up) {
        route_fail_for_reply_size(request);
        return;
    }
    buffer_append_char(&text, '\n');
    if (is_download) {
        char *name = text_format("%s-%" PRId64 ".json", hosted_world_name(world), answer->snapshot->tick);
        http_add_download_name(request, name);
        free(name);
    }
    route_add_moment_headers(request, answer->run, answer->snapshot->tick);
    http_reply_json(request, &text);
}

static void get_scene(HttpRequest *request, void *app) {
    read_moment(request, app, (SnapshotQuery){.flags = SNAPSHOT_SCENE_KEYS}, reply_with_scene);
}

static const HttpParameter state_parameters[] = {TICK_PARAMETER, RUN_PARAMETER, {0}};
static const HttpParameter body_parameters[] = {
    TICK_PARAMETER,
    RUN_PARAMETER,
    {"contacts", HTTP_BOOLEAN, "0 leaves them out, which is quicker for a past tick"},
    {0}};
static const HttpParameter filtered_parameters[] = {
    TICK_PARAMETER, RUN_PARAMETER, {"only", HTTP_STRING, "A name, in which * and ? are wild"}, {0}};
static const HttpParameter scene_parameters[] = {
    TICK_PARAMETER,
    RUN_PARAMETER,
    {"pinned", HTTP_BOOLEAN, "Name assets by their content, for this server alone, and not by their paths"},
    {"embed", HTTP_BOOLEAN, "Put the assets in it, so that it opens anywhere with no other file"},
    {"download", HTTP_BOOLEAN, "Have a browser save it as a file"},
    {0},
};

const HttpRoute state_routes[] = {
    {HTTP_GET, WORLD_ROUTE("/state"), get_state, "Every body and joint", .parameters = state_parameters},
    {HTTP_GET, WORLD_ROUTE("/bodies/{name}"), get_body, "All about one body", .parameters = body_parameters},
    {HTTP_GET, WORLD_ROUTE("/joints"), get_joints, "The joints, with their limits and motors",
     .parameters = filtered_parameters},
    {HTTP_GET, WORLD_ROUTE("/contacts"), get_contacts, "The contact points, with their impulses",
     .parameters = filtered_parameters},
    {HTTP_GET, WORLD_ROUTE("/readings"), get_readings, "The sensors, actuators and tendons",
     .parameters = filtered_parameters},
    {HTTP_GET, WORLD_ROUTE("/scene"), get_scene, "The world as a scene to edit",
     .parameters = scene_parameters},
    {0},
};
