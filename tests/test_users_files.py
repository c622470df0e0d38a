"""Users' files in worlds: images, heightmaps, uploads, the viewer, and the advice of `orrery check`."""

import io
import json
import os
import struct
import zlib

import numpy as np
import pytest
from PIL import Image
from pytest import approx
from support.harness import MAIN, SAMPLES, by_name, needs_samples, orrery, orrery_json, write_scene
from support.scene_parts import GROUND

CUBE_CORNERS = "".join(f"v {x} {y} {z}\n" for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5))
CUBE_FACES = {
    (-1, 0, 0): "1 2 4 3",
    (1, 0, 0): "5 7 8 6",
    (0, -1, 0): "1 5 6 2",
    (0, 1, 0): "3 4 8 7",
    (0, 0, -1): "1 3 7 5",
    (0, 0, 1): "2 6 8 4",
}
CUBE = CUBE_CORNERS + "".join(f"f {face}\n" for face in CUBE_FACES.values())


def box(name, **keys):
    return {"name": name, "shape": {"type": "box", "size": [1, 1, 1]}, **keys}


def picture(server, path):
    return np.array(
        Image.open(io.BytesIO(server.request("GET", path, status=200).body)).convert("RGBA")
    ).astype(int)


def decode_by_orrery(serve, folder, paths):
    scene = {"bodies": [box(path.name, texture=str(path)) for path in paths]}
    server = serve(write_scene(folder, scene), "--paused")
    textures = by_name(server.get("/api/textures")["textures"])
    return {path: picture(server, f"/api/textures/{textures[str(path)]['id']}.png") for path in paths}


def decode_by_pillow(path):
    """Pillow clips 16-bit grey instead of scaling it, and leaves a transparent colour at the file's depth."""
    image = Image.open(path)
    depth = path.read_bytes()[24] if image.format == "PNG" else 8
    deep_greys = ("I", "I;16")  # in older Pillow, and in newer
    may_have_key = image.mode in (*deep_greys, "L", "RGB") and depth != 8
    key = image.info.pop("transparency", None) if may_have_key else None
    if image.mode in deep_greys:
        image = Image.fromarray((np.array(image) / 257).round().astype(np.uint8))
    pixels = np.array(image.convert("RGBA")).astype(int)
    if key is not None:
        color = np.array(key) * 255 // (2**depth - 1)
        pixels[(pixels[..., :3] == color).all(axis=2), 3] = 0
    return pixels


def assert_decoded_like_pillow(serve, folder, paths):
    for path, pixels in decode_by_orrery(serve, folder, paths).items():
        assert np.abs(pixels - decode_by_pillow(path)).max() <= 1, path


def test_kinds_of_png_and_jpeg_decode_as_in_pillow(serve, tmp_path):
    noise = Image.fromarray(np.random.default_rng(1).integers(0, 256, (19, 23, 4), np.uint8))
    for mode in ("1", "L", "LA", "P", "RGB", "RGBA"):
        noise.convert(mode).save(tmp_path / f"{mode}.png")
    for mode in ("L", "RGB", "CMYK"):
        noise.convert(mode).save(tmp_path / f"{mode}.jpg")
        noise.convert(mode).save(tmp_path / f"{mode} progressive.jpg", progressive=True)
    noise.convert("RGB").save(tmp_path / "really a jpeg.png", "JPEG", quality=50)
    assert_decoded_like_pillow(serve, tmp_path, sorted(tmp_path.iterdir()))


@needs_samples
def test_the_sample_images_decode_as_in_pillow(serve, tmp_path):
    assert_decoded_like_pillow(serve, tmp_path, sorted([*SAMPLES.glob("png/*.png"), *SAMPLES.rglob("*.jpg")]))


