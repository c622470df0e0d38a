// A speculative contact is a plane, and a plane stops what would pass beside the solid that it stands for (a
// ghost collision). So the solid is moved a little past the impact that the patch foretells. If it overlaps
// there by no more than GRAZE, the impact was not real.
#include "sim/physics/collision/graze.hpp"

#include "sim/physics/collision/clip.hpp"

namespace physics {
namespace {

SeparatingAxis find_axis(const Solid &a, const Solid &b, const Vector &hint) {
    if (a.shape->kind == ConvexKind::BOX && b.shape->kind == ConvexKind::BOX) {
        return find_box_axis(a, b, {});
    }
    // The general path would keep to a hint.
    Separation found = find_separation(a, b, a.shape->is_curved() || b.shape->is_curved() ? Vector{} : hint);
    return {found.normal, found.distance};
}

} // namespace

void avoid_graze(const Solid &a, const Piece &piece, const Encounter &encounter, Patch &patch) {
    if (patch.count == 0 || (encounter.is_pressed && dot(encounter.hint, patch.normal) > 0.99)) {
        return;
    }
    double distance = patch.deepest().distance;
    double closing = dot(encounter.travel, patch.normal);
    bool strikes = closing > std::max(distance, SLOP);
    if (distance < -GRAZE || !(strikes || (encounter.is_scenery && distance < CONTACT_MARGIN))) {
        return;
    }
    // Look a little past the impact, and so not beyond a thin obstacle.
    double size = a.shape->inner_radius;
    double depth = distance + std::clamp(closing - distance, 4 * GRAZE, std::max(4 * GRAZE, size));
    Solid ahead = a;
    if (closing > 0.005 * length(encounter.travel) && length(encounter.travel) > SLOP / 10) {
        ahead.pose.origin +=
            encounter.travel * std::min(depth / closing, 1 + (size + depth) / length(encounter.travel));
    } else {
        ahead.pose.origin += patch.normal * depth;
    }
    SeparatingAxis later = find_axis(ahead, piece.solid, patch.normal);
    if (later.gap < -GRAZE || dot(later.normal, patch.normal) > 0.99999) {
        return;
    }
    double gap = gap_along(a, piece.solid, later.normal);
    // A solid that has only begun to slide onto a tile lies on its top, though its side is as near.
    if (!strikes && dot(encounter.travel, later.normal) > std::max(gap, SLOP)) {
        return;
    }
    if (gap >= -GRAZE) {
        clip_along(a, piece.solid, later.normal, encounter.reach(), patch);
    } else if (strikes && distance > GRAZE && !will_strike(a, encounter.travel, piece)) {
        patch.count = 0;
    }
}

} // namespace physics
