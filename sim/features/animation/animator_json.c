// Animators as the keys of a saved scene.
#include "sim/features/animation/animator.h"
#include "sim/formats/json_fields.h"
#include "sim/formats/scene_body.h"

static void add_gait(const Gait *gait, const char *body, json_t *list) {
    static const char *const stance_keys[STANCE_COUNT] = {"idle", "walk", "run", "jump", "fall"};
    json_t *object =
        json_pack("{ss so so so}", "body", body, "walk_speed", json_of_float(gait->walk_speed), "run_speed",
                  json_of_float(gait->run_speed), "fade", json_of_float(gait->fade));
    for (Stance stance = 0; stance < STANCE_COUNT; stance++) {
        if (gait->clips[stance]) {
            json_object_set_new(object, stance_keys[stance], json_string(gait->clips[stance]));
        }
    }
    json_array_append_new(list, object);
}

// Each `play` takes its weight from all before it, so it is given its share of the blend so far.
static void add_clips(const Animator *animator, const char *body, json_t *list) {
    float so_far = 1;
    for (size_t i = 0; i < animator->layers.count; i++) {
        so_far -= animator->layers.items[i].goal;
    }
    so_far = MAX(so_far, 0);
    for (size_t i = 0; i < animator->layers.count; i++) {
        const Layer *layer = &animator->layers.items[i];
        so_far += layer->goal;
        if (layer->goal > 0) {
            json_array_append_new(list, json_pack("{ss ss so so so sb}", "body", body, "clip", layer->clip,
                                                  "weight", json_of_float(layer->goal / so_far), "speed",
                                                  json_of_float(layer->speed), "time",
                                                  json_of_float((float)layer->time), "loop", layer->loops));
        }
    }
}

static void add_bones(const Animator *animator, const World *world, const char *body, json_t *list) {
    for (size_t i = 0; i < animator->bones.count; i++) {
        const Bone *bone = &animator->bones.items[i];
        json_array_append_new(list, json_pack("{ss ss ss so so}", "body", body, "bone", bone->name, "follows",
                                              world_body(world, bone->leader)->body->name, "position",
                                              json_of_floats(&bone->offset.position.x, 3), "rotation",
                                              json_of_floats(&bone->offset.rotation.x, 4)));
    }
}

// A body's look may have changed since, and a scene that names what its model lacks would not open.
static void export_list(const World *world, Snapshot *snapshot, const char *key, const char *op,
                        json_t *list) {
    Plan plan;
    plan_start(&plan, world->scene, world);
    for (size_t i = json_array_size(list); i-- > 0;) {
        json_t *object = json_copy(json_array_get(list, i));
        json_object_set_new(object, "op", json_string(op));
        const Command *command = command_read_pinned(object, world->scene->library, &plan.arena, NULL);
        if (!command || !command->type->check(&plan, command, &(Prepared){0}, NULL)) {
            json_array_remove(list, i);
        }
        json_decref(object);
    }
    plan_finish(&plan);
    scene_body_commands_export(snapshot, key, list);
}

void animators_export(const Animators *animators, const World *world, Snapshot *snapshot) {
    json_t *gaits = json_array();
    json_t *clips = json_array();
    json_t *bones = json_array();
    for (size_t i = 0; i < animators->count; i++) {
        const Animator *animator = &animators->items[i];
        const char *body = world_body(world, animator->body)->body->name;
        if (animator_has_gait(animator)) {
            add_gait(&animator->gait, body, gaits);
        }
        if (!animator_has_gait(animator) || animator->is_overridden) {
            add_clips(animator, body, clips);
        }
        add_bones(animator, world, body, bones);
    }
    export_list(world, snapshot, "gaits", "gait", gaits);
    export_list(world, snapshot, "clips", "play", clips);
    export_list(world, snapshot, "bones", "bone", bones);
}
