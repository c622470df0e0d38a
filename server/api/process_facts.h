// What Linux says of this process.
#pragma once

// Sets the process_* metrics: memory, CPU time, descriptors and threads.
void process_measure(double started_unix_seconds);

typedef struct ThreadFacts {
    int id;
    const char *name;
    double cpu_seconds;
} ThreadFacts;

typedef void ThreadVisit(const ThreadFacts *thread, void *context);
void process_visit_threads(ThreadVisit *visit, void *context);
