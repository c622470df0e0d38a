#pragma once

// The CPUs that this process may use: those that it is allowed on, or as many as its control group's quota of
// CPU time comes to, if that is fewer. A container's `--cpus` is such a quota.
int cpu_count(void);

// That quota, rounded up, or INT_MAX. `groups_file` is as /proc/self/cgroup, and `mounts` as /sys/fs/cgroup.
int cpu_quota(const char *groups_file, const char *mounts);
