// Bullet's objects and constraints as the bodies and joints of a scene. It is a part of orrery_bullet.hpp.
#ifndef ORRERY_BULLET_JSON_HPP
#define ORRERY_BULLET_JSON_HPP

#include <orrery.h>

#include <btBulletDynamicsCommon.h>

#include <BulletCollision/CollisionShapes/btShapeHull.h>

#include <locale>
#include <sstream>
#include <string>
#include <vector>

namespace orrery {
namespace bullet {

inline std::string quoted(const std::string &text) {
    std::string json = "\"";
    for (char character : text) {
        json += character == '"' || character == '\\' ? std::string{'\\', character} : std::string{character};
    }
    return json + "\"";
}

// With every digit of a float, whatever the program's locale.
inline std::string number(btScalar value) {
    std::ostringstream text;
    text.imbue(std::locale::classic());
    text.precision(9);
    text << float(value + 0);
    return text.str();
}

class Json {
public:
    Json() = default;
    Json(OrreryCapture *capture, bool y_up) : capture_(capture), y_up_(y_up) {
    }

    // `keys` are more members, or "". Unless `collides`, its shapes are only drawn.
    std::string body(const btCollisionObject *object, const std::string &keys, bool collides) const {
        std::vector<Part> parts;
        add_parts(object->getCollisionShape(), btTransform::getIdentity(), parts);
        bool is_solid = collides && !parts.empty();
        for (const Part &part : parts) {
            is_solid = is_solid && part.is_solid;
        }
        return "{" + (keys.empty() ? "" : keys + ", ") + geometry(parts, collides) + ", " +
               properties(object, is_solid) + "}";
    }

    // Its ends are ids, where 0 is the world. "" for a kind that Orrery lacks, such as a gear.
    std::string joint(btTypedConstraint *constraint, const std::string &keys, uint32_t a, uint32_t b) const {
        Frames frames = frames_of(constraint);
        if (!frames.type || a == b) {
            return "";
        }
        return "{" + (keys.empty() ? "" : keys + ", ") + "\"type\": \"" + frames.type + "\", " +
               joint_end("a", a, constraint->getRigidBodyA(), frames.a) + ", " +
               joint_end("b", b, constraint->getRigidBodyB(), frames.b) + "}";
    }

private:
    struct Part {
        std::string shape;
        btTransform pose; // in the body's frame, with Z up
        bool is_solid;
    };

    struct Frames {
        const char *type;
        btTransform a, b; // with X as the axis
    };

    struct Triangles : btTriangleCallback {
        std::vector<btVector3> corners;

        void processTriangle(btVector3 *triangle, int, int) override {
            corners.insert(corners.end(), triangle, triangle + 3);
        }
    };

    btVector3 upright(const btVector3 &v) const {
        return y_up_ ? btVector3(v.x(), -v.z(), v.y()) : v;
    }

    btTransform upright(const btTransform &pose) const {
        btQuaternion q = pose.getRotation();
        btVector3 axis = upright(btVector3(q.x(), q.y(), q.z()));
        return btTransform(btQuaternion(axis.x(), axis.y(), axis.z(), q.w()), upright(pose.getOrigin()));
    }

    static std::string list(const btVector3 &v) {
        return "[" + number(v.x()) + ", " + number(v.y()) + ", " + number(v.z()) + "]";
    }

    static std::string pose_keys(const btTransform &pose) {
        btQuaternion q = pose.getRotation();
        return "\"position\": " + list(pose.getOrigin()) + ", \"rotation\": [" + number(q.x()) + ", " +
               number(q.y()) + ", " + number(q.z()) + ", " + number(q.w()) + "]";
    }

    // Orrery's round shapes and its plane stand along Z.
    btTransform along(const btVector3 &direction) const {
        return btTransform(shortestArcQuat(btVector3(0, 0, 1), upright(direction.normalized())));
    }

    Part round_part(const char *type, btScalar radius, btScalar height, int axis) const {
        btVector3 direction(axis == 0, axis == 1, axis == 2);
        return {std::string("{\"type\": \"") + type + "\", \"radius\": " + number(radius) +
                    ", \"height\": " + number(height) + "}",
                along(direction), true};
    }

