// The joints with several freedoms. Each freedom also has a name of its own, by which it is read, set and
// driven.
#include "sim/formats/urdf/reader.h"

typedef struct Freedom {
    const char *suffix, *type;
    int axis; // of the joint's frame
} Freedom;

// Each ends with a zeroed one. A ball has the last three of a free joint's.
static const Freedom planar_freedoms[] = {
    {"x", "prismatic", 0}, {"y", "prismatic", 1}, {"angle", "continuous", 2}, {0}};
static const Freedom free_freedoms[] = {
    {"x", "prismatic", 0},
    {"y", "prismatic", 1},
    {"z", "prismatic", 2},
    {"yaw", "continuous", 2},
    {"pitch", "continuous", 1},
    {"roll", "continuous", 0},
    {0},
};

bool urdf_joint_is_chain(const XmlElement *joint) {
    const char *type = xml_attribute(joint, "type");
    return type && xml_word_is_listed(type, " planar spherical floating ");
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

static json_t *describe_freedom(const char *name, const Freedom *freedom, const Vec3 axes[3]) {
    return json_pack("{s:o, s:s, s:o}", "name", json_sprintf("%s_%s", name, freedom->suffix), "type",
                     freedom->type, "axis", json_float_list(&axes[freedom->axis].x, 3));
}

// A link with no mass follows each of its joints but the last, and is named like that joint.
static void add_planar_chain(const char *name, const char *parent, Pose origin, const Vec3 axes[3],
                             json_t *links, json_t *object) {
    for (const Freedom *freedom = planar_freedoms; freedom->suffix; freedom++) {
        json_t *keys = describe_freedom(name, freedom, axes);
        json_put_pose(keys, freedom == planar_freedoms ? origin : pose_identity());
        json_t *link = object;
        if (freedom[1].suffix) {
            link = json_pack("{s:s}", "name", json_member_text(keys, "name"));
            json_array_append_new(links, link);
        }
        json_put_text(link, "parent", parent);
        json_object_set_new(link, "joint", keys);
        parent = json_member_text(keys, "name");
    }
}

static void add_joint_with_parts(const char *name, bool is_ball, Pose origin, const Vec3 axes[3],
                                 json_t *object) {
    json_t *whole = json_pack("{s:s, s:s}", "name", name, "type", is_ball ? "ball" : "free");
    json_put_pose(whole, origin);
    json_put_item(object, "joint", whole);
    for (const Freedom *freedom = free_freedoms + (is_ball ? 3 : 0); freedom->suffix; freedom++) {
        json_t *part = describe_freedom(name, freedom, axes);
        json_put_text(part, "part", freedom->suffix);
        json_put_item(object, "joint", part);
    }
}

bool urdf_read_joint_chain(UrdfReader *reader, const XmlElement *joint, json_t *links, json_t *object) {
    const char *type = xml_attribute(joint, "type");
    bool is_planar = text_equal(type, "planar");
    Vec3 axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    Pose origin;
    if (!urdf_origin(reader, joint, &origin) || (is_planar && !read_plane_axes(reader, joint, axes))) {
        return false;
    }
    const char *name = xml_attribute(joint, "name");
    const char *parent = xml_attribute(xml_child(joint, "parent"), "link");
    urdf_warn_of_others(reader, joint, " origin parent child axis ");
    if (is_planar) {
        urdf_warn(reader, joint,
                  "the planar joint \"%s\" becomes a joint for each freedom, starting with \"%s_x\"", name,
                  name);
        add_planar_chain(name, parent, origin, axes, links, object);
    } else {
        json_put_text(object, "parent", parent);
        add_joint_with_parts(name, text_equal(type, "spherical"), origin, axes, object);
    }
    return true;
}
