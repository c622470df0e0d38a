// An element together with the default classes that it inherits from, and its attributes as typed values.
#pragma once

#include "sim/formats/mjcf/document.h"
#include "sim/math/vector.h"

typedef struct MjcfClass MjcfClass;

// What the reading of every element depends on.
typedef struct MjcfContext {
    MjcfDocument document;
    Map classes;             // MjcfClass by name
    double radians_per_unit; // of the file's angles
    const char *euler_sequence;
    bool autolimits;
} MjcfContext;

typedef struct MjcfNode {
    MjcfContext *context;
    const XmlElement *element;
    const XmlElement **layers; // the outermost class's element first, and `element` last
    size_t layer_count;
} MjcfNode;

void mjcf_read_classes(MjcfContext *context);

// For an element that has no defaults.
MjcfNode mjcf_plain_node(MjcfContext *context, const XmlElement *element);
// `tags` lists the children of <default> that apply. `class_name` serves unless the element names a class,
// and may be NULL for the main one.
MjcfNode mjcf_node(MjcfContext *context, const XmlElement *element, const char *tags, const char *class_name);
// One of its layers, alone.
MjcfNode mjcf_layer(const MjcfNode *node, size_t index);
// Every element with this tag in the root, as the layers of one node. Its `element` is the last of them, or
// the root if there is none.
MjcfNode mjcf_merged_node(MjcfContext *context, const char *section, const char *tag);

// Returns false.
bool node_fail(const MjcfNode *node, const char *format, ...) PRINTF_LIKE(2);

// NULL if it is absent or empty.
const char *node_text(const MjcfNode *node, const char *attribute);
// Fails if it is absent, and then gives "".
const char *node_required_text(const MjcfNode *node, const char *attribute);
// The index in `choices`, which ends with NULL.
int node_choice(const MjcfNode *node, const char *attribute, const char *const *choices, int fallback);
bool node_flag(const MjcfNode *node, const char *attribute, bool fallback);

// Each layer overwrites as many of `values` as it gives, which must be from `least` to `most`. Returns how
// many the last of them gave, or 0.
size_t node_numbers(const MjcfNode *node, const char *attribute, double *values, size_t least, size_t most);
double node_number(const MjcfNode *node, const char *attribute, double fallback);
// Fails if it is negative.
double node_amount(const MjcfNode *node, const char *attribute, double fallback);
Vec3 node_vector(const MjcfNode *node, const char *attribute, Vec3 fallback);
// Any count of them, in the document's arena.
const double *node_number_list(const MjcfNode *node, const char *attribute, size_t *count);

// A polynomial's first coefficient, which cannot be negative. It fails if another is not zero.
double node_linear_amount(const MjcfNode *node, const char *attribute);

// Whether `range_attribute` applies, by its switch ("limited", say) and the compiler's autolimits.
bool node_range(const MjcfNode *node, const char *range_attribute, const char *switch_attribute,
                double range[2]);
