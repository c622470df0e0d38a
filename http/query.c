// Reads and checks query parameters.
#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "http/exchange.h"

const char *http_query(const HttpRequest *request, const char *name) {
    return named_text_find(&request->query, name, strcmp);
}

bool http_query_at(const HttpRequest *request, size_t index, const char **name, const char **value) {
    if (index >= request->query.count) {
        return false;
    }
    *name = request->query.items[index].name;
    *value = request->query.items[index].value;
    return true;
}

bool http_query_int(const HttpRequest *request, const char *name, int64_t low, int64_t high, int64_t *value,
                    Error *error) {
    const char *text = http_query(request, name);
    if (!text) {
        return true;
    }
    int64_t number;
    if (!text_to_int(text, &number)) {
        return error_set(error, ERROR_INVALID, "parameter \"%s\" must be a whole number, not \"%s\"", name,
                         text);
    }
    if (number < low || number > high) {
        return error_set(error, ERROR_INVALID, "parameter \"%s\" must be at %s %" PRId64 ", not %s", name,
                         number < low ? "least" : "most", CLAMP(number, low, high), text);
    }
    *value = number;
    return true;
}

bool http_query_double(const HttpRequest *request, const char *name, double low, double high, double *value,
                       Error *error) {
    const char *text = http_query(request, name);
    if (!text) {
        return true;
    }
    double number;
    if (!text_to_double(text, &number)) {
        return error_set(error, ERROR_INVALID, "parameter \"%s\" must be a number, not \"%s\"", name, text);
    }
    if (number < low || number > high) {
        return error_set(error, ERROR_INVALID, "parameter \"%s\" must be at %s %g, not %s", name,
                         number < low ? "least" : "most", CLAMP(number, low, high), text);
    }
    *value = number;
    return true;
}

bool http_query_bool(const HttpRequest *request, const char *name, bool *value, Error *error) {
    static const char *const choices[] = {"0", "1", "false", "true", NULL};
    int choice = -1;
    if (!http_query_choice(request, name, choices, &choice, error)) {
        return false;
    }
    if (choice >= 0) {
        *value = choice % 2 == 1;
    }
    return true;
}

bool http_query_choice(const HttpRequest *request, const char *name, const char *const *choices, int *value,
                       Error *error) {
    const char *text = http_query(request, name);
    if (!text) {
        return true;
    }
    for (int i = 0; choices[i]; i++) {
        if (text_equal(text, choices[i])) {
            *value = i;
            return true;
        }
    }
    Buffer list = {0};
    for (int i = 0; choices[i]; i++) {
        buffer_printf(&list, "%s%s", i ? ", " : "", choices[i]);
    }
    error_set(error, ERROR_INVALID, "parameter \"%s\" must be one of %s, not \"%s\"", name,
              buffer_text(&list), text);
    buffer_free(&list);
    return false;
}

static bool check_is_known(const HttpRoute *route, const char *name, Error *error) {
    if (!route->parameters || !route->parameters[0].name) {
        return error_set(error, ERROR_INVALID, "unknown parameter \"%s\"; this route takes none", name);
    }
    for (const HttpParameter *known = route->parameters; known->name; known++) {
        if (text_equal(name, known->name)) {
            return true;
        }
    }
    Suggestion nearest = {.word = name};
    for (const HttpParameter *known = route->parameters; known->name; known++) {
        suggestion_offer(&nearest, known->name);
    }
    return error_set(error, ERROR_INVALID, "unknown parameter \"%s\"; the nearest is \"%s\"", name,
                     nearest.best);
}

bool query_check(const HttpRequest *request, Error *error) {
    const HttpRoute *route = request->entry->route;
    if (route->page_title) {
        return true;
    }
    for (size_t i = 0; i < request->query.count; i++) {
        const NamedText *parameter = &request->query.items[i];
        if (!check_is_known(route, parameter->name, error)) {
            return false;
        }
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (text_equal(request->query.items[earlier].name, parameter->name)) {
                return error_set(error, ERROR_INVALID, "parameter \"%s\" is given twice", parameter->name);
            }
        }
    }
    return true;
}
