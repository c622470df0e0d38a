#include "sim/formats/xml/xml_tree.h"

#include <expat.h>
#include <limits.h>
#include <string.h>

// Newer expat deprecates its line and column numbers for 64-bit ones, which older expat lacks.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

typedef struct TreeBuilder {
    XML_Parser parser;
    Arena *arena;
    const char *file;
    XmlElement *open;
} TreeBuilder;

static void start_element(void *context, const char *tag, const char **attributes) {
    TreeBuilder *builder = context;
    size_t count = 0;
    while (attributes[count]) {
        count++;
    }
    XmlElement *element = arena_allocate(builder->arena, 1, sizeof *element);
    element->tag = arena_copy_text(builder->arena, tag);
    element->file = builder->file;
    element->line = XML_GetCurrentLineNumber(builder->parser);
    element->attributes = arena_allocate(builder->arena, count + 1, sizeof(const char *));
    for (size_t i = 0; i < count; i++) {
        element->attributes[i] = arena_copy_text(builder->arena, attributes[i]);
    }
    XmlElement *parent = element->parent = builder->open;
    *(parent->last_child ? &parent->last_child->next : &parent->first_child) = element;
    parent->last_child = element;
    builder->open = element;
}

static void end_element(void *context, const char *tag) {
    (void)tag;
    TreeBuilder *builder = context;
    builder->open = builder->open->parent;
}

// Overwrites comments and declarations with spaces, which keeps lines and columns as they are.
static void blank_asides(char *text) {
    for (char *start = strchr(text, '<'); start; start = strchr(start + 1, '<')) {
        bool is_data = text_starts_with(start, "<![CDATA[");
        const char *closer = is_data                           ? "]]>"
                             : text_starts_with(start, "<!--") ? "-->"
                             : start[1] == '?'                 ? "?>"
                                                               : NULL;
        char *end = closer ? strstr(start + 2, closer) : start;
        if (!end) {
            return;
        }
        for (char *at = start; closer && at < end + strlen(closer); at++) {
            *at = *at == '\n' || *at == '\r' ? *at : ' ';
        }
    }
}

// Some exporters write the NUL that ends their string.
static void drop_trailing_nuls(const char *name, Buffer *text, TextList *warnings) {
    size_t size = text->size;
    while (size > 0 && strchr(" \t\r\n", text->data[size - 1])) {
        size--;
    }
    if (size < text->size && memchr(text->data + size, 0, text->size - size)) {
        text_list_add_once(warnings, "%s: the NUL at the end of the file is ignored", name);
        buffer_truncate(text, size);
    }
}

XmlElement *xml_parse(const char *name, const Buffer *contents, Arena *arena, TextList *warnings,
                      Error *error) {
    if (contents->size == 0) {
        error_set(error, ERROR_INVALID, "%s: the file is empty", name);
        return NULL;
    }
    Buffer text = {0};
    text_decode_file(buffer_text(contents), contents->size, &text);
    drop_trailing_nuls(name, &text, warnings);
    buffer_append_char(&text, ' ');
    blank_asides(text.data);

    XmlElement *document = arena_allocate(arena, 1, sizeof *document);
    XML_Parser parser = XML_ParserCreate(text_is_utf8(text.data, text.size) ? "UTF-8" : "ISO-8859-1");
    ASSERT(parser);
    TreeBuilder builder = {parser, arena, arena_copy_text(arena, name), document};
    XML_SetUserData(parser, &builder);
    XML_SetElementHandler(parser, start_element, end_element);
    bool ok = XML_Parse(parser, text.data, (int)MIN(text.size, INT_MAX), true) == XML_STATUS_OK;
    if (!ok) {
        error_set(error, ERROR_INVALID, "%s:%lu:%lu: not well-formed XML: %s", name,
                  XML_GetCurrentLineNumber(parser), XML_GetCurrentColumnNumber(parser) + 1,
                  XML_ErrorString(XML_GetErrorCode(parser)));
    }
    XML_ParserFree(parser);
    buffer_free(&text);
    return ok ? document->first_child : NULL;
}

bool xml_fail(Error *error, const XmlElement *element, const char *format, va_list arguments) {
    error_vset(error, ERROR_INVALID, format, arguments);
    return error_prefix(error, "%s:%lu", element->file, element->line);
}

void xml_warn(TextList *warnings, const XmlElement *element, const char *format, va_list arguments) {
    Buffer message = {0};
    buffer_vprintf(&message, format, arguments);
    text_list_add_once(warnings, "%s:%lu: %s", element->file, element->line, message.data);
    buffer_free(&message);
}

const char *xml_attribute(const XmlElement *element, const char *name) {
    for (size_t i = 0; element && element->attributes[i]; i += 2) {
        if (text_equal(element->attributes[i], name)) {
            return element->attributes[i + 1];
        }
    }
    return NULL;
}

static const XmlElement *first_tagged(const XmlElement *element, const char *tag) {
    while (element && !text_equal(element->tag, tag)) {
        element = element->next;
    }
    return element;
}

const XmlElement *xml_child(const XmlElement *element, const char *tag) {
    return element ? first_tagged(element->first_child, tag) : NULL;
}

const XmlElement *xml_next_alike(const XmlElement *element) {
    return element ? first_tagged(element->next, element->tag) : NULL;
}

const XmlElement *xml_next_in_document(const XmlElement *element) {
    if (element->first_child) {
        return element->first_child;
    }
    while (element && !element->next) {
        element = element->parent;
    }
    return element ? element->next : NULL;
}

bool xml_word_is_listed(const char *word, const char *list) {
    size_t length = strlen(word);
    for (const char *at = strchr(list, ' '); at; at = strchr(at + 1, ' ')) {
        if (strncmp(at + 1, word, length) == 0 && at[1 + length] == ' ') {
            return true;
        }
    }
    return false;
}
