// Questions about a robot, as it stands or in any other configuration. None changes the world. `robot` is the
// id of its base, and matrices lie row by row.
//
// Positions and velocities are MuJoCo's qpos and qvel, but for the order within a quaternion. A floating base
// comes first, as a free joint, and then the links' joints in order:
//
//   joint                positions                             velocities
//   revolute, prismatic  1                                     1
//   ball                 4: x, y, z, w                         3: angular, in the link's frame
//   free                 7: the origin's x, y, z; x, y, z, w   6: the origin's; angular, in the link's frame
//
// A floating base's are in the world; a free joint's are in its link's frame at rest (see `origin`). Where a
// call takes `positions`, NULL means the present ones.
#pragma once

#include "sim/physics/robot.h"

// Counts, or places in the two arrays.
typedef struct RobotCoordinates {
    size_t positions, velocities;
} RobotCoordinates;

RobotCoordinates physics_robot_size(const PhysicsWorld *world, uint32_t robot);
// Where those of a link's joint begin. `link` is an index.
RobotCoordinates physics_link_coordinates(const PhysicsWorld *world, uint32_t robot, size_t link);
// Either array may be NULL.
void physics_get_configuration(const PhysicsWorld *world, uint32_t robot, double *positions,
                               double *velocities);
// The one call here that is an edit, as for a keyframe. NULL keeps what is there.
void physics_set_configuration(PhysicsWorld *world, uint32_t robot, const double *positions,
                               const double *velocities);

// Gives a pose in the world for each link, those without a body too.
void physics_forward_kinematics(const PhysicsWorld *world, uint32_t robot, const double *positions,
                                Pose *poses);
// 6 rows, with a column for each velocity: the velocity of `point`, which is in the link's frame, and then
// the link's angular velocity, both in the world.
void physics_jacobian(const PhysicsWorld *world, uint32_t robot, const double *positions, size_t link,
                      Vec3 point, double *jacobian);
// Square and symmetric, with armature.
void physics_mass_matrix(const PhysicsWorld *world, uint32_t robot, const double *positions, double *matrix);
// The efforts, one for each velocity, that give these accelerations against inertia (with armature) and
// gravity. Springs, damping, friction and contacts are left out. NULL velocities or accelerations are zero,
// so with both NULL this is gravity compensation.
void physics_inverse_dynamics(const PhysicsWorld *world, uint32_t robot, const double *positions,
                              const double *velocities, const double *accelerations, double *efforts);

// The effort that all of its robot's actuators gave a revolute or prismatic joint over the last tick, within
// its `actuator_range`: MuJoCo's qfrc_actuator. It is 0 for any other joint.
float physics_actuator_effort(const PhysicsWorld *world, uint32_t joint);

typedef struct ReachGoal {
    size_t link;
    Pose frame;  // in the link's
    Pose target; // for that frame, in the world
    bool has_position, has_rotation;
    const bool *held; // optional, by link: joints that do not move for this goal's sake
} ReachGoal;

typedef struct ReachResult {
    bool reached;          // to 0.01 mm and 0.0001 rad
    float distance, angle; // the most that is left of any goal
} ReachResult;

// Inverse kinematics: finds positions that meet the goals, or come nearest, and prefers those near `start`.
// It keeps to the joints' limits and mimics, and leaves a floating base and free joints where they are.
ReachResult physics_inverse_kinematics(const PhysicsWorld *world, uint32_t robot, const double *start,
                                       const ReachGoal *goals, size_t goal_count, double *positions);
