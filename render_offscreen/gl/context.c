#include "render_offscreen/gl/context.h"

#include <stdio.h>

#include "base/cpu_count.h"
#include "base/text.h"
#include "render_offscreen/gl/backend.h"

const char *const gl_backend_names[] = {"auto", "osmesa", "egl", "egl-gpu", NULL};

bool gl_backend_parse(const char *name, GlBackend *backend, Error *error) {
    for (int i = 0; gl_backend_names[i]; i++) {
        if (text_equal(gl_backend_names[i], name)) {
            *backend = (GlBackend)i;
            return true;
        }
    }
    return error_set(error, ERROR_INVALID, "\"%s\" is not a GL back end: use auto, osmesa, egl or egl-gpu",
                     name);
}

static void read_facts(GlFacts *facts) {
    snprintf(facts->vendor, sizeof facts->vendor, "%s", (const char *)gl.GetString(GL_VENDOR));
    snprintf(facts->renderer, sizeof facts->renderer, "%s", (const char *)gl.GetString(GL_RENDERER));
    snprintf(facts->version, sizeof facts->version, "%s", (const char *)gl.GetString(GL_VERSION));
    snprintf(facts->glsl_version, sizeof facts->glsl_version, "%s",
             (const char *)gl.GetString(GL_SHADING_LANGUAGE_VERSION));
    gl.GetIntegerv(GL_MAX_TEXTURE_SIZE, &facts->max_texture_size);
    gl.GetIntegerv(GL_MAX_RENDERBUFFER_SIZE, &facts->max_renderbuffer_size);
    gl.GetIntegerv(GL_MAX_DRAW_BUFFERS, &facts->max_draw_buffers);
    gl.GetIntegerv(GL_MAX_TEXTURE_IMAGE_UNITS, &facts->max_texture_units);
    gl.GetIntegerv(GL_MAX_VERTEX_ATTRIBS, &facts->max_vertex_attributes);
    gl.GetIntegerv(GL_MAX_SAMPLES, &facts->max_samples);
    gl.GetIntegerv(GL_NUM_EXTENSIONS, &facts->extension_count);
}

static bool require_extension(const GlFacts *facts, const char *name, Error *error) {
    for (int i = 0; i < facts->extension_count; i++) {
        if (text_equal((const char *)gl.GetStringi(GL_EXTENSIONS, (GLuint)i), name)) {
            return true;
        }
    }
    return error_set(error, ERROR_UNAVAILABLE, "%s lacks %s", facts->renderer, name);
}

static GlContext *open_context(GlBackend backend, Error *error) {
    GlContext *context = NEW(GlContext);
    context->facts.backend = backend;
    bool ok = backend == GL_BACKEND_OSMESA ? osmesa_open(context, error)
                                           : egl_open(context, backend == GL_BACKEND_EGL_GPU, error);
    if (ok && gl_load_functions(context->lookup, error)) {
        gl_guard_exit_of_children();
        read_facts(&context->facts);
        if (require_extension(&context->facts, "GL_ARB_clip_control", error)) {
            return context;
        }
    }
    gl_context_destroy(context);
    return NULL;
}

GlContext *gl_context_create(GlBackend backend, Error *error) {
    if (backend != GL_BACKEND_AUTO) {
        return open_context(backend, error);
    }
    Error osmesa_error;
    GlContext *context = open_context(GL_BACKEND_OSMESA, &osmesa_error);
    context = context ? context : open_context(GL_BACKEND_EGL, error);
    if (!context) {
        error_prefix(error, "%s; EGL would do instead, but", osmesa_error.message);
    }
    return context;
}

void gl_context_destroy(GlContext *context) {
    if (context && context->close) {
        context->close(context);
    }
    free(context);
}

const GlFacts *gl_context_facts(const GlContext *context) {
    return &context->facts;
}

void gl_fit_threads_to_quota(void) {
    int count = cpu_count();
    // With one CPU, the thread that draws is best left to fill the pixels too.
    char *text = text_format("%d", count > 1 ? count : 0);
    setenv("LP_NUM_THREADS", text, false);
    free(text);
}
