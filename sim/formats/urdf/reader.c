#include "sim/formats/urdf/reader.h"

#include <float.h>
#include <string.h>

bool urdf_fail(UrdfReader *reader, const XmlElement *element, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_vset(reader->error, ERROR_INVALID, format, arguments);
    va_end(arguments);
    return error_prefix(reader->error, "%s:%lu", reader->name, element->line);
}

void urdf_warn(UrdfReader *reader, const XmlElement *element, const char *format, ...) {
    Buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    text_list_add_once(reader->loader->warnings, "%s:%lu: %s", reader->name, element->line, message.data);
    buffer_free(&message);
}

void urdf_warn_of_others(UrdfReader *reader, const XmlElement *element, const char *known) {
    for (const XmlElement *child = element ? element->first_child : NULL; child; child = child->next) {
        char *word = text_format(" %s ", child->tag);
        if (!strstr(known, word)) {
            text_list_add_once(reader->loader->warnings, "%s: <%s> in <%s> is ignored", reader->name,
                               child->tag, element->tag);
        } else if (!strstr(" link joint material visual collision ", word) && xml_next_alike(child)) {
            urdf_warn(reader, xml_next_alike(child), "only the first <%s> in <%s> is used", child->tag,
                      element->tag);
        }
        free(word);
    }
}

bool urdf_numbers(UrdfReader *reader, const XmlElement *element, const char *attribute, double *values,
                  int count) {
    const char *text = xml_attribute(element, attribute);
    if (!text) {
        return true;
    }
    const char *at = text;
    bool ok = true;
    for (int i = 0; i < count && ok; i++) {
        char *end;
        double value = strtod(at, &end);
        ok = end > at && !isnan(value) && (!*end || *end == ' ');
        // Limits are written as "inf" or 1e308 to mean none.
        values[i] = CLAMP(value, -FLT_MAX, FLT_MAX);
        at = end;
    }
    if (ok && !at[strspn(at, " ")]) {
        return true;
    }
    if (strchr(text, '$')) {
        return urdf_fail(reader, element, XACRO_ADVICE);
    }
    return urdf_fail(reader, element, "<%s %s=\"%.80s\"> needs %d number%s", element->tag, attribute, text,
                     count,
                     count == 1 ? ", with a decimal point" : "s, with decimal points and spaces between");
}

void urdf_warn_of_attributes(UrdfReader *reader, const XmlElement *element, const char *known) {
    for (size_t i = 0; element && element->attributes[i]; i += 2) {
        char *word = text_format(" %s ", element->attributes[i]);
        if (!strstr(known, word)) {
            text_list_add_once(reader->loader->warnings, "%s: the attribute %s of <%s> is ignored",
                               reader->name, element->attributes[i], element->tag);
        }
        free(word);
    }
}

bool urdf_origin(UrdfReader *reader, const XmlElement *element, Pose *pose) {
    const XmlElement *origin = xml_child(element, "origin");
    double xyz[3] = {0};
    double rpy[3] = {0};
    double xyzw[4] = {0};
    urdf_warn_of_attributes(reader, origin, " xyz rpy quat_xyzw ");
    if (!urdf_numbers(reader, origin, "xyz", xyz, 3) || !urdf_numbers(reader, origin, "rpy", rpy, 3) ||
        !urdf_numbers(reader, origin, "quat_xyzw", xyzw, 4)) {
        return false;
    }
    *pose = (Pose){{(float)xyz[0], (float)xyz[1], (float)xyz[2]}, quat_from_euler(rpy[0], rpy[1], rpy[2])};
    if (xml_attribute(origin, "quat_xyzw")) {
        double size = sqrt(xyzw[0] * xyzw[0] + xyzw[1] * xyzw[1] + xyzw[2] * xyzw[2] + xyzw[3] * xyzw[3]);
        if (size == 0 || xml_attribute(origin, "rpy")) {
            return urdf_fail(reader, origin, "<origin> takes either rpy, or a quat_xyzw that is not zero");
        }
        pose->rotation = (Quat){(float)(xyzw[0] / size), (float)(xyzw[1] / size), (float)(xyzw[2] / size),
                                (float)(xyzw[3] / size)};
    }
    return true;
}

json_t *urdf_json_number(double value) {
    return json_of_float((float)CLAMP(value, -FLT_MAX, FLT_MAX));
}

json_t *urdf_json_numbers(const double *values, int count) {
    json_t *array = json_array();
    for (int i = 0; i < count; i++) {
        json_array_append_new(array, urdf_json_number(values[i]));
    }
    return array;
}

json_t *urdf_json_floats(const float *values, int count) {
    json_t *array = json_array();
    for (int i = 0; i < count; i++) {
        json_array_append_new(array, urdf_json_number(values[i]));
    }
    return array;
}

void urdf_put_pose(json_t *object, Pose pose) {
    if (!vec3_is_zero(pose.position)) {
        json_object_set_new(object, "position", urdf_json_floats(&pose.position.x, 3));
    }
    if (!vec3_is_zero(vec3_make(pose.rotation.x, pose.rotation.y, pose.rotation.z))) {
        json_object_set_new(object, "rotation", urdf_json_floats(&pose.rotation.x, 4));
    }
}
