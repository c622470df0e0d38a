// The threads that run the handlers of blocking routes. Private to this folder.
#pragma once

#include "http/router.h"

typedef struct Workers Workers;

Workers *workers_start(void);
// An HttpHandler, whose context is the workers: runs the request's own handler, here or on a worker.
void workers_dispatch(HttpRequest *request, void *context);
// Waits for the handlers that are running.
void workers_stop(Workers *workers);
