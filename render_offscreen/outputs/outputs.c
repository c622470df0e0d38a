#include "render_offscreen/outputs/outputs.h"

#include <stdlib.h>

void render_result_free(RenderResult *result) {
    free(result->color);
    free(result->depth);
    free(result->ids);
    free(result->normals);
    *result = (RenderResult){0};
}
