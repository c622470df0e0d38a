// What is in a capture: its bodies and joints, and the meshes and images that they are made of.
#include "library/capture_handle.h"
#include "sim/assets/image.h"
#include "sim/assets/model.h"
#include "sim/formats/body_json.h"
#include "sim/formats/joint_json.h"

typedef union Definition {
    BodyDefinition body;
    JointDefinition joint;
} Definition;

// `schema` is body_schema or joint_schema.
static uint32_t add_from_json(OrreryCapture *capture, const Schema *schema, const char *text, Error *error) {
    JsonDocument document = {0};
    if (!json_document_parse(&document, NULL, text, strlen(text), error)) {
        return 0;
    }
    Arena arena = {0};
    JsonReader *reader = &capture->reader.json;
    reader->arena = &arena;
    reader->error = error;
    ARRAY_PUSH(&reader->documents, &document);
    Definition definition;
    uint32_t id = 0;
    if (json_read(reader, schema, document.root, &definition)) {
        id = schema == &body_schema ? capture_add_body(capture->core, &definition.body, error)
                                    : capture_add_joint(capture->core, &definition.joint, error);
    }
    reader->documents.count = 0;
    arena_free(&arena);
    json_document_free(&document);
    return id;
}

static uint32_t end_with_id(CaptureCall *call, uint32_t id) {
    capture_call_end(call, id != 0);
    return id;
}

uint32_t orrery_capture_add_body(OrreryCapture *capture, const char *body, OrreryError *error) {
    CaptureCall call;
    bool is_given = capture_call_begin(&call, capture, error) && REQUIRE(body, &call.base.error);
    return end_with_id(&call, is_given ? add_from_json(capture, &body_schema, body, &call.base.error) : 0);
}

uint32_t orrery_capture_add_joint(OrreryCapture *capture, const char *joint, OrreryError *error) {
    CaptureCall call;
    bool is_given = capture_call_begin(&call, capture, error) && REQUIRE(joint, &call.base.error);
    return end_with_id(&call, is_given ? add_from_json(capture, &joint_schema, joint, &call.base.error) : 0);
}

bool orrery_capture_remove_body(OrreryCapture *capture, uint32_t body, OrreryError *error) {
    CaptureCall call;
    return capture_call_end(&call, capture_call_begin(&call, capture, error) &&
                                       capture_remove_body(capture->core, body, &call.base.error));
}

bool orrery_capture_remove_joint(OrreryCapture *capture, uint32_t joint, OrreryError *error) {
    CaptureCall call;
    return capture_call_end(&call, capture_call_begin(&call, capture, error) &&
                                       capture_remove_joint(capture->core, joint, &call.base.error));
}

static uint32_t find_id(const Capture *core, OrreryKind kind, const char *name, Error *error) {
    if (kind == ORRERY_BODIES) {
        const BodyState *state = capture_find_body(core, name, error);
        return state ? state->body->id : 0;
    }
    if (kind == ORRERY_JOINTS) {
        const JointState *state = capture_find_joint(core, name, error);
        return state ? state->joint->id : 0;
    }
    error_set(error, ERROR_INVALID, "a capture has only bodies and joints");
    return 0;
}

uint32_t orrery_capture_find(OrreryCapture *capture, OrreryKind kind, const char *name, OrreryError *error) {
    CaptureCall call;
    bool is_given = capture_call_begin(&call, capture, error) && REQUIRE(name, &call.base.error);
    return end_with_id(&call, is_given ? find_id(capture->core, kind, name, &call.base.error) : 0);
}

const char *orrery_capture_body_name(OrreryCapture *capture, uint32_t body) {
    CaptureCall call;
    const BodyState *state =
        capture_call_begin(&call, capture, NULL) ? capture_body(capture->core, body, NULL) : NULL;
    const char *name = state ? state->body->name : NULL;
    capture_call_end(&call, true);
    return name;
}

