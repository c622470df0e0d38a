// An XML document's elements and attributes, through expat. Text between them is dropped.
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"
#include "base/text.h"

typedef struct XmlElement {
    const char *tag;
    const char **attributes; // names and values in turn, then NULL
    const char *file;
    unsigned long line;
    struct XmlElement *parent, *first_child, *last_child, *next;
} XmlElement;

// As lenient as the parser that ROS uses about what comes before the declaration, and about what comments
// hold. `warnings` may be NULL.
XmlElement *xml_parse(const char *name, const Buffer *contents, Arena *arena, TextList *warnings,
                      Error *error);

// These start with the element's file and line. The first returns false.
bool xml_fail(Error *error, const XmlElement *element, const char *format, va_list arguments);
void xml_warn(TextList *warnings, const XmlElement *element, const char *format, va_list arguments);

// These give NULL if there is none, or if `element` is NULL.
const char *xml_attribute(const XmlElement *element, const char *name);
const XmlElement *xml_child(const XmlElement *element, const char *tag);
// The next sibling with the same tag.
const XmlElement *xml_next_alike(const XmlElement *element);
// The next element in the order of the text, or NULL.
const XmlElement *xml_next_in_document(const XmlElement *element);

// Whether `word` is in a list whose words each have a space on both sides.
bool xml_word_is_listed(const char *word, const char *list);
