"""Mesh files as people really save them, through `orrery check`."""

import base64
import io
import json
import os
import struct
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image
from pytest import approx
from support.harness import MAIN, SAMPLES, needs_samples, orrery, orrery_json, write_scene
from support.meshes import CORNERS, FACES, PLY_HEADER, collada, fbx, text_ply, text_stl, three_mf

BOUNDS = [[0, 0, 0], [1, 2, 3]]
VERTICES = "".join("v %g %g %g\n" % corner for corner in CORNERS)
OBJ = (
    "mtllib a.mtl\n"
    + VERTICES
    + "vt 0 0\nusemtl red paint\n"
    + "".join("f " + " ".join(f"{index + 1}/1" for index in face) + "\n" for face in FACES)
)
MTL = "newmtl red paint\nKd 1 0.25 0\n"
POSITIONS = b"".join(struct.pack("<3f", *CORNERS[index]) for face in FACES for index in face)


def png():
    stream = io.BytesIO()
    Image.new("RGB", (2, 2), "green").save(stream, "PNG")
    return stream.getvalue()


def binary_stl(title=b"made by a test"):
    facets = b"".join(bytes(12) + POSITIONS[at:][:36] + bytes(2) for at in (0, 36, 72, 108))
    return title.ljust(80) + struct.pack("<I", 4) + facets


def binary_ply(order, name):
    rows = [struct.pack(order + "3f", *corner) for corner in CORNERS]
    return (PLY_HEADER % name).encode() + b"".join(
        rows + [struct.pack(order + "B3i", 3, *face) for face in FACES]
    )


def data_uri(media_type, content):
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def gltf(nodes=({"mesh": 0},), uri=data_uri("application/octet-stream", POSITIONS), **more):
    primitive = {"attributes": {"POSITION": 0}, **({"material": 0} if "materials" in more else {})}
    return json.dumps(
        {
            "asset": {"version": "2.0"},
            "scene": 0,
            "scenes": [{"nodes": [0]}],
            "nodes": nodes,
            "meshes": [{"primitives": [primitive]}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 12, "type": "VEC3"}],
            "bufferViews": [{"buffer": 0, "byteLength": len(POSITIONS)}],
            "buffers": [{"uri": uri, "byteLength": len(POSITIONS)}],
            **more,
        }
    )


