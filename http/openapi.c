#include "http/openapi.h"

#include <ctype.h>
#include <string.h>

#include "base/json_schema.h"
#include "base/text.h"
#include "http/reply.h"

#define SCHEMA_PREFIX "#/components/schemas/"

static const char shared_responses[] =
    "{\"problem\":{\"description\":\"What went wrong, as in RFC 9457\",\"content\":{\"" HTTP_PROBLEM "\":{"
    "\"schema\":{\"type\":\"object\",\"properties\":{\"title\":{\"type\":\"string\"},"
    "\"status\":{\"type\":\"integer\"},\"detail\":{\"type\":\"string\"}}}}}}}";

static void write_constant(JsonWriter *json, const char *key, const char *text) {
    jw_raw(json, key, text, strlen(text));
}

static void write_example(JsonWriter *json, const HttpParameter *parameter) {
    if (parameter->type == HTTP_STRING) {
        jw_string(json, "example", parameter->example);
    } else {
        write_constant(json, "example", parameter->example);
    }
}

static void write_parameter(JsonWriter *json, const HttpParameter *parameter, bool is_in_path) {
    static const char *const types[] = {[HTTP_STRING] = "string",
                                        [HTTP_INTEGER] = "integer",
                                        [HTTP_NUMBER] = "number",
                                        [HTTP_BOOLEAN] = "boolean"};
    jw_object(json, NULL);
    jw_string(json, "name", parameter->name);
    jw_string(json, "in", is_in_path ? "path" : "query");
    jw_bool(json, "required", is_in_path);
    if (parameter->help) {
        jw_string(json, "description", parameter->help);
    }
    if (parameter->example) {
        write_example(json, parameter);
    }
    jw_object(json, "schema");
    jw_string(json, "type", types[parameter->type]);
    jw_end(json);
    jw_end(json);
}

static void write_parameters(JsonWriter *json, const HttpRoute *route) {
    jw_array(json, "parameters");
    for (const char *brace = route->pattern; (brace = strchr(brace, '{')); brace++) {
        char *name = text_format("%.*s", (int)strcspn(brace + 1, ".}"), brace + 1);
        write_parameter(json, &(HttpParameter){.name = name}, true);
        free(name);
    }
    for (const HttpParameter *parameter = route->parameters; parameter && parameter->name; parameter++) {
        write_parameter(json, parameter, false);
    }
    jw_end(json);
}

static void write_request_body(JsonWriter *json, const HttpRoute *route) {
    jw_object(json, "requestBody");
    jw_object(json, "content");
    jw_object(json, route->method == HTTP_PUT ? "application/octet-stream" : HTTP_JSON);
    if (route->body) {
        char *reference = text_format(SCHEMA_PREFIX "%s", route->body->name);
        jw_object(json, "schema");
        jw_string(json, "$ref", reference);
        jw_end(json);
        free(reference);
    }
    if (route->example) {
        write_constant(json, "example", route->example);
    }
    jw_end(json);
    jw_end(json);
    jw_end(json);
}

static void write_responses(JsonWriter *json, const HttpRoute *route) {
    const char *usual_type = route->page_title ? "text/html" : HTTP_JSON;
    jw_object(json, "responses");
    jw_object(json, "2XX");
    jw_string(json, "description", "Success");
    jw_object(json, "content");
    write_constant(json, route->content_type ? route->content_type : usual_type, "{}");
    jw_end(json);
    jw_end(json);
    write_constant(json, "default", "{\"$ref\":\"#/components/responses/problem\"}");
    jw_end(json);
}

static void write_operation(JsonWriter *json, const HttpRouterEntry *entry) {
    const HttpRoute *route = entry->route;
    char *method = text_copy(http_method_name(route->method));
    for (char *letter = method; *letter; letter++) {
        *letter = (char)tolower(*letter);
    }
    jw_object(json, method);
    free(method);
    jw_string(json, "summary", route->summary ? route->summary : "");
    jw_array(json, "tags");
    jw_string(json, NULL, entry->group);
    jw_end(json);
    if (route->page_title) {
        jw_string(json, "x-page", route->page_title);
    }
    if (route->changes_nothing) {
        jw_bool(json, "x-changes-nothing", true);
    }
    if (route->needs_no_token) {
        write_constant(json, "security", "[]");
    }
    write_parameters(json, route);
    if (route->method == HTTP_PUT || route->body || route->example) {
        write_request_body(json, route);
    }
    write_responses(json, route);
    jw_end(json);
}

static bool is_first_with_pattern(const HttpRouter *router, size_t index) {
    for (size_t i = 0; i < index; i++) {
        if (text_equal(router->items[i].route->pattern, router->items[index].route->pattern)) {
            return false;
        }
    }
    return true;
}

static void write_path(JsonWriter *json, const HttpRouter *router, const char *pattern) {
    // OpenAPI has no way to say that a parameter may hold slashes.
    const char *dots = strstr(pattern, "...}");
    char *path = dots ? text_format("%.*s}", (int)(dots - pattern), pattern) : text_copy(pattern);
    jw_object(json, path);
    free(path);
    for (size_t i = 0; i < router->count; i++) {
        if (text_equal(router->items[i].route->pattern, pattern)) {
            write_operation(json, &router->items[i]);
        }
    }
    jw_end(json);
}

static void write_components(JsonWriter *json, const HttpRouter *router) {
    ARRAY(const Schema *) bodies = {0};
    for (size_t i = 0; i < router->count; i++) {
        if (router->items[i].route->body) {
            ARRAY_PUSH(&bodies, router->items[i].route->body);
        }
    }
    jw_object(json, "components");
    write_constant(json, "securitySchemes", "{\"token\":{\"type\":\"http\",\"scheme\":\"bearer\"}}");
    write_constant(json, "responses", shared_responses);
    jw_object(json, "schemas");
    json_schema_write_definitions(json, bodies.items, bodies.count, SCHEMA_PREFIX);
    jw_end(json);
    jw_end(json);
    ARRAY_FREE(&bodies);
}

void openapi_write(JsonWriter *json, const HttpRouter *router, const char *title, const char *version) {
    jw_object(json, NULL);
    jw_string(json, "openapi", "3.1.0");
    jw_object(json, "info");
    jw_string(json, "title", title);
    jw_string(json, "version", version);
    jw_end(json);
    write_constant(json, "servers", "[{\"url\":\".\"}]");
    write_constant(json, "security", "[{},{\"token\":[]}]");
    jw_object(json, "paths");
    for (size_t i = 0; i < router->count; i++) {
        if (is_first_with_pattern(router, i)) {
            write_path(json, router, router->items[i].route->pattern);
        }
    }
    jw_end(json);
    write_components(json, router);
    jw_end(json);
}
