// One program for all targets. $ORRERY_FUZZ names the target, and its seeds are written into the folder that
// is the last argument. With no target it lists them.
#include <stdio.h>

#include "base/file.h"
#include "tests/fuzz/mutate.h"

// NOLINTBEGIN(readability-identifier-naming,readability-non-const-parameter): libFuzzer's interface
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t most_size);

static const FuzzTarget *target;
static Seeds seeds;

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    const char *name = getenv("ORRERY_FUZZ");
    for (size_t i = 0; (target = fuzz_target_at(i)) && !(name && text_equal(target->name, name)); i++) {
        if (!name) {
            puts(target->name);
        }
    }
    if (!target) {
        if (name) {
            fprintf(stderr, "there is no target called %s\n", name);
        }
        exit(name ? EXIT_FAILURE : EXIT_SUCCESS);
    }
    fuzz_set_up(0.5);
    seeds = fuzz_seeds(target);
    mutate_learn(&seeds, target->form);
    const char *corpus = (*argv)[*argc - 1];
    for (size_t i = 0; file_is_folder(corpus) && i < seeds.count; i++) {
        char *path = text_format("%s/seed-%zu", corpus, i);
        ASSERT(file_write_atomic(path, buffer_text(&seeds.items[i]), seeds.items[i].size, NULL));
        free(path);
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    fuzz_run(target, bytes, size);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most_size, unsigned seed) {
    Random random = random_stream(seed, "mutate");
    Buffer input = {0};
    buffer_append(&input, bytes, size);
    if (mutate(&input, target->form, &random) && input.size <= most_size) {
        size = input.size;
        memcpy(bytes, input.data, size);
    } else {
        size = LLVMFuzzerMutate(bytes, size, most_size);
    }
    buffer_free(&input);
    return size;
}
// NOLINTEND(readability-identifier-naming,readability-non-const-parameter)
