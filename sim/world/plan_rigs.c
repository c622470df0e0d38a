// Finds the rigs that a plan leaves, and their parts.
#include "sim/world/plan.h"

typedef struct RiggedVisit {
    bool (*visit)(const Body *base, void *context);
    void *context;
} RiggedVisit;

static bool visit_if_rigged(const Body *body, void *context) {
    const RiggedVisit *rigged = context;
    return !body->robot_traits.rig || rigged->visit(body, rigged->context);
}

bool plan_each_rigged_robot(const Plan *plan, bool (*visit)(const Body *base, void *context), void *context) {
    if (!plan->world || plan->robots.count > 0) {
        return plan_each_body(plan, visit_if_rigged, &(RiggedVisit){visit, context});
    }
    for (size_t i = 0; i < plan->world->rigged.count; i++) {
        if (!visit(world_body(plan->world, plan->world->rigged.items[i])->body, context)) {
            return false;
        }
    }
    return true;
}

typedef struct PartSearch {
    Suggestion suggestion;
    bool is_tendon;
    RigPart found;
} PartSearch;

static bool search_rig(const Body *base, void *context) {
    PartSearch *search = context;
    const Rig *rig = base->robot_traits.rig;
    int index = (search->is_tendon ? rig_find_tendon : rig_find_actuator)(rig, search->suggestion.word);
    search->found = index >= 0 ? (RigPart){base, (size_t)index} : search->found;
    return index < 0;
}

static bool offer_parts(const Body *base, void *context) {
    PartSearch *search = context;
    const RigDefinition *rig = &base->robot_traits.rig->definition;
    for (size_t i = 0; i < (search->is_tendon ? rig->tendons : rig->actuators).count; i++) {
        suggestion_offer(&search->suggestion,
                         search->is_tendon ? ((const TendonDefinition *)rig->tendons.items)[i].name
                                           : ((const ActuatorDefinition *)rig->actuators.items)[i].name);
    }
    return true;
}

static RigPart find_part(const Plan *plan, bool is_tendon, const char *name, Error *error) {
    PartSearch search = {.suggestion.word = name ? name : "", .is_tendon = is_tendon};
    if (plan_each_rigged_robot(plan, search_rig, &search)) {
        plan_each_rigged_robot(plan, offer_parts, &search);
        suggestion_fail(&search.suggestion, ERROR_INVALID, is_tendon ? "tendon" : "actuator", error);
    }
    return search.found;
}

RigPart plan_find_actuator(const Plan *plan, const char *name, Error *error) {
    return find_part(plan, false, name, error);
}

RigPart plan_find_tendon(const Plan *plan, const char *name, Error *error) {
    return find_part(plan, true, name, error);
}
