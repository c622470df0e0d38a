#pragma once

#include "sim/physics/team.hpp"

namespace physics {

// Makes one list of what the runs of a loop find, in their order. Holds only scratch space.
template <typename Item> class Collector {
public:
    // Replaces `items` with what `find(run, found)` appends. `count` and `least` are as for Team::share.
    template <typename Find>
    void collect(Team &team, size_t count, size_t least, std::vector<Item> &items, const Find &find) {
        size_t run_count = team.count_runs(count, least);
        if (run_count == 1) {
            attempt_poll();
            items.clear();
            find(Run(), items);
            return;
        }
        parts.resize(std::max(parts.size(), run_count));
        team.share(run_count, 1, [&](const Run &run) {
            if (is_read_by_leader) {
                team.fetch_all(parts[run.index].items, Access::WRITE);
            }
            parts[run.index].items.clear();
            find(run, parts[run.index].items);
        });
        join(team, run_count, items);
    }

private:
    // Fewer bytes are copied by the leader alone.
    static constexpr size_t LEAST_SHARED_COPY = 16384;

    struct alignas(CACHE_LINE) Part {
        std::vector<Item> items;
    };

    std::vector<Part> parts;
    std::vector<size_t> starts;
    bool is_read_by_leader = false; // the last list was

    void join(Team &team, size_t run_count, std::vector<Item> &items) {
        starts.assign(1, 0);
        for (size_t i = 0; i < run_count; i++) {
            starts.push_back(starts.back() + parts[i].items.size());
        }
        items.resize(starts.back());
        is_read_by_leader = items.size() * sizeof(Item) < LEAST_SHARED_COPY;
        auto copy = [&](size_t i) {
            const std::vector<Item> &part = parts[i].items;
            copy_items(part.data(), part.data() + part.size(), items.data() + starts[i]);
        };
        if (!is_read_by_leader) {
            team.share(run_count, 1, [&](const Run &run) { copy(run.index); });
            return;
        }
        team.fetch_all(items, Access::WRITE);
        for (size_t i = 0; i < run_count; i++) {
            team.fetch_all(parts[i].items, Access::READ);
            copy(i);
        }
    }
};

} // namespace physics
