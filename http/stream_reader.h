// The HTTP thread's end of a stream. Private to this folder.
#pragma once

#include <sys/types.h>

#include "http/stream.h"

enum {
    STREAM_ENDED = -1
};

// Returns the count of bytes, or STREAM_ENDED. After a 0, the next message posts the request to the mailbox.
ssize_t stream_read(HttpStream *stream, char *out, size_t capacity);
// Sends a comment on an event stream.
void stream_send_heartbeat(HttpStream *stream);
// Tells the stream's owner that it has closed.
void stream_report_closed(HttpStream *stream);
void stream_destroy(HttpStream *stream);
