// Files compiled into the program: everything under server/web and render_offscreen/shaders, the test
// report's style sheet, and the others that scripts/make/embedded.mk lists.
#pragma once

#include <stddef.h>

typedef struct EmbeddedFile {
    const char *path; // from the top of the source tree, such as "server/web/style.css"
    const char *text; // followed by a NUL
    size_t size;
} EmbeddedFile;

// Ends with an entry whose path is NULL.
extern const EmbeddedFile embedded_files[];

// Returns NULL if there is no such file.
const EmbeddedFile *embedded_find(const char *path);
