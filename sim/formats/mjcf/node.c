#include "sim/formats/mjcf/node.h"

enum {
    MOST_LAYERS = 256
};

// Larger numbers, and "inf", mean that there is no limit.
#define LARGEST_NUMBER 1e15
#define SPACES " \t\r\n"

struct MjcfClass {
    const XmlElement *element; // NULL for the main class, which all top-level <default> elements add to
    const MjcfClass *parent;
};

static void read_nested_classes(MjcfContext *context, const XmlElement *holder, const MjcfClass *parent) {
    MjcfDocument *document = &context->document;
    for (const XmlElement *each = xml_child(holder, "default"); each; each = xml_next_alike(each)) {
        const char *name = xml_attribute(each, "class");
        MjcfClass *class = arena_allocate(&document->arena, 1, sizeof *class);
        *class = (MjcfClass){each, parent};
        if (!name || !*name) {
            mjcf_fail(document, each, "a <default> inside another needs a class");
        } else if (map_put_text(&context->classes, name, class)) {
            mjcf_fail(document, each, "there is another default class named \"%s\"", name);
        }
        read_nested_classes(context, each, class);
    }
}

void mjcf_read_classes(MjcfContext *context) {
    static const MjcfClass main_class = {0};
    map_put_text(&context->classes, "main", &main_class);
    for (const XmlElement *top = xml_child(context->document.root, "default"); top;
         top = xml_next_alike(top)) {
        const char *name = xml_attribute(top, "class");
        if (name && *name) {
            map_put_text(&context->classes, name, &main_class);
        }
        read_nested_classes(context, top, &main_class);
    }
}

typedef ARRAY(const XmlElement *) Layers;

static void add_listed_children(const XmlElement *holder, const char *tags, Layers *layers) {
    for (const XmlElement *child = holder->first_child; child; child = child->next) {
        if (xml_word_is_listed(child->tag, tags)) {
            ARRAY_PUSH(layers, child);
        }
    }
}

static void add_class(const MjcfContext *context, const MjcfClass *class, const char *tags, Layers *layers) {
    if (class->parent) {
        add_class(context, class->parent, tags, layers);
        add_listed_children(class->element, tags, layers);
        return;
    }
    for (const XmlElement *top = xml_child(context->document.root, "default"); top;
         top = xml_next_alike(top)) {
        add_listed_children(top, tags, layers);
    }
}

// Frees `layers`.
static MjcfNode node_of_layers(MjcfContext *context, const XmlElement *element, Layers *layers) {
    if (layers->count > MOST_LAYERS) {
        mjcf_fail(&context->document, element, "past the limit of %d defaults for one element", MOST_LAYERS);
        layers->count = 0;
    }
    MjcfNode node = {context, element,
                     arena_allocate(&context->document.arena, layers->count, sizeof(void *)), layers->count};
    for (size_t i = 0; i < layers->count; i++) {
        node.layers[i] = layers->items[i];
    }
    ARRAY_FREE(layers);
    return node;
}

MjcfNode mjcf_plain_node(MjcfContext *context, const XmlElement *element) {
    Layers layers = {0};
    ARRAY_PUSH(&layers, element);
    return node_of_layers(context, element, &layers);
}

MjcfNode mjcf_node(MjcfContext *context, const XmlElement *element, const char *tags,
                   const char *class_name) {
    const char *name = xml_attribute(element, "class");
    name = name ? name : class_name ? class_name : "main";
    const MjcfClass *class = map_get_text(&context->classes, name);
    Layers layers = {0};
    if (class) {
        add_class(context, class, tags, &layers);
    } else {
        mjcf_fail(&context->document, element, "no default class is named \"%s\"", name);
    }
    ARRAY_PUSH(&layers, element);
    return node_of_layers(context, element, &layers);
}

MjcfNode mjcf_layer(const MjcfNode *node, size_t index) {
    return (MjcfNode){node->context, node->layers[index], node->layers + index, 1};
}

MjcfNode mjcf_merged_node(MjcfContext *context, const char *section, const char *tag) {
    const XmlElement *root = context->document.root;
    Layers layers = {0};
    for (const XmlElement *each = xml_child(root, section); each; each = xml_next_alike(each)) {
        const XmlElement *layer = tag ? xml_child(each, tag) : each;
        if (layer) {
            ARRAY_PUSH(&layers, layer);
        }
    }
    return node_of_layers(context, layers.count ? layers.items[layers.count - 1] : root, &layers);
}

bool node_fail(const MjcfNode *node, const char *format, ...) {
    Error cause;
    va_list arguments;
    va_start(arguments, format);
    error_vset(&cause, ERROR_INVALID, format, arguments);
    va_end(arguments);
    return mjcf_fail_with(&node->context->document, node->element, &cause);
}

static const XmlElement *last_layer_with(const MjcfNode *node, const char *attribute) {
    for (size_t i = node->layer_count; i-- > 0;) {
        if (xml_attribute(node->layers[i], attribute)) {
            return node->layers[i];
        }
    }
    return NULL;
}

