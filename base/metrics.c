#include "base/metrics.h"

#include <pthread.h>
#include <string.h>

#include "base/forking.h"

FORK_SAFE_MUTEX(lock)
static Metric *first;

static void ensure_listed(Metric *metric) {
    if (__atomic_load_n(&metric->listed, __ATOMIC_ACQUIRE)) {
        return;
    }
    pthread_mutex_lock(&lock);
    if (!metric->listed) {
        Metric **link = &first;
        while (*link && strcmp((*link)->name, metric->name) <= 0) {
            link = &(*link)->next;
        }
        metric->next = *link;
        *link = metric;
        __atomic_store_n(&metric->listed, true, __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&lock);
}

double metric_value(const Metric *metric) {
    double value;
    __atomic_load(&metric->value, &value, __ATOMIC_RELAXED);
    return value;
}

void metric_add(Metric *metric, double amount) {
    ensure_listed(metric);
    double before = metric_value(metric);
    double after;
    do {
        after = before + amount;
    } while (!__atomic_compare_exchange(&metric->value, &before, &after, true, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED));
}

void metric_set(Metric *metric, double value) {
    ensure_listed(metric);
    __atomic_store(&metric->value, &value, __ATOMIC_RELAXED);
}

void metrics_visit(void (*visit)(const Metric *metric, void *context), void *context) {
    pthread_mutex_lock(&lock);
    for (const Metric *metric = first; metric; metric = metric->next) {
        visit(metric, context);
    }
    pthread_mutex_unlock(&lock);
}
