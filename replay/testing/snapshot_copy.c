#include "replay/testing/snapshot_copy.h"

#include "sim/world/snapshot_parts.h"

Snapshot *snapshot_copy_for_drawing(const Snapshot *snapshot, const Stage *stage) {
    Snapshot *copy = snapshot_start(snapshot->scene, stage);
    copy->tick = snapshot->tick;
    copy->gravity = snapshot->gravity;
    copy->start_bounds = snapshot->start_bounds;
    copy->bodies = body_table_copy(&snapshot->bodies);
    snapshot_copy_variables(copy, snapshot->variables, snapshot->variable_count);
    for (size_t i = 0; i < snapshot->published.count; i++) {
        const FeatureData *data = &snapshot->published.items[i];
        snapshot_publish(copy, &data->type, data->items.items, data->items.count);
    }
    return copy;
}
