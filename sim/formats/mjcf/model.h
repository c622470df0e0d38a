// An MJCF file's tree of bodies, with defaults applied, frames resolved, angles in radians and masses worked
// out. The other sections are turned into scene JSON straight from their elements.
#pragma once

#include <jansson.h>

#include "sim/formats/mjcf/node.h"
#include "sim/formats/mjcf/solid.h"

enum {
    MJCF_MOST_ENTRIES = 250000 // that the keyframes, or the exclusions, expand to
};

typedef struct MjcfBody MjcfBody;

// A body of the scene, or a link of one of its robots.
typedef struct MjcfCarrier {
    const char *name;
    json_t *keys; // NULL if it is left out
    size_t rank;  // in the order in which a world adds them
} MjcfCarrier;

typedef struct MjcfMesh {
    MjcfNode node;
    bool is_loaded;
    const Asset *asset; // of its file, or NULL if the vertices are in the XML
    const char *pin;
    const Vec3 *corners; // three for each triangle, scaled and placed
    size_t triangle_count;
    Vec3 scale;
    Pose pose; // of the file's scaled coordinates, in a geom's frame
    bool has_solid;
    Solid solid;
} MjcfMesh;

// In the order of MJCF's words.
typedef enum GeomType {
    GEOM_PLANE,
    GEOM_HEIGHTFIELD,
    GEOM_SPHERE,
    GEOM_CAPSULE,
    GEOM_ELLIPSOID,
    GEOM_CYLINDER,
    GEOM_BOX,
    GEOM_MESH,
} GeomType;

// What a geom, a site, a camera and a light each are.
typedef struct MjcfFrame {
    MjcfNode node;
    const char *name; // or NULL
    MjcfBody *body;
    Pose pose; // in the body's frame
} MjcfFrame;

// A site is one too, which is only drawn.
typedef struct MjcfGeom {
    MjcfFrame frame;
    GeomType type;
    double size[3]; // radii and half lengths
    MjcfMesh *mesh;
    int group;
    bool collides;
    bool is_paired;       // by a <pair>
    MjcfCarrier *carrier; // its body's, but each geom of the world has its own
    size_t contact_index; // among the carrier's geoms that collide
    struct MjcfGeom *next;
} MjcfGeom;

typedef enum MjcfJointType {
    MJCF_FREE,
    MJCF_BALL,
    MJCF_SLIDE,
    MJCF_HINGE,
} MjcfJointType;

typedef struct MjcfJoint {
    MjcfNode node;
    const char *name;
    MjcfBody *body;
    MjcfJointType type;
    Vec3 anchor, axis; // in the body's frame
    double unit;       // radians or metres for each of the file's units of position
    bool has_range;
    double range[2];
    double reference; // its position as the file draws it
    struct MjcfJoint *next;
} MjcfJoint;

struct MjcfBody {
    MjcfNode node;
    const char *name;
    size_t index; // MuJoCo's id: the world is 0, and a body's descendants follow it
    MjcfBody *parent;
    MjcfBody *root; // its ancestor that is a child of the world, or itself
    size_t descendant_count;
    Pose pose, world_pose; // with every joint at its reference
    bool is_mocap;
    bool moves; // it or an ancestor has a joint
    MassProperties mass;
    MjcfJoint *joints;
    MjcfGeom *geoms, *sites;

    MjcfCarrier carrier;
    MjcfBody *base; // of the robot that it is in, which may be the world; NULL if it is in none
    json_t *robot;  // if it is a base
};

typedef struct MjcfTendon {
    MjcfNode node;
    const char *name;
    MjcfBody *body; // one of those that it is fixed to
} MjcfTendon;

typedef struct MjcfActuator {
    const char *name;
    MjcfBody *base;
    json_t *keys;
} MjcfActuator;

typedef struct MjcfModel {
    MjcfContext context;
    MjcfNode compiler, option, flags;
    bool is_robot; // it is read as one robot of another scene
    ARRAY(MjcfBody *) bodies;
    ARRAY(MjcfJoint *) joints; // in the order of MuJoCo's qpos
    ARRAY(MjcfFrame *) cameras, lights;
    ARRAY(MjcfActuator) actuators;
    size_t exclusion_count;
    Map named; // by kind and name: see mjcf_find
} MjcfModel;

// For a model that is zeroed but for its document, which is open.
bool mjcf_model_read(MjcfModel *model);
void mjcf_model_free(MjcfModel *model);

// A kind is a tag. It is an MjcfBody, MjcfJoint, MjcfGeom (for a site too), MjcfFrame (a camera), MjcfTendon
// or MjcfMesh, or for any other kind an MjcfNode. This fails if the name is taken.
void mjcf_register(MjcfModel *model, const char *kind, const char *name, const MjcfNode *node,
                   const void *thing);
// NULL if there is none.
void *mjcf_find(MjcfModel *model, const char *kind, const char *name);
// What the node's attribute names. It fails if that is absent, or names nothing.
void *mjcf_follow(MjcfModel *model, const MjcfNode *node, const char *attribute, const char *kind);
// `wanted`, or that with a number after it if it is taken. The result is taken from then on.
const char *mjcf_claim_name(MjcfModel *model, const char *kind, const char *wanted);

// Whether <option><flag> leaves it on.
bool mjcf_is_enabled(const MjcfModel *model, const char *flag);
// Turning off both springs and dampers also turns off the fluid and gravity compensation.
bool mjcf_has_passive_forces(const MjcfModel *model);

void *mjcf_allocate(MjcfModel *model, size_t size);
