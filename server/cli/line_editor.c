#include "server/cli/line_editor.h"

#include <dlfcn.h>
#include <locale.h>
#include <stdio.h>
#include <unistd.h>

typedef char *Completer(const char *start, int attempt);

// libedit's readline interface is global, and its callback takes no context.
static char *(*edit_line)(const char *prompt);
static int (*remember_line)(const char *line);
static const TextList *known_words;

static char *complete(const char *start, int attempt) {
    for (size_t i = 0; i < known_words->count; i++) {
        if (text_starts_with(known_words->items[i], start) && attempt-- == 0) {
            return text_copy(known_words->items[i]);
        }
    }
    return NULL;
}

void line_editor_start(const TextList *words) {
    void *library = isatty(STDIN_FILENO) ? dlopen("libedit.so.2", RTLD_NOW) : NULL;
    Completer **completer = library ? (Completer **)dlsym(library, "rl_completion_entry_function") : NULL;
    if (completer) {
        (void)setlocale(LC_CTYPE, "");
        known_words = words;
        *completer = complete;
        *(void **)&edit_line = dlsym(library, "readline");
        *(void **)&remember_line = dlsym(library, "add_history");
    }
}

char *line_editor_read(const char *prompt) {
    char *line = NULL;
    if (edit_line && remember_line) {
        line = edit_line(prompt);
        if (line && line[0]) {
            remember_line(line);
        }
        return line;
    }
    if (isatty(STDIN_FILENO)) {
        fputs(prompt, stderr);
    }
    size_t capacity = 0;
    if (getline(&line, &capacity, stdin) < 0) {
        free(line);
        return NULL;
    }
    line[strcspn(line, "\r\n")] = '\0';
    return line;
}
