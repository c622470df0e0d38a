// A link's <inertial> element, as principal moments and their axes.
#include "sim/assets/urdf/reader.h"

enum {
    JACOBI_TURNS = 48
};

// Turns the axes about `axis` so that the product of inertia of the other two vanishes.
static void jacobi_turn(double tensor[3][3], int axis, double rotation[4]) {
    int p = (axis + 1) % 3;
    int q = (axis + 2) % 3;
    double product = tensor[p][q];
    if (fabs(product) <= 1e-12 * (fabs(tensor[p][p]) + fabs(tensor[q][q]))) {
        return;
    }
    double cotangent = (tensor[p][p] - tensor[q][q]) / (2 * product); // of twice the angle
    double tangent = (cotangent < 0 ? -1 : 1) / (fabs(cotangent) + sqrt(cotangent * cotangent + 1));
    double cosine = 1 / sqrt(tangent * tangent + 1);
    double sine = tangent * cosine;
    double with_p = tensor[axis][p];
    double with_q = tensor[axis][q];
    tensor[p][p] += tangent * product;
    tensor[q][q] -= tangent * product;
    tensor[p][q] = tensor[q][p] = 0;
    tensor[axis][p] = tensor[p][axis] = cosine * with_p + sine * with_q;
    tensor[axis][q] = tensor[q][axis] = cosine * with_q - sine * with_p;

    double half_cosine = sqrt((1 + cosine) / 2);
    double half_sine = sine / (2 * half_cosine);
    double old[] = {rotation[0], rotation[1], rotation[2], rotation[3]};
    rotation[axis] = half_cosine * old[axis] + half_sine * old[3];
    rotation[p] = half_cosine * old[p] + half_sine * old[q];
    rotation[q] = half_cosine * old[q] - half_sine * old[p];
    rotation[3] = half_cosine * old[3] - half_sine * old[axis];
}

static Quat diagonalize(double tensor[3][3], double moments[3]) {
    double rotation[4] = {0, 0, 0, 1};
    for (int turn = 0; turn < JACOBI_TURNS; turn++) {
        jacobi_turn(tensor, turn % 3, rotation);
    }
    for (int i = 0; i < 3; i++) {
        moments[i] = tensor[i][i];
    }
    return (Quat){(float)rotation[0], (float)rotation[1], (float)rotation[2], (float)rotation[3]};
}

static bool read_tensor(UrdfReader *reader, const XmlElement *inertia, double tensor[3][3]) {
    for (int row = 0; row < 3; row++) {
        for (int column = row; column < 3; column++) {
            char attribute[] = {'i', (char)('x' + row), (char)('x' + column), 0};
            if (!urdf_numbers(reader, inertia, attribute, &tensor[row][column], 1)) {
                return false;
            }
            tensor[column][row] = tensor[row][column];
        }
    }
    return true;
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
    double tensor[3][3] = {0};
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
    double moments[3];
    Quat axes = quat_normalize(quat_multiply(frame.rotation, diagonalize(tensor, moments)));
    warn_if_impossible(reader, link, moments);
    for (int i = 0; i < 3; i++) {
        moments[i] = fabs(moments[i]);
    }
    json_object_set_new(object, "mass", urdf_json_number(mass));
    json_object_set_new(object, "center_of_mass", urdf_json_floats(&frame.position.x, 3));
    json_object_set_new(object, "inertia", urdf_json_numbers(moments, 3));
    json_object_set_new(object, "inertia_rotation", urdf_json_floats(&axes.x, 4));
    return true;
}
