#include "render_offscreen/passes/effects.h"

#include "render_offscreen/passes/models.h"

enum {
    MAX_BLOOM_LEVELS = 10,
    SMALLEST_BLOOM_HEIGHT = 8,
    MOTION_TILE_ROWS = 24
};

// One run of a shader over the whole of a target.
typedef struct EffectStep {
    const char *file;
    Variant variant;
    const Target *inputs[3]; // image, second_image and third_image
    const Target *output;
    bool samples_nearest;
} EffectStep;

static void set_uniforms(GLuint program, const Pass *pass) {
    uniform_float(program, "exposure", pass->exposure);
    uniform_float(program, "threshold", pass->threshold);
    uniform_float(program, "strength", pass->strength);
    uniform_float(program, "focus", pass->focus);
    uniform_float(program, "blur", pass->blur);
    uniform_float(program, "shutter", pass->shutter);
    uniform_floats(program, "parameters", pass->parameters, SHADER_PARAMETER_COUNT);
}

static void run_step(Shot *shot, const Pass *pass, EffectStep step) {
    FrameState *frame = shot->frame;
    Renderer *renderer = frame->renderer;
    ProgramRecipe recipe = {"screen.vert", step.file, step.variant, pass->shader,
                            pass->shader ? stage_find_shader(frame->stage, pass->shader, NULL) : NULL};
    GLuint program = frame_use_program(frame, &shot->frustum, recipe);
    if (!program) {
        return;
    }
    targets_bind(&renderer->targets, (Attachments){.colors = {step.output}});
    for (int i = 0; i < 3 && step.inputs[i]; i++) {
        // An effect's other inputs have the output's size, or hold motion.
        Sampling sampling =
            step.samples_nearest || (i > 0 && !pass->shader && !(step.variant & VARIANT_KEEPS_ALPHA))
                ? SAMPLING_NEAREST
                : SAMPLING_LINEAR;
        texture_bind(&renderer->samplers, UNIT_IMAGE + i, step.inputs[i]->texture, sampling);
    }
    texture_bind(&renderer->samplers, UNIT_DEPTH, shot->depth->texture, SAMPLING_NEAREST);
    set_uniforms(program, pass);
    uniform_vec2(program, "resolution", (float)step.inputs[0]->width, (float)step.inputs[0]->height);
    uniform_vec2(program, "texel", 1 / (float)step.output->width, 1 / (float)step.output->height);
    frame_set_state(DEPTH_IGNORE, false);
    if (pass->shader) {
        // It may discard pixels, which must not show an earlier frame.
        gl.ClearBufferfv(GL_COLOR, 0, (float[]){0, 0, 0, 1});
    }
    frame_draw_screen(frame);
}

static Target *scratch(const Shot *shot, int width, int height) {
    return target_acquire(&shot->frame->renderer->targets, FORMAT_RGBA16F, MAX(width, 1), MAX(height, 1));
}

static void apply_bloom(Shot *shot, const Pass *pass, const Target *input, const Target *output) {
    Target *levels[MAX_BLOOM_LEVELS];
    int count = 0;
    const Target *larger = input;
    do {
        levels[count] = scratch(shot, larger->width / 2, larger->height / 2);
        run_step(
            shot, pass,
            (EffectStep){
                "bloom_down.frag", count == 0 ? VARIANT_FIRST_STEP : 0, {larger}, .output = levels[count]});
        larger = levels[count++];
    } while (count < MAX_BLOOM_LEVELS && larger->height >= 2 * SMALLEST_BLOOM_HEIGHT);
    Target *glow = levels[count - 1];
    for (int i = count - 2; i >= 0; i--) {
        Target *sum = scratch(shot, levels[i]->width, levels[i]->height);
        run_step(shot, pass, (EffectStep){"bloom_up.frag", 0, {glow, levels[i]}, .output = sum});
        target_release(glow);
        target_release(levels[i]);
        glow = sum;
    }
    Pass averaged = *pass;
    averaged.strength /= (float)count;
    run_step(shot, &averaged,
             (EffectStep){"bloom_up.frag", VARIANT_LAST_STEP, {glow, input}, .output = output});
    shot_name_target(shot, glow, "bloom");
}

