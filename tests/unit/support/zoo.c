#include "tests/unit/support/zoo.h"

#include "sim/definitions/joint.h"

Collider *zoo_solids[ZOO_SOLIDS];
static Collider *grounds[3];
static PhysicsGeom geoms[2 * ZOO_SOLIDS]; // two for each solid

static float ripple(float x, float y) {
    return 0.2F * sinf(2 * x) * cosf(y) + 0.2F;
}

static Softness some_softness(size_t kind) {
    const Softness kinds[] = {{0}, softness_default_response(), {.stiffness = 2e4F, .damping = 100}};
    return kinds[kind % 3];
}

static void make_geoms(void) {
    static const GeomPair pair = {1, 0, {0.2F, 0, 0, 3}};
    for (size_t i = 0; i < COUNT_OF(geoms); i++) {
        ContactMaterial material = {
            0.8F, 0.02F, 0.02F, 1 + (int)i % 6, i % 5 ? 0 : 0.01F, some_softness(i / 3)};
        geoms[i] =
            (PhysicsGeom){zoo_solids[i / 2], 1 + i % 2, 1 + i % 3, i % 7 == 0, 1, material, &pair, i == 3};
    }
}

int zoo_make_colliders(void **state) {
    (void)state;
    Random random = random_stream(0, "shapes");
    Vec3 points[60];
    float heights[6 * 9];
    for (size_t i = 0; i < COUNT_OF(points); i++) {
        points[i] = quat_rotate(random_rotation(&random), vec3_make(0.35F, 0, 0));
        heights[i % COUNT_OF(heights)] = random_between(&random, 0, 0.3F);
    }
    zoo_solids[0] = collider_box(vec3_make(0.6F, 0.5F, 0.4F));
    zoo_solids[1] = collider_sphere(0.25F);
    zoo_solids[2] = collider_capsule(0.15F, 0.4F);
    zoo_solids[3] = collider_cylinder(0.25F, 0.3F);
    zoo_solids[4] = collider_cone(0.3F, 0.5F);
    zoo_solids[5] = collider_hull(points, COUNT_OF(points), NULL);
    ColliderChild children[10];
    for (size_t i = 0; i < COUNT_OF(children); i++) {
        children[i] = (ColliderChild){zoo_solids[i % 6], {points[i], random_rotation(&random)}};
    }
    zoo_solids[6] = collider_compound(children, 2, NULL);
    children[0].collider = zoo_solids[6];
    zoo_solids[7] = collider_compound(children, COUNT_OF(children), NULL);
    grounds[0] = collider_plane();
    grounds[1] = grid_mesh(6, 3, ripple);
    grounds[2] = collider_heightfield(heights, 6, 9, 3, 4, NULL);
    make_geoms();
    return 0;
}

int zoo_free_colliders(void **state) {
    (void)state;
    for (size_t i = 0; i < ZOO_SOLIDS + COUNT_OF(grounds); i++) {
        collider_release(i < ZOO_SOLIDS ? zoo_solids[i] : grounds[i - ZOO_SOLIDS]);
    }
    return 0;
}

static bool one_in(Zoo *zoo, uint32_t count) {
    return random_below(&zoo->random, count) == 0;
}

static float up_to(Zoo *zoo, float most) {
    return random_between(&zoo->random, 0, most);
}

static Vec3 any_vector(Zoo *zoo, float most) {
    Quat rotation = random_rotation(&zoo->random);
    return quat_rotate(rotation, vec3_make(up_to(zoo, most), 0, 0));
}

static Pose any_pose(Zoo *zoo, float most, float height) {
    Vec3 position = vec3_multiply(any_vector(zoo, most), vec3_make(1, 1, 0.2F));
    return (Pose){vec3_add(position, vec3_make(0, 0, height)), random_rotation(&zoo->random)};
}

