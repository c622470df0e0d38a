// A film's frames side by side in one picture, row by row.
#pragma once

#include "replay/film/film.h"

// Before film_open. Unless the order says otherwise, its frames become small, and show their ticks.
void contact_sheet_prepare(Film *film, bool has_overlay_parameter);

// Shoots an open film, and appends the sheet in the order's format: FRAME_PNG or FRAME_JPEG.
bool contact_sheet_make(Film *film, FrameService *service, int columns, Buffer *out, Error *error);
