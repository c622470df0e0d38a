#include "sim/features/animation/animation_data.h"

_Static_assert(sizeof(PlayingClip) == 32 && sizeof(PinnedBone) == 48, "published data has no padding");

const FeatureDataType playing_clip_type = {"playing_clips", 1, sizeof(PlayingClip)};
const FeatureDataType pinned_bone_type = {"pinned_bones", 1, sizeof(PinnedBone)};

static size_t count_before(List items, size_t item_size, uint64_t body) {
    size_t low = 0;
    for (size_t high = items.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (*(const uint32_t *)((const char *)items.items + middle * item_size) < body) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

List snapshot_find_animation(const Snapshot *snapshot, const FeatureDataType *type, uint32_t body) {
    List all = snapshot_find_data(snapshot, type);
    size_t first = count_before(all, type->item_size, body);
    size_t end = count_before(all, type->item_size, (uint64_t)body + 1);
    return end > first ? (List){(char *)all.items + first * type->item_size, end - first} : (List){0};
}
