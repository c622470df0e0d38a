// A solid against a mesh, a heightfield or terrain, in the surface's frame.
//
// Both sides of a mesh collide, and a mesh need not be closed, so a triangle cannot tell by itself whether
// the solid is on its open side. Three rules settle that for the triangles together:
//
// 1. A contact counts only if the solid's centre can see it. The back of a wall, and the side of a table that
//    the solid lies on, are behind other triangles.
// 2. A deep contact is dropped if a shallower one, whose normal is n and whose distance is d, already leads
//    clear of its triangle: gap(n) >= d. So the solid takes the shortest way out, as it does from a box.
// 3. A solid whose centre is inside a closed mesh, and which sticks out of it, is pushed out by the nearest
//    face. One that lies within, or that struck the wall from within, is in a room, and stays.
#include <cassert>

#include "sim/physics/collision/clip.hpp"
#include "sim/physics/collision/triangle.hpp"

namespace physics {
namespace {

struct Touch {
    Patch patch;
    double distance; // of its deepest point
    Vector site;
    size_t facing;
};

// Scratch space for one solid and one surface.
struct Workspace {
    std::vector<Facing> facings;
    std::vector<Touch> touches;
};

// An order that follows from the triangles alone.
bool comes_before(const Triangle &a, const Triangle &b) {
    for (int i = 0; i < 3; i++) {
        for (int axis = 0; axis < 3; axis++) {
            if (a.corners[i][axis] != b.corners[i][axis]) {
                return a.corners[i][axis] < b.corners[i][axis];
            }
        }
    }
    return false;
}

// Whether `other` lies between the solid's centre and a touch.
bool blocks(const Facing &other, const Solid &solid, const Touch &touch, const Triangle &touched) {
    const Vector *corners = other.triangle->corners;
    double behind = dot(corners[0] - touch.site, other.up);
    if (behind <= ON_EDGE) {
        return false;
    }
    // The foot of a wall counts for a solid that has sunk a little into the floor.
    auto stands_out = [&](const Vector &corner) {
        return dot(corner - corners[0], other.up) > GRAZE;
    };
    if (behind < shallow_depth(solid) && std::any_of(touched.corners, touched.corners + 3, stands_out)) {
        return false;
    }
    double before = dot(solid.pose.origin - corners[0], other.up);
    Vector crossing = touch.site + (solid.pose.origin - touch.site) * (behind / (behind + before));
    for (int i = 0, last = 2; i < 3; last = i++) {
        Vector edge = corners[i] - corners[last];
        if (dot(cross(edge, crossing - corners[i]), other.front) < -ON_EDGE * length(edge)) {
            return false;
        }
    }
    return true;
}

bool is_seen(const Solid &solid, const Touch &touch, const std::vector<Facing> &facings) {
    const Facing &touched = facings[touch.facing];
    // What faces the same way is the same slope, or one that pushes alike.
    auto is_alike = [&](const Facing &other) {
        return dot(other.front, touched.front) > 0.8 && dot(other.up, touched.up) > 0;
    };
    return touched.triangle->one_sided ||
           std::none_of(facings.begin(), facings.end(), [&](const Facing &other) {
               return !is_alike(other) && blocks(other, solid, touch, *touched.triangle);
           });
}

void drop_longer_ways_out(const Solid &solid, Workspace &work) {
    std::vector<Touch> &touches = work.touches;
    auto is_deep = [&](const Touch &touch) {
        return touch.distance < -GRAZE;
    };
    if (touches.size() < 2 || std::none_of(touches.begin(), touches.end(), is_deep)) {
        return;
    }
    // One way out for each normal, as long as its deepest contact needs.
    SeparatingAxis ways[4 * MAX_PATCHES];
    SeparatingAxis *end = ways;
    for (const Touch &touch : touches) {
        SeparatingAxis *way = std::find_if(ways, end, [&](const SeparatingAxis &known) {
            return dot(known.normal, touch.patch.normal) > 0.999999;
        });
        if (way < end) {
            way->gap = std::min(way->gap, touch.distance);
        } else if (touch.distance < GRAZE && end < std::end(ways)) {
            *end++ = {touch.patch.normal, touch.distance};
        }
    }
    auto is_needless = [&](const Touch &touch) {
        Convex shape = make_triangle(work.facings[touch.facing].triangle->corners);
        return is_deep(touch) && std::any_of(ways, end, [&](const SeparatingAxis &way) {
                   return way.gap > touch.distance + GRAZE &&
                          gap_along(solid, {&shape, identity_transform()}, way.normal) >= way.gap - SLOP;
               });
    };
    touches.erase(std::remove_if(touches.begin(), touches.end(), is_needless), touches.end());
}

bool is_from_inside(const Facing &facing) {
    return facing.triangle->encloses && dot(facing.up, facing.front) < 0;
}

// The face by which the solid should leave a closed mesh that it is stuck in, or null.
const Facing *find_exit(const Solid &solid, const Encounter &encounter, const Workspace &work) {
    const Facing *exit = nullptr;
    double shortest = UNLIMITED;
    bool came_from_inside = false;
    bool must_leave = false; // it is on its way out, or it sticks out on both sides
    for (const Touch &touch : work.touches) {
        const Facing &facing = work.facings[touch.facing];
        if (touch.distance >= -shallow_depth(solid) || !is_from_inside(facing)) {
            continue;
        }
        double was_inward = dot(encounter.hint, facing.front);
        double by_own_motion = encounter.reach().along(facing.front) - CONTACT_MARGIN;
        came_from_inside |= was_inward > 0.9 || by_own_motion > -touch.distance / 2;
        must_leave |= was_inward < -0.9 || (exit && dot(exit->front, facing.front) < -0.9);
        double way = solid.extent(facing.up) - dot(facing.triangle->corners[0], facing.up);
        if (way < shortest) {
            exit = &facing;
            shortest = way;
        }
    }
    return came_from_inside && !must_leave ? nullptr : exit;
}

Patch push_out(const Solid &solid, const Facing &exit, const Encounter &encounter) {
    Piece plane{PartKind::PLANE, {nullptr, {{{{}, {}, exit.front}}, exit.triangle->corners[0]}}, nullptr};
    Patch patch;
    find_patch(solid, plane, encounter, patch);
    assert(patch.count > 0); // the centre is behind the plane
    return patch;
}

void find_touches(const Solid &solid, const Encounter &encounter, Workspace &work) {
    work.touches.clear();
    for (size_t i = 0; i < work.facings.size(); i++) {
        Touch touch;
        collide_triangle(solid, work.facings[i], work.facings, encounter, touch.patch, touch.site);
        touch.facing = i;
        if (touch.patch.count > 0 && is_seen(solid, touch, work.facings)) {
            touch.distance = touch.patch.deepest().distance;
            work.touches.push_back(touch);
        }
    }
    std::sort(work.touches.begin(), work.touches.end(), [&](const Touch &a, const Touch &b) {
        const Triangle &first = *work.facings[a.facing].triangle;
        const Triangle &second = *work.facings[b.facing].triangle;
        return comes_before(first, second) || (!comes_before(second, first) && a.facing < b.facing);
    });
    drop_longer_ways_out(solid, work);
    if (const Facing *exit = find_exit(solid, encounter, work)) {
        work.touches.assign(1, {push_out(solid, *exit, encounter)});
    }
}

} // namespace

void collide_surface(const Solid &solid, const std::shared_ptr<const TriangleSurface> &surface,
                     const Transform &pose, const Encounter &encounter, CollisionCache *cache,
                     Callback<const Patch &> visitor) {
    thread_local Workspace workspace;
    Workspace &work = workspace;
    Solid local{solid.shape,
                {transpose_times(pose.basis, solid.pose.basis), to_local(pose, solid.pose.origin)}};
    Encounter seen = encounter;
    seen.travel = transpose_times(pose.basis, encounter.travel);
    seen.hint = transpose_times(pose.basis, encounter.hint);
    find_facings(local, surface, seen.reach(), cache, work.facings);
    find_touches(local, seen, work);
    for (Touch &touch : work.touches) {
        Patch &patch = touch.patch;
        patch.normal = pose.basis * patch.normal;
        for (int i = 0; i < patch.count; i++) {
            patch.points[i].position = pose * patch.points[i].position;
        }
        visitor(patch);
    }
}

} // namespace physics
