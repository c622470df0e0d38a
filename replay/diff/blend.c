#include "replay/diff/blend.h"

static int chosen_side(int change, Selection selection) {
    return change >= 0 ? selection.changes[change] : change == CHANGE_LOOKS && selection.looks;
}

json_t *blend_mix(const Blend *blend, Selection selection) {
    int side = chosen_side(blend->change, selection);
    if (blend->kind == BLEND_VALUE) {
        return json_incref(blend->values[side]);
    }
    json_t *mixed = blend->kind == BLEND_OBJECT ? json_object() : json_array();
    const Blend *const *children = blend->children[side].items;
    for (size_t i = 0; i < blend->children[side].count; i++) {
        json_t *child = blend_mix(children[i], selection);
        if (child && blend->kind == BLEND_OBJECT) {
            json_object_set_new(mixed, children[i]->key, child);
        } else if (child) {
            json_array_append_new(mixed, child);
        }
    }
    if (blend->kind == BLEND_ARRAY && json_array_size(mixed) == 0 &&
        !(blend->values[0] && blend->values[1])) {
        json_decref(mixed);
        return NULL;
    }
    return mixed;
}
