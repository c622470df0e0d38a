"""glTF geometry and textures. Expected values come from the specification and its extensions."""

import json

import numpy as np
import pytest
from pytest import approx
from support.gltf import (
    CUBE,
    CUBE_INDICES,
    SQUARE,
    SQUARE_UVS,
    Gltf,
    about_z,
    arm,
    compress_with_draco,
    image_file,
)
from support.harness import SAMPLES, needs_samples, orrery, orrery_json
from support.pictures import decode, levels
from support.studio import at

RED, GREEN, BLUE, WHITE, BLACK = [255, 0, 0], [0, 255, 0], [0, 0, 255], [255] * 3, [0] * 3
QUARTERS = [[RED, GREEN], [BLUE, WHITE]]
NEAREST, LINEAR, CLAMP, MIRROR, REPEAT = 9728, 9729, 33071, 33648, 10497


def report(folder, file, **options):
    return orrery_json("check", file.save(folder / "a.gltf"), **options)


def textured(pixels=QUARTERS, use=None, sampler=None, **attributes):
    file = Gltf()
    texture = file.texture(pixels, **({"magFilter": NEAREST} | (sampler or {}))) | (use or {})
    file.node(mesh=file.square(file.unlit(texture=texture), **attributes))
    return file


def quarters_of(picture):
    return [[at(picture, x, y).tolist() for x in (-0.5, 0.5)] for y in (0.5, -0.5)]


def test_a_skinned_mesh_is_placed_by_its_joints_alone(tmp_path):
    file = arm()
    assert sum(report(tmp_path, file)["bounds"], []) == approx([-0.1, 0, 0, 0.1, 0, 1.6])
    file.json["nodes"][1]["rotation"] = about_z(90)
    assert sum(report(tmp_path, file)["bounds"], []) == approx([-0.8, 0, 0, 0.1, 0, 0.9], abs=1e-6)


def test_a_nodes_morph_weights_replace_its_meshs(tmp_path):
    file = Gltf()
    targets = [{"POSITION": file.accessor([shift] * 4)} for shift in ([4, 0, 0], [0, 8, 0])]
    mesh = file.square(file.unlit(), targets)
    file.json["meshes"][mesh]["weights"] = [0.5, 0.25]
    node = file.node(mesh=mesh)
    assert report(tmp_path, file)["bounds"] == [[1, 0, 1], [3, 0, 3]]
    file.json["nodes"][node]["weights"] = [0, 1]
    assert report(tmp_path, file)["bounds"] == [[-1, 0, 7], [1, 0, 9]]


def test_each_instance_is_placed_within_its_node(tmp_path):
    file = Gltf()
    places = {"TRANSLATION": [[0, 0, 0], [3, 0, 0]], "SCALE": [[1, 1, 1], [1, 4, 1]]}
    instancing = {"attributes": {name: file.accessor(values) for name, values in places.items()}}
    file.node(mesh=file.cube(), scale=[2, 2, 2], extensions={"EXT_mesh_gpu_instancing": instancing})
    found = report(tmp_path, file)
    assert (found["triangles"], found["bounds"]) == (24, [[-1, -1, -4], [7, 1, 4]])


@pytest.mark.parametrize("kind, most", [("int8", 127), ("int16", 32767)])
@pytest.mark.parametrize("normalized", [False, True])
def test_quantized_positions(tmp_path, kind, most, normalized):
    file = Gltf()
    file.json["extensionsRequired"] = ["KHR_mesh_quantization"]
    positions = file.accessor(CUBE * 2 * most, kind, normalized=normalized)
    file.node(mesh=file.mesh(CUBE_INDICES, {"POSITION": positions}))
    assert report(tmp_path, file)["bounds"][1] == [1 if normalized else most] * 3


def test_meshopt_compression(tmp_path):
    file = Gltf()
    file.node(mesh=file.cube())
    compression = file.meshopt(0, (CUBE * [2, 4, 6]).astype("float32").tobytes(), 12)
    assert report(tmp_path, file)["bounds"][1] == [1, 3, 2]
    compression["count"] = 4000
    assert "damaged" in report(tmp_path, file, status=2)["error"]


@pytest.mark.parametrize("largest", range(4))
def test_meshopt_rotations(tmp_path, largest):
    def bounds(store):
        file = Gltf()
        instancing = {"attributes": {"ROTATION": store(file, [np.roll([0.8, 0.2, -0.4, 0.4], largest)])}}
        mesh = file.mesh(CUBE_INDICES, {"POSITION": CUBE + [1, 2, 3]})
        file.node(mesh=mesh, extensions={"EXT_mesh_gpu_instancing": instancing})
        return np.array(report(tmp_path, file)["bounds"])

    assert bounds(Gltf.meshopt_rotations) == approx(bounds(Gltf.accessor), abs=0.001)


