// Items in order of id, which stay where they are in memory. Looking one up mostly takes a single step.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "sim/physics/api.hpp"

namespace physics {

template <typename Item> class IdMap {
public:
    // The id is above 0, and not in use.
    Item &add(uint32_t id) {
        auto [entry, is_new] = items.try_emplace(id);
        ASSERT(id != 0 && is_new);
        if (items.size() > shortcuts.size()) {
            shortcuts.assign(2 * shortcuts.size(), {});
        }
        return entry->second;
    }

    void erase(uint32_t id) {
        shortcut_for(id) = {};
        items.erase(id);
    }

    // Null if there is none.
    Item *find(uint32_t id) {
        Shortcut &shortcut = shortcut_for(id);
        if (shortcut.id != id) {
            auto found = items.find(id);
            shortcut = found == items.end() ? Shortcut{} : Shortcut{id, &found->second};
        }
        return shortcut.item;
    }

    size_t size() const {
        return items.size();
    }

    // Over pairs of an id and its item.
    auto begin() const {
        return items.begin();
    }

    auto end() const {
        return items.end();
    }

private:
    struct Shortcut {
        uint32_t id = 0;
        Item *item = nullptr;
    };

    std::map<uint32_t, Item> items;
    std::vector<Shortcut> shortcuts{1}; // a power of two of them

    Shortcut &shortcut_for(uint32_t id) {
        return shortcuts[id & (shortcuts.size() - 1)];
    }
};

} // namespace physics
