#include "base/limits.h"

const Limits default_limits = {
    .world =
        {
            .bodies = 200000,
            .triangles = 20000000,
            .lsystem_symbols = 10000000,
            .image_side = 16384,
            .view_side = 8192,
        },
    .frame_side = 8192,
    .file_bytes = INT64_C(2) << 30,
    .request_bytes = 16 << 20,
    .worlds = 256,
    .connections = 1000,
    .long_seeks = 16,
};

#define AT(member) offsetof(Limits, member)

const LimitKind limit_kinds[] = {
    {"max-bodies", AT(world.bodies), 100000000, "bodies"},
    {"max-triangles", AT(world.triangles), 500000000, "triangles"},
    {"max-symbols", AT(world.lsystem_symbols), 1000000000, "symbols"},
    {"max-image-side", AT(world.image_side), 32768, "image_side"},
    {"max-frame-side", AT(world.view_side), 16384, "view_side"},
    {"max-frame-side", AT(frame_side), 16384},
    {"max-file-bytes", AT(file_bytes), INT64_C(1) << 40},
    {"max-request-bytes", AT(request_bytes), INT32_MAX},
    {"max-worlds", AT(worlds), 65536},
    {"max-connections", AT(connections), 1000000},
    {"max-long-seeks", AT(long_seeks), 1024},
    {0},
};

int64_t limit_get(const Limits *limits, const LimitKind *kind) {
    return *(const int64_t *)((const char *)limits + kind->offset);
}

void limit_set(Limits *limits, const LimitKind *kind, int64_t value) {
    *(int64_t *)((char *)limits + kind->offset) = value;
}
