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

} // namespace

std::unique_ptr<TriangleSurface> make_generated(const GeneratedSurface &description) {
    return std::make_unique<Generated>(description);
}

} // namespace physics
