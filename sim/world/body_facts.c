#include "sim/world/body_facts.h"

#define AT(member) offsetof(BodyProperties, member)

typedef struct StoredNumber {
    size_t offset;
    bool may_be_negative;
} StoredNumber;

// In stored order.
static const StoredNumber stored_numbers[] = {
    {AT(mass)},
    {AT(density)},
    {AT(center_of_mass.x), true},
    {AT(center_of_mass.y), true},
    {AT(center_of_mass.z), true},
    {AT(inertia.x)},
    {AT(inertia.y)},
    {AT(inertia.z)},
    {AT(inertia_rotation.x), true},
    {AT(inertia_rotation.y), true},
    {AT(inertia_rotation.z), true},
    {AT(inertia_rotation.w), true},
    {AT(surface.friction)},
    {AT(surface.restitution)},
    {AT(surface.rolling_friction)},
    {AT(surface.spinning_friction)},
    {AT(linear_damping)},
    {AT(angular_damping)},
    {AT(gravity_scale), true},
};

static const size_t stored_flags[] = {AT(has_center_of_mass), AT(has_inertia),   AT(ccd), AT(sensor),
                                      AT(can_sleep),          AT(fixed_rotation)};

// Among the flags: these follow the rest.
enum {
    HAS_SURFACE_VELOCITY = 1 << 29,
    HAS_CONTACT_RULES = 1 << 30
};

static void encode_properties(const BodyProperties *properties, uint32_t flags, Buffer *out) {
    buffer_put_u8(out, (uint8_t)properties->motion);
    for (size_t i = 0; i < COUNT_OF(stored_numbers); i++) {
        buffer_append(out, (const char *)properties + stored_numbers[i].offset, sizeof(float));
    }
    for (size_t i = 0; i < COUNT_OF(stored_flags); i++) {
        flags |= (uint32_t)((const bool *)properties)[stored_flags[i]] << i;
    }
    flags |= vec3_is_zero(properties->surface_velocity) ? 0 : HAS_SURFACE_VELOCITY;
    buffer_put_u32(out, flags);
    buffer_put_u32(out, properties->groups);
    buffer_put_u32(out, properties->collides_with);
    if (flags & HAS_SURFACE_VELOCITY) {
        buffer_put_floats(out, &properties->surface_velocity.x, 3);
    }
}

// Returns the flags.
static uint32_t decode_properties(Cursor *cursor, BodyProperties *properties) {
    properties->motion = (Motion)cursor_u8(cursor);
    cursor->failed |= properties->motion > MOTION_KINEMATIC;
    for (size_t i = 0; i < COUNT_OF(stored_numbers); i++) {
        float value = cursor_f32(cursor);
        cursor->failed |= !isfinite(value) || (value < 0 && !stored_numbers[i].may_be_negative);
        memcpy((char *)properties + stored_numbers[i].offset, &value, sizeof value);
    }
    uint32_t flags = cursor_u32(cursor);
    for (size_t i = 0; i < COUNT_OF(stored_flags); i++) {
        ((bool *)properties)[stored_flags[i]] = flags >> i & 1;
    }
    properties->groups = cursor_u32(cursor);
    properties->collides_with = cursor_u32(cursor);
    if (flags & HAS_SURFACE_VELOCITY) {
        cursor_floats(cursor, &properties->surface_velocity.x, 3);
        cursor->failed |= !vec3_is_finite(properties->surface_velocity);
    }
    return flags;
}

void body_encode_facts(const Body *body, Buffer *out) {
    buffer_put_u32(out, body->id);
    buffer_put_string(out, body->name);
    buffer_put_u32(out, (uint32_t)body->tag_count);
    for (size_t i = 0; i < body->tag_count; i++) {
        buffer_put_string(out, body->tags[i]);
    }
    bool has_rules = !contact_rules_are_empty(&body->contact.rules);
    encode_properties(&body->given, has_rules ? HAS_CONTACT_RULES : 0, out);
    buffer_put_u32(out, body->robot);
    if (body->robot == body->id) {
        buffer_put_string(out, body->robot_traits.name);
        buffer_put_u8(out, body->robot_traits.fixed);
        buffer_put_u8(out, body->robot_traits.self_collision);
    }
    if (has_rules) {
        contact_rules_transfer(&(Archive){.out = out}, (ContactRules *)&body->contact.rules);
    }
}

void body_decode_facts(Cursor *cursor, Arena *arena, Body *draft) {
    draft->id = cursor_u32(cursor);
    draft->name = cursor_string(cursor);
    draft->tag_count = cursor_count(cursor, sizeof(uint32_t));
    const char **tags = arena_allocate(arena, draft->tag_count, sizeof(char *));
    for (size_t i = 0; i < draft->tag_count; i++) {
        tags[i] = cursor_string(cursor);
    }
    draft->tags = tags;
    uint32_t flags = decode_properties(cursor, &draft->given);
    draft->robot = cursor_u32(cursor);
    if (draft->robot == draft->id) {
        draft->robot_traits.name = cursor_string(cursor);
        draft->robot_traits.fixed = cursor_u8(cursor) != 0;
        draft->robot_traits.self_collision = cursor_u8(cursor) != 0;
    }
    if (flags & HAS_CONTACT_RULES) {
        cursor->failed |=
            !contact_rules_transfer(&(Archive){.in = cursor, .arena = arena}, &draft->contact.rules);
    }
    cursor->failed |= draft->id == 0 || draft->id == UINT32_MAX || draft->robot > draft->id;
}
