"""Pictures for other people: clear backgrounds, framing, turntables, sheets, video and animated glTF."""

import io
import json
import os
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image
from pytest import approx
from support.gltf import Glb, Gltf, arm
from support.harness import BUILD, EXAMPLES, MAIN, SAMPLES, orrery, orrery_json, write_scene
from support.pictures import decode, fetch, query
from support.scene_parts import GROUND, ball, box
from support.studio import FRONT

ASIDE = {"eye": [3, -6, 3], "target": [0, 0, 1], "width": 80, "height": 60}
ORANGE = [230, 90, 20]
FALL = {
    "bodies": [GROUND, box("crate", [0, 0, 3], euler_deg=[20, 30, 0]), ball("ball", [2, 0, 2])],
    "views": [ASIDE],
}

needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")


def rgba(content):
    return np.asarray(Image.open(io.BytesIO(content)).convert("RGBA")).astype(int)


def cut_out(studio, **parameters):
    path = f"{studio.world}/frame.png{query(background='transparent', **parameters)}"
    return rgba(studio.server.request("GET", path, status=200).body)


def slab(size, position, color):
    return {
        "shape": {"type": "box", "size": size},
        "position": position,
        "material": {"unlit": True, "color": color},
    }


@pytest.mark.parametrize("passes", [None, [{"pass": "post", "effect": "vignette", "strength": 0}]])
def test_a_clear_background_has_straight_alpha_and_no_fringe_of_sky(studio, passes):
    orange = [level / 255 for level in ORANGE]
    # The first ends in the middle of a column of pixels.
    bodies = [slab([1, 1, 1], [-0.5 + 1 / 64, 0, 0], orange), slab([0.4, 1, 1], [0.6, 0, 0], [*orange, 0.25])]
    frame = (
        {"frame": [{"pass": name} for name in ("opaque", "sky", "transparent")] + passes} if passes else {}
    )
    studio.make(bodies=bodies, sky="#00ff00", **frame)
    row = cut_out(studio, aa=2)[32]
    assert row[[10, 32, 36, 50], 3] == approx([255, 128, 0, 64], abs=1)
    assert row[[10, 32, 50], :3] == approx(np.array([ORANGE] * 3), abs=3)


def test_the_ground_and_other_bodies_can_be_left_out(studio):
    studio.make(ASIDE, bodies=FALL["bodies"])
    assert set(np.unique(studio.fetch("ids.npy", hide="b*", ground=0))) == {0, 2}
    for keys in [{}, {"ground": 0}, {"hide": "crate"}]:
        assert ((cut_out(studio, **keys)[..., 3] == 255) == (studio.fetch("ids.npy", **keys) > 0)).all()
    assert (studio.fetch("frame.npy", background="transparent") == cut_out(studio)).all()
    refusal = studio.server.get(f"{studio.world}/frame.jpg?background=transparent", 400)
    assert "JPEG cannot" in refusal["detail"]


def test_a_mesh_file_is_cut_out_without_its_ground(tmp_path):
    flags = ["--background", "transparent", "--width", 64, "-o", "-"]
    alpha = rgba(orrery("render", arm().save(tmp_path / "a.glb"), *flags, text=False).stdout)[..., 3]
    assert 0 < (alpha == 255).mean() < 0.2 and (alpha[-1] == 0).all()


@pytest.mark.parametrize(
    "keys", [{}, {"ortho_height": 99}, {"width": 40, "height": 120}, {"eye": [0, 0, 900]}]
)
def test_fit_fills_the_picture_with_the_named_bodies(studio, keys):
    bodies = [box("crate_a", [40, 0, 1]), box("crate_b", [42, 1, 2], 2), box("other", [-90, 0, 0])]
    studio.make(ASIDE, bodies=bodies)
    ids = studio.fetch("ids.npy", fit="crate*", **keys)
    assert set(np.unique(ids)) == {0, 1, 2}
    rows, columns = np.nonzero(ids)
    reach = max(
        np.abs((rows + 0.5) / ids.shape[0] * 2 - 1).max(),
        np.abs((columns + 0.5) / ids.shape[1] * 2 - 1).max(),
    )
    assert 0.8 < reach < 0.95
    assert "barrel" in studio.server.get(f"{studio.world}/frame.png?fit=barrel", 404)["detail"]


