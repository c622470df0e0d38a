#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "sim/assets/geometry.h"
#include "sim/assets/import/importer.h"

enum {
    STL_TITLE_BYTES = 80,
    STL_HEADER_BYTES = 84,
    STL_TRIANGLE_BYTES = 50
};

static uint64_t count_word(const char *text, const char *word) {
    uint64_t count = 0;
    for (const char *at = strstr(text, word); at; at = strstr(at + 1, word)) {
        count++;
    }
    return count;
}

// Windows programs write the normal of a sliver as "-1.#IND00". A zero normal is computed afresh.
static void clear_broken_normals(char *text) {
    static const char zero[] = " 0 0 0 ";
    for (char *at = text; (at = strstr(at, "facet normal"));) {
        at += strlen("facet normal");
        size_t length = strcspn(at, "o");
        if (length >= strlen(zero) && memchr(at, '#', length)) {
            memset(at, ' ', length);
            memcpy(at, zero, sizeof zero - 1);
        }
    }
}

static bool check_text_stl(Buffer *contents, const WorldLimits *limits, Error *error) {
    char *text = contents->data;
    size_t blanks = strspn(text, " \t\r\n");
    memmove(text, text + blanks, contents->size - blanks);
    buffer_truncate(contents, contents->size - blanks);
    // Some CAD programs write the keywords in capitals.
    for (char *at = text; *at; at++) {
        *at = (char)tolower((unsigned char)*at);
    }
    clear_broken_normals(text);
    uint64_t started = count_word(text, "outer loop");
    if (started > count_word(text, "endloop")) {
        return error_set(error, ERROR_INVALID, "the STL file is cut short");
    }
    return model_check_triangle_count(started, limits, error);
}

bool stl_check(Buffer *contents, const WorldLimits *limits, Error *error) {
    // A binary file's title may start with "solid" too, but its count holds a zero byte, or its numbers do.
    if (strlen(contents->data) == contents->size) {
        return check_text_stl(contents, limits, error);
    }
    Cursor cursor = {.data = contents->data, .size = contents->size};
    cursor_bytes(&cursor, STL_TITLE_BYTES);
    uint64_t count = cursor_u32(&cursor);
    uint64_t size = STL_HEADER_BYTES + count * STL_TRIANGLE_BYTES;
    if (size > contents->size) {
        return error_set(error, ERROR_INVALID,
                         "the binary STL file is cut short: its %" PRIu64 " triangles need %" PRIu64
                         " bytes, and it has %zu",
                         count, size, contents->size);
    }
    // assimp knows a binary file by its exact size, and some exporters pad the end.
    buffer_truncate(contents, size);
    return model_check_triangle_count(count, limits, error);
}

static size_t ply_type_size(const char *type) {
    if (strstr(type, "char") || strchr(type, '8')) {
        return 1;
    }
    if (strstr(type, "short") || strstr(type, "16")) {
        return 2;
    }
    return strstr(type, "double") || strstr(type, "64") ? 8 : 4;
}

typedef struct PlyHeader {
    bool is_text, has_elements, has_strips;
    uint64_t element_count; // of the latest kind
    uint64_t rows, faces, least_bytes;
} PlyHeader;

static void read_ply_line(const char *line, PlyHeader *header) {
    char words[4][32] = {0};
    if (sscanf(line, "%31s %31s %31s %31s", words[0], words[1], words[2], words[3]) < 2) {
        return;
    }
    if (text_equal(words[0], "format")) {
        header->is_text = text_equal(words[1], "ascii");
    } else if (text_equal(words[0], "element")) {
        header->has_elements = true;
        header->element_count = MIN(strtoull(words[2], NULL, 10), UINT32_MAX);
        header->rows += header->element_count;
        header->faces += text_equal(words[1], "face") ? header->element_count : 0;
        header->has_strips |= text_equal(words[1], "tristrips") && header->element_count > 0;
    } else if (text_equal(words[0], "property")) {
        // A face has three corners at least.
        bool is_list = text_equal(words[1], "list");
        size_t size =
            is_list ? ply_type_size(words[2]) + 3 * ply_type_size(words[3]) : ply_type_size(words[1]);
        header->least_bytes += header->element_count * size;
    }
}

static uint64_t count_filled_lines(const char *text) {
    uint64_t count = 0;
    for (text += strspn(text, " \t\r\n"); *text; text += strspn(text, " \t\r\n")) {
        text += strcspn(text, "\r\n");
        count++;
    }
    return count;
}

static void insert_bytes(Buffer *contents, size_t at, const char *bytes, size_t size) {
    size_t rest = contents->size - at;
    buffer_extend(contents, size);
    memmove(contents->data + at + size, contents->data + at, rest);
    memcpy(contents->data + at, bytes, size);
}

// assimp takes a first data byte of 10, and from 5.4 one of 13, for part of the header's line end. So the
// data gets a zero in front, as an element that nothing reads.
static void guard_binary_data(Buffer *contents, size_t first_element, size_t line_end) {
    static const char guard[] = "element edge 1\nproperty uchar guard\n";
    size_t data = line_end + strspn(contents->data + line_end, " \t");
    data += contents->data[data] == '\r';
    data += contents->data[data] == '\n';
    insert_bytes(contents, data, "", 1);
    insert_bytes(contents, first_element, guard, strlen(guard));
}

bool ply_check(Buffer *contents, const WorldLimits *limits, Error *error) {
    const char *end = strstr(contents->data, "end_header");
    if (strncasecmp(contents->data, "ply", 3) != 0 || !end) {
        return error_set(error, ERROR_INVALID,
                         "not a PLY file: it has no header from \"ply\" to \"end_header\"");
    }
    PlyHeader header = {0};
    size_t first_element = 0;
    for (const char *at = contents->data; at < end; at += strcspn(at, "\r\n") + 1) {
        char line[128] = {0};
        memcpy(line, at, MIN(strcspn(at, "\r\n"), sizeof line - 1));
        first_element = header.has_elements ? first_element : (size_t)(at - contents->data);
        read_ply_line(line, &header);
    }
    // assimp keeps only the last triangle of each strip.
    if (header.has_strips) {
        return error_set(error, ERROR_INVALID, "triangle strips are not read: save the PLY file with faces");
    }
    if (header.faces == 0) {
        return error_set(error, ERROR_INVALID, "the mesh has no faces");
    }
    const char *body = end + strlen("end_header");
    size_t body_size = contents->size - (size_t)(body - contents->data);
    bool is_whole = header.is_text ? count_filled_lines(body) >= header.rows : body_size > header.least_bytes;
    if (!header.is_text) {
        guard_binary_data(contents, first_element, contents->size - body_size);
    }
    return model_check_triangle_count(header.faces, limits, error) &&
           (is_whole || error_set(error, ERROR_INVALID,
                                  "the PLY file is cut short: it has less than its header promises"));
}
