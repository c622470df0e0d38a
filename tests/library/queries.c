// Asks about a ball that falls beside a crate, through orrery.h alone.
#include <assert.h>
#include <math.h>
#include <orrery.h>
#include <string.h>

static const char scene[] =
    "{\"bodies\": [{\"name\": \"ground\", \"shape\": {\"type\": \"plane\"}},"
    "{\"name\": \"crate\", \"shape\": {\"type\": \"box\", \"size\": [1, 1, 1]}, \"position\": [0, 0, 3]},"
    "{\"name\": \"ball\", \"shape\": {\"type\": \"sphere\", \"radius\": 0.5}, \"position\": [4, 0, 3], "
    "\"mass\": 2}]}";
static const char marble[] = "{\"type\": \"sphere\", \"radius\": 0.25}";

enum {
    GROUND = 1,
    CRATE,
    BALL
};

static bool is_near(float value, float expected) {
    return fabsf(value - expected) < 1e-4F;
}

static void cast_rays(OrreryWorld *world) {
    const float from[] = {0, 0, 10, 9, 9, 10}, to[] = {0, 0, -10, 9, 9, 5};
    OrreryHit hits[2];
    assert(orrery_world_raycast(world, from, to, 2, NULL, hits, NULL));
    assert(hits[0].id == CRATE && is_near(hits[0].point[2], 3.5F) && hits[1].id == 0 &&
           hits[1].fraction == 1);

    OrreryFilter filter = {sizeof filter, .ignore = (const char *[]){"cr*", NULL}};
    assert(orrery_world_raycast(world, from, to, 1, &filter, hits, NULL) && hits[0].id == GROUND);
    filter = (OrreryFilter){sizeof filter, .groups = 1U << 7};
    assert(orrery_world_raycast(world, from, to, 1, &filter, hits, NULL) && hits[0].id == 0);

    OrreryState *state = orrery_world_state(world, ORRERY_NOW, NULL);
    assert(strcmp(orrery_state_body(state, CRATE)->name, "crate") == 0 && !orrery_state_body(state, 0));
    orrery_state_free(state);
}

static void ask_about_solids(OrreryWorld *world) {
    OrrerySolid solid = {sizeof solid, .shape = marble, .position = (float[]){0, 0, 10}};
    OrreryHit hit;
    assert(orrery_world_shapecast(world, &solid, (float[]){0, 0, 0}, NULL, &hit, NULL));
    assert(hit.id == CRATE && is_near(hit.fraction, 0.625F));

    solid = (OrrerySolid){sizeof solid, .body = "ball", .position = (float[]){0, 0, 2.2F}};
    uint32_t *ids = orrery_world_overlap(world, &solid, NULL, NULL);
    assert(ids[0] == CRATE && ids[1] == 0);
    orrery_free(ids);

    OrreryClosest closest;
    solid.position = NULL;
    assert(orrery_world_closest(world, &solid, NULL, INFINITY, NULL, &closest, NULL));
    assert(closest.id == GROUND && is_near(closest.distance, 2.5F));
    assert(orrery_world_closest(world, &solid, "crate", INFINITY, NULL, &closest, NULL));
    assert(is_near(closest.distance, 3) && is_near(closest.normal[0], -1));

    OrreryError error;
    solid = (OrrerySolid){sizeof solid, .shape = "{\"type\": \"sphere\", \"radios\": 1}"};
    assert(!orrery_world_overlap(world, &solid, NULL, &error) && strstr(error.message, "radius"));
    assert(!orrery_world_overlap(world, NULL, NULL, &error) && error.code == ORRERY_INVALID);
}

static void hear_the_landing(OrreryWorld *world) {
    for (bool has_landed = false; !has_landed;) {
        assert(orrery_world_tick(world) < 60 && orrery_world_step(world, 1, NULL));
        OrreryEvent *events = orrery_world_events(world, NULL);
        has_landed = events[0].type != NULL;
        if (has_landed) {
            assert(strcmp(events[0].type, "touch") == 0 && strcmp(events[0].b, "ball") == 0 &&
                   !events[1].type);
            assert(fabsf(events[0].speed - sqrtf(2 * 9.81F * 2.5F)) < 0.1F && is_near(events[0].point[0], 4));
        }
        orrery_free(events);
    }
}

int main(void) {
    OrreryWorld *world = orrery_world_from_json(scene, NULL, NULL);
    cast_rays(world);
    ask_about_solids(world);
    hear_the_landing(world);
    orrery_world_close(world);
    return 0;
}
