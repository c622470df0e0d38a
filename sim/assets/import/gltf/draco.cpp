#include <draco/compression/decode.h>

#include "sim/assets/import/gltf/document.hpp"

namespace gltf {

namespace {

Floats read_attribute(const draco::Mesh &mesh, int id, const tinygltf::Accessor &accessor) {
    const draco::PointAttribute *attribute = mesh.GetAttributeByUniqueId(uint32_t(id));
    if (!attribute || attribute->num_components() == 0) {
        throw Refusal{"its Draco-compressed mesh lacks an attribute that the file names"};
    }
    // The accessor says whether integers are normalised, whatever the stream says.
    draco::GeometryAttribute reader = *attribute;
    reader.set_normalized(accessor.normalized);
    Floats result = {attribute->num_components(), {}};
    result.values.resize(result.width * mesh.num_points());
    for (draco::PointIndex point(0); point < mesh.num_points(); ++point) {
        reader.ConvertValue(attribute->mapped_index(point), int8_t(result.width),
                            &result.values[point.value() * result.width]);
    }
    return result;
}

} // namespace

Primitive decode_draco(Document &document, const tinygltf::Primitive &primitive, const Value &compression) {
    Bytes bytes = document.view(integer(compression, "bufferView", -1));
    draco::DecoderBuffer stream;
    stream.Init(reinterpret_cast<const char *>(bytes.data), bytes.size);
    draco::Mesh mesh;
    draco::Status status = draco::Decoder().DecodeBufferToGeometry(&stream, &mesh);
    if (!status.ok()) {
        throw Refusal{"its Draco-compressed mesh is damaged: " + status.error_msg_string()};
    }
    Primitive result;
    for (const auto &[name, accessor] : primitive.attributes) {
        int id = integer(member(compression, "attributes"), name, -1);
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