def spare_shares(ids):
    """Of the picture's height above and below what it shows, and of its width to the left and right."""
    spares = []
    for shows in ids.any(axis=1), ids.any(axis=0):
        spares.append((shows.argmax() / len(shows), shows[::-1].argmax() / len(shows)))
    return spares


@pytest.mark.parametrize(
    "look",
    [
        {"shape": {"type": "sphere", "radius": 2}},
        {"shape": {"type": "capsule", "radius": 1, "height": 3}},
        {"shape": {"type": "cylinder", "radius": 2, "height": 1}},
        {"shape": {"type": "cone", "radius": 2, "height": 3}},
        {"shape": {"type": "box", "size": [6, 2, 1]}},
        {"visual": {"shape": {"type": "sphere", "radius": 1}, "scale": [1, 3, 0.5]}},
    ],
    ids=["sphere", "capsule", "cylinder", "cone", "box", "ellipsoid"],
)
def test_fit_leaves_the_same_margin_at_both_ends(studio, look):
    body = {"name": "it", **look, "position": [9, 0, 1], "euler_deg": [30, 20, 50]}
    studio.make(ASIDE, bodies=[body])
    margin = (1 - 1 / 1.1) / 2
    for keys in {}, {"ortho_height": 99}, {"fx": 150, "cx": 40, "cy": 130}:
        spares = spare_shares(studio.fetch("ids.npy", fit="it", width=200, height=200, **keys))
        assert min(spares, key=sum) == approx((margin, margin), abs=0.015)
        before, after = max(spares, key=sum)
        assert before == approx(after, abs=0.015)
    turns = [spare_shares(studio.fetch("ids.npy", fit="it", orbit_deg=turn)) for turn in range(0, 360, 30)]
    assert np.min(turns) == approx(margin, abs=0.025)


def test_a_turntable_carries_the_eye_round_its_target(tmp_path):
    orrery("render", write_scene(tmp_path, FALL), "--turntable", 4, "-o", tmp_path / "%d.json")
    eyes = [json.loads((tmp_path / f"{number}.json").read_text())["eye"] for number in range(4)]
    assert np.array(eyes) == approx(np.array([[3, -6, 3], [6, 3, 3], [-3, 6, 3], [-6, -3, 3]]), abs=1e-4)


@pytest.fixture(scope="module")
def fall(serve_for_module, tmp_path_factory):
    """A server at tick 40 of FALL, where the ball has gone at tick 20 and another has come at 30."""
    commands = [
        {"tick": 20, "op": "remove", "body": "ball"},
        {"tick": 30, "op": "spawn", "body": ball("late", [-2, 0, 2])},
    ]
    server = serve_for_module(
        write_scene(tmp_path_factory.mktemp("fall"), {**FALL, "commands": commands}), "--paused"
    )
    server.post(f"{MAIN}/step", {"ticks": 40})
    return server


def download(server, name, path=None, **parameters):
    content = server.request("GET", f"{MAIN}/{name}{query(**parameters)}", status=200).body
    if path:
        path.write_bytes(content)
    return path or content


def test_a_sheet_of_a_view_that_changes_size_is_refused(tmp_path):
    widen = {"tick": 1, "op": "set_stage", "views": [{**ASIDE, "width": 90}]}
    scene = write_scene(tmp_path, {**FALL, "commands": [widen]})
    flags = ["--ticks", "0:2", "--sheet", 3, "-o", tmp_path / "sheet.png"]
    refusal = orrery("render", scene, *flags, status=2).stderr
    assert "changes its size at tick 2" in refusal and "video" not in refusal


