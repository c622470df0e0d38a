// Turns a reply into a libmicrohttpd response, with the headers that every reply has. Private to this folder.
#pragma once

#include <microhttpd.h>

#include "http/exchange.h"

// The reply must outlive the connection's request. If it is a stream, `read_stream(context, ...)` supplies
// it.
enum MHD_Result response_queue(struct MHD_Connection *connection, Reply *reply, bool is_head,
                               MHD_ContentReaderCallback read_stream, void *context);
// Refuses a request without touching it, for when a handler may still hold it, and closes the connection.
enum MHD_Result response_queue_refusal(struct MHD_Connection *connection, int status, const char *detail);
