// Walks a file's scene, and gathers the nodes, meshes, skins and clips that it uses into a ModelTree.
#include <algorithm>
#include <deque>
#include <set>

#include "sim/assets/import/gltf/document.hpp"

extern "C" {
#include "sim/assets/geometry.h"
#include "sim/assets/tree_codec.h"
}

namespace gltf {

namespace {

const NodeTransform unmoved = {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};

template <typename Number> Affine affine_of(const Number *columns) {
    auto column = [&](size_t at) {
        return vec3_make(float(columns[at]), float(columns[at + 1]), float(columns[at + 2]));
    };
    return {{column(0), column(4), column(8)}, column(12)};
}

void copy_numbers(const std::vector<double> &source, size_t count, float *target) {
    if (source.size() == count) {
        std::copy(source.begin(), source.end(), target);
    }
}

// A body's name has no control characters, and 255 bytes at most with its placement's.
std::string fit_for_a_body(std::string name) {
    const size_t longest = 160;
    std::replace_if(
        name.begin(), name.end(), [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, '_');
    name.resize(text_valid_size(name.c_str(), std::min(name.size(), longest)));
    return name;
}

// Gives each thing a name of its own: "Wheel", then "Wheel.1" and so on.
class Names {
public:
    const char *claim(const std::string &given) {
        std::string wanted = fit_for_a_body(given);
        std::string name = wanted;
        while (taken.count(name)) {
            name = wanted + "." + std::to_string(++repeats[wanted]);
        }
        return taken.insert(name).first->c_str();
    }

private:
    std::set<std::string> taken;
    std::map<std::string, int> repeats;
};

class TreeBuilder {
public:
    TreeBuilder(Document &source, const WorldLimits &world_limits)
        : document(source), file(source.file), limits(world_limits),
          node_numbers(file.nodes.size(), TREE_NONE) {
    }

    void write(Buffer *result) {
        for (int root : find_roots()) {
            add_node(root, TREE_NONE, true);
        }
        if (pieces.empty()) {
            throw Refusal{"the mesh has no faces"};
        }
        order_pieces();
        add_skins();
        for (size_t i = 0; i < file.animations.size(); i++) {
            add_clip(file.animations[i], i);
        }
        encode(result);
    }

private:
    std::vector<int> find_roots() {
        parents.assign(file.nodes.size(), -1);
        for (size_t i = 0; i < file.nodes.size(); i++) {
            for (int child : file.nodes[i].children) {
                item_at(file.nodes, child, "node");
                parents[size_t(child)] = int(i);
            }
        }
        if (file.scenes.size() > 1) {
            document.warn("only one of its " + std::to_string(file.scenes.size()) + " scenes is read");
        }
        if (!file.scenes.empty()) {
            return item_at(file.scenes, std::max(file.defaultScene, 0), "scene").nodes;
        }
        std::vector<int> roots;
        for (size_t i = 0; i < parents.size(); i++) {
            if (parents[i] < 0) {
                roots.push_back(int(i));
            }
        }
        return roots;
    }

    uint32_t push_node(const TreeNode &node, const std::string &name) {
        nodes.push_back(node);
        node_names.push_back(names_of_nodes.claim(name));
        return uint32_t(nodes.size() - 1);
    }

    void add_weights(const tinygltf::Node &source, TreeNode &node) {
        const tinygltf::Mesh &mesh = item_at(file.meshes, source.mesh, "mesh");
        const std::vector<double> &given = source.weights.empty() ? mesh.weights : source.weights;
        node.first_weight = uint32_t(weights.size());
        for (const tinygltf::Primitive &primitive : mesh.primitives) {
            node.weight_count = std::max(node.weight_count, uint32_t(primitive.targets.size()));
        }
        for (size_t i = 0; i < node.weight_count; i++) {
            weights.push_back(i < given.size() ? float(given[i]) : 0);
        }
    }

    TreeNode convert_node(const tinygltf::Node &source, uint32_t parent) {
        TreeNode node = {parent, unmoved, source.matrix.size() == 16, {}, TREE_NONE, 0, 0};
        if (node.has_matrix) {
            node.matrix = affine_of(source.matrix.data());
        }
        copy_numbers(source.translation, 3, &node.rest.translation.x);
        copy_numbers(source.rotation, 4, &node.rest.rotation.x);
        copy_numbers(source.scale, 3, &node.rest.scale.x);
        if (source.mesh >= 0) {
            add_weights(source, node);
        }
        return node;
    }

    // A node that is not `shown` lies outside the scene, and is there only as a joint or to carry one.
    void add_node(int index, uint32_t parent, bool shown) {
        const tinygltf::Node &source = item_at(file.nodes, index, "node");
        if (path.size() == deepest || !path.insert(index).second) {
            throw Refusal{"node " + std::to_string(index) + " holds itself, or lies too deep"};
        }
        uint32_t number = push_node(convert_node(source, parent),
                                    source.name.empty() ? "node " + std::to_string(index) : source.name);
        node_numbers[size_t(index)] = number;
        for (int child : source.children) {
            add_node(child, number, shown);
        }
        path.erase(index);
        if (shown && source.camera >= 0) {
            document.warn("its cameras are left out");
        }
        if (shown && source.mesh >= 0) {
            add_instances(source, number);
        }
    }

    // Each instance becomes a child of the node.
    void add_instances(const tinygltf::Node &source, uint32_t number) {
        const Value &attributes =
            member(extension(source.extensions, "EXT_mesh_gpu_instancing"), "attributes");
        auto read = [&](const char *name, size_t width) {
            int accessor = integer(attributes, name, -1);
            return accessor < 0 ? Floats{} : document.floats(accessor, width);
        };
        Floats parts[] = {read("TRANSLATION", 3), read("ROTATION", 4), read("SCALE", 3)};
        size_t count = std::max({parts[0].count(), parts[1].count(), parts[2].count()});
        if (count == 0) {
            add_pieces(source, number);
        }
        for (size_t i = 0; i < count; i++) {
            TreeNode node = {number,
                             unmoved,
                             false,
                             {},
                             TREE_NONE,
                             nodes[number].first_weight,
                             nodes[number].weight_count};
            float *targets[] = {&node.rest.translation.x, &node.rest.rotation.x, &node.rest.scale.x};
            for (size_t part = 0; part < COUNT_OF(parts); part++) {
                if (i < parts[part].count()) {
                    std::copy_n(parts[part][i], parts[part].width, targets[part]);
                }
            }
            node.rest.rotation = quat_normalize(node.rest.rotation);
            add_pieces(source, push_node(node, node_names[number]));
        }
    }

    uint32_t number_material(int index) {
        auto [entry, is_new] = material_numbers.try_emplace(index, uint32_t(materials.size()));
        if (is_new) {
            Material &material = material_store.emplace_back(read_material(document, index));
            materials.push_back(material.look);
            materials.back().physical = index < 0 ? nullptr : &material.physical;
        }
        Error error;
        if (!import_notes_check(&document.notes, &error)) {
            throw Refusal{error.message, error.kind};
        }
        return entry->second;
    }

    // TREE_NONE if it has no triangles.
    uint32_t number_mesh(const tinygltf::Primitive &primitive) {
        auto [entry, is_new] = mesh_numbers.try_emplace(&primitive, TREE_NONE);
        if (!is_new) {
            return entry->second;
        }
        uint32_t material = number_material(std::max(primitive.material, -1));
        const Mesh &mesh = mesh_store.emplace_back(read_mesh(document, primitive, material_store[material]));
        if (mesh.indices.empty()) {
            return TREE_NONE;
        }
        // Vertex colours are the file's own look, which a body's default colour should not tint.
        materials[material].is_default &= !mesh.has_colors;
        auto count = uint32_t(mesh.vertices.size());
        meshes.push_back({mesh.vertices.data(), mesh.details.empty() ? nullptr : mesh.details.data(), count,
                          mesh.indices.data(), uint32_t(mesh.indices.size()), mesh.influences.data(),
                          uint32_t(mesh.influences.size() / count), mesh.offsets.data(),
                          uint32_t(mesh.offsets.size() / count), material, mesh.is_faceted,
                          mesh.has_tangents});
        return entry->second = uint32_t(meshes.size() - 1);
    }

    void add_pieces(const tinygltf::Node &source, uint32_t node) {
        if (source.skin >= 0) {
            item_at(file.skins, source.skin, "skin");
            nodes[node].skin = uint32_t(source.skin);
        }
        for (const tinygltf::Primitive &primitive : file.meshes[size_t(source.mesh)].primitives) {
            uint32_t mesh = number_mesh(primitive);
            if (mesh != TREE_NONE) {
                pieces.push_back({node, mesh});
                triangle_count += meshes[mesh].index_count / 3;
            }
        }
        Error error;
        if (!model_check_triangle_count(triangle_count, &limits, &error)) {
            throw Refusal{error.message, error.kind};
        }
    }

    // The order of a collider's triangles is part of a trajectory, so it must never change: by material, as
    // those are met with children before their parents and the default last; and then parents first.
    void order_pieces() {
        auto place = [&](TreePiece piece) {
            uint32_t material = meshes[piece.mesh].material;
            return std::make_pair(materials[material].physical ? material : TREE_NONE, piece.node);
        };
        std::stable_sort(pieces.begin(), pieces.end(),
                         [&](TreePiece a, TreePiece b) { return place(a) < place(b); });
    }

    uint32_t number_joint(int index) {
        item_at(file.nodes, index, "node");
        if (node_numbers[size_t(index)] == TREE_NONE) {
            int root = index;
            for (size_t depth = 0; parents[size_t(root)] >= 0 && depth < deepest; depth++) {
                root = parents[size_t(root)];
            }
            add_node(root, TREE_NONE, false);
        }
        return node_numbers[size_t(index)];
    }

    void add_skins() {
        for (const tinygltf::Skin &source : file.skins) {
            Floats matrices =
                source.inverseBindMatrices < 0 ? Floats{} : document.floats(source.inverseBindMatrices, 16);
            std::vector<SkinJoint> &joints = joint_store.emplace_back();
            for (size_t i = 0; i < source.joints.size(); i++) {
                Affine inverse_bind = i < matrices.count() ? affine_of(matrices[i]) : affine_identity();
                joints.push_back({number_joint(source.joints[i]), inverse_bind});
            }
            skins.push_back({joints.data(), uint32_t(joints.size())});
        }
        for (TreePiece piece : pieces) {
            const TreeMesh &mesh = meshes[piece.mesh];
            uint32_t skin = nodes[piece.node].skin;
            for (size_t i = 0; skin != TREE_NONE && i < size_t(mesh.vertex_count) * mesh.influences_a_vertex;
                 i++) {
                item_at(joint_store[skin], int(mesh.influences[i].joint), "joint");
            }
        }
    }

    const std::vector<float> &keys_of(int accessor) {
        auto [entry, is_new] = key_store.try_emplace(accessor);
        if (is_new) {
            entry->second = document.floats(accessor).values;
        }
        return entry->second;
    }

    // False for one that cannot be played.
    bool convert_channel(const tinygltf::AnimationChannel &source, const tinygltf::AnimationSampler &sampler,
                         ClipChannel &channel) {
        static const std::map<std::string, ChannelPath> paths = {{"translation", CHANNEL_TRANSLATION},
                                                                 {"rotation", CHANNEL_ROTATION},
                                                                 {"scale", CHANNEL_SCALE},
                                                                 {"weights", CHANNEL_WEIGHTS}};
        if (!paths.count(source.target_path)) {
            return false;
        }
        const std::vector<float> &times = keys_of(sampler.input);
        const std::vector<float> &values = keys_of(sampler.output);
        bool is_cubic = sampler.interpolation == "CUBICSPLINE";
        channel.path = paths.at(source.target_path);
        channel.interpolation = is_cubic                          ? INTERPOLATION_CUBIC
                                : sampler.interpolation == "STEP" ? INTERPOLATION_STEP
                                                                  : INTERPOLATION_LINEAR;
        channel.times = times.data();
        channel.key_count = uint32_t(times.size());
        channel.values = values.data();
        channel.value_count = uint32_t(values.size());
        ModelTree so_far = {nodes.data()};
        auto is_finite = [](float value) {
            return std::isfinite(value);
        };
        return !times.empty() && std::all_of(times.begin(), times.end(), is_finite) &&
               std::is_sorted(times.begin(), times.end()) &&
               std::all_of(values.begin(), values.end(), is_finite) &&
               values.size() == times.size() * (is_cubic ? 3 : 1) * channel_width(&so_far, &channel) &&
               (channel.path == CHANNEL_WEIGHTS || !nodes[channel.node].has_matrix);
    }

    void add_clip(const tinygltf::Animation &animation, size_t index) {
        const char *name =
            names_of_clips.claim(animation.name.empty() ? "clip " + std::to_string(index) : animation.name);
        std::vector<ClipChannel> &channels = channel_store.emplace_back();
        for (const tinygltf::AnimationChannel &source : animation.channels) {
            ClipChannel channel = {
                source.target_node < 0 ? TREE_NONE : item_at(node_numbers, source.target_node, "node")};
            if (channel.node == TREE_NONE) {
                continue;
            }
            if (convert_channel(source, item_at(animation.samplers, source.sampler, "animation sampler"),
                                channel)) {
                channels.push_back(channel);
            } else {
                document.warn("the clip \"" + std::string(name) + "\" cannot move the " + source.target_path +
                              " of \"" + node_names[channel.node] + "\", so that is left out");
            }
        }
        clips.push_back({name, channels.data(), uint32_t(channels.size()), 0});
    }

    void encode(Buffer *result) const {
        ModelTree tree = {nodes.data(),
                          node_names.data(),
                          uint32_t(nodes.size()),
                          weights.data(),
                          uint32_t(weights.size()),
                          materials.data(),
                          uint32_t(materials.size()),
                          meshes.data(),
                          uint32_t(meshes.size()),
                          pieces.data(),
                          uint32_t(pieces.size()),
                          skins.data(),
                          uint32_t(skins.size()),
                          clips.data(),
                          uint32_t(clips.size())};
        tree_encode(&tree, result);
    }

    static constexpr size_t deepest = 2000;

    Document &document;
    const tinygltf::Model &file;
    const WorldLimits &limits;

    // By the file's own indices.
    std::vector<uint32_t> node_numbers;
    std::vector<int> parents;
    std::set<int> path; // from a root to the node that is being added
    std::map<int, uint32_t> material_numbers;
    std::map<const tinygltf::Primitive *, uint32_t> mesh_numbers;

    // The tree's arrays.
    std::vector<TreeNode> nodes;
    std::vector<const char *> node_names;
    std::vector<float> weights;
    std::vector<ModelMaterial> materials;
    std::vector<TreeMesh> meshes;
    std::vector<TreePiece> pieces;
    std::vector<Skin> skins;
    std::vector<Clip> clips;
    uint64_t triangle_count = 0;

    // What those point into.
    Names names_of_nodes, names_of_clips;
    std::deque<Material> material_store;
    std::deque<Mesh> mesh_store;
    std::deque<std::vector<SkinJoint>> joint_store;
    std::deque<std::vector<ClipChannel>> channel_store;
    std::map<int, std::vector<float>> key_store;
};

} // namespace

} // namespace gltf

bool gltf_import(GltfContainer *container, const WorldLimits *limits, ImportNotes *notes, Buffer *result,
                 Error *error) {
    try {
        gltf::Document document(*container, *limits, *notes);
        gltf::TreeBuilder(document, *limits).write(result);
        import_notes_append(notes, result);
        return true;
    } catch (const gltf::Refusal &refusal) {
        return error_set(error, refusal.kind, "%s", refusal.message.c_str());
    } catch (const std::exception &fault) {
        return error_set(error, ERROR_INVALID, "the file seems damaged: reading it failed with %s",
                         fault.what());
    }
}
