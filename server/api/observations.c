#include "server/api/observations.h"

#include "sim/formats/documents.h"
#include "sim/formats/event_json.h"

enum {
    MOST_OBSERVED_EVENTS = 100000,
};

static NameFilter filter_of(const Observer *observer) {
    return (NameFilter){observer->only.items, observer->only.count};
}

static void write_bodies(Observer *observer, JsonWriter *json, const Outcome *outcome) {
    NameFilter filter = filter_of(observer);
    document_write_bodies(json, outcome->snapshot, &filter);
}

static void write_joints(Observer *observer, JsonWriter *json, const Outcome *outcome) {
    NameFilter filter = filter_of(observer);
    document_write_joints(json, outcome->snapshot, &filter);
}

static void write_sensors(Observer *observer, JsonWriter *json, const Outcome *outcome) {
    NameFilter filter = filter_of(observer);
    document_write_sensors(json, outcome->snapshot, &filter);
}

static void write_actuators(Observer *observer, JsonWriter *json, const Outcome *outcome) {
    NameFilter filter = filter_of(observer);
    document_write_actuators(json, outcome->snapshot, &filter);
}

static void write_tendons(Observer *observer, JsonWriter *json, const Outcome *outcome) {
    NameFilter filter = filter_of(observer);
    document_write_tendons(json, outcome->snapshot, &filter);
}

static void write_variables(Observer *observer, JsonWriter *json, const Outcome *outcome) {
    (void)observer;
    document_write_variables(json, outcome->snapshot);
}

static void write_contacts(Observer *observer, JsonWriter *json, const Outcome *outcome) {
    NameFilter filter = filter_of(observer);
    const Snapshot *with_contacts =
        world_snapshot_if_it_fits(outcome->live->world, SNAPSHOT_CONTACTS, 0, NULL);
    if (!with_contacts) {
        jw_give_up(json);
        return;
    }
    document_write_contacts(json, with_contacts, &filter);
    snapshot_release(with_contacts);
}

static void start_events(Observer *observer) {
    observer->event_writer = (JsonWriter){.out = &observer->events, .may_give_up = true};
    jw_array(&observer->event_writer, NULL);
}

static void collect_events(Observer *observer, const World *world) {
    NameFilter filter = filter_of(observer);
    size_t count;
    const Event *events = world_events(world, &count);
    for (size_t i = 0; i < count; i++) {
        bool is_kept = name_filter_keeps(&filter, events[i].a) || name_filter_keeps(&filter, events[i].b);
        if (is_kept && observer->event_count++ < MOST_OBSERVED_EVENTS) {
            event_write(&observer->event_writer, &events[i]);
        }
    }
}

static void write_events(Observer *observer, JsonWriter *json, const Outcome *outcome) {
    (void)outcome;
    jw_end(&observer->event_writer);
    if (observer->event_writer.has_given_up) {
        jw_give_up(json);
        return;
    }
    jw_raw(json, "events", observer->events.data, observer->events.size);
    if (observer->event_count > MOST_OBSERVED_EVENTS) {
        jw_int(json, "events_left_out", (int64_t)observer->event_count - MOST_OBSERVED_EVENTS);
    }
}

typedef struct Observation {
    void (*write)(Observer *observer, JsonWriter *json, const Outcome *outcome);
    // Optional: for one that gathers from every tick of the step.
    void (*start)(Observer *observer);
    void (*note_tick)(Observer *observer, const World *world);
} Observation;

// In the order of the reply.
// clang-format off
#define OBSERVATIONS(X) \
    X("bodies", .write = write_bodies) \
    X("joints", .write = write_joints) \
    X("sensors", .write = write_sensors) \
    X("actuators", .write = write_actuators) \
    X("tendons", .write = write_tendons) \
    X("variables", .write = write_variables) \
    X("contacts", .write = write_contacts) \
    X("events", .write = write_events, .start = start_events, .note_tick = collect_events)

#define OBSERVATION_NAME(name, ...) name,
#define OBSERVATION_FUNCTIONS(name, ...) {__VA_ARGS__},
// clang-format on

const char *const observation_names[] = {OBSERVATIONS(OBSERVATION_NAME) NULL};
static const Observation observations[] = {OBSERVATIONS(OBSERVATION_FUNCTIONS)};

static bool is_named(const Observer *observer, const char *name) {
    const char *const *names = observer->names.items;
    for (size_t i = 0; i < observer->names.count; i++) {
        if (text_equal(names[i], name)) {
            return true;
        }
    }
    return false;
}

bool observer_start(Observer *observer) {
    bool notes_ticks = false;
    for (size_t i = 0; i < COUNT_OF(observations); i++) {
        if (!is_named(observer, observation_names[i])) {
            continue;
        }
        observer->chosen |= 1U << i;
        notes_ticks = notes_ticks || observations[i].note_tick;
        if (observations[i].start) {
            observations[i].start(observer);
        }
    }
    return notes_ticks;
}

void observer_note_tick(Observer *observer, const World *world) {
    for (size_t i = 0; i < COUNT_OF(observations); i++) {
        if (observer->chosen & 1U << i && observations[i].note_tick) {
            observations[i].note_tick(observer, world);
        }
    }
}

void observer_write(Observer *observer, JsonWriter *json, const Outcome *outcome) {
    for (size_t i = 0; i < COUNT_OF(observations); i++) {
        if (observer->chosen & 1U << i) {
            observations[i].write(observer, json, outcome);
        }
    }
}

void observer_free(Observer *observer) {
    buffer_free(&observer->events);
}
