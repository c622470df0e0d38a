// `orrery check`: loads files as a run would, and says what they hold and what looks wrong.
#include <stdio.h>

#include "files/disk_source.h"
#include "files/scene_file.h"
#include "replay/testing/scene_json_schema.h"
#include "replay/testing/test_spec.h"
#include "server/api/asset_facts.h"
#include "server/cli/check_advice.h"
#include "server/cli/cli.h"
#include "sim/assets/image.h"
#include "sim/assets/library.h"
#include "sim/assets/model_nodes.h"
#include "sim/features/rules/rules.h"

// What is found is written twice as it goes: for people and as JSON members.
typedef struct Findings {
    Buffer summary;
    JsonWriter json;
    TextList warnings;
} Findings;

static void summarize_count(Findings *findings, size_t count, const char *noun) {
    buffer_printf(&findings->summary, ", %zu %s%s", count, noun, count == 1 ? "" : "s");
}

// `key` is the plural of `noun`.
static void report_count(Findings *findings, const char *key, size_t count, const char *noun) {
    jw_int(&findings->json, key, (int64_t)count);
    summarize_count(findings, count, noun);
}

static void describe_materials(const Model *model, Findings *findings) {
    Map seen = {0};
    jw_array(&findings->json, "materials");
    for (uint32_t i = 0; i < model->part_count; i++) {
        const ModelMaterial *material = &model->parts[i].material;
        char *key = text_format("%s %p %a %a %a", material->name, (const void *)material->texture,
                                material->color.r, material->color.g, material->color.b);
        if (!material->is_default && !map_put_text(&seen, key, material)) {
            jw_object(&findings->json, NULL);
            jw_string(&findings->json, "name", material->name);
            jw_floats(&findings->json, "color", &material->color.r, 4);
            jw_string(&findings->json, "texture", material->texture ? material->texture->name : NULL);
            jw_end(&findings->json);
        }
        free(key);
    }
    jw_end(&findings->json);
    summarize_count(findings, seen.count, "material");
    map_free(&seen);
}

static void describe_tree(const Model *model, Findings *findings) {
    const ModelTree *tree = model->tree;
    JsonWriter *json = &findings->json;
    jw_array(json, "nodes");
    for (uint32_t i = 0; i < tree->node_count; i++) {
        Pose pose = model_node_pose(model, i, (ModelPlacement){0});
        uint32_t parent = tree->nodes[i].parent;
        jw_object(json, NULL);
        jw_string(json, "name", tree->node_names[i]);
        jw_string(json, "parent", parent == TREE_NONE ? NULL : tree->node_names[parent]);
        jw_bool(json, "mesh", model_node_has_mesh(model, i));
        jw_floats(json, "position", &pose.position.x, 3);
        jw_floats(json, "rotation", &pose.rotation.x, 4);
        jw_end(json);
    }
    jw_end(json);
    jw_array(json, "clips");
    for (uint32_t i = 0; i < tree->clip_count; i++) {
        jw_object(json, NULL);
        jw_string(json, "name", tree->clips[i].name);
        jw_float(json, "duration", tree->clips[i].duration);
        jw_end(json);
        buffer_printf(&findings->summary, "%s \"%s\"", i == 0 ? "; clips" : ",", tree->clips[i].name);
    }
    jw_end(json);
}

// Its bounds are those that a body gets with no `scale` or `up`.
static void describe_model(const Asset *asset, Findings *findings) {
    static const char *const up_names[] = {[UP_UNSTATED] = NULL, [UP_Y] = "y", [UP_Z] = "z", [UP_X] = "x"};
    const Model *model = asset->model;
    ModelTransform transform = model_transform(model, (ModelPlacement){0});
    Bounds bounds = model_transform_bounds(&transform, model->bounds);
    Vec3 size = vec3_sub(bounds.max, bounds.min);
    JsonWriter *json = &findings->json;
    model_facts_write(json, model, bounds);
    jw_string(json, "up", up_names[model->up]);
    jw_bool(json, "vertex_colors", model->has_vertex_colors);
    buffer_printf(&findings->summary, "%s mesh, %.4g x %.4g x %.4g m", model->is_closed ? "closed" : "open",
                  size.x, size.y, size.z);
    report_count(findings, "triangles", model->index_count / 3, "triangle");
    describe_materials(model, findings);
    if (model->tree) {
        describe_tree(model, findings);
    }
    advise_on_model(asset, &findings->warnings);
}

