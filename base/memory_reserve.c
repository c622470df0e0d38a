#include "base/memory_reserve.h"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/attempt.h"
#include "base/json_document.h"

enum {
    // Next to none of it is written to, so it takes addresses and no RAM.
    RESERVE_BYTES = 32 << 20,
    LEAST_PIECE_BYTES = 32 << 10,
    STACK_ROOM_MEBIBYTES = 32,
    SMALL_BYTES = 1 << 20,
    MOST_WAITS = 200,
    WAIT_MICROSECONDS = 10000,
};

// What a shortage leaves behind is free in many small stretches, so the reserve may be in pieces.
typedef struct Piece {
    struct Piece *next;
} Piece;

static bool is_kept;
static Piece *reserve; // atomic

// A heap that has once reached the limit seldom shrinks again, and threads' stacks cannot be in it.
static char *stack_room;
static int stack_room_left; // atomic; in mebibytes

static void free_pieces(Piece *piece) {
    while (piece) {
        Piece *next = piece->next;
        free(piece);
        piece = next;
    }
}

// As few as will make a reserve, or NULL.
static Piece *take_pieces(void) {
    Piece *pieces = NULL;
    size_t left = RESERVE_BYTES;
    for (size_t size = RESERVE_BYTES; left > 0 && size >= LEAST_PIECE_BYTES;) {
        Piece *piece = malloc(size);
        if (piece) {
            piece->next = pieces;
            pieces = piece;
            left -= size;
        } else {
            size /= 2;
        }
    }
    if (left > 0) {
        free_pieces(pieces);
        return NULL;
    }
    return pieces;
}

static bool is_limited(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

void memory_keep_reserve_as_guest(void) {
    reserve = take_pieces();
    is_kept = reserve != NULL;
}

void memory_keep_reserve(void) {
    // What one thread's heap has freed still counts against a limit, and is of no use to the others.
    if (is_limited(RLIMIT_DATA) || is_limited(RLIMIT_AS)) {
        mallopt(M_ARENA_MAX, 1);
        stack_room = mmap(NULL, STACK_ROOM_MEBIBYTES << 20, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        stack_room_left = stack_room == MAP_FAILED ? 0 : STACK_ROOM_MEBIBYTES;
    }
    memory_keep_reserve_as_guest();
    memory_use_reserve_for_new();
    json_use_memory_reserve();
}

bool memory_spend_reserve(void) {
    Piece *spent = __atomic_exchange_n(&reserve, NULL, __ATOMIC_ACQ_REL);
    bool was_there = spent != NULL;
    free_pieces(spent);
    return was_there;
}

bool memory_wait_for_room(int failures) {
    memory_spend_reserve();
    // Whichever thread took the memory may be giving it back.
    usleep(failures == 0 ? 0 : WAIT_MICROSECONDS);
    return failures <= MOST_WAITS;
}

bool memory_make_room_for_stack(void) {
    int left = __atomic_sub_fetch(&stack_room_left, 1, __ATOMIC_RELAXED);
    return left >= 0 && munmap(stack_room + ((size_t)left << 20), 1 << 20) == 0;
}

static bool is_available(size_t size) {
    void *volatile trial = malloc(size);
    bool has_come = trial != NULL;
    free(trial);
    return has_come;
}

bool memory_renew_reserve(void) {
    if (!is_kept || __atomic_load_n(&reserve, __ATOMIC_RELAXED)) {
        return true;
    }
    // Taking back just what was freed would leave nothing.
    size_t needed = (size_t)2 * RESERVE_BYTES;
    Piece *renewed = is_available(needed) || mallinfo2().fordblks >= needed ? take_pieces() : NULL;
    if (renewed) {
        free_pieces(__atomic_exchange_n(&reserve, renewed, __ATOMIC_ACQ_REL));
        malloc_trim(0);
    }
    return renewed != NULL;
}

void memory_wait_for_reserve(const Cancel *cancel) {
    for (int waits = 0; waits < MOST_WAITS && !cancel_requested(cancel) && !memory_renew_reserve(); waits++) {
        usleep(WAIT_MICROSECONDS);
    }
}

bool memory_fail(Error *error) {
    return error_set(error, ERROR_MEMORY, "out of memory");
}

bool memory_check(Error *error) {
    return attempt_current() || memory_renew_reserve() || memory_fail(error);
}

bool memory_check_large(size_t wanted, Error *error) {
    if (wanted < SMALL_BYTES || (memory_renew_reserve() && is_available(wanted))) {
        return true;
    }
    attempt_note_shortage(false);
    return memory_fail(error);
}

typedef struct Growth {
    Buffer *buffer;
    size_t size;
} Growth;

static void grow_buffer(void *context) {
    const Growth *growth = context;
    buffer_reserve(growth->buffer, growth->size);
}

bool memory_try_reserve(Buffer *buffer, size_t size) {
    return attempt_run(grow_buffer, &(Growth){buffer, size}, NULL, NULL);
}
