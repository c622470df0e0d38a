// A robot's kinematics and dynamics, now or at any tick.
#include "server/api/routes.h"
#include "server/api/world_question.h"
#include "sim/formats/kinematics_json.h"

typedef struct Kinematics {
    WorldQuestion asking;
    const KinematicsQuestion *question;
    KinematicsRequest request;
} Kinematics;

static bool answer(const WorldQuestion *asking, const World *world, JsonWriter *json, Error *error) {
    const Kinematics *kinematics = (const Kinematics *)asking;
    return kinematics_answer(world, kinematics->question, &kinematics->request, json, error);
}

static bool read_request(JsonReader *reader, json_t *object, Kinematics *kinematics,
                         const KinematicsQuestion *question) {
    kinematics->asking.answer = answer;
    kinematics->asking.is_slow = question == &inverse_kinematics_question;
    kinematics->question = question;
    return json_read_part(reader, &question->schema, object, &kinematics->request);
}

static void ask(HttpRequest *request, App *app, const Schema *schema) {
    Kinematics *kinematics = arena_allocate(http_arena(request), 1, sizeof *kinematics);
    HostedWorld *world = route_world(request, app);
    if (world && route_body(request, schema, kinematics)) {
        route_ask_world(request, app, world, &kinematics->asking);
    }
}

static const Field moment_fields[] = {
    MOMENT_FIELDS(offsetof(Kinematics, asking.moment), "Which tick; the world now by default"),
    {0},
};
static const Kinematics defaults = {.asking.moment.tick = TICK_NOW};
static const HttpParameter moment_parameters[] = {TICK_PARAMETER, RUN_PARAMETER, {0}};

// Defines NAME_schema and post_NAME, for NAME_question.
#define HANDLER(name)                                                                                        \
    static bool finish_##name(JsonReader *reader, json_t *object, void *target) {                            \
        return read_request(reader, object, target, &name##_question);                                       \
    }                                                                                                        \
    static const Schema name##_schema = {                                                                    \
        #name "_request", moment_fields, sizeof(Kinematics),                                                 \
        &defaults,        finish_##name, (const Schema *const[]){&name##_question.schema, NULL}};            \
    static void read_##name(HttpRequest *request, void *app) {                                               \
        ask(request, app, &name##_schema);                                                                   \
    }                                                                                                        \
    static void post_##name(HttpRequest *request, void *app) {                                               \
        route_defer_if_large(request, app, read_##name);                                                     \
    }

HANDLER(forward_kinematics)
HANDLER(inverse_kinematics)
HANDLER(jacobian)
HANDLER(mass_matrix)
HANDLER(inverse_dynamics)
HANDLER(gravity)

#define ROUTE(path, name, help, request)                                                                     \
    {                                                                                                        \
        HTTP_POST, WORLD_ROUTE("/kinematics/" path), post_##name, help,                                      \
            .parameters = moment_parameters, .body = &name##_schema, .example = request,                     \
            .changes_nothing = true                                                                          \
    }

const HttpRoute kinematics_routes[] = {
    ROUTE("forward", forward_kinematics, "The poses of a robot's links, for any joint positions", "{}"),
    ROUTE("inverse", inverse_kinematics, "Joint positions, within limits, that take links to poses",
          "{\"link\": \"arm/tool\", \"position\": [0.4, 0, 0.5]}"),
    ROUTE("jacobian", jacobian, "How a point of a link moves with each coordinate",
          "{\"link\": \"arm/tool\"}"),
    ROUTE("mass_matrix", mass_matrix, "A robot's inertia in its coordinates", "{}"),
    ROUTE("inverse_dynamics", inverse_dynamics, "The efforts that give accelerations", "{}"),
    ROUTE("gravity", gravity, "The efforts that hold a robot against gravity", "{}"),
    {0},
};
