#include "render_offscreen/passes/sky.h"

#include "render_offscreen/gl/environment.h"
#include "sim/math/srgb.h"
#include "sim/physics/physics.h"

void sky_clear(const Shot *shot) {
    Color horizon = shot->frame->stage->sky.horizon;
    Vec4 color = {shot->is_srgb ? vec3_make(horizon.r, horizon.g, horizon.b) : srgb_color_to_linear(horizon),
                  1};
    gl.ClearBufferfv(GL_COLOR, 0, shot->has_clear_sky ? (float[4]){0} : &color.xyz.x);
}

static bool same_color(Color a, Color b) {
    return a.r == b.r && a.g == b.g && a.b == b.b;
}

static bool is_one_color(const Stage *stage) {
    const Sky *sky = &stage->sky;
    return same_color(sky->zenith, sky->horizon) && same_color(sky->ground, sky->horizon) && !sky->sun_disc &&
           !stage->fog.has_color && !sky->image;
}

// Whether the plane fills the picture's width at this height, which is counted in rows from the top edge.
static bool fills_width(const Frustum *frustum, const DrawItem *plane, int height) {
    const Camera *camera = &frustum->camera;
    Vec3 normal = plane_normal(&plane->transform);
    float row = (float)height - 0.5f;
    for (int side = 0; side < 2; side++) {
        float column = (float)(side * camera->width) - 0.5f;
        Vec3 near = camera_unproject(camera, column, row, camera->near * 2);
        Vec3 far = camera_unproject(camera, column, row, camera->far / 2);
        bool crosses = vec3_dot(vec3_sub(near, plane->transform.origin), normal) > 0 &&
                       vec3_dot(vec3_sub(far, plane->transform.origin), normal) < 0;
        if (!crosses) {
            return false;
        }
    }
    return true;
}

// The plane fills all rows after so many. What it fills is convex, so halving finds them.
static int rows_above(const Frustum *frustum, const DrawItem *plane) {
    int first_filled = frustum->camera.height;
    if (!fills_width(frustum, plane, first_filled)) {
        return first_filled;
    }
    for (int last_open = -1; first_filled - last_open > 1;) {
        int middle = (last_open + first_filled) / 2;
        if (fills_width(frustum, plane, middle)) {
            first_filled = middle;
        } else {
            last_open = middle;
        }
    }
    return first_filled;
}

// The rows at the top of the picture in which the ground may leave some sky.
static int open_rows(const Shot *shot) {
    const RenderScene *scene = &shot->frame->renderer->scene;
    int rows = shot->frustum.camera.height;
    if (!shot->has_depths || shot->frame->request->draw_everything) {
        return rows;
    }
    for (size_t i = 0; i < scene->planes.count; i++) {
        const DrawItem *plane = &scene->items.items[scene->planes.items[i]];
        if (variant_is_solid(render_scene_batch(scene, plane)->material.variant)) {
            int above = rows_above(&shot->frustum, plane);
            rows = MIN(rows, above);
        }
    }
    return rows;
}

bool sky_fills_the_rest(const Shot *shot) {
    return !shot->has_clear_sky && !shot->frame->request->draw_everything &&
           !is_one_color(shot->frame->stage);
}

void sky_draw(Shot *shot, bool target_is_clear) {
    const Stage *stage = shot->frame->stage;
    int rows = open_rows(shot);
    if (rows == 0 || shot->has_clear_sky || (target_is_clear && is_one_color(stage))) {
        return;
    }
    ProgramRecipe recipe = {"sky.vert", "sky.frag", .variant = sky_variant(shot)};
    bool shows_image = stage->sky.image && stage->sky.shows_image;
    recipe.variant &= shows_image ? ~(Variant)0 : ~(Variant)VARIANT_ENVIRONMENT;
    recipe.variant |= shot->is_srgb ? VARIANT_SRGB_OUTPUT : 0;
    GLuint program = frame_use_program(shot->frame, &shot->frustum, recipe);
    if (!program) {
        return;
    }
    const PlacedLight *sun = &shot->lights.suns[0];
    bool shows_sun = stage->sky.sun_disc && !shows_image && !shot->frustum.camera.orthographic;
    sky_set_uniforms(shot, program);
    if (shows_image) {
        Renderer *renderer = shot->frame->renderer;
        texture_bind(&renderer->samplers, UNIT_ENVIRONMENT,
                     environment_backdrop(&renderer->textures, stage->sky.image), SAMPLING_PANORAMA);
    }
    uniform_vec3(program, "to_sun", vec3_scale(sun->direction, -1));
    uniform_vec3(program, "sun_glare", shows_sun ? sun->color : vec3_make(0, 0, 0));
    frame_set_state(DEPTH_TEST, false);
    gl.Enable(GL_SCISSOR_TEST);
    gl.Scissor(0, 0, shot->frustum.camera.width, rows);
    frame_draw_screen(shot->frame);
    gl.Disable(GL_SCISSOR_TEST);
}

Variant sky_variant(const Shot *shot) {
    return (shot->frame->stage->fog.distance > 0 ? VARIANT_FOG : 0) |
           (shot->frame->stage->sky.image ? VARIANT_ENVIRONMENT : 0) |
           (shot->frame->snapshot->scene->gravity_sources.count > 0 ? VARIANT_ROUND_WORLD : 0);
}

// With the sine of the angle by which the horizon dips.
static Vec4 find_up(const Scene *scene, Vec3 eye) {
    const GravitySource *sources = scene->gravity_sources.items;
    Vec4 up = {{0, 0, 1}, 0};
    float lowest = INFINITY;
    for (size_t i = 0; i < scene->gravity_sources.count; i++) {
        Vec3 offset = vec3_sub(eye, sources[i].center);
        float distance = vec3_length(offset);
        if (distance > 0 && distance - sources[i].radius < lowest) {
            float cosine = MIN(sources[i].radius / distance, 1);
            lowest = distance - sources[i].radius;
            up = (Vec4){vec3_scale(offset, 1 / distance), sqrtf(1 - cosine * cosine)};
        }
    }
    return up;
}

void sky_set_uniforms(const Shot *shot, GLuint program) {
    const Stage *stage = shot->frame->stage;
    Vec4 up = find_up(shot->frame->snapshot->scene, shot->frustum.eye);
    uniform_vec4s(program, "sky_up", &up, 1);
    const Sky *sky = &stage->sky;
    const Fog *fog = &stage->fog;
    uniform_vec3(program, "sky_zenith", srgb_color_to_linear(sky->zenith));
    uniform_vec3(program, "sky_horizon", srgb_color_to_linear(sky->horizon));
    uniform_vec3(program, "sky_ground", srgb_color_to_linear(sky->ground));
    uniform_vec3(program, "ambient", vec3_scale(srgb_color_to_linear(sky->ambient_color), sky->ambient));
    if (sky->image) {
        Renderer *renderer = shot->frame->renderer;
        uniform_vec2(program, "environment_terms", sky->image_strength, 0.5f + sky->image_yaw_deg / 360);
        texture_bind(&renderer->samplers, UNIT_ENVIRONMENT,
                     environment_reflections(&renderer->textures, sky->image), SAMPLING_PANORAMA);
    }
    if (fog->distance > 0) {
        uniform_vec3(program, "fog_color", srgb_color_to_linear(fog->has_color ? fog->color : sky->horizon));
        uniform_vec2(program, "fog_terms", fog->start, -1 / (fog->distance * (float)M_LN2));
    }
}
