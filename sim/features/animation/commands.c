// The commands `play`, `gait` and `bone`.
#include "sim/assets/model_nodes.h"
#include "sim/features/animation/animation.h"
#include "sim/features/animation/animator.h"
#include "sim/features/animation/body_models.h"

// Accepts a `name` of NULL. If it is not a clip's, it is a node's.
static bool check_name(const Body *body, const char *name, bool is_clip, Error *error) {
    Error cause;
    error_set(&cause, ERROR_INVALID, "it shows no glTF model, and so has no %s", is_clip ? "clips" : "bones");
    ModelList models = body_models(body);
    bool found = !name;
    for (size_t i = 0; i < models.count && !found; i++) {
        found = is_clip ? model_find_clip(models.items[i], name, &cause) != NULL
                        : model_find_node(models.items[i], name, &(uint32_t){0}, &cause);
    }
    ARRAY_FREE(&models);
    return found || error_set(error, ERROR_INVALID, "the body \"%s\": %s", body->name, cause.message);
}

static Animator *animator_in(World *world, const Body *body) {
    return animator_of(feature_state(world, &animation_feature), body->id);
}

#define FADE_RANGE BETWEEN(0, 3600)

typedef struct PlayCommand {
    Command command;
    const char *body;
    Cue cue;
} PlayCommand;

#define CUE(member) offsetof(PlayCommand, cue.member)

static const Field play_fields[] = {
    NAME_FIELD("body", offsetof(PlayCommand, body), true, "A body that shows a glTF model"),
    {"clip", FIELD_STRING, CUE(clip),
     .help = "One of the model's clips; with none, it goes back to its gait or to rest"},
    {"fade", FIELD_FLOAT, CUE(fade), .range = FADE_RANGE, .help = "Seconds over which the blend changes (0)"},
    {"weight", FIELD_FLOAT, CUE(weight), .range = BETWEEN(0, 1),
     .help = "Its share of the blend; what was playing shares the rest (1)"},
    {"speed", FIELD_FLOAT, CUE(speed), .range = BETWEEN(-1e3, 1e3),
     .help = "0 holds it, and a negative one plays it backward (1)"},
    {"loop", FIELD_BOOL, CUE(loops), .help = "Otherwise it holds its last pose (true)"},
    {"time", FIELD_FLOAT, CUE(time), .range = BETWEEN(-1e9, 1e9),
     .help = "Seconds into the clip; by default 0, or where it is if it is playing"},
    {0},
};

static bool finish_play(JsonReader *reader, json_t *object, void *target) {
    (void)reader;
    ((PlayCommand *)target)->cue.has_time = json_has(object, "time");
    return true;
}

static bool check_play(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    const PlayCommand *play = (const PlayCommand *)command;
    prepared->body = plan_find_body(plan, play->body, error);
    return prepared->body && check_name(prepared->body, play->cue.clip, true, error);
}

static void apply_play(World *world, const Command *command, const Prepared *prepared) {
    const Cue *cue = &((const PlayCommand *)command)->cue;
    Animator *animator = animator_in(world, prepared->body);
    animator_play(animator, cue, world->scene->settings.rate);
    animator->is_overridden = cue->clip && cue->weight > 0 && animator_has_gait(animator);
    animator->stance = STANCE_COUNT;
}

const CommandFormat play_format = {
    {"play", play_fields, sizeof(PlayCommand),
     &(const PlayCommand){.cue = {.weight = 1, .speed = 1, .loops = true}}, .tag = "play",
     .finish = finish_play, .help = "Play one of a model's clips, or blend it with those that are playing"},
    &(const CommandType){"play", check_play, apply_play},
    .is_light = true,
};

typedef struct GaitCommand {
    Command command;
    const char *body;
    Gait gait;
} GaitCommand;

#define GAIT(member) offsetof(GaitCommand, gait.member)

