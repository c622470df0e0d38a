#include "render_offscreen/frames/frame_formats.h"

#include "render_offscreen/encode/encode.h"
#include "render_offscreen/frames/render_documents.h"

static size_t pixel_count(const Drawing *drawing) {
    return (size_t)drawing->result.width * (size_t)drawing->result.height;
}

// The colour output, or a picture of whichever other was drawn.
static Picture picture_of(Drawing *drawing) {
    RenderResult *result = &drawing->result;
    if (!result->color) {
        result->color = NEW_ARRAY(uint8_t, 4 * pixel_count(drawing));
        Output output = drawing->order.output;
        output_types[output].false_color(result->images[output], pixel_count(drawing), result->color);
    }
    return (Picture){result->width, result->height, result->color};
}

static bool has_alpha(const Drawing *drawing) {
    const FrameOrder *order = &drawing->order;
    return order->parameters.transparent_background && order->output == OUTPUT_COLOR &&
           order->format != FRAME_TARGET_PNG;
}

static void write_png(Drawing *drawing, Buffer *out) {
    (has_alpha(drawing) ? encode_png_with_alpha : encode_png)(picture_of(drawing), out);
}

static void write_jpeg(Drawing *drawing, Buffer *out) {
    encode_jpeg(picture_of(drawing), drawing->order.parameters.quality, drawing->helpers, out);
}

static void write_y4m(Drawing *drawing, Buffer *out) {
    encode_y4m_frame(picture_of(drawing), out);
}

static void write_rgba(Drawing *drawing, Buffer *out) {
    size_t start = out->size;
    buffer_append(out, picture_of(drawing).pixels, 4 * pixel_count(drawing));
    for (size_t alpha = start + 3; alpha < out->size && !has_alpha(drawing); alpha += 4) {
        out->data[alpha] = (char)255;
    }
}

static void write_color_npy(Drawing *drawing, Buffer *out) {
    const RenderResult *result = &drawing->result;
    size_t shape[3] = {(size_t)result->height, (size_t)result->width, has_alpha(drawing) ? 4 : 3};
    encode_npy_header("|u1", shape, 3, out);
    uint8_t *pixels = buffer_extend(out, shape[2] * pixel_count(drawing));
    for (size_t i = 0; i < pixel_count(drawing); i++) {
        memcpy(pixels + shape[2] * i, result->color + 4 * i, shape[2]);
    }
}

static void write_npy(Drawing *drawing, Buffer *out) {
    if (drawing->order.output == OUTPUT_COLOR) {
        write_color_npy(drawing, out);
        return;
    }
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
                   "the elements are written as they lie in memory");
    const RenderResult *result = &drawing->result;
    const OutputType *type = &output_types[drawing->order.output];
    size_t shape[3] = {(size_t)result->height, (size_t)result->width, (size_t)type->components};
    encode_npy_header(type->is_integer ? "<u4" : "<f4", shape, type->components > 1 ? 3 : 2, out);
    buffer_append(out, result->images[drawing->order.output], output_pixel_size(type) * pixel_count(drawing));
}

static JsonWriter begin_document(const Drawing *drawing, Buffer *out) {
    const FrameContent *content = &drawing->content;
    JsonWriter json = {.out = out};
    jw_object(&json, NULL);
    if (content->run) {
        jw_int(&json, "run", content->run);
    }
    jw_double(&json, "tick", frame_content_tick(content));
    return json;
}

static void write_camera(Drawing *drawing, Buffer *out) {
    JsonWriter json = begin_document(drawing, out);
    camera_write(&json, &drawing->camera);
    jw_floats(&json, "eye", &drawing->look_at.eye.x, 3);
    jw_floats(&json, "target", &drawing->look_at.target.x, 3);
    jw_floats(&json, "up", &drawing->look_at.up.x, 3);
    jw_end(&json);
}

static void write_stats(Drawing *drawing, Buffer *out) {
    JsonWriter json = begin_document(drawing, out);
    render_stats_write(&json, &drawing->result.stats, drawing->result.width, drawing->result.height);
    jw_end(&json);
}

static void write_vector_if(JsonWriter *json, const char *key, bool present, Vec3 vector) {
    if (present) {
        jw_floats(json, key, &vector.x, 3);
    } else {
        jw_null(json, key);
    }
}

static void write_pick(Drawing *drawing, Buffer *out) {
    const Camera *camera = &drawing->camera;
    const RenderResult *result = &drawing->result;
    const BodyState *state = body_table_find(&drawing->content.snapshot->bodies, result->ids[0]);
    bool hit = isfinite(result->depth[0]);
    Vec3 normal = {result->normals[0], result->normals[1], result->normals[2]};

    JsonWriter json = begin_document(drawing, out);
    jw_string(&json, "body", state ? state->body->name : NULL);
    jw_int(&json, "id", result->ids[0]);
    jw_float(&json, "depth", result->depth[0]);
    write_vector_if(&json, "point", hit, camera_unproject(camera, 0, 0, result->depth[0]));
    write_vector_if(&json, "normal", hit, quat_rotate(camera->pose.rotation, normal));
    jw_object(&json, "ray");
    write_vector_if(&json, "from", true, camera_unproject(camera, 0, 0, 0));
    write_vector_if(&json, "to", true, camera_unproject(camera, 0, 0, camera->far));
    jw_end(&json);
    jw_end(&json);
}

#define PNG_TYPE "image/png"
#define JSON_TYPE "application/json"
#define BINARY_TYPE "application/octet-stream"

const FormatType frame_formats[FRAME_FORMAT_COUNT] = {
    [FRAME_PNG] = {PNG_TYPE, write_png, .shows_any_output = true},
    [FRAME_JPEG] = {"image/jpeg", write_jpeg, RENDER_COLOR},
    [FRAME_NPY] = {BINARY_TYPE, write_npy, .shows_any_output = true},
    [FRAME_CAMERA_JSON] = {JSON_TYPE, write_camera, 0},
    [FRAME_STATS_JSON] = {JSON_TYPE, write_stats, RENDER_COLOR},
    [FRAME_PICK_JSON] = {JSON_TYPE, write_pick, RENDER_DEPTH | RENDER_IDS | RENDER_NORMALS},
    [FRAME_TARGET_PNG] = {PNG_TYPE, write_png, RENDER_COLOR},
    [FRAME_RGBA] = {BINARY_TYPE, write_rgba, .shows_any_output = true},
    [FRAME_Y4M] = {BINARY_TYPE, write_y4m, RENDER_COLOR},
};

unsigned frame_order_outputs(const FrameOrder *order) {
    const FormatType *format = &frame_formats[order->format];
    return format->outputs | order->further_outputs | (format->shows_any_output ? 1U << order->output : 0);
}
