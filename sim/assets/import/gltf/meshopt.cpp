// EXT_meshopt_compression.
#include <meshoptimizer.h>

#include <algorithm>

#include "sim/assets/import/gltf/document.hpp"

namespace gltf {

namespace {

bool is_text(const Value &value, const char *text) {
    return value.IsString() && value.Get<std::string>() == text;
}

// Three parts of each unit quaternion are stored, in -1/sqrt(2)..1/sqrt(2). The fourth number holds what
// stands for the end of that range, and in its low two bits the place of the part that is left out.
// meshoptimizer's own filter rounds differently on arm64, and the rotations of instances reach colliders.
void expand_quaternions(int16_t *numbers, size_t count) {
    for (int16_t *stored = numbers; stored < numbers + 4 * count; stored += 4) {
        int left_out = stored[3] & 3;
        double step = M_SQRT1_2 / (stored[3] | 3);
        double parts[4] = {0, stored[0] * step, stored[1] * step, stored[2] * step};
        parts[0] =
            std::sqrt(std::max(0.0, 1 - parts[1] * parts[1] - parts[2] * parts[2] - parts[3] * parts[3]));
        for (int i = 0; i < 4; i++) {
            stored[(left_out + i) % 4] = int16_t(std::lround(std::clamp(parts[i], -1.0, 1.0) * INT16_MAX));
        }
    }
}

// meshoptimizer asserts that the sizes suit the mode and the filter, so they are checked here.
bool decode(const Value &compression, Bytes source, size_t count, size_t stride, void *target) {
    const Value &mode = member(compression, "mode");
    const Value &filter = member(compression, "filter");
    if (!is_text(mode, "ATTRIBUTES")) {
        bool is_list = is_text(mode, "TRIANGLES");
        if ((stride != 2 && stride != 4) || (is_list && count % 3 != 0)) {
            return false;
        }
        return (is_list ? meshopt_decodeIndexBuffer(target, count, stride, source.data, source.size)
                        : meshopt_decodeIndexSequence(target, count, stride, source.data, source.size)) == 0;
    }
    if (stride % 4 != 0 || meshopt_decodeVertexBuffer(target, count, stride, source.data, source.size) != 0) {
        return false;
    }
    if (is_text(filter, "OCTAHEDRAL") && stride <= 8) {
        meshopt_decodeFilterOct(target, count, stride);
    } else if (is_text(filter, "QUATERNION") && stride == 8) {
        expand_quaternions(static_cast<int16_t *>(target), count);
    } else if (is_text(filter, "EXPONENTIAL")) {
        meshopt_decodeFilterExp(target, count, stride);
    } else {
        return !filter.IsString() || is_text(filter, "NONE");
    }
    return true;
}

} // namespace

std::vector<unsigned char> decode_meshopt(Bytes source, const Value &compression) {
    const int widest_stride = 256;
    const size_t best_ratio = 64; // two bits for 16 bytes
    int count = integer(compression, "count", 0);
    int stride = integer(compression, "byteStride", 0);
    bool ok = count > 0 && stride > 0 && stride <= widest_stride &&
              size_t(count) * size_t(stride) <= best_ratio * source.size;
    std::vector<unsigned char> decoded(ok ? size_t(count) * size_t(stride) : 0);
    if (!ok || !decode(compression, source, size_t(count), size_t(stride), decoded.data())) {
        throw Refusal{"its meshopt-compressed data is damaged"};
    }
    return decoded;
}

} // namespace gltf
