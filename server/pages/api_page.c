// The API's reference, made from its OpenAPI document.
#include <string.h>
#include <strings.h>

#include "base/path.h"
#include "base/text.h"
#include "server/pages/definitions.h"
#include "server/pages/widgets.h"

typedef struct Operation {
    const char *path, *method, *group;
    const json_t *details;
} Operation;

typedef ARRAY(Operation) Operations;

static Operations list_operations(const json_t *api) {
    Operations operations = {0};
    const char *path;
    json_t *methods;
    json_object_foreach(json_object_get(api, "paths"), path, methods) {
        for (HttpMethod method = HTTP_GET; method <= HTTP_DELETE; method++) {
            const char *key;
            json_t *details;
            json_object_foreach(methods, key, details) {
                const char *group = json_string_value(json_array_get(json_object_get(details, "tags"), 0));
                if (strcasecmp(key, http_method_name(method)) == 0 && !text_equal(group, "Pages")) {
                    ARRAY_PUSH(&operations, (Operation){path, http_method_name(method), group, details});
                }
            }
        }
    }
    return operations;
}

static const char *first_key(json_t *object) {
    const char *key = json_object_iter_key(json_object_iter(object));
    return key ? key : "";
}

static const json_t *json_body_of(const Operation *operation) {
    return json_object_get(json_object_get(json_object_get(operation->details, "requestBody"), "content"),
                           HTTP_JSON);
}

// Puts the first world for "{world}", and capitals for the placeholders that the reader must fill in.
static void append_example_path(const char *path, Buffer *out) {
    bool in_placeholder = false;
    for (const char *at = path; *at; at++) {
        if (text_starts_with(at, "{world}")) {
            buffer_append_text(out, "main");
            at = strchr(at, '}');
        } else if (*at == '{' || *at == '}') {
            in_placeholder = *at == '{';
        } else {
            buffer_append_char(out, (char)(in_placeholder && *at >= 'a' ? *at - 'a' + 'A' : *at));
        }
    }
}

static void append_shell_quoted(const char *text, Buffer *out) {
    buffer_append_char(out, '\'');
    for (; *text; text++) {
        buffer_append(out, *text == '\'' ? "'\\''" : text, *text == '\'' ? 4 : 1);
    }
    buffer_append_char(out, '\'');
}

static void append_curl_arguments(const Operation *operation, Buffer *out) {
    json_t *success = json_object_get(json_object_get(operation->details, "responses"), "2XX");
    const char *type = first_key(json_object_get(success, "content"));
    append_example_path(operation->path, out);
    if (text_equal(operation->method, "POST")) {
        const json_t *example = json_object_get(json_body_of(operation), "example");
        char *body = example ? json_tree_text(example) : text_copy("{}");
        buffer_append_text(out, " -H 'Content-Type: " HTTP_JSON "' -d ");
        append_shell_quoted(body, out);
        free(body);
    } else if (text_equal(operation->method, "PUT")) {
        buffer_append_text(out, " -T FILE");
    } else if (text_equal(operation->method, "DELETE")) {
        buffer_append_text(out, " -X DELETE");
    } else if (text_equal(type, "text/event-stream")) {
        buffer_append_text(out, " -N");
    } else if (!text_equal(type, HTTP_JSON) && !text_starts_with(type, "text/")) {
        buffer_append_text(out, " -O");
    }
}

static void write_curl_line(Page *page, const Operation *operation) {
    Buffer arguments = {0};
    append_curl_arguments(operation, &arguments);
    html(page->out,
         "<div class=\"copyable\"><pre>curl <span data-site>http://%s</span>%s%s</pre>"
         "<button class=\"scripted\" data-copy><i class=\"icon copy\"></i>Copy</button></div>",
         http_header(page->request, "Host"), buffer_text(&arguments),
         http_needs_token(page->request) ? " -H \"Authorization: Bearer $ORRERY_TOKEN\"" : "");
    buffer_free(&arguments);
}

static void write_input(Page *page, const char *name, const char *place, const json_t *schema,
                        const char *help) {
    const json_t *type = json_object_get(schema, "type");
    html(page->out,
         "<tr><td class=\"mono\">%s</td><td class=\"muted\">%s %s</td><td class=\"wrap\">%s</td></tr>", name,
         place, type ? format_value(page, type) : "", help);
}

static void write_inputs(Page *page, const json_t *api, const Operation *operation) {
    html(page->out, "<table><tbody>");
    FOR_EACH_AT(parameter, operation->details, "parameters") {
        if (text_equal(text_at(parameter, "in"), "query")) {
            write_input(page, text_at(parameter, "name"), "query", json_object_get(parameter, "schema"),
                        text_at(parameter, "description"));
        }
    }
    const char *name = path_file_name(text_at(json_object_get(json_body_of(operation), "schema"), "$ref"));
    const json_t *schema =
        json_object_get(json_object_get(json_object_get(api, "components"), "schemas"), name);
    const char *key;
    json_t *property;
    json_object_foreach(json_object_get(schema, "properties"), key, property) {
        write_input(page, key, "body", property, text_at(property, "description"));
    }
    html(page->out, "</tbody></table>");
}

static void write_group(Page *page, const json_t *api, const Operations *operations, const char *group) {
    html(page->out, "<h2>%s</h2><div class=\"card\">", group);
    for (size_t i = 0; i < operations->count; i++) {
        const Operation *operation = &operations->items[i];
        if (!text_equal(operation->group, group)) {
            continue;
        }
        html(page->out,
             "<details class=\"operation\"><summary><b class=\"method %s\">%s</b><code>%s</code>"
             "<span>%s</span></summary>",
             operation->method, operation->method, operation->path, text_at(operation->details, "summary"));
        write_curl_line(page, operation);
        write_inputs(page, api, operation);
        html(page->out, "</details>");
    }
    html(page->out, "</div>");
}

static bool write_api(Page *page) {
    const json_t *api = page_fetch(page, "openapi.json");
    if (!api) {
        return false;
    }
    heading_begin(page);
    html(page->out, "<a class=\"button\" href=\"openapi.json\">openapi.json</a>"
                    "<a class=\"button\" href=\"scene.schema.json\">scene.schema.json</a>");
    heading_end(page);
    Operations operations = list_operations(api);
    TextList groups = {0};
    for (size_t i = 0; i < operations.count; i++) {
        text_list_add_once(&groups, "%s", operations.items[i].group);
    }
    for (size_t i = 0; i < groups.count; i++) {
        write_group(page, api, &operations, groups.items[i]);
    }
    text_list_free(&groups);
    ARRAY_FREE(&operations);
    return true;
}

const PageDefinition api_page = {PAGE_ROUTE("/api", "API", "Every route, with a curl line to copy"),
                                 write_api, "reference.js"};
