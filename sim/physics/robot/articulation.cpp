#include "sim/physics/robot/articulation.hpp"

#include <utility>

#include "sim/physics/robot/recursions.hpp"

namespace physics {

Inertia Posture::total_inertia() const {
    Inertia total{};
    for (const Frame &frame : frames) {
        total += frame.inertia;
    }
    return total;
}

void Articulation::add(Segment segment) {
    static constexpr int DOFS_BY_TYPE[] = {0, 1, 1, 3, 6};
    segment.half_turn = segment.rest_rotation * Rotation{segment.axis, 0};
    segment.has_anchor = !is_zero(segment.anchor);
    segment.first_position = position_count;
    segment.first_dof = int(dofs.size());
    segment.dof_count = DOFS_BY_TYPE[segment.type];
    segment.carrier = segment.parent < 0 ? -1 : segments[segment.parent].carrier;
    for (int i = 0; i < segment.dof_count; i++) {
        if (segment.carrier >= 0 && segment.carrier != int(dofs.size()) - 1 &&
            dofs[segment.carrier].fork < 0) {
            dofs[segment.carrier].fork = fork_count++;
        }
        dofs.push_back({segment.carrier, int(segments.size())});
        segment.carrier = segment.first_dof + i;
    }
    if (segment.carrier >= 0) {
        segment.next_carried = std::exchange(dofs[segment.carrier].last_carried, int(segments.size()));
    }
    position_count += segment.dof_count + int(segment.has_rotation());
    segments.push_back(segment);
}

Numbers Articulation::rest_positions() const {
    Numbers positions(position_count);
    for (const Segment &segment : segments) {
        if (segment.has_rotation()) {
            put(&positions[segment.rotation_position()], Rotation{});
        } else if (segment.dof_count == 1) {
            positions[segment.first_position] = segment.reference;
        }
    }
    return positions;
}

void Articulation::advance(Numbers &positions, const Numbers &travel) const {
    for (const Segment &segment : segments) {
        if (segment.dof_count == 1) {
            positions[segment.first_position] += travel[segment.first_dof];
            continue;
        }
        if (segment.dof_count == 0) {
            continue;
        }
        int plain_count = segment.dof_count - (segment.has_rotation() ? 3 : 0);
        for (int i = 0; i < plain_count; i++) {
            positions[segment.first_position + i] += travel[segment.first_dof + i];
        }
        if (segment.has_rotation()) {
            double *rotation = &positions[segment.rotation_position()];
            Vector turn = vector_at(&travel[segment.rotation_dof()]);
            put(rotation, normalize(rotation_at(rotation) * rotation_by(turn)));
        }
    }
}

void Articulation::place(const Numbers &positions, Posture &posture) const {
    posture.frames.resize(segments.size());
    posture.motions.resize(dofs.size());
    posture.origin = segments[0].type == LINK_FREE ? vector_at(positions.data()) : segments[0].pivot;
    recursions->place(*this, positions.data(), posture.frames.data(), posture.motions.data());
}

void Articulation::find_twists(const Posture &posture, const Numbers &speeds,
                               std::vector<Screw> &twists) const {
    twists.resize(segments.size());
    recursions->find_twists(*this, posture.motions.data(), speeds.data(), twists.data());
}

void Articulation::find_bias(const Posture &posture, const Numbers &speeds, const std::vector<Screw> &applied,
                             std::vector<Screw> &wrenches) const {
    thread_local std::vector<Screw> scratch;
    std::vector<Screw> &movements = scratch;
    movements.resize(std::max(movements.size(), 2 * segments.size()));
    wrenches.resize(segments.size());
    recursions->find_bias(*this, posture, speeds.data(), applied.data(), movements.data(), wrenches.data());
}

void Articulation::sum_subtrees(std::vector<Screw> &wrenches) const {
    recursions->sum_subtrees(*this, wrenches.data());
}

void Articulation::find_efforts(const Posture &posture, const std::vector<Screw> &wrenches,
                                Numbers &efforts) const {
    efforts.resize(dofs.size());
    recursions->find_efforts(*this, posture.motions.data(), wrenches.data(), efforts.data());
}

void Articulation::find_momenta(const Posture &posture, std::vector<Screw> &screws) const {
    recursions->find_momenta(posture, screws.data(), screws.data());
}

void Articulation::find_mass_matrix(const Posture &posture, double *matrix) const {
    std::vector<Inertia> composites(segments.size());
    for (size_t i = segments.size(); i-- > 0;) {
        composites[i] += posture.frames[i].inertia;
        if (i > 0) {
            composites[segments[i].parent] += composites[i];
        }
    }
    size_t count = dofs.size();
    std::fill_n(matrix, count * count, 0.0);
    for (size_t dof = 0; dof < count; dof++) {
        Screw momentum = composites[dofs[dof].link] * posture.motions[dof];
        for (int above = int(dof); above >= 0; above = dofs[above].parent) {
            matrix[dof * count + above] = matrix[above * count + dof] = dot(posture.motions[above], momentum);
        }
        matrix[dof * count + dof] += dofs[dof].armature;
    }
}

} // namespace physics
