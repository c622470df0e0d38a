// From the commands in a request to a batch that is ready for a world.
#pragma once

#include "server/api/route_support.h"

typedef struct BatchRequest BatchRequest;

// It may run on the HTTP thread, and replies as any handler does.
typedef void BatchHandler(HttpRequest *request, const BatchRequest *read);

// It lives in the request's arena, as does all that it is given and all that is read into it.
struct BatchRequest {
    App *app;
    HostedWorld *world;
    const JsonDocument *document; // in which `commands` lies, or NULL
    json_t *commands;
    BatchHandler *handler;
    void *context;

    const CommandBatch *batch;
    TextList warnings;
};

// Loads files, which must lie in the app's roots, and compiles shaders, on a worker if there are any.
// If the batch is bad, it replies with the error and never calls the handler.
void route_read_batch(HttpRequest *request, BatchRequest given);
