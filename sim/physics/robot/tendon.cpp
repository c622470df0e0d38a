#include "sim/physics/robot/tendon.hpp"

namespace physics {
namespace {

Transform pose_of_link(const Posture &posture, int link) {
    return link == LINK_WORLD ? Transform{diagonal(uniform(1)), -posture.origin}
                              : posture.frames[link].pose();
}

Waypoint locate_site(const Posture &posture, const TendonStep &site) {
    return {site.link, pose_of_link(posture, site.link) * widen(site.pose.position)};
}

Stretch straight(const Waypoint &from, const Waypoint &to, double share) {
    return {from, to, length(to.point - from.point), share};
}

void visit_wrapped(const Posture &posture, const TendonStep &obstacle, const Stretch &direct,
                   const Callback<const Stretch &> &visit) {
    Transform link = pose_of_link(posture, obstacle.link);
    Transform frame = link * widen(obstacle.pose);
    Vector side = to_local(frame, link * widen(obstacle.side));
    Wrap wrap{};
    if (!wrap_round(obstacle, to_local(frame, direct.from.point), to_local(frame, direct.to.point),
                    obstacle.has_side ? &side : nullptr, wrap)) {
        visit(direct);
        return;
    }
    Waypoint meets{obstacle.link, frame * wrap.meets};
    Waypoint leaves{obstacle.link, frame * wrap.leaves};
    visit(straight(direct.from, meets, direct.share));
    visit({meets, leaves, wrap.length, direct.share});
    visit(straight(leaves, direct.to, direct.share));
}

// A Jacobian has one term for each dof.
void add_term(Quantity &quantity, int dof, double weight) {
    auto found = std::find_if(quantity.terms.begin(), quantity.terms.end(),
                              [&](const Term &term) { return term.dof == dof; });
    if (found == quantity.terms.end()) {
        quantity.terms.push_back({dof, weight});
    } else {
        found->weight += weight;
    }
}

} // namespace

void Tendon::visit_path(const Posture &posture, Callback<const Stretch &> visit) const {
    double share = 1;
    const TendonStep *last_site = nullptr;
    const TendonStep *obstacle = nullptr;
    for (const TendonStep &step : steps) {
        if (step.type == TENDON_PULLEY) {
            share = 1 / double(step.factor);
            last_site = obstacle = nullptr;
        } else if (step.type == TENDON_SPHERE || step.type == TENDON_CYLINDER) {
            obstacle = &step;
        } else if (step.type == TENDON_SITE) {
            if (last_site) {
                Stretch direct =
                    straight(locate_site(posture, *last_site), locate_site(posture, step), share);
                obstacle ? visit_wrapped(posture, *obstacle, direct, visit) : visit(direct);
            }
            last_site = &step;
            obstacle = nullptr;
        }
    }
}

void Tendon::measure(const Articulation &tree, const Numbers &positions, const Posture &posture,
                     Quantity &measured) const {
    measured.position = 0;
    measured.terms.clear();
    for (const TendonStep &step : steps) {
        if (step.type == TENDON_JOINT) {
            const Segment &segment = tree.segments[step.link];
            measured.position += step.factor * positions[segment.first_position];
            add_term(measured, segment.first_dof, step.factor);
        }
    }
    auto pull = [&](const Waypoint &end, const Vector &direction) {
        if (end.link != LINK_WORLD) {
            Screw wrench = wrench_at(end.point, direction);
            tree.visit_carriers(end.link,
                                [&](int dof) { add_term(measured, dof, dot(posture.motions[dof], wrench)); });
        }
    };
    visit_path(posture, [&](const Stretch &stretch) {
        measured.position += stretch.length * stretch.share;
        if (stretch.from.link != stretch.to.link) {
            Vector direction = normalize(stretch.to.point - stretch.from.point) * stretch.share;
            pull(stretch.to, direction);
            pull(stretch.from, -direction);
        }
    });
}

} // namespace physics
