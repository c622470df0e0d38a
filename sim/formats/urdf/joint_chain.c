// A joint with several freedoms becomes a chain of joints with one each, between links that have no mass.
#include "sim/formats/urdf/reader.h"

typedef struct Freedom {
    const char *suffix, *type;
    int axis; // of the joint's frame
} Freedom;

typedef struct ChainKind {
    const char *type;
    Freedom freedoms[7]; // ends with a zeroed one
} ChainKind;

static const ChainKind chain_kinds[] = {
    {"planar", {{"x", "prismatic", 0}, {"y", "prismatic", 1}, {"angle", "continuous", 2}}},
    {"spherical", {{"yaw", "continuous", 2}, {"pitch", "continuous", 1}, {"roll", "continuous", 0}}},
    {"floating",
     {{"x", "prismatic", 0},
      {"y", "prismatic", 1},
      {"z", "prismatic", 2},
      {"yaw", "continuous", 2},
      {"pitch", "continuous", 1},
      {"roll", "continuous", 0}}},
};

static const ChainKind *chain_kind_of(const XmlElement *joint) {
    for (size_t i = 0; i < COUNT_OF(chain_kinds); i++) {
        if (text_equal(xml_attribute(joint, "type"), chain_kinds[i].type)) {
            return &chain_kinds[i];
        }
    }
    return NULL;
}

bool urdf_joint_is_chain(const XmlElement *joint) {
    return chain_kind_of(joint) != NULL;
}

// Right-handed, with the normal last. A normal along Z gives X and Y, and so on in rotation.
static bool read_plane_axes(UrdfReader *reader, const XmlElement *joint, Vec3 axes[3]) {
    double axis[3];
    if (!urdf_read_axis(reader, joint, axis)) {
        return false;
    }
    int longest = 0;
    for (int i = 1; i < 3; i++) {
        longest = fabs(axis[i]) > fabs(axis[longest]) ? i : longest;
    }
    double size = fabs(axis[longest]);
    Vec3 normal = {(float)(axis[0] / size), (float)(axis[1] / size), (float)(axis[2] / size)};
    Vec3 across = axes[(longest + 1) % 3];
    axes[2] = vec3_normalize(normal);
    axes[1] = vec3_normalize(vec3_cross(axes[2], across));
    axes[0] = vec3_cross(axes[1], axes[2]);
    return true;
}

bool urdf_read_joint_chain(UrdfReader *reader, const XmlElement *joint, json_t *links, json_t *object) {
    const ChainKind *kind = chain_kind_of(joint);
    Vec3 axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    Pose origin;
    if (!urdf_origin(reader, joint, &origin) ||
        (text_equal(kind->type, "planar") && !read_plane_axes(reader, joint, axes))) {
        return false;
    }
    const char *name = xml_attribute(joint, "name");
    urdf_warn_of_others(reader, joint, " origin parent child axis ");
    urdf_warn(reader, joint, "the %s joint \"%s\" becomes a joint for each freedom, starting with \"%s_%s\"",
              kind->type, name, name, kind->freedoms[0].suffix);
    const char *parent = xml_attribute(xml_child(joint, "parent"), "link");
    for (const Freedom *freedom = kind->freedoms; freedom->suffix; freedom++) {
        json_t *part_name = json_sprintf("%s_%s", name, freedom->suffix);
        json_t *keys = json_pack("{s:o, s:s, s:o}", "name", part_name, "type", freedom->type, "axis",
                                 urdf_json_floats(&axes[freedom->axis].x, 3));
        if (freedom == kind->freedoms) {
            urdf_put_pose(keys, origin);
        }
        json_t *link = object;
        if (freedom[1].suffix) {
            link = json_pack("{s:O}", "name", part_name);
            json_array_append_new(links, link);
        }
        json_object_set_new(link, "parent", json_string(parent));
        json_object_set_new(link, "joint", keys);
        parent = json_string_value(part_name);
    }
    return true;
}
