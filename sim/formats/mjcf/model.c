#include "sim/formats/mjcf/model.h"

#include "sim/formats/mjcf/assets.h"
#include "sim/formats/mjcf/bodies.h"

void *mjcf_allocate(MjcfModel *model, size_t size) {
    return arena_allocate(&model->context.document.arena, 1, size);
}

void mjcf_register(MjcfModel *model, const char *kind, const char *name, const MjcfNode *node,
                   const void *thing) {
    if (name &&
        map_put_text(&model->named, mjcf_format(&model->context.document, "%s %s", kind, name), thing)) {
        node_fail(node, "there is another %s named \"%s\"", kind, name);
    }
}

void *mjcf_find(MjcfModel *model, const char *kind, const char *name) {
    char *key = text_format("%s %s", kind, name);
    void *thing = map_get_text(&model->named, key);
    free(key);
    return thing;
}

void *mjcf_follow(MjcfModel *model, const MjcfNode *node, const char *attribute, const char *kind) {
    const char *name = node_required_text(node, attribute);
    void *thing = mjcf_find(model, kind, name);
    if (!thing) {
        node_fail(node, "no %s is named \"%s\"", kind, name);
    }
    return thing;
}

const char *mjcf_claim_name(MjcfModel *model, const char *kind, const char *wanted) {
    MjcfDocument *document = &model->context.document;
    const char *claimed = mjcf_format(document, "claimed-%s", kind);
    size_t *count = mjcf_find(model, claimed, wanted);
    const char *name = wanted;
    if (!count) {
        count = mjcf_allocate(model, sizeof *count);
        map_put_text(&model->named, mjcf_format(document, "%s %s", claimed, wanted), count);
        if (!mjcf_find(model, kind, wanted)) {
            return wanted;
        }
    }
    do {
        name = mjcf_format(document, "%s_%zu", wanted, ++*count + 1);
    } while (mjcf_find(model, kind, name) || mjcf_find(model, claimed, name));
    return mjcf_claim_name(model, kind, name);
}

bool mjcf_is_enabled(const MjcfModel *model, const char *flag) {
    return node_choice(&model->flags, flag, (const char *const[]){"disable", "enable", NULL}, true);
}

bool mjcf_has_passive_forces(const MjcfModel *model) {
    return mjcf_is_enabled(model, "passive") &&
           (mjcf_is_enabled(model, "spring") || mjcf_is_enabled(model, "damper"));
}

static void read_compiler(MjcfModel *model) {
    MjcfContext *context = &model->context;
    const MjcfNode *compiler = &model->compiler;
    bool is_degrees = node_choice(compiler, "angle", (const char *const[]){"radian", "degree", NULL}, true);
    context->radians_per_unit = is_degrees ? RADIANS_PER_DEGREE : 1;
    context->autolimits = node_flag(compiler, "autolimits", true);
    node_choice(compiler, "coordinate", (const char *const[]){"local", NULL}, 0);
    const char *sequence = node_text(compiler, "eulerseq");
    if (sequence && (strlen(sequence) != 3 || strspn(sequence, "xyzXYZ") != 3)) {
        node_fail(compiler, "eulerseq needs three of the letters x, y, z, X, Y and Z");
        sequence = NULL;
    }
    context->euler_sequence = sequence ? sequence : "xyz";
}

bool mjcf_model_read(MjcfModel *model) {
    MjcfContext *context = &model->context;
    model->compiler = mjcf_merged_node(context, "compiler", NULL);
    model->option = mjcf_merged_node(context, "option", NULL);
    model->flags = mjcf_merged_node(context, "option", "flag");
    if (text_equal(node_text(&model->flags, "override"), "enable")) {
        node_fail(&model->flags, "<flag override> is not supported, and the motion would differ without it");
    }
    read_compiler(model);
    mjcf_read_classes(context);
    mjcf_register_assets(model);
    mjcf_read_bodies(model);
    return !context->document.failed;
}

void mjcf_model_free(MjcfModel *model) {
    ARRAY_FREE(&model->bodies);
    ARRAY_FREE(&model->joints);
    ARRAY_FREE(&model->cameras);
    ARRAY_FREE(&model->lights);
    ARRAY_FREE(&model->actuators);
    map_free(&model->named);
    map_free(&model->context.classes);
    arena_free(&model->context.document.arena);
}
