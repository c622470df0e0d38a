#include "base/limits.h"

Limits limits = {
    .request_bytes = 16 << 20,
    .bodies = 200000,
    .worlds = 256,
    .connections = 1000,
    .long_seeks = 16,
    .frame_side = 8192,
    .image_side = 16384,
    .triangles = 20000000,
    .lsystem_symbols = 10000000,
    .file_bytes = INT64_C(2) << 30,
};