def test_a_contact_sheet_holds_its_ticks_in_rows(fall, tmp_path):
    sheet = fetch(fall, "sheet.png", ticks="0:40:10", columns=3, width=80)
    frames = [fetch(fall, "frame.png", tick=tick, overlay="tick") for tick in range(0, 41, 10)]
    assert (sheet == np.vstack([np.hstack(frames[:3]), np.hstack([*frames[3:], 0 * frames[0]])])).all()
    flags = ["--ticks", "0::10", "--sheet", 3, "--width", 80, "-o", "-"]
    recording = download(fall, "recording", tmp_path / "run.orrery")
    assert (decode(orrery("render", recording, *flags, text=False).stdout) == sheet).all()


@pytest.mark.parametrize(
    "path, status, cause",
    [
        ("sheet.png?ticks=0:40&columns=40", 413, "--max-frame-side"),
        ("sheet.png?ticks=0:41", 404, "ends at tick 40"),
        ("clip.mp4?ticks=0:40:0.001", 413, "past the limit of 3600"),
        ("clip.mp4?background=transparent", 400, ".webm and .gif can"),
        ("clip.gif?ticks=9:3", 400, "A <= B"),
        ("run.glb?ticks=0:9:0.5", 400, "must be whole"),
    ],
)
def test_a_download_that_cannot_be_made_says_why(fall, path, status, cause):
    assert cause in fall.get(f"{MAIN}/{path}", status)["detail"]


def probe(path):
    command = ["ffprobe", "-v", "error", "-count_frames", "-show_streams", "-of", "json", path]
    return json.loads(subprocess.check_output(command))["streams"][0]


def last_frame(path, *decoder):
    command = ["ffmpeg", "-v", "error", *decoder, "-i", path, "-f", "rawvideo", "-pix_fmt", "rgba", "-"]
    facts = probe(path)
    frames = np.frombuffer(subprocess.check_output(command), np.uint8)
    return frames.reshape(-1, facts["height"], facts["width"], 4)[-1].astype(int)


@needs_ffmpeg
@pytest.mark.parametrize("ending, size", [("mp4", [66, 38]), ("webm", [66, 38]), ("gif", [65, 37])])
def test_a_video_of_an_odd_size_keeps_its_colours(tmp_path, ending, size):
    scene = write_scene(tmp_path, {"sky": [level / 255 for level in ORANGE], "lights": [], "views": [FRONT]})
    path = tmp_path / f"a; b.{ending}"
    orrery("render", scene, "--ticks", "0:18:2", "--width", 65, "--height", 37, "-o", path)
    facts = probe(path)
    assert [facts["width"], facts["height"], facts["nb_read_frames"]] == [*size, "10"]
    assert ending == "gif" or (facts["color_space"], facts["r_frame_rate"]) == ("bt709", "30/1")
    assert np.abs(last_frame(path)[..., :3] - ORANGE).max() <= 3


@needs_ffmpeg
@pytest.mark.parametrize("ending, decoder", [("webm", ["-c:v", "libvpx-vp9"]), ("gif", [])])
def test_a_served_clip_can_be_clear(fall, tmp_path, ending, decoder):
    keys = {"ticks": "0:40:20", "background": "transparent", "ground": 0}
    path = download(fall, f"clip.{ending}", tmp_path / f"a.{ending}", **keys)
    assert ((last_frame(path, *decoder)[..., 3] > 127) != (fetch(fall, "ids.npy", ground=0) > 0)).sum() < 5


