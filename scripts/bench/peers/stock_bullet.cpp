// A plain loop over btDiscreteDynamicsWorld: the yardstick for Orrery's physics.
//
//     stock_bullet UNTIMED_TICKS TIMED_TICKS < boxes
//
// Each line of input is a box of 1 m and 1 kg: its position, its rotation, and 1 if it may sleep.
// Prints the wall seconds and the CPU seconds that the timed ticks took.
#include <btBulletDynamicsCommon.h>

#include <chrono>
#include <cstdlib>
#include <ctime>
#include <deque>
#include <iostream>

namespace {

// Bullet multiplies the two, which gives contacts a friction of 0.25.
constexpr float friction = 0.5f;

void add_body(std::deque<btRigidBody> &bodies, btCollisionShape &shape, float mass, const btTransform &pose) {
    btVector3 inertia(0, 0, 0);
    if (mass > 0) {
        shape.calculateLocalInertia(mass, inertia);
    }
    btRigidBody::btRigidBodyConstructionInfo info(mass, nullptr, &shape, inertia);
    info.m_startWorldTransform = pose;
    info.m_friction = friction;
    bodies.emplace_back(info);
}

void read_boxes(std::deque<btRigidBody> &bodies, btCollisionShape &box) {
    btVector3 position(0, 0, 0);
    btQuaternion rotation;
    bool can_sleep = false;
    while (std::cin >> position[0] >> position[1] >> position[2] >> rotation[0] >> rotation[1] >>
           rotation[2] >> rotation[3] >> can_sleep) {
        add_body(bodies, box, 1, btTransform(rotation, position));
        if (!can_sleep) {
            bodies.back().setActivationState(DISABLE_DEACTIVATION);
        }
    }
}

void step(btDiscreteDynamicsWorld &world, long ticks) {
    for (long tick = 0; tick < ticks; tick++) {
        world.stepSimulation(1.0f / 60, 0);
    }
}

} // namespace

int main(int argc, char **argv) {
    if (argc != 3) {
        std::cerr << "usage: stock_bullet UNTIMED_TICKS TIMED_TICKS < boxes\n";
        return 2;
    }
    btBoxShape ground(btVector3(1000, 1000, 10));
    btBoxShape box(btVector3(0.5f, 0.5f, 0.5f));
    std::deque<btRigidBody> bodies;
    add_body(bodies, ground, 0, btTransform(btQuaternion::getIdentity(), btVector3(0, 0, -10)));
    read_boxes(bodies, box);

    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher(&configuration);
    btDbvtBroadphase broadphase;
    btSequentialImpulseConstraintSolver solver;
    btDiscreteDynamicsWorld world(&dispatcher, &broadphase, &solver, &configuration);
    world.setGravity(btVector3(0, 0, -9.81f));
    world.getSolverInfo().m_numIterations = 10;
    for (btRigidBody &body : bodies) {
        world.addRigidBody(&body);
    }

    step(world, std::strtol(argv[1], nullptr, 10));
    auto start = std::chrono::steady_clock::now();
    std::clock_t cpu_start = std::clock();
    step(world, std::strtol(argv[2], nullptr, 10));
    std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() << ' '
              << double(std::clock() - cpu_start) / CLOCKS_PER_SEC << std::endl;
    // Taking a large world apart is slow, and no part of the measurement.
    std::_Exit(0);
}
