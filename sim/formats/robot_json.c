#include "sim/formats/robot_json.h"

#include "sim/formats/body_json.h"
#include "sim/formats/joint_json.h"
#include "sim/formats/json_fields.h"
#include "sim/formats/look_json.h"
#include "sim/formats/rig_json.h"
#include "sim/formats/robot_import.h"

static bool read_link_joints(JsonReader *reader, const Field *field, json_t *object, void *target) {
    LinkDefinition *link = target;
    if (json_array_size(json_object_get(object, field->key)) == 0) {
        return json_read_field(reader, &(Field){field->key, FIELD_OBJECT, .schema = field->schema}, object,
                               &link->joint);
    }
    List all;
    if (!json_read_field(reader, &(Field){field->key, FIELD_LIST, .schema = field->schema}, object, &all)) {
        return false;
    }
    link->joint = *(const JointDefinition *)all.items;
    link->further_joints = (List){(JointDefinition *)all.items + 1, all.count - 1};
    return true;
}

static bool finish_link(JsonReader *reader, json_t *object, void *target) {
    LinkDefinition *link = target;
    const char *name = link->body.name;
    link->body = body_defaults;
    link->body.name = name;
    if (link->parent_name &&
        (json_has(object, "position") || json_has(object, "rotation") || json_has(object, "euler_deg"))) {
        return json_fail(reader, object, NULL,
                         "only the base has a pose of its own; give this one's in its \"joint\"");
    }
    bool is_read = body_read_parts(reader, object, true, &link->body);
    link->body.given &= ~(uint32_t)(BODY_POSITION | BODY_ROTATION);
    return is_read;
}

static const Field link_fields[] = {
    NAME_FIELD("name", offsetof(LinkDefinition, body.name), true, "Unique in its robot"),
    NAME_FIELD("parent", offsetof(LinkDefinition, parent_name), false,
               "An earlier link; only the first has none"),
    {"joint", FIELD_CUSTOM, 0, .schema = &link_joint_schema, .read = read_link_joints,
     .json_schema = "{\"anyOf\":[{\"$ref\":\"#/$defs/link_joint\"},"
                    "{\"type\":\"array\",\"items\":{\"$ref\":\"#/$defs/link_joint\"}}]}",
     .help = "What joins it to its parent, or several that act in turn from the pose of the first"},
    POSE_FIELDS(offsetof(LinkDefinition, base_pose)),
    {0},
};

static const Schema link_schema = {"link",
                                   link_fields,
                                   sizeof(LinkDefinition),
                                   .defaults = &(LinkDefinition){.base_pose.rotation.w = 1},
                                   .finish = finish_link,
                                   .also =
                                       (const Schema *const[]){&body_physical_schema, &look_schema, NULL}};

static const Field links_field = {"links", FIELD_LIST, .schema = &link_schema};

// The joints that move, in order.
typedef struct MovingJoints {
    ARRAY(JointDefinition *) all;
    Map by_name;
} MovingJoints;

static MovingJoints moving_joints_of(const RobotDefinition *robot) {
    MovingJoints moving = {0};
    for (size_t i = 1; i < robot->links.count; i++) {
        const LinkDefinition *link = (const LinkDefinition *)robot->links.items + i;
        for (size_t j = 0; j < link_joint_count(link); j++) {
            JointDefinition *joint = (JointDefinition *)link_joint(link, j);
            if (joint->link_type != URDF_FIXED) {
                ARRAY_PUSH(&moving.all, joint);
                map_put_text(&moving.by_name, joint->name, joint);
            }
        }
    }
    return moving;
}

static JointDefinition *find_joint(const MovingJoints *moving, const char *name, Error *error) {
    JointDefinition *joint = map_get_text(&moving->by_name, name);
    Suggestion suggestion = {.word = name};
    for (size_t i = 0; !joint && i < moving->all.count; i++) {
        suggestion_offer(&suggestion, moving->all.items[i]->name);
    }
    if (!joint) {
        suggestion_fail(&suggestion, ERROR_INVALID, "moving joint", error);
    }
    return joint;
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
    return true;
}

