// Body states in order of id, in pages that copies share until one of them writes.
//
//     BodyCursor cursor = {0};
//     for (const BodyState *state; (state = body_table_next(table, &cursor));) { ... }
#pragma once

#include "sim/world/entity.h"

enum {
    BODY_PAGE_SIZE = 32
};

typedef struct BodyPage {
    RefCount references;
    uint32_t first_id; // a multiple of BODY_PAGE_SIZE
    uint32_t count;
    BodyState states[BODY_PAGE_SIZE]; // `body` is NULL where there is none
} BodyPage;

// Empty when zeroed. If two tables have the same page pointer, those bodies are the same in both.
typedef struct BodyTable {
    ARRAY(BodyPage *) pages;
    size_t count;
} BodyTable;

typedef struct BodyCursor {
    size_t page, slot;
} BodyCursor;

const BodyState *body_table_next(const BodyTable *table, BodyCursor *cursor);
// These give NULL if there is none.
const BodyState *body_table_find(const BodyTable *table, uint32_t id);
const char *body_table_name(const BodyTable *table, uint32_t id);

// Visits, in order of id, each body that may differ between two tables, passing over the pages that they
// share. One of the states is NULL if the body is in only one table.
typedef void BodyPairVisit(const BodyState *before, const BodyState *after, void *context);
void body_table_compare(const BodyTable *before, const BodyTable *after, BodyPairVisit *visit, void *context);

BodyTable body_table_copy(const BodyTable *table);
void body_table_free(BodyTable *table);

// Adds a body, or replaces the one with its id. The table retains `state->body`.
void body_table_put(BodyTable *table, const BodyState *state);
// For changing a state, but not its `body`. NULL if there is none.
BodyState *body_table_edit(BodyTable *table, uint32_t id);
void body_table_remove(BodyTable *table, uint32_t id);
