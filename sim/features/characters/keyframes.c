#include "sim/features/characters/keyframes.h"

#include "sim/features/characters/track.h"
#include "sim/formats/scene_body.h"

enum {
    MOST_KEYS = 4096
};

#define SECONDS_RANGE BETWEEN(0, 1e7)

typedef ARRAY(Track) Tracks;

// A key as it was written: what it leaves out stays as it was at the key before.
typedef struct GivenKey {
    Keyframe key;
    bool moves, turns;
} GivenKey;

typedef struct Animate {
    Command command;
    const char *body;
    List keys; // of GivenKey
    Repeat repeat;
    Ease ease;
    float from;

    // Only for `move`.
    GivenKey goal;
    bool has_by;
    Vec3 by;
} Animate;

static void stop_track(World *world, void *state, uint32_t body) {
    (void)world;
    Tracks *tracks = state;
    for (size_t i = 0; i < tracks->count; i++) {
        if (tracks->items[i].body == body) {
            free(tracks->items[i].keys);
            ARRAY_REMOVE(tracks, i);
            return;
        }
    }
}

static Body kinematic_draft(const Body *body) {
    Body draft = body_draft(body);
    draft.given.motion = MOTION_KINEMATIC;
    return draft;
}

// Without a key at time 0, the track starts from where the body is.
static void start_track(World *world, Tracks *tracks, const Body *body, const Animate *animate, List keys) {
    world_replace_body(world, body);
    stop_track(world, tracks, body->id);
    Track track = {body->id, 0, animate->repeat, animate->ease, NEW_ARRAY(Keyframe, keys.count + 1), 1};
    track.keys[0].pose = physics_body_state(world->physics, body->id).pose;
    for (const GivenKey *given = keys.items; keys.count > 0; given++, keys.count--) {
        Keyframe key = {given->key.time, track.keys[track.key_count - 1].pose};
        key.pose.position = given->moves ? given->key.pose.position : key.pose.position;
        key.pose.rotation = given->turns ? given->key.pose.rotation : key.pose.rotation;
        track.key_count += key.time > 0;
        track.keys[track.key_count - 1] = key;
    }
    double rate = world->scene->settings.rate;
    track.ticks = (int64_t)round(animate->from * rate);
    if (track.ticks > 0 || ((const GivenKey *)keys.items)->key.time == 0) {
        physics_set_pose(world->physics, body->id, track_pose(&track, (double)track.ticks / rate));
    }
    ARRAY_PUSH(tracks, track);
}

static bool check_animate(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    const Body *body = plan_find_body(plan, ((const Animate *)command)->body, error);
    if (!body) {
        return false;
    }
    if (body->robot) {
        return error_set(error, ERROR_INVALID, "\"%s\" is a link, which its joints move; use motor",
                         body->name);
    }
    if (body->properties.motion == MOTION_DYNAMIC) {
        return error_set(
            error, ERROR_INVALID,
            "\"%s\" is dynamic, so forces move it; set its position, or set its motion to kinematic first",
            body->name);
    }
    Body draft = kinematic_draft(body);
    prepared->body = plan_replace_body(plan, &draft, error);
    return prepared->body != NULL;
}

static void apply_animate(World *world, const Command *command, const Prepared *prepared) {
    const Animate *animate = (const Animate *)command;
    start_track(world, feature_state(world, &keyframes_feature), prepared->body, animate, animate->keys);
}

static void apply_move(World *world, const Command *command, const Prepared *prepared) {
    const Animate *move = (const Animate *)command;
    GivenKey goal = move->goal;
    if (move->has_by) {
        goal.key.pose.position =
            vec3_add(physics_body_state(world->physics, prepared->body->id).pose.position, move->by);
    }
    start_track(world, feature_state(world, &keyframes_feature), prepared->body, move, (List){&goal, 1});
}

static bool check_stop(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    prepared->body = plan_find_body(plan, ((const Animate *)command)->body, error);
    return prepared->body != NULL;
}

static void apply_stop(World *world, const Command *command, const Prepared *prepared) {
    (void)command;
    stop_track(world, feature_state(world, &keyframes_feature), prepared->body->id);
}

static bool finish_key(JsonReader *reader, json_t *object, void *target) {
    (void)reader;
    GivenKey *given = target;
    given->moves =
        json_object_get(object, "position") || json_object_get(object, "to") || json_object_get(object, "by");
    given->turns = json_object_get(object, "rotation") || json_object_get(object, "euler_deg");
    return true;
}

