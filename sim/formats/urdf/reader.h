// Private to this folder: what the parts of the URDF importer share.
#pragma once

#include "sim/assets/loading/loader.h"
#include "sim/formats/xml/json_numbers.h"
#include "sim/formats/xml/xml_tree.h"

#define XACRO_ADVICE "this is a xacro file; expand it first, with `xacro FILE -o robot.urdf`"

typedef struct UrdfReader {
    AssetLoader *loader; // its naming file is NULL, since the names given to it are resolved already
    const char *name;
    const char *scene_file; // that names the robot, and the folders of `packages`
    const json_t *packages;
    Map links;             // by name
    Map joints, materials; // elements by name
    bool has_visuals;
    Error *error;
} UrdfReader;

// These start with the element's place. The first returns false.
bool urdf_fail(UrdfReader *reader, const XmlElement *element, const char *format, ...) PRINTF_LIKE(3);
void urdf_warn(UrdfReader *reader, const XmlElement *element, const char *format, ...) PRINTF_LIKE(3);
// Warns once for each kind of child that is not in `known`, a list of tags that each have a space on both
// sides, and of a second child where URDF allows one.
void urdf_warn_of_others(UrdfReader *reader, const XmlElement *element, const char *known);
void urdf_warn_of_attributes(UrdfReader *reader, const XmlElement *element, const char *known);

// An absent element or attribute leaves `values` as they are.
bool urdf_numbers(UrdfReader *reader, const XmlElement *element, const char *attribute, double *values,
                  int count);
// Replaces each $(optenv NAME default) in its attributes by the default.
void urdf_expand_variables(UrdfReader *reader, const XmlElement *element, Arena *arena);
// The pose in the element's <origin>.
bool urdf_origin(UrdfReader *reader, const XmlElement *element, Pose *pose);

// Each adds its keys to the link's JSON.
bool urdf_read_collisions(UrdfReader *reader, const XmlElement *link, json_t *object);
bool urdf_read_visuals(UrdfReader *reader, const XmlElement *link, json_t *object);
bool urdf_read_inertial(UrdfReader *reader, const XmlElement *link, json_t *object);
// These also append to `links` those that a joint with several freedoms needs before this one.
bool urdf_read_joint(UrdfReader *reader, const XmlElement *joint, json_t *links, json_t *object);
bool urdf_read_joint_chain(UrdfReader *reader, const XmlElement *joint, json_t *links, json_t *object);

bool urdf_joint_is_chain(const XmlElement *joint);
// Not zero, but of any length.
bool urdf_read_axis(UrdfReader *reader, const XmlElement *joint, double axis[3]);

// The name of the file that a `filename` attribute means, which the caller frees, or NULL.
char *urdf_find_file(UrdfReader *reader, const char *filename, Error *error);
