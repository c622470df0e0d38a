#include "sim/world/event.h"

#include "base/text.h"

static const char *const type_names[EVENT_TYPE_COUNT] = {"touch", "part",  "enter",   "exit",   "sleep",
                                                         "wake",  "break", "refused", "signal", "crush"};

const char *event_type_name(EventType type) {
    return type_names[type];
}

bool event_type_parse(const char *name, EventType *type) {
    for (int i = 0; i < EVENT_TYPE_COUNT; i++) {
        if (text_equal(type_names[i], name)) {
            *type = (EventType)i;
            return true;
        }
    }
    return false;
}