static void apply_depth_of_field(Shot *shot, const Pass *pass, const Target *input, const Target *output) {
    const char *file = "depth_of_field.frag";
    Target *half = scratch(shot, input->width / 2, input->height / 2);
    Target *blurred = scratch(shot, half->width, half->height);
    run_step(shot, pass, (EffectStep){file, VARIANT_FIRST_STEP, {input}, .output = half});
    run_step(shot, pass, (EffectStep){file, 0, {half}, blurred, .samples_nearest = true});
    run_step(shot, pass, (EffectStep){file, VARIANT_LAST_STEP, {blurred, input}, .output = output});
    target_release(half);
    target_release(blurred);
}

static Target *draw_motion(Shot *shot) {
    TargetPool *pool = &shot->frame->renderer->targets;
    Target *motion = scratch(shot, shot->depth->width, shot->depth->height);
    Target *depth = target_acquire(pool, FORMAT_DEPTH32F, motion->width, motion->height);
    targets_bind(pool, (Attachments){{motion}, .depth = depth});
    gl.ClearBufferfv(GL_COLOR, 0, (float[]){0, 0, 0, 0});
    target_clear_depth();
    frame_set_state(DEPTH_TEST_AND_WRITE, false);
    models_draw(shot, &shot->frustum, &shot->drawn, MODEL_PASS_MOTION);
    target_release(depth);
    return motion;
}

static void apply_motion_blur(Shot *shot, const Pass *pass, const Target *input, const Target *output) {
    const char *spread = "motion_spread.frag";
    Target *motion = draw_motion(shot);
    int columns = MIN(MOTION_TILE_ROWS * input->width / input->height, input->width);
    Target *tiles = scratch(shot, columns, MOTION_TILE_ROWS);
    Target *nearby = scratch(shot, columns, MOTION_TILE_ROWS);
    run_step(shot, pass, (EffectStep){spread, VARIANT_FIRST_STEP, {motion}, tiles, .samples_nearest = true});
    run_step(shot, pass, (EffectStep){spread, 0, {tiles}, nearby, .samples_nearest = true});
    run_step(shot, pass,
             (EffectStep){"motion_blur.frag", 0, {input, motion, nearby}, output, .samples_nearest = true});
    target_release(tiles);
    target_release(nearby);
    target_release(motion);
}

void effect_apply(Shot *shot, const Pass *pass, const Target *input, const Target *second_input,
                  const Target *output) {
    switch (pass->effect) {
    case EFFECT_BLOOM:
        apply_bloom(shot, pass, input, output);
        break;
    case EFFECT_DEPTH_OF_FIELD:
        apply_depth_of_field(shot, pass, input, output);
        break;
    case EFFECT_MOTION_BLUR:
        apply_motion_blur(shot, pass, input, output);
        break;
    case EFFECT_TONE_MAP:
        run_step(shot, pass, (EffectStep){"tone_map.frag", 0, {input}, output, .samples_nearest = true});
        break;
    case EFFECT_VIGNETTE:
        run_step(shot, pass, (EffectStep){"vignette.frag", 0, {input}, output, .samples_nearest = true});
        break;
    case EFFECT_SHADER:
        run_step(shot, pass, (EffectStep){"post.glsl", 0, {input, second_input}, .output = output});
        break;
    }
}

void effect_resolve(Shot *shot, const Target *input, const Target *coverage, const Target *output) {
    Variant variant = VARIANT_SRGB_OUTPUT | (shot->has_clear_sky ? VARIANT_KEEPS_ALPHA : 0);
    run_step(shot, &(Pass){0},
             (EffectStep){"resolve.frag",
                          variant,
                          {input, shot->has_clear_sky ? coverage : NULL},
                          output,
                          .samples_nearest = input->width == output->width});
}