def test_without_ffmpeg_a_video_is_refused_and_the_old_file_stays(tmp_path):
    (tmp_path / "a.mp4").write_text("old")
    scene = write_scene(tmp_path, FALL)
    bare = {**os.environ, "PATH": str(tmp_path)}
    result = orrery("render", scene, "--ticks", "0:2", "-o", tmp_path / "a.mp4", status=None, env=bare)
    assert result.returncode != 0 and "needs ffmpeg" in result.stderr
    assert (tmp_path / "a.mp4").read_text() == "old" and len(list(tmp_path.iterdir())) == 2


def test_an_export_has_every_pose_and_each_bodys_time_in_the_world(fall, tmp_path):
    orrery("export", download(fall, "recording", tmp_path / "run.orrery"), "-o", tmp_path / "run.glb")
    content = (tmp_path / "run.glb").read_bytes()
    assert content == download(fall, "run.glb")
    glb = Glb(content)
    times, positions = glb.track("crate", "translation")
    assert times == approx(np.arange(41) / 60)
    assert positions[25] == approx(fall.get(f"{MAIN}/bodies/crate?tick=25")["position"])
    for name, present in [("ball", range(21)), ("late", range(31, 41))]:
        times, scales = glb.track(name, "scale")
        keys = np.searchsorted(np.round(times * 60), np.arange(41), "right") - 1
        assert list(np.nonzero(scales[keys, 0])[0]) == list(present)
    names = [node.get("name") for node in Glb(download(fall, "run.glb", only="cr*")).json["nodes"]]
    assert "crate" in names and "ball" not in names


def test_an_export_played_again_looks_like_its_run(studio):
    file = Gltf()
    targets = [{"POSITION": file.accessor([[0, 1, 0]] * 4)}]
    material = file.unlit(texture=file.texture([[[255, 0, 0], [0, 0, 255]]], magFilter=9728))
    file.clip(
        "rise", file.node(mesh=file.square(material, targets), scale=[0.3] * 3), "weights", [0, 1], [0, 1]
    )
    bodies = [
        {
            "name": "arm",
            "visual": {"file": studio.keep(arm()), "clip": "bend", "scale": 0.5},
            "position": [0, 0, -0.9],
        },
        {"name": "flag", "visual": {"file": studio.keep(file), "clip": "rise"}, "position": [-0.6, 0, 0.2]},
        {**slab([0.3] * 3, [0.6, 0, 0.8], "#40c080"), "mass": 1, "angular_velocity": [0, 3, 0]},
    ]
    studio.make(bodies=bodies)
    studio.step(30)
    ticks = [0, 12, 27]
    pictures = [studio.fetch("frame.png", tick=tick) for tick in ticks]
    exported = studio.server.request("GET", f"{studio.world}/run.glb", status=200).body
    studio.make(bodies=[{"visual": {"file": studio.keep(exported), "clip": "run"}}])
    studio.step(30)
    for tick, picture in zip(ticks, pictures):
        assert picture.any(-1).sum() > 500
        assert (np.abs(studio.fetch("frame.png", tick=tick) - picture) > 1).any(-1).sum() <= 3


VALIDATE = """
const bytes = new Uint8Array(require("fs").readFileSync(process.argv[1]));
require("gltf-validator").validateBytes(bytes).then((report) => console.log(JSON.stringify(report.issues)));
"""
EXPORTED = [*EXAMPLES.glob("*.json"), *EXAMPLES.glob("rendering/*.json"), *SAMPLES.glob("gltf/*/*.gl*")]


@pytest.mark.long
@pytest.mark.parametrize("source", sorted(EXPORTED), ids=lambda path: f"{path.parent.name}/{path.name}")
def test_an_export_passes_the_khronos_validator(tmp_path, source):
    orrery_json("run", source, "--ticks", 30, "--record", tmp_path / "run.orrery")
    orrery("export", tmp_path / "run.orrery", "-o", tmp_path / "run.glb")
    issues = json.loads(subprocess.check_output(["node", "-e", VALIDATE, tmp_path / "run.glb"], cwd=BUILD))
    assert [message for message in issues["messages"] if message["severity"] == 0] == []
