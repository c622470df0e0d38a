// Takes several sections through the same steps, each on a thread of its own, without a barrier between
// steps.
//
// A section's step has a border, which touches what other sections touch too, and then an interior, which
// does not. A border waits only until the others have done their borders of the step before. So the word that
// a border is done, and the data that it wrote, pass between the cores while the interiors are being worked.
//
// A thread that is kept waiting for long leaves its section to the leader, which also takes those whose
// threads have not come. So a busy machine delays a march by one turn on the CPU, and not by one for each
// step.
#pragma once

#include "sim/physics/team.hpp"

namespace physics {

class March {
public:
    static constexpr size_t MOST_SECTIONS = 32;

    // None of these may allocate, or poll the attempt: the other sections would wait for ever.
    class Steps {
    public:
        virtual bool has_border(size_t section, uint32_t step) const = 0;
        virtual void do_border(size_t section, uint32_t step) const = 0;
        // In two parts. The second is about as long as a cache line takes to come from another core.
        virtual void begin_interior(size_t section, uint32_t step) const = 0;
        virtual void end_interior(size_t section, uint32_t step) const = 0;
        // Asks for the data of a border that is soon to be done.
        virtual void fetch_border(size_t section, uint32_t step) const = 0;

    protected:
        ~Steps() = default;
    };

    // Returns when all are done.
    static void run(Team &team, size_t section_count, uint32_t step_count, const Steps &steps);

private:
    using SectionSet = uint32_t; // a bit for each

    struct Section {
        alignas(CACHE_LINE) std::atomic<uint32_t> borders_done{0};
        alignas(CACHE_LINE) std::atomic<bool> is_held{false}; // it stays so once it is done
        uint32_t next_step = 0;
    };

    Team &team;
    const Steps &steps;
    const size_t section_count;
    const uint32_t step_count;
    Section sections[MOST_SECTIONS];

    March(Team &helpers, size_t sections_used, uint32_t steps_each, const Steps &given)
        : team(helpers), steps(given), section_count(sections_used), step_count(steps_each) {
    }

    SectionSet take(size_t section);
    SectionSet take_all_free();
    bool may_do_border(size_t section, uint32_t step) const;
    void fetch_progress(size_t section) const;
    bool advance(size_t section);
    SectionSet advance_until_stalled(SectionSet held, size_t member);
    void lead(SectionSet held);
    void follow(const Run &run);
};

} // namespace physics
