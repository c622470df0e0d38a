// Private to this folder: a glTF file as tinygltf has read it, and the numbers in its accessors.
// A fault in the file throws a Refusal.
#pragma once

#include <tiny_gltf.h>

#include <cmath>
#include <map>
#include <string>
#include <vector>

extern "C" {
#include "sim/assets/import/gltf/gltf_import.h"
#include "sim/assets/model_tree.h"
#include "sim/math/srgb.h"
}

namespace gltf {

struct Refusal {
    std::string message;
    ErrorKind kind = ERROR_INVALID;
};

// An item of one of the file's lists, which `what` names in the error.
template <typename Item> const Item &item_at(const std::vector<Item> &items, int index, const char *what) {
    if (index < 0 || size_t(index) >= items.size()) {
        throw Refusal{"it names " + std::string(what) + " " + std::to_string(index) + ", of which it has " +
                      std::to_string(items.size())};
    }
    return items[size_t(index)];
}

// tinygltf leaves extensions as trees of values. What is absent is a null value, or `otherwise`.
using Value = tinygltf::Value;
const Value &extension(const tinygltf::ExtensionMap &extensions, const char *name);
const Value &member(const Value &object, const char *key);
double number(const Value &object, const char *key, double otherwise);
int integer(const Value &object, const char *key, int otherwise);
std::vector<double> numbers(const Value &object, const char *key, const std::vector<double> &otherwise);

// The elements of an accessor, with normalised integers brought to their range.
struct Floats {
    size_t width = 1;
    std::vector<float> values;

    size_t count() const {
        return values.size() / width;
    }
    const float *operator[](size_t element) const {
        return values.data() + element * width;
    }
};

struct Bytes {
    const unsigned char *data;
    size_t size;
};

class Document {
public:
    Document(GltfContainer &container, const WorldLimits &limits, ImportNotes &import_notes);

    Bytes view(int index);
    Floats floats(int accessor);
    // It must have this many numbers an element.
    Floats floats(int accessor, size_t width);
    std::vector<uint32_t> integers(int accessor);
    void warn(const std::string &warning);

    tinygltf::Model file;
    ImportNotes &notes;

private:
    template <typename Number> std::vector<Number> read(const tinygltf::Accessor &accessor);

    size_t most_zeros;
    std::map<int, std::vector<unsigned char>> decoded_views;
};

// For a buffer view with EXT_meshopt_compression.
std::vector<unsigned char> decode_meshopt(Bytes source, const Value &compression);

// A primitive's vertices and triangles as the file gives them.
struct Primitive {
    std::map<std::string, Floats> attributes;
    std::vector<uint32_t> indices;
};

// For a primitive with KHR_draco_mesh_compression.
Primitive decode_draco(Document &document, const tinygltf::Primitive &primitive, const Value &compression);

struct Material {
    ModelMaterial look = model_default_material; // without its `physical`
    PhysicalMaterial physical = {};
    std::vector<int> uv_sets; // the file's number for each of the two that a mapping may use
};

// An index of -1 gives the default.
Material read_material(Document &document, int index);

// Holds what a TreeMesh points to.
struct Mesh {
    std::vector<ModelVertex> vertices;
    std::vector<VertexDetail> details;
    std::vector<uint32_t> indices; // none for points and lines
    std::vector<Influence> influences;
    std::vector<MorphOffset> offsets;
    bool is_faceted = false, has_tangents = false, has_colors = false;
};

Mesh read_mesh(Document &document, const tinygltf::Primitive &primitive, const Material &material);

} // namespace gltf
