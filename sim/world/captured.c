#include "sim/world/captured.h"

#include "sim/world/plan.h"

bool snapshot_is_captured(const Snapshot *snapshot) {
    return snapshot_find_data(snapshot, &captured_parts_type).count > 0;
}

unsigned snapshot_lacking_parts(const Snapshot *snapshot) {
    List parts = snapshot_find_data(snapshot, &captured_parts_type);
    return parts.count > 0 ? ~*(const uint32_t *)parts.items : 0;
}

const Body *captured_body_create(const Scene *scene, const BodyDefinition *definition, uint32_t id,
                                 size_t body_count, Error *error) {
    Plan plan;
    plan_start(&plan, scene, NULL);
    plan.body_count = body_count;
    plan.next_body_id = id;
    const Body *body = body_retain(plan_add_body(&plan, definition, error));
    plan_finish(&plan);
    return body;
}
