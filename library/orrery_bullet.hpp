// Captures a stock btDynamicsWorld for Orrery's inspector, `diff` and `test`. It needs C++11 and no
// exceptions.
//
//     c++ game.cpp $(pkg-config --cflags --libs orrery bullet)
//
//     orrery::BulletCapture capture(world, "run.orrery");
//     capture.describe(crate, "crate");
//     capture.add_tick();                          // tick 0
//     while (playing) {
//         world->stepSimulation(1.f / 60, 0);
//         capture.add_tick();
//     }
//
// It only reads the world. Objects and constraints are found as they come and go, with their shapes, masses
// and contacts. It is a btIDebugDraw too: setDebugMode chooses what Bullet draws into each tick, and drawLine
// and the rest add your own. A world whose gravity is not mostly along Z is taken to have Y up, and is
// turned.
//
// After a failure, every call does nothing and returns false, and error() says why.
#ifndef ORRERY_BULLET_HPP
#define ORRERY_BULLET_HPP

#include <orrery.h>
#include <orrery_bullet_json.hpp>

#include <unordered_map>

namespace orrery {

class BulletCapture : public btIDebugDraw {
public:
    // With no `path` it can only be served. `y_up`, `w_first` and `gravity` are not taken from the options.
    BulletCapture(btDynamicsWorld *world, const char *path, OrreryCaptureOptions options = {})
        : world_(world) {
        btVector3 gravity = world->getGravity();
        std::vector<float> given_gravity;
        append(given_gravity, gravity);
        std::string engine =
            "Bullet " + std::to_string(btGetVersion() / 100) + "." + std::to_string(btGetVersion() % 100);
        options.size = sizeof options;
        options.engine = options.engine ? options.engine : engine.c_str();
        options.y_up = btFabs(gravity.y()) >= btFabs(gravity.z());
        options.w_first = false;
        options.gravity = given_gravity.data();
        capture_ = orrery_capture_open(path, &options, &error_);
        json_ = bullet::Json(capture_, options.y_up);
    }

    ~BulletCapture() override {
        close();
    }

    BulletCapture(const BulletCapture &) = delete;
    BulletCapture &operator=(const BulletCapture &) = delete;

    // Gives an object its name, and optionally looks as in a scene, such as R"("color": "#c33")". Call it
    // before the first tick that has the object. Others are body_1, body_2 and so on.
    void describe(const btCollisionObject *object, const std::string &name, const std::string &looks = "") {
        descriptions_[object] = "\"name\": " + bullet::quoted(name) + (looks.empty() ? "" : ", " + looks);
    }

    void describe(const btTypedConstraint *constraint, const std::string &name) {
        descriptions_[constraint] = "\"name\": " + bullet::quoted(name);
    }

    // Adds the world as it is now: first as tick 0, and then after each step.
    bool add_tick() {
        bool is_added = is_open() && follow_objects() && follow_constraints() && send_motions(rigid_, true) &&
                        send_motions(others_, false) && send_contacts() && send_lines() &&
                        orrery_capture_add_tick(capture_, &error_);
        ticks_++;
        return is_added;
    }

    // These two belong to the next tick. A variable then holds until it is set again.
    bool set_variable(const char *name, double value) {
        return is_open() && orrery_capture_set_variable(capture_, name, value, &error_);
    }

    bool add_event(const char *name, const char *detail = nullptr) {
        return is_open() && orrery_capture_add_event(capture_, name, detail, &error_);
    }

    // Serves the inspector on this machine, and gives its URL. Port 0 picks one. It adds tick 0 if need be.
    const char *serve(uint32_t port = 0) {
        OrreryServeOptions options = {};
        options.size = sizeof options;
        options.port = port;
        return is_open() && (ticks_ > 0 || add_tick()) ? orrery_capture_serve(capture_, &options, &error_)
                                                       : nullptr;
    }

    // Completes the file. False if anything has failed.
    bool close() {
        orrery_capture_close(capture_, is_open() ? &error_ : nullptr);
        capture_ = nullptr;
        return error_.code == ORRERY_OK;
    }

    // "" while all is well.
    const char *error() const {
        return error_.message;
    }

    // For the rest of orrery.h.
    OrreryCapture *handle() const {
        return capture_;
    }

    void drawLine(const btVector3 &from, const btVector3 &to, const btVector3 &color) override {
        if (line_colors_.size() < ORRERY_MOST_LINES && is_in_range(from) && is_in_range(to)) {
            append(line_ends_, from);
            append(line_ends_, to);
            line_colors_.push_back(channel(color.x()) << 16 | channel(color.y()) << 8 | channel(color.z()));
        }
    }

    void drawContactPoint(const btVector3 &point, const btVector3 &normal, btScalar, int,
                          const btVector3 &color) override {
        drawLine(point, point + normal * btScalar(0.1), color);
    }

    void draw3dText(const btVector3 &position, const char *text) override {
        std::vector<float> place;
        append(place, position);
        orrery_capture_draw_text(capture_, place.data(), text, 0xFFFFFF, nullptr);
    }

    void reportErrorWarning(const char *warning) override {
        add_event("warning", warning);
    }

