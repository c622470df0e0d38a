#include "sim/world/queries.h"

#include "sim/world/feature.h"
#include "sim/world/plan.h"

// One query, as the physics is asked it.
typedef struct Search {
    const World *world;
    const BodyFilter *filter;
    const Body *own, *wanted; // either may be NULL
    const Shape *shape;       // NULL for a ray
    Pose pose;
    bool avoids_terrain;
    const Body *avoided;
} Search;

static bool is_sought(void *context, uint32_t id) {
    Search *search = context;
    const Body *body = world_body(search->world, id)->body;
    if (search->wanted ? body != search->wanted : !body_filter_accepts(search->filter, search->world, body)) {
        return false;
    }
    if (search->avoids_terrain && body->shape->terrain) {
        search->avoided = body;
        return false;
    }
    return true;
}

static QueryFilter physics_filter(Search *search) {
    const BodyFilter *filter = search->filter;
    bool is_plain = !search->wanted && !search->avoids_terrain && !filter->excluded_groups &&
                    filter->ignore.count == 0 && filter->only.count == 0;
    return (QueryFilter){search->own ? search->own->id : 0, .sensors = filter->sensors || search->wanted,
                         .accept = is_plain ? NULL : is_sought, .context = search};
}

static const BodyState *find_named(const World *world, const char *name, Error *error) {
    Plan plan;
    plan_start(&plan, world->scene, world);
    const Body *body = plan_find_body(&plan, name, error);
    plan_finish(&plan);
    if (body && !(body->shape && body->shape->collider)) {
        error_set(error, ERROR_INVALID, "\"%s\" has no shape that collides", name);
        return NULL;
    }
    return body ? world_body(world, body->id) : NULL;
}

static bool place_probe(Search *search, const Probe *probe, Error *error) {
    const BodyState *state = probe->body ? find_named(search->world, probe->body, error) : NULL;
    if (probe->body && !state) {
        return false;
    }
    search->own = state ? state->body : NULL;
    search->shape = state ? state->body->shape : probe->shape;
    search->pose = state ? state->pose : pose_identity();
    search->pose.position = probe->has_position ? probe->pose.position : search->pose.position;
    search->pose.rotation = probe->has_rotation ? probe->pose.rotation : search->pose.rotation;
    return require_coordinates("position", &search->pose.position.x, 3, error) &&
           (!probe->has_rotation || require_rotation("rotation", search->pose.rotation, error));
}

static bool ready_solid(Search *search, Error *error) {
    if (!shape_is_solid(search->shape)) {
        return error_set(error, ERROR_INVALID,
                         "a query needs a shape made of convex solids, not %s; use a \"hull\", a "
                         "\"compound\" or a mesh with \"decompose\": true",
                         search->shape ? shape_type_name(search->shape->type) : "nothing");
    }
    Vec3 size = vec3_sub(search->shape->bounds.max, search->shape->bounds.min);
    search->avoids_terrain = MAX(size.x, MAX(size.y, size.z)) > QUERY_TERRAIN_SPAN;
    return true;
}

static bool check_terrain(const Search *search, Error *error) {
    return !search->avoided ||
           error_set(error, ERROR_LIMIT,
                     "a shape that meets the terrain \"%s\" is limited to %g m across; make it smaller, or "
                     "\"ignore\" that body",
                     search->avoided->name, QUERY_TERRAIN_SPAN);
}

typedef struct Gathering {
    const World *world;
    RayHits *hits;
    Bodies *bodies;
} Gathering;

static void add_hit(void *context, const Hit *hit) {
    const Gathering *gathering = context;
    const Body *body = world_body(gathering->world, hit->body)->body;
    ARRAY_PUSH(gathering->hits, (RayHit){body, hit->point, hit->normal, hit->fraction});
}

static void add_feature_hit(const World *world, const CastQuery *cast, Vec3 from, RayHits *hits) {
    RayHit hit = {.fraction = 1};
    if (!features_raycast(world, from, cast->to, &hit) ||
        !body_filter_accepts(&cast->filter, world, hit.body)) {
        return;
    }
    size_t place = 0;
    while (place < hits->count && hits->items[place].fraction <= hit.fraction) {
        place++;
    }
    ARRAY_INSERT(hits, place, hit);
    hits->count = cast->all ? hits->count : 1;
}

