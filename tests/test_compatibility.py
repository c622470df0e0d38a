"""Files that earlier releases wrote open whole, whatever this build's engine. See docs/compatibility.md."""

import io
import json
import shutil

import pytest
from PIL import Image
from support.harness import MAIN, PROJECT, by_name, orrery, orrery_json
from support.recordings import pretend_another_engine_made, sql

VERSIONS = sorted((PROJECT / "tests" / "compatibility").iterdir())


@pytest.fixture(params=VERSIONS, ids=lambda path: path.name)
def folder(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "copy")


@pytest.fixture(params=["as it is", "as another engine's"])
def recording(request, folder, tmp_path):
    """Away from its assets. The second kind can only be read from its poses."""
    path = shutil.move(folder / "served.orrery", tmp_path / "served.orrery")
    if request.param != "as it is":
        pretend_another_engine_made(path)
    return path


def holds(reply, stored):
    """Later releases may add fields."""
    if isinstance(stored, dict):
        return all(key in reply and holds(reply[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(reply) == len(stored) and all(map(holds, reply, stored))
    return reply == stored


def test_the_scene_passes_against_its_baseline(folder):
    checks = orrery_json("test", folder / "scene.json")["results"][0]["checks"]
    assert len(checks) >= 3
    assert {check["status"] for check in checks} == {"passed"}


def test_the_recording_gives_the_replies_that_it_gave_when_live(serve, folder, recording):
    server = serve(recording)
    for route, stored in json.loads((folder / "replies.json").read_text()).items():
        stored.pop("exact", None)
        assert holds(server.get(f"{MAIN}/{route}"), stored), route


def test_the_recording_has_its_textures(serve, recording):
    close_up = "eye=0,-1.2,0.5&target=0,0,0.5&width=32&height=32&shadows=0"
    png = serve(recording).request("GET", f"{MAIN}/frame.png?run=1&tick=0&{close_up}", status=200).body
    pixels = Image.open(io.BytesIO(png)).convert("RGB").getdata()
    for channel in range(3):
        assert any(pixel[channel] > sum(pixel) - pixel[channel] for pixel in pixels)


def is_from_this_engine(recording):
    return sql(recording, "select engine from run")[0][0] in orrery("--version").stdout


def test_the_recording_verifies_on_its_engine_and_is_not_judged_on_another(recording):
    orrery("verify", recording, status=0 if is_from_this_engine(recording) else 3)


def test_the_recordings_checkpoints_restore_on_its_engine(serve, folder):
    if not is_from_this_engine(folder / "served.orrery"):
        pytest.skip("another engine's checkpoints are never read")
    live = json.loads((folder / "replies.json").read_text())["state?run=1&tick=70"]
    server = serve(folder / "served.orrery")
    server.request("POST", f"{MAIN}/fork", {"name": "late", "run": 1, "tick": 61}, status=201)
    assert server.post("/api/worlds/late/step", {"ticks": 9})["hash"] == live["hash"]


def test_the_recordings_commands_run_anew(recording):
    late = by_name(orrery_json("run", recording, "--ticks", 50)["bodies"])["late"]
    assert late["velocity"][2] == pytest.approx(-9.81 * 30 / 60, abs=1e-3)


@pytest.mark.parametrize("folder", [path for path in VERSIONS if (path / "captured.orrery").exists()])
def test_the_capture_holds_what_it_was_given(serve, folder, tmp_path):
    server = serve(shutil.copy(folder / "captured.orrery", tmp_path))
    for tick in (0, 5, 10):
        state = server.get(f"{MAIN}/state?tick={tick}")
        assert by_name(state["bodies"])["ball"]["position"] == [tick / 4, 0, 2]
        assert state["variables"] == {"throttle": tick / 8}
    assert [event["tick"] for event in server.get(f"{MAIN}/events?from=0&to=10")["events"]] == [5]
