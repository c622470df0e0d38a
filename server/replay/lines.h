// Prints results that hold users' text.
#pragma once

#include "base/text.h"

// Writes each line to standard output after `indent`, with control characters escaped.
void lines_print(const TextList *lines, const char *indent);
