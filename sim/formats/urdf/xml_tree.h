// An XML document's elements and attributes, through expat. Text between them is dropped.
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"

typedef struct XmlElement {
    const char *tag;
    const char **attributes; // names and values in turn, then NULL
    unsigned long line;
    struct XmlElement *parent, *first_child, *last_child, *next;
} XmlElement;

// As lenient as the parser that ROS uses about what comes before the declaration, and about what comments
// hold.
const XmlElement *xml_parse(const char *name, const Buffer *contents, Arena *arena, Error *error);

// These give NULL if there is none, or if `element` is NULL.
const char *xml_attribute(const XmlElement *element, const char *name);
const XmlElement *xml_child(const XmlElement *element, const char *tag);
// The next sibling with the same tag.
const XmlElement *xml_next_alike(const XmlElement *element);
