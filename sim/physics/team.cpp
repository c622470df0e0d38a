#include "sim/physics/team.hpp"

#include <functional>

extern "C" {
#include "base/sharing.h"
}

namespace physics {
namespace {

// In turns of spinning, each of about 25 ns.
constexpr int PATIENCE = 600;
constexpr uint64_t ONE_FROM_THE_END = uint64_t(1) << 32;

bool has_runs(uint64_t runs) {
    return uint32_t(runs) < uint32_t(runs >> 32);
}

// Spins briefly, then lets others have the CPU, one of which may be the thread that it waits for.
template <typename Condition> void wait_until(const Condition &condition) {
    constexpr int SPINS = 1000;
    for (int spins = 1; !condition(); spins++) {
        if (spins == SPINS) {
            spins = 0;
            sched_yield();
        }
        spin();
    }
}

// Returns even if the step is given up meanwhile, so that nobody is left waiting.
template <typename Work> void assist(Work work) {
    attempt_assist(
        attempt_current(), [](void *context) { (*static_cast<Work *>(context))(); }, &work);
}

} // namespace

void Team::lead(TaskPool *pool, Workload &workload, Callback<Team &> work) {
    Team team;
    auto size = size_t(task_pool_threads(pool));
    if (size == 1) {
        work(team);
        return;
    }
    team.ranges = std::vector<Range>(size);
    workload.resize(size);
    team.split(workload);
    // The pool's worker 0 is this thread. Each of the others keeps one index to the end, which leaves it one.
    auto join = [&](size_t member) {
        if (member > 0) {
            team.stand_by(member);
        } else if (!team.is_dismissed) {
            assist([&] { work(team); });
            team.is_dismissed = true;
        }
    };
    auto task = [](void *context, size_t, int worker) {
        (*static_cast<decltype(join) *>(context))(size_t(worker));
    };
    task_pool_for(pool, size, task, &join);
    if (!team.were_others_late) {
        std::vector<int64_t> busy(size);
        std::transform(team.ranges.begin(), team.ranges.end(), busy.begin(),
                       std::mem_fn(&Range::busy_nanoseconds));
        workload.adjust(busy);
    }
}

void Team::split(const Workload &workload) {
    uint64_t low = 0;
    for (size_t member = 0; member < size(); member++) {
        ranges[member].low = low;
        low += uint64_t(workload.share_of(member) * double(Run::ONE));
        ranges[member].high = member + 1 < size() ? low : Run::ONE;
    }
}

Run Team::run_of(size_t owner, size_t index, size_t member) const {
    const Range &range = ranges[owner];
    if (range.run_count == size()) {
        return {index, member, range.low, range.high};
    }
    return {index, member, index * Run::ONE / range.run_count, (index + 1) * Run::ONE / range.run_count};
}

void Team::share_runs(size_t run_count, Work work) {
    size_t members = std::min(run_count, size());
    unfinished_runs.store(run_count, std::memory_order_relaxed);
    for (size_t member = members; member-- > 0;) {
        uint64_t first = run_count > members ? run_count * ranges[member].low >> 32 : member;
        uint64_t end = run_count > members ? run_count * ranges[member].high >> 32 : member + 1;
        ranges[member].work = work;
        ranges[member].run_count = run_count;
        ranges[member].runs.store(end << 32 | first, std::memory_order_release);
    }
    size_t done = drain(0, 0);
    done += run_count > members ? steal(0) : 0;
    take_over(done);
    attempt_poll();
}

// Waits until no runs are left but the `done` that the leader did, and does those that nobody comes for.
void Team::take_over(size_t done) {
    auto is_finished = [&] {
        return unfinished_runs.load(std::memory_order_acquire) == done;
    };
    for (int spins = 0; spins < PATIENCE && !are_others_late && !is_finished(); spins++) {
        spin();
    }
    size_t stolen = is_finished() ? 0 : steal(0);
    are_others_late = stolen > 0;
    were_others_late |= are_others_late;
    done += stolen;
    wait_until(is_finished);
}

// Returns how many runs it did. A thief takes from the end, which leaves the owner what it usually has.
size_t Team::drain(size_t owner, size_t member) {
    Range &range = ranges[owner];
    size_t done = 0;
    uint64_t runs = range.runs.load(std::memory_order_relaxed);
    while (has_runs(runs)) {
        uint64_t left = owner == member ? runs + 1 : runs - ONE_FROM_THE_END;
        if (range.runs.compare_exchange_weak(runs, left, std::memory_order_acquire)) {
            Run run = run_of(owner, owner == member ? uint32_t(runs) : left >> 32, member);
            bool is_timed = range.run_count == size();
            int64_t start = is_timed ? sharing_clock() : 0;
            assist([&] {
                attempt_poll();
                (*range.work)(run);
            });
            ranges[member].busy_nanoseconds += is_timed ? sharing_clock() - start : 0;
            runs = left;
            done++;
        }
    }
    return done;
}

size_t Team::steal(size_t member) {
    size_t done = 0;
    for (size_t i = 1; i < size(); i++) {
        done += drain((member + i) % size(), member);
    }
    return done;
}

void Team::stand_by(size_t member) {
    while (!is_dismissed) {
        wait_until(
            [&] { return has_runs(ranges[member].runs.load(std::memory_order_relaxed)) || is_dismissed; });
        size_t done = drain(member, member);
        // The loop cannot end, or be replaced, while this member's runs are uncounted.
        if (done > 0 && ranges[member].run_count > size()) {
            done += steal(member);
        }
        unfinished_runs.fetch_sub(done, std::memory_order_release);
    }
}

} // namespace physics
