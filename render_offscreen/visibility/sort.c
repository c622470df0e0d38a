#include "render_offscreen/visibility/sort.h"

void sort_by_key(SortList *list) {
    uint32_t differing = 0;
    for (size_t i = 1; i < list->count; i++) {
        differing |= list->items[i].key ^ list->items[0].key;
    }
    if (!differing) {
        return;
    }
    SortEntry *from = list->items;
    SortEntry *to = memory_resize(NULL, list->capacity, sizeof *to);
    for (int shift = 0; shift < 32; shift += 8) {
        if ((differing >> shift & 255) == 0) {
            continue;
        }
        uint32_t starts[257] = {0};
        for (size_t i = 0; i < list->count; i++) {
            starts[(from[i].key >> shift & 255) + 1]++;
        }
        for (int digit = 0; digit < 256; digit++) {
            starts[digit + 1] += starts[digit];
        }
        for (size_t i = 0; i < list->count; i++) {
            to[starts[from[i].key >> shift & 255]++] = from[i];
        }
        SortEntry *sorted = to;
        to = from;
        from = sorted;
    }
    list->items = from;
    free(to);
}
