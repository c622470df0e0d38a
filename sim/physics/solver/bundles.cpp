#include "sim/physics/solver/bundles.hpp"

#include "sim/physics/solver/joint_lanes.hpp"

namespace physics {
namespace {

// A pass over fewer takes less time than handing it to another thread.
constexpr size_t BUNDLES_PER_RUN = 4;
// Smaller sections would leave too many bundles of mixed kinds.
constexpr size_t LEAST_SECTION_SLOTS = 128;

// What an unused lane reads.
Manifold *no_manifold() {
    static const Manifold EMPTY = [] {
        Manifold manifold{};
        manifold.normal = {0, 0, 1};
        return manifold;
    }();
    return const_cast<Manifold *>(&EMPTY);
}

// A bundle has rows for its largest manifold, and is passed over if none of its contacts acts.
uint32_t contact_kind(const Manifold &manifold) {
    return is_loaded(manifold) ? MANIFOLD_POINTS - manifold.count : MANIFOLD_POINTS + manifold.count - 1;
}

int used_lanes(const uint32_t *lanes) {
    return int(std::find(lanes, lanes + LANES, Dealer::NOBODY) - lanes);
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

// Joints take the first colours, which are solved last: joints are what a user sees come apart.
void Bundles::plan(const std::vector<ContactUse> &lane_contacts, const std::vector<Joint *> &lane_joints,
                   BodySlots &slots, size_t team_size) {
    contacts = &lane_contacts;
    joints = &lane_joints;
    joint_ends.clear();
    contact_ends.clear();
    for (const Joint *joint : lane_joints) {
        joint_ends.push_back({slots.slot_for(*joint->a), slots.slot_for(*joint->b)});
    }
    for (const ContactUse &use : lane_contacts) {
        contact_ends.push_back({slots.slot_for(*use.first), slots.slot_for(*use.second)});
    }
    coloring.reset(slots.count());
    auto sections = uint32_t(std::clamp<size_t>(slots.count() / LEAST_SECTION_SLOTS, 1, team_size));
    double sections_per_slot = double(sections) / double(slots.count());
    auto deal = [&](Dealer &dealer, const Ends &ends, uint32_t kind) {
        ASSERT(ends.a != ends.b && kind < Dealer::KINDS);
        dealer.add(coloring.take(ends.a, ends.b), uint32_t(std::max(ends.a, ends.b) * sections_per_slot),
                   kind);
    };
    joint_dealer.reset(sections);
    contact_dealer.reset(sections);
    for (size_t i = 0; i < lane_joints.size(); i++) {
        deal(joint_dealer, joint_ends[i], lane_kind(*lane_joints[i]));
    }
    for (size_t i = 0; i < lane_contacts.size(); i++) {
        fetch_manifold_ahead(lane_contacts, i);
        deal(contact_dealer, contact_ends[i], contact_kind(*lane_contacts[i].manifold));
    }
    joint_dealer.deal(coloring.count());
    contact_dealer.deal(coloring.count());
    grow(joint_bundles, joint_dealer.first_bundle(coloring.count()));
    grow(joint_extras, joint_dealer.first_bundle(coloring.count()));
    grow(contact_bundles, contact_dealer.first_bundle(coloring.count()));
    grow(contact_extras, contact_dealer.first_bundle(coloring.count()));
}

BundleRun Bundles::run_of(const Stretch &stretch) {
    return {contact_bundles.data() + stretch.first_contact, contact_extras.data() + stretch.first_contact,
            stretch.end_contact - stretch.first_contact,    joint_bundles.data() + stretch.first_joint,
            joint_extras.data() + stretch.first_joint,      stretch.end_joint - stretch.first_joint};
}

// Each run takes its share of both sorts, so that runs cost alike.
template <typename Work>
void Bundles::share(Team &team, uint32_t first_color, uint32_t end_color, const Work &work) {
    size_t first_contact = contact_dealer.first_bundle(first_color);
    size_t contact_count = contact_dealer.first_bundle(end_color) - first_contact;
    size_t first_joint = joint_dealer.first_bundle(first_color);
    size_t joint_count = joint_dealer.first_bundle(end_color) - first_joint;
    size_t total = contact_count + joint_count;
    if (total == 0) {
        return;
    }
    team.share(total, BUNDLES_PER_RUN, [&](size_t begin, size_t end, size_t) {
        work(Stretch{first_contact + contact_count * begin / total,
                     first_contact + contact_count * end / total, first_joint + joint_count * begin / total,
                     first_joint + joint_count * end / total});
    });
}

template <typename Work> void Bundles::share_each_color(Team &team, const Work &work) {
    for (uint32_t color = coloring.count(); color-- > 0;) {
        share(team, color, color + 1, work);
    }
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
        const ContactUse *use = is_used ? &(*contacts)[lanes[lane]] : nullptr;
        Ends ends = is_used ? contact_ends[lanes[lane]] : Ends{STILL_SLOT, STILL_SLOT};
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
        const ContactUse &use = (*contacts)[contact_dealer.lanes_of(index)[lane]];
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
        dealt[lane] = (*joints)[lanes[lane]];
    }
    fill_joint_bundle(bundle, joint_extras[index], dealt, used);
    for (int lane = 0; lane < used; lane++) {
        bundle.ends.a[lane] = joint_ends[lanes[lane]].a;
        bundle.ends.b[lane] = joint_ends[lanes[lane]].b;
    }
}

void Bundles::start(Team &team, Kernel *kernel, const Slots &slots, const LaneSettings &settings) {
    share_each_color(team, [&](const Stretch &stretch) {
        for (size_t i = stretch.first_contact; i < stretch.end_contact; i++) {
            fill_contacts(i);
            kernel(run_of({i, i + 1, 0, 0}), slots, settings);
            if (contact_bundles[i].conveys) {
                aim_conveyors(i);
            }
        }
        for (size_t i = stretch.first_joint; i < stretch.end_joint; i++) {
            fill_joints(i);
            kernel(run_of({0, 0, i, i + 1}), slots, settings);
        }
    });
}

void Bundles::run(Team &team, Kernel *kernel, const Slots &slots, const LaneSettings &settings) {
    share_each_color(team, [&](const Stretch &stretch) { kernel(run_of(stretch), slots, settings); });
}

// By colours only so that each thread meets the bundles that it has in its cache.
void Bundles::store(Team &team, Kernel *kernel, const LaneSettings &settings, double tick_seconds) {
    share_each_color(team, [&](const Stretch &stretch) {
        kernel(run_of(stretch), {}, settings);
        for (size_t i = stretch.first_joint; i < stretch.end_joint; i++) {
            for (int lane = 0; lane < joint_bundles[i].used; lane++) {
                Joint &joint = *(*joints)[joint_dealer.lanes_of(i)[lane]];
                store_joint_lane(joint_bundles[i], joint_extras[i], lane, joint, 1 / tick_seconds);
            }
        }
    });
}

template <typename Visit> void Bundles::visit_contact_lanes(const Visit &visit) const {
    for (size_t index = 0; index < contact_dealer.first_bundle(coloring.count()); index++) {
        for (int lane = 0; lane < contact_bundles[index].used; lane++) {
            visit(contact_dealer.lanes_of(index)[lane], index, lane);
        }
    }
}

void Bundles::aim_bounces(const Span &span, std::vector<uint32_t> &islands) {
    bounced.assign(contacts->size(), false);
    visit_contact_lanes([&](uint32_t contact, size_t index, int lane) {
        const ContactUse &use = (*contacts)[contact];
        bool is_struck = false;
        for (int i = 0; i < use.manifold->count; i++) {
            is_struck |= contact_extras[index].points[i].total_impulse[lane] > 0;
        }
        BounceAim aim = aim_bounce(use, span, is_struck);
        bounced[contact] = aim.bounces;
        if (aim.bounces) {
            islands.push_back(use.island);
        }
        for (int i = 0; aim.has_targets && i < use.manifold->count; i++) {
            contact_bundles[index].points[i].row.target[lane] = float(aim.targets[i]);
        }
    });
}

void Bundles::store_bounces(const std::vector<uint32_t> &islands) const {
    visit_contact_lanes([&](uint32_t contact, size_t index, int lane) {
        const ContactUse &use = (*contacts)[contact];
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
        store_bounce(use, impulses, bounced[contact]);
    });
}

} // namespace physics