static PhysicsBody any_body(Zoo *zoo) {
    static const uint32_t excluded[] = {5, 6, 20};
    size_t solid = random_below(&zoo->random, ZOO_SOLIDS);
    PhysicsBody body = rig_body(zoo_solids[solid], 0.5F + up_to(zoo, 5));
    body.geoms = &geoms[2 * solid];
    body.geom_count = one_in(zoo, 8) ? 1 + random_below(&zoo->random, 2) : 0;
    body.excluded = excluded;
    body.excluded_count = one_in(zoo, 8) ? COUNT_OF(excluded) : 0;
    body.motion = one_in(zoo, 5) ? (Motion)random_below(&zoo->random, 3) : MOTION_DYNAMIC;
    body.friction = 0.3F + up_to(zoo, 1);
    body.restitution = one_in(zoo, 3) ? up_to(zoo, 0.6F) : 0;
    body.rolling_friction = body.spinning_friction = one_in(zoo, 4) ? 0 : 0.05F;
    body.linear_damping = body.angular_damping = up_to(zoo, 3);
    body.group = one_in(zoo, 8) ? 2 : 1;
    body.mask = one_in(zoo, 8) ? 1 : 3;
    body.ccd = one_in(zoo, 3);
    body.sensor = one_in(zoo, body.motion == MOTION_DYNAMIC ? 30 : 2);
    body.lock_rotation = one_in(zoo, 12);
    body.surface_velocity = one_in(zoo, 6) ? any_vector(zoo, 1) : vec3_make(0, 0, 0);
    return body;
}

static void build_robot(Zoo *zoo, uint32_t id, Pose pose) {
    const ZooBody *entry = &zoo->bodies[id];
    PhysicsLink links[ZOO_LINKS];
    for (int i = 0; i < ZOO_LINKS; i++) {
        links[i] = entry[i].link;
    }
    const TendonStep path[] = {{TENDON_SITE, id % 4 ? 0 : LINK_WORLD, .pose = pose_at(0.5F, 0, 1)},
                               {TENDON_SPHERE, 1, .pose = pose_identity(), .radius = 0.3F},
                               {TENDON_SITE, 3, .pose = pose_at(0, 0.4F, 0)}};
    const PhysicsTendon tendons[] = {
        {path, 3, {1, -1}, .spring_lengths = {1, -1}, .stiffness = 5, .damping = 1, .friction = 0.2F},
        {&(TendonStep){TENDON_JOINT, 1, 2}, 1, {-0.4F, 0.4F}, 0, some_softness(id), {-0.1F, 0.1F}, 10}};
    const PhysicsCoupling coupling = {true, 1, 0, {0, 0.1F}, softness_default_response()};
    PhysicsRobot robot = {links,
                          ZOO_LINKS,
                          entry->fixed_base,
                          id % 2,
                          .tendons = tendons,
                          .tendon_count = 2,
                          .couplings = &coupling,
                          .coupling_count = id % 2,
                          .actuators = entry->actuators,
                          .actuator_count = ZOO_ACTUATORS,
                          .integrator = (id + links[1].type + links[2].type) % 4,
                          .fluid = {1, 0.01F}};
    physics_add_robot(zoo->world, &robot, pose);
}

// Adds the body, or the robot whose base it is.
static void build_body(Zoo *zoo, uint32_t id, Pose pose) {
    const ZooBody *entry = &zoo->bodies[id];
    if (entry->link_index < 0) {
        physics_add_body(zoo->world, id, &entry->link.body, pose);
    } else if (entry->link_index == 0) {
        build_robot(zoo, id, pose);
    }
}

static PhysicsActuator any_actuator(Zoo *zoo, int index) {
    PhysicsActuator actuator = physics_actuator_defaults();
    actuator.transmission = (Transmission)index;
    actuator.target = index == TRANSMISSION_SITE ? 4 : 1;
    actuator.gain[0] = up_to(zoo, 10);
    actuator.bias[1] = -up_to(zoo, 10);
    actuator.bias[2] = -up_to(zoo, 1);
    actuator.dynamics = (ActuatorDynamics)random_below(&zoo->random, 4);
    actuator.force_range = (JointLimits){-3, 3};
    return actuator;
}

