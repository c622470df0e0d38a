// Robots in JSON.
//
//     {"name": "arm", "file": "arm.urdf", "packages": {"arm_description": "../arm"},
//      "fixed": true, "self_collision": false, "position": [0, 0, 0], "joints": {"elbow": 0.5}}
//
// Reading a `file` adds its `links` to the JSON, so a replay never needs the importer. Scenes may also
// write them out. Parents come before their children, and the first link is the base:
//
//     "links": [
//       {"name": "base", "mass": 1, "shape": {...}, "visual": [...]},
//       {"name": "forearm", "parent": "base", "mass": 2, "center_of_mass": [0, 0, 0.1],
//        "inertia": [0.1, 0.1, 0.01], "inertia_rotation": [0, 0, 0, 1],
//        "joint": {"name": "elbow", "type": "revolute", "position": [0, 0, 0.3], "rotation": [0, 0, 0, 1],
//                  "axis": [0, 1, 0], "limits": [-2, 2], "damping": 0, "friction": 0,
//                  "max_effort": 300, "max_velocity": 10,
//                  "mimic": {"joint": "shoulder", "multiplier": 1, "offset": 0}}}]
//
// A link takes the keys of a body, but for its velocities and motion. Without `shape` it collides with
// nothing, and without `mass` it has none. Only the base takes a pose, which is in the robot's frame. A
// joint's pose is the link's frame in its parent's, and `axis` is in the link's frame. rig_json.h has the
// robot's other keys.
#pragma once

#include "sim/definitions/robot.h"
#include "sim/formats/scene_reader.h"

extern const Schema robot_schema;

// A new object that reads back to the same robot.
json_t *robot_to_json(const RobotDefinition *robot);
// Makes the link's `joint` this one, or a list that ends with it. Takes `joint`.
void link_json_add_joint(json_t *link, json_t *joint);
