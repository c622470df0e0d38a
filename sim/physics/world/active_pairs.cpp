// Keeps the list of active pairs in order, and drops those that are destroyed, asleep or far apart.
#include "sim/physics/world/world.hpp"

namespace physics {
namespace {

constexpr size_t ENTRIES_PER_RUN = 1024, DROPPED_AHEAD = 8;
// A pair that is far apart costs little meanwhile.
constexpr uint64_t TICKS_BETWEEN_PRUNINGS = 8;

// A run of the ordered entries, with those of the sorted rest that fall among them.
struct Merger {
    Slice<ActivePair> old, added;
    size_t entries_before;

    Merger(OrderedList<ActivePair> &list, const Run &run) {
        ActivePair *entries = list.items.data();
        ActivePair *middle = entries + list.ordered;
        ActivePair *end = entries + list.items.size();
        auto first_added_from = [&](const ActivePair *entry) {
            return entry == middle ? end : std::lower_bound(middle, end, *entry, is_listed_before);
        };
        old = {entries + run.begin(list.ordered), entries + run.end(list.ordered)};
        added = {run.index == 0 ? middle : first_added_from(old.first), first_added_from(old.last)};
        entries_before = size_t(old.first - entries) + size_t(added.first - middle);
    }

    // Few are added, so the rest are copied in stretches.
    void merge_into(ActivePair *merged) {
        for (const ActivePair &entry : added) {
            ActivePair *next = std::lower_bound(old.first, old.last, entry, is_listed_before);
            merged = copy_items(std::exchange(old.first, next), next, merged);
            *merged++ = entry;
        }
        copy_items(old.first, old.last, merged);
    }
};

bool is_far(const ActivePair &entry) {
    return !BroadPhase::are_neighbours(*entry.ends[0], *entry.ends[1]);
}

void destroy_all(World &world, const std::vector<Pair *> &spent) {
    for (size_t i = 0; i < spent.size(); i++) {
        if (i + DROPPED_AHEAD < spent.size()) {
            prefetch(spent[i + DROPPED_AHEAD]);
        }
        spent[i]->listed = false;
        if (spent[i]->first) {
            world.destroy_pair(*spent[i]);
        } else {
            world.free_pair(*spent[i]);
        }
    }
}

} // namespace

void World::list_active(Pair &pair) {
    if (!pair.listed) {
        pair.listed = true;
        active.items.push_back({pair.key(), &pair, {pair.first, pair.second}});
        active.items.back().home = home_of_pair(*pair.first, *pair.second);
    }
}

void World::order_pairs() {
    if (active.ordered == active.items.size()) {
        return;
    }
    std::sort(active.items.begin() + ptrdiff_t(active.ordered), active.items.end(), is_listed_before);
    spare_entries.resize(active.items.size());
    team->share(active.ordered, ENTRIES_PER_RUN, [&](const Run &run) {
        Merger merger(active, run);
        merger.merge_into(spare_entries.data() + merger.entries_before);
    });
    std::swap(active.items, spare_entries);
    active.ordered = active.items.size();
}

void World::prune_pairs() {
    order_pairs();
    if (!some_pairs_changed && tick % TICKS_BETWEEN_PRUNINGS != 0) {
        return;
    }
    std::vector<Pair *> all_spent;
    auto find = [&, check_all = some_pairs_changed](const Run &run, std::vector<ActivePair> &kept) {
        std::vector<Pair *> spent;
        for (const ActivePair &entry : run.of(active.items)) {
            Pair &pair = *entry.pair;
            if (!check_all && !is_far(entry)) {
                kept.push_back(entry);
            } else if (!pair.first || (is_far(entry) && pair.state.is_empty())) {
                spent.push_back(&pair);
            } else if (pair.first->state.awake || pair.second->state.awake) {
                kept.push_back(entry);
                kept.back().is_idle &= pair.state.is_empty();
            } else {
                pair.listed = false;
            }
        }
        add_results(all_spent, spent);
    };
    entry_collector.collect(*team, active.items.size(), ENTRIES_PER_RUN, spare_entries, find);
    std::swap(active.items, spare_entries);
    active.ordered = active.items.size();
    destroy_all(*this, all_spent);
    some_pairs_changed = false;
}

} // namespace physics
