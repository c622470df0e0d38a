// Puts joints into the lanes of a bundle, and takes their impulses out.
#pragma once

#include "sim/physics/dynamics/joint.hpp"
#include "sim/physics/solver/lanes.hpp"

namespace physics {

// Whether the lanes have rows for all that it does: it has no motor, cannot break, and is a point or a line.
bool fits_lanes(const Joint &joint);
// Below Dealer::KINDS. Joints of one kind need the same rows.
uint8_t lane_kind_of(const Joint &joint);

// All but the slots, for the first `count` lanes.
void fill_joint_bundle(JointBundle &bundle, JointExtras &extras, Joint *const *joints, int count);
// `per_second` turns the impulses of a tick into its mean force.
void store_joint_lane(const JointBundle &bundle, const JointExtras &extras, int lane, Joint &joint,
                      double per_second);

} // namespace physics
