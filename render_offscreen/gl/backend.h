// What context.c needs from each way of getting a context.
#pragma once

#include "base/error.h"
#include "render_offscreen/gl/facts.h"
#include "render_offscreen/gl/functions.h"

typedef struct GlContext GlContext;

struct GlContext {
    GlFacts facts;
    GlLookup *lookup;
    void (*close)(GlContext *context);
    void *library, *display, *handle;
    unsigned char unused_pixel[4]; // OSMesa insists on a buffer of its own
};

// These make a context current, and set `lookup` and `close`.
bool osmesa_open(GlContext *context, Error *error);
bool egl_open(GlContext *context, bool use_gpu, Error *error);

// Libraries stay loaded: Mesa's threads and exit handlers outlive its contexts.
void *gl_open_library(const char *file, const char *packages, Error *error);
// Call once a context exists. A child of fork() then ends before it reaches those handlers.
void gl_guard_exit_of_children(void);
