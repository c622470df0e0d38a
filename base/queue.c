#include "base/queue.h"

#include <pthread.h>

#include "base/error.h"
#include "base/memory.h"

struct Queue {
    pthread_mutex_t lock;
    pthread_cond_t has_items, has_room;
    void **items;
    size_t capacity, first, count;
    bool closed;
};

Queue *queue_create(size_t capacity) {
    ASSERT(capacity > 0);
    Queue *queue = NEW(Queue);
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->has_items, NULL);
    pthread_cond_init(&queue->has_room, NULL);
    queue->items = NEW_ARRAY(void *, capacity);
    queue->capacity = capacity;
    return queue;
}

void queue_destroy(Queue *queue) {
    if (!queue) {
        return;
    }
    pthread_mutex_destroy(&queue->lock);
    pthread_cond_destroy(&queue->has_items);
    pthread_cond_destroy(&queue->has_room);
    free((void *)queue->items);
    free(queue);
}

static bool push(Queue *queue, void *item, bool waits) {
    ASSERT(item);
    pthread_mutex_lock(&queue->lock);
    while (waits && !queue->closed && queue->count == queue->capacity) {
        pthread_cond_wait(&queue->has_room, &queue->lock);
    }
    bool accepted = !queue->closed && queue->count < queue->capacity;
    if (accepted) {
        queue->items[(queue->first + queue->count++) % queue->capacity] = item;
        pthread_cond_signal(&queue->has_items);
    }
    pthread_mutex_unlock(&queue->lock);
    return accepted;
}

void *queue_pop(Queue *queue) {
    pthread_mutex_lock(&queue->lock);
    while (!queue->closed && queue->count == 0) {
        pthread_cond_wait(&queue->has_items, &queue->lock);
    }
    void *item = NULL;
    if (queue->count > 0) {
        item = queue->items[queue->first];
        queue->first = (queue->first + 1) % queue->capacity;
        queue->count--;
        pthread_cond_signal(&queue->has_room);
    }
    pthread_mutex_unlock(&queue->lock);
    return item;
}

bool queue_push(Queue *queue, void *item) {
    return push(queue, item, true);
}

bool queue_try_push(Queue *queue, void *item) {
    return push(queue, item, false);
}

void queue_close(Queue *queue) {
    pthread_mutex_lock(&queue->lock);
    queue->closed = true;
    pthread_cond_broadcast(&queue->has_items);
    pthread_cond_broadcast(&queue->has_room);
    pthread_mutex_unlock(&queue->lock);
}

size_t queue_length(Queue *queue) {
    pthread_mutex_lock(&queue->lock);
    size_t count = queue->count;
    pthread_mutex_unlock(&queue->lock);
    return count;
}
