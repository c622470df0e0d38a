#include "server/api/batch_request.h"

#include "server/app/reloader.h"
#include "server/app/world_loading.h"

static void free_what_was_read(const void *thing) {
    BatchRequest *read = (BatchRequest *)thing;
    batch_release(read->batch);
    text_list_free(&read->warnings);
}

static void check_stage(HttpRequest *request, void *context) {
    const BatchRequest *read = context;
    Error error;
    if (app_check_shaders(read->app, read->world, read->batch, &error)) {
        read->handler(request, read);
    } else {
        http_reply_error(request, &error);
    }
}

static void read_batch(HttpRequest *request, void *context) {
    BatchRequest *read = context;
    AssetLoader loader = {.library = hosted_world_library(read->world),
                          .files = roots_source(read->app->roots),
                          .warnings = &read->warnings};
    Error error;
    read->batch = batch_read(read->document, read->commands, &loader, &error);
    asset_loader_finish(&loader);
    if (!read->batch) {
        http_reply_error(request, &error);
        return;
    }
    log_world_warnings(read->world, &read->warnings);
    reloader_watch_batch(read->app->reloader, read->world, read->batch);
    if (batch_changes_stage(read->batch)) {
        route_defer(request, read->app, check_stage, read);
    } else {
        read->handler(request, read);
    }
}

void route_read_batch(HttpRequest *request, BatchRequest given) {
    BatchRequest *read = arena_allocate(http_arena(request), 1, sizeof *read);
    *read = given;
    arena_defer(http_arena(request), free_what_was_read, read);
    if (batch_source_is_heavy(read->commands)) {
        route_defer(request, read->app, read_batch, read);
    } else {
        read_batch(request, read);
    }
}
