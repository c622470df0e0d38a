#include "tests/fuzz/mutate.h"

#include <ctype.h>

#include "base/json_writer.h"

// An element of an array (`key` is NULL) or a member of an object. `context` is the nearest key above it.
typedef struct Slot {
    json_t *parent, *value;
    const char *context, *key;
    size_t index;
} Slot;

typedef ARRAY(Slot) Slots;

static const char *const extreme_numbers[] = {"0",     "-1",         "1",          "2",
                                              "0.5",   "1e-45",      "1e-20",      "1e-6",
                                              "0.001", "255",        "1000",       "65536",
                                              "-1e9",  "1e18",       "3e38",       "-3e38",
                                              "1e300", "2147483647", "4294967296", "9223372036854775807"};

static Slots donors;
static const Seeds *texts;

#define PICK(random, items, count) ((items)[random_below(random, (uint32_t)(count))])

// NOLINTNEXTLINE(misc-no-recursion): the parser bounds the depth
static void list_slots(json_t *parent, const char *context, Slots *slots) {
    const char *key;
    size_t index;
    json_t *value;
    json_object_foreach(parent, key, value) {
        ARRAY_PUSH(slots, (Slot){parent, value, context, key});
        list_slots(value, key, slots);
    }
    json_array_foreach(parent, index, value) {
        ARRAY_PUSH(slots, (Slot){parent, value, context, NULL, index});
        list_slots(value, context, slots);
    }
}

void mutate_learn(const Seeds *seeds, InputForm form) {
    texts = seeds;
    for (size_t i = 0; form == INPUT_JSON && i < seeds->count; i++) {
        JsonDocument document = {0};
        if (json_document_parse(&document, NULL, seeds->items[i].data, seeds->items[i].size, NULL)) {
            list_slots(json_incref(document.root), "", &donors);
            json_document_free(&document);
        }
    }
}

// Most likely one that belongs in the same kind of place.
static Slot pick_donor(const Slot *slot, Random *random) {
    Slot donor = PICK(random, donors.items, donors.count);
    for (int tries = 0;
         tries < 200 && !(text_equal(donor.context, slot->context) && !donor.key == !slot->key); tries++) {
        donor = PICK(random, donors.items, donors.count);
    }
    return donor;
}

static void replace(const Slot *slot, json_t *value) {
    if (slot->key) {
        json_object_set_new(slot->parent, slot->key, value);
    } else {
        json_array_set_new(slot->parent, slot->index, value);
    }
}

static void change_slot(const Slot *slot, Random *random) {
    Slot donor = pick_donor(slot, random);
    uint32_t choice = random_below(random, 8);
    if (json_is_number(slot->value) && choice < 6) {
        const char *number = PICK(random, extreme_numbers, COUNT_OF(extreme_numbers));
        replace(slot, json_loads(number, JSON_DECODE_ANY, NULL));
    } else if (choice % 4 == 0) {
        replace(slot, json_deep_copy(donor.value));
    } else if (choice % 4 == 1 && slot->key) {
        json_object_del(slot->parent, slot->key);
    } else if (choice % 4 == 1) {
        json_array_remove(slot->parent, slot->index);
    } else if (slot->key) {
        json_object_set_new(slot->parent, donor.key ? donor.key : slot->key, json_deep_copy(donor.value));
    } else {
        json_array_insert_new(slot->parent, slot->index, json_deep_copy(donor.value));
    }
}

static bool mutate_json(Buffer *input, Random *random) {
    JsonDocument document = {0};
    if (!json_document_parse(&document, NULL, input->data, input->size, NULL)) {
        return false;
    }
    Slots slots = {0};
    list_slots(document.root, "", &slots);
    bool has_slots = slots.count > 0;
    if (has_slots) {
        change_slot(&PICK(random, slots.items, slots.count), random);
        buffer_truncate(input, 0);
        jw_tree(&(JsonWriter){.out = input}, NULL, document.root);
    }
    ARRAY_FREE(&slots);
    json_document_free(&document);
    return has_slots;
}

typedef struct Stretch {
    size_t start, end;
} Stretch;

// The word or line around a random place.
static Stretch pick_stretch(const Buffer *text, const char *separators, Random *random) {
    size_t start = random_below(random, (uint32_t)text->size + 1);
    while (start > 0 && !strchr(separators, text->data[start - 1])) {
        start--;
    }
    return (Stretch){start, start + strcspn(buffer_text(text) + start, separators)};
}

static void mutate_text(Buffer *input, Random *random) {
    const char *separators = random_below(random, 3) ? " \n\"(),/[]=" : "\n";
    Stretch old = pick_stretch(input, separators, random);
    Buffer result = {0};
    buffer_append(&result, input->data, old.start);
    if (isdigit((unsigned char)input->data[old.start]) && random_below(random, 4)) {
        buffer_append_text(&result, PICK(random, extreme_numbers, COUNT_OF(extreme_numbers)));
    } else {
        const Buffer *donor = &PICK(random, texts->items, texts->count);
        Stretch fresh = pick_stretch(donor, separators, random);
        buffer_append(&result, buffer_text(donor) + fresh.start, fresh.end - fresh.start);
    }
    buffer_append(&result, input->data + old.end, input->size - old.end);
    buffer_free(input);
    *input = result;
}

bool mutate(Buffer *input, InputForm form, Random *random) {
    if (form == INPUT_TEXT && random_below(random, 2)) {
        mutate_text(input, random);
        return true;
    }
    return form == INPUT_JSON && random_below(random, 8) && mutate_json(input, random);
}
