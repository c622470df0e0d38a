#include <draco/attributes/attribute_quantization_transform.h>
#include <draco/compression/decode.h>

#include <algorithm>

#include "sim/assets/import/gltf/document.hpp"

namespace gltf {

namespace {

// Draco would do this with fused multiply-add on arm64, and so give other positions there.
void dequantize(const draco::AttributeQuantizationTransform &grid, Floats &numbers) {
    float step = grid.range() / float((1U << grid.quantization_bits()) - 1);
    for (size_t i = 0; i < numbers.values.size(); i++) {
        numbers.values[i] = numbers.values[i] * step + grid.min_value(int(i % numbers.width));
    }
}

void normalise(int component_type, Floats &numbers) {
    bool is_signed =
        component_type == TINYGLTF_COMPONENT_TYPE_BYTE || component_type == TINYGLTF_COMPONENT_TYPE_SHORT;
    int bits = 8 * tinygltf::GetComponentSizeInBytes(uint32_t(component_type)) - is_signed;
    float most = std::ldexp(1.0F, bits) - 1;
    for (float &value : numbers.values) {
        value = std::max(value / most, -1.0F);
    }
}

Floats read_attribute(const draco::Mesh &mesh, int id, const tinygltf::Accessor &accessor) {
    const draco::PointAttribute *attribute = mesh.GetAttributeByUniqueId(uint32_t(id));
    if (!attribute || attribute->num_components() == 0) {
        throw Refusal{"its Draco-compressed mesh lacks an attribute that the file names"};
    }
    // The accessor says whether integers are normalised, whatever the stream says.
    draco::GeometryAttribute reader = *attribute;
    reader.set_normalized(false);
    Floats result = {attribute->num_components(), {}};
    result.values.resize(result.width * mesh.num_points());
    for (draco::PointIndex point(0); point < mesh.num_points(); ++point) {
        reader.ConvertValue(attribute->mapped_index(point), int8_t(result.width),
                            &result.values[point.value() * result.width]);
    }
    draco::AttributeQuantizationTransform grid;
    if (grid.InitFromAttribute(*attribute)) {
        dequantize(grid, result);
    } else if (accessor.normalized && draco::IsDataTypeIntegral(attribute->data_type())) {
        normalise(accessor.componentType, result);
    }
    return result;
}

} // namespace

Primitive decode_draco(Document &document, const tinygltf::Primitive &primitive, const Value &compression) {
    Bytes bytes = document.view(integer(compression, "bufferView", -1));
    draco::DecoderBuffer stream;
    stream.Init(reinterpret_cast<const char *>(bytes.data), bytes.size);
    draco::Mesh mesh;
    draco::Decoder decoder;
    // These shape colliders. A skin's weights are generic.
    decoder.SetSkipAttributeTransform(draco::GeometryAttribute::POSITION);
    decoder.SetSkipAttributeTransform(draco::GeometryAttribute::GENERIC);
    draco::Status status = decoder.DecodeBufferToGeometry(&stream, &mesh);
    if (!status.ok()) {
        throw Refusal{"its Draco-compressed mesh is damaged: " + status.error_msg_string()};
    }
    Primitive result;
    for (const auto &[name, accessor] : primitive.attributes) {
        int id = integer(member(compression, "attributes"), name.c_str(), -1);
        if (id >= 0) {
            result.attributes[name] =
                read_attribute(mesh, id, item_at(document.file.accessors, accessor, "accessor"));
        }
    }
    for (draco::FaceIndex face(0); face < mesh.num_faces(); ++face) {
        for (const draco::PointIndex &corner : mesh.face(face)) {
            result.indices.push_back(corner.value());
        }
    }
    return result;
}

} // namespace gltf
