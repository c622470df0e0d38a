#include "sim/world/body_table.h"

#include <string.h>

static uint32_t page_start(uint32_t id) {
    return id - id % BODY_PAGE_SIZE;
}

// The index of the page that holds `id`, or where it would go.
static size_t page_index(const BodyTable *table, uint32_t id) {
    // Until a page empties, each is at its own number.
    size_t guess = id / BODY_PAGE_SIZE;
    if (guess < table->pages.count && table->pages.items[guess]->first_id == page_start(id)) {
        return guess;
    }
    size_t low = 0;
    size_t high = table->pages.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (table->pages.items[middle]->first_id < page_start(id)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static bool page_holds(const BodyTable *table, size_t index, uint32_t id) {
    return index < table->pages.count && table->pages.items[index]->first_id == page_start(id);
}

static void page_release(BodyPage *page) {
    if (refcount_release(&page->references)) {
        for (size_t slot = 0; slot < BODY_PAGE_SIZE; slot++) {
            body_release(page->states[slot].body);
        }
        free(page);
    }
}

static BodyPage *own_page(BodyTable *table, size_t index) {
    BodyPage *page = table->pages.items[index];
    if (!refcount_is_shared(&page->references)) {
        return page;
    }
    BodyPage *copy = memory_resize(NULL, 1, sizeof *copy);
    copy->references = (RefCount){0};
    copy->first_id = page->first_id;
    copy->count = page->count;
    for (size_t slot = 0; slot < BODY_PAGE_SIZE; slot++) {
        copy->states[slot] = page->states[slot];
        body_retain(copy->states[slot].body);
    }
    page_release(page);
    table->pages.items[index] = copy;
    return copy;
}

static const BodyState *state_in(const BodyPage *page, size_t slot) {
    return page && page->states[slot].body ? &page->states[slot] : NULL;
}

const BodyState *body_table_next(const BodyTable *table, BodyCursor *cursor) {
    for (; cursor->page < table->pages.count; cursor->page++, cursor->slot = 0) {
        while (cursor->slot < BODY_PAGE_SIZE) {
            const BodyState *state = state_in(table->pages.items[cursor->page], cursor->slot++);
            if (state) {
                return state;
            }
        }
    }
    return NULL;
}

const BodyState *body_table_find(const BodyTable *table, uint32_t id) {
    size_t index = page_index(table, id);
    return page_holds(table, index, id) ? state_in(table->pages.items[index], id % BODY_PAGE_SIZE) : NULL;
}

const char *body_table_name(const BodyTable *table, uint32_t id) {
    const BodyState *state = body_table_find(table, id);
    return state ? state->body->name : NULL;
}

void body_table_compare(const BodyTable *before, const BodyTable *after, BodyPairVisit *visit,
                        void *context) {
    size_t old_index = 0;
    size_t new_index = 0;
    while (old_index < before->pages.count || new_index < after->pages.count) {
        const BodyPage *old_page = old_index < before->pages.count ? before->pages.items[old_index] : NULL;
        const BodyPage *new_page = new_index < after->pages.count ? after->pages.items[new_index] : NULL;
        if (old_page && new_page && old_page->first_id < new_page->first_id) {
            new_page = NULL;
        } else if (old_page && new_page && new_page->first_id < old_page->first_id) {
            old_page = NULL;
        }
        old_index += old_page != NULL;
        new_index += new_page != NULL;
        for (size_t slot = 0; old_page != new_page && slot < BODY_PAGE_SIZE; slot++) {
            if (state_in(old_page, slot) || state_in(new_page, slot)) {
                visit(state_in(old_page, slot), state_in(new_page, slot), context);
            }
        }
    }
}

BodyTable body_table_copy(const BodyTable *table) {
    BodyTable copy = {.count = table->count};
    ARRAY_RESERVE(&copy.pages, table->pages.count);
    for (; copy.pages.count < table->pages.count; copy.pages.count++) {
        BodyPage *page = table->pages.items[copy.pages.count];
        refcount_retain(&page->references);
        copy.pages.items[copy.pages.count] = page;
    }
    return copy;
}

void body_table_free(BodyTable *table) {
    for (size_t i = 0; i < table->pages.count; i++) {
        page_release(table->pages.items[i]);
    }
    ARRAY_FREE(&table->pages);
    table->count = 0;
}

void body_table_put(BodyTable *table, const BodyState *state) {
    // `state` may lie in a page that is about to be replaced.
    BodyState copy = *state;
    uint32_t id = body_retain(copy.body)->id;
    size_t index = page_index(table, id);
    if (!page_holds(table, index, id)) {
        BodyPage *page = NEW(BodyPage);
        page->first_id = page_start(id);
        ARRAY_INSERT(&table->pages, index, page);
    }
    BodyPage *page = own_page(table, index);
    BodyState *slot = &page->states[id % BODY_PAGE_SIZE];
    page->count += slot->body == NULL;
    table->count += slot->body == NULL;
    body_release(slot->body);
    *slot = copy;
}

BodyState *body_table_edit(BodyTable *table, uint32_t id) {
    if (!body_table_find(table, id)) {
        return NULL;
    }
    return &own_page(table, page_index(table, id))->states[id % BODY_PAGE_SIZE];
}

void body_table_remove(BodyTable *table, uint32_t id) {
    BodyState *state = body_table_edit(table, id);
    if (!state) {
        return;
    }
    body_release(state->body);
    *state = (BodyState){0};
    table->count--;
    size_t index = page_index(table, id);
    BodyPage *page = table->pages.items[index];
    if (--page->count == 0) {
        page_release(page);
        ARRAY_REMOVE(&table->pages, index);
    }
}
