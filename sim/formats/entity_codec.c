#include "sim/formats/entity_codec.h"

#include "sim/definitions/look.h"
#include "sim/formats/body_json.h"
#include "sim/formats/joint_json.h"
#include "sim/formats/shape_json.h"
#include "sim/formats/stored_text.h"
#include "sim/world/body_facts.h"

// A shape with longer text than this is stored by its hash, if the scene has it.
enum {
    LONGEST_REPEATED_TEXT = 4096
};

// What comes where a body has a shape or a look. Higher numbers count the parts that came before.
enum {
    PART_NONE,
    PART_TEXT,
    PART_IN_SCENE,
    PART_FIRST_NUMBER
};

// In place of that, before the shape of a base link that has a rig. Its bytes follow.
static const uint32_t rig_mark = UINT32_MAX;

typedef struct DecodedPart {
    const Shape *shape;
    const Look *look;
} DecodedPart;

void entity_encode_json(const json_t *tree, Buffer *out) {
    char *text = json_tree_text(tree);
    buffer_put_string(out, text);
    free(text);
}

// Writes the number of a part that came before. Returns false, having numbered it, for a new one.
static bool encode_known_part(EntityEncoder *encoder, const void *part, Buffer *out) {
    uintptr_t number =
        part ? (uintptr_t)map_get(&encoder->numbers, (const void *)&part, sizeof part) : PART_NONE;
    if (number || !part) {
        buffer_put_u32(out, (uint32_t)number);
        return true;
    }
    map_put(&encoder->numbers, (const void *)&part, sizeof part,
            (const void *)(PART_FIRST_NUMBER + encoder->numbers.count));
    return false;
}

static void encode_new_shape(const EntityEncoder *encoder, const Shape *shape, Buffer *out) {
    const char *text = shape_stored_text(shape);
    bool is_long = strnlen(text, LONGEST_REPEATED_TEXT) == LONGEST_REPEATED_TEXT;
    if (is_long && map_get(&encoder->scene->shapes, &shape->text_hash, sizeof(Hash))) {
        buffer_put_u32(out, PART_IN_SCENE);
        buffer_put_u64(out, shape->text_hash);
    } else {
        buffer_put_u32(out, PART_TEXT);
        buffer_put_string(out, text);
    }
}

void entity_encode_body(EntityEncoder *encoder, const Body *body, Buffer *out) {
    body_encode_facts(body, out);
    const Rig *rig = body->robot_traits.rig;
    if (rig) {
        buffer_put_u32(out, rig_mark);
        buffer_put_blob(out, rig->bytes.data, rig->bytes.size);
    }
    if (!encode_known_part(encoder, body->shape, out)) {
        encode_new_shape(encoder, body->shape, out);
    }
    if (!encode_known_part(encoder, body->look, out)) {
        buffer_put_u32(out, PART_TEXT);
        buffer_put_string(out, look_stored_text(body->look));
    }
}

void entity_encode_joint(const Joint *joint, Buffer *out) {
    buffer_put_u32(out, joint->id);
    buffer_put_string(out, joint->name);
    buffer_put_u32(out, joint->a);
    buffer_put_u32(out, joint->b);
    buffer_put_u32(out, joint->robot);
    buffer_put_string(out, joint_stored_text(joint));
}

void entity_encoder_finish(EntityEncoder *encoder) {
    map_free(&encoder->numbers);
}

void entity_decoder_start(EntityDecoder *decoder, const Scene *scene, Error *error) {
    *decoder = (EntityDecoder){.scene = scene};
    pinned_reader_start(&decoder->reader, scene->library, &decoder->arena, error);
}

void entity_decoder_finish(EntityDecoder *decoder) {
    pinned_reader_finish(&decoder->reader);
    ARRAY_FREE(&decoder->parts);
    arena_free(&decoder->arena);
}

json_t *entity_decode_json(EntityDecoder *decoder, Cursor *cursor) {
    size_t size;
    const char *text = cursor_blob(cursor, &size);
    json_t *tree = json_adopt(&decoder->arena, json_parse_stored(text, size, NULL));
    cursor->failed |= !json_is_object(tree);
    return cursor->failed ? NULL : tree;
}

