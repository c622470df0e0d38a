// An OpenGL 3.3 core context with no display, from a library that is loaded at run time.
#pragma once

#include "base/error.h"
#include "render_offscreen/gl/facts.h"

// "auto", "osmesa", "egl" and "egl-gpu", by GlBackend. Ends with NULL.
extern const char *const gl_backend_names[];

bool gl_backend_parse(const char *name, GlBackend *backend, Error *error);

typedef struct GlContext GlContext;

// The context is current on the calling thread until it is destroyed. A thread has one at a time.
GlContext *gl_context_create(GlBackend backend, Error *error);
void gl_context_destroy(GlContext *context);
const GlFacts *gl_context_facts(const GlContext *context);

// The built-in shaders are the embedded files under this folder.
#define RENDERER_SHADER_FOLDER "render_offscreen/shaders/"

// llvmpipe counts CPUs without regard to a quota of their time. This tells it through the environment, unless
// that does already, so it is for a program's start, before there are threads.
void gl_fit_threads_to_quota(void);
