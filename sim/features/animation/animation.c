#include "sim/features/animation/animation.h"

#include "sim/features/animation/animator.h"
#include "sim/world/assembly.h"

#define LIST_FIELD(key, format, name, text)                                                                  \
    {                                                                                                        \
        key, FIELD_LATER, .schema = &(format).schema, .help = text,                                          \
                          .json_schema = "{\"type\":\"array\",\"items\":{\"$ref\":\"#/$defs/" name "\"}}"    \
    }

// They apply in this order.
static const Field scene_fields[] = {
    LIST_FIELD("gaits", gait_format, "gait", "Bodies that choose their clips by how they move"),
    LIST_FIELD("clips", play_format, "play", "Clips that play from the start"),
    LIST_FIELD("bones", bone_format, "bone", "Bones that follow other bodies"),
    {0},
};

const Schema animation_scene_schema = {"scene_animation", scene_fields};

typedef struct Opening {
    const Command *command;
    Prepared prepared; // its bodies are the plan's, and have the ids that the world's will
} Opening;

// What a scene's keys come to.
typedef struct Openings {
    Plan plan;
    ARRAY(Opening) list;
} Openings;

static void free_openings(const void *thing) {
    Openings *openings = (Openings *)thing;
    plan_finish(&openings->plan);
    ARRAY_FREE(&openings->list);
}

static bool read_key(JsonReader *reader, json_t *object, const Field *field, Openings *openings) {
    List commands = {0};
    if (!json_read_field(reader, &(Field){field->key, FIELD_LIST, .schema = field->schema}, object,
                         &commands)) {
        return false;
    }
    for (size_t i = 0; i < commands.count; i++) {
        Command *command = (Command *)((char *)commands.items + i * field->schema->size);
        command->type = command_named(field->schema->tag)->type;
        Opening opening = {command};
        if (!command->type->check(&openings->plan, command, &opening.prepared, reader->error)) {
            return json_blame(reader, json_array_get(json_object_get(object, field->key), i), NULL);
        }
        ARRAY_PUSH(&openings->list, opening);
    }
    return true;
}

static bool read_animation(JsonReader *reader, json_t *object, const Scene *scene, const void **definition) {
    Openings *openings = NULL;
    for (const Field *field = scene_fields; field->key; field++) {
        if (!json_has(object, field->key)) {
            continue;
        }
        if (!openings) {
            *definition = openings = arena_allocate(reader->arena, 1, sizeof *openings);
            plan_start(&openings->plan, scene, NULL);
            arena_defer(reader->arena, free_openings, openings);
            const Source *culprit = NULL;
            if (!plan_add_assembly(&openings->plan, (Assembly){scene->bodies, scene->robots, scene->joints},
                                   &culprit, reader->error)) {
                return json_blame(reader, source_json(culprit), NULL);
            }
        }
        if (!read_key(reader, object, field, openings)) {
            return false;
        }
    }
    return true;
}

static void *create_animators(World *world, const void *definition, bool restoring) {
    const Openings *openings = definition;
    // The commands look for the state where the world keeps it.
    void **slot = world->features;
    for (const SceneFeature *entry = world->scene->features.items; entry->feature != &animation_feature;
         entry++) {
        slot++;
    }
    *slot = NEW(Animators);
    for (size_t i = 0; openings && !restoring && i < openings->list.count; i++) {
        const Opening *opening = &openings->list.items[i];
        opening->command->type->apply(world, opening->command, &opening->prepared);
    }
    return *slot;
}

static void remove_animator(Animators *animators, size_t index) {
    animator_free(&animators->items[index]);
    ARRAY_REMOVE(animators, index);
}

static void destroy_animators(void *state) {
    Animators *animators = state;
    while (animators->count > 0) {
        remove_animator(animators, animators->count - 1);
    }
    ARRAY_FREE(animators);
    free(animators);
}

static void advance_animators(World *world, void *state) {
    Animators *animators = state;
    for (size_t i = animators->count; i-- > 0;) {
        animator_advance(&animators->items[i], world);
        if (animator_is_idle(&animators->items[i])) {
            remove_animator(animators, i);
        }
    }
}

static void forget_body(World *world, void *state, uint32_t id) {
    (void)world;
    Animators *animators = state;
    for (size_t i = animators->count; i-- > 0;) {
        Animator *animator = &animators->items[i];
        for (size_t bone = animator->bones.count; bone-- > 0;) {
            if (animator->bones.items[bone].leader == id) {
                animator_pin(animator, animator->bones.items[bone].name, 0, pose_identity());
            }
        }
        if (animator->body == id) {
            remove_animator(animators, i);
        }
    }
}

static void save_animators(const void *state, Buffer *out) {
    const Animators *animators = state;
    for (size_t i = 0; i < animators->count; i++) {
        animator_save(&animators->items[i], out);
    }
}

static void load_animators(World *world, void *state, Cursor *cursor) {
    Animators *animators = state;
    for (uint32_t previous = 0; cursor->offset < cursor->size && !cursor->failed;) {
        Animator animator = {0};
        animator_load(&animator, cursor);
        cursor->failed |= animator.body <= previous || !world_body(world, animator.body);
        for (size_t i = 0; i < animator.bones.count; i++) {
            cursor->failed |= !world_body(world, animator.bones.items[i].leader);
        }
        previous = animator.body;
        ARRAY_PUSH(animators, animator);
    }
}

static void publish_poses(const Animators *animators, Snapshot *snapshot) {
    ARRAY(PlayingClip) clips = {0};
    ARRAY(PinnedBone) bones = {0};
    for (size_t index = 0; index < animators->count; index++) {
        const Animator *animator = &animators->items[index];
        for (size_t i = 0; i < animator->layers.count; i++) {
            const Layer *layer = &animator->layers.items[i];
            ARRAY_PUSH(&clips, (PlayingClip){animator->body, layer->loops, animation_name_hash(layer->clip),
                                             layer->time, layer->speed, layer->weight});
        }
        for (size_t i = 0; i < animator->bones.count; i++) {
            const Bone *bone = &animator->bones.items[i];
            ARRAY_PUSH(&bones, (PinnedBone){animator->body, bone->leader, animation_name_hash(bone->name),
                                            bone->offset});
        }
    }
    if (clips.count > 0) {
        snapshot_publish(snapshot, &playing_clip_type, clips.items, clips.count);
    }
    if (bones.count > 0) {
        snapshot_publish(snapshot, &pinned_bone_type, bones.items, bones.count);
    }
    ARRAY_FREE(&clips);
    ARRAY_FREE(&bones);
}

static void publish_animators(const World *world, const void *state, unsigned flags, Snapshot *snapshot) {
    publish_poses(state, snapshot);
    if (flags & SNAPSHOT_SCENE_KEYS) {
        animators_export(state, world, snapshot);
    }
}

const Feature animation_feature = {
    .name = "animation",
    .create = create_animators,
    .destroy = destroy_animators,
    .after_step = advance_animators,
    .body_removed = forget_body,
    .save = save_animators,
    .load = load_animators,
    .publish = publish_animators,
};

const FeatureFormat animation_feature_format = {&animation_feature, &animation_scene_schema, read_animation};
