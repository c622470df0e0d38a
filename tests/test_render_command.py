"""`orrery render`: files, sequences, video, shards and recordings."""

import json
import os
import signal
import subprocess

import numpy as np
import pytest

from support.harness import MAIN, ORRERY, orrery, wait_until, write_scene
from support.pictures import decode, fetch

# A lift that rises 0.1 m a tick toward a camera 4.5 m above its top.
SCENE = {
    "gravity": [0, 0, 0],
    "sky": "#2040c0",
    "bodies": [
        {
            "name": "lift",
            "shape": {"type": "box", "size": [1, 1, 1]},
            "mass": 1,
            "velocity": [0, 0, 6],
            "color": "#e08020",
            "material": {"unlit": True},
        }
    ],
    "views": [{"name": "above", "eye": [0, 0, 5], "target": [0, 0, 0], "width": 33, "height": 25}],
}


@pytest.fixture
def scene(tmp_path):
    return write_scene(tmp_path, SCENE)


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_the_name_chooses_what_is_written(scene, tmp_path):
    for name in ["a.png", "a.JPEG", "asteroids.npy", "a_ids.npy", "a.json"]:
        orrery("render", scene, "--tick", 2.5, "--shadows", 0, "-o", tmp_path / name)
    assert decode((tmp_path / "a.png").read_bytes())[12, 16].tolist() == [0xE0, 0x80, 0x20]
    assert (tmp_path / "a.JPEG").read_bytes().startswith(b"\xff\xd8")
    assert np.load(tmp_path / "asteroids.npy")[12, 16] == pytest.approx(4.25, abs=1e-4)
    assert np.load(tmp_path / "a_ids.npy")[12, 16] == 1
    assert json.loads((tmp_path / "a.json").read_text())["position"] == [0, 0, 5]


@pytest.mark.parametrize(
    "ticks, output, expected",
    [
        ("8:10", "out/%03d.json", {"008.json": 8, "009.json": 9, "010.json": 10}),
        ("0:5:4", "out/50%.json", {"50%-000000.json": 0, "50%-000004.json": 4}),
        ("1:2:0.5", "out/%d.json", {"0.json": 1, "1.json": 1.5, "2.json": 2}),
    ],
)
def test_sequences_are_numbered(scene, tmp_path, ticks, output, expected):
    orrery("render", scene, "--ticks", ticks, "-o", tmp_path / output)
    assert {
        path.name: json.loads(path.read_text())["tick"] for path in (tmp_path / "out").iterdir()
    } == expected