static bool finish_animate(JsonReader *reader, json_t *object, void *target) {
    List keys = ((const Animate *)target)->keys;
    if (keys.count == 0 || keys.count > MOST_KEYS) {
        return json_fail(reader, object, "keys", "expected from 1 to %d keys", MOST_KEYS);
    }
    const GivenKey *given = keys.items;
    for (size_t i = 1; i < keys.count; i++) {
        if (given[i].key.time <= given[i - 1].key.time) {
            return json_fail(reader, json_array_get(json_object_get(object, "keys"), i), "time",
                             "it must be later than the key before");
        }
    }
    return true;
}

static bool finish_move(JsonReader *reader, json_t *object, void *target) {
    GivenKey *goal = &((Animate *)target)->goal;
    finish_key(reader, object, goal);
    ((Animate *)target)->has_by = json_has(object, "by");
    if (json_object_get(object, "to") && json_object_get(object, "by")) {
        return json_fail(reader, object, "by", "give \"to\" or \"by\", not both");
    }
    return goal->moves || goal->turns ||
           json_fail(reader, object, NULL, "give \"to\", \"by\", \"rotation\" or \"euler_deg\"");
}

static const Field key_fields[] = {
    {"time", FIELD_FLOAT, offsetof(GivenKey, key.time), .required = true, .range = SECONDS_RANGE,
     .help = "Seconds from the start"},
    POSE_FIELDS(offsetof(GivenKey, key.pose)),
    {0},
};

static const Schema key_schema = {"keyframe", key_fields, sizeof(GivenKey), .finish = finish_key};

static const char *const repeat_names[] = {"once", "loop", "bounce", NULL};
static const char *const ease_names[] = {"linear", "smooth", NULL};

// clang-format off
#define BODY_FIELD NAME_FIELD("body", offsetof(Animate, body), true, "A body's name")
#define PLAYING_FIELDS \
    {"repeat", FIELD_ENUM, offsetof(Animate, repeat), .choices = repeat_names, .help = "What it does at the end (once)"}, \
    {"ease", FIELD_ENUM, offsetof(Animate, ease), .choices = ease_names, .help = "Smooth comes to rest at each key (linear)"}
// clang-format on

static const Field animate_fields[] = {
    BODY_FIELD,
    {"keys", FIELD_LIST, offsetof(Animate, keys), .required = true, .schema = &key_schema,
     .help = "Poses at times"},
    PLAYING_FIELDS,
    {"from", FIELD_FLOAT, offsetof(Animate, from), .range = SECONDS_RANGE,
     .help = "Seconds into the path at which it starts (0)"},
    {0},
};

static const CommandType animate_type = {"animate", check_animate, apply_animate};

const CommandFormat animate_format = {
    {"keyframes", animate_fields, sizeof(Animate), .tag = "animate", .finish = finish_animate,
     .help = "Make a static or kinematic body follow keyframes"},
    &animate_type,
};

static const Field move_fields[] = {
    BODY_FIELD,
    VEC3_FIELD("to", offsetof(Animate, goal.key.pose.position), false, "Where it goes"),
    VEC3_FIELD("by", offsetof(Animate, by), false, "Or how far"),
    {"over", FIELD_FLOAT, offsetof(Animate, goal.key.time), .range = SECONDS_RANGE,
     .help = "Seconds that it takes (0: it is there at once)"},
    {"rotation", FIELD_CUSTOM, offsetof(Animate, goal.key.pose.rotation), .read = scene_read_rotation,
     .json_schema = JSON_SCHEMA_NUMBERS(4), .help = "What it turns to, the shorter way round"},
    {"euler_deg", FIELD_CUSTOM, offsetof(Animate, goal.key.pose.rotation), .read = scene_read_euler_deg,
     .json_schema = JSON_SCHEMA_NUMBERS(3), .help = "The same, as roll, pitch and yaw"},
    PLAYING_FIELDS,
    {0},
};

static const CommandType move_type = {"move", check_animate, apply_move};

const CommandFormat move_format = {
    {.tag = "move",
     .fields = move_fields,
     .size = sizeof(Animate),
     .finish = finish_move,
     .help = "Glide a static or kinematic body to another pose, carrying what rides on it"},
    &move_type,
    .is_light = true,
};

static const Field stop_fields[] = {BODY_FIELD, {0}};

static const CommandType stop_type = {"stop", check_stop, apply_stop};

const CommandFormat stop_format = {
    {.tag = "stop",
     .fields = stop_fields,
     .size = sizeof(Animate),
     .help = "End a body's move or keyframes where it is"},
    &stop_type,
    .is_light = true,
};

