#include "sim/formats/event_json.h"

void event_write(JsonWriter *writer, const Event *event) {
    jw_object(writer, NULL);
    jw_int(writer, "tick", event->tick);
    jw_string(writer, "type", event_type_name(event->type));
    jw_string(writer, "a", event->a);
    jw_string(writer, "b", event->b);
    if (event->detail) {
        jw_string(writer, "detail", event->detail);
    }
    jw_end(writer);
}
