#include "server/replay/lines.h"

#include <stdio.h>

#include "server/cli/cli.h"

void lines_print(const TextList *lines, const char *indent) {
    cli_progress_end();
    for (size_t i = 0; i < lines->count; i++) {
        char *printable = text_printable(lines->items[i], false);
        printf("%s%s\n", indent, printable);
        free(printable);
    }
    fflush(stdout);
}
