// Runs a request's handler: on a worker if its route is blocking. Private to this folder.
#pragma once

#include "base/work_pool.h"
#include "http/router.h"

WorkPool *workers_start(int most_connections);
// An HttpHandler, whose context is the pool.
void workers_dispatch(HttpRequest *request, void *context);
// The same, to give the body so far to the route's receiver. The request comes back through the mailbox.
void workers_dispatch_piece(HttpRequest *request, void *context);
