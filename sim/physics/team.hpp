// The threads that share one step. A step is dozens of loops of some microseconds each, too short to wake a
// thread for, so the pool's threads stand by for all of it.
//
// Passing a cache line between cores takes as long as solving a contact. The lists of bodies, pairs and
// contacts are all in order of place (world/homes.cpp), and each member takes the same stretch of every loop,
// so its bodies stay in its cache. What the leader does alone reads short summaries that the members have
// written, and not the bodies themselves.
//
// The leader takes over the work of a member that has not come, so only work that has been begun holds it up.
#pragma once

#include <atomic>
#include <optional>
#include <sched.h>
#include <vector>

#include "sim/physics/api.hpp"
#include "sim/physics/cache_line.hpp"
#include "sim/physics/callback.hpp"
#include "sim/physics/slice.hpp"
#include "sim/physics/workload.hpp"

namespace physics {

// One part of a loop. It takes the same part of every list, so one loop may serve several.
class Run {
public:
    // Fractions have 32 bits after the point.
    static constexpr uint64_t ONE = uint64_t(1) << 32;

    size_t index = 0;
    size_t member = 0; // below the team's size, so it can index scratch space
    uint64_t low = 0, high = ONE;

    bool is_whole() const {
        return high - low == ONE;
    }

    size_t begin(size_t count) const {
        return count * low >> 32;
    }

    size_t end(size_t count) const {
        return count * high >> 32;
    }

    template <typename List> auto of(List &list) const {
        return slice_of(list, begin(list.size()), end(list.size()));
    }

    // Calls `visit(item, place)`.
    template <typename List, typename Visit> void visit(List &list, const Visit &visit) const {
        for (size_t place = begin(list.size()), last = end(list.size()); place < last; place++) {
            visit(list[place], place);
        }
    }

    // Calls `visit(object)` for a list of pointers to large objects. In order of place they lie too
    // irregularly for the CPU to guess the next, and other cores hold some, so each is first asked for
    // through `ask`.
    template <typename Object, typename Visit>
    void visit_fetched(const std::vector<Object *> &list, void (Object::*ask)() const,
                       const Visit &visit) const {
        constexpr ptrdiff_t AHEAD = 3;
        Slice<Object *const> own = of(list);
        for (Object *const *next = own.first; next < own.last; next++) {
            if (!is_whole() && own.last - next > AHEAD) {
                (next[AHEAD]->*ask)();
            }
            visit(**next);
        }
    }

    // Asks for its part of a list that the leader has read or written.
    template <typename List> void fetch_part(const List &list, Access access) const {
        if (!is_whole()) {
            prefetch_between(of(list).first, of(list).last, access);
        }
    }
};

// Any member may raise it. It is read once their loop has ended.
class SharedFlag {
public:
    void raise_if(bool condition) {
        if (condition && !*this) {
            __atomic_store_n(&is_raised, true, __ATOMIC_RELAXED);
        }
    }

    explicit operator bool() const {
        return __atomic_load_n(&is_raised, __ATOMIC_RELAXED);
    }

private:
    bool is_raised = false;
};

// One turn of waiting for another thread.
inline void spin() {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("isb");
#endif
}

class Team {
public:
    // This thread alone.
    Team() = default;

    // Calls `work` on this thread, with the pool's others standing by. `pool` may be null.
    static void lead(TaskPool *pool, Workload &workload, Callback<Team &> work);

    size_t size() const {
        return std::max<size_t>(ranges.size(), 1);
    }

    // Asks for all of a list that other members have read or written.
    template <typename List> void fetch_all(const List &list, Access access) const {
        if (!ranges.empty()) {
            prefetch_between(list.data(), list.data() + list.size(), access);
        }
    }

    // For a loop over `count` items, of which `least` are the fewest that are worth handing over.
    size_t count_runs(size_t count, size_t least) const {
        return ranges.empty() ? 1 : std::clamp<size_t>(count / least, 1, ranges.size());
    }

    // Calls `work(run)` for each run of such a loop, one for each member, and returns when all are done. The
    // step may be given up here (base/attempt.h).
    template <typename Work> void share(size_t count, size_t least, const Work &work) {
        run_loop(count_runs(count, least), work);
    }

    // Likewise, but a member has several runs, and steals from the others when it is done. That pays only if
    // an item takes far longer than fetching it from another core.
    template <typename Work> void balance(size_t count, size_t least, const Work &work) {
        run_loop(ranges.empty() ? 1 : std::clamp<size_t>(count / least, 1, RUNS_PER_MEMBER * size()), work);
    }

    // Whether the leader had to do their part of the last loop. Only the leader may ask.
    bool misses_others() const {
        return are_others_late;
    }

    // Says that a member spent part of its run waiting.
    void note_idle(size_t member, int64_t nanoseconds) {
        ranges[member].busy_nanoseconds -= nanoseconds;
    }

private:
    // Finer runs would balance better, but each costs an atomic operation.
    static constexpr size_t RUNS_PER_MEMBER = 32;

    using Work = Callback<const Run &>;

    struct alignas(CACHE_LINE) Range {
        // Those that are left to one member: the next in the low half, and the end in the high half.
        std::atomic<uint64_t> runs{0};
        // Read only by a member that has taken a run, and so never while the leader replaces them.
        std::optional<Work> work;
        size_t run_count = 0;
        uint64_t low = 0, high = 0; // the member's share of a loop that all take part in
        alignas(CACHE_LINE) int64_t busy_nanoseconds = 0; // in such runs
    };

    std::vector<Range> ranges;
    alignas(CACHE_LINE) std::atomic<size_t> unfinished_runs{0};
    bool are_others_late = false;  // the leader had to do their part of the last loop
    bool were_others_late = false; // in any loop
    alignas(CACHE_LINE) std::atomic<bool> is_dismissed{false};

    template <typename Function> void run_loop(size_t run_count, const Function &work) {
        attempt_poll();
        if (run_count == 1) {
            work(Run());
        } else {
            share_runs(run_count, work);
        }
    }

    void split(const Workload &workload);
    Run run_of(size_t owner, size_t index, size_t member) const;
    void share_runs(size_t run_count, Work work);
    size_t drain(size_t owner, size_t member);
    size_t steal(size_t member);
    void take_over(size_t done);
    void stand_by(size_t member);
};

} // namespace physics
