// orrery console: the console of a running server, from a terminal or a script.
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "http/url.h"
#include "server/cli/cli.h"
#include "server/cli/line_editor.h"
#include "server/cli/token_file.h"
#include "server/cli/web_client.h"

typedef struct Session {
    WebClient *client;
    Buffer site;  // the server's URL, with no slash at its end
    Buffer world; // its name, percent-encoded
    int64_t tick;
} Session;

// Takes the URL of a server, or of one of its worlds' pages as a browser shows it.
static bool locate(Session *session, const char *url, const char *world, Error *error) {
    bool has_scheme = text_starts_with(url, "http://") || text_starts_with(url, "https://");
    if (!has_scheme && strstr(url, "://")) {
        return error_set(error, ERROR_INVALID, "expected a URL such as http://127.0.0.1:2100, not \"%s\"",
                         url);
    }
    size_t length = strcspn(url, "?#");
    const char *page = memmem(url, length, "/worlds/", strlen("/worlds/"));
    if (page && !world) {
        const char *name = page + strlen("/worlds/");
        buffer_append(&session->world, name, strcspn(name, "/?#"));
    } else {
        url_encode(&session->world, world ? world : "main");
    }
    length = page ? (size_t)(page - url) : length;
    buffer_printf(&session->site, "%s%.*s", has_scheme ? "" : "http://", (int)length, url);
    for (const char *const *tail = (const char *[]){"/", "/api", NULL}; *tail; tail++) {
        if (text_ends_with(session->site.data, *tail)) {
            buffer_truncate(&session->site, session->site.size - strlen(*tail));
        }
    }
    return true;
}

static bool connect_with_token(Session *session, const char *token_file, Error *error) {
    char *from_file = token_file ? token_file_read(token_file, error) : NULL;
    if (token_file && !from_file) {
        return false;
    }
    // Only one word may go into the header.
    const char *given = from_file ? from_file : getenv("ORRERY_TOKEN");
    char token[4096] = "";
    bool has_token = given && sscanf(given, "%4095s", token) == 1;
    free(from_file);
    session->client = web_client_create(has_token ? token : NULL, error);
    return session->client != NULL;
}

// `route` follows the world's own URL, unless it starts with "/api".
static json_t *ask(const Session *session, const char *route, const json_t *body, Error *error) {
    char *url = text_starts_with(route, "/api") ? text_format("%s%s", session->site.data, route)
                                                : text_format("%s/api/worlds/%s%s", session->site.data,
                                                              buffer_text(&session->world), route);
    json_t *reply = web_client_ask(session->client, url, body, error);
    free(url);
    return reply;
}

static bool send_line(Session *session, const char *line, Error *error) {
    json_t *body = json_pack("{ss}", "line", line);
    if (!body) {
        return error_set(error, ERROR_INVALID, "this line is not UTF-8 text");
    }
    json_t *reply = ask(session, "/console", body, error);
    const char *output = json_string_value(json_object_get(reply, "output"));
    if (output && output[0]) {
        char *printable = text_printable(output, true);
        puts(printable);
        fflush(stdout);
        free(printable);
    }
    session->tick = reply ? json_integer_value(json_object_get(reply, "tick")) : session->tick;
    json_decref(body);
    json_decref(reply);
    return reply != NULL;
}

static void add_word(TextList *words, const json_t *word) {
    char *printable = json_is_string(word) ? text_printable(json_string_value(word), false) : NULL;
    if (printable) {
        text_list_add_once(words, "%s", printable);
    }
    free(printable);
}

// Adds the name and the keys of each item of the reply's list.
static bool collect_words(const Session *session, const char *route, const char *list, TextList *words,
                          Error *error) {
    json_t *reply = ask(session, route, NULL, error);
    const json_t *items = json_object_get(reply, list);
    for (size_t i = 0; i < json_array_size(items); i++) {
        add_word(words, json_object_get(json_array_get(items, i), "name"));
        const json_t *keys = json_object_get(json_array_get(items, i), "keys");
        for (size_t j = 0; j < json_array_size(keys); j++) {
            add_word(words, json_array_get(keys, j));
        }
    }
    json_decref(reply);
    return reply != NULL;
}

// At a terminal a refused line is only reported. In a script it is the end, since the rest may depend on it.
static bool converse(Session *session, Error *error) {
    bool is_terminal = isatty(STDIN_FILENO);
    TextList words = {0};
    bool goes_on = !is_terminal || (collect_words(session, "/api/console", "words", &words, error) &&
                                    collect_words(session, "/bodies?limit=1000", "bodies", &words, error) &&
                                    send_line(session, "status", error));
    if (goes_on && is_terminal) {
        puts("Type \"help\" for the words. Tab completes, and Ctrl-D leaves.");
        line_editor_start(&words);
    }
    for (int number = 1; goes_on; number++) {
        char *prompt = text_format("%s %" PRId64 "> ", buffer_text(&session->world), session->tick);
        char *line = line_editor_read(prompt);
        free(prompt);
        if (!line || text_equal(line, "quit") || text_equal(line, "exit")) {
            free(line);
            break;
        }
        goes_on = send_line(session, text_starts_with(line, "\xEF\xBB\xBF") ? line + 3 : line, error);
        free(line);
        if (!goes_on && is_terminal) {
            cli_fail(error);
            goes_on = true;
        } else if (!goes_on) {
            error_prefix(error, "input line %d", number);
        }
    }
    text_list_free(&words);
    return goes_on;
}

static ExitStatus run(const CliArguments *arguments) {
    const char *url = arguments->operands.count > 0 ? arguments->operands.items[0] : "http://127.0.0.1:2100";
    Session session = {0};
    Error error;
    bool is_fine = locate(&session, url, cli_text(arguments, "world"), &error) &&
                   connect_with_token(&session, cli_text(arguments, "token-file"), &error);
    for (size_t i = 0; is_fine && cli_text_at(arguments, "command", i); i++) {
        is_fine = send_line(&session, cli_text_at(arguments, "command", i), &error);
    }
    is_fine = is_fine && (cli_has(arguments, "command") || converse(&session, &error));
    web_client_destroy(session.client);
    buffer_free(&session.site);
    buffer_free(&session.world);
    return is_fine ? EXIT_FINE : cli_fail(&error);
}

const CliCommand console_command = {
    .name = "console",
    .operands = "[URL]",
    .most_operands = 1,
    .summary = "Type commands and queries at a running server (http://127.0.0.1:2100)",
    .options =
        (const CliOption[]){
            {"command", 'c', "LINE", "Send this line instead of reading standard input", .repeats = true},
            {"world", 0, "NAME", "Which world (the URL's, or main)"},
            {"token-file", 0, "FILE", "The server's token; or set ORRERY_TOKEN"},
            {0},
        },
    .examples =
        (const char *const[]){"orrery console http://127.0.0.1:2100",
                              "orrery console -c pause -c \"impulse crate 0 0 5\" -c \"step 1s\" -c crate.z",
                              "orrery console < setup.txt", NULL},
    .run = run,
};
