// Bodies and joints as portable bytes, for checkpoints and the pose track. Shapes, looks and joints are
// stored as their pinned JSON and read again, so they are checked as a scene's are.
#pragma once

#include "sim/formats/scene_json.h"
#include "sim/world/entity.h"

// Writes each shape and look once, the first time that a body has it. Starts zeroed but for `scene`.
typedef struct EntityEncoder {
    const Scene *scene;
    Map numbers;
} EntityEncoder;

void entity_encode_body(EntityEncoder *encoder, const Body *body, Buffer *out);
void entity_encode_joint(const Joint *joint, Buffer *out);
void entity_encoder_finish(EntityEncoder *encoder);

typedef struct EntityDecoder {
    const Scene *scene;
    PinnedReader reader;
    Arena arena; // keeps all that is decoded alive
    ARRAY(struct DecodedPart) parts;
} EntityDecoder;

void entity_decoder_start(EntityDecoder *decoder, const Scene *scene, Error *error);
// These give NULL on failure, having failed the cursor if the bytes are at fault and set the error if not.
const Body *entity_decode_body(EntityDecoder *decoder, Cursor *cursor);
const Joint *entity_decode_joint(EntityDecoder *decoder, Cursor *cursor);
// A tree that the decoder keeps alive.
json_t *entity_decode_json(EntityDecoder *decoder, Cursor *cursor);
void entity_decoder_finish(EntityDecoder *decoder);

void entity_encode_json(const json_t *tree, Buffer *out);
