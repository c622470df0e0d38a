// Deals the contacts and joints of plain rigid bodies into bundles, runs the kernels over them a colour at a
// time, and reads the results back.
#pragma once

#include "sim/physics/solver/coloring.hpp"
#include "sim/physics/solver/slots.hpp"
#include "sim/physics/team.hpp"

namespace physics {

class Bundles {
public:
    // Both lists must last as long as the bundles are used.
    void plan(const std::vector<ContactUse> &lane_contacts, const std::vector<Joint *> &lane_joints,
              BodySlots &slots, size_t team_size);
    // Fills the bundles, and runs the kernel that starts them.
    void start(Team &team, Kernel *kernel, const Slots &slots, const LaneSettings &settings);
    void run(Team &team, Kernel *kernel, const Slots &slots, const LaneSettings &settings);
    // Hands the impulses to the manifolds, through `kernel`, and to the joints.
    void store(Team &team, Kernel *kernel, const LaneSettings &settings, double tick_seconds);

    // Gives the contacts that bounce new targets, and adds their islands to the list.
    void aim_bounces(const Span &span, std::vector<uint32_t> &islands);
    // `islands` is sorted.
    void store_bounces(const std::vector<uint32_t> &islands) const;

    bool is_empty() const {
        return coloring.count() == 0;
    }

private:
    struct Ends {
        uint32_t a, b;
    };

    // Some bundles of each sort.
    struct Stretch {
        size_t first_contact, end_contact, first_joint, end_joint;
    };

    const std::vector<ContactUse> *contacts = nullptr;
    const std::vector<Joint *> *joints = nullptr;
    std::vector<Ends> contact_ends, joint_ends;
    Coloring coloring;
    Dealer contact_dealer, joint_dealer;
    std::vector<ContactBundle> contact_bundles;
    std::vector<ContactExtras> contact_extras;
    std::vector<JointBundle> joint_bundles;
    std::vector<JointExtras> joint_extras;
    std::vector<bool> bounced; // for each contact

    BundleRun run_of(const Stretch &stretch);
    template <typename Work>
    void share(Team &team, uint32_t first_color, uint32_t end_color, const Work &work);
    template <typename Work> void share_each_color(Team &team, const Work &work);
    template <typename Visit> void visit_contact_lanes(const Visit &visit) const;
    void fill_contacts(size_t index);
    void aim_conveyors(size_t index);
    void fill_joints(size_t index);
};

} // namespace physics
