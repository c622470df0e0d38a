// A game on stock Bullet, with Y up: a ball is bowled through a swinging door into a stack of crates. The
// lines marked "Orrery" give it the inspector and a regression test.
//
//     c++ game.cpp -o game $(pkg-config --cflags --libs orrery bullet)
//     ./game run.orrery --watch              # plays by the clock, and prints the inspector's address
//     ./game run.orrery && orrery test --update run.orrery
//     ./game run.orrery --gust 100 && orrery test run.orrery
#include <btBulletDynamicsCommon.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include <orrery_bullet.hpp> // Orrery

namespace {

class Level {
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher{&configuration};
    btDbvtBroadphase broadphase;
    btSequentialImpulseConstraintSolver solver;
    std::vector<std::unique_ptr<btCollisionShape>> shapes;
    std::vector<std::unique_ptr<btRigidBody>> bodies;
    std::unique_ptr<btHingeConstraint> hinge;

    btRigidBody *add(btCollisionShape *shape, btScalar mass, const btVector3 &position) {
        btVector3 inertia(0, 0, 0);
        if (mass > 0) {
            shape->calculateLocalInertia(mass, inertia);
        }
        btRigidBody::btRigidBodyConstructionInfo info(mass, nullptr, shape, inertia);
        info.m_startWorldTransform.setOrigin(position);
        shapes.emplace_back(shape);
        bodies.push_back(std::make_unique<btRigidBody>(info));
        world.addRigidBody(bodies.back().get());
        return bodies.back().get();
    }

public:
    btDiscreteDynamicsWorld world{&dispatcher, &broadphase, &solver, &configuration};
    btRigidBody *ball, *top_crate;

    Level() {
        add(new btStaticPlaneShape({0, 1, 0}, 0), 0, {0, 0, 0});
        for (int row = 0; row < 4; row++) {
            for (int column = 0; column < 4 - row; column++) {
                btVector3 place(2, 0.25F + 0.5F * float(row), 0.55F * (float(column) - float(3 - row) / 2));
                top_crate = add(new btBoxShape({0.25, 0.25, 0.25}), 1, place);
            }
        }
        add(new btCylinderShape({0.08, 0.8, 0.08}), 0, {-1, 0.8, -0.75});
        btRigidBody *door = add(new btBoxShape({0.05, 0.7, 0.6}), 3, {-1, 0.8, 0});
        hinge = std::make_unique<btHingeConstraint>(*door, btVector3(0, 0, -0.6), btVector3(0, 1, 0));
        hinge->setDbgDrawSize(0.5);
        world.addConstraint(hinge.get());
        ball = add(new btSphereShape(0.35), 30, {-4, 0.35, 0.2});
        ball->setLinearVelocity({7, 0, 0});
    }
};

} // namespace

int main(int argc, char **argv) {
    if (argc < 2) {
        std::fprintf(stderr, "usage: game FILE.orrery [--watch | --gust TICK]\n");
        return 2;
    }
    const bool is_watched = argc > 2 && std::string(argv[2]) == "--watch";
    const long gust_tick = argc > 3 ? std::strtol(argv[3], nullptr, 10) : -1;
    Level level;

    // Orrery
    OrreryCaptureOptions options = {};
    options.overwrite = true;
    options.scene_json =
        R"({"test": {"tolerance": {"position": 0.01}, "expect": [{"eventually": "top.z < 1"}]}})";
    orrery::BulletCapture capture(&level.world, argv[1], options);
    capture.describe(level.ball, "ball", R"("color": "#c33")");
    capture.describe(level.top_crate, "top");
    capture.setDebugMode(btIDebugDraw::DBG_DrawConstraints);
    capture.add_tick();
    if (const char *url = is_watched ? capture.serve() : nullptr) {
        std::fprintf(stderr, "%s\n", url);
    }

    for (long tick = 0; tick < (is_watched ? 3600 : 240); tick++) {
        if (tick == gust_tick) {
            level.ball->applyCentralImpulse({0, 0, 3});
        }
        level.world.stepSimulation(1.F / 60, 0);
        capture.add_tick(); // Orrery
        std::this_thread::sleep_for(std::chrono::milliseconds(is_watched ? 16 : 0));
    }

    if (!capture.close()) { // Orrery
        std::fprintf(stderr, "%s\n", capture.error());
        return 1;
    }
    return 0;
}
