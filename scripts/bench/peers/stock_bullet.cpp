// A plain loop over btDiscreteDynamicsWorld: the yardstick for Orrery's physics.
//
//     stock_bullet time UNTIMED_TICKS TIMED_TICKS < scene    prints the timed ticks' wall and CPU seconds
//     stock_bullet trace TICKS FILE < scene                  writes each tick's poses, as 7 floats a body
//     stock_bullet overlap < scene                           prints the deepest overlap, without stepping
//
// Each line of a scene is one of these. Shapes and bodies are numbered from 0.
//
//     plane | box X Y Z | sphere RADIUS | capsule RADIUS HEIGHT
//     hull COUNT POINTS... | mesh COUNT TRIANGLES...
//     body SHAPE MASS FRICTION POSITION ROTATION CAN_SLEEP GROUP_BITS COLLIDES_WITH_BITS
//     ball BODY BODY ANCHOR
#include <btBulletDynamicsCommon.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <deque>
#include <fstream>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

namespace {

struct Scene {
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher{&configuration};
    btDbvtBroadphase broadphase;
    btSequentialImpulseConstraintSolver solver;
    btDiscreteDynamicsWorld world{&dispatcher, &broadphase, &solver, &configuration};
    std::deque<btTriangleMesh> meshes;
    std::vector<std::unique_ptr<btCollisionShape>> shapes;
    std::deque<btRigidBody> bodies;
    std::deque<btPoint2PointConstraint> joints;
};

template <typename Value> Value read() {
    Value value{};
    std::cin >> value;
    return value;
}

btVector3 read_vector() {
    return {read<float>(), read<float>(), read<float>()};
}

std::unique_ptr<btCollisionShape> read_hull() {
    auto hull = std::make_unique<btConvexHullShape>();
    for (int left = read<int>(); left > 0; left--) {
        hull->addPoint(read_vector());
    }
    return hull;
}

std::unique_ptr<btCollisionShape> read_mesh(btTriangleMesh &mesh) {
    for (int left = read<int>(); left > 0; left--) {
        btVector3 corners[] = {read_vector(), read_vector(), read_vector()};
        mesh.addTriangle(corners[0], corners[1], corners[2]);
    }
    return std::make_unique<btBvhTriangleMeshShape>(&mesh, true);
}

// Bullet's own plane finds one contact point a tick, so a thick slab stands in for it.
constexpr float slab_half_depth = 10;

std::unique_ptr<btCollisionShape> read_shape(Scene &scene, const std::string &kind) {
    if (kind == "plane") {
        return std::make_unique<btBoxShape>(btVector3(1000, 1000, slab_half_depth));
    }
    if (kind == "box") {
        return std::make_unique<btBoxShape>(read_vector() / 2);
    }
    if (kind == "sphere") {
        return std::make_unique<btSphereShape>(read<float>());
    }
    if (kind == "capsule") {
        auto radius = read<float>();
        return std::make_unique<btCapsuleShapeZ>(radius, read<float>());
    }
    return kind == "hull" ? read_hull() : read_mesh(scene.meshes.emplace_back());
}

void read_body(Scene &scene, const btCollisionShape *slab) {
    btCollisionShape *shape = scene.shapes.at(read<size_t>()).get();
    btRigidBody::btRigidBodyConstructionInfo info(read<float>(), nullptr, shape);
    if (info.m_mass > 0) {
        shape->calculateLocalInertia(info.m_mass, info.m_localInertia);
    }
    // Bullet multiplies two bodies' frictions, where Orrery takes their geometric mean.
    info.m_friction = std::sqrt(read<float>());
    info.m_startWorldTransform.setOrigin(read_vector() -
                                         btVector3(0, 0, shape == slab ? slab_half_depth : 0));
    info.m_startWorldTransform.setRotation({read<float>(), read<float>(), read<float>(), read<float>()});
    btRigidBody &body = scene.bodies.emplace_back(info);
    if (!read<bool>() && info.m_mass > 0) {
        body.setActivationState(DISABLE_DEACTIVATION);
    }
    auto groups = read<int>();
    scene.world.addRigidBody(&body, groups, read<int>());
}

void read_ball_joint(Scene &scene) {
    btRigidBody &a = scene.bodies.at(read<size_t>());
    btRigidBody &b = scene.bodies.at(read<size_t>());
    btVector3 anchor = read_vector();
    scene.joints.emplace_back(a, b, a.getWorldTransform().invXform(anchor),
                              b.getWorldTransform().invXform(anchor));
    scene.world.addConstraint(&scene.joints.back(), true);
}

void read_scene(Scene &scene) {
    scene.world.setGravity(btVector3(0, 0, -9.81f));
    const btCollisionShape *slab = nullptr;
    for (std::string word; std::cin >> word;) {
        if (word == "body") {
            read_body(scene, slab);
        } else if (word == "ball") {
            read_ball_joint(scene);
        } else {
            scene.shapes.push_back(read_shape(scene, word));
            slab = word == "plane" ? scene.shapes.back().get() : slab;
        }
    }
}

void step(Scene &scene, long ticks) {
    for (long tick = 0; tick < ticks; tick++) {
        scene.world.stepSimulation(1.0f / 60, 0);
    }
}

void print_time(Scene &scene, long untimed_ticks, long ticks) {
    step(scene, untimed_ticks);
    auto start = std::chrono::steady_clock::now();
    std::clock_t cpu_start = std::clock();
    step(scene, ticks);
    std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() << ' '
              << double(std::clock() - cpu_start) / CLOCKS_PER_SEC << std::endl;
}

void write_trace(Scene &scene, long ticks, const std::string &path) {
    std::ofstream file(path, std::ios::binary);
    for (long tick = 0; tick <= ticks; tick++) {
        for (const btRigidBody &body : scene.bodies) {
            btVector3 at = body.getWorldTransform().getOrigin();
            btQuaternion turn = body.getOrientation();
            float pose[] = {at.x(), at.y(), at.z(), turn.x(), turn.y(), turn.z(), turn.w()};
            file.write(reinterpret_cast<const char *>(pose), sizeof pose);
        }
        step(scene, 1);
    }
}

void print_deepest_overlap(Scene &scene) {
    // A margin would swell hulls and meshes, and round boxes. That of a sphere or capsule is its radius.
    for (const auto &shape : scene.shapes) {
        if (shape->isPolyhedral() || shape->isConcave()) {
            shape->setMargin(0);
        }
    }
    scene.world.performDiscreteCollisionDetection();
    float deepest = 0;
    for (int pair = 0; pair < scene.dispatcher.getNumManifolds(); pair++) {
        const btPersistentManifold *manifold = scene.dispatcher.getManifoldByIndexInternal(pair);
        for (int point = 0; point < manifold->getNumContacts(); point++) {
            deepest = std::max(deepest, -manifold->getContactPoint(point).getDistance());
        }
    }
    std::cout << deepest << std::endl;
}

} // namespace

int main(int argc, char **argv) {
    std::vector<std::string> words(argv + 1, argv + argc);
    Scene scene;
    read_scene(scene);
    if (words.size() == 3 && words[0] == "time") {
        print_time(scene, std::stol(words[1]), std::stol(words[2]));
    } else if (words.size() == 3 && words[0] == "trace") {
        write_trace(scene, std::stol(words[1]), words[2]);
    } else if (words.size() == 1 && words[0] == "overlap") {
        print_deepest_overlap(scene);
    } else {
        std::cerr << "usage: stock_bullet time UNTIMED_TICKS TIMED_TICKS | trace TICKS FILE | overlap\n";
        std::_Exit(2);
    }
    // Taking a large world apart is slow, and no part of the measurement.
    std::_Exit(0);
}
