// Which geoms of two bodies meet, and with what material. geom.h has the rules.
#pragma once

#include <vector>

#include "sim/physics/api.hpp"

namespace physics {

struct Body;

// The types and affinities of many geoms together, to rule out that they meet another such set.
struct GeomBits {
    uint64_t types = 0, affinities = 0;

    void add(const GeomBits &other) {
        types |= other.types;
        affinities |= other.affinities;
    }

    bool may_meet(const GeomBits &other) const {
        return (types & other.affinities) || (other.types & affinities);
    }
};

GeomBits geom_bits_of(const Body &body);

// A world's copy of a body's geoms and exclusions.
class Geoms {
public:
    std::vector<PhysicsGeom> items; // may be empty
    std::vector<uint32_t> excluded;
    float margin = 0;     // the largest
    bool is_plain = true; // all are rigid and have no margin, so the lanes can take their contacts
    // All give way by a response, which acts only on overlap, so its contacts need not look ahead.
    bool is_responsive = false;
    bool has_pairs = false; // some lists a GeomPair
    GeomBits bits{};
    Hash hash = 0;

    explicit Geoms(const PhysicsBody &body);
    Geoms(const Geoms &) = delete;
    Geoms &operator=(const Geoms &) = delete;
    ~Geoms();

private:
    std::vector<GeomPair> pairs;
};

// A body without geoms counts as one, with its own collider.
size_t count_geoms(const Body &body);
const Collider &collider_of_geom(const Body &body, size_t geom);

bool excludes(const Body &body, const Body &other);
// With `only_listed`, only a GeomPair makes them meet.
bool geoms_meet(const Body &a, size_t geom_a, const Body &b, size_t geom_b, bool only_listed);
ContactMaterial material_between(const Body &a, size_t geom_a, const Body &b, size_t geom_b);

inline bool is_soft(const Softness &softness) {
    return softness.stiffness > 0 || softness.reference[0] != 0;
}

inline bool is_response(const Softness &softness) {
    return softness.stiffness <= 0 && softness.reference[0] != 0;
}

} // namespace physics
