#include "replay/testing/golden_image.h"

#include <string.h>

#include "base/memory.h"

PictureDifference pictures_compare(Picture expected, Picture actual) {
    static const uint8_t orange[] = {255, 160, 0, 255}, red[] = {230, 0, 40, 255};
    PictureDifference difference = {0};
    size_t size = (size_t)expected.width * expected.height * 4;
    uint8_t *marks = buffer_extend(&difference.pixels, size);
    for (size_t i = 0; i < size; i += 4) {
        int levels = 0, brightness = 0;
        for (size_t channel = i; channel < i + 3; channel++) {
            levels = MAX(levels, abs(expected.pixels[channel] - actual.pixels[channel]));
            brightness += expected.pixels[channel];
        }
        difference.changed += levels > 0;
        difference.changed_much += levels > FOREIGN_LEVELS_ALLOWED;
        difference.most_levels = MAX(difference.most_levels, levels);
        uint8_t grey = (uint8_t)(191 + brightness / 12);
        const uint8_t faded[] = {grey, grey, grey, 255};
        memcpy(&marks[i], levels > FOREIGN_LEVELS_ALLOWED ? red : levels > 0 ? orange : faded, 4);
    }
    return difference;
}

bool picture_difference_passes(const PictureDifference *difference, bool is_same_renderer) {
    return is_same_renderer ? difference->changed == 0 : difference->changed_much <= FOREIGN_PIXELS_ALLOWED;
}

size_t pictures_count_changed(Picture a, Picture b) {
    PictureDifference difference = pictures_compare(a, b);
    buffer_free(&difference.pixels);
    return difference.changed;
}
