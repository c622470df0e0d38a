#include "server/cli/token_file.h"

#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"

enum {
    LARGEST_TOKEN_FILE = 4096
};

char *token_file_read(const char *path, Error *error) {
    Buffer bytes = {0};
    if (!file_read(path, LARGEST_TOKEN_FILE, &bytes, error)) {
        buffer_free(&bytes);
        error_prefix(error, "--token-file");
        return NULL;
    }
    Buffer text = {0};
    text_decode_file(buffer_text(&bytes), bytes.size, &text);
    while (text.size > 0 && isspace((unsigned char)text.data[text.size - 1])) {
        buffer_truncate(&text, text.size - 1);
    }
    char *token = text_copy(buffer_text(&text) + strspn(buffer_text(&text), " \t\r\n"));
    buffer_free(&bytes);
    buffer_free(&text);
    return token;
}
