#include "render_offscreen/gl/functions.h"

#include <string.h>

#include "base/memory.h"

_Thread_local GlFunctions gl;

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
