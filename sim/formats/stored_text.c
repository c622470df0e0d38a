#include "sim/formats/stored_text.h"

#include "sim/formats/joint_json.h"
#include "sim/formats/look_json.h"
#include "sim/formats/shape_json.h"

static const char *kept_text(char *const *slot) {
    return __atomic_load_n(slot, __ATOMIC_ACQUIRE);
}

// Takes `tree`. If another thread got there first, its text is the same, and stays.
static const char *keep_text(char *const *slot, json_t *tree) {
    char *text = json_tree_text(tree);
    json_decref(tree);
    char *none = NULL;
    if (!__atomic_compare_exchange_n((char **)slot, &none, text, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
        free(text);
    }
    return kept_text(slot);
}

const char *shape_stored_text(const Shape *shape) {
    const char *text = kept_text(&shape->stored_text);
    return text ? text : keep_text(&shape->stored_text, shape_to_json(shape));
}

const char *look_stored_text(const Look *look) {
    const char *text = kept_text(&look->stored_text);
    return text ? text : keep_text(&look->stored_text, look_to_json(look));
}

const char *joint_stored_text(const Joint *joint) {
    const char *text = kept_text(&joint->stored_text);
    return text ? text : keep_text(&joint->stored_text, joint_to_json(&joint->definition, joint->robot != 0));
}
