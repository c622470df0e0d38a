// Watches, debug lines and text.
#include "library/world_handle.h"

static Annotations *annotations_of(OrreryWorld *world) {
    return world_annotations(handle_live(world)->world);
}

static int64_t tick_of(OrreryWorld *world) {
    return world_tick(handle_live(world)->world);
}

static bool end_annotating(WorldCall *call, OrreryWorld *world, bool succeeded) {
    if (succeeded) {
        handle_note_change(world);
    }
    return world_call_end(call, succeeded);
}

bool orrery_world_watch(OrreryWorld *world, const char *name, double value, OrreryError *error) {
    WorldCall call;
    bool is_set = world_call_hold(&call, world, error) && REQUIRE(name, &call.base.error) &&
                  annotations_watch(annotations_of(world), name, value, &call.base.error);
    return end_annotating(&call, world, is_set);
}

bool orrery_world_draw_line(OrreryWorld *world, const float from[3], const float to[3], uint32_t color,
                            uint32_t ticks, OrreryError *error) {
    WorldCall call;
    Error *failure = &call.base.error;
    if (!world_call_hold(&call, world, error) || !REQUIRE(from, failure) || !REQUIRE(to, failure)) {
        return world_call_end(&call, false);
    }
    DebugLine line = {{from[0], from[1], from[2]}, {to[0], to[1], to[2]}, color};
    return end_annotating(&call, world,
                          annotations_add_line(annotations_of(world), line, tick_of(world), ticks, failure));
}

bool orrery_world_draw_text(OrreryWorld *world, const float position[3], const char *text, uint32_t color,
                            uint32_t ticks, OrreryError *error) {
    WorldCall call;
    const Vec3 *place = position ? &(Vec3){position[0], position[1], position[2]} : NULL;
    bool is_drawn = world_call_hold(&call, world, error) && REQUIRE(text, &call.base.error) &&
                    annotations_add_text(annotations_of(world), place, text, color, tick_of(world), ticks,
                                         &call.base.error);
    return end_annotating(&call, world, is_drawn);
}

bool orrery_world_clear_drawing(OrreryWorld *world, OrreryError *error) {
    WorldCall call;
    bool is_held = world_call_hold(&call, world, error);
    if (is_held) {
        annotations_clear_drawing(annotations_of(world));
    }
    return end_annotating(&call, world, is_held);
}
