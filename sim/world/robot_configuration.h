// A robot's coordinates, as physics/kinematics.h orders them, from a snapshot alone.
#pragma once

#include "sim/world/snapshot.h"

typedef struct RobotConfiguration {
    ARRAY(float) positions, velocities;
    bool turns_freely; // it has a ball or free joint, which only these lists can place
} RobotConfiguration;

RobotConfiguration snapshot_robot_configuration(const Snapshot *snapshot, const Body *base);
void robot_configuration_free(RobotConfiguration *configuration);

// For a world that has the snapshot's robots: places those that turn freely, and sets the controls and
// activations that the snapshot has. `pace` multiplies every velocity.
typedef struct World World;
void world_restart_robots(World *world, const Snapshot *snapshot, float pace);