static const Field scene_fields[] = {
    {"keyframes", FIELD_LATER, .schema = &animate_format.schema,
     .json_schema = "{\"type\":\"array\",\"items\":{\"$ref\":\"#/$defs/keyframes\"}}",
     .help = "Paths for static or kinematic bodies"},
    {0},
};

const Schema keyframes_scene_schema = {"scene_keyframes", scene_fields};

static bool read_keyframes(JsonReader *reader, json_t *object, const Scene *scene, const void **definition) {
    *definition = scene_body_commands_read(reader, object, "keyframes", scene, &animate_format);
    return *definition != NULL;
}

static void *create_tracks(World *world, const void *definition, bool restoring) {
    const List *list = definition;
    Tracks *tracks = NEW(Tracks);
    for (size_t i = 0; !restoring && i < list->count; i++) {
        const Animate *animate = (const Animate *)list->items + i;
        Body draft = kinematic_draft(world_find_body(world, animate->body)->body);
        const Body *body = body_create(&draft, NULL);
        start_track(world, tracks, body, animate, animate->keys);
        body_release(body);
    }
    return tracks;
}

static void destroy_tracks(void *state) {
    Tracks *tracks = state;
    for (size_t i = 0; i < tracks->count; i++) {
        free(tracks->items[i].keys);
    }
    ARRAY_FREE(tracks);
    free(tracks);
}

// Returns whether it has more to play.
static bool play_track(World *world, Track *track) {
    if (world_body(world, track->body)->body->properties.motion != MOTION_KINEMATIC) {
        return false;
    }
    double rate = world->scene->settings.rate;
    double before = (double)track->ticks / rate;
    double seconds = (double)++track->ticks / rate;
    // A loop that ends away from its start jumps back, and must not fling what it meets on the way.
    if (track_jumps_back(track, before, seconds)) {
        physics_set_pose(world->physics, track->body, track->keys[0].pose);
    }
    physics_move_to(world->physics, track->body, track_pose(track, seconds));
    return !track_is_over(track, seconds);
}

static void play_tracks(World *world, void *state) {
    Tracks *tracks = state;
    size_t kept = 0;
    for (size_t i = 0; i < tracks->count; i++) {
        if (play_track(world, &tracks->items[i])) {
            tracks->items[kept++] = tracks->items[i];
        } else {
            free(tracks->items[i].keys);
        }
    }
    tracks->count = kept;
}

static void save_tracks(const void *state, Buffer *out) {
    const Tracks *tracks = state;
    for (size_t i = 0; i < tracks->count; i++) {
        track_save(&tracks->items[i], out);
    }
}

static void load_tracks(World *world, void *state, Cursor *cursor) {
    Tracks *tracks = state;
    while (cursor->offset < cursor->size && !cursor->failed) {
        Track track = track_load(cursor);
        ARRAY_PUSH(tracks, track);
        cursor->failed |= !world_body(world, track.body);
    }
}

static json_t *track_json(const World *world, const Track *track) {
    json_t *keys = json_array();
    for (const Keyframe *key = track->keys; key < track->keys + track->key_count; key++) {
        json_array_append_new(keys, json_pack("{sososo}", "time", json_of_float(key->time), "position",
                                              json_of_floats(&key->pose.position.x, 3), "rotation",
                                              json_of_floats(&key->pose.rotation.x, 4)));
    }
    return json_pack("{sssssssoso}", "body", world_body(world, track->body)->body->name, "repeat",
                     repeat_names[track->repeat], "ease", ease_names[track->ease], "from",
                     json_of_float((float)((double)track->ticks / world->scene->settings.rate)), "keys",
                     keys);
}

static void export_tracks(const World *world, const void *state, unsigned flags, Snapshot *snapshot) {
    if (!(flags & SNAPSHOT_SCENE_KEYS)) {
        return;
    }
    const Tracks *tracks = state;
    json_t *list = json_array();
    for (size_t i = 0; i < tracks->count; i++) {
        if (world_body(world, tracks->items[i].body)->body->properties.motion == MOTION_KINEMATIC) {
            json_array_append_new(list, track_json(world, &tracks->items[i]));
        }
    }
    scene_body_commands_export(snapshot, "keyframes", list);
}

const Feature keyframes_feature = {
    .name = "keyframes",
    .create = create_tracks,
    .destroy = destroy_tracks,
    .before_step = play_tracks,
    .body_removed = stop_track,
    .save = save_tracks,
    .load = load_tracks,
    .publish = export_tracks,
};

const FeatureFormat keyframes_feature_format = {&keyframes_feature, &keyframes_scene_schema, read_keyframes};