def test_draco_keeps_positions_and_weights(tmp_path):
    file = Gltf()
    bones = [file.node(), file.node(translation=[5, 0, 0])]
    attributes = {
        "POSITION": CUBE * [2, 4, 6],
        "JOINTS_0": file.accessor([[0, 1, 0, 0]] * 8, "uint8"),
        "WEIGHTS_0": [[0.2, 0.8, 0, 0]] * 8,
    }
    skin = file.add("skins", {"joints": bones, "inverseBindMatrices": file.accessor([np.eye(4)] * 2)})
    file.node(mesh=file.mesh(CUBE_INDICES, attributes), skin=skin)
    found = orrery_json("check", compress_with_draco(file.save(tmp_path / "a.glb")))
    assert sum(found["bounds"], []) == approx([3, -3, -2, 5, 3, 2], abs=0.02)


def test_a_sparse_accessor_replaces_some_elements(tmp_path):
    file = Gltf()
    sparse = {
        "count": 1,
        "indices": {"bufferView": file.view(bytes([7])), "componentType": 5121},
        "values": {"bufferView": file.view(np.float32([2, 3, 0]).tobytes())},
    }
    file.node(mesh=file.mesh(CUBE_INDICES, {"POSITION": file.accessor(CUBE, sparse=sparse)}))
    assert report(tmp_path, file)["bounds"][1] == [2, 0.5, 3]


@pytest.mark.parametrize("mode, indices", [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])], ids=["strip", "fan"])
def test_strips_and_fans_face_forward(studio, mode, indices):
    file = Gltf()
    file.node(mesh=file.mesh(indices, {"POSITION": SQUARE}, mode=mode, material=file.unlit()))
    assert (studio.show(file) == 255).all()


def test_a_face_with_a_missing_vertex_is_left_out_with_a_warning(tmp_path):
    file = Gltf()
    file.node(mesh=file.mesh([0, 1, 2, 0, 2, 4], {"POSITION": SQUARE}))
    found = report(tmp_path, file)
    assert found["triangles"] == 1 and "name a vertex" in found["warnings"][0]


def test_an_extension_that_is_not_read_is_named(tmp_path):
    file = textured()
    file.json["extensionsUsed"] = ["KHR_materials_sheen"]
    assert ["KHR_materials_sheen" in warning for warning in report(tmp_path, file)["warnings"]] == [True]
    file.json["extensionsRequired"] = ["KHR_materials_sheen"]
    assert "KHR_materials_sheen" in report(tmp_path, file, status=2)["error"]


@pytest.mark.parametrize("double_sided", [False, True])
@pytest.mark.parametrize("scale, faces_the_eye", [([1, 1, 1], 1), ([-1, 1, 1], 1), ([1, 1, -1], 0)])
def test_a_back_face_shows_only_if_its_material_says(studio, double_sided, scale, faces_the_eye):
    file = Gltf()
    file.node(mesh=file.square(file.unlit(doubleSided=double_sided)), scale=scale)
    is_seen = double_sided or faces_the_eye
    assert (studio.show(file) == 255 * is_seen).all() and (studio.fetch("ids.npy") == is_seen).all()


@pytest.mark.parametrize("wrap, texels", [(REPEAT, "0101"), (CLAMP, "0111"), (MIRROR, "0110")])
def test_each_axis_has_its_wrap_mode(studio, wrap, texels):
    expected = [int(texel) for texel in texels]
    across = studio.show(textured(sampler={"wrapS": wrap}, TEXCOORD_0=SQUARE_UVS * 2))
    assert across[8, 8::16].tolist() == [QUARTERS[0][texel] for texel in expected]
    down = studio.show(textured(sampler={"wrapT": wrap}, TEXCOORD_0=SQUARE_UVS * 2))
    assert down[8::16, 8].tolist() == [QUARTERS[texel][0] for texel in expected]


def test_filters(studio):
    ramp = studio.show(textured([[BLACK, WHITE]], sampler={"magFilter": LINEAR, "wrapS": CLAMP}))
    assert ramp[5, :, 0] == approx(levels((np.arange(64) + 0.5) / 32 - 0.5), abs=2)
    fine = np.dstack([np.indices((192, 192)).sum(0) % 2 * 255] * 3)
    assert set(np.unique(studio.show(textured(fine, sampler={"minFilter": NEAREST})))) == {0, 255}
    assert studio.show(textured(fine, sampler={"minFilter": 9987})) == approx(levels(0.5), abs=2)


@pytest.mark.parametrize(
    "transform, expected",
    [
        ({}, QUARTERS),
        ({"offset": [0.5, 0]}, [[GREEN, RED], [WHITE, BLUE]]),
        ({"scale": [0.5, 1]}, [[RED, RED], [BLUE, BLUE]]),
        # (u, v) becomes (v, -u).
        ({"rotation": np.pi / 2}, [[BLUE, RED], [WHITE, GREEN]]),
        ({"rotation": np.pi / 2, "scale": [1, 0.5], "offset": [0.5, 0]}, [[WHITE, GREEN], [WHITE, GREEN]]),
        ({"texCoord": 1}, [[WHITE, BLUE], [GREEN, RED]]),
    ],
)
def test_texture_transforms(studio, transform, expected):
    file = textured(use={"extensions": {"KHR_texture_transform": transform}}, TEXCOORD_1=1 - SQUARE_UVS)
    assert quarters_of(studio.show(file)) == expected