static bool check_mimics(JsonReader *reader, const MovingJoints *moving) {
    for (size_t i = 0; i < moving->all.count; i++) {
        const JointDefinition *joint = moving->all.items[i];
        if (joint->mimic.joint && !find_joint(moving, joint->mimic.joint, reader->error)) {
            return json_blame(reader, source_json(joint->source), "mimic");
        }
        if (text_equal(joint->mimic.joint, joint->name)) {
            return json_fail(reader, source_json(joint->source), "mimic", "a joint cannot mimic itself");
        }
    }
    return true;
}

static bool read_start_positions(JsonReader *reader, json_t *object, const MovingJoints *moving) {
    json_t *positions = json_object_get(object, "joints");
    if (positions && !json_is_object(positions)) {
        return json_fail(reader, object, "joints", "expected an object from joint name to position");
    }
    const char *name;
    json_t *position;
    json_object_foreach(positions, name, position) {
        JointDefinition *joint = find_joint(moving, name, reader->error);
        if (!joint) {
            return json_blame(reader, positions, name);
        }
        int count = (int)link_joint_size(joint).positions;
        Field field = {name, count == 1 ? FIELD_FLOAT : FIELD_FLOATS, .count = count, .range = SCENE_RANGE};
        if (!json_read_field(reader, &field, positions, joint->start)) {
            return false;
        }
        joint->has_start = true;
        JointLimits range = joint->physics.limits;
        if (count == 1 && range.low <= range.high &&
            (joint->start[0] < range.low || joint->start[0] > range.high)) {
            scene_warn(reader, positions, name, "it starts outside its limits, %g to %g", range.low,
                       range.high);
        }
    }
    return true;
}

// A knee that cannot straighten would otherwise start outside its limits, and be pushed into them. A joint
// with a `reference` starts there.
static void start_within_limits(JsonReader *reader, const json_t *object, const MovingJoints *moving) {
    for (size_t i = 0; i < moving->all.count; i++) {
        JointDefinition *joint = moving->all.items[i];
        JointLimits range = joint->physics.limits;
        bool excludes_zero = range.low <= range.high && (range.low > 0 || range.high < 0);
        bool is_placed =
            joint->mimic.joint || joint->has_start || json_has(source_json(joint->source), "reference");
        if (excludes_zero && !is_placed && link_joint_size(joint).positions == 1) {
            joint->start[0] = range.low > 0 ? range.low : range.high;
            joint->has_start = true;
            scene_warn(reader, object, NULL,
                       "the joint \"%s\" starts at its limit of %g, since 0 lies outside", joint->name,
                       joint->start[0]);
        }
    }
}