static void add_body(Zoo *zoo, PhysicsBody body, Pose pose) {
    zoo->bodies[++zoo->last_body] = (ZooBody){.exists = true, .link.body = body, .link_index = -1};
    build_body(zoo, zoo->last_body, pose);
}

static void add_robot(Zoo *zoo) {
    bool fixed_base = one_in(zoo, 2);
    for (int i = 0; i < ZOO_LINKS; i++) {
        PhysicsLink link = physics_link_defaults();
        link.body_id = ++zoo->last_body;
        link.body = one_in(zoo, 6) && i > 1 ? link.body : any_body(zoo);
        if (i > 0) {
            link.parent = (int)random_below(&zoo->random, i);
            link.joint_id = ++zoo->last_joint;
            // The first carries a tendon, and so has one position.
            link.type = i == 1 ? (uint32_t)LINK_REVOLUTE + one_in(zoo, 3)
                               : random_below(&zoo->random, link.body.collider ? 5 : 1);
            link.anchor = any_vector(zoo, 0.1F);
            link.origin = any_pose(zoo, 0.5F, 0.7F);
            link.limits =
                link.type == LINK_REVOLUTE && one_in(zoo, 2) ? link.limits : (JointLimits){-0.3F, 0.4F};
            link.damping = up_to(zoo, 1);
            link.friction = up_to(zoo, 1);
            link.stiffness = up_to(zoo, 5);
            link.armature = up_to(zoo, 0.1F);
            link.limit_softness = some_softness(link.joint_id);
            link.friction_softness = some_softness(link.joint_id / 3);
            link.effort_limit = 100;
            link.mimic = i > 1 && one_in(zoo, 4) ? i - 1 : -1;
            zoo->joint_kinds[link.joint_id] = ROBOT_JOINT;
            if (link.type >= LINK_BALL) {
                link.part_ids[PART_ROLL] = ++zoo->last_joint;
                zoo->joint_kinds[zoo->last_joint] = ROBOT_JOINT;
            }
        }
        zoo->bodies[link.body_id] = (ZooBody){true, link, i, fixed_base};
    }
    for (int i = 0; i < ZOO_ACTUATORS; i++) {
        zoo->bodies[zoo->last_body - ZOO_LINKS + 1].actuators[i] = any_actuator(zoo, i);
    }
    build_body(zoo, zoo->last_body - ZOO_LINKS + 1, any_pose(zoo, 6, 2));
}

// Never the plane.
static uint32_t pick_body(Zoo *zoo) {
    for (;;) {
        uint32_t id = 2 + random_below(&zoo->random, zoo->last_body - 1);
        if (zoo->bodies[id].exists) {
            return id;
        }
    }
}

static void add_joint(Zoo *zoo) {
    uint32_t a = one_in(zoo, 4) ? 0 : pick_body(zoo);
    uint32_t b = pick_body(zoo);
    if (a == b) {
        return;
    }
    Pose frame = pose_compose(physics_body_state(zoo->world, b).pose, any_pose(zoo, 0.5F, 0));
    PhysicsJoint joint =
        rig_joint(&(Rig){.world = zoo->world}, (JointType)(zoo->last_joint % (JOINT_WHEEL + 1)), a, b, frame);
    joint.limits = one_in(zoo, 2) && joint.type != JOINT_DISTANCE ? joint.limits : (JointLimits){-0.2F, 0.5F};
    joint.stiffness = joint.type == JOINT_SPRING || one_in(zoo, 3) ? 200 : 0;
    joint.damping = up_to(zoo, 5);
    joint.friction = one_in(zoo, 3) ? 0.5F : 0;
    joint.twist_limits = one_in(zoo, 2) ? joint.twist_limits : (JointLimits){-0.3F, 0.2F};
    for (int axis = 0; axis < 6; axis++) {
        joint.axis_limits[axis].high = one_in(zoo, 2) ? 0.4F : 0;
        joint.axis_stiffness[axis] = one_in(zoo, 3) ? 50 : 0;
    }
    joint.break_force = one_in(zoo, 2) ? 20 + up_to(zoo, 200) : 5000;
    joint.break_torque = 5000;
    joint.softness = some_softness(one_in(zoo, 6) ? zoo->last_joint : 0);
    joint.collide_connected = one_in(zoo, 4);
    zoo->joints[++zoo->last_joint] = joint;
    zoo->joint_kinds[zoo->last_joint] = PLAIN_JOINT;
    physics_add_joint(zoo->world, zoo->last_joint, &joint);
}

