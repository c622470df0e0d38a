#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <dlfcn.h>
#include <string.h>

#include "render_offscreen/gl/backend.h"

enum {
    MAX_DEVICES = 32
};

#define EGL_PACKAGES "libegl1, libegl-mesa0 and libgl1-mesa-dri"
#define EGL_CORE(upper, name) ((PFNEGL##upper##PROC)dlsym(context->library, "egl" #name))
#define EGL_EXTENSION(upper, name) ((PFNEGL##upper##PROC)context->lookup("egl" #name))

// The surfaceless platform would take a GPU if there were one. Naming the device leaves nothing to chance.
static EGLDisplay open_display(const GlContext *context, bool use_gpu) {
    PFNEGLQUERYDEVICESEXTPROC query_devices = EGL_EXTENSION(QUERYDEVICESEXT, QueryDevicesEXT);
    PFNEGLQUERYDEVICESTRINGEXTPROC query_string = EGL_EXTENSION(QUERYDEVICESTRINGEXT, QueryDeviceStringEXT);
    PFNEGLGETPLATFORMDISPLAYEXTPROC get_display = EGL_EXTENSION(GETPLATFORMDISPLAYEXT, GetPlatformDisplayEXT);
    EGLDeviceEXT devices[MAX_DEVICES];
    EGLint count = 0;
    if (!query_devices || !query_string || !get_display || !query_devices(MAX_DEVICES, devices, &count)) {
        return EGL_NO_DISPLAY;
    }
    for (EGLint i = 0; i < count; i++) {
        const char *extensions = query_string(devices[i], EGL_EXTENSIONS);
        bool is_software = extensions && strstr(extensions, "EGL_MESA_device_software");
        if (is_software == use_gpu) {
            continue;
        }
        EGLDisplay display = get_display(EGL_PLATFORM_DEVICE_EXT, devices[i], NULL);
        if (display != EGL_NO_DISPLAY && EGL_CORE(INITIALIZE, Initialize)(display, NULL, NULL)) {
            return display;
        }
    }
    return EGL_NO_DISPLAY;
}

// The display stays open, since every context of the process shares it.
static void close_context(GlContext *context) {
    EGL_CORE(MAKECURRENT, MakeCurrent)(context->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    EGL_CORE(DESTROYCONTEXT, DestroyContext)(context->display, context->handle);
    EGL_CORE(RELEASETHREAD, ReleaseThread)();
}

bool egl_open(GlContext *context, bool use_gpu, Error *error) {
    context->library = gl_open_library("libEGL.so.1", EGL_PACKAGES, error);
    if (!context->library) {
        return false;
    }
    context->lookup = EGL_CORE(GETPROCADDRESS, GetProcAddress);
    context->display = context->lookup ? open_display(context, use_gpu) : EGL_NO_DISPLAY;
    if (context->display == EGL_NO_DISPLAY) {
        return error_set(error, ERROR_UNAVAILABLE, "%s",
                         use_gpu ? "EGL finds no GPU: install its driver's EGL library, or use --gl egl"
                                 : "EGL finds no software device: install " EGL_PACKAGES);
    }
    // clang-format off
    const EGLint attributes[] = {
        EGL_CONTEXT_MAJOR_VERSION, 3,
        EGL_CONTEXT_MINOR_VERSION, 3,
        EGL_CONTEXT_OPENGL_PROFILE_MASK, EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
        EGL_NONE,
    };
    // clang-format on
    EGL_CORE(BINDAPI, BindAPI)(EGL_OPENGL_API);
    context->handle = EGL_CORE(CREATECONTEXT, CreateContext)(context->display, EGL_NO_CONFIG_KHR,
                                                             EGL_NO_CONTEXT, attributes);
    if (context->handle == EGL_NO_CONTEXT) {
        return error_set(error, ERROR_UNAVAILABLE, "EGL gives no OpenGL 3.3 context: install " EGL_PACKAGES);
    }
    context->close = close_context;
    return EGL_CORE(MAKECURRENT, MakeCurrent)(context->display, EGL_NO_SURFACE, EGL_NO_SURFACE,
                                              context->handle) ||
           error_set(error, ERROR_SYSTEM, "EGL cannot make a context current without a surface");
}
