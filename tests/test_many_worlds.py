"""What a server offers to a training loop: a step of many worlds, and no history."""

import pytest
from support.harness import MAIN, orrery, write_scene
from support.scene_parts import GROUND, box

SCENE = {"bodies": [GROUND, box("crate", [0, 0, 1])]}
NAMES = ["a", "b/2", "c"]


def kick(strength):
    return [{"op": "impulse", "body": "crate", "impulse": [strength, 0, 0]}]


def ticks(server):
    return [status["tick"] for status in server.get("/api/worlds")["worlds"]]


@pytest.fixture
def scene(tmp_path):
    return write_scene(tmp_path, SCENE)


@pytest.fixture
def server(serve, scene):
    started = serve(scene, "--paused")
    for name in NAMES:
        started.post(f"{MAIN}/fork", {"name": name})
    return started


def test_each_world_gets_the_reply_that_its_own_step_would(server):
    shared = {"ticks": 30, "observe": ["bodies", "events"], "commands": kick(1)}
    own = [{}, {"commands": kick(2)}, {"ticks": 5, "observe": []}]
    replies = server.post(
        "/api/step", {**shared, "worlds": ["a", {"name": "b/2", **own[1]}, {"name": "c", **own[2]}]}
    )
    for reply, keys in zip(replies["worlds"], own, strict=True):
        server.post(f"{MAIN}/reset")
        assert {**reply, "run": 0} == {**server.post(f"{MAIN}/step", {**shared, **keys}), "run": 0}


def test_a_world_that_refuses_does_not_hold_up_the_others(server):
    worlds = [
        "a",
        {"name": "b/2", "expect_tick": 7},
        {"name": "c", "commands": [{"op": "remove", "body": "x"}]},
    ]
    first, second, third = server.post("/api/step", {"worlds": worlds})["worlds"]
    assert (first["tick"], second["status"], third["status"]) == (1, 409, 400) and "tick 7" in second["error"]
    assert ticks(server) == [0, 1, 0, 0]


@pytest.mark.parametrize(
    "body, status, words",
    [
        ({"worlds": ["a", "z"]}, 404, '"z"'),
        ({"worlds": ["a", "a"]}, 400, "twice"),
        ({"worlds": ["a", 3]}, 400, "name"),
        ({"worlds": ["a", {"name": "c", "tiks": 1}]}, 400, "tiks"),
        ({"worlds": ["a"], "ticks": -1}, 400, "ticks"),
        ({"worlds": "a"}, 400, "list"),
    ],
)
def test_a_malformed_request_steps_nothing(server, body, status, words):
    assert words in server.post("/api/step", body, status=status)["detail"]
    assert ticks(server) == [0, 0, 0, 0]


def test_without_history_the_hashes_are_the_same_and_the_past_is_refused(serve, scene, server):
    forgetful = serve(scene, "--paused", "--no-history")
    for route, body in [
        ("step", {"ticks": 9}),
        ("reset", {}),
        ("step", {"ticks": 700, "commands": kick(1)}),
        ("fork", {"name": "now"}),
        ("fork", {"name": "seeded", "seed": 3}),
    ]:
        assert forgetful.post(f"{MAIN}/{route}", body)["hash"] == server.post(f"{MAIN}/{route}", body)["hash"]
    step = ["/api/worlds/now/step", {"ticks": 20, "commands": kick(2)}]
    assert forgetful.post(*step)["hash"] == server.post(*step)["hash"]

    for route in [
        "state?tick=1",
        "hashes",
        "events",
        "commands",
        "marks",
        "series?body=crate",
        "recording",
        "frame.png?tick=1",
        "state?run=1",
    ]:
        assert "no history" in forgetful.get(f"{MAIN}/{route}", status=409)["detail"], route
    assert "no history" in forgetful.post(f"{MAIN}/fork", {"tick": 5}, status=409)["detail"]
    assert "no history" in forgetful.post("/api/worlds", {"run": 1}, status=409)["detail"]
    for path in [
        "/",
        "/recordings",
        "/worlds/main",
        "/worlds/main?panel=events",
        "/worlds/main?panel=rules",
        f"{MAIN}/contacts",
        f"{MAIN}/frame.png?width=32",
        "/api/runs",
    ]:
        forgetful.request("GET", path, status=200)


def test_no_history_and_a_recording_exclude_each_other(scene, tmp_path):
    result = orrery("serve", scene, "--port", 0, "--no-history", "--record", tmp_path / "x.orrery", status=2)
    assert "--no-history" in result.stderr and not (tmp_path / "x.orrery").exists()
