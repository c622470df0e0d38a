#include "replay/capture/touches.h"

#include "replay/history_private.h"

// It keeps its bodies, so that one that is removed can still be named as it parts.
typedef struct Touch {
    uint32_t ids[2];
    const Body *a, *b;
    bool is_new, is_current;
} Touch;

static void touch_free(Touch *touch) {
    body_release(touch->a);
    body_release(touch->b);
    free(touch);
}

static void note_contact(Touches *touches, const CapturedContact *contact, const BodyTable *bodies) {
    uint32_t ids[2] = {contact->a, contact->b};
    Touch *touch = map_get(&touches->by_bodies, ids, sizeof ids);
    if (!touch) {
        touch = NEW(Touch);
        *touch = (Touch){.ids = {contact->a, contact->b},
                         .a = body_retain(body_table_find(bodies, contact->a)->body),
                         .b = body_retain(body_table_find(bodies, contact->b)->body),
                         .is_new = true};
        map_put(&touches->by_bodies, ids, sizeof ids, touch);
        ARRAY_PUSH(&touches->pairs, touch);
    }
    touch->is_current = true;
}

void touches_update(Touches *touches, const CapturedContact *contacts, size_t count, const BodyTable *bodies,
                    Buffer *events) {
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || contacts[i].a != contacts[i - 1].a || contacts[i].b != contacts[i - 1].b) {
            note_contact(touches, &contacts[i], bodies);
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < touches->pairs.count; i++) {
        Touch *touch = touches->pairs.items[i];
        if (touch->is_new || !touch->is_current) {
            EventType type = touch->is_new ? EVENT_TOUCH : EVENT_PART;
            event_log_append(events, &(Event){.type = type, .a = touch->a->name, .b = touch->b->name});
        }
        if (touch->is_current) {
            touch->is_new = touch->is_current = false;
            touches->pairs.items[kept++] = touch;
        } else {
            map_remove(&touches->by_bodies, touch->ids, sizeof touch->ids);
            touch_free(touch);
        }
    }
    touches->pairs.count = kept;
}

void touches_free(Touches *touches) {
    for (size_t i = 0; i < touches->pairs.count; i++) {
        touch_free(touches->pairs.items[i]);
    }
    ARRAY_FREE(&touches->pairs);
    map_free(&touches->by_bodies);
}
