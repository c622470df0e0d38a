#include "render_offscreen/overlay/overlay_list.h"

bool overlay_list_is_empty(const OverlayList *list) {
    return list->lines.count == 0 && list->lines_on_top.count == 0 && list->quads.count == 0;
}

void overlay_list_free(OverlayList *list) {
    ARRAY_FREE(&list->lines);
    ARRAY_FREE(&list->lines_on_top);
    ARRAY_FREE(&list->quads);
    asset_set_free(&list->images);
}
