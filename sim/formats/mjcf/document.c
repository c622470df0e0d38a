#include "sim/formats/mjcf/document.h"

#include "sim/formats/mjcf/vocabulary.h"

enum {
    MOST_INCLUDED_FILES = 256
};

bool mjcf_fail(MjcfDocument *document, const XmlElement *element, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    xml_fail(document->failed ? NULL : document->error, element, format, arguments);
    va_end(arguments);
    document->failed = true;
    return false;
}

bool mjcf_fail_with(MjcfDocument *document, const XmlElement *element, const Error *cause) {
    ErrorKind kind = cause->kind == ERROR_NOT_FOUND ? ERROR_INVALID : cause->kind;
    error_set(document->failed ? NULL : document->error, kind, "%s:%lu: %s", element->file, element->line,
              cause->message);
    document->failed = true;
    return false;
}

void mjcf_warn(MjcfDocument *document, const XmlElement *element, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    xml_warn(document->loader->warnings, element, format, arguments);
    va_end(arguments);
}

const char *mjcf_format(MjcfDocument *document, const char *format, ...) {
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    const char *kept = arena_copy_text(&document->arena, buffer_text(&text));
    buffer_free(&text);
    return kept;
}

const XmlElement *mjcf_next_in_section(const MjcfDocument *document, const char *section,
                                       const XmlElement *previous) {
    if (previous && previous->next) {
        return previous->next;
    }
    const XmlElement *holder =
        previous ? xml_next_alike(previous->parent) : xml_child(document->root, section);
    while (holder && !holder->first_child) {
        holder = xml_next_alike(holder);
    }
    return holder ? holder->first_child : NULL;
}

// A path is from the main file's folder, or failing that from the folder of the file that names it.
static char *read_included_file(MjcfDocument *document, const XmlElement *include, const char *path,
                                Buffer *contents, Error *cause) {
    const char *naming_files[] = {document->root->file, include->file};
    for (size_t i = 0; i < COUNT_OF(naming_files); i++) {
        char *name = file_name_resolve(naming_files[i], path);
        if (asset_loader_read_file(document->loader, name, contents, i == 0 ? cause : NULL)) {
            return name;
        }
        free(name);
    }
    return NULL;
}

static XmlElement *parse_included(MjcfDocument *document, const XmlElement *include, TextList *seen) {
    const char *path = xml_attribute(include, "file");
    if (!path || seen->count > MOST_INCLUDED_FILES) {
        mjcf_fail(document, include,
                  path ? "past the limit of 256 included files" : "<include> needs a file");
        return NULL;
    }
    Buffer contents = {0};
    Error cause;
    char *name = read_included_file(document, include, path, &contents, &cause);
    size_t seen_before = seen->count;
    XmlElement *root = NULL;
    if (name) {
        text_list_add_once(seen, "%s", name);
    }
    if (name && seen->count == seen_before) {
        error_set(&cause, ERROR_INVALID, "%s is included a second time", name);
    } else if (name) {
        root = xml_parse(name, &contents, &document->arena, document->loader->warnings, &cause);
    }
    if (!root) {
        mjcf_fail_with(document, include, &cause);
    }
    free(name);
    buffer_free(&contents);
    return root;
}

static void splice_includes(MjcfDocument *document, XmlElement *parent, TextList *seen) {
    XmlElement **place = &parent->first_child;
    while (*place && !document->failed) {
        XmlElement *element = *place;
        element->parent = parent;
        const XmlElement *included =
            text_equal(element->tag, "include") ? parse_included(document, element, seen) : NULL;
        if (!included) {
            place = &element->next;
        } else if (included->first_child) {
            included->last_child->next = element->next;
            *place = included->first_child;
        } else {
            *place = element->next;
        }
    }
}

bool mjcf_document_open(MjcfDocument *document, XmlElement *root) {
    document->root = root;
    TextList seen = {0};
    text_list_add(&seen, "%s", root->file);
    for (const XmlElement *each = root; each && !document->failed; each = xml_next_in_document(each)) {
        splice_includes(document, (XmlElement *)each, &seen);
    }
    text_list_free(&seen);
    return !document->failed && mjcf_check_vocabulary(document);
}
