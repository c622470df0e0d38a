#include "http/router.h"

#include <pthread.h>
#include <string.h>

#include "base/forking.h"
#include "base/text.h"
#include "http/exchange.h"
#include "http/url.h"

enum {
    MAX_PATH_VALUES = 8
};

// Where a "{name}" of a pattern matched. Both texts are unterminated.
typedef struct PathMatch {
    const char *name, *value;
    size_t name_size, value_size;
} PathMatch;

typedef struct PathMatches {
    PathMatch items[MAX_PATH_VALUES];
    size_t count;
} PathMatches;

void http_router_add(HttpRouter *router, const char *group, const HttpRoute *routes, void *context) {
    for (const HttpRoute *route = routes; route->pattern; route++) {
        http_router_add_one(router, group, route, context);
    }
}

// Routes are added seldom, so one lock serves every router.
FORK_SAFE_MUTEX(adding_lock)

// Call with the lock held.
static void publish(HttpRouter *router, const char *group, const HttpRoute *route, void *context) {
    ASSERT(router->count < HTTP_MAX_ROUTES);
    char last = route->pattern[strlen(route->pattern) - 1];
    router->items[router->count] = (HttpRouterEntry){route, group, context, last == '}' ? '\0' : last};
    router->count++;
}

void http_router_add_one(HttpRouter *router, const char *group, const HttpRoute *route, void *context) {
    pthread_mutex_lock(&adding_lock);
    publish(router, group, route, context);
    pthread_mutex_unlock(&adding_lock);
}

void http_router_free(HttpRouter *router) {
    router->count = 0;
    arena_free(&router->copies);
}

const char *http_method_name(HttpMethod method) {
    static const char *const names[] = {
        [HTTP_GET] = "GET", [HTTP_POST] = "POST", [HTTP_PUT] = "PUT", [HTTP_DELETE] = "DELETE"};
    return names[method];
}

// Matching comes before decoding, so that an encoded slash stays inside its segment.
static bool pattern_matches(const char *pattern, const char *path, PathMatches *matches) {
    while (*pattern) {
        if (*pattern != '{') {
            // "/files/{path...}" also matches "/files".
            bool only_rest_is_left = !*path && text_ends_with(pattern, "...}") && !strchr(pattern + 1, '/');
            if (*pattern != *path && !(only_rest_is_left && *pattern == '/')) {
                return false;
            }
            pattern++;
            path += !only_rest_is_left;
            continue;
        }
        ASSERT(matches->count < MAX_PATH_VALUES);
        PathMatch *match = &matches->items[matches->count++];
        *match = (PathMatch){.name = pattern + 1, .name_size = strcspn(pattern + 1, ".}"), .value = path};
        if (match->name[match->name_size] == '.') {
            match->value_size = strlen(path);
            return true;
        }
        pattern = match->name + match->name_size + 1;
        size_t ending_size = strcspn(pattern, "/");
        size_t segment_size = strcspn(path, "/");
        if (segment_size <= ending_size) {
            return false;
        }
        match->value_size = segment_size - ending_size;
        path += match->value_size;
    }
    return *path == '\0';
}

static bool check_room_for(const HttpRouter *router, const HttpRoute *route, Error *error) {
    for (size_t i = 0; i < router->count; i++) {
        const HttpRoute *earlier = router->items[i].route;
        if (earlier->method == route->method &&
            pattern_matches(earlier->pattern, route->pattern, &(PathMatches){0})) {
            return error_set(error, ERROR_CONFLICT, "the path \"%s\" is taken by the route %s",
                             route->pattern, earlier->pattern);
        }
    }
    return router->count < HTTP_MAX_ROUTES ||
           error_set(error, ERROR_LIMIT, "a server has at most %d routes and pages", HTTP_MAX_ROUTES);
}

static const HttpRoute *copy_route(Arena *arena, const HttpRoute *route) {
    HttpRoute *copy = arena_allocate(arena, 1, sizeof *copy);
    *copy = *route;
    copy->pattern = arena_copy_text(arena, route->pattern);
    copy->summary = arena_copy_optional(arena, route->summary);
    copy->page_title = arena_copy_optional(arena, route->page_title);
    return copy;
}

bool http_router_add_copy(HttpRouter *router, const char *group, const HttpRoute *route, const void *context,
                          size_t context_size, Error *error) {
    pthread_mutex_lock(&adding_lock);
    bool has_room = check_room_for(router, route, error);
    if (has_room) {
        void *own_context = memcpy(arena_allocate(&router->copies, 1, context_size), context, context_size);
        publish(router, group, copy_route(&router->copies, route), own_context);
    }
    pthread_mutex_unlock(&adding_lock);
    return has_room;
}

static char *copy_part(Arena *arena, const char *text, size_t size) {
    return memcpy(arena_allocate(arena, size + 1, 1), text, size);
}

static void keep_matches(HttpRequest *request, const PathMatches *matches) {
    for (size_t i = 0; i < matches->count; i++) {
        const PathMatch *match = &matches->items[i];
        char *name = copy_part(&request->arena, match->name, match->name_size);
        char *value = copy_part(&request->arena, match->value, match->value_size);
        request->is_malformed |= !url_decode(value, false);
        ARRAY_PUSH(&request->path_values, (NamedText){name, value});
    }
}

void router_match(HttpRequest *request, Buffer *allowed) {
    const HttpRouter *router = request->site.router;
    const char *method = text_equal(request->method, "HEAD") ? "GET" : request->method;
    size_t length = strlen(request->path);
    for (size_t i = 0; length > 0 && i < router->count; i++) {
        // Patterns share long beginnings, so their ends tell them apart sooner.
        char last = router->items[i].last_character;
        if (last && last != request->path[length - 1]) {
            continue;
        }
        const HttpRoute *route = router->items[i].route;
        PathMatches matches;
        matches.count = 0;
        if (!pattern_matches(route->pattern, request->path, &matches)) {
            continue;
        }
        const char *name = http_method_name(route->method);
        if (text_equal(method, name)) {
            request->entry = &router->items[i];
            keep_matches(request, &matches);
            return;
        }
        if (!strstr(buffer_text(allowed), name)) {
            buffer_printf(allowed, "%s%s%s", allowed->size ? ", " : "", name,
                          route->method == HTTP_GET ? ", HEAD" : "");
        }
    }
}
