#include "replay/diff/body_pairs.h"

#include "replay/diff/matching.h"

// The bodies of one side that have no twin.
typedef ARRAY(const BodyState *) LoneBodies;

// The length of a name without its id, as in "body_7" or "tree_12", or 0 if it does not end in its id.
static size_t stem_length(const Body *body) {
    const char *mark = strrchr(body->name, '_');
    return mark && text_equal(mark + 1, text_from_int(body->id).text) ? (size_t)(mark + 1 - body->name) : 0;
}

bool body_was_renamed(const Body *body, const Body *twin) {
    if (text_equal(body->name, twin->name)) {
        return false;
    }
    size_t length = stem_length(body);
    return length == 0 || length != stem_length(twin) || memcmp(body->name, twin->name, length) != 0;
}

static const BodyState *lone_body(const void *lone, int side, size_t index) {
    return ((const LoneBodies *)lone)[side].items[index];
}

static bool key_by_name(const void *lone, int side, size_t index, Buffer *key) {
    buffer_append_text(key, lone_body(lone, side, index)->body->name);
    return true;
}

static bool key_by_chosen_name(const void *lone, int side, size_t index, Buffer *key) {
    return stem_length(lone_body(lone, side, index)->body) == 0 && key_by_name(lone, side, index, key);
}

static bool key_by_shape_and_place(const void *lone, int side, size_t index, Buffer *key) {
    const BodyState *state = lone_body(lone, side, index);
    buffer_put_u64(key, state->body->shape ? state->body->shape->hash : 0);
    buffer_put_floats(key, &state->pose.position.x, 3);
    return true;
}

static bool key_by_stem_and_shape(const void *lone, int side, size_t index, Buffer *key) {
    const Body *body = lone_body(lone, side, index)->body;
    buffer_put_u64(key, body->shape ? body->shape->hash : 0);
    buffer_append(key, body->name, stem_length(body));
    return stem_length(body) > 0;
}

static void pair_lone_bodies(BodyPairs *pairs, const LoneBodies lone[2]) {
    static ItemKey *const keys[] = {key_by_chosen_name, key_by_shape_and_place, key_by_stem_and_shape,
                                    key_by_name};
    Matching matching = matching_start(lone[0].count, lone[1].count);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        matching_add_by_key(&matching, keys[i], lone);
    }
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < lone[side].count; i++) {
            size_t twin = matching.twins[side][i];
            if (twin != NO_TWIN) {
                uintptr_t twin_id = lone[1 - side].items[twin]->body->id;
                map_put(&pairs->twins[side], &lone[side].items[i]->body->id, sizeof(uint32_t),
                        (const void *)(twin_id + 1));
            }
        }
    }
    matching_free(&matching);
}

// Gives the highest id too.
static bool are_aligned(const Snapshot *const sides[2], uint32_t *last_id) {
    BodyCursor cursors[2] = {0};
    for (const BodyState *a; (a = body_table_next(&sides[0]->bodies, &cursors[0]));) {
        const BodyState *b = body_table_next(&sides[1]->bodies, &cursors[1]);
        if (!b || a->body->id != b->body->id || !text_equal(a->body->name, b->body->name)) {
            return false;
        }
        *last_id = MAX(*last_id, a->body->id);
    }
    return sides[0]->bodies.count == sides[1]->bodies.count;
}

bool body_pairs_update(BodyPairs *pairs, const Snapshot *const sides[2]) {
    uint32_t last_id = pairs->aligned_through;
    if (pairs->twins[0].count == 0 && are_aligned(sides, &last_id)) {
        pairs->aligned_through = last_id;
        return true;
    }
    LoneBodies lone[2] = {0};
    bool has_newcomer = false;
    for (int side = 0; side < 2; side++) {
        BodyCursor cursor = {0};
        for (const BodyState *state; (state = body_table_next(&sides[side]->bodies, &cursor));) {
            if (!body_pairs_twin(pairs, sides, side, state->body)) {
                ARRAY_PUSH(&lone[side], state);
                has_newcomer |= state->body->id > pairs->last_ids[side];
                pairs->last_ids[side] = MAX(pairs->last_ids[side], state->body->id);
            }
        }
    }
    if (has_newcomer) {
        pair_lone_bodies(pairs, lone);
    }
    ARRAY_FREE(&lone[0]);
    ARRAY_FREE(&lone[1]);
    return false;
}

const BodyState *body_pairs_twin(const BodyPairs *pairs, const Snapshot *const sides[2], int side,
                                 const Body *body) {
    const BodyTable *others = &sides[1 - side]->bodies;
    uintptr_t entry = (uintptr_t)map_get(&pairs->twins[side], &body->id, sizeof body->id);
    if (entry) {
        return body_table_find(others, (uint32_t)(entry - 1));
    }
    return body->id <= pairs->aligned_through ? body_table_find(others, body->id) : NULL;
}

void body_pairs_free(BodyPairs *pairs) {
    map_free(&pairs->twins[0]);
    map_free(&pairs->twins[1]);
    *pairs = (BodyPairs){0};
}
