#include "sim/formats/rig_json.h"

#define AT(member) offsetof(SensorDefinition, member)
#define FRAME_FIELDS(at)                                                                                     \
    OPTIONAL_NAME_FIELD("body", (at) + offsetof(SensorFrame, body),                                          \
                        "In whose frame it is; by default the world"),                                       \
        POSE_FIELDS((at) + offsetof(SensorFrame, pose))

static const Field reference_fields[] = {FRAME_FIELDS(0), {0}};
static const Schema reference_schema = {"sensor_frame", reference_fields, sizeof(SensorFrame),
                                        .defaults = &sensor_defaults.reference};

typedef struct OptionalFields {
    SensorOption option;
    Field fields[5]; // ends with a zeroed one
} OptionalFields;

static const OptionalFields optional_fields[] = {
    {SENSOR_ON_FRAME, {FRAME_FIELDS(AT(frame))}},
    {SENSOR_OF_JOINT, {NAME_FIELD("joint", AT(target), true, "What it reads")}},
    {SENSOR_OF_TENDON, {NAME_FIELD("tendon", AT(target), true, "What it reads")}},
    {SENSOR_OF_ACTUATOR, {NAME_FIELD("actuator", AT(target), true, "What it reads")}},
    {SENSOR_TAKES_REFERENCE,
     {{"relative_to", FIELD_OBJECT, AT(reference), .schema = &reference_schema,
       .help = "The frame that it is measured against; by default the world's"}}},
    {SENSOR_TAKES_DIRECTION,
     {RAW_DIRECTION_FIELD("direction", AT(direction), "In its own frame; by default X")}},
    {SENSOR_TAKES_RANGE,
     {{"range", FIELD_FLOAT, AT(range), .range = BETWEEN(1e-6, SCENE_MAX_MAGNITUDE),
       .help = "Metres (1000)"}}},
    {SENSOR_TAKES_FAN,
     {{"rays", FIELD_INT, AT(rays), .range = BETWEEN(1, MOST_SENSOR_VALUES), .help = "In each row (360)"},
      {"fov_deg", FIELD_FLOAT, AT(fov_deg), .range = BETWEEN(0, 360),
       .help = "That a row spans, centred on X (360)"},
      {"rows", FIELD_INT, AT(rows), .range = BETWEEN(1, MOST_SENSOR_VALUES),
       .help = "From the lowest up (1)"},
      {"vertical_fov_deg", FIELD_FLOAT, AT(vertical_fov_deg), .range = BETWEEN(0, 180),
       .help = "That the rows span (30)"}}},
    {SENSOR_TAKES_ZONE,
     {AMOUNT_FIELD("radius", AT(radius), "Counts only the contacts in this sphere"),
      {"size", FIELD_FLOATS, AT(size), .count = 3, .range = BETWEEN(0, SCENE_MAX_MAGNITUDE),
       .help = "Or in a box of these full extents"}}},
    {SENSOR_TAKES_FIELD, {VEC3_FIELD("field", AT(field), false, "In the world ([0, -0.5, 0])")}},
};

static const Schema *sensor_variants[SENSOR_TYPE_COUNT + 1];

// Each type's keys follow from its entry in the table of sensors.
__attribute__((constructor)) static void derive_variants(void) {
    enum {
        MOST_FIELDS = 12
    };
    static Schema variants[SENSOR_TYPE_COUNT];
    static Field fields[SENSOR_TYPE_COUNT][MOST_FIELDS];
    for (int type = 0; type < SENSOR_TYPE_COUNT; type++) {
        const SensorKind *kind = &sensor_kinds[type];
        size_t count = 0;
        for (size_t i = 0; i < COUNT_OF(optional_fields); i++) {
            for (const Field *field = optional_fields[i].fields;
                 field->key && (kind->options & optional_fields[i].option); field++) {
                ASSERT(count + 1 < MOST_FIELDS);
                fields[type][count++] = *field;
            }
        }
        variants[type] = (Schema){.tag = kind->name, .fields = fields[type], .help = kind->help};
        sensor_variants[type] = &variants[type];
    }
}

static const Field sensor_fields[] = {
    NAME_FIELD("name", AT(name), true, "Unique among sensors"),
    AMOUNT_FIELD("noise", AT(noise),
                 "The standard deviation of seeded noise that is added to each value (0)"),
    AMOUNT_FIELD("cutoff", AT(cutoff), "No value is larger in size (none)"),
    {0},
};

const Schema sensor_schema = {
    "sensor",
    sensor_fields,
    sizeof(SensorDefinition),
    .defaults = &sensor_defaults,
    .variants = sensor_variants,
    .tag_key = "type",
    .tag_offset = AT(type),
    .help = "Measures the world, and never changes it",
};
