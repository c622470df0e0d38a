// An animator as the bytes that are hashed and checkpointed.
#include "base/text.h"
#include "sim/features/animation/animator.h"

void animator_save(const Animator *animator, Buffer *out) {
    buffer_put_u32(out, animator->body);
    buffer_put_u32(out, animator->fade_ticks);
    buffer_put_u32(out, (uint32_t)animator->layers.count);
    for (size_t i = 0; i < animator->layers.count; i++) {
        const Layer *layer = &animator->layers.items[i];
        buffer_put_string(out, layer->clip);
        buffer_put_f64(out, layer->time);
        buffer_put_floats(out, (float[]){layer->speed, layer->weight, layer->goal}, 3);
        buffer_put_u8(out, layer->loops);
    }
    const Gait *gait = &animator->gait;
    for (Stance stance = 0; stance < STANCE_COUNT; stance++) {
        buffer_put_string(out, gait->clips[stance] ? gait->clips[stance] : "");
    }
    buffer_put_floats(out, (float[]){gait->walk_speed, gait->run_speed, gait->fade}, 3);
    buffer_put_u8(out, (uint8_t)animator->stance);
    buffer_put_u8(out, animator->is_overridden);
    buffer_put_u32(out, (uint32_t)animator->bones.count);
    for (size_t i = 0; i < animator->bones.count; i++) {
        const Bone *bone = &animator->bones.items[i];
        buffer_put_string(out, bone->name);
        buffer_put_u32(out, bone->leader);
        buffer_put_floats(out, &bone->offset.position.x, 7);
    }
}

static void load_layers(Animator *animator, Cursor *cursor) {
    uint32_t count = cursor_u32(cursor);
    cursor->failed |= count > MOST_CLIPS_A_BODY;
    for (uint32_t i = 0; i < count && !cursor->failed; i++) {
        Layer layer = {text_copy(cursor_string(cursor))};
        layer.time = cursor_f64(cursor);
        layer.speed = cursor_f32(cursor);
        layer.weight = cursor_f32(cursor);
        layer.goal = cursor_f32(cursor);
        layer.loops = cursor_u8(cursor);
        ARRAY_PUSH(&animator->layers, layer);
    }
}

static void load_gait(Animator *animator, Cursor *cursor) {
    Gait gait = {0};
    for (Stance stance = 0; stance < STANCE_COUNT; stance++) {
        const char *clip = cursor_string(cursor);
        gait.clips[stance] = *clip ? clip : NULL;
    }
    gait.walk_speed = cursor_f32(cursor);
    gait.run_speed = cursor_f32(cursor);
    gait.fade = cursor_f32(cursor);
    animator_set_gait(animator, &gait);
    animator->stance = cursor_u8(cursor);
    animator->is_overridden = cursor_u8(cursor);
    cursor->failed |= animator->stance > STANCE_COUNT;
}

void animator_load(Animator *animator, Cursor *cursor) {
    animator->body = cursor_u32(cursor);
    animator->fade_ticks = cursor_u32(cursor);
    load_layers(animator, cursor);
    load_gait(animator, cursor);
    for (uint32_t left = cursor_count(cursor, sizeof(Pose)); left > 0; left--) {
        Bone bone = {text_copy(cursor_string(cursor))};
        bone.leader = cursor_u32(cursor);
        cursor_floats(cursor, &bone.offset.position.x, 7);
        ARRAY_PUSH(&animator->bones, bone);
    }
}
