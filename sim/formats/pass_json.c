#include "sim/formats/stage_json.h"

static const char *const effect_names[] = {"tone_map", "bloom", "depth_of_field", "motion_blur", "vignette",
                                           "shader",   NULL};

static const char *const effect_keys[][4] = {
    [EFFECT_TONE_MAP] = {"exposure"},
    [EFFECT_BLOOM] = {"threshold", "strength"},
    [EFFECT_DEPTH_OF_FIELD] = {"focus", "blur"},
    [EFFECT_MOTION_BLUR] = {"shutter"},
    [EFFECT_VIGNETTE] = {"strength"},
    [EFFECT_SHADER] = {"shader", "parameters", "second_input"},
};

static bool finish_post(JsonReader *reader, json_t *object, void *target) {
    Pass *pass = target;
    if (!json_object_get(object, "effect")) {
        pass->effect = EFFECT_SHADER;
    }
    if (pass->effect == EFFECT_SHADER && !pass->shader) {
        return json_fail(reader, object, NULL, "a post pass needs a built-in \"effect\" or a \"shader\"");
    }
    for (size_t effect = 0; effect < COUNT_OF(effect_keys); effect++) {
        for (const char *const *key = effect_keys[effect]; *key; key++) {
            if (json_object_get(object, *key) && !text_is_one_of(*key, effect_keys[pass->effect])) {
                return json_fail(reader, object, *key, "this is for the effect \"%s\", not \"%s\"",
                                 effect_names[effect], effect_names[pass->effect]);
            }
        }
    }
    return true;
}

#define AT(member) offsetof(Pass, member)
#define TARGET_FIELD                                                                                         \
    NAME_FIELD("target", AT(target), false, "What it draws into; by default, the last pass's")

static const Field shadow_fields[] = {
    {"size", FIELD_INT, AT(size), .range = BETWEEN(64, 4096),
     .help = "Texels a side of each shadow map; by default it suits the frame's size"},
    {"cascades", FIELD_INT, AT(cascades), .range = BETWEEN(1, SHADOW_MAX_CASCADES),
     .help = "Maps for the sun; by default as many as the depth of the view needs"},
    {"distance", FIELD_FLOAT, AT(distance), .range = BETWEEN(1e-3, SCENE_MAX_MAGNITUDE),
     .help = "Metres from the camera at which the sun's shadows end"},
    {"soft", FIELD_BOOL, AT(soft), .help = "Smoother edges, from four samples instead of one"},
    {0},
};

static const Field drawing_fields[] = {TARGET_FIELD, {0}};

static const Field post_fields[] = {
    TARGET_FIELD,
    NAME_FIELD("input", AT(input), false, "The target that it reads; by default, the last pass's"),
    {"effect", FIELD_ENUM, AT(effect), .choices = effect_names, .help = "What it does"},
    {"exposure", FIELD_FLOAT, AT(exposure), .range = BETWEEN(0, 1e6),
     .help = "tone_map: multiplies the light"},
    {"threshold", FIELD_FLOAT, AT(threshold), .range = BETWEEN(0, 1e6),
     .help = "bloom: the brightness past which light spreads"},
    {"strength", FIELD_FLOAT, AT(strength), .range = BETWEEN(0, 100), .help = "bloom, vignette: how much"},
    {"focus", FIELD_FLOAT, AT(focus), .range = BETWEEN(1e-3, SCENE_MAX_MAGNITUDE),
     .help = "depth_of_field: the depth that is sharp; by default, that of the middle of the picture"},
    {"blur", FIELD_FLOAT, AT(blur), .range = BETWEEN(0, 0.05),
     .help = "depth_of_field: the radius of the blur far away, as a share of the picture's height"},
    {"shutter", FIELD_FLOAT, AT(shutter), .range = BETWEEN(0, 10), .help = "motion_blur: seconds"},
    NAME_FIELD("shader", AT(shader), false, "An entry of `shaders` whose type is `effect`"),
    NAME_FIELD("second_input", AT(second_input), false, "Another target for the shader to read"),
    PARAMETERS_FIELD(AT(parameters)),
    {0},
};

static const Schema *const pass_variants[] = {
    [PASS_SHADOW] = &(const Schema){"shadow_pass", shadow_fields, sizeof(Pass), .tag = "shadow"},
    [PASS_OPAQUE] = &(const Schema){"opaque_pass", drawing_fields, sizeof(Pass), .tag = "opaque"},
    [PASS_SKY] = &(const Schema){"sky_pass", drawing_fields, sizeof(Pass), .tag = "sky"},
    [PASS_TRANSPARENT] =
        &(const Schema){"transparent_pass", drawing_fields, sizeof(Pass), .tag = "transparent"},
    [PASS_OVERLAY] = &(const Schema){"overlay_pass", drawing_fields, sizeof(Pass), .tag = "overlay"},
    [PASS_POST] =
        &(const Schema){"post_pass", post_fields, sizeof(Pass), .tag = "post", .finish = finish_post},
    NULL,
};

