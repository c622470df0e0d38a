#include "sim/physics/solver/bundles.hpp"

#include "sim/physics/solver/joint_lanes.hpp"

namespace physics {
namespace {

enum Sharer : uint8_t {
    EARLIER_SECTION = 1,
    LATER_SECTION = 2,
};

// What an unused lane reads.
Manifold *no_manifold() {
    static const Manifold EMPTY = [] {
        Manifold manifold{};
        manifold.normal = {0, 0, 1};
        return manifold;
    }();
    return const_cast<Manifold *>(&EMPTY);
}

int used_lanes(const uint32_t *lanes) {
    return int(std::find(lanes, lanes + LANES, Dealer::NOBODY) - lanes);
}

// Visits the constraints of a bundle, if there is such a bundle.
template <typename List, typename Visit>
void visit_lanes(const Dealer &dealer, const List &constraints, size_t bundle, const Visit &visit) {
    if (bundle >= dealer.bundle_count()) {
        return;
    }
    const uint32_t *lanes = dealer.lanes_of(bundle);
    for (int lane = 0; lane < LANES && lanes[lane] != Dealer::NOBODY; lane++) {
        visit(constraints[lanes[lane]]);
    }
}

// What filling its lane reads.
void fetch_contact(const ContactUse &use) {
    prefetch(use.manifold);
    for (const Body *body : {use.first, use.second}) {
        __builtin_prefetch(&body->center);
        __builtin_prefetch(&body->definition.friction);
    }
}

template <typename Item> void grow(std::vector<Item> &items, size_t count) {
    if (items.size() < count) {
        // Nothing in them is worth copying.
        items.clear();
        items.shrink_to_fit();
        items.resize(count + count / 8);
    }
}

} // namespace

void Bundles::note_used_lines(const LanePlan &given, const Run &part, size_t slot_count) {
    uses_line.assign((slot_count + SLOTS_PER_LINE - 1) / SLOTS_PER_LINE, 0);
    sharers.assign(uses_line.size(), 0);
    if (slot_count == 0) {
        return;
    }
    auto note = [&](uint32_t slot) {
        uses_line[slot < slot_count ? slot / SLOTS_PER_LINE : 0] = 1;
    };
    for (const std::vector<Ends> *list : {&given.joints.ends, &given.contacts.ends}) {
        for (Ends ends : part.of(*list)) {
            note(ends.a);
            note(ends.b);
        }
    }
    uses_line[STILL_SLOT / SLOTS_PER_LINE] = 0;
}

void Bundles::find_shared_lines(const Slice<Bundles> &all) {
    for (const Bundles &other : all) {
        uint8_t sharer = &other < this ? EARLIER_SECTION : LATER_SECTION;
        for (size_t line = 0; &other != this && line < sharers.size(); line++) {
            sharers[line] |= other.uses_line[line] * sharer;
        }
    }
}

bool Bundles::is_shared(uint32_t slot) const {
    return slot / SLOTS_PER_LINE < sharers.size() && sharers[slot / SLOTS_PER_LINE];
}

void Bundles::list_own_slots(const Run &part) {
    own_border_slots.clear();
    own_interior_slots.clear();
    for (uint32_t line = 0; line < uses_line.size(); line++) {
        if (uses_line[line] && !(sharers[line] & EARLIER_SECTION)) {
            (sharers[line] ? own_border_slots : own_interior_slots).push_back(line * SLOTS_PER_LINE);
        }
    }
    if (!plan->has_supports) {
        return;
    }
    // A support's slot comes after those lines, and serves one constraint.
    for (const std::vector<Ends> *list : {&plan->joints.ends, &plan->contacts.ends}) {
        for (Ends ends : part.of(*list)) {
            if (uint32_t last = std::max(ends.a, ends.b); last / SLOTS_PER_LINE >= uses_line.size()) {
                own_interior_slots.push_back(last);
            }
        }
    }
}

void Bundles::list_shared_slots() {
    auto list = [&](const Dealer &dealer, const std::vector<Ends> &all_ends, uint32_t color) {
        for (size_t bundle = dealer.first_bundle(color); bundle < dealer.first_interior(color); bundle++) {
            visit_lanes(dealer, all_ends, bundle, [&](Ends ends) {
                for (uint32_t slot : {ends.a, ends.b}) {
                    if (is_shared(slot)) {
                        shared_slots.push_back(slot);
                    }
                }
            });
        }
    };
    shared_slots.clear();
    shared_starts.assign(1, 0);
    for (uint32_t color = 0; color < plan->color_count; color++) {
        list(contact_dealer, plan->contacts.ends, color);
        list(joint_dealer, plan->joints.ends, color);
        shared_starts.push_back(shared_slots.size());
    }
}

void Bundles::deal(const LanePlan &given, const Run &part) {
    plan = &given;
    auto deal_sort = [&](Dealer &dealer, const auto &constraints, const auto &kind_of) {
        part.fetch_part(constraints.colors, Access::READ);
        dealer.reset(uint32_t(part.begin(constraints.ends.size())));
        part.visit(constraints.ends, [&](Ends ends, size_t i) {
            dealer.add(constraints.colors[i], is_shared(ends.a) || is_shared(ends.b),
                       kind_of(constraints[i]));
        });
        dealer.deal(given.color_count);
    };
    deal_sort(joint_dealer, given.joints, [](const Joint *joint) { return joint->lane_kind; });
    deal_sort(contact_dealer, given.contacts, [](const ContactUse &use) { return use.lane_kind; });
    if (!part.is_whole()) {
        list_shared_slots();
        list_own_slots(part);
    }
    grow(joint_bundles, joint_dealer.bundle_count());
    grow(joint_extras, joint_dealer.bundle_count());
    grow(contact_bundles, contact_dealer.bundle_count());
    grow(contact_extras, contact_dealer.bundle_count());
}

Bundles::Stretch Bundles::border_of(uint32_t color) const {
    return {contact_dealer.first_bundle(color), contact_dealer.first_interior(color),
            joint_dealer.first_bundle(color), joint_dealer.first_interior(color)};
}

Bundles::Stretch Bundles::interior_of(uint32_t color) const {
    return {contact_dealer.first_interior(color), contact_dealer.first_bundle(color + 1),
            joint_dealer.first_interior(color), joint_dealer.first_bundle(color + 1)};
}

BundleRun Bundles::run_of(const Stretch &stretch) {
    return {contact_bundles.data() + stretch.first_contact, contact_extras.data() + stretch.first_contact,
            stretch.end_contact - stretch.first_contact,    joint_bundles.data() + stretch.first_joint,
            joint_extras.data() + stretch.first_joint,      stretch.end_joint - stretch.first_joint};
}

void Bundles::fill_contacts(size_t index) {
    ContactBundle &bundle = contact_bundles[index];
    ContactExtras &extras = contact_extras[index];
    const uint32_t *lanes = contact_dealer.lanes_of(index);
    bundle.used = used_lanes(lanes);
    bundle.point_count = 0;
    bundle.rolls = bundle.conveys = false;
    for (int lane = 0; lane < LANES; lane++) {
        bool is_used = lane < bundle.used;
        const ContactUse *use = is_used ? &plan->contacts[lanes[lane]] : nullptr;
        Ends ends = is_used ? plan->contacts.ends[lanes[lane]] : Ends{STILL_SLOT, STILL_SLOT};
        Vector offset = is_used ? use->first->center - use->second->center : Vector{};
        bundle.ends.a[lane] = ends.a;
        bundle.ends.b[lane] = ends.b;
        ContactMaterial material = is_used ? use->material() : ContactMaterial{};
        bundle.friction[lane] = material.friction;
        bundle.spinning_friction[lane] = material.spinning_friction;
        extras.rolling_friction[lane] = material.rolling_friction;
        extras.manifolds[lane] = is_used ? use->manifold : no_manifold();
        extras.offset[0][lane] = float(offset.x);
        extras.offset[1][lane] = float(offset.y);
        extras.offset[2][lane] = float(offset.z);
        bundle.point_count = std::max<int>(bundle.point_count, extras.manifolds[lane]->count);
        bundle.rolls |= extras.rolling_friction[lane] > 0;
        bundle.conveys |= is_used && use->is_conveyed();
    }
}

// After the kernel has aimed friction at rest.
void Bundles::aim_conveyors(size_t index) {
    ContactBundle &bundle = contact_bundles[index];
    for (int lane = 0; lane < bundle.used; lane++) {
        const ContactUse &use = plan->contacts[contact_dealer.lanes_of(index)[lane]];
        for (int i = 0; i < 2 && use.is_conveyed(); i++) {
            Vector tangent{bundle.tangents[i][0][lane], bundle.tangents[i][1][lane],
                           bundle.tangents[i][2][lane]};
            bundle.sliding[i].target[lane] += float(dot(use.conveying_velocity(), tangent));
        }
    }
}

void Bundles::fill_joints(size_t index) {
    JointBundle &bundle = joint_bundles[index];
    const uint32_t *lanes = joint_dealer.lanes_of(index);
    int used = used_lanes(lanes);
    Joint *dealt[LANES] = {};
    for (int lane = 0; lane < used; lane++) {
        dealt[lane] = plan->joints[lanes[lane]];
    }
    fill_joint_bundle(bundle, joint_extras[index], dealt, used);
    for (int lane = 0; lane < used; lane++) {
        bundle.ends.a[lane] = plan->joints.ends[lanes[lane]].a;
        bundle.ends.b[lane] = plan->joints.ends[lanes[lane]].b;
    }
}

void Bundles::start(const Stretch &stretch, Kernel *kernel, const Slots &slots,
                    const LaneSettings &settings) {
    for (size_t i = stretch.first_contact; i < stretch.end_contact; i++) {
        visit_lanes(contact_dealer, plan->contacts, i + 2, [](const ContactUse &use) { prefetch(&use, 1); });
        visit_lanes(contact_dealer, plan->contacts, i + 1, fetch_contact);
        fill_contacts(i);
        kernel(run_of({i, i + 1, 0, 0}), slots, settings);
        if (contact_bundles[i].conveys) {
            aim_conveyors(i);
        }
    }
    for (size_t i = stretch.first_joint; i < stretch.end_joint; i++) {
        visit_lanes(joint_dealer, plan->joints, i + 1, [](const Joint *joint) { joint->fetch_definition(); });
        fill_joints(i);
        kernel(run_of({0, 0, i, i + 1}), slots, settings);
    }
}

void Bundles::store(Kernel *kernel, const LaneSettings &settings, double tick_seconds) {
    for (size_t i = 0; i < contact_dealer.bundle_count(); i++) {
        visit_lanes(contact_dealer, plan->contacts, i + 1,
                    [](const ContactUse &use) { prefetch(use.manifold); });
        kernel(run_of({i, i + 1, 0, 0}), {}, settings);
    }
    for (size_t i = 0; i < joint_dealer.bundle_count(); i++) {
        visit_lanes(joint_dealer, plan->joints, i + 1, [](const Joint *joint) { joint->fetch_state(); });
        for (int lane = 0; lane < joint_bundles[i].used; lane++) {
            Joint &joint = *plan->joints[joint_dealer.lanes_of(i)[lane]];
            store_joint_lane(joint_bundles[i], joint_extras[i], lane, joint, 1 / tick_seconds);
        }
    }
}

template <typename Visit> void Bundles::visit_contact_lanes(const Visit &visit) const {
    for (size_t index = 0; index < contact_dealer.bundle_count(); index++) {
        for (int lane = 0; lane < contact_bundles[index].used; lane++) {
            visit(plan->contacts[contact_dealer.lanes_of(index)[lane]], index, lane);
        }
    }
}

const std::vector<uint32_t> &Bundles::aim_bounces(const Span &span) {
    bounced.assign(contact_dealer.bundle_count() * LANES, false);
    bouncing_islands.clear();
    visit_contact_lanes([&](const ContactUse &use, size_t index, int lane) {
        bool is_struck = false;
        for (int i = 0; i < use.manifold->count; i++) {
            is_struck |= contact_extras[index].points[i].total_impulse[lane] > 0;
        }
        BounceAim aim = aim_bounce(use, span, is_struck);
        bounced[index * LANES + lane] = aim.bounces;
        if (aim.bounces) {
            bouncing_islands.push_back(use.island);
        }
        for (int i = 0; aim.has_targets && i < use.manifold->count; i++) {
            contact_bundles[index].points[i].row.target[lane] = float(aim.targets[i]);
        }
    });
    return bouncing_islands;
}

void Bundles::store_bounces(const std::vector<uint32_t> &islands) const {
    visit_contact_lanes([&](const ContactUse &use, size_t index, int lane) {
        if (!std::binary_search(islands.begin(), islands.end(), use.island)) {
            return;
        }
        const ContactBundle &bundle = contact_bundles[index];
        ContactImpulses impulses{};
        for (int i = 0; i < use.manifold->count; i++) {
            impulses.points[i] = bundle.points[i].row.impulse[lane];
        }
        for (int i = 0; i < 2; i++) {
            impulses.sliding[i] = bundle.sliding[i].impulse[lane];
        }
        store_bounce(use, impulses, bounced[index * LANES + lane]);
    });
}

} // namespace physics