static void describe_image(const Image *image, Findings *findings) {
    image_facts_write(&findings->json, image);
    jw_bool(&findings->json, "alpha", image->has_alpha); // another name for has_alpha, which scripts may read
    buffer_printf(&findings->summary, "%d-bit %s image, %d x %d pixels%s", image->bit_depth, image->format,
                  image->width, image->height, image->has_alpha ? ", with transparency" : "");
}

static bool describe_rules(const Asset *file, const char *path, AssetLibrary *library, Findings *findings,
                           Error *error) {
    size_t count = 0;
    if (!rules_check_alone(file, path, library, &count, &findings->warnings, error)) {
        return false;
    }
    buffer_append_text(&findings->summary, "rule file");
    report_count(findings, "rules", count, "rule");
    buffer_append_text(&findings->summary, " (to check its names too, check a scene that uses it)");
    return true;
}

static bool check_asset(const SceneLoad *load, const char *path, AssetKind kind, Findings *findings,
                        Error *error) {
    FileSource *files = disk_source_create(".", NULL, asset_library_limits(load->library));
    AssetLoader loader = {.library = load->library, .files = files, .warnings = load->warnings};
    const Asset *asset = asset_load(&loader, kind, path, error);
    bool ok = asset != NULL;
    if (ok && asset->model) {
        describe_model(asset, findings);
    } else if (ok && kind == ASSET_TEXT) {
        ok = describe_rules(asset, path, load->library, findings, error);
    } else if (ok) {
        describe_image(asset->image, findings);
    }
    asset_release(asset);
    asset_loader_finish(&loader);
    disk_source_destroy(files);
    return ok;
}

static void describe_robot(const Scene *scene, Findings *findings) {
    json_t *links =
        json_object_get(json_array_get(json_object_get(source_json(scene->source), "robots"), 0), "links");
    size_t moving_count = 0;
    double mass = 0;
    for (size_t i = 0; i < json_array_size(links); i++) {
        json_t *link = json_array_get(links, i);
        const json_t *joint = json_object_get(link, "joint");
        moving_count += json_is_array(joint) || json_has(joint, "axis");
        mass += json_number_value(json_object_get(link, "mass"));
    }
    jw_float(&findings->json, "mass", (float)mass);
    buffer_printf(&findings->summary, "robot, %.4g kg", mass);
    report_count(findings, "links", json_array_size(links), "link");
    report_count(findings, "moving_joints", moving_count, "moving joint");
}

static void describe_scene(const Snapshot *snapshot, Findings *findings) {
    buffer_append_text(&findings->summary, "scene");
    jw_int(&findings->json, "bodies", (int64_t)snapshot->bodies.count);
    buffer_printf(&findings->summary, ", %zu %s", snapshot->bodies.count,
                  snapshot->bodies.count == 1 ? "body" : "bodies");
    report_count(findings, "joints", snapshot->joint_count, "joint");
    report_count(findings, "assets", snapshot->scene->assets.count, "asset");
}

static bool check_scene(const SceneLoad *load, const char *path, Findings *findings, Error *error) {
    const Scene *scene = scene_load_file(load, path, error);
    if (!scene) {
        return false;
    }
    TestSpec spec = {0};
    bool ok = test_spec_read(&spec, scene, path, error);
    test_spec_free(&spec);
    if (ok) {
        World *world = world_create(scene, NULL);
        const Snapshot *snapshot = world_snapshot(world, 0);
        // An MJCF file is a whole scene, and has a time step.
        if (file_kind_of(path) == FILE_ROBOT && scene->settings.timestep == 0) {
            describe_robot(scene, findings);
        } else {
            describe_scene(snapshot, findings);
        }
        advise_on_world(world, snapshot, &findings->warnings);
        snapshot_release(snapshot);
        world_destroy(world);
    }
    scene_release(scene);
    return ok;
}

static bool is_rule_file(const char *path) {
    return text_ends_with(path, ".rules");
}

static bool load_file(const SceneLoad *load, const char *path, Findings *findings, Error *error) {
    if (is_rule_file(path)) {
        return check_asset(load, path, ASSET_TEXT, findings, error);
    }
    FileKind kind = file_kind_of(path);
    if (kind == FILE_SCENE || kind == FILE_ROBOT) {
        return check_scene(load, path, findings, error);
    }
    return check_asset(load, path, kind == FILE_MESH ? ASSET_MODEL : ASSET_IMAGE, findings, error);
}