static bool read_joints(JsonReader *reader, json_t *object, const RobotDefinition *robot) {
    MovingJoints moving = moving_joints_of(robot);
    bool is_valid = check_mimics(reader, &moving) && read_start_positions(reader, object, &moving);
    if (is_valid) {
        start_within_limits(reader, object, &moving);
    }
    ARRAY_FREE(&moving.all);
    map_free(&moving.by_name);
    return is_valid;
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

static bool read_links(JsonReader *reader, json_t *object, RobotDefinition *robot) {
    if (json_array_size(json_object_get(object, "links")) > ROBOT_MAX_LINKS) {
        error_set(reader->error, ERROR_LIMIT, "past the limit of %d links in a robot", ROBOT_MAX_LINKS);
        return json_blame(reader, object, NULL);
    }
    return json_read_field(reader, &links_field, object, &robot->links) &&
           (robot->links.count > 0 ||
            json_fail(reader, object, "links", "a robot needs at least one link")) &&
           connect_links(reader, robot);
}

static const Field loops_field = {"loops", FIELD_LIST, .schema = &joint_schema};

static bool finish_robot(JsonReader *reader, json_t *object, void *target) {
    RobotDefinition *robot = target;
    robot->source = source_keep(reader->arena, object);
    if ((!json_has(object, "links") && !robot_import_file(reader, object)) ||
        !json_read_fields(reader, &robot_schema, object, robot) || !read_links(reader, object, robot) ||
        !json_read_fields(reader, &rig_schema, object, &robot->rig) ||
        (json_has(object, "loops") && !json_read_field(reader, &loops_field, object, &robot->loops))) {
        return false;
    }
    Pose base = ((const LinkDefinition *)robot->links.items)->base_pose;
    if (!vec3_is_zero(base.position) || base.rotation.w != 1) {
        robot->pose = pose_compose(robot->pose, base);
    }
    robot->fixed |= !json_has(object, "fixed") && looks_fixed(robot);
    return read_joints(reader, object, robot);
}

static const Field robot_fields[] = {
    NAME_FIELD("name", offsetof(RobotDefinition, name), true,
               "Its links are the bodies NAME/link, and its joints NAME/joint"),
    {"file", FIELD_LATER, .json_schema = "{\"type\":\"string\"}", .help = "A URDF or MJCF file"},
    {"packages", FIELD_LATER,
     .json_schema = "{\"type\":\"object\",\"additionalProperties\":{\"type\":\"string\"}}",
     .help = "The folder of each package that package:// paths name"},
    {"keyframe", FIELD_LATER, .json_schema = "{\"type\":\"string\"}",
     .help = "The keyframe of an MJCF file to start at"},
    {"links", FIELD_LATER, .schema = &link_schema,
     .json_schema = "{\"type\":\"array\",\"items\":{\"$ref\":\"#/$defs/link\"}}",
     .help = "In place of a file: the links, parents first"},
    {"loops", FIELD_LATER, .schema = &joint_schema,
     .json_schema = "{\"type\":\"array\",\"items\":{\"$ref\":\"#/$defs/joint\"}}",
     .help = "Further joints between its links, as in a scene"},
    {"joints", FIELD_LATER,
     .json_schema = "{\"type\":\"object\",\"additionalProperties\":{\"type\":[\"number\",\"array\"]}}",
     .help = "Joint positions at the start, by name; a rotation for a ball, and a position and a rotation "
             "for a free joint"},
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

const Schema robot_schema = {"robot",
                             robot_fields,
                             sizeof(RobotDefinition),
                             .defaults = &robot_defaults,
                             .finish = finish_robot,
                             .also = (const Schema *const[]){&rig_schema, NULL}};

void link_json_add_joint(json_t *link, json_t *joint) {
    json_t *earlier = json_object_get(link, "joint");
    if (json_is_array(earlier)) {
        json_array_append_new(earlier, joint);
    } else {
        json_object_set_new(link, "joint", earlier ? json_pack("[Oo]", earlier, joint) : joint);
    }
}

static void add_joint(json_t *link, const JointDefinition *joint, json_t *positions) {
    link_json_add_joint(link, joint_to_json(joint, true));
    size_t count = link_joint_size(joint).positions;
    if (count == 1) {
        json_object_set_new(positions, joint->name,
                            json_of_float(joint->has_start ? joint->start[0] : joint->reference));
    } else if (count > 1 && joint->has_start) {
        json_object_set_new(positions, joint->name, json_of_floats(joint->start, count));
    }
}

json_t *robot_to_json(const RobotDefinition *robot) {
    const LinkDefinition *links = robot->links.items;
    json_t *array = json_array();
    json_t *positions = json_object();
    for (size_t i = 0; i < robot->links.count; i++) {
        json_t *link = body_to_json(&links[i].body);
        if (i > 0) {
            json_object_set_new(link, "parent", json_string(links[links[i].parent].body.name));
        }
        for (size_t j = 0; i > 0 && j < link_joint_count(&links[i]); j++) {
            add_joint(link, link_joint(&links[i], j), positions);
        }
        json_array_append_new(array, link);
    }
    json_t *loops = json_array();
    for (size_t i = 0; i < robot->loops.count; i++) {
        json_array_append_new(loops, joint_to_json((const JointDefinition *)robot->loops.items + i, false));
    }
    json_t *object = json_pack("{sssosososo}", "name", robot->name, "tags", json_of_strings(robot->tags),
                               "joints", positions, "links", array, "loops", loops);
    json_set_plain_fields(object, robot_fields, robot, NULL);
    json_set_pose(object, robot->pose);
    json_object_update_new(object, rig_to_json(&robot->rig, NULL));
    return object;
}
