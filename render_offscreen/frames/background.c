#include "render_offscreen/frames/background.h"

#include <glob.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

#define TASKS "/proc/self/task/"

// Added to the process's niceness: it leaves about a tenth of a core that a simulation also wants.
enum {
    BACKGROUND_NICENESS = 10
};

// On Linux niceness is a thread's own.
static void lower(id_t thread) {
    setpriority(PRIO_PROCESS, thread, getpriority(PRIO_PROCESS, (id_t)getpid()) + BACKGROUND_NICENESS);
}

void background_enter(void) {
    lower((id_t)gettid());
}

void background_take_rasteriser(void) {
    glob_t found = {0};
    glob(TASKS "*/comm", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        Buffer name = {0};
        file_read(found.gl_pathv[i], 64, &name, NULL);
        // Those that it does not name keep the name of the thread that started them.
        if (text_starts_with(buffer_text(&name), "llvmpipe") || text_equal(buffer_text(&name), "gl\n")) {
            lower((id_t)strtoul(found.gl_pathv[i] + strlen(TASKS), NULL, 10));
        }
        buffer_free(&name);
    }
    globfree(&found);
}
