#pragma once

// Raise this with every change that alters a trajectory, a hash or the checkpoint format.
#define PHYSICS_REVISION 7