def test_shards_together_give_the_whole_sequence(scene, tmp_path):
    common = ["render", scene, "--ticks", "3:7", "--overlay", "trails,tick", "--eye", "4,0,1"]
    orrery(*common, "-o", tmp_path / "whole")
    orrery(*common, "-o", tmp_path / "parts", "--shard", "2/2")
    assert names_in(tmp_path / "parts") == ["frame-000004.png", "frame-000006.png"]
    orrery(*common, "-o", tmp_path / "parts", "--shard", "1/2")
    for name in names_in(tmp_path / "whole"):
        assert (tmp_path / "parts" / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()


def test_video_goes_to_standard_output(scene):
    header, _, rest = orrery("render", scene, "--ticks", "0:8:2", "-o", "-", text=False).stdout.partition(
        b"\n"
    )
    assert header.startswith(b"YUV4MPEG2 W33 H25 F30:1 ")
    frames = np.frombuffer(rest, np.uint8).reshape(5, len(b"FRAME\n") + 33 * 25 + 2 * 17 * 13)[:, 6:]
    luma, blue, red = frames[0, :825].reshape(25, 33), *frames[0, 825:].reshape(2, 13, 17)
    r, g, b = np.array([0xE0, 0x80, 0x20]) / 255
    y = 0.299 * r + 0.587 * g + 0.114 * b
    expected = [16 + 219 * y, 128 + 224 * (b - y) / 1.772, 128 + 224 * (r - y) / 1.402]
    assert [luma[12, 16], blue[6, 8], red[6, 8]] == pytest.approx(expected, abs=0.51)
    assert (frames[-1, :825] == luma[12, 16]).sum() > (luma == luma[12, 16]).sum()


def test_a_recording_renders_as_its_server_did(serve, scene, tmp_path):
    recording = tmp_path / "runs.orrery"
    server = serve(scene, "--paused", "--record", recording)
    server.post(f"{MAIN}/step", {"ticks": 20})
    server.post(f"{MAIN}/reset", {"tick": 5})
    server.post(
        f"{MAIN}/step", {"ticks": 10, "commands": [{"op": "impulse", "body": "lift", "impulse": [9, 0, 0]}]}
    )
    parameters = {"tick": 12.5, "ghost": 1, "overlay": "trails,velocities", "eye": "0,-6,2", "width": 120}
    served = fetch(server, "frame.png", **parameters)
    assert server.stop() == 0

    flags = [f"--{name}={value}" for name, value in parameters.items()]
    assert (
        decode(orrery("render", recording, "--run", 2, *flags, "-o", "-", text=False).stdout) == served
    ).all()
    orrery("render", recording, "--ticks", "19:", "-o", tmp_path / "end/%d.json")
    assert names_in(tmp_path / "end") == ["19.json", "20.json"]
    assert (
        "ends at tick 20"
        in orrery("render", recording, "--ticks", "0:21", "-o", tmp_path / "no", status=2).stderr
    )
    assert not (tmp_path / "no").exists()


def test_a_model_file_is_shown(tmp_path):
    corners = "".join(f"v {x} {y} {z}\n" for x in (0, 1) for y in (0, 1) for z in (0, 1))
    faces = "f 1 2 4 3\nf 5 7 8 6\nf 1 5 6 2\nf 3 4 8 7\nf 1 3 7 5\nf 2 6 8 4\n"
    (tmp_path / "cube.obj").write_text(corners + faces)
    orrery("render", tmp_path / "cube.obj", "--width", 64, "-o", tmp_path / "normals.npy")
    normals = np.load(tmp_path / "normals.npy")
    assert len(np.unique(normals[normals.any(axis=-1)].round(2), axis=0)) == 3, "three faces of a cube"


@pytest.mark.parametrize(
    "arguments, named",
    [
        ([], "-o"),
        (["-o", "a.tiff"], ".png"),
        (["-o", "a.json", "--channel", "color"], "--channel"),
        (["-o", "a.png", "--ticks", "5:2"], "--ticks"),
        (["-o", "a.png", "--ticks", "5:"], "recording"),
        (["-o", "a.png", "--ticks", "1:2", "--tick", "1"], "--tick"),
        (["-o", "a.y4m", "--ticks", "1:2", "--shard", "1/2"], "--shard"),
        (["-o", "a.y4m", "--ticks", "1:2", "--view", "abve"], '"above"'),
        (["-o", "a.png", "--fov-deg", "0"], "fov_deg"),
        (["-o", "a.png", "--gl", "vulkan"], "osmesa"),
    ],
)
def test_bad_usage_is_named_and_writes_nothing(scene, tmp_path, arguments, named):
    assert named in orrery("render", scene, *arguments, status=2, cwd=tmp_path).stderr
    assert names_in(tmp_path) == ["scene.json"]


def test_an_interrupt_leaves_whole_files(scene, tmp_path):
    folder = tmp_path / "frames"
    with subprocess.Popen([ORRERY, "render", scene, "--ticks", "0:1000000", "-o", folder]) as process:
        wait_until((folder / "frame-000002.png").exists)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert {decode(path.read_bytes()).shape for path in folder.iterdir()} == {(25, 33, 3)}


def test_a_reader_that_quits_is_an_error(scene):
    command = [ORRERY, "render", scene, "--ticks", "0:1000000", "-o", "-"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(100)
        process.stdout.close()
        assert process.wait(60) == 2 and b"standard output" in process.stderr.read()


def test_without_a_font_a_frame_has_no_text_and_says_why(scene, tmp_path):
    def render(*flags, **options):
        return orrery("render", scene, "--width", 160, "-o", "-", *flags, text=False, **options)

    plain, labelled = render(), render("--overlay", "labels,tick")
    environment = {**os.environ, "ORRERY_FONT": str(tmp_path / "gone.ttf")}
    fontless = render("--overlay", "labels,tick", env=environment)
    assert labelled.stdout != plain.stdout == fontless.stdout and not labelled.stderr
    assert fontless.stderr.count(b"gone.ttf") == 1 and b"fonts-dejavu-core" in fontless.stderr


def test_a_golden_image_has_its_trails(tmp_path):
    image = {"name": "shot", "tick": 40, "eye": [0, -9, 2], "target": [0, 0, 2], "overlay": "trails"}
    scene = write_scene(tmp_path, {**SCENE, "test": {"ticks": 45, "images": [image]}}, "x.json")
    orrery("test", scene, "--update")
    golden = decode((tmp_path / "x.baseline" / "shot.png").read_bytes())
    view = ["render", scene, "--tick", 40, "--eye", "0,-9,2", "--target", "0,0,2", "-o", "-"]
    assert (golden == decode(orrery(*view, "--overlay", "trails", text=False).stdout)).all()
    assert (golden != decode(orrery(*view, text=False).stdout)).any()