bool world_cast(const World *world, const CastQuery *cast, RayHits *hits, Error *error) {
    Search search = {world, &cast->filter};
    hits->count = 0;
    if (!place_probe(&search, &cast->probe, error) || !require_coordinates("to", &cast->to.x, 3, error) ||
        (search.shape && !ready_solid(&search, error))) {
        return false;
    }
    const PhysicsWorld *physics = world->physics;
    const Collider *collider = search.shape ? search.shape->collider : NULL;
    Vec3 from = search.pose.position;
    QueryFilter filter = physics_filter(&search);
    Gathering gathering = {world, hits};
    Hit hit;
    if (cast->all && collider) {
        physics_sweep_all(physics, collider, search.pose, cast->to, &filter, add_hit, &gathering);
    } else if (cast->all) {
        physics_raycast_all(physics, from, cast->to, &filter, add_hit, &gathering);
    } else if (collider ? physics_sweep(physics, collider, search.pose, cast->to, &filter, &hit)
                        : physics_raycast(physics, from, cast->to, &filter, &hit)) {
        add_hit(&gathering, &hit);
    }
    if (!collider) {
        add_feature_hit(world, cast, from, hits);
    }
    return check_terrain(&search, error);
}

static void add_body(void *context, const Approach *approach) {
    const Gathering *gathering = context;
    ARRAY_PUSH(gathering->bodies, world_body(gathering->world, approach->body)->body);
}

bool world_overlap(const World *world, const Probe *probe, const BodyFilter *filter, Bodies *found,
                   Error *error) {
    Search search = {world, filter};
    found->count = 0;
    if (!place_probe(&search, probe, error) || !ready_solid(&search, error)) {
        return false;
    }
    QueryFilter accepted = physics_filter(&search);
    physics_nearby(world->physics, search.shape->collider, search.pose, 0, &accepted, add_body,
                   &(Gathering){world, .bodies = found});
    return check_terrain(&search, error);
}

static bool find_closest(Search *search, float max_distance, Closest *closest, Error *error) {
    if (!ready_solid(search, error)) {
        return false;
    }
    const PhysicsWorld *physics = search->world->physics;
    const Collider *collider = search->shape->collider;
    float near = MIN(max_distance, QUERY_TERRAIN_SPAN / 2);
    QueryFilter filter = physics_filter(search);
    Approach approach;
    bool is_found = physics_nearest(physics, collider, search->pose, near, &filter, &approach);
    if (!check_terrain(search, error)) {
        return false;
    }
    if (!is_found && near < max_distance) {
        search->avoids_terrain = true;
        filter = physics_filter(search);
        is_found = physics_nearest(physics, collider, search->pose, MIN(max_distance, 4 * PHYSICS_RANGE),
                                   &filter, &approach);
    }
    if (is_found) {
        *closest = (Closest){world_body(search->world, approach.body)->body, approach.distance,
                             approach.own_point, approach.point, approach.normal};
    }
    return true;
}

// The physics measures from a solid, so a mesh or a plane has to be the one that is sought.
static bool find_closest_from(const BodyState *solid, const Search *search, float max_distance,
                              Closest *closest, Error *error) {
    Search back = {search->world, search->filter, solid->body, search->own, solid->body->shape, solid->pose};
    if (!find_closest(&back, max_distance, closest, error)) {
        return false;
    }
    *closest = (Closest){closest->body ? solid->body : NULL, closest->distance, closest->point_b,
                         closest->point_a, vec3_sub(vec3_make(0, 0, 0), closest->normal)};
    return true;
}

bool world_closest(const World *world, const Probe *probe, const char *b, const BodyFilter *filter,
                   float max_distance, Closest *closest, Error *error) {
    Search search = {world, filter};
    *closest = (Closest){0};
    if (!place_probe(&search, probe, error) ||
        !require_numbers("max_distance", &max_distance, 1, 0, INFINITY, error)) {
        return false;
    }
    const BodyState *other = b ? find_named(world, b, error) : NULL;
    if (b && !other) {
        return false;
    }
    search.wanted = other ? other->body : NULL;
    if (other && search.wanted == search.own) {
        return error_set(error, ERROR_INVALID, "\"a\" and \"b\" must be two different bodies");
    }
    bool stays = search.own && !probe->has_position && !probe->has_rotation;
    return other && stays && !shape_is_solid(search.shape)
               ? find_closest_from(other, &search, max_distance, closest, error)
               : find_closest(&search, max_distance, closest, error);
}