static const Field gait_fields[] = {
    NAME_FIELD("body", offsetof(GaitCommand, body), true, "A character, or any body that shows a glTF model"),
    NAME_FIELD("idle", GAIT(clips[STANCE_IDLE]), false, "The clip for standing"),
    NAME_FIELD("walk", GAIT(clips[STANCE_WALK]), false, "The clip for walking"),
    NAME_FIELD("run", GAIT(clips[STANCE_RUN]), false, "The clip for running"),
    NAME_FIELD("jump", GAIT(clips[STANCE_JUMP]), false,
               "The clip that plays once as a character leaves the ground"),
    NAME_FIELD("fall", GAIT(clips[STANCE_FALL]), false, "The clip for coming down"),
    {"walk_speed", FIELD_FLOAT, GAIT(walk_speed), .range = BETWEEN(1e-3, 1e3),
     .help = "Metres a second that `walk` was made for (1.4)"},
    {"run_speed", FIELD_FLOAT, GAIT(run_speed), .range = BETWEEN(1e-3, 1e3),
     .help = "Likewise for `run` (4)"},
    {"fade", FIELD_FLOAT, GAIT(fade), .range = FADE_RANGE, .help = "Seconds from one clip to the next (0.2)"},
    {0},
};

static bool check_gait(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    const GaitCommand *given = (const GaitCommand *)command;
    prepared->body = plan_find_body(plan, given->body, error);
    bool ok = prepared->body != NULL;
    for (Stance stance = 0; stance < STANCE_COUNT && ok; stance++) {
        ok = check_name(prepared->body, given->gait.clips[stance], true, error);
    }
    return ok;
}

static void apply_gait(World *world, const Command *command, const Prepared *prepared) {
    const Gait *gait = &((const GaitCommand *)command)->gait;
    Animator *animator = animator_in(world, prepared->body);
    animator_set_gait(animator, gait);
    // So that it does not show the rest pose until the next tick.
    if (animator->layers.count == 0 || !animator_has_gait(animator)) {
        Cue cue = {gait->clips[STANCE_IDLE], .weight = 1, .speed = 1, .loops = true};
        animator_play(animator, &cue, world->scene->settings.rate);
    }
}

const CommandFormat gait_format = {
    {"gait", gait_fields, sizeof(GaitCommand),
     &(const GaitCommand){.gait = {.walk_speed = 1.4f, .run_speed = 4, .fade = 0.2f}}, .tag = "gait",
     .help = "Have a body choose its clips by how it moves; with no clips, stop that"},
    &(const CommandType){"gait", check_gait, apply_gait},
    .is_light = true,
};

typedef struct BoneCommand {
    Command command;
    const char *body, *bone, *leader;
    Pose offset;
    bool has_offset;
} BoneCommand;

static const Field bone_fields[] = {
    NAME_FIELD("body", offsetof(BoneCommand, body), true, "A body that shows a glTF model"),
    NAME_FIELD("bone", offsetof(BoneCommand, bone), true, "One of the model's nodes"),
    NAME_FIELD("follows", offsetof(BoneCommand, leader), false,
               "The body that it moves with from now on; with none, it is let go"),
    POSE_FIELDS(offsetof(BoneCommand, offset)),
    {0},
};

static bool finish_bone(JsonReader *reader, json_t *object, void *target) {
    (void)reader;
    ((BoneCommand *)target)->has_offset =
        json_has(object, "position") || json_has(object, "rotation") || json_has(object, "euler_deg");
    return true;
}

static bool check_bone(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    const BoneCommand *given = (const BoneCommand *)command;
    prepared->body = plan_find_body(plan, given->body, error);
    if (!prepared->body || !check_name(prepared->body, given->bone, false, error)) {
        return false;
    }
    prepared->other = given->leader ? plan_find_body(plan, given->leader, error) : NULL;
    return prepared->other || !given->leader;
}

static void apply_bone(World *world, const Command *command, const Prepared *prepared) {
    const BoneCommand *given = (const BoneCommand *)command;
    const Body *leader = prepared->other;
    Pose offset = given->offset;
    if (leader && !given->has_offset) {
        world_sync(world);
        offset = pose_compose(pose_invert(world_body(world, leader->id)->pose),
                              world_body(world, prepared->body->id)->pose);
    }
    animator_pin(animator_in(world, prepared->body), given->bone, leader ? leader->id : 0, offset);
}

const CommandFormat bone_format = {
    {"bone", bone_fields, sizeof(BoneCommand), &(const BoneCommand){.offset.rotation.w = 1}, .tag = "bone",
     .finish = finish_bone,
     .help = "Have one of a model's bones follow another body, such as a ragdoll's limb"},
    &(const CommandType){"bone", check_bone, apply_bone},
    .is_light = true,
};