static void remove_body(Zoo *zoo, uint32_t id) {
    uint32_t first = id - MAX(zoo->bodies[id].link_index, 0);
    uint32_t end = first + (zoo->bodies[id].link_index < 0 ? 1 : ZOO_LINKS);
    (end - first > 1 ? physics_remove_robot : physics_remove_body)(zoo->world, first);
    for (id = first; id < end; id++) {
        zoo->bodies[id].exists = false;
        zoo->joint_kinds[zoo->bodies[id].link.joint_id] = NO_JOINT;
        zoo->joint_kinds[zoo->bodies[id].link.part_ids[PART_ROLL]] = NO_JOINT;
        for (uint32_t joint = 1; joint <= zoo->last_joint; joint++) {
            if (zoo->joints[joint].a == id || zoo->joints[joint].b == id) {
                zoo->joint_kinds[joint] = NO_JOINT;
            }
        }
    }
}

static void edit_joint(Zoo *zoo) {
    uint32_t id = 1 + random_below(&zoo->random, zoo->last_joint);
    if (zoo->joint_kinds[id] == NO_JOINT) {
        add_joint(zoo);
    } else if (!one_in(zoo, 3)) {
        MotorMode mode = (MotorMode)random_below(&zoo->random, 4);
        float gain = one_in(zoo, 2) ? 0 : 20;
        Motor motor = {mode, up_to(zoo, 0.4F), 30, 5 * gain, gain, 0.1F, 0.5F, .steering = 0.2F};
        if (zoo->joint_kinds[id] == PLAIN_JOINT && zoo->joints[id].type == JOINT_BALL) {
            motor.mode = MOTOR_ROTATION;
            motor.rotation = random_rotation(&zoo->random);
        }
        physics_set_motor(zoo->world, id, motor);
    } else if (zoo->joint_kinds[id] == ROBOT_JOINT) {
        physics_set_joint(zoo->world, id, up_to(zoo, 0.3F), 1);
    } else if (one_in(zoo, 2)) {
        zoo->joints[id].damping = up_to(zoo, 5);
        zoo->joints[id].friction = one_in(zoo, 2) ? 0.3F : 0;
        physics_replace_joint(zoo->world, id, &zoo->joints[id]);
    } else {
        physics_remove_joint(zoo->world, id);
        zoo->joint_kinds[id] = NO_JOINT;
    }
}

// The robot of a link, or else of the next one.
static void edit_robot(Zoo *zoo, uint32_t id) {
    while (id <= zoo->last_body && (!zoo->bodies[id].exists || zoo->bodies[id].link_index < 0)) {
        id++;
    }
    if (id > zoo->last_body) {
        return;
    }
    uint32_t base = id - zoo->bodies[id].link_index;
    int index = (int)random_below(&zoo->random, ZOO_ACTUATORS);
    physics_set_controls(zoo->world, base, index, &(float){up_to(zoo, 1) - 0.5F}, 1);
    if (one_in(zoo, 3)) {
        zoo->bodies[base].actuators[index] = any_actuator(zoo, index);
        physics_replace_actuator(zoo->world, base, index, &zoo->bodies[base].actuators[index]);
    } else if (one_in(zoo, 2)) {
        PhysicsLink *link = &zoo->bodies[base + 1 + index].link;
        link->armature = up_to(zoo, 0.2F);
        link->friction = one_in(zoo, 2) ? 0 : 0.5F;
        physics_tune_joint(
            zoo->world, link->joint_id,
            &(JointTuning){link->limits, link->stiffness, link->damping, link->friction, link->armature});
    }
}

