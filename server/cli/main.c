#include <signal.h>

#include "base/crash.h"
#include "base/version.h"
#include "files/import_process.h"
#include "render_offscreen/gl/context.h"
#include "replay/database.h"
#include "server/cli/cli.h"

int main(int argc, char **argv) {
    import_process_setup(argc, argv);
    crash_install("orrery " ORRERY_VERSION ", compiler " __VERSION__);
    // A closed pipe or a full disk must come back as an error that can be reported.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    database_stop_counting_memory();
    database_use_memory_reserve();
    gl_fit_threads_to_quota();
    return cli_main(argc, argv);
}
