#include "render_offscreen/frames/drawing.h"

#include "base/memory_reserve.h"
#include "base/trace.h"
#include "render_offscreen/encode/encode.h"
#include "render_offscreen/overlay/highlight.h"
#include "render_offscreen/overlay/overlay.h"

static bool wants_color(const FrameOrder *order) {
    return frame_order_outputs(order) & RENDER_COLOR;
}

static bool check_size(const FrameOrder *order, const Camera *camera, const Limits *limits, Error *error) {
    if (order->format == FRAME_JPEG && MAX(camera->width, camera->height) > JPEG_MAX_SIDE) {
        return error_set(error, ERROR_INVALID, "a JPEG's width and height are at most %d", JPEG_MAX_SIDE);
    }
    int64_t samples = (int64_t)MAX(camera->width, camera->height) * order->parameters.aa;
    int64_t most_side = limits->frame_side;
    if (wants_color(order) && samples > most_side) {
        return error_set(
            error, ERROR_INVALID,
            "aa=%d makes this frame %lld samples a side, past the limit of %lld (--max-frame-side)",
            order->parameters.aa, (long long)samples, (long long)most_side);
    }
    return true;
}

// A pick draws its one pixel alone.
static bool crop_to_pick(const FrameOrder *order, Camera *camera, Error *error) {
    if (order->column >= camera->width || order->row >= camera->height) {
        return error_set(error, ERROR_INVALID, "x=%d, y=%d lies outside the frame of %d by %d pixels",
                         order->column, order->row, camera->width, camera->height);
    }
    camera->width = camera->height = 1;
    camera->cx -= (float)order->column;
    camera->cy -= (float)order->row;
    return true;
}

static bool check_background(const FrameOrder *order, Error *error) {
    bool has_no_alpha = order->format == FRAME_JPEG || order->format == FRAME_Y4M;
    return !(has_no_alpha && order->parameters.transparent_background) ||
           error_set(error, ERROR_INVALID, "%s cannot have background=transparent; PNG, WebM and GIF can",
                     order->format == FRAME_JPEG ? "JPEG" : "Y4M");
}

bool drawing_prepare(Drawing *drawing, const FrameOrder *order, const FrameContent *content, Error *error) {
    const FrameParameters *parameters = &order->parameters;
    *drawing = (Drawing){.order = *order};
    if (!check_background(order, error) ||
        !view_camera_and_look_at(content->snapshot, frame_parameters_view(parameters), &parameters->camera,
                                 &drawing->camera, &drawing->look_at, error) ||
        !check_size(order, &drawing->camera, content->snapshot->scene->limits, error) ||
        (order->format == FRAME_PICK_JSON && !crop_to_pick(order, &drawing->camera, error))) {
        return false;
    }
    // A selection outlasts its body when a user scrubs through time, so a missing one is no error.
    if (parameters->select[0] && wants_color(order) && order->format != FRAME_TARGET_PNG) {
        const BodyState *selected = snapshot_find_body(content->snapshot, parameters->select);
        drawing->selected_id = selected ? selected->body->id : 0;
    }
    drawing->content = frame_content_copy(content);
    return true;
}

static void build_overlay(const Drawing *drawing, Font *font, OverlayList *overlay) {
    static TraceStage stage = TRACE_STAGE("frame_overlay");
    TraceSpan span = trace_begin(&stage);
    const FrameParameters *parameters = &drawing->order.parameters;
    const FrameContent *content = &drawing->content;
    OverlayRequest request = {
        .snapshot = content->snapshot,
        .tick_fraction = content->tick_fraction,
        .past = content->past.items,
        .past_count = content->past.count,
        .camera = &drawing->camera,
        .view = parameters->hud ? drawing->look_at.view->name : NULL,
        .kinds = parameters->overlays,
        .font = font,
    };
    overlay_build(&request, overlay);
    trace_end(span);
}

bool drawing_draw(Drawing *drawing, Renderer *renderer, Font *font, Error *error) {
    const FrameOrder *order = &drawing->order;
    const CameraOverrides *overrides = &order->parameters.camera;
    OverlayList overlay = {0};
    if (wants_color(order)) {
        build_overlay(drawing, font, &overlay);
    }
    RenderRequest request = {
        .snapshot = drawing->content.snapshot,
        .camera = drawing->camera,
        .outputs = frame_order_outputs(order) | (drawing->selected_id ? RENDER_IDS : 0),
        .hidden = order->parameters.hide[0] ? order->parameters.hide : NULL,
        .hides_planes = !order->parameters.ground,
        .transparent_background = order->parameters.transparent_background,
        .shadows = order->parameters.shadows,
        .aa = order->parameters.aa,
        .overlay = overlay_list_is_empty(&overlay) ? NULL : &overlay,
        .ghost = drawing->content.ghost,
        .view =
            overrides->has_eye || overrides->has_target || overrides->fit[0] ? NULL : drawing->look_at.view,
        .is_abandoned = drawing->is_abandoned,
        .context = drawing->context,
        .time_passes = order->format == FRAME_STATS_JSON,
    };
    static TraceStage stage = TRACE_STAGE("frame_draw");
    TraceSpan span = trace_begin(&stage);
    bool drawn = renderer_draw(renderer, &request, &drawing->result, error);
    trace_end(span);
    overlay_list_free(&overlay);

    if (drawn && order->format == FRAME_TARGET_PNG) {
        render_result_free(&drawing->result);
        drawing->result = (RenderResult){0};
        return renderer_read_target(renderer, order->target, &drawing->result, error);
    }
    return drawn;
}

bool drawing_has_room_to_encode(const Drawing *drawing, Error *error) {
    // The most that a format takes: a PNG's rows, their compressed copy and the file, or three floats.
    const size_t bytes_a_pixel = 12;
    size_t pixels = (size_t)drawing->result.width * (size_t)drawing->result.height;
    return !frame_order_outputs(&drawing->order) || memory_check_large(bytes_a_pixel * pixels, error);
}

void drawing_encode(Drawing *drawing, Buffer *out) {
    static TraceStage stage = TRACE_STAGE("frame_encode");
    TraceSpan span = trace_begin(&stage);
    RenderResult *result = &drawing->result;
    if (drawing->selected_id) {
        highlight_body(result->color, result->ids, result->width, result->height, drawing->selected_id);
    }
    frame_formats[drawing->order.format].encode(drawing, out);
    trace_end(span);
}

void drawing_free(Drawing *drawing) {
    render_result_free(&drawing->result);
    frame_content_free(&drawing->content);
}