    Part hull_part(const btConvexShape *shape) const {
        std::string points;
        if (shape->isPolyhedral()) {
            const auto *polyhedron = static_cast<const btPolyhedralConvexShape *>(shape);
            btVector3 point;
            for (int i = 0; i < polyhedron->getNumVertices(); i++) {
                polyhedron->getVertex(i, point);
                points += (i > 0 ? ", " : "") + list(upright(point));
            }
        } else {
            btShapeHull hull(shape);
            hull.buildHull(0, 1);
            for (int i = 0; i < hull.numVertices(); i++) {
                points += (i > 0 ? ", " : "") + list(upright(hull.getVertexPointer()[i]));
            }
        }
        return {"{\"type\": \"hull\", \"points\": [" + points + "]}", btTransform::getIdentity(), true};
    }

    // Triangle meshes and heightfields alike. The shape is "" if there are no triangles.
    Part mesh_part(const btConcaveShape *shape) const {
        btVector3 low, high;
        Triangles triangles;
        shape->getAabb(btTransform::getIdentity(), low, high);
        shape->processAllTriangles(&triangles, low, high);
        std::vector<float> positions;
        for (const btVector3 &corner : triangles.corners) {
            btVector3 point = upright(corner);
            positions.insert(positions.end(), {float(point.x()), float(point.y()), float(point.z())});
        }
        OrreryMesh mesh = {};
        mesh.size = sizeof mesh;
        mesh.vertex_count = triangles.corners.size();
        mesh.positions = positions.data();
        const char *file = orrery_capture_add_mesh(capture_, shape->getName(), &mesh, nullptr);
        return {file ? "{\"type\": \"mesh\", \"file\": " + quoted(file) + "}" : "",
                btTransform::getIdentity(), false};
    }

    Part part_of(const btCollisionShape *shape) const {
        switch (shape->getShapeType()) {
        case BOX_SHAPE_PROXYTYPE: {
            btVector3 size = 2 * static_cast<const btBoxShape *>(shape)->getHalfExtentsWithMargin();
            return {"{\"type\": \"box\", \"size\": " + list(upright(size).absolute()) + "}",
                    btTransform::getIdentity(), true};
        }
        case SPHERE_SHAPE_PROXYTYPE: {
            btScalar radius = static_cast<const btSphereShape *>(shape)->getRadius();
            return {"{\"type\": \"sphere\", \"radius\": " + number(radius) + "}", btTransform::getIdentity(),
                    true};
        }
        case CAPSULE_SHAPE_PROXYTYPE: {
            const auto *capsule = static_cast<const btCapsuleShape *>(shape);
            return round_part("capsule", capsule->getRadius(), 2 * capsule->getHalfHeight(),
                              capsule->getUpAxis());
        }
        case CYLINDER_SHAPE_PROXYTYPE: {
            const auto *cylinder = static_cast<const btCylinderShape *>(shape);
            int axis = cylinder->getUpAxis();
            return round_part("cylinder", cylinder->getRadius(),
                              2 * cylinder->getHalfExtentsWithMargin()[axis], axis);
        }
        case CONE_SHAPE_PROXYTYPE: {
            const auto *cone = static_cast<const btConeShape *>(shape);
            return round_part("cone", cone->getRadius(), cone->getHeight(), cone->getConeUpIndex());
        }
        case STATIC_PLANE_PROXYTYPE: {
            const auto *plane = static_cast<const btStaticPlaneShape *>(shape);
            btTransform pose = along(plane->getPlaneNormal());
            pose.setOrigin(upright(plane->getPlaneNormal() * plane->getPlaneConstant()));
            return {"{\"type\": \"plane\"}", pose, false};
        }
        case EMPTY_SHAPE_PROXYTYPE:
            return {"", btTransform::getIdentity(), false};
        default:
            return shape->isConvex()    ? hull_part(static_cast<const btConvexShape *>(shape))
                   : shape->isConcave() ? mesh_part(static_cast<const btConcaveShape *>(shape))
                                        : Part{"", btTransform::getIdentity(), false};
        }
    }

    void add_parts(const btCollisionShape *shape, const btTransform &pose, std::vector<Part> &parts) const {
        if (shape->isCompound()) {
            const auto *compound = static_cast<const btCompoundShape *>(shape);
            for (int i = 0; i < compound->getNumChildShapes(); i++) {
                add_parts(compound->getChildShape(i), pose * compound->getChildTransform(i), parts);
            }
            return;
        }
        Part part = part_of(shape);
        part.pose = upright(pose) * part.pose;
        if (!part.shape.empty()) {
            parts.push_back(part);
        }
    }

