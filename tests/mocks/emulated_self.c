// Preloaded under qemu-user, this lets a program start itself again, which otherwise needs the kernel to know
// the emulator. It starts $ORRERY_SELF, a script that runs the program in the emulator, in its place.
#include <spawn.h>
#include <stdlib.h>
#include <string.h>

// That script's shell is the host's, and could not load this.
__attribute__((constructor)) static void leave_children_alone(void) {
    unsetenv("LD_PRELOAD");
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int posix_spawnp(pid_t *child, const char *file, const posix_spawn_file_actions_t *actions,
                 const posix_spawnattr_t *attributes, char *const arguments[], char *const environment[]) {
    const char *self = getenv("ORRERY_SELF");
    const char *path = self && strcmp(file, "/proc/self/exe") == 0 ? self : file;
    return posix_spawn(child, path, actions, attributes, arguments, environment);
}
