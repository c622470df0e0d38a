// A page of a world's bodies, searched and sorted on the server, for tables of any size.
#include <string.h>

#include "server/api/route_support.h"
#include "server/api/routes.h"
#include "sim/formats/documents.h"

enum {
    DEFAULT_PAGE = 100,
    LARGEST_PAGE = 10000
};

typedef enum SortKey {
    SORT_ID,
    SORT_NAME,
    SORT_MASS,
    SORT_SPEED,
    SORT_X,
    SORT_Y,
    SORT_Z,
    SORT_SLEEPING
} SortKey;

static const char *const sort_keys[] = {"id", "name", "mass", "speed", "x", "y", "z", "sleeping", NULL};
static const char *const directions[] = {"asc", "desc", NULL};

typedef struct BodyListing {
    const char *search;
    int64_t id, offset, limit;
    int sort, is_descending;
} BodyListing;

typedef struct Row {
    const BodyState *state;
    float key;
} Row;

typedef ARRAY(Row) Rows;

static bool is_found_in(const char *text, const char *search) {
    return strcasestr(text, search) || text_matches(text, search);
}

static bool is_listed(const Body *body, const BodyListing *listing) {
    if (listing->id != 0 && body->id != listing->id) {
        return false;
    }
    bool is_found = !listing->search || is_found_in(body->name, listing->search);
    for (size_t i = 0; i < body->tag_count && !is_found; i++) {
        is_found = is_found_in(body->tags[i], listing->search);
    }
    return is_found;
}

static float key_of(const BodyState *state, SortKey sort) {
    switch (sort) {
    case SORT_MASS:
        return state->body->properties.mass;
    case SORT_SPEED:
        return vec3_length(state->velocity);
    case SORT_X:
        return state->pose.position.x;
    case SORT_Y:
        return state->pose.position.y;
    case SORT_Z:
        return state->pose.position.z;
    case SORT_SLEEPING:
        return state->sleeping ? 1 : 0;
    default:
        return 0;
    }
}

static int compare_keys(const void *first, const void *second) {
    const Row *a = first, *b = second;
    if (a->key != b->key) {
        return a->key < b->key ? -1 : 1;
    }
    return (a->state->body->id > b->state->body->id) - (a->state->body->id < b->state->body->id);
}

// As people count: box2 comes before box10.
static int compare_names(const void *first, const void *second) {
    const Row *a = first, *b = second;
    return strverscmp(a->state->body->name, b->state->body->name);
}

static Rows find_rows(const Snapshot *snapshot, const BodyListing *listing) {
    Rows rows = {0};
    BodyCursor cursor = {0};
    for (const BodyState *state; (state = body_table_next(&snapshot->bodies, &cursor));) {
        if (is_listed(state->body, listing)) {
            ARRAY_PUSH(&rows, (Row){state, key_of(state, listing->sort)});
        }
    }
    if (listing->sort != SORT_ID && rows.count > 1) {
        qsort(rows.items, rows.count, sizeof(Row), listing->sort == SORT_NAME ? compare_names : compare_keys);
    }
    return rows;
}

static void write_row(JsonWriter *json, const BodyState *state) {
    const Body *body = state->body;
    jw_object(json, NULL);
    document_write_body(json, state);
    jw_string(json, "motion", motion_name(body->properties.motion));
    jw_string(json, "shape_type", body->shape ? shape_type_name(body->shape->type) : NULL);
    jw_strings(json, "tags", body->tags, body->tag_count);
    jw_end(json);
}

static void reply_with_page(HttpRequest *request, const SnapshotAnswer *answer, void *context) {
    const BodyListing *listing = context;
    Rows rows = find_rows(answer->snapshot, listing);
    JsonReply reply;
    JsonWriter *json = json_reply_begin_at(&reply, request, answer);
    jw_int(json, "total", (int64_t)rows.count);
    jw_int(json, "offset", listing->offset);
    jw_int(json, "limit", listing->limit);
    jw_array(json, "bodies");
    size_t end = MIN(rows.count, (size_t)(listing->offset + listing->limit));
    for (size_t i = (size_t)listing->offset; i < end; i++) {
        write_row(json, rows.items[listing->is_descending ? rows.count - 1 - i : i].state);
    }
    jw_end(json);
    ARRAY_FREE(&rows);
    json_reply_send(&reply, request, 200);
}

static bool read_listing(HttpRequest *request, BodyListing *listing, Error *error) {
    *listing = (BodyListing){.search = http_query(request, "search"), .limit = DEFAULT_PAGE};
    return http_query_int(request, "id", 1, UINT32_MAX, &listing->id, error) &&
           http_query_int(request, "offset", 0, INT32_MAX, &listing->offset, error) &&
           http_query_int(request, "limit", 0, LARGEST_PAGE, &listing->limit, error) &&
           http_query_choice(request, "sort", sort_keys, &listing->sort, error) &&
           http_query_choice(request, "order", directions, &listing->is_descending, error);
}

static void get_bodies(HttpRequest *request, void *app) {
    SnapshotQuery query = {.on_worker = true};
    HostedWorld *world = route_world(request, app);
    if (!world || !route_moment(request, &query.moment)) {
        return;
    }
    BodyListing *listing = arena_allocate(http_arena(request), 1, sizeof *listing);
    Error error;
    if (read_listing(request, listing, &error) || route_fail(request, &error)) {
        route_read(request, world, query, reply_with_page, listing);
    }
}

static const HttpParameter listing_parameters[] = {
    {"search", HTTP_STRING,
     "Part of a name or a tag, in any letter case; or a whole one, in which * and ? are wild"},
    {"id", HTTP_INTEGER, "Only the body with this id"},
    {"sort", HTTP_STRING, "id (the default), name, mass, speed, x, y, z or sleeping"},
    {"order", HTTP_STRING, "asc (the default) or desc"},
    {"offset", HTTP_INTEGER, "How many bodies to pass over (0)"},
    {"limit", HTTP_INTEGER, "How many to give (100), up to 10000"},
    TICK_PARAMETER,
    RUN_PARAMETER,
    {0},
};

const HttpRoute body_list_routes[] = {
    {HTTP_GET, WORLD_ROUTE("/bodies"), get_bodies, "A page of bodies, searched and sorted",
     .parameters = listing_parameters},
    {0},
};
