#include "sim/formats/mjcf/stage.h"

#include "sim/definitions/stage.h"
#include "sim/formats/mjcf/materials.h"
#include "sim/formats/mjcf/orientation.h"
#include "sim/formats/xml/json_numbers.h"
#include "sim/math/libm.h"

typedef enum Mode {
    MODE_FIXED,
    MODE_TRACK,
    MODE_TRACK_CENTER,
    MODE_TARGET,
    MODE_TARGET_CENTER,
} Mode;

static Mode mode_of(const MjcfFrame *frame) {
    static const char *const names[] = {"fixed", "track", "trackcom", "targetbody", "targetbodycom", NULL};
    return node_choice(&frame->node, "mode", names, MODE_FIXED);
}

static Vec3 free_camera_direction(MjcfModel *model) {
    MjcfNode global = mjcf_merged_node(&model->context, "visual", "global");
    double azimuth = RADIANS_PER_DEGREE * node_number(&global, "azimuth", 90);
    double elevation = RADIANS_PER_DEGREE * node_number(&global, "elevation", -45);
    return vec3_make((float)(exact_cos(elevation) * exact_cos(azimuth)),
                     (float)(exact_cos(elevation) * exact_sin(azimuth)), (float)exact_sin(elevation));
}

// MuJoCo's free camera, if the file says what it looks at; else the view frames the scene.
static json_t *free_view(MjcfModel *model) {
    json_t *view = json_pack("{s:s}", "name", mjcf_claim_name(model, "camera", "main"));
    MjcfNode statistic = mjcf_merged_node(&model->context, "statistic", NULL);
    MjcfNode global = mjcf_merged_node(&model->context, "visual", "global");
    double distance = 1.5 * node_number(&statistic, "extent", 0);
    if (distance > 0 && node_text(&statistic, "center")) {
        Vec3 forward = free_camera_direction(model);
        Vec3 center = node_vector(&statistic, "center", vec3_make(0, 0, 0));
        json_put_vector(view, "eye", vec3_sub(center, vec3_scale(forward, (float)distance)));
        json_put_vector(view, "target", center);
        json_put_number(view, "fov_deg", node_number(&global, "fovy", 45));
    }
    return view;
}

static void put_lens(json_t *view, const MjcfNode *node) {
    double pixels[] = {1, 1};
    double sensor[2] = {0};
    double focal[2] = {0};
    node_numbers(node, "resolution", pixels, 2, 2);
    node_numbers(node, "sensorsize", sensor, 2, 2);
    node_numbers(node, "focal", focal, 2, 2);
    if (MIN(pixels[0], pixels[1]) > 1) {
        json_object_set_new(view, "width", json_integer((json_int_t)pixels[0]));
        json_object_set_new(view, "height", json_integer((json_int_t)pixels[1]));
    }
    double fovy = node_number(node, "fovy", 45);
    if (sensor[1] > 0) {
        focal[1] *= pixels[1] / sensor[1];
        node_numbers(node, "focalpixel", focal, 2, 2);
        fovy = 2 * exact_atan2(pixels[1] / 2, focal[1]) / RADIANS_PER_DEGREE;
    }
    bool is_flat =
        text_equal(node_text(node, "projection"), "orthographic") || node_flag(node, "orthographic", false);
    json_put_number(view, is_flat ? "ortho_height" : "fov_deg", fovy);
}

// A camera looks along its -Z, with Y up.
static json_t *camera_view(MjcfModel *model, const MjcfFrame *camera, size_t index) {
    MjcfDocument *document = &model->context.document;
    const MjcfBody *body = camera->body;
    const char *name = camera->name
                           ? camera->name
                           : mjcf_claim_name(model, "camera", mjcf_format(document, "camera_%zu", index));
    json_t *view = json_pack("{s:s}", "name", name);
    Mode mode = mode_of(camera);
    Pose pose = camera->pose;
    if (body->index > 0 && mode != MODE_FIXED) {
        pose = pose_compose((Pose){.rotation = body->world_pose.rotation}, pose);
    }
    if (body->index > 0) {
        json_put_text(view, mode == MODE_FIXED ? "mount" : "follow", body->name);
    }
    Vec3 target = pose_apply(pose, vec3_make(0, 0, -1));
    const MjcfBody *watched =
        mode >= MODE_TARGET ? mjcf_follow(model, &camera->node, "target", "body") : NULL;
    if (watched) {
        mjcf_warn(document, camera->node.element, "this camera keeps looking where \"%s\" starts",
                  watched->name);
        target = vec3_sub(watched->world_pose.position, body->world_pose.position);
    } else {
        json_put_vector(view, "up", quat_rotate(pose.rotation, vec3_make(0, 1, 0)));
    }
    json_put_vector(view, "eye", pose.position);
    json_put_vector(view, "target", target);
    put_lens(view, &camera->node);
    return view;
}

