#include "server/api/process_facts.h"

#include <dirent.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/file.h"
#include "base/metrics.h"
#include "base/text.h"

#define GAUGE(metric_name, text)                                                                             \
    { .name = (metric_name), .help = (text), .kind = METRIC_GAUGE }

enum {
    PROC_FILE_LIMIT = 4096
};

// Visits the entries of a folder of /proc, and returns their count. `visit` may be NULL.
static int visit_numbered(const char *path, void (*visit)(int number, void *context), void *context) {
    DIR *folder = opendir(path);
    if (!folder) {
        return 0;
    }
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        int64_t number;
        if (!text_to_int(entry->d_name, &number)) {
            continue;
        }
        count++;
        if (visit) {
            visit((int)number, context);
        }
    }
    closedir(folder);
    return count;
}

static double resident_bytes(void) {
    Buffer text = {0};
    file_read("/proc/self/statm", PROC_FILE_LIMIT, &text, NULL);
    const char *second = strchr(buffer_text(&text), ' ');
    double pages = second ? strtod(second, NULL) : 0;
    buffer_free(&text);
    return pages * (double)sysconf(_SC_PAGESIZE);
}

void process_measure(double started_unix_seconds) {
    static Metric started = GAUGE("process_start_time_seconds", "When the server started, since 1970");
    static Metric resident = GAUGE("process_resident_memory_bytes", "Resident memory");
    static Metric heap = GAUGE("process_heap_bytes", "Memory allocated and not freed");
    static Metric descriptors = GAUGE("process_open_fds", "Open file descriptors");
    static Metric threads = GAUGE("process_threads", "Threads");
    static Metric cpu = {.name = "process_cpu_seconds_total", .help = "CPU time, user and system"};

    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    metric_set(&cpu, (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                         (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6);
    struct mallinfo2 allocator = mallinfo2();
    metric_set(&heap, (double)(allocator.uordblks + allocator.hblkhd));
    metric_set(&started, started_unix_seconds);
    metric_set(&resident, resident_bytes());
    metric_set(&descriptors, visit_numbered("/proc/self/fd", NULL, NULL));
    metric_set(&threads, visit_numbered("/proc/self/task", NULL, NULL));
}

// Appends the first line of a file about one of our threads.
static void read_thread_fact(int thread, const char *file, Buffer *text) {
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/%s", thread, file);
    file_read(path, PROC_FILE_LIMIT, text, NULL);
    buffer_truncate(text, strcspn(buffer_text(text), "\n"));
}

typedef struct ThreadVisitor {
    ThreadVisit *visit;
    void *context;
} ThreadVisitor;

static void visit_thread(int id, void *context) {
    const ThreadVisitor *visitor = context;
    Buffer name = {0};
    Buffer schedule = {0};
    read_thread_fact(id, "comm", &name);
    read_thread_fact(id, "schedstat", &schedule);
    ThreadFacts thread = {id, buffer_text(&name), strtod(buffer_text(&schedule), NULL) * 1e-9};
    visitor->visit(&thread, visitor->context);
    buffer_free(&name);
    buffer_free(&schedule);
}

void process_visit_threads(ThreadVisit *visit, void *context) {
    visit_numbered("/proc/self/task", visit_thread, &(ThreadVisitor){visit, context});
}
