// One section's contacts and joints, dealt into bundles: fills them, runs the kernels over them, and reads
// the results back.
#pragma once

#include "sim/physics/solver/coloring.hpp"
#include "sim/physics/solver/slots.hpp"
#include "sim/physics/team.hpp"

namespace physics {

// All of a group's constraints of one sort that are solved in the lanes.
template <typename Item> struct LaneConstraints {
    const std::vector<Item> *items = nullptr;
    std::vector<Ends> ends;
    std::vector<uint32_t> leading_ids; // a joint's own, and the lower of a contact's bodies
    std::vector<uint32_t> colors;
    SharedFlag have_changed; // the ends or the ids, since the colours were chosen

    const Item &operator[](size_t index) const {
        return (*items)[index];
    }
};

// What the sections share.
struct LanePlan {
    LaneConstraints<ContactUse> contacts;
    LaneConstraints<Joint *> joints;
    uint32_t color_count = 0;
    SharedFlag has_supports; // some end is a moving one
};

class alignas(CACHE_LINE) Bundles {
public:
    // Some bundles of each sort.
    struct Stretch {
        size_t first_contact, end_contact, first_joint, end_joint;

        bool is_empty() const {
            return first_contact == end_contact && first_joint == end_joint;
        }

        // All but the last so many, and those.
        std::pair<Stretch, Stretch> split(size_t last) const {
            size_t joint_cut = end_joint - std::min(last, end_joint - first_joint);
            size_t contact_cut =
                end_contact - std::min(last - (end_joint - joint_cut), end_contact - first_contact);
            return {{first_contact, contact_cut, first_joint, joint_cut},
                    {contact_cut, end_contact, joint_cut, end_joint}};
        }
    };

    // Once the ends of that part are known. `slot_count` is without the supports, or 0 for a lone section.
    void note_used_lines(const LanePlan &given, const Run &part, size_t slot_count);
    // Once all have done that. This is one of them.
    void find_shared_lines(const Slice<Bundles> &all);
    // Takes that part of the plan's constraints. The plan must last as long as the bundles are used.
    void deal(const LanePlan &given, const Run &part);
    Stretch border_of(uint32_t color) const;
    Stretch interior_of(uint32_t color) const;

    // Those that another section touches too.
    Slice<const uint32_t> shared_slots_of(uint32_t color) const {
        return slice_of(shared_slots, shared_starts[color], shared_starts[color + 1]);
    }

    // If each slot has a cache line of its own, one section answers for it: the first that touches it. These
    // are the slots that others touch too, and those that they do not.
    Slice<const uint32_t> border_slots() const {
        return slice_of(own_border_slots, 0, own_border_slots.size());
    }

    Slice<const uint32_t> interior_slots() const {
        return slice_of(own_interior_slots, 0, own_interior_slots.size());
    }

    // Fills the bundles, and runs the kernel that starts them.
    void start(const Stretch &stretch, Kernel *kernel, const Slots &slots, const LaneSettings &settings);
    BundleRun run_of(const Stretch &stretch);
    // Hands the impulses to the manifolds, through `kernel`, and to the joints.
    void store(Kernel *kernel, const LaneSettings &settings, double tick_seconds);

    // Gives the contacts that bounce new targets. Returns their islands.
    const std::vector<uint32_t> &aim_bounces(const Span &span);
    // `islands` is sorted.
    void store_bounces(const std::vector<uint32_t> &islands) const;

private:
    const LanePlan *plan = nullptr;
    // For each cache line of slots: whether this section touches it, and which others do.
    std::vector<uint8_t> uses_line, sharers;
    std::vector<uint32_t> shared_slots, shared_starts; // for each colour, and past the last
    std::vector<uint32_t> own_border_slots, own_interior_slots;
    Dealer contact_dealer, joint_dealer;
    std::vector<ContactBundle> contact_bundles;
    std::vector<ContactExtras> contact_extras;
    std::vector<JointBundle> joint_bundles;
    std::vector<JointExtras> joint_extras;
    std::vector<bool> bounced; // for each lane
    std::vector<uint32_t> bouncing_islands;

    template <typename Visit> void visit_contact_lanes(const Visit &visit) const;
    bool is_shared(uint32_t slot) const;
    void list_shared_slots();
    void list_own_slots(const Run &part);
    void fill_contacts(size_t index);
    void aim_conveyors(size_t index);
    void fill_joints(size_t index);
};

} // namespace physics
