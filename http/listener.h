// Opens the listening socket. Private to this folder.
#pragma once

#include "base/buffer.h"

// Returns the descriptor and appends the server's URL, or returns -1.
int listener_open(const char *bind_address, int port, Buffer *url, Error *error);
