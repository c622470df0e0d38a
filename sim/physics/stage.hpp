#pragma once

#include "sim/physics/api.hpp"

namespace physics {

// Times its scope, for traces and the statistics.
class Stage {
public:
    explicit Stage(TraceStage &stage) : span(trace_begin(&stage)) {
    }

    Stage(const Stage &) = delete;
    Stage &operator=(const Stage &) = delete;

    ~Stage() {
        trace_end(span);
    }

private:
    TraceSpan span;
};

} // namespace physics
