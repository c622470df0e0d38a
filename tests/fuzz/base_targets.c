// What base/ reads: the CPU quota of a control group, and base64.
#include <stdio.h>

#include "base/base64.h"
#include "base/cpu_count.h"
#include "base/file.h"
#include "base/path.h"
#include "base/scratch_folder.h"
#include "tests/fuzz/fuzz.h"

#define VERSION_1_MOUNT "cpu,cpuacct"

static ScratchFolder mounts;

static void remove_mounts(void) {
    scratch_folder_remove(&mounts);
}

static void make_mounts(void) {
    ASSERT(scratch_folder_create(&mounts, "orrery-fuzz-groups", NULL) && atexit(remove_mounts) == 0);
    char *folder = path_join(mounts.path, VERSION_1_MOUNT);
    ASSERT(file_make_folders(folder, NULL));
    free(folder);
}

static void write_control_file(const char *name, const char *text, size_t size) {
    char *path = path_join(mounts.path, name);
    FILE *file = fopen(path, "we");
    ASSERT(file && fwrite(text, 1, size, file) == size && fclose(file) == 0);
    free(path);
}

// The input has a line for each file of quotas, and then the list of the process's groups.
static void run_cpu_quota(const Buffer *input) {
    static const char *const names[] = {"cpu.max", VERSION_1_MOUNT "/cpu.cfs_quota_us",
                                        VERSION_1_MOUNT "/cpu.cfs_period_us"};
    if (!mounts.path) {
        make_mounts();
    }
    size_t at = 0;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        size_t size = MIN(strcspn(input->data + at, "\n") + 1, input->size - at);
        write_control_file(names[i], input->data + at, size);
        at += size;
    }
    write_control_file("groups", input->data + at, input->size - at);
    char *groups = path_join(mounts.path, "groups");
    ASSERT(cpu_quota(groups, mounts.path) >= 1);
    free(groups);
}

// The input is read as base64, and as bytes that must come through an encoding unchanged.
static void run_base64(const Buffer *input) {
    Buffer decoded = {0}, encoded = {0};
    base64_decode(input->data, &decoded);
    buffer_truncate(&decoded, 0);
    base64_encode(input->data, input->size, &encoded);
    ASSERT(base64_decode(buffer_text(&encoded), &decoded) && decoded.size == input->size &&
           memcmp(buffer_text(&decoded), input->data, input->size) == 0);
    buffer_free(&decoded);
    buffer_free(&encoded);
}

static void make_base64(Seeds *seeds) {
    static const char *const texts[] = {"", "Zm9v", "Zm8=", "+/9vYg==", "Z===", "Zg=a?"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        seeds_add(seeds, texts[i], strlen(texts[i]));
    }
}

const FuzzTarget base_targets[] = {
    {"cpu_quota", run_cpu_quota, INPUT_TEXT},
    {"base64", run_base64, INPUT_TEXT, .make_seeds = make_base64},
    {0},
};