// Shares the scene's own shape or look where it can, which saves rebuilding a large one.
static DecodedPart decode_new_part(EntityDecoder *decoder, Cursor *cursor, uint32_t code, bool is_shape) {
    Cursor ahead = *cursor;
    Hash key = code == PART_IN_SCENE ? cursor_u64(&ahead) : hash_string(0, cursor_string(&ahead));
    const void *shared =
        map_get(is_shape ? &decoder->scene->shapes : &decoder->scene->looks, &key, sizeof key);
    if (shared || code == PART_IN_SCENE) {
        *cursor = ahead;
        cursor->failed |= !shared;
        return is_shape ? (DecodedPart){.shape = shared} : (DecodedPart){.look = shared};
    }
    JsonReader *reader = &decoder->reader.scene_reader.json;
    json_t *source = entity_decode_json(decoder, cursor);
    if (!source) {
        return (DecodedPart){0};
    }
    return is_shape ? (DecodedPart){.shape = shape_read(reader, source)}
                    : (DecodedPart){.look = body_read_look(reader, source)};
}

static bool decode_part(EntityDecoder *decoder, Cursor *cursor, bool is_shape, DecodedPart *part) {
    uint32_t code = cursor_u32(cursor);
    *part = (DecodedPart){0};
    if (code == PART_TEXT || code == PART_IN_SCENE) {
        *part = decode_new_part(decoder, cursor, code, is_shape);
        ARRAY_PUSH(&decoder->parts, *part);
        return part->shape || part->look;
    }
    if (code >= PART_FIRST_NUMBER && code - PART_FIRST_NUMBER < decoder->parts.count) {
        *part = decoder->parts.items[code - PART_FIRST_NUMBER];
    }
    cursor->failed |= is_shape ? !part->shape && code != PART_NONE : !part->look;
    return !cursor->failed;
}

static void decode_rig(EntityDecoder *decoder, Cursor *cursor, Body *draft) {
    Cursor ahead = *cursor;
    if (cursor_u32(&ahead) != rig_mark || draft->robot != draft->id) {
        return;
    }
    size_t size;
    const void *bytes = cursor_blob(&ahead, &size);
    draft->robot_traits.rig = rig_from_bytes(bytes, size, NULL);
    arena_defer(&decoder->arena, rig_release_any, draft->robot_traits.rig);
    *cursor = ahead;
    cursor->failed |= !draft->robot_traits.rig;
}

const Body *entity_decode_body(EntityDecoder *decoder, Cursor *cursor) {
    Body draft = {0};
    DecodedPart shape;
    DecodedPart look;
    body_decode_facts(cursor, &decoder->arena, &draft);
    decode_rig(decoder, cursor, &draft);
    if (!decode_part(decoder, cursor, true, &shape) || !decode_part(decoder, cursor, false, &look) ||
        cursor->failed) {
        return NULL;
    }
    draft.shape = shape.shape;
    draft.look = look.look;
    const Body *body = body_create(&draft, decoder->reader.scene_reader.json.error);
    arena_defer(&decoder->arena, body_release_any, body);
    return body;
}

const Joint *entity_decode_joint(EntityDecoder *decoder, Cursor *cursor) {
    Joint draft = {.id = cursor_u32(cursor)};
    draft.name = cursor_string(cursor);
    draft.a = cursor_u32(cursor);
    draft.b = cursor_u32(cursor);
    draft.robot = cursor_u32(cursor);
    cursor->failed |= draft.id == 0 || draft.id == UINT32_MAX || draft.a == draft.b;
    json_t *source = entity_decode_json(decoder, cursor);
    const Schema *schema = draft.robot ? &link_joint_schema : &joint_schema;
    if (!source || !json_read(&decoder->reader.scene_reader.json, schema, source, &draft.definition)) {
        return NULL;
    }
    const Joint *joint = joint_create(&draft);
    arena_defer(&decoder->arena, joint_release_any, joint);
    return joint;
}
