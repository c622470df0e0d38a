"""Everything that reads a recording reads a capture, and what needs simulation says that it cannot."""

import pytest
from support.captures import HEADER, falling_ball, import_table
from support.harness import MAIN, by_name, orrery
from support.inspector import World, say
from support.recordings import record, sliding_scene


@pytest.fixture
def capture(tmp_path):
    return import_table(tmp_path, falling_ball(), "--engine", "Toy 1.0")


def test_a_capture_is_served(serve, capture):
    server = serve(capture)
    status = server.get(MAIN)
    assert [status[key] for key in ("tick", "recorded", "captured", "exact")] == [60, True, True, False]
    [run] = server.get(f"{MAIN}/runs")["runs"]
    assert (run["engine"], run["captured"], run["finished"]) == ("capture:Toy 1.0", True, True)

    state = server.get(f"{MAIN}/state?tick=30")
    assert state["exact"] is False
    assert by_name(state["bodies"])["ball"]["position"][2] == pytest.approx(2 - 4.905 / 4)
    [hit] = server.post(f"{MAIN}/raycast", {"rays": [{"from": [0, 3, 9], "to": [0, 3, 0]}], "tick": 30})[
        "hits"
    ]
    assert (hit["body"], hit["point"][2]) == ("ball", pytest.approx(2.5 - 4.905 / 4, abs=1e-4))
    for tick, touching in (30, ["crate"]), (60, ["crate", "ball"]):
        assert [each["b"] for each in server.get(f"{MAIN}/contacts?tick={tick}")["contacts"]] == touching
    assert server.request("GET", f"{MAIN}/frame.png?width=32&height=32").headers["Orrery-Exact"] == "false"


def test_a_tick_with_no_rows_is_read_as_the_nearest_that_has_some(serve, tmp_path):
    server = serve(import_table(tmp_path, f"{HEADER}\n5,ball,0,0,1\n10,ball,0,0,2\n"))
    assert [server.get(f"{MAIN}/state?tick={tick}")["tick"] for tick in (0, 5, 9, 10)] == [5, 5, 5, 10]


def test_frames_and_video_are_those_of_the_run_itself(tmp_path):
    recording = record(tmp_path, sliding_scene(), 12)
    capture = import_table(tmp_path, orrery("export", recording).stdout, scene=sliding_scene())
    for path in recording, capture:
        size = ["--width", 96, "--height", 64]
        orrery("render", path, "--tick", 9, "--overlay", "trails,velocities", *size, "-o", f"{path}.png")
        orrery("render", path, "--ticks", "0:12", *size, "-o", f"{path}.y4m")
    for extension in "png", "y4m":
        pictures = [(tmp_path / f"{name}.orrery.{extension}").read_bytes() for name in ("run", "capture")]
        assert pictures[0] == pictures[1]


def test_what_needs_simulation_says_that_it_cannot(serve, capture, tmp_path):
    commands = [
        (3, "verify"),
        (2, "run"),
        (2, "sweep", "--seeds", "1:2"),
        (2, "minimize", "--when", "ball.z < 1", "-o", tmp_path / "small.json"),
        (2, "serve", "--continue", "--port", 0),
    ]
    for status, command, *flags in commands:
        result = orrery(command, capture, *flags, status=status)
        assert "capture from Toy 1.0" in result.stdout + result.stderr, command
    server = serve(capture)
    requests = [
        ("fork", {"tick": 5}),
        ("fork", {"tick": 0, "seed": 2}),
        ("reset", {}),
        ("step", {}),
        ("resume", {}),
    ]
    for route, body in requests:
        assert "capture" in server.post(f"{MAIN}/{route}", body, status=409)["detail"], route


def test_the_inspector_reads_a_capture_and_offers_no_fork(browser, serve, capture):
    World(serve(capture)).show(browser, tick=60)
    browser.wait_for_text("#state", "Captured")
    assert not any(browser.find(part).is_displayed() for part in ["#fork", "#reset"])
    assert say(browser, "ball touches ground") == "true"
    browser.click("#back")
    browser.wait_for_tick(59)
