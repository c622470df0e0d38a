#include "sim/formats/robot_json.h"

#include "sim/definitions/look.h"
#include "sim/formats/body_json.h"
#include "sim/formats/joint_json.h"
#include "sim/formats/json_fields.h"
#include "sim/formats/look_json.h"
#include "sim/formats/urdf/urdf.h"
#include "sim/physics/robot.h"

static bool finish_link(JsonReader *reader, json_t *object, void *target) {
    LinkDefinition *link = target;
    const char *name = link->body.name;
    link->body = body_defaults;
    link->body.name = name;
    return body_read_parts(reader, object, true, &link->body);
}

static const Field link_fields[] = {
    NAME_FIELD("name", offsetof(LinkDefinition, body.name), true, "Unique in its robot"),
    NAME_FIELD("parent", offsetof(LinkDefinition, parent_name), false,
               "An earlier link; only the first has none"),
    {"joint", FIELD_OBJECT, offsetof(LinkDefinition, joint), .schema = &link_joint_schema,
     .help = "What joins it to its parent"},
    {0},
};

static const Schema link_schema = {"link", link_fields, sizeof(LinkDefinition), .finish = finish_link,
                                   .also =
                                       (const Schema *const[]){&body_physical_schema, &look_schema, NULL}};

static const Field links_field = {"links", FIELD_LIST, .schema = &link_schema};

static bool import_links(JsonReader *reader, json_t *object) {
    const json_t *file = json_object_get(object, "file");
    const json_t *packages = json_object_get(object, "packages");
    if (!json_is_string(file)) {
        return json_fail(reader, object, file ? "file" : NULL,
                         "a robot needs \"file\", the path of a URDF file, or \"links\"");
    }
    if (packages && !json_is_object(packages)) {
        return json_fail(reader, object, "packages", "expected an object from package name to folder");
    }
    json_t *links = urdf_import(scene_reader_loader(reader, object, "file"), json_string_value(file),
                                packages, reader->error);
    if (!links) {
        return json_blame(reader, object, "file");
    }
    json_object_set_new(object, "links", links);
    return true;
}

static LinkDefinition *find_joint(const RobotDefinition *robot, const char *name, Error *error) {
    LinkDefinition *links = robot->links.items;
    Suggestion suggestion = {.word = name};
    for (size_t i = 1; i < robot->links.count; i++) {
        if (links[i].joint.physics.type == JOINT_FIXED) {
            continue;
        }
        if (text_equal(links[i].joint.name, name)) {
            return &links[i];
        }
        suggestion_offer(&suggestion, links[i].joint.name);
    }
    suggestion_fail(&suggestion, ERROR_INVALID, "moving joint", error);
    return NULL;
}

static bool connect_links(JsonReader *reader, RobotDefinition *robot) {
    LinkDefinition *links = robot->links.items;
    for (size_t i = 0; i < robot->links.count; i++) {
        LinkDefinition *link = &links[i];
        bool is_base = i == 0;
        if (is_base == (link->parent_name != NULL) || is_base == (link->joint.name != NULL)) {
            return json_fail(
                reader, source_json(link->body.source), NULL,
                "every link but the first needs a \"parent\" and a \"joint\", and the first takes neither");
        }
        link->parent = (int)i - 1;
        while (link->parent >= 0 && !text_equal(links[link->parent].body.name, link->parent_name)) {
            link->parent--;
        }
        if (!is_base && link->parent < 0) {
            return json_fail(reader, source_json(link->body.source), "parent",
                             "no earlier link is named \"%s\"", link->parent_name);
        }
    }
    for (size_t i = 1; i < robot->links.count; i++) {
        const char *followed = links[i].joint.mimic.joint;
        if (followed && !find_joint(robot, followed, reader->error)) {
            return json_blame(reader, source_json(links[i].joint.source), "mimic");
        }
        if (text_equal(followed, links[i].joint.name)) {
            return json_fail(reader, source_json(links[i].joint.source), "mimic",
                             "a joint cannot mimic itself");
        }
    }
    return true;
}

static bool read_start_positions(JsonReader *reader, json_t *object, RobotDefinition *robot) {
    json_t *positions = json_object_get(object, "joints");
    if (positions && !json_is_object(positions)) {
        return json_fail(reader, object, "joints", "expected an object from joint name to position");
    }
    const char *name;
    json_t *position;
    json_object_foreach(positions, name, position) {
        LinkDefinition *link = find_joint(robot, name, reader->error);
        if (!link) {
            return json_blame(reader, positions, name);
        }
        if (!json_read_field(reader, &(Field){name, FIELD_FLOAT, .range = SCENE_RANGE}, positions,
                             &link->start_position)) {
            return false;
        }
        JointLimits range = link->joint.physics.limits;
        if (range.low <= range.high &&
            (link->start_position < range.low || link->start_position > range.high)) {
            scene_warn(reader, positions, name, "it starts outside its limits, %g to %g", range.low,
                       range.high);
        }
    }
    return true;
}

