// Items that something else owns, often an arena. Each use says what type they are of.
#pragma once

#include <stddef.h>

typedef struct List {
    void *items;
    size_t count;
} List;
