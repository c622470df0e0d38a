#include "sim/formats/urdf/reader.h"

bool urdf_fail(UrdfReader *reader, const XmlElement *element, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    xml_fail(reader->error, element, format, arguments);
    va_end(arguments);
    return false;
}

void urdf_warn(UrdfReader *reader, const XmlElement *element, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    xml_warn(reader->loader->warnings, element, format, arguments);
    va_end(arguments);
}

void urdf_warn_of_others(UrdfReader *reader, const XmlElement *element, const char *known) {
    for (const XmlElement *child = element ? element->first_child : NULL; child; child = child->next) {
        if (!xml_word_is_listed(child->tag, known)) {
            text_list_add_once(reader->loader->warnings, "%s: <%s> in <%s> is ignored", reader->name,
                               child->tag, element->tag);
        } else if (!xml_word_is_listed(child->tag, " link joint material visual collision ") &&
                   xml_next_alike(child)) {
            urdf_warn(reader, xml_next_alike(child), "only the first <%s> in <%s> is used", child->tag,
                      element->tag);
        }
    }
}

void urdf_warn_of_attributes(UrdfReader *reader, const XmlElement *element, const char *known) {
    for (size_t i = 0; element && element->attributes[i]; i += 2) {
        if (!xml_word_is_listed(element->attributes[i], known)) {
            text_list_add_once(reader->loader->warnings, "%s: the attribute %s of <%s> is ignored",
                               reader->name, element->attributes[i], element->tag);
        }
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
