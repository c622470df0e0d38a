// The sensors, actuators and tendons of the state document.
#include "sim/formats/documents.h"
#include "sim/world/readings.h"

void document_write_sensors(JsonWriter *writer, const Snapshot *snapshot, const NameFilter *filter) {
    Readings readings = snapshot_readings(snapshot);
    jw_array(writer, "sensors");
    for (size_t i = 0; i < readings.sensors.count; i++) {
        const SensorReading *reading = &readings.sensors.items[i];
        if (name_filter_keeps(filter, reading->sensor->name)) {
            jw_object(writer, NULL);
            jw_string(writer, "name", reading->sensor->name);
            jw_string(writer, "type", sensor_kinds[reading->sensor->type].name);
            jw_floats(writer, "value", reading->values, sensor_size(reading->sensor));
            jw_end(writer);
        }
    }
    jw_end(writer);
    readings_free(&readings);
}

static void write_actuator(JsonWriter *writer, const ActuatorReading *reading) {
    const PhysicsActuator *definition = &reading->actuator->physics;
    jw_object(writer, NULL);
    jw_string(writer, "name", reading->actuator->name);
    jw_float(writer, "control", reading->state.control);
    if (definition->control_range.low <= definition->control_range.high) {
        jw_floats(writer, "control_range", &definition->control_range.low, 2);
    }
    if (definition->dynamics != DYNAMICS_NONE) {
        jw_float(writer, "activation", reading->state.activation);
    }
    jw_float(writer, "length", reading->state.length);
    jw_float(writer, "velocity", reading->state.velocity);
    jw_float(writer, "force", reading->state.force);
    jw_end(writer);
}

void document_write_actuators(JsonWriter *writer, const Snapshot *snapshot, const NameFilter *filter) {
    Readings readings = snapshot_readings(snapshot);
    jw_array(writer, "actuators");
    for (size_t i = 0; i < readings.actuators.count; i++) {
        if (name_filter_keeps(filter, readings.actuators.items[i].actuator->name)) {
            write_actuator(writer, &readings.actuators.items[i]);
        }
    }
    jw_end(writer);
    readings_free(&readings);
}

void document_write_tendons(JsonWriter *writer, const Snapshot *snapshot, const NameFilter *filter) {
    Readings readings = snapshot_readings(snapshot);
    jw_array(writer, "tendons");
    for (size_t i = 0; i < readings.tendons.count; i++) {
        const TendonReading *reading = &readings.tendons.items[i];
        if (name_filter_keeps(filter, reading->tendon->name)) {
            jw_object(writer, NULL);
            jw_string(writer, "name", reading->tendon->name);
            jw_float(writer, "length", reading->state.length);
            jw_float(writer, "velocity", reading->state.velocity);
            jw_end(writer);
        }
    }
    jw_end(writer);
    readings_free(&readings);
}