// A knee that cannot straighten would otherwise start outside its limits, and be pushed into them.
static void start_within_limits(JsonReader *reader, const json_t *object, RobotDefinition *robot) {
    LinkDefinition *links = robot->links.items;
    for (size_t i = 1; i < robot->links.count; i++) {
        const JointDefinition *joint = &links[i].joint;
        JointLimits range = joint->physics.limits;
        bool excludes_zero = range.low <= range.high && (range.low > 0 || range.high < 0);
        bool is_placed =
            joint->mimic.joint || json_object_get(json_object_get(object, "joints"), joint->name);
        if (excludes_zero && !is_placed && joint->physics.type != JOINT_FIXED) {
            links[i].start_position = range.low > 0 ? range.low : range.high;
            scene_warn(reader, object, NULL,
                       "the joint \"%s\" starts at its limit of %g, since 0 lies outside", joint->name,
                       links[i].start_position);
        }
    }
}

// URDF files fix a robot by calling its base "world", or by giving no mass to it and what is bolted to it.
static bool looks_fixed(const RobotDefinition *robot) {
    const LinkDefinition *links = robot->links.items;
    bool is_bolted[ROBOT_MAX_LINKS];
    bool has_mass = false;
    for (size_t i = 0; i < robot->links.count; i++) {
        is_bolted[i] = i == 0 || (links[i].joint.physics.type == JOINT_FIXED && is_bolted[links[i].parent]);
        has_mass |=
            is_bolted[i] && (links[i].body.properties.mass > 0 || links[i].body.properties.density > 0);
    }
    return !has_mass || text_equal(links[0].body.name, "world");
}

static bool finish_robot(JsonReader *reader, json_t *object, void *target) {
    RobotDefinition *robot = target;
    robot->source = source_keep(reader->arena, object);
    if (!json_object_get(object, "links") && !import_links(reader, object)) {
        return false;
    }
    if (json_array_size(json_object_get(object, "links")) > ROBOT_MAX_LINKS) {
        error_set(reader->error, ERROR_LIMIT, "past the limit of %d links in a robot", ROBOT_MAX_LINKS);
        return json_blame(reader, object, NULL);
    }
    if (!json_read_field(reader, &links_field, object, &robot->links)) {
        return false;
    }
    if (robot->links.count == 0) {
        return json_fail(reader, object, "links", "a robot needs at least one link");
    }
    if (!connect_links(reader, robot)) {
        return false;
    }
    robot->fixed |= !json_object_get(object, "fixed") && looks_fixed(robot);
    start_within_limits(reader, object, robot);
    return read_start_positions(reader, object, robot);
}

static const Field robot_fields[] = {
    NAME_FIELD("name", offsetof(RobotDefinition, name), true,
               "Its links are the bodies NAME/link, and its joints NAME/joint"),
    {"file", FIELD_LATER, .json_schema = "{\"type\":\"string\"}", .help = "A URDF file"},
    {"packages", FIELD_LATER,
     .json_schema = "{\"type\":\"object\",\"additionalProperties\":{\"type\":\"string\"}}",
     .help = "The folder of each package that package:// paths name"},
    {"links", FIELD_LATER, .schema = &link_schema,
     .json_schema = "{\"type\":\"array\",\"items\":{\"$ref\":\"#/$defs/link\"}}",
     .help = "In place of a file: the links, parents first"},
    {"joints", FIELD_LATER,
     .json_schema = "{\"type\":\"object\",\"additionalProperties\":{\"type\":\"number\"}}",
     .help = "Joint positions at the start, by name"},
    {"fixed", FIELD_BOOL, offsetof(RobotDefinition, fixed),
     .help = "The base is fixed; by default only if it has no mass or is named \"world\""},
    {"self_collision", FIELD_BOOL, offsetof(RobotDefinition, self_collision),
     .help = "Links that are not parent and child collide"},
    {"tags", FIELD_STRINGS, offsetof(RobotDefinition, tags), .help = "Given to every link that has none"},
    POSE_FIELDS(offsetof(RobotDefinition, pose)),
    VECTOR_FIELD("velocity", offsetof(RobotDefinition, velocity), false, "Of a floating base"),
    VECTOR_FIELD("angular_velocity", offsetof(RobotDefinition, angular_velocity), false,
                 "Of a floating base"),
    {0},
};

const Schema robot_schema = {"robot", robot_fields, sizeof(RobotDefinition), .defaults = &robot_defaults,
                             .finish = finish_robot};

json_t *robot_to_json(const RobotDefinition *robot) {
    const LinkDefinition *links = robot->links.items;
    json_t *array = json_array();
    json_t *positions = json_object();
    for (size_t i = 0; i < robot->links.count; i++) {
        json_t *link = body_to_json(&links[i].body);
        if (i > 0) {
            json_object_set_new(link, "parent", json_string(links[links[i].parent].body.name));
            json_object_set_new(link, "joint", joint_to_json(&links[i].joint, true));
        }
        if (i > 0 && links[i].joint.link_type != URDF_FIXED) {
            json_object_set_new(positions, links[i].joint.name, json_of_float(links[i].start_position));
        }
        json_array_append_new(array, link);
    }
    json_t *object = json_pack("{sssososo}", "name", robot->name, "tags", json_of_strings(robot->tags),
                               "joints", positions, "links", array);
    json_set_plain_fields(object, robot_fields, robot, NULL);
    json_set_pose(object, robot->pose);
    return object;
}
