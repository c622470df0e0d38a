#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "sim/assets/import/gltf/document.hpp"

namespace gltf {

namespace {

// Where a mesh has a number that is not finite, other than in a position, it counts as zero.
float finite_or_zero(float value) {
    return std::isfinite(value) ? value : 0;
}

Vec3 vec3_at(const Floats *values, size_t element) {
    if (!values) {
        return {};
    }
    const float *at = (*values)[element];
    return vec3_make(finite_or_zero(at[0]), finite_or_zero(at[1]), finite_or_zero(at[2]));
}

// Reads each attribute when it is first wanted.
class Attributes {
public:
    Attributes(Document &source, const std::map<std::string, int> &listed,
               std::map<std::string, Floats> decoded)
        : document(source), accessors(listed), read(std::move(decoded)) {
    }

    const Floats *find(const std::string &name, size_t least_width, size_t least_count) {
        if (!read.count(name) && accessors.count(name)) {
            read[name] = document.floats(accessors.at(name));
        }
        auto found = read.find(name);
        if (found == read.end()) {
            return nullptr;
        }
        if (found->second.width < least_width || found->second.count() < least_count) {
            throw Refusal{"a mesh's " + name + " has too few numbers"};
        }
        return &found->second;
    }

private:
    Document &document;
    const std::map<std::string, int> &accessors;
    std::map<std::string, Floats> read;
};

std::vector<uint32_t> list_triangles(Document &document, const tinygltf::Primitive &primitive,
                                     size_t vertex_count) {
    std::vector<uint32_t> corners(primitive.indices < 0 ? vertex_count : 0);
    std::iota(corners.begin(), corners.end(), 0);
    if (primitive.indices >= 0) {
        corners = document.integers(primitive.indices);
    }
    if (primitive.mode == TINYGLTF_MODE_TRIANGLES) {
        corners.resize(corners.size() / 3 * 3);
        return corners;
    }
    std::vector<uint32_t> triangles;
    for (size_t i = 0; i + 2 < corners.size(); i++) {
        if (primitive.mode == TINYGLTF_MODE_TRIANGLE_FAN) {
            triangles.insert(triangles.end(), {corners[0], corners[i + 1], corners[i + 2]});
        } else {
            triangles.insert(triangles.end(), {corners[i + i % 2], corners[i + 1 - i % 2], corners[i + 2]});
        }
    }
    return triangles;
}

void read_colors(const Floats &colors, Mesh &mesh) {
    mesh.has_colors = true;
    for (size_t i = 0; i < mesh.vertices.size(); i++) {
        for (size_t channel = 0; channel < std::min<size_t>(colors.width, 4); channel++) {
            float level = finite_or_zero(colors[i][channel]);
            level = channel < 3 ? srgb_from_linear(level) : std::clamp(level, 0.0f, 1.0f);
            mesh.vertices[i].color[channel] = uint8_t(lroundf(level * 255));
        }
    }
}

void read_uvs(Document &document, Attributes &attributes, const Material &material, Mesh &mesh) {
    size_t count = mesh.vertices.size();
    // With no texture of its own, a mesh keeps the first set for any that a scene gives it.
    std::vector<int> sets = material.uv_sets.empty() ? std::vector<int>{0} : material.uv_sets;
    mesh.details.resize(sets.size() > 1 ? count : 0);
    for (size_t slot = 0; slot < sets.size(); slot++) {
        const Floats *uvs = attributes.find("TEXCOORD_" + std::to_string(sets[slot]), 2, count);
        if (!uvs && !material.uv_sets.empty()) {
            document.warn(std::string("faces with the material \"") + material.look.name +
                          "\" have no texture coordinates");
        }
        for (size_t i = 0; uvs && i < count; i++) {
            float *uv = slot == 0 ? mesh.vertices[i].uv : mesh.details[i].second_uv;
            std::transform((*uvs)[i], (*uvs)[i] + 2, uv, finite_or_zero);
        }
    }
}

void read_tangents(const Floats &tangents, Mesh &mesh) {
    mesh.has_tangents = true;
    mesh.details.resize(mesh.vertices.size());
    for (size_t i = 0; i < mesh.vertices.size(); i++) {
        mesh.details[i].tangent = vec3_at(&tangents, i);
        mesh.details[i].handedness = tangents[i][3] < 0 ? -1 : 1;
    }
}

void normalise_weights(Influence *influences, size_t count) {
    float sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += influences[i].weight;
    }
    for (size_t i = 0; i < count; i++) {
        influences[i].weight = sum > 0 ? influences[i].weight / sum : float(i == 0);
    }
}

void read_influences(Attributes &attributes, Mesh &mesh) {
    size_t count = mesh.vertices.size();
    std::vector<std::pair<const Floats *, const Floats *>> sets;
    for (;;) {
        const Floats *joints = attributes.find("JOINTS_" + std::to_string(sets.size()), 4, count);
        const Floats *weights = attributes.find("WEIGHTS_" + std::to_string(sets.size()), 4, count);
        if (!joints || !weights) {
            break;
        }
        sets.emplace_back(joints, weights);
    }
    for (size_t vertex = 0; vertex < count && !sets.empty(); vertex++) {
        for (const auto &[joints, weights] : sets) {
            for (size_t i = 0; i < 4; i++) {
                float weight = std::max(finite_or_zero((*weights)[vertex][i]), 0.0f);
                // Exporters leave any joint beside a weight of zero.
                float joint = weight > 0 ? std::clamp(finite_or_zero((*joints)[vertex][i]), 0.0f, 1e9f) : 0;
                mesh.influences.push_back({uint32_t(joint), weight});
            }
        }
        normalise_weights(&mesh.influences[vertex * 4 * sets.size()], 4 * sets.size());
    }
}

void read_targets(Document &document, const tinygltf::Primitive &primitive, Mesh &mesh) {
    size_t count = mesh.vertices.size();
    for (const auto &accessors : primitive.targets) {
        Attributes target(document, accessors, {});
        const Floats *positions = target.find("POSITION", 3, count);
        const Floats *normals = target.find("NORMAL", 3, count);
        for (size_t i = 0; i < count; i++) {
            mesh.offsets.push_back({vec3_at(positions, i), vec3_at(normals, i)});
        }
        for (const auto &[name, accessor] : accessors) {
            if (text_starts_with(name.c_str(), "TEXCOORD") || text_starts_with(name.c_str(), "COLOR")) {
                document.warn("the morphing of " + name + " is left out");
            }
        }
    }
}

template <typename Item> void append_bytes(std::string &key, const Item *items, size_t count) {
    key.append(reinterpret_cast<const char *>(items), count * sizeof(Item));
}

// For each vertex that the triangles use, the first that equals it in every way; and those firsts, in order
// of use. The indices come to count among them.
std::vector<uint32_t> choose_vertices(Mesh &mesh) {
    size_t count = mesh.vertices.size();
    size_t influences = mesh.influences.size() / count;
    std::vector<uint32_t> kept;
    std::vector<uint32_t> places(count, TREE_NONE);
    std::unordered_map<std::string, uint32_t> places_by_content(count);
    std::string key;
    for (uint32_t &index : mesh.indices) {
        if (places[index] == TREE_NONE) {
            key.clear();
            append_bytes(key, &mesh.vertices[index], 1);
            append_bytes(key, mesh.influences.data() + index * influences, influences);
            if (!mesh.details.empty()) {
                append_bytes(key, &mesh.details[index], 1);
            }
            for (size_t at = index; at < mesh.offsets.size(); at += count) {
                append_bytes(key, &mesh.offsets[at], 1);
            }
            auto [entry, is_new] = places_by_content.try_emplace(key, uint32_t(kept.size()));
            places[index] = entry->second;
            if (is_new) {
                kept.push_back(index);
            }
        }
        index = places[index];
    }
    return kept;
}

// `items` is one or more runs, each with `width` items for each of `count` vertices.
template <typename Item>
void keep_only(std::vector<Item> &items, const std::vector<uint32_t> &kept, size_t count, size_t width) {
    std::vector<Item> result;
    for (size_t run = 0; run < items.size(); run += count * width) {
        for (uint32_t vertex : kept) {
            std::copy_n(&items[run + vertex * width], width, std::back_inserter(result));
        }
    }
    items = std::move(result);
}

void drop_broken_faces(Document &document, Mesh &mesh) {
    std::vector<uint32_t> kept;
    for (size_t i = 0; i < mesh.indices.size(); i += 3) {
        const uint32_t *face = &mesh.indices[i];
        if (*std::max_element(face, face + 3) < mesh.vertices.size()) {
            kept.insert(kept.end(), face, face + 3);
        } else {
            document.warn("faces that name a vertex that is not there are left out");
        }
    }
    mesh.indices = std::move(kept);
}

void weld(Mesh &mesh) {
    size_t count = mesh.vertices.size();
    std::vector<uint32_t> kept = choose_vertices(mesh);
    keep_only(mesh.influences, kept, count, mesh.influences.size() / count);
    keep_only(mesh.vertices, kept, count, 1);
    keep_only(mesh.details, kept, count, 1);
    keep_only(mesh.offsets, kept, count, 1);
}

void read_vertices(Document &document, Attributes &attributes, const Floats &positions,
                   const Material &material, Mesh &mesh) {
    size_t count = positions.count();
    const Floats *normals = attributes.find("NORMAL", 3, count);
    mesh.is_faceted = !normals;
    for (size_t i = 0; i < count; i++) {
        const float *at = positions[i];
        mesh.vertices.push_back({{at[0], at[1], at[2]}, vec3_at(normals, i), {0, 0}, {255, 255, 255, 255}});
    }
    // Some exporters fill the normals with zeros.
    mesh.is_faceted |= std::all_of(mesh.vertices.begin(), mesh.vertices.end(),
                                   [](const ModelVertex &vertex) { return vec3_is_zero(vertex.normal); });
    read_uvs(document, attributes, material, mesh);
    if (const Floats *colors = attributes.find("COLOR_0", 3, count)) {
        read_colors(*colors, mesh);
    }
    bool needs_tangents = !mesh.is_faceted && material.physical.mappings[MAP_NORMAL].image_number;
    if (const Floats *tangents = needs_tangents ? attributes.find("TANGENT", 4, count) : nullptr) {
        read_tangents(*tangents, mesh);
    }
    read_influences(attributes, mesh);
}

} // namespace

Mesh read_mesh(Document &document, const tinygltf::Primitive &primitive, const Material &material) {
    Mesh mesh;
    if (primitive.mode < TINYGLTF_MODE_TRIANGLES || primitive.mode > TINYGLTF_MODE_TRIANGLE_FAN) {
        document.warn("its points and lines are left out");
        return mesh;
    }
    const Value &compression = extension(primitive.extensions, "KHR_draco_mesh_compression");
    Primitive decoded = compression.IsObject() ? decode_draco(document, primitive, compression) : Primitive{};
    Attributes attributes(document, primitive.attributes, std::move(decoded.attributes));
    const Floats *positions = attributes.find("POSITION", 3, 1);
    if (!positions) {
        document.warn("a primitive with no positions is left out");
        return mesh;
    }
    mesh.indices = compression.IsObject() ? std::move(decoded.indices)
                                          : list_triangles(document, primitive, positions->count());
    read_vertices(document, attributes, *positions, material, mesh);
    read_targets(document, primitive, mesh);
    drop_broken_faces(document, mesh);
    weld(mesh);
    return mesh;
}

} // namespace gltf
