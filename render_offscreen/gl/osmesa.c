#include <dlfcn.h>

#include "render_offscreen/gl/backend.h"

// From OSMesa's ABI. Its header is gone from newer systems, where this file must still compile.
enum {
    OSMESA_FORMAT = 0x22,
    OSMESA_DEPTH_BITS = 0x30,
    OSMESA_PROFILE = 0x33,
    OSMESA_CORE_PROFILE = 0x34,
    OSMESA_CONTEXT_MAJOR_VERSION = 0x36,
    OSMESA_CONTEXT_MINOR_VERSION = 0x37,
};

typedef void *CreateContext(const int *attributes, void *shared);
typedef GLboolean MakeCurrent(void *context, void *buffer, GLenum type, GLsizei width, GLsizei height);
typedef void DestroyContext(void *context);

static void close_context(GlContext *context) {
    ((MakeCurrent *)dlsym(context->library, "OSMesaMakeCurrent"))(NULL, NULL, GL_UNSIGNED_BYTE, 0, 0);
    ((DestroyContext *)dlsym(context->library, "OSMesaDestroyContext"))(context->handle);
}

bool osmesa_open(GlContext *context, Error *error) {
    context->library = gl_open_library("libOSMesa.so.8", "libosmesa6", error);
    if (!context->library) {
        return false;
    }
    CreateContext *create = (CreateContext *)dlsym(context->library, "OSMesaCreateContextAttribs");
    MakeCurrent *make_current = (MakeCurrent *)dlsym(context->library, "OSMesaMakeCurrent");
    context->lookup = (GlLookup *)dlsym(context->library, "OSMesaGetProcAddress");
    // clang-format off
    const int attributes[] = {
        OSMESA_FORMAT, GL_RGBA,
        OSMESA_DEPTH_BITS, 0,
        OSMESA_PROFILE, OSMESA_CORE_PROFILE,
        OSMESA_CONTEXT_MAJOR_VERSION, 3,
        OSMESA_CONTEXT_MINOR_VERSION, 3,
        0,
    };
    // clang-format on
    context->handle = create && make_current && context->lookup ? create(attributes, NULL) : NULL;
    if (!context->handle) {
        return error_set(error, ERROR_UNAVAILABLE, "OSMesa gives no OpenGL 3.3 context: install libosmesa6");
    }
    context->close = close_context;
    return make_current(context->handle, context->unused_pixel, GL_UNSIGNED_BYTE, 1, 1) ||
           error_set(error, ERROR_SYSTEM, "OSMesa cannot make its context current");
}
