// A sweep takes every section through one stage of the solver. Several threads take a whole list of sweeps in
// one march (march.hpp), so they meet only where their sections touch.
#pragma once

#include "sim/physics/march.hpp"
#include "sim/physics/solver/bundles.hpp"

namespace physics {

enum class SweepKind : uint8_t {
    // These go through the colours, from the last to the first.
    START,
    SOLVE,
    PUSH,
    // And these take one step.
    ADVANCE,
    STORE,
};

struct Sweep {
    SweepKind kind;
    Kernel *kernel = nullptr;
    Slots slots{};
    LaneSettings settings{};
    int substep = 0; // for ADVANCE

    // For the kinds that go through the colours.
    void apply(Bundles &bundles, const Bundles::Stretch &stretch) const {
        if (kind == SweepKind::START) {
            bundles.start(stretch, kernel, slots, settings);
        } else {
            kernel(bundles.run_of(stretch), slots, settings);
        }
    }
};

// Holds only scratch space.
class SweepQueue final : March::Steps {
public:
    // What the sweeps act on. It must last until they are complete.
    struct Subject {
        Team *team;
        Slice<Bundles> sections;
        const LanePlan *plan;
        BodySlots *slots;
        Span span;
        double tick_seconds;
    };

    void begin(const Subject &given);
    // A long queue is carried out at once.
    void add(const Sweep &sweep, int passes);
    // Carries out all that has been added.
    void complete();

private:
    struct Step {
        uint32_t sweep, color;
    };

    Subject subject{};
    size_t most_steps = 0;
    std::vector<Sweep> sweeps;
    std::vector<Step> steps;

    void march();
    bool has_border(size_t section, uint32_t step) const override;
    void do_border(size_t section, uint32_t step) const override;
    void begin_interior(size_t section, uint32_t step) const override;
    void end_interior(size_t section, uint32_t step) const override;
    void fetch_border(size_t section, uint32_t step) const override;
};

} // namespace physics
