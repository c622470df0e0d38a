#include "sim/formats/robot_file.h"

#include "base/path.h"
#include "sim/assets/loading/derive.h"

bool robot_file_is_mjcf(const XmlElement *root) {
    return text_equal(root->tag, "mujoco");
}

bool robot_file_has_extension(const char *name) {
    static const char *const extensions[] = {".urdf", ".xml", ".mjcf", ".xacro", ".sdf"};
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        if (path_has_extension(name, extensions[i])) {
            return true;
        }
    }
    return false;
}

static bool check_format(const XmlElement *root, Error *error) {
    if (text_equal(root->tag, "sdf") || text_equal(root->tag, "gazebo")) {
        return error_set(error, ERROR_INVALID,
                         "%s is an SDF file, for Gazebo, and Orrery reads URDF and MJCF; convert it with "
                         "`sdf2mjcf FILE robot.xml`, from Gazebo's sdformat-mjcf",
                         root->file);
    }
    if (text_equal(root->tag, "mujocoinclude")) {
        return error_set(error, ERROR_INVALID,
                         "%s is a part of an MJCF model; open the file that includes it", root->file);
    }
    return text_equal(root->tag, "robot") || robot_file_is_mjcf(root) ||
           error_set(error, ERROR_INVALID,
                     "%s is neither URDF nor MJCF: it starts with <%s>, not <robot> or <mujoco>", root->file,
                     root->tag);
}

XmlElement *robot_file_parse(AssetLoader *loader, const char *reference, Arena *arena, Error *error) {
    char *name = file_name_resolve(loader->naming_file, reference);
    Buffer contents = {0};
    XmlElement *root = asset_loader_read_file(loader, name, &contents, error)
                           ? xml_parse(name, &contents, arena, loader->warnings, error)
                           : NULL;
    buffer_free(&contents);
    free(name);
    if (!root) {
        asset_blame_reference(error);
    }
    return root && check_format(root, error) ? root : NULL;
}