const char *node_text(const MjcfNode *node, const char *attribute) {
    const char *text = xml_attribute(last_layer_with(node, attribute), attribute);
    return text && *text ? text : NULL;
}

const char *node_required_text(const MjcfNode *node, const char *attribute) {
    const char *text = node_text(node, attribute);
    if (!text) {
        node_fail(node, "<%s> needs the attribute %s", node->element->tag, attribute);
    }
    return text ? text : "";
}

int node_choice(const MjcfNode *node, const char *attribute, const char *const *choices, int fallback) {
    const char *text = node_text(node, attribute);
    if (!text) {
        return fallback;
    }
    size_t count = 0;
    for (; choices[count]; count++) {
        if (text_equal(text, choices[count])) {
            return (int)count;
        }
    }
    Buffer list = {0};
    text_append_list(&list, choices, count, "or");
    const XmlElement *layer = last_layer_with(node, attribute);
    mjcf_fail(&node->context->document, layer, "<%s %s=\"%.80s\"> is not supported; it can be %s", layer->tag,
              attribute, text, list.data);
    buffer_free(&list);
    return fallback;
}

bool node_flag(const MjcfNode *node, const char *attribute, bool fallback) {
    return node_choice(node, attribute, (const char *const[]){"false", "true", NULL}, fallback);
}

// Stores the first `most`, and gives how many there are, or SIZE_MAX if one is no number.
static size_t parse_numbers(const char *text, double *values, size_t most) {
    size_t count = 0;
    for (const char *at = text + strspn(text, SPACES); *at; at += strspn(at, SPACES)) {
        char *end;
        double value = strtod(at, &end);
        if (end == at || isnan(value) || !strchr(SPACES, *end)) {
            return SIZE_MAX;
        }
        if (count < most) {
            values[count] = CLAMP(value, -LARGEST_NUMBER, LARGEST_NUMBER);
        }
        count++;
        at = end;
    }
    return count;
}

size_t node_numbers(const MjcfNode *node, const char *attribute, double *values, size_t least, size_t most) {
    MjcfDocument *document = &node->context->document;
    size_t given = 0;
    for (size_t i = 0; i < node->layer_count; i++) {
        const char *text = xml_attribute(node->layers[i], attribute);
        size_t count = text ? parse_numbers(text, values, most) : 0;
        if (count > 0 && (count < least || count > most)) {
            mjcf_fail(document, node->layers[i], "<%s %s=\"%.80s\"> needs %s%zu number%s",
                      node->layers[i]->tag, attribute, text, least < most ? "at most " : "", most,
                      most == 1 ? "" : "s");
        } else if (count > 0) {
            given = count;
        }
    }
    return given;
}

double node_number(const MjcfNode *node, const char *attribute, double fallback) {
    node_numbers(node, attribute, &fallback, 1, 1);
    return fallback;
}

double node_amount(const MjcfNode *node, const char *attribute, double fallback) {
    double amount = node_number(node, attribute, fallback);
    if (amount < 0) {
        node_fail(node, "the %s of <%s> cannot be negative", attribute, node->element->tag);
    }
    return MAX(amount, 0);
}

double node_linear_amount(const MjcfNode *node, const char *attribute) {
    double coefficients[3] = {0};
    node_numbers(node, attribute, coefficients, 1, 3);
    if (coefficients[0] < 0 || coefficients[1] != 0 || coefficients[2] != 0) {
        node_fail(node, "a %s that is negative or not linear is not supported", attribute);
    }
    return coefficients[0];
}

Vec3 node_vector(const MjcfNode *node, const char *attribute, Vec3 fallback) {
    double values[] = {fallback.x, fallback.y, fallback.z};
    node_numbers(node, attribute, values, 3, 3);
    return vec3_make((float)values[0], (float)values[1], (float)values[2]);
}

const double *node_number_list(const MjcfNode *node, const char *attribute, size_t *count) {
    const char *text = node_text(node, attribute);
    *count = text ? parse_numbers(text, NULL, 0) : 0;
    if (*count == SIZE_MAX) {
        node_fail(node, "<%s %s> needs numbers with spaces between", node->element->tag, attribute);
        *count = 0;
    }
    double *values = arena_allocate(&node->context->document.arena, *count, sizeof *values);
    parse_numbers(*count ? text : "", values, *count);
    return values;
}

bool node_range(const MjcfNode *node, const char *range_attribute, const char *switch_attribute,
                double range[2]) {
    enum {
        AUTO = 2
    };
    range[0] = range[1] = 0;
    node_numbers(node, range_attribute, range, 2, 2);
    int setting =
        node_choice(node, switch_attribute, (const char *const[]){"false", "true", "auto", NULL}, AUTO);
    bool is_given = range[0] != 0 || range[1] != 0;
    if (setting == AUTO && is_given && !node->context->autolimits) {
        return node_fail(node, "with autolimits=\"false\", %s needs %s", range_attribute, switch_attribute);
    }
    if (setting == true && range[0] >= range[1]) {
        return node_fail(node, "the first number of %s must be below the second", range_attribute);
    }
    return setting && range[0] < range[1];
}
