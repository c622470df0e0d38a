#include "sim/formats/mjcf/geoms.h"

#include "sim/formats/mjcf/assets.h"
#include "sim/formats/mjcf/orientation.h"

static const char *const type_names[] = {"plane",    "hfield", "sphere", "capsule", "ellipsoid",
                                         "cylinder", "box",    "mesh",   NULL};
static const int size_counts[] = {[GEOM_SPHERE] = 1,   [GEOM_CAPSULE] = 2, [GEOM_ELLIPSOID] = 3,
                                  [GEOM_CYLINDER] = 2, [GEOM_BOX] = 3,     [GEOM_MESH] = 0};

// Despite the names, MuJoCo points Z from the second end to the first.
static void place_between(MjcfGeom *geom, const double ends[6], Pose *pose) {
    const MjcfNode *node = &geom->frame.node;
    if (size_counts[geom->type] < 2) {
        node_fail(node, "fromto suits only a capsule, cylinder, box or ellipsoid");
        return;
    }
    double span[3];
    for (int i = 0; i < 3; i++) {
        span[i] = ends[i] - ends[3 + i];
        (&pose->position.x)[i] = (float)((ends[i] + ends[3 + i]) / 2);
    }
    pose->rotation = mjcf_turn_z_to(node, span);
    geom->size[1] = geom->size[0];
    geom->size[size_counts[geom->type] - 1] =
        sqrt(span[0] * span[0] + span[1] * span[1] + span[2] * span[2]) / 2;
}

// The principal axes, with the largest moment about X and the smallest about Z.
static MassProperties sorted_properties(const Solid *solid) {
    MassProperties found = solid_properties(solid);
    float *moments = &found.inertia.x;
    Vec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (int step = 0; step < 3; step++) {
        int i = step % 2;
        if (moments[i] < moments[i + 1]) {
            float moment = moments[i];
            Vec3 axis = axes[i];
            moments[i] = moments[i + 1];
            axes[i] = axes[i + 1];
            moments[i + 1] = moment;
            axes[i + 1] = axis;
        }
    }
    Quat order = mjcf_rotation_of_axes(axes[0], axes[1], vec3_cross(axes[0], axes[1]));
    found.inertia_rotation = quat_normalize(quat_multiply(found.inertia_rotation, order));
    return found;
}

// A primitive that names a mesh takes its size from the box that has the mesh's inertia.
static void fit_to_mesh(const MjcfModel *model, MjcfGeom *geom, Pose *pose) {
    const Solid *solid = mjcf_mesh_solid(model, geom->mesh);
    if (!(solid->mass > 0) || size_counts[geom->type] == 0) {
        node_fail(&geom->frame.node, "a %s cannot be fitted to this mesh", type_names[geom->type]);
        return;
    }
    MassProperties properties = sorted_properties(solid);
    const float *moments = &properties.inertia.x;
    double *size = geom->size;
    for (int i = 0; i < 3; i++) {
        double spread = (double)moments[(i + 1) % 3] + moments[(i + 2) % 3] - moments[i];
        size[i] = node_number(&geom->frame.node, "fitscale", 1) * sqrt(MAX(1.5 * spread / solid->mass, 0));
    }
    if (geom->type == GEOM_SPHERE) {
        size[0] = (size[0] + size[1] + size[2]) / 3;
    } else if (size_counts[geom->type] == 2) {
        size[0] = (size[0] + size[1]) / 2;
        size[1] = geom->type == GEOM_CAPSULE ? MAX(size[2] - size[0] / 2, 1e-6) : size[2];
    }
    *pose = pose_compose(*pose, (Pose){properties.center, properties.inertia_rotation});
    geom->mesh = NULL;
}

