#include "sim/physics/solver/relay.hpp"

namespace physics {
namespace {

constexpr int MAX_ROUNDS = 32;

struct Ball {
    int neighbours = 0;
    Vector outside_impulse{}; // from all but its neighbours
};

bool is_free_ball(const Body &body) {
    return body.pushable && !body.robot && body.definition.collider->is_ball;
}

std::vector<Ball> weigh_balls(const std::vector<const ContactUse *> &links, const SlotList &solved) {
    std::vector<Ball> balls(solved.size());
    for (const ContactUse *use : links) {
        Vector impulse = use->normal() * use->manifold->impulses[0] + widen(use->manifold->friction);
        for (Body *body : {use->first, use->second}) {
            Ball &ball = balls[body->slot];
            if (ball.neighbours++ == 0) {
                const float *change = solved[body->slot].values;
                ball.outside_impulse = Vector{change[0], change[1], change[2]} / body->move_scale;
                body->relayed_velocity = body->velocity();
            }
            ball.outside_impulse += body == use->first ? impulse : -impulse;
        }
    }
    return balls;
}

// Returns whether they were closing.
bool strike(const ContactUse &use) {
    Body &a = *use.first;
    Body &b = *use.second;
    Vector normal = use.normal();
    double closing = dot(a.relayed_velocity - b.relayed_velocity, normal);
    if (!(closing > LEAST_BOUNCE_SPEED)) {
        return false;
    }
    double impulse = (1 + use.restitution()) * closing / (square(a.move_scale) + square(b.move_scale));
    a.relayed_velocity -= normal * (impulse * square(a.move_scale));
    b.relayed_velocity += normal * (impulse * square(b.move_scale));
    a.is_relaying = b.is_relaying = true;
    return true;
}

} // namespace

void relay_blows(const std::vector<ContactUse> &contacts, const SlotList &solved) {
    std::vector<const ContactUse *> links;
    for (const ContactUse &use : contacts) {
        if (use.restitution() > 0 && is_free_ball(*use.first) && is_free_ball(*use.second) &&
            is_loaded(*use.manifold)) {
            links.push_back(&use);
        }
    }
    if (links.size() < 2) {
        return;
    }
    put_in_id_order(links);
    // A row that is backed by something else rebounds as a lump after all. Relaying would add energy there.
    std::vector<Ball> balls = weigh_balls(links, solved);
    std::vector<uint32_t> backed_islands;
    for (const ContactUse *use : links) {
        for (const Body *body : {use->first, use->second}) {
            double backing = std::fabs(dot(balls[body->slot].outside_impulse, use->normal()));
            if (backing >
                0.1 * use->manifold->impulses[0] + 2 * length(body->kick) / square(body->move_scale)) {
                backed_islands.push_back(use->island);
            }
        }
    }
    std::sort(backed_islands.begin(), backed_islands.end());
    auto is_left_out = [&](const ContactUse *use) {
        return balls[use->first->slot].neighbours + balls[use->second->slot].neighbours == 2 ||
               std::binary_search(backed_islands.begin(), backed_islands.end(), use->island);
    };
    links.erase(std::remove_if(links.begin(), links.end(), is_left_out), links.end());
    bool struck = true;
    for (int round = 0; round < MAX_ROUNDS && struck; round++) {
        struck = false;
        for (const ContactUse *use : links) {
            struck |= strike(*use);
        }
    }
}

} // namespace physics
