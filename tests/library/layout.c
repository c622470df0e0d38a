// What programs that were built against release 0.3.0 rely on, for a 64-bit machine. Each line has the last
// member that its type had then. Changing a line breaks those programs, and needs a new soname.
#include <orrery.h>

#define GROWS(type, last, offset) _Static_assert(offsetof(type, last) == (offset), #type)
#define FIXED(type, last, offset, size)                                                                      \
    _Static_assert(offsetof(type, last) == (offset) && sizeof(type) == (size), #type)
#define NUMBERED(last, value) _Static_assert((last) == (value), #last)

FIXED(OrreryError, message, 4, 2052);
FIXED(OrreryLimit, value, 8, 16);
FIXED(OrreryHit, fraction, 28, 32);
FIXED(OrreryClosest, normal, 32, 44);
FIXED(OrreryEvent, impulse, 60, 64);
FIXED(OrreryImage, pixels, 16, 24);
FIXED(OrreryCapturedContact, friction_impulse, 40, 52);

GROWS(OrreryItem, width, 28);
GROWS(OrreryWorldOptions, history_bytes, 72);
GROWS(OrreryFilter, sensors, 28);
GROWS(OrrerySolid, rotation, 32);
GROWS(OrreryServeOptions, read_only, 40);
GROWS(OrreryBatchOptions, joint_velocity_noise, 60);
GROWS(OrreryCaptureOptions, limits, 64);
GROWS(OrreryMesh, triangles, 48);
GROWS(OrreryMotions, sleeping, 56);

NUMBERED(ORRERY_MEMORY, 10);
NUMBERED(ORRERY_MOTOR_EFFORT, 3);
NUMBERED(ORRERY_SENSORS, 3);
NUMBERED(ORRERY_SENSOR_VALUES, 9);
