// A bounded first-in, first-out queue of pointers between threads.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct Queue Queue;

Queue *queue_create(size_t capacity);
void queue_destroy(Queue *queue);

// Waits for room. Returns false if the queue is closed. Items are never NULL.
bool queue_push(Queue *queue, void *item);
// Returns false if the queue is full or closed.
bool queue_try_push(Queue *queue, void *item);
// Waits for an item. Returns NULL once the queue is closed and empty.
void *queue_pop(Queue *queue);

// Refuses further items and wakes every waiter. What is queued can still be popped.
void queue_close(Queue *queue);
size_t queue_length(Queue *queue);
