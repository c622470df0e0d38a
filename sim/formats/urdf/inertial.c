// A link's <inertial> element, as principal moments and their axes.
#include "sim/formats/urdf/reader.h"
#include "sim/physics/collider.h"

static bool read_tensor(UrdfReader *reader, const XmlElement *inertia, double tensor[6]) {
    static const char *const attributes[] = {"ixx", "iyy", "izz", "ixy", "ixz", "iyz"};
    urdf_warn_of_attributes(reader, inertia, " ixx iyy izz ixy ixz iyz ");
    bool ok = true;
    for (size_t i = 0; i < COUNT_OF(attributes) && ok; i++) {
        ok = urdf_numbers(reader, inertia, attributes[i], &tensor[i], 1);
    }
    return ok;
}

static void warn_if_impossible(UrdfReader *reader, const XmlElement *link, const double moments[3]) {
    const char *name = xml_attribute(link, "name");
    double least = MIN(moments[0], MIN(moments[1], moments[2]));
    double most = MAX(moments[0], MAX(moments[1], moments[2]));
    double others = moments[0] + moments[1] + moments[2] - most;
    if (least < 0) {
        urdf_warn(
            reader, link,
            "the link \"%s\" has an impossible inertia: a principal moment is negative, and its size is used",
            name);
    } else if (most == 0) {
        urdf_warn(reader, link, "the link \"%s\" has mass but no inertia, like a point", name);
    } else if (most > others * 1.001) {
        urdf_warn(
            reader, link,
            "the link \"%s\" has an impossible inertia: one principal moment exceeds the other two together",
            name);
    }
}

bool urdf_read_inertial(UrdfReader *reader, const XmlElement *link, json_t *object) {
    const XmlElement *inertial = xml_child(link, "inertial");
    double mass = 0;
    double tensor[6] = {0};
    Pose frame;
    urdf_warn_of_others(reader, inertial, " origin mass inertia ");
    if (!urdf_numbers(reader, xml_child(inertial, "mass"), "value", &mass, 1) ||
        !urdf_origin(reader, inertial, &frame) ||
        !read_tensor(reader, xml_child(inertial, "inertia"), tensor)) {
        return false;
    }
    if (mass < 0) {
        urdf_warn(reader, inertial, "the link \"%s\" has a negative mass, and is given none",
                  xml_attribute(link, "name"));
    }
    if ((float)mass <= 0) {
        return true;
    }
    MassProperties principal = mass_properties_from_tensor((float)mass, frame.position, tensor);
    double moments[] = {principal.inertia.x, principal.inertia.y, principal.inertia.z};
    Quat axes = quat_normalize(quat_multiply(frame.rotation, principal.inertia_rotation));
    warn_if_impossible(reader, link, moments);
    for (int i = 0; i < 3; i++) {
        moments[i] = fabs(moments[i]);
    }
    json_object_set_new(object, "mass", json_rounded(mass));
    json_object_set_new(object, "center_of_mass", json_float_list(&frame.position.x, 3));
    json_object_set_new(object, "inertia", json_rounded_list(moments, 3));
    json_object_set_new(object, "inertia_rotation", json_float_list(&axes.x, 4));
    return true;
}