    void setDebugMode(int mode) override {
        debug_mode_ = mode;
    }

    int getDebugMode() const override {
        return debug_mode_;
    }

private:
    // A new object may get the address of a deleted one, so the rest of what it was is kept too.
    struct KnownObject {
        uint32_t id;
        uint64_t last_seen;
        int proxy;
        const btCollisionShape *shape;
        btVector3 scaling;
    };

    struct KnownConstraint {
        uint32_t id, a, b;
        uint64_t last_seen;
    };

    struct Motions {
        std::vector<uint32_t> ids;
        std::vector<float> positions, rotations, velocities, angular_velocities;
        std::vector<uint8_t> sleeping;
    };

    static void append(std::vector<float> &values, const btVector3 &v) {
        values.insert(values.end(), {float(v.x()), float(v.y()), float(v.z())});
    }

    static void copy(float *values, const btVector3 &v) {
        for (int axis = 0; axis < 3; axis++) {
            values[axis] = float(v[axis]);
        }
    }

    static uint32_t channel(btScalar level) {
        return level > 0 ? uint32_t(btMin(level, btScalar(1)) * 255 + btScalar(0.5)) : 0;
    }

    // Bullet draws a plane's bounds out to 1e18.
    static bool is_in_range(const btVector3 &point) {
        return point.length2() < btScalar(1e18);
    }

    bool is_open() const {
        return capture_ && error_.code == ORRERY_OK;
    }

    uint32_t id_of(const btCollisionObject *object) const {
        auto known = objects_.find(object);
        return known == objects_.end() ? 0 : known->second.id;
    }

    std::string description_of(const void *thing) const {
        auto description = descriptions_.find(thing);
        return description == descriptions_.end() ? "" : description->second;
    }

    static KnownObject identify(const btCollisionObject *object, uint32_t id, uint64_t tick) {
        const btBroadphaseProxy *proxy = object->getBroadphaseHandle();
        const btCollisionShape *shape = object->getCollisionShape();
        return KnownObject{id, tick, proxy ? proxy->getUid() : 0, shape, shape->getLocalScaling()};
    }

    // Those that have gone are removed first, so that their names are free.
    void remove_lost_objects() {
        const btCollisionObjectArray &objects = world_->getCollisionObjectArray();
        for (int i = 0; i < objects.size(); i++) {
            auto known = objects_.find(objects[i]);
            if (known == objects_.end()) {
                continue;
            }
            KnownObject now = identify(objects[i], known->second.id, ticks_);
            if (now.proxy == known->second.proxy && now.shape == known->second.shape &&
                now.scaling == known->second.scaling) {
                known->second.last_seen = ticks_;
            }
        }
        for (auto known = objects_.begin(); known != objects_.end();) {
            if (known->second.last_seen == ticks_) {
                ++known;
                continue;
            }
            orrery_capture_remove_body(capture_, known->second.id, nullptr);
            known = objects_.erase(known);
        }
    }

    // A shape that Orrery cannot collide with, such as a flat hull, is still drawn.
    uint32_t add_object(const btCollisionObject *object) {
        std::string keys = description_of(object);
        uint32_t id = orrery_capture_add_body(capture_, json_.body(object, keys, true).c_str(), nullptr);
        id = id ? id : orrery_capture_add_body(capture_, json_.body(object, keys, false).c_str(), &error_);
        objects_[object] = identify(object, id, ticks_);
        return id;
    }

    void note_motion(const btCollisionObject *object, uint32_t id) {
        const btRigidBody *body = btRigidBody::upcast(object);
        Motions &motions = body ? rigid_ : others_;
        btQuaternion q = object->getWorldTransform().getRotation();
        motions.ids.push_back(id);
        append(motions.positions, object->getWorldTransform().getOrigin());
        motions.rotations.insert(motions.rotations.end(),
                                 {float(q.x()), float(q.y()), float(q.z()), float(q.w())});
        motions.sleeping.push_back(!object->isStaticOrKinematicObject() && !object->isActive());
        if (body) {
            append(motions.velocities, body->getLinearVelocity());
            append(motions.angular_velocities, body->getAngularVelocity());
        }
    }

    bool follow_objects() {
        remove_lost_objects();
        const btCollisionObjectArray &objects = world_->getCollisionObjectArray();
        for (int i = 0; i < objects.size(); i++) {
            if (objects[i]->getCollisionShape()->isSoftBody()) {
                continue;
            }
            uint32_t id = id_of(objects[i]);
            id = id ? id : add_object(objects[i]);
            if (!id) {
                return false;
            }
            note_motion(objects[i], id);
        }
        return true;
    }

    // Without velocities, the capture works them out from the poses.
    bool send_motions(Motions &motions, bool has_velocities) {
        OrreryMotions given = {};
        given.size = sizeof given;
        given.count = motions.ids.size();
        given.bodies = motions.ids.data();
        given.positions = motions.positions.data();
        given.rotations = motions.rotations.data();
        given.velocities = has_velocities ? motions.velocities.data() : nullptr;
        given.angular_velocities = has_velocities ? motions.angular_velocities.data() : nullptr;
        given.sleeping = motions.sleeping.data();
        bool is_sent = orrery_capture_set_bodies(capture_, &given, &error_);
        motions.ids.clear();
        motions.sleeping.clear();
        for (auto *values :
             {&motions.positions, &motions.rotations, &motions.velocities, &motions.angular_velocities}) {
            values->clear();
        }
        return is_sent;
    }

