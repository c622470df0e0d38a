// A snapshot, with the lists and arrays that have been asked of it.
#include "library/state.h"

#include "base/numeric_mode.h"
#include "library/quantities.h"
#include "sim/world/readings.h"

enum {
    KIND_COUNT = ORRERY_SENSORS + 1
};

typedef ARRAY(OrreryItem) Items;

typedef struct Listing {
    bool is_made;
    Items items;
    Map by_name; // made by the first search
} Listing;

struct OrreryState {
    const Snapshot *snapshot;
    Listing listings[KIND_COUNT];
    List values[QUANTITY_COUNT];
};

OrreryState *state_of_snapshot(const Snapshot *snapshot) {
    return snapshot ? memory_copy(&(OrreryState){snapshot}, sizeof(OrreryState)) : NULL;
}

void orrery_state_free(OrreryState *state) {
    if (!state) {
        return;
    }
    for (size_t i = 0; i < KIND_COUNT; i++) {
        ARRAY_FREE(&state->listings[i].items);
        map_free(&state->listings[i].by_name);
    }
    for (size_t i = 0; i < QUANTITY_COUNT; i++) {
        free(state->values[i].items);
    }
    snapshot_release(state->snapshot);
    free(state);
}

uint64_t orrery_state_tick(const OrreryState *state) {
    return state ? (uint64_t)state->snapshot->tick : 0;
}

double orrery_state_time(const OrreryState *state) {
    NumericMode hosts_mode = numeric_mode_pin();
    double time = state ? snapshot_time(state->snapshot) : 0;
    numeric_mode_restore(&hosts_mode);
    return time;
}

double orrery_state_rate(const OrreryState *state) {
    return state ? state->snapshot->scene->settings.rate : 0;
}

bool orrery_state_hash(const OrreryState *state, uint64_t *hash) {
    bool has_hash = state && state->snapshot->has_hash;
    if (has_hash && hash) {
        *hash = state->snapshot->hash;
    }
    return has_hash;
}

double orrery_state_variable(const OrreryState *state, const char *name) {
    const Variable *variable = state && name ? snapshot_find_variable(state->snapshot, name) : NULL;
    return variable ? variable->value : (double)NAN;
}

static OrreryItem *add_item(Items *items, const char *name, uint32_t id) {
    OrreryItem item = {name, (uint32_t)items->count, id, -INFINITY, INFINITY};
    ARRAY_PUSH(items, item);
    return &items->items[item.index];
}

static void list_bodies(const Snapshot *snapshot, Items *items) {
    BodyCursor cursor = {0};
    for (const BodyState *state; (state = body_table_next(&snapshot->bodies, &cursor));) {
        add_item(items, state->body->name, state->body->id);
    }
}

static void list_joints(const Snapshot *snapshot, Items *items) {
    for (size_t i = 0; i < snapshot->joint_count; i++) {
        const Joint *joint = snapshot->joints[i].joint;
        OrreryItem *item = add_item(items, joint->name, joint->id);
        if (joint->has_limits) {
            item->low = joint->limits[0];
            item->high = joint->limits[1];
        }
    }
}

static void list_actuators(const Snapshot *snapshot, Items *items) {
    Readings readings = snapshot_readings(snapshot);
    for (size_t i = 0; i < readings.actuators.count; i++) {
        const ActuatorDefinition *actuator = readings.actuators.items[i].actuator;
        OrreryItem *item = add_item(items, actuator->name, 0);
        if (actuator->physics.control_range.low <= actuator->physics.control_range.high) {
            item->low = actuator->physics.control_range.low;
            item->high = actuator->physics.control_range.high;
        }
    }
    readings_free(&readings);
}

static void list_sensors(const Snapshot *snapshot, Items *items) {
    Readings readings = snapshot_readings(snapshot);
    uint32_t offset = 0;
    for (size_t i = 0; i < readings.sensors.count; i++) {
        const SensorDefinition *sensor = readings.sensors.items[i].sensor;
        OrreryItem *item = add_item(items, sensor->name, 0);
        item->offset = offset;
        item->width = (uint32_t)sensor_size(sensor);
        offset += item->width;
    }
    readings_free(&readings);
}

static void (*const listers[KIND_COUNT])(const Snapshot *snapshot, Items *items) = {
    [ORRERY_BODIES] = list_bodies,
    [ORRERY_JOINTS] = list_joints,
    [ORRERY_ACTUATORS] = list_actuators,
    [ORRERY_SENSORS] = list_sensors,
};

// NULL if there is no such state or kind.
static Listing *listing_of(OrreryState *state, OrreryKind kind) {
    if (!state || (unsigned)kind >= KIND_COUNT) {
        return NULL;
    }
    Listing *listing = &state->listings[kind];
    if (!listing->is_made) {
        listers[kind](state->snapshot, &listing->items);
        listing->is_made = true;
    }
    return listing;
}

size_t orrery_state_count(OrreryState *state, OrreryKind kind) {
    const Listing *listing = listing_of(state, kind);
    return listing ? listing->items.count : 0;
}

const OrreryItem *orrery_state_item(OrreryState *state, OrreryKind kind, size_t index) {
    const Listing *listing = listing_of(state, kind);
    return listing && index < listing->items.count ? &listing->items.items[index] : NULL;
}

const OrreryItem *orrery_state_find(OrreryState *state, OrreryKind kind, const char *name) {
    Listing *listing = name ? listing_of(state, kind) : NULL;
    if (!listing) {
        return NULL;
    }
    for (size_t i = listing->by_name.count; i < listing->items.count; i++) {
        map_put_text(&listing->by_name, listing->items.items[i].name, &listing->items.items[i]);
    }
    return map_get_text(&listing->by_name, name);
}

static int compare_ids(const void *id, const void *item) {
    uint32_t wanted = *(const uint32_t *)id, own = ((const OrreryItem *)item)->id;
    return (wanted > own) - (wanted < own);
}

const OrreryItem *orrery_state_body(OrreryState *state, uint32_t id) {
    const Listing *listing = listing_of(state, ORRERY_BODIES);
    return listing && listing->items.count > 0
               ? bsearch(&id, listing->items.items, listing->items.count, sizeof(OrreryItem), compare_ids)
               : NULL;
}

const float *orrery_state_values(OrreryState *state, OrreryQuantity quantity, size_t *count) {
    List *values = state && (unsigned)quantity < QUANTITY_COUNT ? &state->values[quantity] : NULL;
    if (values && !values->items) {
        Subject subject = {state->snapshot};
        values->items = NEW_ARRAY(float, quantity_read(subject, quantity, NULL));
        values->count = quantity_read(subject, quantity, values->items);
    }
    if (count) {
        *count = values ? values->count : 0;
    }
    return values ? values->items : NULL;
}
