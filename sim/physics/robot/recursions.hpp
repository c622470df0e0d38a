// The passes over a robot's tree that each substep makes many times. They are compiled twice, with AVX2 and
// without, to the same bits. articulation.hpp and mass_factor.hpp say what each does.
//
// Their kernels may read the structs of other headers, but must call none of their arithmetic, of which the
// linker keeps one copy for the whole program.
#pragma once

#include "sim/physics/robot/mass_factor.hpp"

namespace physics {

struct Recursions {
    void (*place)(const Articulation &tree, const double *positions, Posture::Frame *frames, Screw *motions);
    void (*find_twists)(const Articulation &tree, const Screw *motions, const double *speeds, Screw *twists);
    // `movements` has room for two screws for each link.
    void (*find_bias)(const Articulation &tree, const Posture &posture, const double *speeds,
                      const Screw *applied, Screw *movements, Screw *wrenches);
    void (*sum_subtrees)(const Articulation &tree, Screw *wrenches);
    void (*find_efforts)(const Articulation &tree, const Screw *motions, const Screw *wrenches,
                         double *efforts);
    void (*find_momenta)(const Posture &posture, const Screw *twists, Screw *momenta);

    // These leave out the first `root_dofs`, which are a floating base's or none. What passes between those
    // and the rest is the last of `branches`, what is left of `wrench`, or the screw of the base's last dof.
    void (*factor)(const Articulation &tree, const Posture &posture, const double *diagonal, int root_dofs,
                   MassFactor::ArticulatedInertia *branches, MassFactor::Pivot *pivots);
    void (*add_wrench)(const MassFactor::Pivot *pivots, int root_dofs, int carrier, Screw &wrench,
                       double *scaled);
    void (*add_effort)(const MassFactor::Pivot *pivots, int root_dofs, int dof, double effort, Screw &wrench,
                       double *scaled);
    void (*scale)(const MassFactor::Pivot *pivots, int root_dofs, int count, Screw *screws, double *values);
    void (*unscale)(const MassFactor::Pivot *pivots, int root_dofs, int count, Screw *screws, double *values);
};

extern const Recursions NARROW_RECURSIONS, WIDE_RECURSIONS;

const Recursions &choose_recursions(bool avoid_avx2);

} // namespace physics
