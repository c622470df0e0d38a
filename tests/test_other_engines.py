"""What another engine's recording still gives: rays, contacts and forks. Most tests use 0.2.0's file."""

import math
import shutil

import pytest
from support.harness import MAIN, PROJECT, by_name, orrery, orrery_json, write_scene
from support.inspector import World, say
from support.recordings import pretend_another_engine_made, record, sql
from support.scene_parts import GROUND, ball, box

FORK = "/api/worlds/fork"
KICK = {"op": "impulse", "body": "puck", "impulse": [0, 2, 0]}


@pytest.fixture
def released(tmp_path):
    """A puck slides along X at 1 m/s from tick 10, and enters a gate at tick 35, which a rule counts."""
    return shutil.copy(PROJECT / "tests" / "compatibility" / "v1-r5" / "served.orrery", tmp_path)


def fork(server, tick, name="fork", parent=MAIN, **keys):
    return server.post(f"{parent}/fork", {"name": name, "tick": tick, **keys})


def test_rays_meet_the_stored_poses(serve, released):
    server = serve(released)
    rays = [
        {"from": [5, 0, 0.5], "to": [-5, 0, 0.5]},
        {"from": [3.25, -1 + 0.25 * math.tan(0.5), 2], "to": [3.25, -1 + 0.25 * math.tan(0.5), -1]},
        {"from": [9, 9, 2], "to": [9, 9, 1]},
    ]
    for tick in 70, 10, 40:
        reply = server.post(f"{MAIN}/raycast", {"rays": rays, "run": 1, "tick": tick})
        puck, link, miss = reply["hits"]
        assert (reply["exact"], reply["tick"], miss) == (False, tick, None)
        assert (puck["body"], link["body"]) == ("puck", "arm/tip")
        assert puck["point"][0] == pytest.approx((tick - 10) / 60 + 0.5, abs=1e-3)
        assert link["point"][2] == pytest.approx(1.05, abs=1e-5)


def test_contacts_are_found_from_the_stored_poses(serve, released):
    reply = serve(released).get(f"{MAIN}/contacts?run=1&tick=40")
    contacts = {contact["b"]: contact for contact in reply["contacts"]}
    assert reply["exact"] is False and set(contacts) == {"puck", "ball_0", "ball_1"}
    for contact in contacts.values():
        assert (contact["a"], contact["impulse"]) == ("ground", 0)
        assert contact["normal"] == pytest.approx([0, 0, 1], abs=1e-5)
        assert [contact["point"][2], contact["distance"]] == pytest.approx([0, 0], abs=1e-3)
    assert contacts["ball_0"]["point"][:2] == pytest.approx([2.5, 3], abs=1e-4)
    rows = orrery_json("sql", released, "select distinct b from contact_state where tick = 40", "--run", 2)
    assert {row["b"] for row in rows} == {"puck", "ball_1"}


def test_contacts_follow_the_filters_that_the_simulation_had(tmp_path, serve):
    bodies = [
        ball("free", [0, 0, 0]),
        ball("neighbour", [0.9995, 0, 0]),
        ball("joined", [0, 5, 0]),
        ball("partner", [0.5, 5, 0]),
        ball("ghost", [0, 0, 0.5], collides_with=[]),
        ball("trigger", [0, 0, -0.5], sensor=True),
    ]
    joints = [{"type": "fixed", "a": "joined", "b": "partner"}]
    path = record(tmp_path, {"gravity": [0, 0, 0], "bodies": bodies, "joints": joints}, 0)
    pretend_another_engine_made(path)
    [contact] = serve(path).get(f"{MAIN}/contacts")["contacts"]
    assert (contact["a"], contact["b"], contact["normal"]) == ("free", "neighbour", [1, 0, 0])
    assert contact["distance"] == pytest.approx(-0.0005, abs=1e-6)


@pytest.mark.parametrize("tick", [0, 5, 25, 40, 60, 65])
def test_a_fork_goes_on_from_the_stored_state(serve, released, tick):
    server = serve(released)
    stored = server.get(f"{MAIN}/state?run=1&tick={tick}")
    status = fork(server, tick, run=1, replay=True)
    assert (status["tick"], status["exact"], status["recorded"]) == (tick, False, False)
    start = by_name(server.get(f"{FORK}/state")["bodies"])
    for body in stored["bodies"]:
        for key in "position", "rotation", "velocity", "angular_velocity":
            assert start[body["name"]][key] == pytest.approx(body[key], abs=1e-5), (body["name"], key)

    assert server.post(f"{FORK}/step", {"ticks": 70 - tick})["exact"] is False
    end, wanted = server.get(f"{FORK}/state"), server.get(f"{MAIN}/state?run=1&tick=70")
    assert end["variables"] == {"entries": 1}
    assert list(by_name(end["bodies"])) == list(by_name(wanted["bodies"]))
    for body, old in zip(end["bodies"], wanted["bodies"]):
        assert body["position"] == pytest.approx(old["position"], abs=2e-3), body["name"]
        assert body["rotation"] == pytest.approx(old["rotation"], abs=2e-3), body["name"]
    events = server.get(f"{FORK}/events?from=0&to=70")["events"]
    assert [event["type"] for event in events if event["b"] == "puck"] == ["touch", "enter"]