// MuJoCo's lamps do not fade with distance. These are as bright at the world's origin as they are there.
static void put_lamp(json_t *keys, const MjcfFrame *light, Pose pose, double brightness, bool is_spot) {
    double distance = MAX(vec3_length(pose_apply(light->body->world_pose, light->pose.position)), 1);
    json_put_vector(keys, "position", pose.position);
    json_put_number(keys, "intensity", MIN(brightness * distance * distance, 1e9));
    if (is_spot) {
        json_put_number(keys, "angle_deg", CLAMP(node_number(&light->node, "cutoff", 45), 1, 80));
        json_put_number(keys, "softness", 1);
    }
}

static json_t *read_light(const MjcfFrame *light, int *sun_count) {
    static const char *const types[] = {"spot", "directional", "point", "image", NULL};
    static const char *const scene_types[] = {"spot", "sun", "point", NULL};
    const MjcfNode *node = &light->node;
    const char *type = scene_types[node_choice(node, "type", types, node_flag(node, "directional", false))];
    Vec3 color = node_vector(node, "diffuse", vec3_make(0.7F, 0.7F, 0.7F));
    color = vec3_make(MAX(color.x, 0), MAX(color.y, 0), MAX(color.z, 0));
    float brightness = MAX(color.x, MAX(color.y, color.z));
    bool is_sun = text_equal(type, "sun");
    if (!type || !node_flag(node, "active", true) || brightness < 1e-6 ||
        (is_sun && ++*sun_count > STAGE_MAX_SUNS)) {
        return NULL;
    }
    json_t *keys = json_pack("{s:s}", "type", type);
    bool is_mounted = light->body->index > 0 && mode_of(light) == MODE_FIXED;
    Pose pose = is_mounted ? light->pose : pose_compose(light->body->world_pose, light->pose);
    if (is_mounted) {
        json_put_text(keys, "mount", light->body->name);
    }
    json_put_vector(keys, "color",
                    vec3_make(color.x / brightness, color.y / brightness, color.z / brightness));
    json_put_number(keys, "intensity", MIN(brightness, 1e9));
    if (!is_sun) {
        put_lamp(keys, light, pose, brightness, text_equal(type, "spot"));
    }
    if (!text_equal(type, "point")) {
        double direction[] = {0, 0, -1};
        node_numbers(node, "dir", direction, 3, 3);
        json_put_vector(keys, "direction", quat_rotate(pose.rotation, mjcf_direction(node, direction)));
        json_object_set_new(keys, "shadows", json_boolean(node_flag(node, "castshadow", true)));
    }
    return keys;
}

// MuJoCo's headlight moves with the camera. This one stays where the free camera starts, and is dimmer, since
// the sky gives more ambient light here.
static void put_headlight(MjcfModel *model, json_t *scene) {
    MjcfNode headlight = mjcf_merged_node(&model->context, "visual", "headlight");
    Vec3 color = node_vector(&headlight, "diffuse", vec3_make(0.4F, 0.4F, 0.4F));
    if (node_number(&headlight, "active", 1) != 0) {
        json_t *keys = json_pack("{s:s, s:b}", "type", "sun", "shadows", false);
        json_put_number(keys, "intensity", CLAMP((color.x + color.y + color.z) / 3, 0, 2) / 2);
        json_put_vector(keys, "direction", free_camera_direction(model));
        json_put_item(scene, "lights", keys);
    }
}

static void put_sky(MjcfModel *model, json_t *scene) {
    MjcfDocument *document = &model->context.document;
    for (const XmlElement *each = NULL; (each = mjcf_next_in_section(document, "asset", each));) {
        MjcfNode texture = mjcf_plain_node(&model->context, each);
        if (!text_equal(node_text(&texture, "type"), "skybox")) {
            continue;
        }
        if (!node_text(&texture, "builtin")) {
            mjcf_warn(document, each, "a sky from a file is not supported, and the usual one is drawn");
            continue;
        }
        double colors[3][3];
        mjcf_texture_colors(&texture, colors);
        for (int i = 0; i < 3; i++) {
            colors[2][i] = (colors[0][i] + colors[1][i]) / 2;
        }
        json_object_set_new(scene, "sky",
                            json_pack("{s:o, s:o, s:o, s:b}", "zenith", json_rounded_list(colors[0], 3),
                                      "ground", json_rounded_list(colors[1], 3), "horizon",
                                      json_rounded_list(colors[2], 3), "sun_disc", false));
    }
}

void mjcf_put_stage(MjcfModel *model, json_t *scene) {
    json_put_item(scene, "views", free_view(model));
    for (size_t i = 0; i < model->cameras.count; i++) {
        json_put_item(scene, "views", camera_view(model, model->cameras.items[i], i));
    }
    int sun_count = 0;
    for (size_t i = 0; i < model->lights.count; i++) {
        json_t *light = read_light(model->lights.items[i], &sun_count);
        if (light) {
            json_put_item(scene, "lights", light);
        }
    }
    if (json_has(scene, "lights") && sun_count < STAGE_MAX_SUNS) {
        put_headlight(model, scene);
    }
    put_sky(model, scene);
}
