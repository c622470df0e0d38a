// Bullet's convex algorithms work in single precision, with tolerances in absolute units. A view shows
// them a solid from nearby and at a standard size, so that a coin is as accurate as a crate.
#pragma once

#include <BulletCollision/CollisionShapes/btConvexInternalShape.h>

#include "sim/physics/shapes/convex.hpp"

namespace physics {

struct Rescaling {
    Vector origin;
    double scale;

    // Never a triangle's origin, which is the world's.
    Rescaling(const Solid &a, const Solid &b)
        : origin(a.shape->inner_radius <= b.shape->inner_radius ? a.pose.origin : b.pose.origin),
          scale(100 / smaller_size(a, b)) {
    }

    btVector3 show(const Vector &point) const {
        return to_bullet((point - origin) * scale);
    }

    Vector undo(const btVector3 &point) const {
        return widen(point) / scale + origin;
    }
};

class SolidView : public btConvexInternalShape {
public:
    // With a `rounding` of 0 it shows the core.
    SolidView(const Solid &shown, const Rescaling &through, double with_rounding)
        : solid(shown), rescaling(through), rounding(with_rounding) {
        m_shapeType = CUSTOM_CONVEX_SHAPE_TYPE;
        m_collisionMargin = 0;
    }

    btVector3 localGetSupportingVertexWithoutMargin(const btVector3 &direction) const override {
        Vector unit = normalize(widen(direction));
        return rescaling.show(solid.support(unit) + unit * rounding);
    }

    void batchedUnitVectorGetSupportingVertexWithoutMargin(const btVector3 *directions, btVector3 *points,
                                                           int count) const override {
        for (int i = 0; i < count; i++) {
            points[i] = localGetSupportingVertexWithoutMargin(directions[i]);
        }
    }

    void calculateLocalInertia(btScalar, btVector3 &inertia) const override {
        inertia.setZero();
    }

    const char *getName() const override {
        return "SolidView";
    }

private:
    const Solid &solid;
    const Rescaling &rescaling;
    double rounding;
};

inline btTransform translation(const btVector3 &offset) {
    return btTransform(btMatrix3x3::getIdentity(), offset);
}

} // namespace physics