void zoo_edit(Zoo *zoo) {
    PhysicsWorld *world = zoo->world;
    uint32_t id = pick_body(zoo);
    Vec3 vector = any_vector(zoo, 3);
    Pose pose = physics_body_state(world, id).pose;
    switch (random_below(&zoo->random, 16)) {
    case 0:
        pose = any_pose(zoo, 5, 1);
        add_body(zoo, any_body(zoo), pose);
        break;
    case 1:
        remove_body(zoo, id);
        break;
    case 2:
        zoo->bodies[id].link.body = any_body(zoo);
        physics_replace_body(world, id, &zoo->bodies[id].link.body);
        break;
    case 3:
        physics_set_pose(world, id, pose_compose(pose, any_pose(zoo, 0.3F, 0)));
        break;
    case 4:
        physics_set_velocity(world, id, vec3_scale(vector, zoo->bodies[id].link.body.ccd ? 20 : 1), vector);
        break;
    case 5:
        physics_apply_impulse(world, id, vector, &pose.position);
        break;
    case 6:
        physics_apply_force(world, id, vec3_scale(vector, 20), vector);
        break;
    case 7:
        pose.position = vec3_add(pose.position, vec3_scale(vector, 0.01F));
        physics_move_to(world, id, pose);
        break;
    case 8:
        physics_set_gravity(world,
                            one_in(zoo, 3) ? vec3_make(0, 0.1F, -9 - vector.x) : physics_gravity(world));
        physics_set_gravity_sources(world, &(GravitySource){{0, 0, -20}, 10, 2}, one_in(zoo, 4));
        break;
    case 9:
        (one_in(zoo, 4) ? add_robot : add_joint)(zoo);
        break;
    case 10:
    case 11:
        edit_robot(zoo, id);
        break;
    default:
        edit_joint(zoo);
    }
}

Zoo *zoo_create(uint64_t seed, PhysicsSettings settings, int bodies) {
    Zoo *zoo = NEW(Zoo);
    zoo->world = physics_create(&settings);
    zoo->random = random_stream(seed, "zoo");
    for (int i = 0; i < 3; i++) {
        add_body(zoo, rig_body(grounds[i], 0), pose_at(i == 2 ? -3 : (float)i, 0, 0));
    }
    for (int i = 0; i < bodies; i++) {
        Pose pose = any_pose(zoo, 5, 1 + (float)i / 60);
        add_body(zoo, any_body(zoo), pose);
    }
    add_robot(zoo);
    for (int i = 0; i < 7; i++) {
        add_joint(zoo);
    }
    return zoo;
}

Zoo *zoo_rebuild(const Zoo *original) {
    Zoo *zoo = memory_copy(original, sizeof *zoo);
    PhysicsSettings settings = rig_settings();
    zoo->world = physics_create(&settings);
    for (uint32_t id = 1; id <= zoo->last_body; id++) {
        if (zoo->bodies[id].exists) {
            build_body(zoo, id, pose_identity());
        }
    }
    for (uint32_t id = 1; id <= zoo->last_joint; id++) {
        if (zoo->joint_kinds[id] == PLAIN_JOINT) {
            physics_add_joint(zoo->world, id, &zoo->joints[id]);
        }
    }
    return zoo;
}

void zoo_destroy(Zoo *zoo) {
    if (zoo) {
        physics_destroy(zoo->world);
        free(zoo);
    }
}

Zoo *zoo_restore(const Zoo *original) {
    Buffer saved = {0};
    physics_save(original->world, &saved);
    Zoo *zoo = zoo_rebuild(original);
    Cursor cursor = {.data = saved.data, .size = saved.size};
    assert_true(physics_load(zoo->world, &cursor, NULL));
    assert_int_equal(cursor.offset, saved.size);
    buffer_free(&saved);
    return zoo;
}

void zoo_step(Zoo *zoo) {
    while (one_in(zoo, 6)) {
        zoo_edit(zoo);
    }
    physics_step(zoo->world);
    assert_int_equal(physics_halted_body(zoo->world), 0);
}