def test_bad_images_are_refused(tmp_path):
    noise = Image.fromarray(np.random.default_rng(1).integers(0, 256, (64, 64, 3), np.uint8))
    for name in ("a.jpg", "a.png"):
        noise.save(tmp_path / name)
        whole = (tmp_path / name).read_bytes()
        (tmp_path / name).write_bytes(whole[: len(whole) // 2])
        assert "cut short" in orrery("check", tmp_path / name, status=2).stderr
    header = b"IHDR" + struct.pack(">II", 100_000, 100_000) + whole[24:29]
    (tmp_path / "a.png").write_bytes(whole[:12] + header + struct.pack(">I", zlib.crc32(header)) + whole[33:])
    assert "--max-image-side" in orrery("check", tmp_path / "a.png", status=2).stderr


@pytest.mark.parametrize("alpha, has_alpha", [(255, False), (128, True)])
def test_check_says_whether_an_image_has_alpha_under_both_names(tmp_path, alpha, has_alpha):
    Image.new("RGBA", (2, 2), (9, 9, 9, alpha)).save(tmp_path / "a.png")
    found = json.loads(orrery("check", tmp_path / "a.png", "--json").stdout)
    assert found["has_alpha"] is has_alpha and found["alpha"] is has_alpha


@pytest.mark.parametrize("sample_type", [np.uint8, np.uint16])
def test_a_heightmap_keeps_its_full_precision_and_has_north_at_the_top(serve, tmp_path, sample_type):
    most = np.iinfo(sample_type).max
    levels = np.array([[0, 1, 2], [most, most - 1, most // 3]], sample_type)
    Image.fromarray(levels).save(tmp_path / "hills.png")
    shape = {"type": "heightfield", "file": "hills.png", "size": [2, 1], "scale": 10}
    server = serve(write_scene(tmp_path, {"bodies": [{"name": "hills", "shape": shape}]}), "--paused")
    points = [(x * (1 - 1e-6), y * (1 - 1e-6)) for y in (0.5, -0.5) for x in (-1, 0, 1)]
    rays = [{"from": [x, y, 11], "to": [x, y, -1]} for x, y in points]
    heights = [hit["point"][2] for hit in server.post(f"{MAIN}/raycast", {"rays": rays})["hits"]]
    assert heights == approx(levels.flatten() / most * 10, abs=3e-5)


def test_a_cube_with_six_materials_shows_six(serve, tmp_path):
    colors = [(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0), (1, 0, 1), (0, 1, 1)]
    (tmp_path / "cube.mtl").write_text(
        "".join("newmtl m%d\nKd %d %d %d\n" % (i, *rgb) for i, rgb in enumerate(colors))
    )
    faces = "".join(f"usemtl m{i}\nf {face}\n" for i, face in enumerate(CUBE_FACES.values()))
    (tmp_path / "cube.obj").write_text("mtllib cube.mtl\n" + CUBE_CORNERS + faces)
    server = serve(
        write_scene(tmp_path, {"bodies": [{"shape": {"type": "mesh", "file": "cube.obj"}}]}), "--paused"
    )
    for normal, color in zip(CUBE_FACES, colors):
        eye = ",".join(str(3 * part + 0.1) for part in normal)
        middle = picture(server, f"{MAIN}/frame.png?width=32&height=32&target=0,0,0&eye={eye}")[16, 16, :3]
        assert tuple(middle > 0.7 * middle.max()) == color


@pytest.mark.parametrize("kind", ["hull", "mesh"])
def test_twice_the_scale_is_eight_times_the_mass(tmp_path, kind):
    (tmp_path / "cube.obj").write_text(CUBE)
    bodies = [
        {"shape": {"type": kind, "file": "cube.obj", "scale": scale}, "density": 300} for scale in (1, 2)
    ]
    state = orrery_json("run", write_scene(tmp_path, {"bodies": bodies}), "--ticks", 0)
    assert [body["mass"] for body in state["bodies"]] == approx([300, 2400], rel=1e-4)


def test_neither_the_cache_nor_materials_change_a_hash(tmp_path):
    (tmp_path / "cube.obj").write_text("mtllib cube.mtl\nusemtl paint\n" + CUBE)
    bodies = [
        {
            "shape": {"type": kind, "file": "cube.obj"},
            "mass": 1,
            "position": [0, 0, z],
            "euler_deg": [20, 0, 0],
        }
        for kind, z in [("hull", 1), ("mesh", 3)]
    ]
    scene = write_scene(tmp_path, {"bodies": [GROUND, *bodies]})

    def final_hash(cache):
        return orrery_json("run", scene, "--ticks", 90, env={**os.environ, "ORRERY_CACHE": str(cache)})[
            "hash"
        ]

    expected = final_hash("off")
    assert final_hash(tmp_path / "cache") == final_hash(tmp_path / "cache") == expected
    (tmp_path / "cube.mtl").write_text("newmtl paint\nKd 1 0 0\nmap_Kd lost.png\n")
    assert final_hash(tmp_path / "cache") == expected


def test_an_upload_becomes_a_world_but_cannot_name_what_is_outside(serve, tmp_path):
    Image.new("RGB", (5, 3)).save(tmp_path / "secret.png")
    (tmp_path / "site").mkdir()
    server = serve(write_scene(tmp_path / "site", {}), "--paused")
    uploads = {
        "parts/cube.obj": "mtllib cube.mtl\nusemtl a\n" + CUBE + "usemtl b\nf 1 2 3\n",
        "parts/cube.mtl": f"newmtl a\nmap_Kd {tmp_path}/secret.png\n"
        "newmtl b\nmap_Kd scene:../secret.png\n",
        "bad.dae": '<COLLADA><library_visual_scenes><visual_scene id="s"><node id="n">'
        '<instance_node url="#n"/>'
        "</node></visual_scene></library_visual_scenes>"
        '<scene><instance_visual_scene url="#s"/></scene></COLLADA>',
        "world.json": json.dumps(
            {"bodies": [{"name": "cube", "shape": {"type": "hull", "file": "parts/cube.obj"}}]}
        ),
    }
    for name, text in uploads.items():
        assert server.request("PUT", f"/api/files/uploads/{name}", text.encode()).status < 300
    assert (
        "crash"
        in server.post("/api/worlds", {"name": "bad", "file": "uploads:bad.dae"}, status=400)["detail"]
    )
    server.post("/api/worlds", {"name": "mine", "file": "uploads:world.json"})
    assert server.get("/api/worlds/mine/state")["bodies"][0]["name"] == "cube"
    sizes = [(texture["width"], texture["height"]) for texture in server.get("/api/textures")["textures"]]
    assert (64, 64) in sizes and (5, 3) not in sizes


def test_the_viewer_shows_an_image_the_right_way_round(serve, tmp_path):
    corners = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 0)]], np.uint8)
    Image.fromarray(corners).save(tmp_path / "corners.png")
    frame = picture(serve(tmp_path / "corners.png", "--paused"), f"{MAIN}/frame.png?width=100&height=100")
    assert np.abs(frame[25::50, 25::50, :3] - corners).max() <= 2


def test_a_scene_reads_the_same_however_it_was_saved(tmp_path):
    text = json.dumps(
        {"bodies": [GROUND, box("caf\xe9", mass=1, position=[0, 0, 1])]}, indent=1, ensure_ascii=False
    )
    states = []
    for content in (
        text.encode(),
        text.encode("utf-16"),
        text.replace("\n", "\r\n").encode("utf-8-sig"),
        ("// a note\n" + text.replace("\n ]", ", /* more */\n ],")).encode(),
    ):
        (tmp_path / "scene.json").write_bytes(content)
        states.append(orrery_json("run", tmp_path / "scene.json", "--ticks", 30))
    assert states == [states[0]] * 4


@pytest.mark.parametrize(
    "scene, advice",
    [
        (
            {
                "bodies": [
                    GROUND,
                    box("a", mass=1, position=[0, 0, 0.5]),
                    box("b", mass=9, position=[0, 0, 1.5]),
                ]
            },
            None,
        ),
        ({"bodies": [box("a", mass=1), box("b", mass=1, position=[0.75, 0, 0])]}, "overlap by 0.25 m"),
        (
            {"bodies": [{"name": "a", "mass": 1, "shape": {"type": "hull", "file": "bolt.obj"}}]},
            "millimetres",
        ),
        ({"bodies": [box("a", mass=1, inertia=[1, 1, 3])]}, "impossible inertia"),
        ({"bodies": [box("a", mass=0.01), box("b", mass=50, position=[2, 0, 0])]}, "5000 times the mass"),
        (
            {
                "bodies": [box("a", mass=1), box("b", mass=200, position=[2, 0, 0])],
                "joints": [{"type": "ball", "a": "a", "b": "b", "anchor": [1, 0, 0]}],
            },
            "200 to 1",
        ),
    ],
)
def test_check_warns_of_likely_mistakes(tmp_path, scene, advice):
    (tmp_path / "bolt.obj").write_text(CUBE.replace("0.5", "20"))
    path = write_scene(tmp_path, scene)
    report = orrery_json("check", path)
    assert report["ok"] and [advice in warning for warning in report["warnings"]] == [True] * bool(advice)
    orrery("check", "--strict", path, status=1 if advice else 0)


def test_check_reads_the_test_key_too(tmp_path):
    path = write_scene(tmp_path, {"test": {"ticks": 1, "exepct": []}})
    assert 'did you mean "expect"' in orrery("check", path, status=2).stderr


def test_the_schema_describes_scenes():
    schema = json.loads(orrery("check", "--schema").stdout)
    assert "json-schema.org" in schema["$schema"] and "shape" in schema["$defs"]["body"]["properties"]
