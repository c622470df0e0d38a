#include "render_offscreen/gl/functions.h"

#include <string.h>

#include "base/memory.h"
#include "base/memory_reserve.h"

_Thread_local GlFunctions gl;

static _Thread_local bool is_short_of_memory;

bool gl_load_functions(GlLookup *lookup, Error *error) {
    static const struct {
        const char *name;
        size_t offset;
    } entries[] = {
#define GL_ENTRY(upper, name) {"gl" #name, offsetof(GlFunctions, name)},
        GL_FUNCTIONS(GL_ENTRY)
#undef GL_ENTRY
    };
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        GlFunction function = lookup(entries[i].name);
        if (!function) {
            return error_set(error, ERROR_UNAVAILABLE, "this OpenGL lacks %s", entries[i].name);
        }
        memcpy((char *)&gl + entries[i].offset, &function, sizeof function);
    }
    return true;
}

void gl_note_shortage(void) {
    is_short_of_memory = true;
}

bool gl_has_room(size_t bytes) {
    is_short_of_memory = is_short_of_memory || !memory_check_large(bytes, NULL);
    return !is_short_of_memory;
}

bool gl_check(Error *error) {
    GLenum code = is_short_of_memory ? GL_OUT_OF_MEMORY : gl.GetError();
    is_short_of_memory = false;
    if (code == GL_NO_ERROR) {
        return true;
    }
    // Mesa keeps only the first error, but other drivers may keep several.
    while (gl.GetError() != GL_NO_ERROR) {
    }
    if (code == GL_OUT_OF_MEMORY) {
        return error_set(error, ERROR_MEMORY, "out of memory for this frame");
    }
    return error_set(error, ERROR_SYSTEM, "OpenGL failed with error 0x%04x", code);
}
