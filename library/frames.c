#include "library/frames.h"

#include "base/forking.h"
#include "http/url.h"

FORK_SAFE_MUTEX(lock)

FrameService *shared_frame_service(void) {
    static FrameService *service;
    static unsigned generation;
    pthread_mutex_lock(&lock);
    if (!service || generation != fork_generation()) {
        service = frame_service_create(NULL, NULL);
        generation = fork_generation();
    }
    FrameService *current = service;
    pthread_mutex_unlock(&lock);
    return current;
}

static bool set_pair(FrameParameters *parameters, char *pair, Error *error) {
    char *value = pair;
    char *name = strsep(&value, "=");
    if (!value || !url_decode(name, true) || !url_decode(value, true)) {
        return error_set(error, ERROR_INVALID, "%s: a frame's parameter is NAME=VALUE, encoded as in a URL",
                         name);
    }
    return frame_parameters_set(parameters, name, value, error);
}

bool frame_parameters_from_query(const char *query, const Limits *limits, FrameParameters *parameters,
                                 Error *error) {
    *parameters = frame_parameters_default(limits);
    char *text = text_copy(query ? query : ""), *rest = text;
    bool is_read = true;
    while (is_read && rest) {
        char *pair = strsep(&rest, "&");
        is_read = !*pair || set_pair(parameters, pair, error);
    }
    free(text);
    return is_read;
}

// The elements follow the newline that ends the header.
OrreryImage image_in_npy(const char *file, size_t size, int width, int height, Output output,
                         size_t *pixel_bytes) {
    enum {
        PREAMBLE_BYTES = 10
    };
    char *elements = strchr(file + PREAMBLE_BYTES, '\n') + 1;
    *pixel_bytes = size - (size_t)(elements - file);
    size_t element_bytes = output == OUTPUT_COLOR ? sizeof(uint8_t) : sizeof(float);
    size_t components = *pixel_bytes / element_bytes / (size_t)width / (size_t)height;
    return (OrreryImage){(uint32_t)width, (uint32_t)height, (uint32_t)components, elements};
}
