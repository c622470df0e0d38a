#include "replay/film/contact_sheet.h"

#include "base/memory_reserve.h"
#include "render_offscreen/encode/encode.h"
#include "render_offscreen/overlay/overlay.h"

enum {
    USUAL_FRAME_WIDTH = 320
};

typedef struct Sheet {
    int64_t columns, rows, most_side;
    int frame_width, frame_height;
    int64_t filled;
    uint8_t *pixels; // cells that no frame fills stay black and clear
} Sheet;

void contact_sheet_prepare(Film *film, bool has_overlay_parameter) {
    FrameParameters *parameters = &film->order.parameters;
    if (!parameters->camera.width && !parameters->camera.height) {
        parameters->camera.width = USUAL_FRAME_WIDTH;
    }
    if (!has_overlay_parameter && (film->ticks.reaches_end || film->ticks.first != film->ticks.last)) {
        parameters->overlays = OVERLAY_TICK;
    }
}

static bool start_sheet(Sheet *sheet, const EncodedFrame *frame, Error *error) {
    double width = (double)sheet->columns * frame->width;
    double height = (double)sheet->rows * frame->height;
    if (MAX(width, height) > (double)sheet->most_side) {
        return error_set(
            error, ERROR_LIMIT,
            "the sheet would be %.0f x %.0f pixels, past the limit of %lld a side (--max-frame-side): "
            "take fewer ticks or a smaller width",
            width, height, (long long)sheet->most_side);
    }
    sheet->frame_width = frame->width;
    sheet->frame_height = frame->height;
    // Its pixels, and what encoding them takes.
    if (!memory_check_large((size_t)(width * height) * 16, error)) {
        return false;
    }
    sheet->pixels = memory_zeroed((size_t)(width * height), 4);
    return true;
}

static bool add_frame(void *context, const EncodedFrame *frame, int64_t number, Error *error) {
    (void)number;
    Sheet *sheet = context;
    if (!sheet->pixels && !start_sheet(sheet, frame, error)) {
        return false;
    }
    if (!film_check_size(frame, sheet->frame_width, sheet->frame_height, error)) {
        return false;
    }
    size_t row_bytes = (size_t)4 * (size_t)frame->width;
    int64_t top = sheet->filled / sheet->columns * frame->height;
    for (int row = 0; row < frame->height; row++) {
        size_t place = (size_t)((top + row) * sheet->columns + sheet->filled % sheet->columns);
        memcpy(sheet->pixels + place * row_bytes, frame->bytes->data + (size_t)row * row_bytes, row_bytes);
    }
    sheet->filled++;
    return true;
}

bool contact_sheet_make(Film *film, FrameService *service, int columns, Buffer *out, Error *error) {
    const FrameParameters *parameters = &film->order.parameters;
    bool is_jpeg = film->order.format == FRAME_JPEG;
    if (is_jpeg && parameters->transparent_background) {
        return error_set(error, ERROR_INVALID, "JPEG cannot have background=transparent; PNG can");
    }
    Sheet sheet = {.columns = MIN(columns, film->frame_count),
                   .most_side = is_jpeg ? MIN(parameters->most_side, JPEG_MAX_SIDE) : parameters->most_side};
    sheet.rows = (film->frame_count + sheet.columns - 1) / sheet.columns;
    film->order.format = FRAME_RGBA;
    bool made = film_shoot(film, service, add_frame, &sheet, error);
    Picture picture = {(int)sheet.columns * sheet.frame_width, (int)sheet.rows * sheet.frame_height,
                       sheet.pixels};
    if (made && is_jpeg) {
        encode_jpeg(picture, parameters->quality, NULL, out);
    } else if (made) {
        (parameters->transparent_background ? encode_png_with_alpha : encode_png)(picture, out);
    }
    free(sheet.pixels);
    return made;
}
