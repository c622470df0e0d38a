#include "sim/physics/shapes/surface.hpp"

namespace physics {
namespace {

class Generated : public TriangleSurface {
public:
    explicit Generated(const GeneratedSurface &description) : generator(description) {
        bounds = {widen(generator.bounds.min), widen(generator.bounds.max)};
        is_generated = true;
    }

    ~Generated() override {
        generator.release(generator.source);
    }

    void visit(const Region &region, Callback<const Triangle &> visitor) const override;
    Crossing cast_ray(const Vector &from, const Vector &travel, double reach) const override;

private:
    GeneratedSurface generator;
};

struct Forwarder {
    const Region &region;
    Callback<const Triangle &> visitor;
};

void forward_triangle(void *context, const SurfaceTriangle *found) {
    Triangle triangle;
    for (int i = 0; i < 3; i++) {
        triangle.corners[i] = widen(found->corners[i]);
        triangle.wings[i] = widen(found->wings[i]);
        triangle.has_wing[i] = found->has_wing[i];
    }
    triangle.one_sided = true;
    auto *forwarder = static_cast<Forwarder *>(context);
    if (forwarder->region.meets(triangle.bounds())) {
        forwarder->visitor(triangle);
    }
}

void Generated::visit(const Region &region, Callback<const Triangle &> visitor) const {
    if (!region.meets(bounds)) {
        return;
    }
    if (length(region.travel) > std::max<double>(generator.stride, length(region.start.half()))) {
        Vector half = region.travel / 2;
        visit({region.start, half}, visitor);
        visit({{region.start.low + half, region.start.high + half}, half}, visitor);
        return;
    }
    // The margin covers rounding the box to float32.
    Box reach = expand(stretch(region.start, region.travel), 1e-6 * length(bounds.half()));
    Forwarder forwarder{region, visitor};
    generator.visit(generator.source, {narrow(reach.low), narrow(reach.high)}, forward_triangle, &forwarder);
}

// A stride at a time, so that nothing is generated beyond the crossing.
Crossing Generated::cast_ray(const Vector &from, const Vector &travel, double reach) const {
    Ray ray(from, travel, 1e-6);
    double stride = std::min(generator.stride / length(travel), 1.0);
    double begin = ray.entry(bounds);
    Crossing nearest;
    while (begin <= reach && nearest.fraction > begin) {
        Region stretch{box_around(ray.at(begin), uniform(1e-6)), travel * stride};
        if (!stretch.meets(bounds)) {
            break;
        }
        visit(stretch, [&](const Triangle &triangle) {
            const Vector *corners = triangle.corners;
            nearest.keep_nearer(cross_triangle(ray, corners[0], corners[1], corners[2]));
        });
        begin += stride;
    }
    return nearest;
}

} // namespace

std::unique_ptr<TriangleSurface> make_generated(const GeneratedSurface &description) {
    return std::make_unique<Generated>(description);
}

} // namespace physics