static const Pass default_pass = {
    .exposure = 1, .threshold = 1, .strength = 0.5f, .blur = 0.01f, .shutter = 1.0f / 60};

const Schema pass_schema = {"pass",
                            (const Field[]){{0}},
                            sizeof(Pass),
                            .defaults = &default_pass,
                            .variants = pass_variants,
                            .tag_key = "pass",
                            .tag_offset = AT(type),
                            .help = "One step of drawing a frame"};

const char *pass_type_name(PassType type) {
    return pass_variants[type]->tag;
}

const char *effect_name(Effect effect) {
    return effect_names[effect];
}

// What the passes so far have done.
typedef struct FrameProgress {
    const char *targets[FRAME_MAX_TARGETS];
    size_t target_count;
    const char *last_target;
    bool has_shadows;
} FrameProgress;

static bool is_drawn(const FrameProgress *progress, const char *target) {
    for (size_t i = 0; i < progress->target_count; i++) {
        if (text_equal(progress->targets[i], target)) {
            return true;
        }
    }
    return false;
}

static bool link_inputs(JsonReader *reader, json_t *object, Pass *pass, const FrameProgress *progress) {
    pass->input = pass->input ? pass->input : progress->last_target;
    const char *inputs[] = {pass->input, pass->second_input};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        if (inputs[i] && !is_drawn(progress, inputs[i])) {
            return json_fail(reader, object, NULL, "no earlier pass draws into the target \"%s\"", inputs[i]);
        }
    }
    return true;
}

static bool link_pass(JsonReader *reader, json_t *object, Pass *pass, FrameProgress *progress) {
    if (pass->type == PASS_SHADOW) {
        if (progress->has_shadows || progress->target_count > 0) {
            return json_fail(reader, object, NULL, "a frame has one shadow pass at most, and it comes first");
        }
        progress->has_shadows = true;
        return true;
    }
    if (pass->type == PASS_POST && !link_inputs(reader, object, pass, progress)) {
        return false;
    }
    pass->target = pass->target ? pass->target : progress->last_target;
    progress->last_target = pass->target;
    if (is_drawn(progress, pass->target)) {
        return true;
    }
    if (progress->target_count == FRAME_MAX_TARGETS) {
        return json_fail(reader, object, "target", "a frame has at most %d targets", FRAME_MAX_TARGETS);
    }
    progress->targets[progress->target_count++] = pass->target;
    return true;
}

bool frame_read_field(JsonReader *reader, const Field *field, json_t *object, void *target) {
    List *frame = target;
    Field list = {field->key, FIELD_LIST, .schema = &pass_schema};
    if (!json_read_field(reader, &list, object, frame)) {
        return false;
    }
    if (frame->count > FRAME_MAX_PASSES) {
        return json_fail(reader, object, field->key, "a frame has at most %d passes", FRAME_MAX_PASSES);
    }
    FrameProgress progress = {.last_target = frame_first_target};
    Pass *passes = frame->items;
    for (size_t i = 0; i < frame->count; i++) {
        if (!link_pass(reader, json_array_get(json_object_get(object, field->key), i), &passes[i],
                       &progress)) {
            return false;
        }
    }
    return progress.target_count > 0 || json_fail(reader, object, field->key, "no pass draws anything");
}

static bool read_shader_file(JsonReader *reader, const Field *field, json_t *object, void *target) {
    const Asset **file = target;
    *file = scene_read_asset(reader, object, field->key, ASSET_TEXT);
    return *file != NULL;
}

// Text wins over a file, so that an edit is the patch {"source": ...} wherever the shader came from.
static bool finish_shader(JsonReader *reader, json_t *object, void *target) {
    Shader *shader = target;
    if (shader->text) {
        shader->file = NULL;
    } else if (shader->file) {
        shader->text = shader->file->text;
    }
    return shader->text || json_fail(reader, object, NULL, "a shader needs a \"file\" or a \"source\"");
}

static const Field shader_fields[] = {
    {"type", FIELD_ENUM, offsetof(Shader, type), .choices = (const char *const[]){"material", "effect", NULL},
     .help = "A material defines `void surface(inout Surface s)`, an effect `vec4 effect(vec2 uv)`"},
    {"file", FIELD_CUSTOM, offsetof(Shader, file), .help = "A file of GLSL 3.30", .read = read_shader_file,
     .json_schema = "{\"type\":\"string\"}"},
    {"source", FIELD_STRING, offsetof(Shader, text), .help = "The GLSL itself; it overrides `file`"},
    {0},
};

const Schema shader_schema = {"shader", shader_fields, sizeof(Shader), .finish = finish_shader,
                              .help = "GLSL for a material or an effect"};
