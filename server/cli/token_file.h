// The --token-file of `serve` and `console`.
#pragma once

#include "base/error.h"

// The file's text, in whatever encoding it was saved, without the space around it. The caller frees it.
char *token_file_read(const char *path, Error *error);
