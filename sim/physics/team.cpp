#include "sim/physics/team.hpp"

#include <sched.h>

namespace physics {
namespace {

// Finer runs would balance better, but each costs an atomic operation.
constexpr size_t RUNS_PER_MEMBER = 8;

bool has_runs(uint64_t runs) {
    return uint32_t(runs) < uint32_t(runs >> 32);
}

// Spins briefly, then lets others have the CPU, one of which may be the thread that it waits for.
template <typename Condition> void wait_until(const Condition &condition) {
    constexpr int SPINS = 200;
    for (int spin = 0; !condition(); spin++) {
        if (spin >= SPINS) {
            spin = 0;
            sched_yield();
        }
#ifdef __x86_64__
        __builtin_ia32_pause();
#endif
    }
}

// Returns even if the step is given up meanwhile, so that nobody is left waiting.
template <typename Work> void assist(Work work) {
    attempt_assist(
        attempt_current(), [](void *context) { (*static_cast<Work *>(context))(); }, &work);
}

} // namespace

void Team::lead(TaskPool *pool, Callback<Team &> work) {
    Team team;
    auto size = size_t(task_pool_threads(pool));
    if (size == 1) {
        work(team);
        return;
    }
    team.ranges = std::vector<Range>(size);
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
}

void Team::share_runs(size_t count, size_t run, Work work) {
    size_t run_count = std::min(count / run, RUNS_PER_MEMBER * size());
    size_t members = std::min(run_count, size());
    loop = {&work, count, run_count};
    finished_runs.store(0, std::memory_order_relaxed);
    for (size_t member = members; member-- > 0;) {
        uint64_t first = run_count * member / members;
        uint64_t end = run_count * (member + 1) / members;
        ranges[member].runs.store(end << 32 | first, std::memory_order_release);
    }
    take_part(0);
    wait_until([&] { return finished_runs.load(std::memory_order_acquire) == run_count; });
    attempt_poll();
}

// Returns how many runs it did.
size_t Team::drain(Range &range, size_t member) const {
    size_t done = 0;
    uint64_t runs = range.runs.load(std::memory_order_relaxed);
    while (has_runs(runs)) {
        if (range.runs.compare_exchange_weak(runs, runs + 1, std::memory_order_acquire)) {
            size_t index = uint32_t(runs++);
            assist([&] {
                attempt_poll();
                (*loop.work)(loop.count * index / loop.run_count, loop.count * (index + 1) / loop.run_count,
                             member);
            });
            done++;
        }
    }
    return done;
}

void Team::take_part(size_t member) {
    size_t done = 0;
    for (size_t i = 0; i < size(); i++) {
        done += drain(ranges[(member + i) % size()], member);
    }
    finished_runs.fetch_add(done, std::memory_order_release);
}

void Team::stand_by(size_t member) {
    while (!is_dismissed) {
        wait_until(
            [&] { return has_runs(ranges[member].runs.load(std::memory_order_relaxed)) || is_dismissed; });
        take_part(member);
    }
}

} // namespace physics
