// Lists of numbers in attributes, with the slips that published files have and that other readers pass over.
#include <float.h>

#include "sim/formats/urdf/reader.h"

#define OPTIONAL_VARIABLE "$(optenv "

enum {
    MOST_NUMBERS = 4
};

typedef struct Numbers {
    double values[MOST_NUMBERS];
    int count; // -1 if something is no number
    bool has_commas, has_stray_dot;
} Numbers;

static Numbers parse_numbers(const char *text) {
    Numbers numbers = {0};
    for (const char *at = text + strspn(text, " "); *at; at += strspn(at, " ")) {
        char *end;
        double value = strtod(at, &end);
        bool has_stray_dot = end > at && *end == '.';
        if (end == at || isnan(value) || !strchr(" ,", end[has_stray_dot]) || numbers.count == MOST_NUMBERS) {
            return (Numbers){.count = -1};
        }
        // Limits are written as "inf" or 1e308 to mean none.
        numbers.values[numbers.count++] = CLAMP(value, -FLT_MAX, FLT_MAX);
        numbers.has_stray_dot |= has_stray_dot;
        at = end + has_stray_dot;
        at += strspn(at, " ");
        numbers.has_commas |= *at == ',';
        at += *at == ',';
    }
    return numbers;
}

// A comma may be a decimal one, as in "0,5 1", so commas count only where they part every number from the
// next.
static bool commas_are_plain(const char *text, int count) {
    int commas = 0;
    for (const char *at = strchr(text, ','); at; at = strchr(at + 1, ',')) {
        commas++;
    }
    return commas >= count - 1;
}

bool urdf_numbers(UrdfReader *reader, const XmlElement *element, const char *attribute, double *values,
                  int count) {
    const char *text = xml_attribute(element, attribute);
    if (!text) {
        return true;
    }
    Numbers numbers = parse_numbers(text);
    bool has_fourth = count == 3 && numbers.count == 4 && !numbers.has_commas;
    if ((numbers.count != count && !has_fourth) || (numbers.has_commas && !commas_are_plain(text, count))) {
        return strchr(text, '$') ? urdf_fail(reader, element, XACRO_ADVICE)
                                 : urdf_fail(reader, element, "<%s %s=\"%.80s\"> needs %d number%s",
                                             element->tag, attribute, text, count,
                                             count == 1 ? ", with a decimal point"
                                                        : "s, with decimal points and spaces between");
    }
    const char *slip = has_fourth              ? "its fourth number"
                       : numbers.has_commas    ? "its commas"
                       : numbers.has_stray_dot ? "its stray dot"
                                               : NULL;
    if (slip) {
        urdf_warn(reader, element, "<%s %s=\"%.80s\"> is read without %s", element->tag, attribute, text,
                  slip);
    }
    memcpy(values, numbers.values, (size_t)count * sizeof *values);
    return true;
}

// The environment is never read, so that a file means the same everywhere.
static const char *with_defaults(UrdfReader *reader, const XmlElement *element, const char *text,
                                 Arena *arena) {
    Buffer result = {0};
    for (const char *start; (start = strstr(text, OPTIONAL_VARIABLE)) && strchr(start, ')');) {
        const char *name = start + strlen(OPTIONAL_VARIABLE);
        name += strspn(name, " ");
        int name_length = (int)strcspn(name, " )");
        const char *value = name + name_length + strspn(name + name_length, " ");
        int value_length = (int)strcspn(value, ")");
        buffer_printf(&result, "%.*s%.*s", (int)(start - text), text, value_length, value);
        urdf_warn(reader, element, "$(optenv %.*s) is read as its default, \"%.*s\"", name_length, name,
                  value_length, value);
        text = value + value_length + 1;
    }
    buffer_append_text(&result, text);
    const char *kept = arena_copy_text(arena, buffer_text(&result));
    buffer_free(&result);
    return kept;
}

void urdf_expand_variables(UrdfReader *reader, const XmlElement *element, Arena *arena) {
    for (const char **pair = element->attributes; *pair; pair += 2) {
        if (strstr(pair[1], OPTIONAL_VARIABLE)) {
            pair[1] = with_defaults(reader, element, pair[1], arena);
        }
    }
}
