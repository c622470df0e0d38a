#include "replay/diff/matching.h"

#include "base/map.h"

enum {
    // Past this, all between the first and the last line that differ counts as changed.
    MOST_TABLE_CELLS = 1 << 24
};

Matching matching_start(size_t count_a, size_t count_b) {
    Matching matching = {{count_a, count_b}};
    for (int side = 0; side < 2; side++) {
        matching.twins[side] = NEW_ARRAY(size_t, matching.counts[side]);
        for (size_t i = 0; i < matching.counts[side]; i++) {
            matching.twins[side][i] = NO_TWIN;
        }
    }
    return matching;
}

void matching_free(Matching *matching) {
    free(matching->twins[0]);
    free(matching->twins[1]);
}

static void pair(Matching *matching, size_t a, size_t b) {
    matching->twins[0][a] = b;
    matching->twins[1][b] = a;
}

// B's items that have one key, as a queue.
typedef struct Waiting {
    const struct Waiting *next;
} Waiting;

void matching_add_by_key(Matching *matching, ItemKey *key_of, const void *context) {
    Waiting *waiting = NEW_ARRAY(Waiting, matching->counts[1]);
    Map queues = {0};
    Buffer key = {0};
    for (size_t b = matching->counts[1]; b-- > 0;) {
        buffer_truncate(&key, 0);
        if (matching->twins[1][b] == NO_TWIN && key_of(context, 1, b, &key)) {
            waiting[b].next = map_put(&queues, buffer_text(&key), key.size, &waiting[b]);
        }
    }
    for (size_t a = 0; a < matching->counts[0] && queues.count > 0; a++) {
        buffer_truncate(&key, 0);
        const Waiting *first = matching->twins[0][a] == NO_TWIN && key_of(context, 0, a, &key)
                                   ? map_remove(&queues, buffer_text(&key), key.size)
                                   : NULL;
        if (first) {
            pair(matching, a, (size_t)(first - waiting));
        }
        if (first && first->next) {
            map_put(&queues, buffer_text(&key), key.size, first->next);
        }
    }
    buffer_free(&key);
    map_free(&queues);
    free(waiting);
}

// Wagner and Fischer's table: cell (i, j) is the length of the longest subsequence common to a[i..] and
// b[j..], counted from `start`.
static void pair_subsequence(Matching *matching, const TextList lines[2], size_t start, size_t rows,
                             size_t columns) {
    char *const *a = lines[0].items + start, *const *b = lines[1].items + start;
    size_t stride = columns + 1;
    uint16_t *table = NEW_ARRAY(uint16_t, (rows + 1) * stride);
    for (size_t i = rows; i-- > 0;) {
        for (size_t j = columns; j-- > 0;) {
            uint16_t *cell = &table[i * stride + j];
            *cell = text_equal(a[i], b[j]) ? cell[stride + 1] + 1 : MAX(cell[stride], cell[1]);
        }
    }
    for (size_t i = 0, j = 0; i < rows && j < columns;) {
        const uint16_t *cell = &table[i * stride + j];
        if (text_equal(a[i], b[j])) {
            pair(matching, start + i++, start + j++);
        } else if (cell[stride] >= cell[1]) {
            i++;
        } else {
            j++;
        }
    }
    free(table);
}

Matching matching_of_lines(const TextList lines[2]) {
    size_t start = 0, end_a = lines[0].count, end_b = lines[1].count;
    Matching matching = matching_start(end_a, end_b);
    for (; start < MIN(end_a, end_b) && text_equal(lines[0].items[start], lines[1].items[start]); start++) {
        pair(&matching, start, start);
    }
    while (start < MIN(end_a, end_b) && text_equal(lines[0].items[end_a - 1], lines[1].items[end_b - 1])) {
        pair(&matching, --end_a, --end_b);
    }
    size_t cells = (end_a - start) * (end_b - start);
    if (cells > 0 && cells <= MOST_TABLE_CELLS) {
        pair_subsequence(&matching, lines, start, end_a - start, end_b - start);
    }
    return matching;
}