    KnownConstraint identify(const btTypedConstraint *constraint) const {
        return KnownConstraint{0, id_of(&constraint->getRigidBodyA()), id_of(&constraint->getRigidBodyB()),
                               ticks_};
    }

    void remove_lost_constraints() {
        for (int i = 0; i < world_->getNumConstraints(); i++) {
            const btTypedConstraint *constraint = world_->getConstraint(i);
            auto known = constraints_.find(constraint);
            KnownConstraint now = identify(constraint);
            if (known != constraints_.end() && constraint->isEnabled() && now.a == known->second.a &&
                now.b == known->second.b) {
                known->second.last_seen = ticks_;
            }
        }
        for (auto known = constraints_.begin(); known != constraints_.end();) {
            if (known->second.last_seen == ticks_) {
                ++known;
                continue;
            }
            // It is gone already if one of its bodies is.
            orrery_capture_remove_joint(capture_, known->second.id, nullptr);
            known = constraints_.erase(known);
        }
    }

    bool follow_constraints() {
        remove_lost_constraints();
        for (int i = 0; i < world_->getNumConstraints(); i++) {
            btTypedConstraint *constraint = world_->getConstraint(i);
            if (!constraint->isEnabled() || constraints_.count(constraint)) {
                continue;
            }
            KnownConstraint known = identify(constraint);
            std::string joint = json_.joint(constraint, description_of(constraint), known.a, known.b);
            if (!joint.empty() && !(known.id = orrery_capture_add_joint(capture_, joint.c_str(), &error_))) {
                return false;
            }
            constraints_[constraint] = known;
        }
        return true;
    }

    // A manifold keeps points that are up to 2 cm apart. Orrery's touch ends at 1 mm.
    void note_contacts(const btPersistentManifold *manifold) {
        OrreryCapturedContact contact = {};
        contact.a = id_of(manifold->getBody1());
        contact.b = id_of(manifold->getBody0());
        for (int i = 0; contact.a && contact.b && i < manifold->getNumContacts(); i++) {
            const btManifoldPoint &point = manifold->getContactPoint(i);
            contact.distance = float(point.getDistance());
            contact.impulse = float(point.getAppliedImpulse());
            copy(contact.point, point.getPositionWorldOnB());
            copy(contact.normal, point.m_normalWorldOnB);
            // Bullet leaves the directions unset until it has solved the point.
            btVector3 friction(0, 0, 0);
            if (point.m_appliedImpulseLateral1 != 0) {
                friction += point.m_lateralFrictionDir1 * point.m_appliedImpulseLateral1;
            }
            if (point.m_appliedImpulseLateral2 != 0) {
                friction += point.m_lateralFrictionDir2 * point.m_appliedImpulseLateral2;
            }
            copy(contact.friction_impulse, friction);
            if (contact.distance <= 0.001F || contact.impulse > 0) {
                contacts_.push_back(contact);
            }
        }
    }

    bool send_contacts() {
        contacts_.clear();
        btDispatcher *dispatcher = world_->getDispatcher();
        for (int i = 0; i < dispatcher->getNumManifolds(); i++) {
            const btPersistentManifold *manifold = dispatcher->getManifoldByIndexInternal(i);
            if (manifold->getNumContacts() > 0 && manifold->getBody0()->hasContactResponse() &&
                manifold->getBody1()->hasContactResponse()) {
                note_contacts(manifold);
            }
        }
        return orrery_capture_add_contacts(capture_, contacts_.data(), contacts_.size(), &error_);
    }

    bool send_lines() {
        if (debug_mode_ != DBG_NoDebug) {
            btIDebugDraw *games_own = world_->getDebugDrawer();
            world_->setDebugDrawer(this);
            world_->debugDrawWorld();
            world_->setDebugDrawer(games_own);
        }
        bool is_sent = orrery_capture_draw_lines(capture_, line_ends_.data(), line_colors_.data(),
                                                 line_colors_.size(), &error_);
        line_ends_.clear();
        line_colors_.clear();
        return is_sent;
    }

    btDynamicsWorld *world_;
    OrreryCapture *capture_ = nullptr;
    OrreryError error_ = {};
    bullet::Json json_;
    uint64_t ticks_ = 0;
    int debug_mode_ = DBG_NoDebug;

    std::unordered_map<const void *, std::string> descriptions_;
    std::unordered_map<const btCollisionObject *, KnownObject> objects_;
    std::unordered_map<const btTypedConstraint *, KnownConstraint> constraints_;

    Motions rigid_, others_;
    std::vector<OrreryCapturedContact> contacts_;
    std::vector<float> line_ends_;
    std::vector<uint32_t> line_colors_;
};

} // namespace orrery

#endif