def check(folder, files, *flags, **options):
    """Writes the files and checks the first."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return orrery_json("check", next(iter(files)), *flags, cwd=folder, **options)


WAYS_TO_SAVE = {
    "clean": lambda text: text,
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "indented": lambda text: "\t " + text.replace("\n", "  \n\t "),
    "comments": lambda text: text.replace("\n", " # note 1 2\n"),
    "no last newline": str.rstrip,
    "continued lines": lambda text: text.replace("/1 ", "/1 \\\n"),
    "decimal comma": lambda text: text.replace("0.25", ",25").replace("v 1 ", "v 1,0 "),
    "odd numbers": lambda text: text.replace("v 0 0 3", "v -0 +0. .3E+01 1.0"),
}


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_an_obj_reads_the_same_however_it_was_saved(tmp_path, way):
    report = check(tmp_path, {"a.obj": WAYS_TO_SAVE[way](OBJ), "a.mtl": WAYS_TO_SAVE[way](MTL)})
    assert (report["triangles"], report["bounds"], report["closed"]) == (4, BOUNDS, True)
    assert report["materials"] == [{"name": "red paint", "color": [1, 0.25, 0, 1], "texture": None}]
    assert report["warnings"] == []


SAME_SHAPE = {
    "text.stl": text_stl(),
    "windows.STL": text_stl().replace("\n", "\r\n").encode("utf-8-sig"),
    "capitals.stl": text_stl().upper(),
    "binary.stl": binary_stl(),
    "solid title.stl": binary_stl(b"solid part") + b"\0\0",
    "text.ply": text_ply(),
    "windows.ply": text_ply().replace("\n", "\r\n"),
    "unended.ply": text_ply().rstrip(),
    "little.ply": binary_ply("<", "binary_little_endian"),
    "big.ply": binary_ply(">", "binary_big_endian"),
    "z.dae": collada("<up_axis>Z_UP</up_axis>"),
    "wide.dae": collada("<up_axis>Z_UP</up_axis>").encode("utf-16"),
}


@pytest.mark.parametrize("name", SAME_SHAPE)
def test_each_format_gives_the_same_shape(tmp_path, name):
    report = check(tmp_path, {name: SAME_SHAPE[name]})
    assert (report["triangles"], report["bounds"], report["closed"]) == (4, BOUNDS, True)
    assert report["warnings"] == report["materials"] == []


def test_units_and_the_up_axis_come_from_the_format(tmp_path):
    report = check(tmp_path, {"a.dae": collada('<unit meter="0.01"/><up_axis>Y_UP</up_axis>')})
    assert sum(report["bounds"], []) == approx([0, -0.03, 0, 0.01, 0, 0.02])
    assert check(tmp_path, {"a.gltf": gltf()})["bounds"] == [[0, -3, 0], [1, 0, 2]]


@pytest.mark.parametrize(
    "placement, bounds",
    [
        ('<translate sid="t">5 0 0</translate> <scale>2 1 1</scale>', [5, 0, 0, 7, 2, 3]),
        ("<scale>2 1 1</scale><translate>\n5 0 0\n</translate>", [10, 0, 0, 12, 2, 3]),
        ("<rotate>0 0 1 90</rotate><rotate>1 0 0 90</rotate>", [0, 0, 0, 3, 1, 2]),
        ("<rotate>2 2 2 120</rotate>", [0, 0, 0, 3, 1, 2]),
        ("<rotate>0 0 0 0</rotate>", [0, 0, 0, 1, 2, 3]),
        ("<matrix>0 -1 0 5 1 0 0 0 0 0 1 0 0 0 0 1</matrix><scale>4 1 1</scale>", [3, 0, 0, 5, 4, 3]),
        (
            "<scale>2 1 1</scale><!-- <scale>9 9 9</scale> --><translate>0,5 0 0</translate>",
            [1, 0, 0, 3, 2, 3],
        ),
    ],
)
def test_a_collada_nodes_last_transform_acts_first(tmp_path, placement, bounds):
    text = collada("<up_axis>Z_UP</up_axis>", placement + '<instance_geometry url="#g"/>')
    assert sum(check(tmp_path, {"a.dae": text})["bounds"], []) == approx(bounds, abs=1e-5)


def test_node_transforms_are_applied_and_a_mirror_stays_right_side_out(tmp_path):
    nodes = [{"children": [1, 2], "translation": [10, 0, 0]}, {"mesh": 0, "scale": [-2, 2, 2]}, {"mesh": 0}]
    report = check(tmp_path, {"a.gltf": gltf(nodes, uri="the%20data.bin"), "the data.bin": POSITIONS})
    assert (report["triangles"], report["bounds"], report["closed"]) == (8, [[8, -6, 0], [11, 0, 4]], True)


def test_gltf_colours_become_srgb_and_embedded_textures_are_found(tmp_path):
    material = {
        "pbrMetallicRoughness": {"baseColorFactor": [0.21404, 1, 0, 1], "baseColorTexture": {"index": 0}}
    }
    text = gltf(
        materials=[material], textures=[{"source": 0}], images=[{"uri": data_uri("image/png", png())}]
    )
    report = check(tmp_path, {"a.gltf": text})
    assert report["materials"][0]["color"] == approx([0.5, 1, 0, 1], abs=1e-4)
    assert not any("placeholder" in warning for warning in report["warnings"])


@pytest.mark.parametrize(
    "written, real, is_guess",
    [
        (".\\maps\\old wood.png", "maps/old wood.png", False),
        ("-bm 0.5 -s 1 1 1 -clamp on wood.png", "wood.png", False),
        ("MAPS/Wood.PNG", "maps/wood.png", True),
        ("C:\\Users\\Ann\\Desktop\\wood.png", "wood.png", True),
        ("/home/ann/chair/maps/wood.png", "maps/wood.png", True),
        ("wood.png", "Textures/wood.png", True),
        ("wood.tga", "wood.png", True),
    ],
)
def test_textures_are_found_and_guesses_are_told(tmp_path, written, real, is_guess):
    report = check(tmp_path, {"a.obj": OBJ, "a.mtl": f"{MTL}map_Kd {written}\n", real: png()})
    assert report["materials"][0]["texture"] == real
    assert report["warnings"] == [f'a.obj: using {real} for "{written}"'] * is_guess


def test_whatever_is_missing_is_named(tmp_path):
    assert "a.mtl" in check(tmp_path, {"a.obj": OBJ})["warnings"][0]
    assert "red paint" in check(tmp_path, {"a.obj": OBJ, "a.mtl": ""})["warnings"][0]
    assert "wood.png" in check(tmp_path, {"a.obj": OBJ, "a.mtl": MTL + "map_Kd wood.png"})["warnings"][0]
    assert "cut short" in check(tmp_path, {"a.obj": OBJ, "wood.png": png()[:45]})["warnings"][0]


REFUSED = {
    "points.obj": (VERTICES, "no faces"),
    "word.obj": (OBJ.replace("v 0 2 0", "v 0 two 0"), 'line 4: "two" is not a number'),
    "short.obj": (OBJ.replace("v 0 2 0", "v 0 2"), "line 4: a vertex needs three"),
    "index.obj": (VERTICES + "f 1 2 9\n", "out of range"),
    "huge.obj": (OBJ.replace("v 0 2 0", "v 0 1e60 0"), "not a finite number"),
    "empty.obj": ("", "the file is empty"),
    "only a mark.obj": (b"\xef\xbb\xbf", "the file is empty"),
    "zeros.obj": (bytes(8), "NUL bytes"),
    "pointer.glb": ("version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
    "cut.stl": (binary_stl()[:-20], "cut short"),
    "cut text.stl": (text_stl()[:-45], "cut short"),
    "cut.ply": (text_ply()[:-8], "cut short"),
    "cut binary.ply": (binary_ply("<", "binary_little_endian")[:-9], "cut short"),
    "lonely.gltf": (gltf(uri="lost.bin"), "lost.bin"),
    "misnamed.gltf": (OBJ, "in another format"),
    "strips.ply": (
        text_ply().replace("face 4", "tristrips 1").partition("3 0 2 1")[0] + "6 0 1 2 3 0 1\n",
        "triangle strips",
    ),
    "model.fbx": ("Kaydara", "cannot be read as a .fbx file"),
    "model.3mf": ("PK", "no whole ZIP archive"),
    "model.usdz": ("PK", "USD files are not read"),
    "model.vrm": ("glTF", "VRM files are not read"),
    "model.usda": ("#usda 1.0", "USD files are not read"),
    "basis.gltf": (gltf(extensionsRequired=["KHR_texture_basisu"]), "KHR_texture_basisu (KTX2"),
    # assimp follows this node into itself until its stack overflows.
    "endless.dae": (collada("", '<instance_node url="#n"/>'), "importer crash"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_bad_mesh_is_refused_with_its_cause(tmp_path, name):
    content, cause = REFUSED[name]
    report = check(tmp_path, {name: content}, status=2)
    assert not report["ok"] and report["error"].startswith(name) and cause in report["error"]


FOUR_TRIANGLES = {
    "a.obj": OBJ,
    "a.stl": binary_stl(),
    "a.gltf": gltf(),
    "a.dae": collada('<!-- <mesh> <triangles count="9"> -->'),
}


@pytest.mark.parametrize("name", FOUR_TRIANGLES)
def test_the_triangle_limit_holds_with_or_without_the_cache(tmp_path, name):
    content = FOUR_TRIANGLES[name]
    for limit, status in [(3, 2), (4, 0), (3, 2)]:
        report = check(tmp_path, {name: content}, "--max-triangles", limit, status=status)
        assert report["ok"] or "--max-triangles" in report["error"]


def test_the_cache_is_shared_rebuilt_and_never_stale(tmp_path):
    cache = tmp_path / "cache"
    options = {"env": {**os.environ, "ORRERY_CACHE": str(cache)}}
    fresh = check(tmp_path, {"a.obj": OBJ, "a.mtl": MTL}, env={**os.environ, "ORRERY_CACHE": "off"})

    def load(_=None):
        return orrery_json("check", "a.obj", cwd=tmp_path, **options)

    def entries():
        return {path: (path.stat().st_ino, path.read_bytes()) for path in cache.iterdir()}

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(load, range(6))) == [fresh] * 6
    written = entries()
    assert len(written) == 2 and load() == fresh and entries() == written

    for path, (_, content) in written.items():
        for damaged in (b"", content[:-3], content[:9] + bytes([content[9] ^ 1]) + content[10:]):
            path.write_bytes(damaged)
            assert load() == fresh and path.read_bytes() == content

    edited = check(tmp_path, {"a.obj": OBJ, "a.mtl": MTL.replace("0.25", "0.75")}, **options)
    assert edited["materials"][0]["color"] == [1, 0.75, 0, 1]


@needs_samples
def test_every_sample_mesh_loads_with_the_faces_that_it_lists():
    paths = [
        path
        for path in sorted(SAMPLES.rglob("*"))
        if path.suffix.lower() in (".obj", ".gltf", ".glb", ".stl", ".ply", ".dae")
    ]
    reports = map(json.loads, orrery("check", "--json", *paths, status=2).stdout.splitlines())
    for path, report in zip(paths, reports, strict=True):
        assert report["ok"] == (path.name != "point_cloud.obj"), report
        if report["ok"] and path.suffix == ".obj":
            text = path.read_text("utf-16" if "UTF16" in path.name else "latin-1")
            faces = [line.split() for line in text.splitlines() if line.split()[:1] == ["f"]]
            assert report["triangles"] == sum(len(face) - 3 for face in faces), path


PRETTY_EFFECT = """<library_effects><effect id="e"><profile_COMMON><technique sid="t"><lambert><diffuse>
    <color sid="d">
        1 0 0 1
    </color></diffuse></lambert></technique></profile_COMMON></effect></library_effects>
