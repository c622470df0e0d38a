// See cgroups(7), and the kernel's cgroup-v2.rst and sched-bwc.rst.
#include "base/cpu_count.h"

#include <limits.h>
#include <math.h>
#include <sched.h>

#include "base/file.h"
#include "base/text.h"

enum {
    MOST_FILE_BYTES = 1 << 16
};

static void append_file(Buffer *text, const char *folder, const char *name) {
    char *path = text_format("%s/%s", folder, name);
    file_read(path, MOST_FILE_BYTES, text, NULL);
    free(path);
}

// Version 2 has the quota and its period in one file, and version 1 in two. No quota is "max" or -1.
static double quota_of_group(const char *folder) {
    Buffer text = {0};
    append_file(&text, folder, "cpu.max");
    append_file(&text, folder, "cpu.cfs_quota_us");
    append_file(&text, folder, "cpu.cfs_period_us");
    char *rest;
    long long quota = strtoll(buffer_text(&text), &rest, 10);
    long long period = strtoll(rest, NULL, 10);
    buffer_free(&text);
    return quota > 0 && period > 0 ? (double)quota / (double)period : INT_MAX;
}

// The groups above it bind too. In a container, the top one may be the only one that can be seen.
static double quota_along(const char *mounts, const char *mount, const char *group) {
    char *folder = text_format("%s/%s%s/", mounts, mount, group);
    double least = INT_MAX;
    for (char *slash; (slash = strrchr(folder + strlen(mounts) + 1, '/'));) {
        *slash = '\0';
        least = fmin(least, quota_of_group(folder));
    }
    free(folder);
    return least;
}

static bool lists_cpu(const char *controllers) {
    char *list = text_format(",%s,", controllers);
    bool is_listed = strstr(list, ",cpu,") != NULL;
    free(list);
    return is_listed;
}

int cpu_quota(const char *groups_file, const char *mounts) {
    Buffer groups = {0};
    file_read(groups_file, MOST_FILE_BYTES, &groups, NULL);
    double least = INT_MAX;
    // Each line is ID:CONTROLLERS:GROUP, with no controllers for version 2.
    for (char *rest = groups.data, *group; (group = strsep(&rest, "\n"));) {
        strsep(&group, ":");
        const char *controllers = strsep(&group, ":");
        if (group && (!*controllers || lists_cpu(controllers))) {
            least = fmin(least, quota_along(mounts, controllers, group));
        }
    }
    buffer_free(&groups);
    return (int)ceil(least);
}

int cpu_count(void) {
    cpu_set_t allowed;
    int count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? MAX(CPU_COUNT(&allowed), 1) : 1;
    int quota = cpu_quota("/proc/self/cgroup", "/sys/fs/cgroup");
    return MIN(count, quota);
}
