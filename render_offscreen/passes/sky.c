#include "render_offscreen/passes/sky.h"

#include "render_offscreen/srgb.h"

void sky_clear(const Stage *stage) {
    Vec4 color = {srgb_color_to_linear(stage->sky.horizon), 1};
    gl.ClearBufferfv(GL_COLOR, 0, &color.xyz.x);
}

static bool same_color(Color a, Color b) {
    return a.r == b.r && a.g == b.g && a.b == b.b;
}

static bool is_one_color(const Stage *stage) {
    const Sky *sky = &stage->sky;
    return same_color(sky->zenith, sky->horizon) && same_color(sky->ground, sky->horizon) && !sky->sun_disc &&
           !stage->fog.has_color;
}

void sky_draw(Shot *shot, bool target_is_clear) {
    const Stage *stage = shot->frame->stage;
    if (target_is_clear && is_one_color(stage)) {
        return;
    }
    ProgramRecipe recipe = {"screen.vert", "sky.frag", .features = stage->fog.distance > 0 ? FEATURE_FOG : 0};
    GLuint program = frame_use_program(shot->frame, &shot->lens, recipe);
    if (!program) {
        return;
    }
    const PlacedLight *sun = &shot->lights.suns[0];
    bool shows_sun = stage->sky.sun_disc && !shot->lens.camera.orthographic;
    sky_set_uniforms(stage, program);
    uniform_vec3(program, "to_sun", vec3_scale(sun->direction, -1));
    uniform_vec3(program, "sun_glare", shows_sun ? sun->color : vec3_make(0, 0, 0));
    frame_set_state(DEPTH_TEST, false);
    frame_draw_screen(shot->frame);
}

void sky_set_uniforms(const Stage *stage, GLuint program) {
    const Sky *sky = &stage->sky;
    const Fog *fog = &stage->fog;
    uniform_vec3(program, "sky_zenith", srgb_color_to_linear(sky->zenith));
    uniform_vec3(program, "sky_horizon", srgb_color_to_linear(sky->horizon));
    uniform_vec3(program, "sky_ground", srgb_color_to_linear(sky->ground));
    uniform_vec3(program, "ambient", vec3_scale(srgb_color_to_linear(sky->ambient_color), sky->ambient));
    if (fog->distance > 0) {
        uniform_vec3(program, "fog_color", srgb_color_to_linear(fog->has_color ? fog->color : sky->horizon));
        uniform_vec2(program, "fog_terms", fog->start, -1 / (fog->distance * (float)M_LN2));
    }
}