<library_geometries>"""
QUIRKS = {
    "blank line.stl": "\r\n  " + text_stl(),
    "windows nan.stl": text_stl().replace("normal 0 0 0", "normal -1.#IND00 1.#QNAN0 -1.#IND00"),
    "pretty.dae": collada("<up_axis>Z_UP</up_axis>").replace("<library_geometries>", PRETTY_EFFECT),
}


@pytest.mark.parametrize("name", QUIRKS)
def test_what_assimp_would_misread_is_mended_first(tmp_path, name):
    report = check(tmp_path, {name: QUIRKS[name]})
    assert (report["triangles"], report["bounds"], report["closed"]) == (4, BOUNDS, True)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", " \n"])
@pytest.mark.parametrize("start", [b"\n\0", b"\r\0", b"\r\n"])
def test_binary_ply_data_may_start_like_a_line_end(tmp_path, line_end, start):
    header = PLY_HEADER % "binary_little_endian"
    data = binary_ply("<", "binary_little_endian").removeprefix(header.encode())
    # They are the low bytes of the first corner's x, which stays next to 0.
    report = check(tmp_path, {"a.ply": header.replace("\n", line_end).encode() + start + data[2:]})
    assert (report["triangles"], report["bounds"], report["closed"]) == (4, BOUNDS, True)


def test_a_gltf_transform_that_holds_null_is_warned_of(tmp_path):
    def is_warned_of(height):
        text = gltf(nodes=[{"mesh": 0, "translation": [0, height, 0]}])
        return "other than a number" in " ".join(check(tmp_path, {"a.gltf": text})["warnings"])

    assert is_warned_of(None) and not is_warned_of(1)


@pytest.mark.parametrize("unit, metres", [("", 0.001), ('unit="inch"', 0.0254), ("unit = 'meter'", 1)])
def test_a_3mf_file_has_z_up_and_its_stated_unit(tmp_path, unit, metres):
    report = check(tmp_path, {"a.3mf": three_mf(unit)})
    assert report["closed"] and report["bounds"][1] == approx([metres, 2 * metres, 3 * metres])


def test_an_fbx_file_has_its_stated_unit_and_up_axis(tmp_path):
    assert check(tmp_path, {"a.fbx": fbx(100, 2)})["bounds"] == BOUNDS
    assert sum(check(tmp_path, {"a.fbx": fbx(1, 1)})["bounds"], []) == approx([0, -0.03, 0, 0.01, 0, 0.02])


@pytest.mark.parametrize("axis", ["X_UP", "Y_UP", "Z_UP"])
def test_a_urdf_takes_a_collada_mesh_as_it_is_stored(serve, tmp_path, axis):
    (tmp_path / "a.dae").write_text(collada(f"<up_axis>{axis}</up_axis>"))
    mesh = '<geometry><mesh filename="a.dae"/></geometry>'
    link = f'<link name="base"><visual>{mesh}</visual><collision>{mesh}</collision></link>'
    (tmp_path / "a.urdf").write_text(f'<robot name="r">{link}</robot>')
    scene = {"robots": [{"name": "r", "file": "a.urdf", "fixed": True}]}
    server = serve(write_scene(tmp_path, scene), "--paused")
    # The slanted face is x + y / 2 + z / 3 = 1.
    ray = {"from": [0.2, 0.4, 9], "to": [0.2, 0.4, -9]}
    assert server.post(f"{MAIN}/raycast", {"rays": [ray]})["hits"][0]["point"][2] == approx(1.8, abs=0.01)
    seen = server.get(f"{MAIN}/pick?eye=0.2,0.4,9&target=0.2,0.4,0&width=1&height=1&x=0&y=0")
    assert seen["point"][2] == approx(1.8, abs=0.001)
