#include "sim/formats/stage_json.h"

static bool finish_intrinsics(JsonReader *reader, json_t *object, View *view) {
    bool has_focal_length = json_has(object, "fx") || json_has(object, "fy");
    view->has_intrinsics = has_focal_length || json_has(object, "cx") || json_has(object, "cy");
    if (view->has_intrinsics + json_has(object, "fov_deg") + json_has(object, "ortho_height") > 1) {
        return json_fail(reader, object, NULL,
                         "give only one of \"fov_deg\", \"ortho_height\" and the intrinsics fx, fy, cx, cy");
    }
    if (!view->has_intrinsics) {
        return true;
    }
    if (!has_focal_length) {
        return json_fail(reader, object, NULL, "\"cx\" and \"cy\" need \"fx\" or \"fy\"");
    }
    view->fx = json_has(object, "fx") ? view->fx : view->fy;
    view->fy = json_has(object, "fy") ? view->fy : view->fx;
    view->cx = json_has(object, "cx") ? view->cx : (float)(view->width - 1) / 2;
    view->cy = json_has(object, "cy") ? view->cy : (float)(view->height - 1) / 2;
    return true;
}

static bool finish_view(JsonReader *reader, json_t *object, void *target) {
    View *view = target;
    view->has_eye = json_has(object, "eye");
    view->has_target = json_has(object, "target");
    if (view->follow && view->mount) {
        return json_fail(reader, object, "mount", "give either \"follow\" or \"mount\"");
    }
    if (view->has_eye && view->has_target && vec3_is_zero(vec3_sub(view->eye, view->target))) {
        return json_fail(reader, object, "target", "it is at the same place as the eye");
    }
    if (view->far > 0 && view->far <= view->near) {
        return json_fail(reader, object, "far", "it must be beyond \"near\"");
    }
    int64_t most = scene_reader_limits(reader)->view_side;
    if (MAX(view->width, view->height) > most) {
        error_set(reader->error, ERROR_LIMIT, "a frame has at most %lld pixels a side (--max-frame-side)",
                  (long long)most);
        return json_blame(reader, object, view->width > view->height ? "width" : "height");
    }
    return finish_intrinsics(reader, object, view);
}

#define AT(member) offsetof(View, member)
#define LENGTH BETWEEN(1e-6, SCENE_MAX_MAGNITUDE)

static const Field view_fields[] = {
    NAME_FIELD("name", AT(name), false, "By default, main"),
    NAME_FIELD("follow", AT(follow), false, "A body; `eye` and `target` are then offsets from its position"),
    NAME_FIELD("mount", AT(mount), false, "A body; `eye`, `target` and `up` are then in its frame"),
    VEC3_FIELD("eye", AT(eye), false, "Where the camera is"),
    VEC3_FIELD("target", AT(target), false, "What it looks at"),
    DIRECTION_FIELD("up", AT(up), "Toward the top of the picture"),
    {"width", FIELD_INT, AT(width), .range = AT_LEAST(1), .help = "Pixels"},
    {"height", FIELD_INT, AT(height), .range = AT_LEAST(1), .help = "Pixels"},
    {"fov_deg", FIELD_FLOAT, AT(fov_deg), .range = BETWEEN(0.01, 179), .help = "The vertical field of view"},
    {"ortho_height", FIELD_FLOAT, AT(ortho_height), .range = LENGTH,
     .help = "Makes the view orthographic, and this many metres tall"},
    {"fx", FIELD_FLOAT, AT(fx), .range = LENGTH, .help = "The focal length in pixels across, as in OpenCV"},
    {"fy", FIELD_FLOAT, AT(fy), .range = LENGTH, .help = "The focal length in pixels down"},
    {"cx", FIELD_FLOAT, AT(cx), .range = SCENE_RANGE, .help = "The column of the optical axis"},
    {"cy", FIELD_FLOAT, AT(cy), .range = SCENE_RANGE, .help = "The row of the optical axis"},
    {"near", FIELD_FLOAT, AT(near), .range = LENGTH, .help = "Nothing nearer is drawn"},
    {"far", FIELD_FLOAT, AT(far), .range = LENGTH, .help = "Nothing farther is drawn"},
    {0},
};

const Schema view_schema = {
    "view", view_fields, sizeof(View), .defaults = &default_view, .finish = finish_view, .help = "A camera"};
