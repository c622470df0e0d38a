#include "sim/assets/import/gltf/document.hpp"

#include <algorithm>
#include <limits>
#include <type_traits>

namespace gltf {

namespace {

const Value nothing;

// tinygltf can reach no file but the container's buffers. It keeps the URI of an image that it cannot find.
Buffer *find_buffer(const std::string &name, void *context) {
    auto *container = static_cast<GltfContainer *>(context);
    int64_t index = -1;
    bool is_buffer = text_starts_with(name.c_str(), GLTF_BUFFER_NAME) &&
                     text_to_int(name.c_str() + strlen(GLTF_BUFFER_NAME), &index);
    return is_buffer && uint64_t(index) < container->buffers.count ? &container->buffers.items[index]
                                                                   : nullptr;
}

bool file_exists(const std::string &name, void *container) {
    return find_buffer(name, container) != nullptr;
}

std::string keep_path(const std::string &path, void *) {
    return path;
}

bool take_file(std::vector<unsigned char> *contents, std::string *, const std::string &name,
               void *container) {
    Buffer *buffer = find_buffer(name, container);
    contents->assign(buffer->data, buffer->data + buffer->size);
    buffer_free(buffer);
    return true;
}

bool refuse_to_write(std::string *, const std::string &, const std::vector<unsigned char> &, void *) {
    return false;
}

// Debian 13's tinygltf has this callback and 12's does not. It serves a limit, which the buffers have passed.
template <typename Callbacks, typename = decltype(Callbacks::GetFileSizeInBytes)>
void set_size_callback(Callbacks *callbacks) {
    callbacks->GetFileSizeInBytes = [](size_t *size, std::string *, const std::string &, void *) {
        *size = 0;
        return true;
    };
}

[[maybe_unused]] void set_size_callback(void *) {
}

// If one of them is missing, tinygltf may ignore the rest and read from the disk.
tinygltf::FsCallbacks callbacks_for(GltfContainer &container) {
    tinygltf::FsCallbacks callbacks = {file_exists, keep_path, take_file, refuse_to_write};
    set_size_callback(&callbacks);
    callbacks.user_data = &container;
    return callbacks;
}

// tinygltf does not check that a buffer view lies in its buffer, so those images are left for Document::view.
bool keep_image(tinygltf::Image *image, int, std::string *, std::string *, int, int,
                const unsigned char *bytes, int size, void *) {
    if (image->bufferView < 0) {
        image->image.assign(bytes, bytes + size);
    }
    return true;
}

Bytes slice(Bytes bytes, size_t offset, size_t size) {
    if (offset > bytes.size || size > bytes.size - offset) {
        throw Refusal{"an accessor or a buffer view reaches past the end of its data"};
    }
    return {bytes.data + offset, size};
}

Bytes buffer_bytes(const tinygltf::Model &file, int index) {
    const auto &data = item_at(file.buffers, index, "buffer").data;
    return {data.data(), data.size()};
}

struct Layout {
    int component_type;
    size_t count, width;
    size_t stride; // 0 if the elements touch
    bool is_normalised;
};

template <typename Stored, typename Number>
void unpack_as(Bytes bytes, size_t offset, const Layout &layout, Number *values) {
    size_t size = layout.width * sizeof(Stored);
    size_t stride = layout.stride ? layout.stride : size;
    bytes = slice(bytes, offset, layout.count ? (layout.count - 1) * stride + size : 0);
    bool is_scaled = layout.is_normalised && std::is_integral_v<Stored> && std::is_same_v<Number, float>;
    for (size_t element = 0; element < layout.count; element++) {
        for (size_t i = 0; i < layout.width; i++) {
            Stored stored;
            memcpy(&stored, bytes.data + element * stride + i * sizeof stored, sizeof stored);
            *values++ =
                is_scaled ? Number(std::max(float(stored) / float(std::numeric_limits<Stored>::max()), -1.0f))
                          : Number(stored);
        }
    }
}

template <typename Number> std::vector<Number> unpack(Bytes bytes, size_t offset, const Layout &layout) {
    slice(bytes, offset, layout.count * layout.width); // before any memory is taken for them
    std::vector<Number> values(layout.count * layout.width);
    int type = layout.component_type;
    if (type == TINYGLTF_COMPONENT_TYPE_BYTE) {
        unpack_as<int8_t>(bytes, offset, layout, values.data());
    } else if (type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE) {
        unpack_as<uint8_t>(bytes, offset, layout, values.data());
    } else if (type == TINYGLTF_COMPONENT_TYPE_SHORT) {
        unpack_as<int16_t>(bytes, offset, layout, values.data());
    } else if (type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT) {
        unpack_as<uint16_t>(bytes, offset, layout, values.data());
    } else if (type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT) {
        unpack_as<uint32_t>(bytes, offset, layout, values.data());
    } else if (type == TINYGLTF_COMPONENT_TYPE_FLOAT && std::is_same_v<Number, float>) {
        unpack_as<float>(bytes, offset, layout, values.data());
    } else {
        throw Refusal{"an accessor cannot have the component type " + std::to_string(type)};
    }
    return values;
}

size_t width_of(const tinygltf::Accessor &accessor) {
    return size_t(tinygltf::GetNumComponentsInType(uint32_t(accessor.type)));
}

} // namespace

const Value &extension(const tinygltf::ExtensionMap &extensions, const char *name) {
    auto found = extensions.find(name);
    return found == extensions.end() ? nothing : found->second;
}

const Value &member(const Value &object, const char *key) {
    return object.IsObject() ? object.Get(key) : nothing;
}

double number(const Value &object, const char *key, double otherwise) {
    const Value &value = member(object, key);
    return value.IsNumber() ? value.GetNumberAsDouble() : otherwise;
}

int integer(const Value &object, const char *key, int otherwise) {
    const Value &value = member(object, key);
    return value.IsInt() ? value.GetNumberAsInt() : otherwise;
}

std::vector<double> numbers(const Value &object, const char *key, const std::vector<double> &otherwise) {
    const Value &list = member(object, key);
    std::vector<double> values = otherwise;
    for (size_t i = 0; i < std::min(list.ArrayLen(), values.size()); i++) {
        values[i] = list.Get(int(i)).GetNumberAsDouble();
    }
    return values;
}

Document::Document(GltfContainer &container, const WorldLimits &limits, ImportNotes &import_notes)
    : notes(import_notes), most_zeros(3 * size_t(limits.triangles)) {
    tinygltf::TinyGLTF parser;
    parser.SetFsCallbacks(callbacks_for(container));
    parser.SetImageLoader(keep_image, nullptr);
    std::string faults;
    std::string remarks;
    if (!parser.LoadASCIIFromString(&file, &faults, &remarks, container.json,
                                    unsigned(strlen(container.json)), "")) {
        throw Refusal{"cannot be read as glTF: " +
                      faults.substr(0, std::min<size_t>(faults.find('\n'), 200))};
    }
}

Bytes Document::view(int index) {
    const tinygltf::BufferView &view = item_at(file.bufferViews, index, "buffer view");
    const Value &compression = extension(view.extensions, "EXT_meshopt_compression");
    if (!compression.IsObject()) {
        return slice(buffer_bytes(file, view.buffer), view.byteOffset, view.byteLength);
    }
    std::vector<unsigned char> &decoded = decoded_views[index];
    if (decoded.empty()) {
        Bytes source = slice(buffer_bytes(file, integer(compression, "buffer", -1)),
                             size_t(integer(compression, "byteOffset", 0)),
                             size_t(integer(compression, "byteLength", 0)));
        decoded = decode_meshopt(source, compression);
    }
    return {decoded.data(), decoded.size()};
}

template <typename Number> std::vector<Number> Document::read(const tinygltf::Accessor &accessor) {
    // One with no buffer view takes no room in the file, so only the limit on triangles bounds it.
    if (accessor.count > (accessor.bufferView < 0 ? most_zeros : UINT32_MAX)) {
        throw Refusal{"an accessor has more elements than any mesh may (--max-triangles)", ERROR_LIMIT};
    }
    Layout layout = {accessor.componentType, accessor.count, width_of(accessor), 0, accessor.normalized};
    std::vector<Number> values;
    if (accessor.bufferView < 0) {
        values.resize(layout.count * layout.width);
    } else {
        layout.stride = item_at(file.bufferViews, accessor.bufferView, "buffer view").byteStride;
        values = unpack<Number>(view(accessor.bufferView), accessor.byteOffset, layout);
    }
    const auto &sparse = accessor.sparse;
    if (!sparse.isSparse) {
        return values;
    }
    layout.count = uint32_t(sparse.count);
    layout.stride = 0;
    auto places = unpack<uint32_t>(view(sparse.indices.bufferView), size_t(sparse.indices.byteOffset),
                                   {sparse.indices.componentType, layout.count, 1, 0, false});
    auto changes = unpack<Number>(view(sparse.values.bufferView), size_t(sparse.values.byteOffset), layout);
    for (size_t i = 0; i < places.size(); i++) {
        if (places[i] >= accessor.count) {
            throw Refusal{"a sparse accessor names an element that it lacks"};
        }
        std::copy_n(&changes[i * layout.width], layout.width, &values[places[i] * layout.width]);
    }
    return values;
}

Floats Document::floats(int accessor) {
    const tinygltf::Accessor &found = item_at(file.accessors, accessor, "accessor");
    return {width_of(found), read<float>(found)};
}

Floats Document::floats(int accessor, size_t width) {
    Floats result = floats(accessor);
    if (result.width != width) {
        throw Refusal{"accessor " + std::to_string(accessor) + " needs " + std::to_string(width) +
                      " numbers an element"};
    }
    return result;
}

std::vector<uint32_t> Document::integers(int accessor) {
    return read<uint32_t>(item_at(file.accessors, accessor, "accessor"));
}

void Document::warn(const std::string &warning) {
    text_list_add_once(&notes.warnings, "%s", warning.c_str());
}

} // namespace gltf
