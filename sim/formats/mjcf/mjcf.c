#include "sim/formats/mjcf/mjcf.h"

#include "sim/formats/mjcf/sections.h"
#include "sim/formats/mjcf/stage.h"

static void put_options(MjcfModel *model, json_t *scene) {
    static const char *const integrators[] = {"Euler", "RK4", "implicit", "implicitfast", NULL};
    static const char *const nearest[] = {"euler", "rk4", "implicitfast", "implicitfast"};
    const MjcfNode *option = &model->option;
    double timestep = node_number(option, "timestep", 0.002);
    if (timestep < 1e-5 || timestep > 1) {
        node_fail(option, "the timestep must be from 0.00001 to 1 s");
    }
    const char *title = xml_attribute(model->context.document.root, "model");
    json_object_update_new(scene, json_pack("{s:s*, s:f, s:i, s:b}", "title", title, "timestep", timestep,
                                            "substeps", 1, "sleep", false));
    Vec3 gravity = node_vector(option, "gravity", vec3_make(0, 0, -9.81F));
    json_put_vector(scene, "gravity", mjcf_is_enabled(model, "gravity") ? gravity : vec3_make(0, 0, 0));
    const char *integrator = nearest[node_choice(option, "integrator", integrators, 0)];
    for (size_t i = 0; i < model->bodies.count; i++) {
        const MjcfBody *body = model->bodies.items[i];
        if (body->robot) {
            json_object_update_new(body->robot, json_pack("{s:s, s:s, s:s}", "name", body->name, "prefix", "",
                                                          "integrator", integrator));
        }
    }
}

// Gives what holds the loops and the sensors: the scene, or its one robot.
static json_t *put_mechanics(MjcfModel *model, json_t *scene) {
    static void (*const details[])(MjcfModel *) = {mjcf_put_contacts, mjcf_put_tendons, mjcf_put_actuators};
    MjcfDocument *document = &model->context.document;
    mjcf_mark_pairs(model);
    mjcf_group_robots(model);
    if (!document->failed) {
        mjcf_put_bodies(model, scene);
    }
    for (size_t i = 0; i < COUNT_OF(details) && !document->failed; i++) {
        details[i](model);
    }
    json_t *holder = model->is_robot ? json_array_get(json_object_get(scene, "robots"), 0) : scene;
    if (!holder) {
        mjcf_fail(document, document->root, "this model has no bodies to make a robot of");
    }
    if (!document->failed) {
        mjcf_put_equalities(model, holder);
        mjcf_put_sensors(model, holder);
    }
    return document->failed ? NULL : holder;
}

static void finish_scene(MjcfModel *model, json_t *scene) {
    put_options(model, scene);
    mjcf_put_keyframes(model, scene);
    mjcf_put_stage(model, scene);
}

static void finish_robot(MjcfModel *model, const char *keyframe, json_t *robot) {
    MjcfDocument *document = &model->context.document;
    const MjcfGeom *scenery = model->bodies.items[0]->geoms;
    if (scenery) {
        mjcf_warn(document, scenery->frame.node.element,
                  "a robot leaves out the geoms of the world, such as its floor; \"include\" the file to "
                  "keep them");
    }
    for (size_t i = 0; i < model->cameras.count; i++) {
        const MjcfFrame *camera = model->cameras.items[i];
        if (camera->body->index > 0) {
            mjcf_warn(
                document, camera->node.element,
                "a robot leaves out this camera; \"include\" the file, or \"mount\" a view on the link");
        }
    }
    if (keyframe) {
        mjcf_start_at_keyframe(model, keyframe, robot);
    }
}

static json_t *import(AssetLoader *loader, XmlElement *root, bool is_robot, const char *keyframe,
                      Error *error) {
    const char *naming_file = loader->naming_file;
    loader->naming_file = NULL;
    MjcfModel model = {.context.document = {.loader = loader, .error = error}, .is_robot = is_robot};
    json_t *scene = json_object();
    bool was_read = mjcf_document_open(&model.context.document, root) && mjcf_model_read(&model);
    json_t *result = was_read ? put_mechanics(&model, scene) : NULL;
    if (result && is_robot) {
        finish_robot(&model, keyframe, result);
    } else if (result) {
        finish_scene(&model, scene);
    }
    result = model.context.document.failed ? NULL : json_incref(result);
    json_decref(scene);
    mjcf_model_free(&model);
    loader->naming_file = naming_file;
    return result;
}

json_t *mjcf_import_scene(AssetLoader *loader, XmlElement *root, Error *error) {
    return import(loader, root, false, NULL, error);
}

json_t *mjcf_import_robot(AssetLoader *loader, XmlElement *root, const char *keyframe, Error *error) {
    return import(loader, root, true, keyframe, error);
}
