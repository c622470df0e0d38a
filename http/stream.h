// Replies that go on: server-sent events, and multipart/x-mixed-replace for video.
//
// Sending never waits. A slow client gets the latest message of each name and misses those in between.
// Heartbeats keep idle event streams open through proxies.
#pragma once

#include "base/shared_bytes.h"
#include "http/request.h"

typedef struct HttpStream HttpStream;

typedef enum HttpStreamKind {
    HTTP_STREAM_EVENTS,
    HTTP_STREAM_PARTS
} HttpStreamKind;

// Called exactly once, on the HTTP thread, with no lock held: when the client has gone, the stream has
// ended or the server is stopping. The stream is freed when it returns, so take it off your list here, under
// the lock that your senders hold.
typedef void HttpStreamClosed(HttpStream *stream, void *context);

// Counts as the request's reply. Call it in the handler itself, of a route that is not `blocking`, or in one
// for http_continue, so that `closed` cannot run before the handler has returned.
HttpStream *http_reply_stream(HttpRequest *request, HttpStreamKind kind, HttpStreamClosed *closed,
                              void *context);

// The rest may be called from any thread. They retain `data`.

// `name` is a string constant, or NULL for the default "message". `data` is one line, such as compact JSON.
void http_stream_send_event(HttpStream *stream, const char *name, const SharedBytes *data);
// `headers` are whole lines, such as "Content-Type: image/jpeg\r\n". Content-Length is added.
void http_stream_send_part(HttpStream *stream, const char *headers, const SharedBytes *data);
// Whether a message is still waiting its turn, so that making another would be wasted work.
bool http_stream_is_behind(HttpStream *stream);
// Closes the stream once what is waiting has been sent.
void http_stream_end(HttpStream *stream);
