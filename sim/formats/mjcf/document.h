// Private to this folder: an MJCF file with its includes spliced in, and how its faults are reported.
//
// Only the first fault is kept. Reading goes on after it with default values, so that callers need to check
// only where they would otherwise follow a missing thing.
#pragma once

#include "sim/assets/loading/loader.h"
#include "sim/formats/xml/xml_tree.h"

typedef struct MjcfDocument {
    AssetLoader *loader; // its naming file is NULL, since the names given to it are resolved already
    const XmlElement *root;
    Arena arena;
    Error *error;
    bool failed;
} MjcfDocument;

// Replaces each <include> under `root` by what its file holds, and checks the tags and attributes.
bool mjcf_document_open(MjcfDocument *document, XmlElement *root);

// These start with the element's place. The first two return false.
bool mjcf_fail(MjcfDocument *document, const XmlElement *element, const char *format, ...) PRINTF_LIKE(3);
bool mjcf_fail_with(MjcfDocument *document, const XmlElement *element, const Error *cause);
void mjcf_warn(MjcfDocument *document, const XmlElement *element, const char *format, ...) PRINTF_LIKE(3);

// Sections may be repeated. This visits the children of all that have the tag: start with NULL.
const XmlElement *mjcf_next_in_section(const MjcfDocument *document, const char *section,
                                       const XmlElement *previous);

// Lives as long as the document.
const char *mjcf_format(MjcfDocument *document, const char *format, ...) PRINTF_LIKE(2);
