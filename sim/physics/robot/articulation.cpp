#include "sim/physics/robot/articulation.hpp"

#include <utility>

namespace physics {
namespace {

const Posture::Frame UNTURNED{{}, identity_transform(), {}, {}};

// Each of these finds a link's frame and its dofs' motions, given the rotation at rest and the pivot.
void turn_about_pivot(const Segment &segment, const Rotation &turn, const Vector &pivot,
                      Posture::Frame &frame) {
    frame.rotation = frame.rotation * turn;
    frame.pose.basis = to_matrix(frame.rotation);
    frame.pose.origin = pivot - frame.pose.basis * segment.anchor;
}

void place_ball(const Segment &segment, const double *position, const Vector &pivot, Posture::Frame &frame,
                Screw *motions) {
    turn_about_pivot(segment, rotation_at(position), pivot, frame);
    for (int axis = 0; axis < 3; axis++) {
        motions[axis] = turning_about(pivot, frame.pose.basis.axis[axis]);
    }
}

void place_joint(const Segment &segment, const double *position, Vector pivot, Posture::Frame &frame,
                 Screw *motions) {
    switch (segment.type) {
    case LINK_FIXED:
        frame.pose = {to_matrix(frame.rotation), pivot};
        break;
    case LINK_REVOLUTE:
        turn_about_pivot(segment, rotation_by(segment.axis * (*position - segment.reference)), pivot, frame);
        *motions = turning_about(pivot, frame.pose.basis * segment.axis);
        break;
    case LINK_PRISMATIC:
        frame.pose.basis = to_matrix(frame.rotation);
        *motions = {{}, frame.pose.basis * segment.axis};
        frame.pose.origin = pivot + motions->linear * (*position - segment.reference);
        break;
    case LINK_BALL:
        place_ball(segment, position, pivot, frame, motions);
        break;
    case LINK_FREE:
        Matrix rest = to_matrix(frame.rotation);
        for (int axis = 0; axis < 3; axis++) {
            motions[axis] = {{}, rest.axis[axis]};
        }
        pivot += segment.parent < 0 ? Vector{} : rest * vector_at(position);
        place_ball(segment, position + 3, pivot, frame, motions + 3);
        break;
    }
}

Screw twist_of_dofs(const Posture &posture, const Numbers &speeds, int first, int count) {
    Screw twist = posture.motions[first] * speeds[first];
    for (int dof = first + 1; dof < first + count; dof++) {
        twist += posture.motions[dof] * speeds[dof];
    }
    return twist;
}

} // namespace

Inertia Posture::total_inertia() const {
    Inertia total{};
    for (const Frame &frame : frames) {
        total += frame.inertia;
    }
    return total;
}

Screw Posture::momentum(const std::vector<Screw> &twists) const {
    Screw total{};
    for (size_t i = 0; i < frames.size(); i++) {
        total += frames[i].inertia * twists[i];
    }
    return total;
}

void Articulation::add(Segment segment) {
    static constexpr int DOFS_BY_TYPE[] = {0, 1, 1, 3, 6};
    segment.first_position = position_count;
    segment.first_dof = int(dofs.size());
    segment.dof_count = DOFS_BY_TYPE[segment.type];
    segment.carrier = segment.parent < 0 ? -1 : segments[segment.parent].carrier;
    for (int i = 0; i < segment.dof_count; i++) {
        if (segment.carrier >= 0 && segment.carrier != int(dofs.size()) - 1 &&
            dofs[segment.carrier].fork < 0) {
            dofs[segment.carrier].fork = fork_count++;
        }
        dofs.push_back({segment.carrier, int(segments.size()), 0, 0});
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
    for (size_t i = 0; i < segments.size(); i++) {
        const Segment &segment = segments[i];
        const Posture::Frame &parent = i > 0 ? posture.frames[segment.parent] : UNTURNED;
        Posture::Frame &frame = posture.frames[i];
        frame.rotation = parent.rotation * segment.rest_rotation;
        place_joint(segment, positions.data() + segment.first_position,
                    i > 0 ? parent.pose * segment.pivot : Vector{}, frame,
                    posture.motions.data() + segment.first_dof);
        frame.center = frame.pose * segment.center;
        frame.inertia = segment.mass == 0
                            ? Inertia{}
                            : inertia_of(segment.mass, frame.center,
                                         frame.pose.basis * segment.principal_axes, segment.moments);
    }
}

void Articulation::find_twists(const Posture &posture, const Numbers &speeds,
                               std::vector<Screw> &twists) const {
    twists.resize(segments.size());
    for (size_t i = 0; i < segments.size(); i++) {
        const Segment &segment = segments[i];
        Screw twist = i > 0 ? twists[segment.parent] : Screw{};
        if (segment.dof_count > 0) {
            twist += twist_of_dofs(posture, speeds, segment.first_dof, segment.dof_count);
        }
        twists[i] = twist;
    }
}

void Articulation::find_bias(const Posture &posture, const Numbers &speeds, const std::vector<Screw> &applied,
                             std::vector<Screw> &wrenches) const {
    struct Movement {
        Screw twist, acceleration;
    };

    thread_local std::vector<Movement> scratch;
    std::vector<Movement> &movements = scratch;
    movements.resize(segments.size());
    wrenches.resize(segments.size());
    for (size_t i = 0; i < segments.size(); i++) {
        const Segment &segment = segments[i];
        auto [twist, acceleration] = i > 0 ? movements[segment.parent] : Movement{};
        // A free joint's sliding carries its turning.
        for (int done = 0; done < segment.dof_count; done += 3) {
            Screw added =
                twist_of_dofs(posture, speeds, segment.first_dof + done, std::min(segment.dof_count, 3));
            acceleration += cross_twist(twist, added);
            twist += added;
        }
        movements[i] = {twist, acceleration};
        const Inertia &inertia = posture.frames[i].inertia;
        Screw needed =
            segment.mass == 0 ? Screw{} : inertia * acceleration + cross_wrench(twist, inertia * twist);
        wrenches[i] = needed - applied[i];
    }
    sum_subtrees(wrenches);
}

void Articulation::sum_subtrees(std::vector<Screw> &wrenches) const {
    for (size_t i = segments.size(); i-- > 1;) {
        wrenches[segments[i].parent] += wrenches[i];
    }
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
