#include "server/cli/web_client.h"

#include <curl/curl.h>
#include <dlfcn.h>

#include "base/json_writer.h"
#include "base/text.h"

enum {
    CONNECT_SECONDS = 10,
    LARGEST_REPLY = 64 << 20
};

// clang-format off
#define CURL_FUNCTIONS(X) \
    X(easy_init) X(easy_setopt) X(easy_perform) X(easy_getinfo) X(easy_strerror) X(easy_cleanup) \
    X(slist_append) X(slist_free_all)
// clang-format on

struct WebClient {
#define DECLARE(name) __typeof__(curl_##name) *(name);
    CURL_FUNCTIONS(DECLARE)
    CURL *curl;
    struct curl_slist *headers;
};

static bool load_curl(WebClient *client) {
    void *library = dlopen("libcurl.so.4", RTLD_NOW);
    library = library ? library : dlopen("libcurl-gnutls.so.4", RTLD_NOW);
    bool is_whole = library != NULL;
#define LOAD(name) is_whole = is_whole && (*(void **)&client->name = dlsym(library, "curl_" #name));
    CURL_FUNCTIONS(LOAD)
    return is_whole;
}

static size_t receive(char *bytes, size_t size, size_t count, void *context) {
    Buffer *reply = context;
    if (reply->size > LARGEST_REPLY) {
        return 0;
    }
    buffer_append(reply, bytes, size * count);
    return size * count;
}

WebClient *web_client_create(const char *token, Error *error) {
    WebClient *client = NEW(WebClient);
    client->curl = load_curl(client) ? client->easy_init() : NULL;
    if (!client->curl) {
        free(client);
        error_set(error, ERROR_UNAVAILABLE, "this needs libcurl: install the package libcurl4");
        return NULL;
    }
    client->headers = client->slist_append(NULL, "Content-Type: application/json");
    if (token) {
        char *header = text_format("Authorization: Bearer %s", token);
        client->headers = client->slist_append(client->headers, header);
        free(header);
    }
    client->easy_setopt(client->curl, CURLOPT_HTTPHEADER, client->headers);
    client->easy_setopt(client->curl, CURLOPT_WRITEFUNCTION, receive);
    client->easy_setopt(client->curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    return client;
}

void web_client_destroy(WebClient *client) {
    if (client) {
        client->easy_cleanup(client->curl);
        client->slist_free_all(client->headers);
        free(client);
    }
}

static json_t *read_reply(const char *url, long status, const Buffer *text, Error *error) {
    json_t *reply = json_loadb(buffer_text(text), text->size, 0, NULL);
    if (status == 200 && json_is_object(reply)) {
        return reply;
    }
    const char *detail = json_string_value(json_object_get(reply, "detail"));
    if (status == 401) {
        error_set(error, ERROR_UNAVAILABLE,
                  "the server wants its token: give --token-file, or set ORRERY_TOKEN");
    } else if (detail) {
        error_set(error, ERROR_INVALID, "%s", detail);
    } else {
        error_set(error, ERROR_UNAVAILABLE, "%s answers with status %ld, and not as Orrery does", url,
                  status);
    }
    json_decref(reply);
    return NULL;
}

json_t *web_client_ask(WebClient *client, const char *url, const json_t *body, Error *error) {
    Buffer text = {0};
    char *sent = body ? json_tree_text(body) : NULL;
    client->easy_setopt(client->curl, CURLOPT_URL, url);
    client->easy_setopt(client->curl, CURLOPT_WRITEDATA, &text);
    if (sent) {
        client->easy_setopt(client->curl, CURLOPT_POSTFIELDS, sent);
    } else {
        client->easy_setopt(client->curl, CURLOPT_HTTPGET, 1L);
    }
    CURLcode result = client->easy_perform(client->curl);
    long status = 0;
    client->easy_getinfo(client->curl, CURLINFO_RESPONSE_CODE, &status);
    json_t *reply = result == CURLE_OK ? read_reply(url, status, &text, error) : NULL;
    if (result != CURLE_OK) {
        error_set(error, ERROR_UNAVAILABLE, "%s: %s", url, client->easy_strerror(result));
    }
    free(sent);
    buffer_free(&text);
    return reply;
}
