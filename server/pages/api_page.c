// The API's reference, made from its OpenAPI document.
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/path.h"
#include "base/text.h"
#include "http/url.h"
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

// Something that exists, for the placeholder that ends `pattern`. Its value is NULL if there is none.
typedef struct Example {
    const char *pattern, *value;
} Example;

typedef struct Examples {
    const char *body;
    Example items[7];
} Examples;

static const char *first_text(const json_t *document, const char *list, const char *key) {
    const json_t *first = json_array_get(json_object_get(document, list), 0);
    return first ? text_at(first, key) : NULL;
}

static const char *first_material_of(Page *page, const char *world) {
    const json_t *document = page_fetch(page, "api/materials");
    FOR_EACH_AT(material, document, "materials") {
        if (text_equal(text_at(material, "world"), world)) {
            return text_at(material, "name");
        }
    }
    return NULL;
}

static Examples find_examples(Page *page, const char *world) {
    const char *body =
        world ? first_text(page_fetch(page, "api/worlds/%s/bodies?limit=1", world), "bodies", "name") : NULL;
    return (Examples){body,
                      {{"/worlds/{world}", world},
                       {"/bodies/{name}", body},
                       {"/materials/{name}", first_material_of(page, world)},
                       {"/textures/{id}", first_text(page_fetch(page, "api/textures"), "textures", "id")},
                       {"/meshes/{id}", first_text(page_fetch(page, "api/meshes"), "meshes", "id")},
                       {"/files/{root}", first_text(page_fetch(page, "api/files"), "roots", "name")},
                       {"/{root}/{path}", ""}}};
}

// The example for the placeholder with which the first `size` bytes of `path` end, or NULL.
static const char *example_for(const Examples *examples, const char *path, size_t size) {
    for (size_t i = 0; i < COUNT_OF(examples->items); i++) {
        size_t length = strlen(examples->items[i].pattern);
        if (length <= size && memcmp(path + size - length, examples->items[i].pattern, length) == 0) {
            return examples->items[i].value;
        }
    }
    return NULL;
}

// Puts capitals for the placeholders that the reader must fill in.
static void append_example_path(const Examples *examples, const char *path, Buffer *out) {
    for (const char *at = path; *at; at++) {
        const char *end = *at == '{' ? strchr(at, '}') : NULL;
        const char *value = end ? example_for(examples, path, (size_t)(end + 1 - path)) : NULL;
        if (value) {
            url_encode(out, value);
        }
        for (const char *letter = at + 1; end && !value && letter < end; letter++) {
            buffer_append_char(out, (char)toupper(*letter));
        }
        buffer_append(out, at, end ? 0 : 1);
        at = end ? end : at;
    }
}

// The parameters that a request is no use without, quoted for the shell.
static void append_example_query(Page *page, const Examples *examples, const Operation *operation,
                                 Buffer *out) {
    size_t count = 0;
    FOR_EACH_AT(parameter, operation->details, "parameters") {
        const char *name = text_at(parameter, "name");
        const json_t *example = json_object_get(parameter, "example");
        if (example) {
            bool names_body = text_equal(name, "body") && examples->body;
            url_format(out, "%r%s=%s", count++ ? "&" : "'?", name,
                       names_body ? examples->body : format_value(page, example));
        }
    }
    buffer_append_text(out, count ? "'" : "");
}

static void append_shell_quoted(const char *text, Buffer *out) {
    buffer_append_char(out, '\'');
    for (; *text; text++) {
        buffer_append(out, *text == '\'' ? "'\\''" : text, *text == '\'' ? 4 : 1);
    }
    buffer_append_char(out, '\'');
}

static void append_curl_arguments(Page *page, const Examples *examples, const Operation *operation,
                                  Buffer *out) {
    json_t *success = json_object_get(json_object_get(operation->details, "responses"), "2XX");
    const char *type = first_key(json_object_get(success, "content"));
    append_example_path(examples, operation->path, out);
    append_example_query(page, examples, operation, out);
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

static void write_curl_line(Page *page, const Examples *examples, const Operation *operation) {
    Buffer arguments = {0};
    append_curl_arguments(page, examples, operation, &arguments);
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

static void write_group(Page *page, const json_t *api, const Examples *examples, const Operations *operations,
                        const char *group) {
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
        write_curl_line(page, examples, operation);
        write_inputs(page, api, operation);
        html(page->out, "</details>");
    }
    html(page->out, "</div>");
}

static bool write_api(Page *page) {
    const json_t *api = page_fetch(page, "openapi.json");
    const json_t *worlds = api ? page_fetch(page, "api/worlds") : NULL;
    if (!worlds) {
        return false;
    }
    const char *world = page_query(page, "world", first_world_name(worlds));
    Examples examples = find_examples(page, world);
    heading_begin(page);
    write_world_chooser(page, "api", worlds, world);
    html(page->out, "<a class=\"button\" href=\"openapi.json\">openapi.json</a>"
                    "<a class=\"button\" href=\"scene.schema.json\">scene.schema.json</a>");
    heading_end(page);
    Operations operations = list_operations(api);
    TextList groups = {0};
    for (size_t i = 0; i < operations.count; i++) {
        text_list_add_once(&groups, "%s", operations.items[i].group);
    }
    for (size_t i = 0; i < groups.count; i++) {
        write_group(page, api, &examples, &operations, groups.items[i]);
    }
    text_list_free(&groups);
    ARRAY_FREE(&operations);
    return true;
}

const PageDefinition api_page = {PAGE_ROUTE("/api", "API", "Every route, with a curl line to copy"),
                                 write_api, "reference.js"};
