#include "replay/minimize/named_files.h"

#include <string.h>

#include "base/json_tree.h"
#include "base/log.h"
#include "sim/assets/loading/loader.h"

static bool stays_in_folder(json_t *string, void *unused) {
    (void)unused;
    const char *pin = json_string_value(string);
    size_t length = 0;
    if (!asset_pin_parse(pin, NULL, &length)) {
        return true;
    }
    const char *path = pin + file_name_root_length(pin);
    if (path[0] == '/' || strstr(path, "../")) {
        log_warning("the small scene was not tried, since it reads %.*s, outside the recording's folder",
                    (int)length, pin);
        return false;
    }
    return true;
}

bool named_files_may_be_read(const Parts *parts, const char *input) {
    json_t *scene = parts_assemble(parts);
    bool may = !history_is_recording(input) || json_each_string(scene, stays_in_folder, NULL);
    json_decref(scene);
    return may;
}