static void read_form(MjcfModel *model, MjcfGeom *geom, bool is_site) {
    const MjcfNode *node = &geom->frame.node;
    geom->type = node_choice(node, "type", type_names, GEOM_SPHERE);
    geom->size[0] = geom->size[1] = geom->size[2] = is_site ? 0.005 : 0;
    node_numbers(node, "size", geom->size, 1, 3);
    Pose pose = node_pose(node);
    double ends[6];
    if (node_numbers(node, "fromto", ends, 6, 6)) {
        place_between(geom, ends, &pose);
    }
    if (is_site && size_counts[geom->type] == 0) {
        node_fail(node, "a site cannot be a %s", type_names[geom->type]);
    } else if (geom->type == GEOM_MESH || node_text(node, "mesh")) {
        geom->mesh = mjcf_follow(model, node, "mesh", "mesh");
    }
    if (geom->mesh && mjcf_load_mesh(model, geom->mesh) && geom->type != GEOM_MESH) {
        fit_to_mesh(model, geom, &pose);
    }
    for (int i = 0; i < size_counts[geom->type]; i++) {
        if (!(geom->size[i] > 0)) {
            node_fail(node, "a %s needs a size of %d positive number%s", type_names[geom->type],
                      size_counts[geom->type], geom->type == GEOM_SPHERE ? "" : "s");
        }
    }
    geom->frame.pose = pose_compose(geom->frame.pose, pose);
}

MjcfGeom *mjcf_read_geom(MjcfModel *model, MjcfFrame frame) {
    MjcfGeom *geom = mjcf_allocate(model, sizeof *geom);
    const MjcfNode *node = &geom->frame.node;
    geom->frame = frame;
    bool is_site = text_equal(node->element->tag, "site");
    read_form(model, geom, is_site);
    geom->group = (int)CLAMP(node_number(node, "group", 0), -1, 1000);
    geom->collides =
        !is_site && (node_number(node, "contype", 1) != 0 || node_number(node, "conaffinity", 1) != 0);
    mjcf_register(model, node->element->tag, frame.name, node, geom);
    return geom;
}

// A cylinder of half height h, and two half balls whose centres of mass lie 3 r / 8 beyond its ends.
static Solid capsule_solid(double r, double h) {
    double tube = 2 * PI * r * r * h;
    double ball = 4 * PI * r * r * r / 3;
    double across = (tube * r * r / 4 + ball * r * r / 5) / (tube + ball);
    double along = (tube * h * h / 3 + ball * (r * r / 5 + 3 * r * h / 4 + h * h)) / (tube + ball);
    return solid_centered(tube + ball, across, across, along);
}

// At a density of 1.
static Solid geom_solid(const MjcfModel *model, const MjcfGeom *geom) {
    double a = geom->size[0];
    double b = geom->size[1];
    double c = geom->size[2];
    switch (geom->type) {
    case GEOM_SPHERE:
        return solid_centered(4 * PI * a * a * a / 3, a * a / 5, a * a / 5, a * a / 5);
    case GEOM_ELLIPSOID:
        return solid_centered(4 * PI * a * b * c / 3, a * a / 5, b * b / 5, c * c / 5);
    case GEOM_CAPSULE:
        return capsule_solid(a, b);
    case GEOM_CYLINDER:
        return solid_centered(2 * PI * a * a * b, a * a / 4, a * a / 4, b * b / 3);
    case GEOM_BOX:
        return solid_centered(8 * a * b * c, a * a / 3, b * b / 3, c * c / 3);
    case GEOM_MESH:
        return *mjcf_mesh_solid(model, geom->mesh);
    default:
        return (Solid){0};
    }
}

void mjcf_add_geom_mass(const MjcfModel *model, const MjcfGeom *geom, Solid *sum) {
    const MjcfNode *node = &geom->frame.node;
    Solid solid = geom_solid(model, geom);
    if (solid.mass > 0) {
        double mass = node_amount(node, "mass", solid.mass * node_amount(node, "density", 1000));
        solid_add(sum, &solid, geom->frame.pose, mass / solid.mass);
    }
}