@pytest.mark.parametrize("kind, most", [("uint8", 255), ("uint16", 65535)])
def test_integer_texture_coordinates_and_colours(studio, kind, most):
    file = Gltf()
    uvs = file.accessor(SQUARE_UVS * most, kind, normalized=True)
    tint = file.accessor([[most, most // 5, 0]] * 4, kind, normalized=True)
    material = file.unlit(texture=file.texture(QUARTERS, magFilter=NEAREST), alphaMode="MASK")
    file.node(mesh=file.square(material, TEXCOORD_0=uvs, COLOR_0=tint))
    expected = levels(np.array(QUARTERS) / 255 * [1, 0.2, 0])
    assert np.array(quarters_of(studio.show(file))) == approx(expected, abs=1)


def test_draco_keeps_normalised_integers(studio, tmp_path):
    file = Gltf()
    tint = file.accessor([[255, 51, 0]] * 4, "uint8", normalized=True)
    file.node(mesh=file.square(file.unlit(), COLOR_0=tint))
    picture = studio.show(compress_with_draco(file.save(tmp_path / "a.glb")).read_bytes())
    assert at(picture, 0, 0) == approx(levels(np.array([1, 0.2, 0])), abs=1)


@pytest.mark.parametrize(
    "keys, share",
    [
        ({}, 1),
        ({"alphaMode": "BLEND"}, 0.4),
        ({"alphaMode": "MASK"}, 0),
        ({"alphaMode": "MASK", "alphaCutoff": 0.3}, 1),
    ],
)
def test_alpha_modes(studio, keys, share):
    file = Gltf()
    file.node(mesh=file.square(file.unlit([1, 1, 1, 0.4], **keys)))
    assert studio.show(file) == approx(levels(share), abs=1)


def test_a_webp_texture(studio):
    file = textured([[BLACK]])
    webp = {"bufferView": file.view(image_file(QUARTERS, "WEBP", lossless=True)), "mimeType": "image/webp"}
    file.json["textures"][0]["extensions"] = {"EXT_texture_webp": {"source": file.add("images", webp)}}
    assert quarters_of(studio.show(file)) == QUARTERS


@pytest.mark.parametrize(
    "form, options",
    [
        ("TGA", {}),
        ("TGA", {"compression": "tga_rle", "orientation": 1}),
        ("BMP", {}),
        ("WEBP", {"lossless": True}),
    ],
)
def test_other_image_formats_lie_the_right_way_up_and_must_be_whole(studio, tmp_path, form, options):
    content = image_file(np.kron(QUARTERS, np.ones((8, 8, 1))), form, **options)
    material = {"unlit": True, "texture": studio.keep(content, ".image")}
    studio.make(bodies=[{"shape": {"type": "box", "size": [2, 2, 2]}, "material": material}])
    assert quarters_of(studio.fetch("frame.png")) == QUARTERS
    cut = tmp_path / f"cut.{form}"
    cut.write_bytes(content[: len(content) // 2])
    assert "cut short" in orrery_json("check", cut, status=2)["error"]


def test_an_image_format_that_is_not_read_is_named(tmp_path):
    (tmp_path / "a.ktx2").write_bytes(b"\xabKTX 20\xbb\r\n\x1a\n" + bytes(80))
    assert "KTX2 images are not read" in orrery("check", tmp_path / "a.ktx2", status=2).stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding):
    clean = report(tmp_path, arm())
    path = tmp_path / "a.gltf"
    path.write_text(json.dumps(json.loads(path.read_text()), indent="\t"), encoding, newline="\r\n")
    assert orrery_json("check", path) == clean


@pytest.mark.parametrize("spell", [float, int])
def test_numbers_may_be_written_in_any_way_that_the_specification_allows(tmp_path, spell):
    clean = report(tmp_path, arm())
    path = tmp_path / "a.gltf"
    document = json.loads(path.read_text(), parse_int=spell)
    document["nodes"][0]["extras"] = {"id": 2**64 - 1, "far": 10**20, "note": "padded\0"}
    path.write_text(json.dumps(document))
    assert orrery_json("check", path) == clean


@needs_samples
def test_draco():
    found = orrery_json("check", SAMPLES / "gltf" / "draco" / "Box_Draco.glb")
    assert found["triangles"] == 12 and found["bounds"][1] == approx([0.5] * 3, abs=0.001)


@needs_samples
@pytest.mark.parametrize("name", ["TextureSettingsTest", "TextureTransformTest"])
def test_khronos_test_models_show_no_red_cross(name):
    path = SAMPLES / "gltf" / name / f"{name}.gltf"
    flags = ["--eye", "0,-50,0", "--target", "0,0,0", "--fit", "model", "--ground", 0]
    red, green, blue = np.moveaxis(decode(orrery("render", path, *flags, "-o", "-", text=False).stdout), 2, 0)
    # The second has one small red marker, for its arrow to miss.
    assert (green > 2 * red + 40).sum() > 500
    assert (red > 2 * green + 40).sum() < (1 if name == "TextureSettingsTest" else 28 * 28)
