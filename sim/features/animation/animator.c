#include "sim/features/animation/animator.h"

#include "base/text.h"
#include "sim/features/characters/characters.h"

// Slower than this share of its walking speed, a body stands.
static const float least_stride = 0.1f;
// A stance is kept until the speed is this much past its bounds, so that it does not flicker.
static const float hysteresis = 1.1f;

Animator *animator_of(Animators *animators, uint32_t body) {
    size_t place = animators->count;
    while (place > 0 && animators->items[place - 1].body >= body) {
        place--;
    }
    if (place == animators->count || animators->items[place].body != body) {
        ARRAY_INSERT(animators, place, (Animator){.body = body, .stance = STANCE_COUNT});
    }
    return &animators->items[place];
}

bool animator_has_gait(const Animator *animator) {
    for (Stance stance = 0; stance < STANCE_COUNT; stance++) {
        if (animator->gait.clips[stance]) {
            return true;
        }
    }
    return false;
}

bool animator_is_idle(const Animator *animator) {
    return animator->layers.count == 0 && animator->bones.count == 0 && !animator_has_gait(animator);
}

static void remove_layer(Animator *animator, size_t index) {
    free(animator->layers.items[index].clip);
    ARRAY_REMOVE(&animator->layers, index);
}

void animator_free(Animator *animator) {
    while (animator->layers.count > 0) {
        remove_layer(animator, 0);
    }
    for (size_t i = 0; i < animator->bones.count; i++) {
        free(animator->bones.items[i].name);
    }
    animator_set_gait(animator, &(Gait){0});
    ARRAY_FREE(&animator->layers);
    ARRAY_FREE(&animator->bones);
}

static Layer *find_layer(const Animator *animator, const char *clip) {
    for (size_t i = 0; i < animator->layers.count; i++) {
        if (text_equal(animator->layers.items[i].clip, clip)) {
            return &animator->layers.items[i];
        }
    }
    return NULL;
}

// In a full blend, the faintest makes room.
static Layer *add_layer(Animator *animator, const char *clip) {
    if (animator->layers.count == MOST_CLIPS_A_BODY) {
        size_t faintest = 0;
        for (size_t i = 1; i < animator->layers.count; i++) {
            const Layer *layers = animator->layers.items;
            faintest = layers[i].weight + layers[i].goal < layers[faintest].weight + layers[faintest].goal
                           ? i
                           : faintest;
        }
        remove_layer(animator, faintest);
    }
    ARRAY_PUSH(&animator->layers, (Layer){text_copy(clip)});
    return &animator->layers.items[animator->layers.count - 1];
}

static void end_fade(Animator *animator) {
    for (size_t i = animator->layers.count; i-- > 0;) {
        Layer *layer = &animator->layers.items[i];
        layer->weight = layer->goal;
        if (layer->goal == 0) {
            remove_layer(animator, i);
        }
    }
}

void animator_play(Animator *animator, const Cue *cue, int rate) {
    Layer *chosen = find_layer(animator, cue->clip);
    chosen = chosen || !cue->clip ? chosen : add_layer(animator, cue->clip);
    float old_weight = chosen ? chosen->goal : 0;
    float share = old_weight < 1 ? (1 - cue->weight) / (1 - old_weight) : 0;
    for (size_t i = 0; i < animator->layers.count; i++) {
        Layer *layer = &animator->layers.items[i];
        layer->goal = layer == chosen ? cue->weight : MIN(layer->goal * share, 1);
    }
    if (chosen) {
        bool starts_again = !cue->loops && old_weight == 0;
        chosen->time = cue->has_time ? cue->time : starts_again ? 0 : chosen->time;
        chosen->speed = cue->speed;
        chosen->loops = cue->loops;
    }
    animator->fade_ticks = (uint32_t)lroundf(cue->fade * (float)rate);
    if (animator->fade_ticks == 0) {
        end_fade(animator);
    }
}

void animator_set_gait(Animator *animator, const Gait *gait) {
    Gait old = animator->gait;
    animator->gait = *gait;
    for (Stance stance = 0; stance < STANCE_COUNT; stance++) {
        free((char *)old.clips[stance]);
        animator->gait.clips[stance] = gait->clips[stance] ? text_copy(gait->clips[stance]) : NULL;
    }
    animator->stance = STANCE_COUNT;
    animator->is_overridden = false;
}

void animator_pin(Animator *animator, const char *bone, uint32_t leader, Pose offset) {
    char *name = text_copy(bone);
    for (size_t i = animator->bones.count; i-- > 0;) {
        if (text_equal(animator->bones.items[i].name, name)) {
            free(animator->bones.items[i].name);
            ARRAY_REMOVE(&animator->bones, i);
        }
    }
    if (leader) {
        ARRAY_PUSH(&animator->bones, (Bone){name, leader, offset});
    } else {
        free(name);
    }
}

static Stance choose_stance(const Animator *animator, CharacterMotion motion) {
    const Gait *gait = &animator->gait;
    if (!motion.is_grounded && (gait->clips[STANCE_JUMP] || gait->clips[STANCE_FALL])) {
        return gait->clips[STANCE_FALL] && (motion.rise <= 0 || !gait->clips[STANCE_JUMP]) ? STANCE_FALL
                                                                                           : STANCE_JUMP;
    }
    float least_walk = least_stride * gait->walk_speed * (animator->stance == STANCE_IDLE ? hysteresis : 1);
    float least_run =
        (gait->walk_speed + gait->run_speed) / 2 / (animator->stance == STANCE_RUN ? hysteresis : 1);
    if (motion.speed < least_walk || (!gait->clips[STANCE_WALK] && !gait->clips[STANCE_RUN])) {
        return STANCE_IDLE;
    }
    return gait->clips[STANCE_RUN] && (motion.speed >= least_run || !gait->clips[STANCE_WALK]) ? STANCE_RUN
                                                                                               : STANCE_WALK;
}

// Strides keep pace with the ground, so that feet do not slide.
static void follow_gait(Animator *animator, const World *world) {
    const Gait *gait = &animator->gait;
    CharacterMotion motion = character_motion(world, animator->body);
    Stance stance = choose_stance(animator, motion);
    if (stance != animator->stance) {
        bool is_first = animator->stance == STANCE_COUNT && animator->layers.count == 0;
        Cue cue = {gait->clips[stance], .weight = 1, .speed = 1, .fade = is_first ? 0 : gait->fade,
                   .loops = stance != STANCE_JUMP};
        animator_play(animator, &cue, world->scene->settings.rate);
        animator->stance = stance;
    }
    Layer *layer = find_layer(animator, gait->clips[stance]);
    if (layer && (stance == STANCE_WALK || stance == STANCE_RUN) && isfinite(motion.speed)) {
        layer->speed = motion.speed / (stance == STANCE_WALK ? gait->walk_speed : gait->run_speed);
    }
}

void animator_advance(Animator *animator, const World *world) {
    if (!animator->is_overridden && animator_has_gait(animator)) {
        follow_gait(animator, world);
    }
    for (size_t i = 0; i < animator->layers.count; i++) {
        Layer *layer = &animator->layers.items[i];
        layer->time += (double)layer->speed / world->scene->settings.rate;
        if (animator->fade_ticks > 0) {
            layer->weight += (layer->goal - layer->weight) / (float)animator->fade_ticks;
        }
    }
    if (animator->fade_ticks > 0 && --animator->fade_ticks == 0) {
        end_fade(animator);
    }
}
