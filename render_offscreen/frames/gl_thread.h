// The thread that owns the GL context. It starts with its first work, which it does in order. Thread-safe.
#pragma once

#include "render_offscreen/renderer.h"

typedef struct GlThread GlThread;

enum {
    GL_QUEUE_CAPACITY = 32
};

GlThread *gl_thread_create(GlBackend backend);
// From its next task on, it and the rasteriser's threads give way to all others.
void gl_thread_give_way(GlThread *thread);
bool gl_thread_gives_way(const GlThread *thread);
// Fails the work that is waiting, refuses any more, and returns once the thread has ended.
void gl_thread_stop(GlThread *thread);
void gl_thread_destroy(GlThread *thread);

// One of `renderer` and `failure` is NULL: there may be no GL, or the thread may be stopping.
typedef void GlWork(Renderer *renderer, const Error *failure, void *context);

// Calls `work` exactly once, unless it fails: with ERROR_BUSY if the queue is full and `may_wait` is false.
bool gl_thread_post(GlThread *thread, GlWork *work, void *context, bool may_wait, Error *error);

// Waits for its turn, and then for the result.
typedef bool GlCall(Renderer *renderer, void *context, Error *error);
bool gl_thread_call(GlThread *thread, GlCall *call, void *context, Error *error);

size_t gl_thread_waiting(GlThread *thread);
// Starts GL and waits for it, unless that is done. The facts last as long as the thread.
const GlFacts *gl_thread_facts(GlThread *thread, Error *error);
