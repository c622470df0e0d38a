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
    if (event->has_impact) {
        jw_floats(writer, "point", &event->impact.point.x, 3);
        jw_floats(writer, "normal", &event->impact.normal.x, 3);
        jw_float(writer, "speed", event->impact.speed);
        jw_float(writer, "impulse", event->impact.impulse);
    }
    jw_end(writer);
}
