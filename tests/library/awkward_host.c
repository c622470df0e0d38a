// A host that does all it can to disturb a guest, and checks that the guest has not disturbed it.
//
//     awkward_host TICKS SCENE...     prints each scene's hash after so many ticks
#include <fenv.h>
#include <inttypes.h>
#include <locale.h>
#include <orrery.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#ifdef __SSE__
#include <xmmintrin.h>
#endif

#define CHECK(condition)                                                                                     \
    if (!(condition)) {                                                                                      \
        fprintf(stderr, "not so: %s (%s)\n", #condition, error.message);                                     \
        exit(1);                                                                                             \
    }

static OrreryError error;

// Every shared library of the process gets these, Bullet's too.
#define WRONG(name, ...)                                                                                     \
    float name(__VA_ARGS__);                                                                                 \
    float name(__VA_ARGS__) {                                                                                \
        return 0.25F + 0 * x;                                                                                \
    }
WRONG(sinf, float x)
WRONG(cosf, float x)
WRONG(tanf, float x)
WRONG(asinf, float x)
WRONG(acosf, float x)
WRONG(atanf, float x)
WRONG(expf, float x)
WRONG(logf, float x)
WRONG(atan2f, float x, __attribute__((unused)) float y)
WRONG(powf, float x, __attribute__((unused)) float y)

void sincosf(float x, float *sine, float *cosine);
void sincosf(float x, float *sine, float *cosine) {
    *sine = *cosine = sinf(x);
}

// Orrery has functions of these names too.
void world_step(void);
void world_step(void) {
    abort();
}

void log_write(void);
void log_write(void) {
    abort();
}

typedef struct Settings {
    void (*handlers[32])(int);
    sigset_t blocked;
    struct rlimit files;
    int rounding, traps;
    unsigned vector_mode;
    char number[8];
} Settings;

static void read_settings(Settings *settings) {
    memset(settings, 0, sizeof *settings);
    for (int number = 1; number < 32; number++) {
        struct sigaction action;
        sigaction(number, NULL, &action);
        settings->handlers[number] = action.sa_handler;
    }
    sigprocmask(SIG_BLOCK, NULL, &settings->blocked);
    getrlimit(RLIMIT_NOFILE, &settings->files);
    settings->rounding = fegetround();
    settings->traps = fegetexcept();
#ifdef __SSE__
    settings->vector_mode = _mm_getcsr() & ~(unsigned)_MM_EXCEPT_MASK;
#endif
    snprintf(settings->number, sizeof settings->number, "%.1f", 1.5);
}

static void run_scene(const char *path, uint32_t ticks) {
    OrreryWorldOptions options = {.size = sizeof options, .threads = 2};
    OrreryWorld *world = orrery_world_open(path, &options, &error);
    CHECK(world && orrery_world_serve(world, NULL, &error) && orrery_world_step(world, ticks / 2, &error));
    OrreryWorld *fork = orrery_world_fork(world, ticks / 2 - 1, &error);
    CHECK(fork && orrery_world_step(fork, ticks - ticks / 2 + 1, &error));
    printf("%016" PRIx64 "\n", orrery_world_hash(fork));
    CHECK(orrery_world_applyf(world, &error, "{\"op\": \"gravity\", \"gravity\": [0, 0, %.1f]}", -1.5));
    char *commands = orrery_world_request(world, "GET", "commands", NULL, NULL, &error);
    CHECK(commands && strstr(commands, "-1.5]"));
    orrery_free(commands);
    OrreryImage image;
    CHECK(orrery_world_render(world, "depth", "width=8&height=6&eye=4.5,-4,3", &image, &error));
    orrery_free(image.pixels);
    orrery_world_close(fork);
    orrery_world_close(world);
}

int main(int argc, char **argv) {
    CHECK(setlocale(LC_ALL, ""));
    fesetround(FE_UPWARD);
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
#ifdef __SSE__
    _mm_setcsr(_mm_getcsr() | 0x8040); // flush to zero, and denormals are zero
#endif
    signal(SIGCHLD, SIG_IGN);
    Settings before, after;
    read_settings(&before);
    printf("%s %s\n", before.number, orrery_engine());
    for (int i = 2; i < argc; i++) {
        run_scene(argv[i], (uint32_t)strtoul(argv[1], NULL, 10));
    }
    read_settings(&after);
    CHECK(memcmp((const char *)&before, (const char *)&after, sizeof before) == 0);
    return 0;
}
