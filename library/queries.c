// Rays, shape casts, overlaps and closest points in the world as it is now.
#include "sim/world/queries.h"

#include "library/scene_source.h"
#include "library/vectors.h"
#include "library/world_handle.h"

static List list_of(const char *const *names) {
    List list = {(void *)names};
    while (names && names[list.count]) {
        list.count++;
    }
    return list;
}

static bool read_filter(const OrreryFilter *given, BodyFilter *filter, Error *error) {
    OrreryFilter known;
    if (!options_read(given, &known, sizeof known, error)) {
        return false;
    }
    *filter = (BodyFilter){list_of(known.ignore), list_of(known.only), known.groups ? ~known.groups : 0,
                           known.sensors};
    return true;
}

static bool cast_once(OrreryWorld *world, const CastQuery *cast, RayHits *found, OrreryHit *hit,
                      Error *error) {
    if (!world_cast(handle_live(world)->world, cast, found, error)) {
        return false;
    }
    *hit = (OrreryHit){.fraction = 1};
    if (found->count > 0) {
        const RayHit *first = found->items;
        *hit = (OrreryHit){first->body->id, .fraction = first->fraction};
        memcpy(hit->point, &first->point, sizeof hit->point);
        memcpy(hit->normal, &first->normal, sizeof hit->normal);
    }
    return true;
}

bool orrery_world_raycast(OrreryWorld *world, const float *from, const float *to, size_t count,
                          const OrreryFilter *filter, OrreryHit *hits, OrreryError *error) {
    WorldCall call;
    Error *failure = &call.base.error;
    CastQuery ray = {.probe.has_position = true};
    RayHits found = {0};
    bool is_cast = world_call_hold(&call, world, error) && REQUIRE(from, failure) && REQUIRE(to, failure) &&
                   REQUIRE(hits, failure) && read_filter(filter, &ray.filter, failure);
    for (size_t i = 0; is_cast && i < count; i++) {
        ray.probe.pose.position = vec3_or_zero(from + 3 * i);
        ray.to = vec3_or_zero(to + 3 * i);
        is_cast =
            (cast_once(world, &ray, &found, &hits[i], failure) || error_prefix(failure, "ray %zu", i)) &&
            (i % 4096 < 4095 || call_may_go_on(failure));
    }
    ARRAY_FREE(&found);
    return world_call_end(&call, is_cast);
}

// A call that asks about a solid.
typedef struct SolidCall {
    WorldCall call;
    Arena arena; // keeps the shape alive
    CastQuery cast;
} SolidCall;

static bool read_solid(SolidCall *asked, OrreryWorld *world, const OrrerySolid *solid, Error *error) {
    OrrerySolid known;
    if (!REQUIRE(solid, error) || !options_read(solid, &known, sizeof known, error)) {
        return false;
    }
    if (!known.shape == !known.body) {
        return error_set(error, ERROR_INVALID, "give either \"shape\" or \"body\"");
    }
    Probe *probe = &asked->cast.probe;
    *probe = (Probe){.body = known.body, .has_position = known.position, .has_rotation = known.rotation};
    probe->pose.position = vec3_or_zero(known.position);
    if (known.rotation) {
        probe->pose.rotation = rotation_of_argument(known.rotation);
    }
    if (known.shape) {
        probe->shape = shape_from_text(known.shape, world->folder, hosted_world_library(world->hosted),
                                       &asked->arena, error);
    }
    return known.body || probe->shape;
}

// The shape is built before the world is held.
static bool begin(SolidCall *asked, OrreryWorld *world, const OrrerySolid *solid, const OrreryFilter *filter,
                  OrreryError *report) {
    *asked = (SolidCall){0};
    Error *error = &asked->call.base.error;
    return world_call_begin(&asked->call, world, report) && read_solid(asked, world, solid, error) &&
           read_filter(filter, &asked->cast.filter, error) && handle_hold(&asked->call, world);
}

static bool end(SolidCall *asked, bool succeeded) {
    arena_free(&asked->arena);
    return world_call_end(&asked->call, succeeded);
}

bool orrery_world_shapecast(OrreryWorld *world, const OrrerySolid *solid, const float to[3],
                            const OrreryFilter *filter, OrreryHit *hit, OrreryError *error) {
    SolidCall asked;
    Error *failure = &asked.call.base.error;
    if (!begin(&asked, world, solid, filter, error) || !REQUIRE(to, failure) || !REQUIRE(hit, failure)) {
        return end(&asked, false);
    }
    RayHits found = {0};
    asked.cast.to = vec3_or_zero(to);
    bool is_cast = cast_once(world, &asked.cast, &found, hit, failure);
    ARRAY_FREE(&found);
    return end(&asked, is_cast);
}

uint32_t *orrery_world_overlap(OrreryWorld *world, const OrrerySolid *solid, const OrreryFilter *filter,
                               OrreryError *error) {
    SolidCall asked;
    Bodies found = {0};
    uint32_t *ids = NULL;
    if (begin(&asked, world, solid, filter, error) &&
        world_overlap(handle_live(world)->world, &asked.cast.probe, &asked.cast.filter, &found,
                      &asked.call.base.error)) {
        ids = NEW_ARRAY(uint32_t, found.count + 1);
        for (size_t i = 0; i < found.count; i++) {
            ids[i] = found.items[i]->id;
        }
    }
    ARRAY_FREE(&found);
    end(&asked, ids != NULL);
    return ids;
}

bool orrery_world_closest(OrreryWorld *world, const OrrerySolid *solid, const char *other, float max_distance,
                          const OrreryFilter *filter, OrreryClosest *closest, OrreryError *error) {
    SolidCall asked;
    Error *failure = &asked.call.base.error;
    Closest found;
    if (!begin(&asked, world, solid, filter, error) || !REQUIRE(closest, failure) ||
        !world_closest(handle_live(world)->world, &asked.cast.probe, other, &asked.cast.filter, max_distance,
                       &found, failure)) {
        return end(&asked, false);
    }
    *closest = (OrreryClosest){found.body ? found.body->id : 0, found.body ? found.distance : INFINITY};
    memcpy(closest->point_a, &found.point_a, sizeof closest->point_a);
    memcpy(closest->point_b, &found.point_b, sizeof closest->point_b);
    memcpy(closest->normal, &found.normal, sizeof closest->normal);
    return end(&asked, true);
}
