#include "sim/physics/dynamics/geoms.hpp"

#include "sim/physics/dynamics/archive.hpp"

namespace physics {
namespace {

bool has_geoms(const Body &body) {
    return body.geoms && !body.geoms->items.empty();
}

PhysicsGeom whole_geom(const PhysicsBody &body) {
    return {body.collider, 1, 1, 0, 1, {body.friction, body.spinning_friction, body.rolling_friction, 6}};
}

const GeomPair *find_listed(const Body &body, size_t geom, const Body &other, size_t other_geom) {
    if (!body.geoms || !body.geoms->has_pairs) {
        return nullptr;
    }
    const PhysicsGeom &listing = body.geoms->items[geom];
    const GeomPair *end = listing.pairs + listing.pair_count;
    const GeomPair *found = std::find_if(listing.pairs, end, [&](const GeomPair &pair) {
        return pair.body == other.id && pair.geom == other_geom;
    });
    return found == end ? nullptr : found;
}

const GeomPair *find_pair(const Body &a, size_t geom_a, const Body &b, size_t geom_b) {
    const GeomPair *of_a = find_listed(a, geom_a, b, geom_b);
    return of_a ? of_a : find_listed(b, geom_b, a, geom_a);
}

// As one spring and damper, for slow motion.
Softness in_series(const Softness &a, const Softness &b) {
    float share_of_a = b.stiffness / (a.stiffness + b.stiffness);
    float share_of_b = 1 - share_of_a;
    return {a.stiffness * share_of_a,
            a.damping * share_of_a * share_of_a + b.damping * share_of_b * share_of_b};
}

Softness average(const Softness &a, const Softness &b, float share_of_a) {
    auto between = [&](float of_a, float of_b) {
        return of_b + (of_a - of_b) * share_of_a;
    };
    Softness mean{};
    std::transform(a.impedance, std::end(a.impedance), b.impedance, mean.impedance, between);
    // Where either is a stiffness and a damping, the stiffer wins.
    bool are_times = a.reference[0] > 0 && b.reference[0] > 0;
    for (int i = 0; i < 2; i++) {
        mean.reference[i] =
            are_times ? between(a.reference[i], b.reference[i]) : std::min(a.reference[i], b.reference[i]);
    }
    return mean;
}

Softness mix_softness(const PhysicsGeom &geom_a, const PhysicsGeom &geom_b) {
    const Softness &a = geom_a.material.softness;
    const Softness &b = geom_b.material.softness;
    if (a.stiffness > 0 && b.stiffness > 0) {
        return in_series(a, b);
    }
    if (a.stiffness > 0 || !is_soft(b)) {
        return a;
    }
    if (b.stiffness > 0 || !is_soft(a)) {
        return b;
    }
    float weight = geom_a.weight + geom_b.weight;
    return average(a, b, weight > 0 ? geom_a.weight / weight : 0.5F);
}

ContactMaterial drop_unused_friction(ContactMaterial material) {
    material.friction = material.dimensions >= 3 ? material.friction : 0;
    material.spinning_friction = material.dimensions >= 4 ? material.spinning_friction : 0;
    material.rolling_friction = material.dimensions >= 6 ? material.rolling_friction : 0;
    return material;
}

ContactMaterial mix(const PhysicsGeom &geom_a, const PhysicsGeom &geom_b) {
    const ContactMaterial &a = geom_a.material;
    const ContactMaterial &b = geom_b.material;
    if (geom_a.priority != geom_b.priority) {
        ContactMaterial given = geom_a.priority > geom_b.priority ? a : b;
        given.margin = a.margin + b.margin;
        return given;
    }
    return {std::max(a.friction, b.friction),
            std::max(a.spinning_friction, b.spinning_friction),
            std::max(a.rolling_friction, b.rolling_friction),
            std::max(a.dimensions, b.dimensions),
            a.margin + b.margin,
            mix_softness(geom_a, geom_b)};
}

ContactMaterial mix_with_body(PhysicsGeom geom, const PhysicsBody &body) {
    geom.material = drop_unused_friction(geom.material);
    ContactMaterial mixed = mix(geom, whole_geom(body));
    if (geom.priority == 0) {
        mixed.friction = std::sqrt(geom.material.friction * body.friction);
    }
    return mixed;
}

} // namespace

Geoms::Geoms(const PhysicsBody &body)
    : items(body.geoms, body.geoms + body.geom_count),
      excluded(body.excluded, body.excluded + body.excluded_count) {
    ASSERT(body.geom_count <= BODY_MAX_GEOMS);
    Hasher hasher;
    is_responsive = !items.empty();
    auto note = [&](const ContactMaterial &material) {
        margin = std::max(margin, material.margin);
        is_plain &= material.margin == 0 && !is_soft(material.softness);
        is_responsive &= material.softness.stiffness == 0 && is_soft(material.softness);
        hasher(material);
    };
    for (const PhysicsGeom &geom : items) {
        collider_retain(geom.collider);
        bits.add({geom.type, geom.affinity});
        pairs.insert(pairs.end(), geom.pairs, geom.pairs + geom.pair_count);
        hasher(geom.type, geom.affinity, geom.priority, geom.weight, uint32_t(geom.pair_count));
        is_responsive &= geom.priority >= 0;
        note(geom.material);
    }
    const GeomPair *next = pairs.data();
    for (PhysicsGeom &geom : items) {
        geom.pairs = next;
        next += geom.pair_count;
    }
    for (const GeomPair &pair : pairs) {
        hasher(pair.body, pair.geom);
        note(pair.material);
    }
    for (uint32_t id : excluded) {
        hasher(id);
    }
    has_pairs = !pairs.empty();
    hash = hasher.finish();
}

Geoms::~Geoms() {
    for (const PhysicsGeom &geom : items) {
        collider_release(geom.collider);
    }
}

// Every body has one more type, for what pays types no heed to have an affinity for.
GeomBits geom_bits_of(const Body &body) {
    constexpr uint64_t ANY = uint64_t(1) << 32;
    GeomBits bits = has_geoms(body) ? body.geoms->bits : GeomBits{1, 1};
    bits.add({ANY, body.definition.sensor || (body.geoms && body.geoms->has_pairs) ? ANY : 0});
    return bits;
}

size_t count_geoms(const Body &body) {
    return has_geoms(body) ? body.geoms->items.size() : 1;
}

const Collider &collider_of_geom(const Body &body, size_t geom) {
    return has_geoms(body) ? *body.geoms->items[geom].collider : *body.definition.collider;
}

bool excludes(const Body &body, const Body &other) {
    return body.geoms && std::count(body.geoms->excluded.begin(), body.geoms->excluded.end(), other.id) > 0;
}

bool geoms_meet(const Body &a, size_t geom_a, const Body &b, size_t geom_b, bool only_listed) {
    auto bits_of = [](const Body &body, size_t geom) {
        return has_geoms(body) ? std::pair(body.geoms->items[geom].type, body.geoms->items[geom].affinity)
                               : std::pair(1U, 1U);
    };
    auto [type_a, affinity_a] = bits_of(a, geom_a);
    auto [type_b, affinity_b] = bits_of(b, geom_b);
    return (!only_listed && ((type_a & affinity_b) || (type_b & affinity_a))) ||
           find_pair(a, geom_a, b, geom_b);
}

ContactMaterial material_between(const Body &a, size_t geom_a, const Body &b, size_t geom_b) {
    if (const GeomPair *pair = find_pair(a, geom_a, b, geom_b)) {
        return drop_unused_friction(pair->material);
    }
    if (has_geoms(a) && has_geoms(b)) {
        return drop_unused_friction(mix(a.geoms->items[geom_a], b.geoms->items[geom_b]));
    }
    if (has_geoms(b)) {
        return mix_with_body(b.geoms->items[geom_b], a.definition);
    }
    return mix_with_body(has_geoms(a) ? a.geoms->items[geom_a] : whole_geom(a.definition), b.definition);
}

} // namespace physics