    static std::string geometry(const std::vector<Part> &parts, bool collides) {
        std::string children;
        for (const Part &part : parts) {
            children += (children.empty() ? "" : ", ") + ("{\"shape\": " + part.shape) + ", " +
                        pose_keys(part.pose) + "}";
        }
        if (!collides || parts.empty()) {
            return "\"visual\": [" + children + "]";
        }
        bool is_bare = parts.size() == 1 && parts[0].pose == btTransform::getIdentity();
        return "\"shape\": " +
               (is_bare ? parts[0].shape : "{\"type\": \"compound\", \"children\": [" + children + "]}");
    }

    // Only a solid can be dynamic in Orrery. Any other that moves is kinematic there.
    std::string properties(const btCollisionObject *object, bool is_solid) const {
        const btRigidBody *body = btRigidBody::upcast(object);
        bool is_dynamic = is_solid && body && body->getInvMass() > 0 && !object->isKinematicObject();
        bool is_static = object->isStaticObject() && !object->isKinematicObject();
        std::string json =
            is_dynamic  ? "\"mass\": " + number(1 / body->getInvMass()) + ", \"center_of_mass\": [0, 0, 0]"
            : is_static ? "\"motion\": \"static\""
                        : "\"motion\": \"kinematic\"";
        json += ", \"friction\": " + number(btClamped(object->getFriction(), btScalar(0), btScalar(1000))) +
                ", \"restitution\": " + number(btClamped(object->getRestitution(), btScalar(0), btScalar(1)));
        return json + (object->hasContactResponse() ? "" : ", \"sensor\": true");
    }

    static Frames frames_of(btTypedConstraint *constraint) {
        switch (constraint->getConstraintType()) {
        case POINT2POINT_CONSTRAINT_TYPE: {
            const auto *ball = static_cast<btPoint2PointConstraint *>(constraint);
            return {"ball", btTransform(btQuaternion::getIdentity(), ball->getPivotInA()),
                    btTransform(btQuaternion::getIdentity(), ball->getPivotInB())};
        }
        case HINGE_CONSTRAINT_TYPE: {
            const auto *hinge = static_cast<btHingeConstraint *>(constraint);
            btTransform x_along_z(btQuaternion(btVector3(0, -1, 0), SIMD_HALF_PI));
            return {"hinge", hinge->getAFrame() * x_along_z, hinge->getBFrame() * x_along_z};
        }
        case CONETWIST_CONSTRAINT_TYPE: {
            const auto *cone = static_cast<btConeTwistConstraint *>(constraint);
            return {"ball", cone->getAFrame(), cone->getBFrame()};
        }
        case SLIDER_CONSTRAINT_TYPE: {
            const auto *slider = static_cast<btSliderConstraint *>(constraint);
            return {"slider", slider->getFrameOffsetA(), slider->getFrameOffsetB()};
        }
        case D6_CONSTRAINT_TYPE:
        case D6_SPRING_CONSTRAINT_TYPE: {
            const auto *general = static_cast<btGeneric6DofConstraint *>(constraint);
            return {"6dof", general->getFrameOffsetA(), general->getFrameOffsetB()};
        }
        case D6_SPRING_2_CONSTRAINT_TYPE:
        case FIXED_CONSTRAINT_TYPE: {
            const auto *general = static_cast<btGeneric6DofSpring2Constraint *>(constraint);
            return {"6dof", general->getFrameOffsetA(), general->getFrameOffsetB()};
        }
        default:
            return {nullptr, btTransform::getIdentity(), btTransform::getIdentity()};
        }
    }

    // A body that is in no world, as Bullet's fixed one, counts as the world.
    std::string joint_end(const std::string &end, uint32_t id, const btRigidBody &body,
                          const btTransform &frame) const {
        return "\"" + end + "\": " + (id ? quoted(orrery_capture_body_name(capture_, id)) : "null") +
               ", \"frame_" + end + "\": {" +
               pose_keys(upright(id ? frame : body.getWorldTransform() * frame)) + "}";
    }

    OrreryCapture *capture_ = nullptr;
    bool y_up_ = false;
};

} // namespace bullet
} // namespace orrery

#endif
