#include "sim/formats/documents.h"

#include "sim/assets/loading/loader.h"
#include "sim/definitions/look.h"
#include "sim/formats/scene_export.h"
#include "sim/world/annotations.h"

bool name_filter_keeps(const NameFilter *filter, const char *name) {
    if (!filter || filter->count == 0) {
        return true;
    }
    for (size_t i = 0; name && i < filter->count; i++) {
        if (text_matches(name, filter->patterns[i])) {
            return true;
        }
    }
    return false;
}

void document_write_head(JsonWriter *writer, const Snapshot *snapshot) {
    jw_int(writer, "tick", snapshot->tick);
    jw_double(writer, "time", snapshot_time(snapshot));
    HashText hash = hash_text(snapshot->hash);
    jw_string(writer, "hash", snapshot->has_hash ? hash.text : NULL);
}

void document_write_body(JsonWriter *writer, const BodyState *state) {
    jw_string(writer, "name", state->body->name);
    jw_int(writer, "id", state->body->id);
    jw_floats(writer, "position", &state->pose.position.x, 3);
    jw_floats(writer, "rotation", &state->pose.rotation.x, 4);
    jw_floats(writer, "velocity", &state->velocity.x, 3);
    jw_floats(writer, "angular_velocity", &state->angular_velocity.x, 3);
    jw_float(writer, "mass", state->body->properties.mass);
    jw_bool(writer, "sleeping", state->sleeping);
}

void document_write_bodies(JsonWriter *writer, const Snapshot *snapshot, const NameFilter *filter) {
    jw_array(writer, "bodies");
    BodyCursor cursor = {0};
    for (const BodyState *state; (state = body_table_next(&snapshot->bodies, &cursor));) {
        if (name_filter_keeps(filter, state->body->name)) {
            jw_object(writer, NULL);
            document_write_body(writer, state);
            jw_end(writer);
        }
    }
    jw_end(writer);
}

void document_write_joints(JsonWriter *writer, const Snapshot *snapshot, const NameFilter *filter) {
    jw_array(writer, "joints");
    for (size_t i = 0; i < snapshot->joint_count; i++) {
        const JointState *state = &snapshot->joints[i];
        if (!name_filter_keeps(filter, state->joint->name)) {
            continue;
        }
        jw_object(writer, NULL);
        jw_string(writer, "name", state->joint->name);
        jw_float(writer, "position", state->position);
        jw_float(writer, "velocity", state->velocity);
        jw_float(writer, "effort", state->effort);
        jw_floats(writer, "force", &state->force.x, 3);
        jw_floats(writer, "torque", &state->torque.x, 3);
        if (state->broken) {
            jw_bool(writer, "broken", true);
        }
        jw_end(writer);
    }
    jw_end(writer);
}

static void write_contact(JsonWriter *writer, const Snapshot *snapshot, const Contact *contact) {
    jw_object(writer, NULL);
    jw_string(writer, "a", body_table_name(&snapshot->bodies, contact->a));
    jw_string(writer, "b", body_table_name(&snapshot->bodies, contact->b));
    jw_floats(writer, "point", &contact->point.x, 3);
    jw_floats(writer, "normal", &contact->normal.x, 3);
    jw_float(writer, "distance", contact->distance);
    jw_float(writer, "impulse", contact->impulse);
    jw_floats(writer, "friction_impulse", &contact->friction_impulse.x, 3);
    jw_end(writer);
}

void document_write_contacts(JsonWriter *writer, const Snapshot *snapshot, const NameFilter *filter) {
    jw_array(writer, "contacts");
    for (size_t i = 0; i < snapshot->contact_count; i++) {
        const Contact *contact = &snapshot->contacts[i];
        if (name_filter_keeps(filter, body_table_name(&snapshot->bodies, contact->a)) ||
            name_filter_keeps(filter, body_table_name(&snapshot->bodies, contact->b))) {
            write_contact(writer, snapshot, contact);
        }
    }
    jw_end(writer);
}

void document_write_variables(JsonWriter *writer, const Snapshot *snapshot) {
    jw_object(writer, "variables");
    for (size_t i = 0; i < snapshot->variable_count; i++) {
        jw_double(writer, snapshot->variables[i].name, snapshot->variables[i].value);
    }
    jw_end(writer);
}

void document_write_watches(JsonWriter *writer, const Snapshot *snapshot) {
    List watches = snapshot_watches(snapshot);
    if (watches.count == 0) {
        return;
    }
    jw_object(writer, "watches");
    for (size_t i = 0; i < watches.count; i++) {
        const Watch *watch = (const Watch *)watches.items + i;
        char name[sizeof watch->name + 1] = {0};
        jw_double(writer, memcpy(name, watch->name, sizeof watch->name), watch->value);
    }
    jw_end(writer);
}

void document_write_state(JsonWriter *writer, const Snapshot *snapshot) {
    document_write_head(writer, snapshot);
    document_write_bodies(writer, snapshot, NULL);
    document_write_joints(writer, snapshot, NULL);
    document_write_sensors(writer, snapshot, NULL);
    document_write_actuators(writer, snapshot, NULL);
    document_write_tendons(writer, snapshot, NULL);
    document_write_variables(writer, snapshot);
    document_write_watches(writer, snapshot);
}

static void write_members(JsonWriter *writer, json_t *object) {
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        jw_tree(writer, key, value);
    }
}

void document_write_body_details(JsonWriter *writer, const Snapshot *snapshot, const BodyState *state) {
    const Body *body = state->body;
    document_write_body(writer, state);
    BodyProperties properties = body->properties;
    float volume = body->shape ? body->shape->unit_mass.mass : 0;
    if (properties.density == 0 && volume > 0) {
        properties.density = properties.mass / volume;
    }
    json_t *details = export_body_keys(snapshot, body, &properties, true);
    json_object_del(details, "mass");
    if (!json_object_get(details, "material")) {
        json_object_set_new(details, "material", json_null());
    }
    asset_strip_pins(details);
    write_members(writer, details);
    json_decref(details);
    if (body->robot) {
        const BodyState *base = body_table_find(&snapshot->bodies, body->robot);
        jw_string(writer, "robot", base ? base->body->robot_traits.name : NULL);
    }
    if (snapshot->has_contacts) {
        jw_array(writer, "contacts");
        for (size_t i = 0; i < snapshot->contact_count; i++) {
            if (snapshot->contacts[i].a == body->id || snapshot->contacts[i].b == body->id) {
                write_contact(writer, snapshot, &snapshot->contacts[i]);
            }
        }
        jw_end(writer);
    }
}
