// The events of the last step, for a program that acts on them at every tick.
#include "library/world_handle.h"

static size_t text_size(const char *text) {
    return text ? strlen(text) + 1 : 0;
}

static const char *move_text(char **place, const char *text) {
    char *copy = text ? memcpy(*place, text, text_size(text)) : NULL;
    *place += text_size(text);
    return copy;
}

// One block, with the texts after the events.
static OrreryEvent *copy_events(const World *world) {
    size_t count;
    const Event *events = world_events(world, &count);
    size_t size = (count + 1) * sizeof(OrreryEvent);
    for (size_t i = 0; i < count; i++) {
        size += text_size(events[i].a) + text_size(events[i].b) + text_size(events[i].detail);
    }
    OrreryEvent *copies = memory_zeroed(size, 1);
    char *texts = (char *)(copies + count + 1);
    for (size_t i = 0; i < count; i++) {
        OrreryEvent *copy = &copies[i];
        copy->type = event_type_name(events[i].type);
        copy->a = move_text(&texts, events[i].a);
        copy->b = move_text(&texts, events[i].b);
        copy->detail = move_text(&texts, events[i].detail);
        const TouchImpact *impact = &events[i].impact;
        memcpy(copy->point, &impact->point, sizeof copy->point);
        memcpy(copy->normal, &impact->normal, sizeof copy->normal);
        copy->speed = impact->speed;
        copy->impulse = impact->impulse;
    }
    return copies;
}

OrreryEvent *orrery_world_events(OrreryWorld *world, OrreryError *error) {
    WorldCall call;
    bool is_held = world_call_hold(&call, world, error);
    return world_call_end_with(&call, is_held ? copy_events(handle_live(world)->world) : NULL);
}
