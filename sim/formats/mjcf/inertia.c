#include "sim/formats/mjcf/inertia.h"

#include "sim/formats/mjcf/geoms.h"
#include "sim/formats/mjcf/orientation.h"

static MassProperties read_inertial(const MjcfFrame *inertial) {
    const MjcfNode *node = &inertial->node;
    node_required_text(node, "mass");
    node_required_text(node, "pos");
    Pose pose = pose_compose(inertial->pose, node_pose(node));
    MassProperties mass = {(float)node_amount(node, "mass", 0), pose.position,
                           node_vector(node, "diaginertia", vec3_make(0, 0, 0)), pose.rotation};
    double tensor[6];
    if (node_numbers(node, "fullinertia", tensor, 6, 6)) {
        MassProperties principal = mass_properties_from_tensor(mass.mass, mass.center, tensor);
        mass.inertia = principal.inertia;
        mass.inertia_rotation = quat_normalize(quat_multiply(pose.rotation, principal.inertia_rotation));
    }
    if (MIN(mass.inertia.x, MIN(mass.inertia.y, mass.inertia.z)) < 0) {
        node_fail(node, "a principal moment of this inertia is negative");
    }
    return mass;
}

static Solid sum_geoms(const MjcfModel *model, const MjcfBody *body) {
    double groups[] = {0, 5};
    node_numbers(&model->compiler, "inertiagrouprange", groups, 2, 2);
    Solid sum = {0};
    for (const MjcfGeom *geom = body->geoms; geom; geom = geom->next) {
        if (geom->group >= groups[0] && geom->group <= groups[1]) {
            mjcf_add_geom_mass(model, geom, &sum);
        }
    }
    return sum;
}

static void bound_and_balance(const MjcfModel *model, const MjcfBody *body, MassProperties *mass) {
    float least = (float)node_amount(&model->compiler, "boundinertia", 0);
    Vec3 moments = {MAX(mass->inertia.x, least), MAX(mass->inertia.y, least), MAX(mass->inertia.z, least)};
    float total = moments.x + moments.y + moments.z;
    bool is_impossible = MAX(moments.x, MAX(moments.y, moments.z)) > 0.50001F * total;
    if (is_impossible && node_flag(&model->compiler, "balanceinertia", false)) {
        moments = vec3_make(total / 3, total / 3, total / 3);
    } else if (is_impossible) {
        node_fail(&body->node,
                  "this body's inertia is impossible: one principal moment exceeds the other two "
                  "together; <compiler balanceinertia=\"true\"> evens them out");
    }
    mass->inertia = moments;
    mass->mass = MAX(mass->mass, (float)node_amount(&model->compiler, "boundmass", 0));
}

MassProperties mjcf_body_mass(const MjcfModel *model, const MjcfBody *body, const MjcfFrame *inertial) {
    enum {
        NEVER,
        ALWAYS,
        UNLESS_GIVEN
    };
    static const char *const choices[] = {"false", "true", "auto", NULL};
    int from_geoms = node_choice(&model->compiler, "inertiafromgeom", choices, UNLESS_GIVEN);
    MassProperties mass = inertial ? read_inertial(inertial) : (MassProperties){.inertia_rotation.w = 1};
    if (from_geoms == ALWAYS || (from_geoms == UNLESS_GIVEN && !inertial)) {
        Solid sum = sum_geoms(model, body);
        if (!(sum.second[0][0] + sum.second[1][1] + sum.second[2][2] + sum.mass < 1e30)) {
            node_fail(&body->node, "this body is too large or too heavy to simulate");
        } else if ((float)sum.mass > 0) {
            mass = solid_properties(&sum);
        }
    }
    bound_and_balance(model, body, &mass);
    return mass;
}

static bool carries_mass(const MjcfModel *model, const MjcfBody *body) {
    for (size_t i = body->index; i <= body->index + body->descendant_count; i++) {
        if (model->bodies.items[i]->mass.mass > 0) {
            return true;
        }
    }
    return false;
}

void mjcf_finish_masses(MjcfModel *model) {
    double total = 0;
    for (size_t i = 1; i < model->bodies.count; i++) {
        total += model->bodies.items[i]->mass.mass;
    }
    double wanted = node_number(&model->compiler, "settotalmass", -1);
    for (size_t i = 1; i < model->bodies.count; i++) {
        MjcfBody *body = model->bodies.items[i];
        if (wanted > 0 && body->mass.mass > 0) {
            body->mass = mass_properties_scale(body->mass, (float)(body->mass.mass * wanted / total));
        }
        if (body->joints && !carries_mass(model, body)) {
            node_fail(&body->node, "the body \"%s\" has a joint, but no mass for it to move", body->name);
        }
    }
}