def test_the_inspector_asks_about_a_tick_and_forks_from_it(browser, serve, released):
    server = serve(released)
    World(server).show(browser, "?run=1&tick=40", tick=40)
    assert say(browser, "puck touches ground") == "true"
    browser.click("#fork")
    browser.wait_for_text("#state", "Paused")
    status = World(server, "main-fork").get()
    assert (status["tick"], status["exact"]) == (40, False)


def test_such_a_fork_seeks_and_verifies_by_itself(serve, released, tmp_path):
    path = tmp_path / "forked.orrery"
    server = serve(released, "--record", path)
    states = {}
    run = fork(server, 40, run=1)["run"]
    for tick in range(40, 130, 10):
        states[tick] = server.get(f"{FORK}/state")
        server.post(f"{FORK}/step", {"ticks": 10, "commands": [KICK]})
    for name, tick in ("same", 40), ("later", 90):
        assert fork(server, tick, name, FORK, replay=True)["hash"] == states[tick]["hash"]
        assert server.post(f"/api/worlds/{name}/step", {"ticks": 120 - tick})["hash"] == states[120]["hash"]
    assert fork(server, 30, "earlier", FORK)["exact"] is False
    server.post("/api/worlds/earlier/step", {"ticks": 20})
    server.stop()

    server = serve(path)
    for tick in 120, 40, 70, 50:
        assert server.get(f"{MAIN}/state?run={run}&tick={tick}") == states[tick]
    assert server.get(f"{MAIN}/state?run={run}&tick=39")["bodies"] == (
        server.get(f"{MAIN}/state?run=1&tick=39")["bodies"]
    )
    assert any(each["impulse"] > 0 for each in server.get(f"{MAIN}/contacts?run={run}&tick=50")["contacts"])
    for each in range(run, run + 4):
        assert "poses of another engine" in orrery("verify", path, "--run", each).stdout
    orrery("verify", path, status=3)
    sql(path, "delete from command where run = ? and tick = 70", run)
    assert "tick 71 differs" in orrery("verify", path, "--run", run, status=1).stdout


@pytest.mark.parametrize("checkpoints", [0, 60])
def test_a_fork_remembers_timers_inputs_and_held_forces(serve, tmp_path, checkpoints):
    capsule = {"type": "capsule", "radius": 0.35, "height": 1.1}
    scene = {
        "bodies": [
            GROUND,
            {"name": "player", "shape": capsule, "mass": 70, "position": [0, 0, 0.9]},
            box("sled", [0, 5, 0.5], friction=0),
        ],
        "characters": [{"body": "player", "speed": 4}],
        "variables": {"rung": 0},
        "rules": "when timer fuse: rung += 1",
    }
    commands = [
        {"op": "input", "player": "player", "axes": {"x": 1}},
        {"op": "force", "body": "sled", "force": [1, 0, 0], "ticks": 100},
        {"op": "timer", "name": "fuse", "seconds": 1.5},
    ]
    path = tmp_path / "run.orrery"
    server = serve(write_scene(tmp_path, scene), "--paused", "--record", path, "--checkpoints", checkpoints)
    server.post(f"{MAIN}/step", {"ticks": 120, "commands": commands})
    wanted = server.get(f"{MAIN}/state")
    server.stop()
    pretend_another_engine_made(path)

    server = serve(path)
    fork(server, 75)
    server.post(f"{FORK}/step", {"ticks": 45})
    end = server.get(f"{FORK}/state")
    assert end["variables"] == {"rung": 1} and wanted["bodies"][1]["position"][0] > 5
    for body, old in zip(end["bodies"], wanted["bodies"]):
        assert body["position"] == pytest.approx(old["position"], abs=2e-3), body["name"]


def test_with_no_poses_there_is_nothing_to_show(tmp_path):
    path = record(tmp_path, {"bodies": [ball("ball", [0, 0, 0])]}, 20, "--poses", 10)
    pretend_another_engine_made(path)
    sql(path, "delete from pose")
    assert "no pose is stored" in orrery("serve", path, "--port", 0, status=2).stderr
