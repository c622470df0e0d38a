// Captures one of each of Bullet's shapes, tilted, and prints where Bullet's own rays meet them, with Z up.
// At tick 1 the first is deleted, and a sphere is added. `bullet_shapes FILE y` or `z` says which way is up.
#include <BulletCollision/CollisionShapes/btHeightfieldTerrainShape.h>
#include <orrery_bullet.hpp>

#include <cstdio>

int main(int, char **argv) {
    const bool y_up = argv[2][0] == 'y';
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher(&configuration);
    btDbvtBroadphase broadphase;
    btSequentialImpulseConstraintSolver solver;
    btDiscreteDynamicsWorld world(&dispatcher, &broadphase, &solver, &configuration);
    world.setGravity(y_up ? btVector3(0, -10, 0) : btVector3(0, 0, -10));

    const btVector3 corners[] = {{1, -1, -1}, {-1, -0.5F, -1}, {0, 1.5F, -1}, {0, 0, 1.2F}};
    const btScalar radii[] = {0.5F, 0.5F}, heights[] = {0, 0.2F, 0.1F, 0.4F, -0.3F, 0, 0.1F, 0.3F, -0.4F};
    btTriangleMesh triangles;
    for (int i = 0; i < 4; i++) {
        triangles.addTriangle(corners[i], corners[(i + 1) % 4], corners[(i + 2) % 4]);
    }
    auto *compound = new btCompoundShape();
    compound->addChildShape(btTransform(btQuaternion(0.3F, 0.2F, 0.9F), {0.1F, 0.2F, 0.1F}),
                            new btCapsuleShapeX(0.6F, 1));
    compound->addChildShape(btTransform(btQuaternion::getIdentity(), {1, 1, 1}), new btSphereShape(0.2F));
    auto *scaled = new btBoxShape({1, 1, 1});
    scaled->setLocalScaling({0.5F, 0.7F, 0.9F});
    const btVector3 centers[] = {{-0.5F, 0, 0}, {0.5F, 0, 0}};
    btCollisionShape *shapes[] = {
        new btBoxShape({0.4F, 0.6F, 0.8F}),
        new btSphereShape(0.7F),
        new btCapsuleShape(0.4F, 1),
        new btCapsuleShapeZ(0.4F, 1),
        new btCylinderShape({0.5F, 0.8F, 0.5F}),
        new btCylinderShapeX({0.8F, 0.5F, 0.5F}),
        new btConeShape(0.8F, 1.5F),
        new btConeShapeZ(0.8F, 1.5F),
        new btConvexHullShape(corners[0].m_floats, 4),
        new btMultiSphereShape(centers, radii, 2),
        new btBvhTriangleMeshShape(&triangles, true),
        new btHeightfieldTerrainShape(3, 3, heights, -0.4F, 0.4F, 1, false),
        compound,
        scaled,
        new btStaticPlaneShape(btVector3(1, 2, 3).normalized(), -200),
        new btEmptyShape(),
    };

    orrery::BulletCapture capture(&world, argv[1]);
    std::vector<btRigidBody *> bodies;
    for (btCollisionShape *shape : shapes) {
        if (shape->getShapeType() == CONE_SHAPE_PROXYTYPE ||
            shape->getShapeType() == CONVEX_HULL_SHAPE_PROXYTYPE) {
            shape->setMargin(0);
        }
        bodies.push_back(new btRigidBody(shape->isConcave() ? 0 : 1, nullptr, shape, {1, 1, 1}));
        bodies.back()->setWorldTransform(
            btTransform(btQuaternion(0.4F, 0.3F, 0.2F), {5.F * float(bodies.size()), 0, 0}));
        world.addRigidBody(bodies.back());
        capture.describe(bodies.back(),
                         std::string("\"") + shape->getName() + "\" " + std::to_string(bodies.size()));
    }
    capture.add_tick();

    auto print = [&](const btVector3 &v) {
        std::printf("%g %g %g ", v.x(), y_up ? -v.z() : v.y(), y_up ? v.y() : v.z());
    };
    const btVector3 ways[] = {{0, 1, 0.1F}, {0, 0.2F, 1}, {0.3F, 1, -1}};
    for (size_t i = 0; i + 1 < bodies.size(); i++) {
        for (const btVector3 &way : ways) {
            btVector3 aim = bodies[i]->getWorldTransform().getOrigin() + btVector3(0.05F, 0.1F, 0.03F);
            bool is_plane = shapes[i]->getShapeType() == STATIC_PLANE_PROXYTYPE;
            btVector3 from = aim + 3 * way, to = aim - (is_plane ? 400 : 3) * way;
            btCollisionWorld::ClosestRayResultCallback hit(from, to);
            world.rayTest(from, to, hit);
            if (hit.hasHit()) {
                print(from), print(to), print(hit.m_hitPointWorld);
                std::printf("%zu\n", i + 1);
            }
        }
    }

    world.removeRigidBody(bodies[0]);
    bodies[0]->setCollisionShape(shapes[1]);
    world.addRigidBody(bodies[0]);
    capture.describe(bodies[0], "newcomer");
    capture.drawLine({0, 0, 0}, {1e18F, 0, 0}, {1, 0, 0});
    capture.add_tick();
    std::fputs(capture.error(), stderr);
    bool is_written = capture.close();
    for (btRigidBody *body : bodies) {
        world.removeRigidBody(body);
        delete body;
    }
    delete compound->getChildShape(0);
    delete compound->getChildShape(1);
    for (btCollisionShape *shape : shapes) {
        delete shape;
    }
    return is_written ? 0 : 1;
}
