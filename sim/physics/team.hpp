// The threads that share one step. A step is hundreds of loops of some microseconds each, too short to wake a
// thread for, so the pool's threads stand by for all of it.
//
// Each member has a range of each loop, the same from one loop to the next so that its cache stays warm, and
// steals from the others when it is done. The leader waits only for work that has been taken, so a member
// that never arrives holds nothing up. This is the scheme of Box2D's solver stages.
#pragma once

#include <atomic>
#include <vector>

#include "sim/physics/api.hpp"
#include "sim/physics/callback.hpp"

namespace physics {

class Team {
public:
    // This thread alone.
    Team() = default;

    // Calls `work` on this thread, with the pool's others standing by. `pool` may be null.
    static void lead(TaskPool *pool, Callback<Team &> work);

    size_t size() const {
        return std::max<size_t>(ranges.size(), 1);
    }

    // Calls `work(begin, end, member)` for runs of the indices below `count`, and returns when all are done.
    // `run` is the fewest that are worth handing over. `member` is below size(), and can index scratch space.
    // The step may be given up here (base/attempt.h).
    template <typename Work> void share(size_t count, size_t run, const Work &work) {
        attempt_poll();
        if (ranges.empty() || count < 2 * run) {
            work(size_t(0), count, size_t(0));
        } else {
            share_runs(count, run, work);
        }
    }

private:
    using Work = Callback<size_t, size_t, size_t>;

    // The runs that are left to one member: the next in the low half, and the end in the high half.
    struct alignas(64) Range {
        std::atomic<uint64_t> runs{0};
    };

    // Read only by a member that has taken a run of it, and so never while the leader replaces it.
    struct alignas(64) Loop {
        const Work *work = nullptr;
        size_t count = 0, run_count = 0;
    };

    std::vector<Range> ranges;
    Loop loop;
    alignas(64) std::atomic<size_t> finished_runs{0};
    alignas(64) std::atomic<bool> is_dismissed{false};

    void share_runs(size_t count, size_t run, Work work);
    size_t drain(Range &range, size_t member) const;
    void take_part(size_t member);
    void stand_by(size_t member);
};

} // namespace physics