// Ends the call with the text that stands for the asset, which it takes over. A NULL one has failed.
static const char *end_with_pin(CaptureCall *call, const char *name, const Asset *asset) {
    const char *kept = NULL;
    if (asset) {
        OrreryCapture *capture = call->held;
        asset_set_add(&capture->assets, asset);
        char *pin = text_format("%s#%s", name, digest_text(asset->id).text);
        kept = map_get_text(&capture->pins, pin);
        if (!kept) {
            kept = text_copy(pin);
            map_put_text(&capture->pins, kept, kept);
        }
        free(pin);
    }
    asset_release(asset);
    capture_call_end(call, kept != NULL);
    return kept;
}

static ModelVertex *copy_vertices(const OrreryMesh *mesh) {
    ModelVertex *vertices = NEW_ARRAY(ModelVertex, mesh->vertex_count);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        vertices[i] = (ModelVertex){.color = {255, 255, 255, 255}};
        memcpy(&vertices[i].position, mesh->positions + 3 * i, sizeof(Vec3));
        if (mesh->normals) {
            Vec3 normal = vec3_make(mesh->normals[3 * i], mesh->normals[3 * i + 1], mesh->normals[3 * i + 2]);
            vertices[i].normal = vec3_is_finite(normal) ? vec3_normalize(normal) : (Vec3){0};
        }
        if (mesh->uvs) {
            memcpy(vertices[i].uv, mesh->uvs + 2 * i, sizeof vertices[i].uv);
        }
    }
    return vertices;
}

static bool check_mesh(const OrreryMesh *mesh, size_t triangle_count, const Limits *limits, Error *error) {
    if (!mesh->triangles && mesh->vertex_count % 3 != 0) {
        return error_set(error, ERROR_INVALID, "with no `triangles`, the vertices must come in threes");
    }
    size_t most = (size_t)limits->world.triangles;
    if (triangle_count > most || mesh->vertex_count > 3 * most) {
        return error_set(error, ERROR_LIMIT, "the mesh is past the limit of %zu triangles (max-triangles)",
                         most);
    }
    return REQUIRE(mesh->positions, error);
}

static const Asset *make_model(AssetLibrary *library, const char *name, const OrreryMesh *mesh,
                               Error *error) {
    size_t triangle_count = mesh->triangles ? mesh->triangle_count : mesh->vertex_count / 3;
    if (!check_mesh(mesh, triangle_count, asset_library_limits(library), error)) {
        return NULL;
    }
    ModelVertex *vertices = copy_vertices(mesh);
    uint32_t *indices = NEW_ARRAY(uint32_t, 3 * triangle_count);
    for (size_t i = 0; i < 3 * triangle_count; i++) {
        indices[i] = mesh->triangles ? mesh->triangles[i] : (uint32_t)i;
    }
    Model model = {MODEL_TRIANGLES, vertices, (uint32_t)mesh->vertex_count, indices,
                   (uint32_t)(3 * triangle_count)};
    const Asset *asset = model_asset_create(library, name, &model, error);
    free(vertices);
    free(indices);
    return asset;
}

const char *orrery_capture_add_mesh(OrreryCapture *capture, const char *name, const OrreryMesh *mesh,
                                    OrreryError *error) {
    CaptureCall call;
    Error *failure = &call.base.error;
    OrreryMesh whole;
    bool is_given = capture_call_begin(&call, capture, error) &&
                    require_name("a mesh's name", name, failure) && REQUIRE(mesh, failure) &&
                    options_read(mesh, &whole, sizeof whole, failure);
    return end_with_pin(&call, name,
                        is_given ? make_model(capture->loader.library, name, &whole, failure) : NULL);
}

const char *orrery_capture_add_image(OrreryCapture *capture, const char *name, uint32_t width,
                                     uint32_t height, const uint8_t *pixels, OrreryError *error) {
    CaptureCall call;
    Error *failure = &call.base.error;
    bool is_given = capture_call_begin(&call, capture, error) &&
                    require_name("an image's name", name, failure) && REQUIRE(pixels, failure);
    int columns = (int)MIN(width, INT32_MAX), rows = (int)MIN(height, INT32_MAX);
    return end_with_pin(
        &call, name,
        is_given ? image_asset_create(capture->loader.library, name, columns, rows, pixels, failure) : NULL);
}