static void finish_json(Findings *findings, bool ok, const Error *error) {
    JsonWriter *json = &findings->json;
    jw_bool(json, "ok", ok);
    if (error) {
        jw_string(json, "error", error->message);
    }
    jw_strings(json, "warnings", (const char *const *)findings->warnings.items, findings->warnings.count);
    jw_end(json);
}

static ExitStatus check_file(const CliArguments *arguments, SceneLoad load, const char *path) {
    static const char *const kind_names[] = {
        [FILE_SCENE] = "scene", [FILE_MESH] = "mesh", [FILE_IMAGE] = "image", [FILE_ROBOT] = "robot"};
    Buffer json = {0};
    Findings findings = {.json = {.out = &json}};
    load.warnings = &findings.warnings;
    jw_object(&findings.json, NULL);
    jw_string(&findings.json, "file", path);
    jw_string(&findings.json, "kind", is_rule_file(path) ? "rules" : kind_names[file_kind_of(path)]);
    buffer_printf(&findings.summary, "%s: ", path);

    Error error;
    bool loads = load_file(&load, path, &findings, &error);
    cli_print_warnings(&findings.warnings);
    ExitStatus status = EXIT_FINE;
    if (!loads) {
        status = cli_fail(&error);
    } else if (cli_has(arguments, "strict") && findings.warnings.count > 0) {
        status = EXIT_CHECK_FAILED;
    }
    if (cli_has(arguments, "json")) {
        finish_json(&findings, status == EXIT_FINE, loads ? NULL : &error);
        cli_print(&json);
    } else if (loads) {
        cli_print(&findings.summary);
    }
    // Keeps each file's line beside its warnings when both streams go to one place.
    fflush(stdout);
    buffer_free(&json);
    buffer_free(&findings.summary);
    text_list_free(&findings.warnings);
    return status;
}

static ExitStatus print_schema(void) {
    Buffer text = {0};
    scene_json_schema_write(&text);
    cli_print(&text);
    buffer_free(&text);
    return EXIT_FINE;
}

static bool add_roots(const CliArguments *arguments, Roots *roots, Error *error) {
    bool ok = true;
    for (size_t i = 0; ok && cli_text_at(arguments, "root", i); i++) {
        ok = roots_add_flag(roots, cli_text_at(arguments, "root", i), error);
    }
    return ok;
}

static ExitStatus run_check(const CliArguments *arguments) {
    Error error;
    if (cli_has(arguments, "schema") == (arguments->operands.count > 0)) {
        error_set(&error, ERROR_INVALID, "check takes either files or --schema");
        return cli_fail(&error);
    }
    if (cli_has(arguments, "schema")) {
        return print_schema();
    }
    Roots *roots = roots_create(&arguments->limits);
    SceneLoad load = {.library = asset_library_create(&arguments->limits), .roots = roots};
    bool has_roots = add_roots(arguments, roots, &error);
    ExitStatus status = has_roots ? EXIT_FINE : cli_fail(&error);
    for (size_t i = 0; i < arguments->operands.count && has_roots; i++) {
        status = exit_status_worst(status, check_file(arguments, load, arguments->operands.items[i]));
    }
    asset_library_destroy(load.library);
    roots_destroy(roots);
    return status;
}

static const CliOption options[] = {
    {.name = "json", .help = "Print one line of JSON for each file"},
    {.name = "strict", .help = "Exit with status 1 if there are warnings"},
    {.name = "root",
     .value_name = "NAME=DIR",
     .help = "A folder that scenes name as NAME:path",
     .repeats = true},
    {.name = "schema", .help = "Print the JSON Schema of scene files, for editors"},
    {0},
};

static const char *const examples[] = {
    "orrery check scene.json",
    "orrery check --json duck.obj",
    "orrery check --strict robots/*.urdf",
    "orrery check --schema > scene.schema.json",
    NULL,
};

const CliCommand check_command = {
    .name = "check",
    .operands = "FILE...",
    .least_operands = 0,
    .most_operands = -1,
    .summary = "Load scenes, meshes, images, robots or rule files, and warn of likely mistakes",
    .options = options,
    .examples = examples,
    .run = run_check,
};
