#include "sim/physics/march.hpp"

#include <utility>

extern "C" {
#include "base/sharing.h"
}

namespace physics {
namespace {

// In nanoseconds.
constexpr int64_t LEADER_PATIENCE = 50'000, FOLLOWER_PATIENCE = 200'000;

} // namespace

// Gives the empty set if it is held already.
March::SectionSet March::take(size_t section) {
    std::atomic<bool> &is_held = sections[section].is_held;
    return is_held.exchange(true, std::memory_order_acquire) ? 0 : SectionSet(1) << section;
}

March::SectionSet March::take_all_free() {
    SectionSet taken = 0;
    for (size_t section = 0; section < section_count; section++) {
        taken |= sections[section].is_held.load(std::memory_order_relaxed) ? 0 : take(section);
    }
    return taken;
}

bool March::may_do_border(size_t section, uint32_t step) const {
    for (size_t other = 0; other < section_count; other++) {
        if (other != section && sections[other].borders_done.load(std::memory_order_acquire) < step) {
            return false;
        }
    }
    return true;
}

void March::fetch_progress(size_t section) const {
    for (size_t other = 0; other < section_count; other++) {
        if (other != section) {
            __builtin_prefetch(&sections[other].borders_done);
        }
    }
}

// As far as it can go without waiting. Returns whether it moved.
bool March::advance(size_t section) {
    Section &own = sections[section];
    uint32_t first = own.next_step;
    bool is_fetched = false;
    for (uint32_t &step = own.next_step; step < step_count; step++) {
        if (steps.has_border(section, step)) {
            if (!is_fetched) {
                if (!may_do_border(section, step)) {
                    break;
                }
                steps.fetch_border(section, step);
            }
            steps.do_border(section, step);
        }
        own.borders_done.store(step + 1, std::memory_order_release);
        fetch_progress(section);
        steps.begin_interior(section, step);
        // Any sooner, it would take the data from a section that is behind, and slow that one further.
        is_fetched =
            step + 1 < step_count && steps.has_border(section, step + 1) && may_do_border(section, step + 1);
        if (is_fetched) {
            steps.fetch_border(section, step + 1);
        }
        steps.end_interior(section, step);
    }
    return own.next_step > first;
}

// Returns those that are not done.
March::SectionSet March::advance_until_stalled(SectionSet held, size_t member) {
    int64_t patience = member == 0 ? LEADER_PATIENCE : FOLLOWER_PATIENCE;
    int64_t stalled_at = 0;
    int64_t idle = 0;
    while (held != 0 && idle < patience) {
        bool has_moved = false;
        for (SectionSet rest = held; rest != 0; rest &= rest - 1) {
            size_t section = __builtin_ctz(rest);
            has_moved |= advance(section);
            if (sections[section].next_step == step_count) {
                held &= ~(SectionSet(1) << section);
            }
        }
        if (has_moved || stalled_at == 0) {
            team.note_idle(member, std::exchange(idle, 0));
            stalled_at = sharing_clock();
        } else {
            idle = sharing_clock() - stalled_at;
        }
    }
    return held;
}

void March::lead(SectionSet held) {
    held |= team.misses_others() ? take_all_free() : 0;
    while ((held = advance_until_stalled(held, 0)) != 0) {
        SectionSet more = take_all_free();
        if (more == 0) {
            sched_yield();
        }
        held |= more;
    }
}

void March::follow(const Run &run) {
    if (advance_until_stalled(take(run.index), run.member) != 0) {
        sections[run.index].is_held.store(false, std::memory_order_release);
    }
}

void March::run(Team &team, size_t section_count, uint32_t step_count, const Steps &steps) {
    ASSERT(section_count <= MOST_SECTIONS && section_count <= team.size());
    March march(team, section_count, step_count, steps);
    team.share(section_count, 1, [&](const Run &run) {
        if (run.member == 0) {
            march.lead(march.take(run.index));
        } else {
            march.follow(run);
        }
    });
    // What was left after the leader's own were done.
    if (SectionSet left = march.take_all_free()) {
        march.lead(left);
    }
}

} // namespace physics
