// Twists from the base out, and wrenches from the leaves in. See recursions.hpp.
#pragma once

#include "sim/physics/robot/quad.hpp"
#include "sim/physics/robot/recursions.hpp"

namespace physics {
namespace {

inline void find_twists(const Articulation &tree, const Screw *motions, const double *speeds, Screw *twists) {
    Screw *own = twists;
    for (const Segment &segment : tree.segments) {
        QuadScrew twist = segment.parent >= 0 ? load(twists[segment.parent]) : QuadScrew{};
        for (int left = segment.dof_count; left > 0; left--) {
            twist = twist + load(*motions++) * *speeds++;
        }
        store(*own++, twist);
    }
}

inline void sum_subtrees(const Articulation &tree, Screw *wrenches) {
    const Segment *segments = tree.segments.data();
    for (size_t i = tree.segments.size(); i-- > 1;) {
        Screw &above = wrenches[segments[i].parent];
        store(above, load(above) + load(wrenches[i]));
    }
}

[[gnu::flatten]] inline void find_bias(const Articulation &tree, const Posture &posture, const double *speeds,
                                       const Screw *applied, Screw *movements, Screw *wrenches) {
    const Screw *motions = posture.motions.data();
    const Posture::Frame *frame = posture.frames.data();
    Screw *twists = movements;
    Screw *accelerations = movements + tree.segments.size();
    size_t i = 0;
    for (const Segment &segment : tree.segments) {
        QuadScrew twist = segment.parent >= 0 ? load(twists[segment.parent]) : QuadScrew{};
        QuadScrew acceleration = segment.parent >= 0 ? load(accelerations[segment.parent]) : QuadScrew{};
        // A free joint's sliding carries its turning.
        for (int left = segment.dof_count; left > 0; left -= 3) {
            QuadScrew added = load(*motions++) * *speeds++;
            if (left >= 3) {
                added = added + load(*motions++) * *speeds++;
                added = added + load(*motions++) * *speeds++;
            }
            acceleration = acceleration + cross_twist(twist, added);
            twist = twist + added;
        }
        store(twists[i], twist);
        store(accelerations[i++], acceleration);
    }
    i = 0;
    for (const Segment &segment : tree.segments) {
        QuadScrew twist = load(twists[i]);

        QuadScrew given = load(applied[i]);
        QuadScrew needed =
            QuadScrew{} - QuadScrew{given.angular + cross(load(frame->center), given.linear), given.linear};
        if (segment.mass != 0) {
            needed = needed + (momentum_of(frame->inertia, accelerations[i]) +
                               cross_wrench(twist, momentum_of(frame->inertia, twists[i])));
        }
        store(wrenches[i++], needed);
        frame++;
    }
    sum_subtrees(tree, wrenches);
}

inline void find_efforts(const Articulation &tree, const Screw *motions, const Screw *wrenches,
                         double *efforts) {
    for (const Dof &dof : tree.dofs) {
        *efforts++ = first(dot(load(*motions++), load(wrenches[dof.link])));
    }
}

[[gnu::flatten]] inline void find_momenta(const Posture &posture, const Screw *twists, Screw *momenta) {
    for (const Posture::Frame &frame : posture.frames) {
        store(*momenta++, momentum_of(frame.inertia, *twists++));
    }
}

} // namespace
} // namespace physics
