#pragma once

#include <algorithm>

#include "sim/physics/api.hpp"

namespace physics {

// Calls `function(begin, end)` for runs of the indices below `count`: on the pool, if there are enough.
template <typename Function>
void for_runs(TaskPool *pool, size_t count, size_t run, const Function &function) {
    if (count < 2 * run || task_pool_threads(pool) == 1) {
        function(size_t(0), count);
        return;
    }
    auto run_task = [&](size_t index) {
        function(index * run, std::min(count, (index + 1) * run));
    };
    auto task = [](void *context, size_t index, int) {
        (*static_cast<decltype(run_task) *>(context))(index);
    };
    task_pool_for(pool, (count + run - 1) / run, task, &run_task);
}

} // namespace physics
