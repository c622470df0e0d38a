"""The commands that change a world, sent over HTTP."""

import pytest
from support.harness import MAIN, by_name, write_scene

BOX = {"type": "box", "size": [1, 1, 1]}
FLOATING = {"gravity": [0, 0, 0], "bodies": [{"name": "crate", "shape": BOX, "mass": 2}]}


@pytest.fixture
def start(serve, tmp_path):
    return lambda scene: serve(write_scene(tmp_path, scene), "--paused")


def send(server, *commands, status=None):
    return server.post(f"{MAIN}/commands", {"commands": commands}, status=status)


def step(server, ticks, *commands):
    return by_name(
        server.post(f"{MAIN}/step", {"ticks": ticks, "commands": commands, "observe": ["bodies"]})["bodies"]
    )


def spawn(name, **keys):
    return {"op": "spawn", "body": {"name": name, "shape": BOX, "mass": 1, "position": [5, 0, 0], **keys}}


def test_a_batch_applies_wholly_or_not_at_all_and_uses_no_id(start):
    server = start(FLOATING)
    before = server.get(f"{MAIN}/state")
    push = {"op": "impulse", "body": "crate", "impulse": [1, 0, 0]}
    problem = send(server, spawn("new"), {"op": "remove", "body": "crate"}, push, status=400)
    assert 'commands[2] (impulse): no body is named "crate"' in problem["detail"]
    assert server.get(f"{MAIN}/state") == before
    assert step(server, 1, spawn("new"))["new"]["id"] == 2


def test_a_batch_sees_its_own_earlier_commands_and_ids_are_never_reused(start):
    server = start(FLOATING)
    push = {"op": "impulse", "body": "crate", "impulse": [0, 3, 0]}
    crate = step(server, 1, {"op": "remove", "body": "crate"}, spawn("crate"), push)["crate"]
    assert (crate["id"], crate["velocity"]) == (2, [0, 3, 0])


def test_forces_add_up_and_are_held_for_their_ticks(start):
    force = {"op": "force", "body": "crate", "force": [2, 0, 0]}
    crate = step(start(FLOATING), 90, {**force, "ticks": 60}, {**force, "ticks": 30})["crate"]
    assert crate["velocity"] == pytest.approx([(2 * 1 + 2 * 0.5) / 2, 0, 0], abs=1e-4)


def test_an_impulse_off_centre_spins_the_body(start):
    crate = step(
        start(FLOATING), 1, {"op": "impulse", "body": "crate", "impulse": [1, 0, 0], "at": [0, 0.5, 0]}
    )
    inertia = 2 * (1 + 1) / 12
    assert crate["crate"]["angular_velocity"] == pytest.approx([0, 0, -0.5 / inertia], abs=1e-4)


def test_set_changes_only_the_keys_that_it_is_given(start):
    body = {"name": "crate", "shape": BOX, "density": 3, "friction": 0.9, "color": "#ff0000", "tags": ["a"]}
    server = start({"surfaces": {"ice": {"friction": 0.01}}, "bodies": [body]})

    def after(**keys):
        send(server, {"op": "set", "body": "crate", **keys})
        return server.get(f"{MAIN}/bodies/crate")

    crate = after(shape={"type": "box", "size": [2, 2, 2]}, position=[1, 2, 3])
    assert (crate["mass"], crate["friction"], crate["position"]) == (24, 0.9, [1, 2, 3])
    assert (crate["color"], crate["tags"]) == ("#ff0000", ["a"])
    assert after(surface="ice")["friction"] == 0.01
    assert after(mass=0)["motion"] == "static"
    assert after(mass=7)["motion"] == "dynamic"
    assert after(motion="kinematic")["mass"] == 0
    assert after(motion="dynamic")["mass"] == 7


def test_removing_a_body_removes_its_joints_and_forces(start):
    server = start({**FLOATING, "joints": [{"name": "pin", "type": "ball", "b": "crate"}]})
    step(server, 1, {"op": "force", "body": "crate", "force": [1, 0, 0], "ticks": 100})
    step(server, 2, {"op": "remove", "body": "crate"})
    assert server.get(f"{MAIN}/state")["joints"] == []
    assert "pin" in send(server, {"op": "remove_joint", "joint": "pin"}, status=400)["detail"]


def test_a_scene_command_that_is_invalid_when_its_time_comes_is_a_refused_event(start):
    remove = {"op": "remove", "body": "crate"}
    server = start({**FLOATING, "commands": [{"tick": 4, **remove}, {"tick": 2, **remove}]})
    step(server, 6)
    events = server.get(f"{MAIN}/events?from=0&to=6")["events"]
    assert [(event["tick"], event["type"], event["a"]) for event in events] == [(5, "refused", "remove")]
    assert len(server.get(f"{MAIN}/state?tick=2")["bodies"]) == 1
    assert len(server.get(f"{MAIN}/state?tick=3")["bodies"]) == 0


@pytest.mark.parametrize(
    "command, cause",
    [
        ({"op": "impulse", "body": "crat", "impulse": [1, 0, 0]}, 'did you mean "crate"'),
        ({"op": "impulse", "body": "wall", "impulse": [1, 0, 0]}, "is static"),
        ({"op": "set", "body": "crate", "name": "other"}, 'unknown key "name"'),
        ({"op": "set", "body": "crate", "shape": {"type": "plane"}}, "cannot be dynamic"),
        ({"op": "set", "body": "crate", "material": "gold"}, "gold"),
        ({"op": "motor", "joint": "pin", "velocity": 1}, "no position to drive"),
        ({"op": "motor", "joint": "pin", "velocity": 1, "off": True}, "or else"),
        ({"op": "gravity", "gravity": [0, 0, 0], "tick": 5}, "only a scene's commands take a tick"),
        ({"op": "input", "axes": ["left"]}, "expected numbers"),
        (spawn("crate"), "already"),
    ],
)
def test_a_bad_command_names_its_cause_and_changes_nothing(start, command, cause):
    wall = {"name": "wall", "shape": BOX, "position": [0, 5, 0]}
    server = start(
        {"bodies": [*FLOATING["bodies"], wall], "joints": [{"name": "pin", "type": "ball", "b": "crate"}]}
    )
    before = server.get(f"{MAIN}/state")
    assert cause in send(server, command, status=400)["detail"]
    assert server.get(f"{MAIN}/state") == before


def test_a_made_up_name_passes_over_those_in_use(start):
    """As in a saved scene, which keeps its names but numbers its bodies anew."""
    bodies = [{"name": "body_3", "shape": BOX, "mass": 1}, {"name": "body_4", "shape": BOX}]
    server = start({"bodies": bodies, "joints": [{"name": "joint_2", "type": "ball", "b": "body_3"}]})
    add_joint = {"op": "add_joint", "joint": {"type": "ball", "b": "body_3"}}
    send(server, {"op": "spawn", "body": {"shape": BOX}}, add_joint)
    state = server.get(f"{MAIN}/state")
    assert [(body["name"], body["id"]) for body in state["bodies"]][2:] == [("body_5", 3)]
    assert list(by_name(state["joints"])) == ["joint_2", "joint_3"]


def test_a_body_leaves_before_its_namesake_arrives(start):
    ground = {"name": "ground", "shape": {"type": "plane"}}
    crate = spawn("crate", position=[0, 0, 0.5])
    server = start({"bodies": [ground, {"name": "zone", "shape": BOX, "sensor": True}, crate["body"]]})
    step(server, 5)
    again = [{"op": "remove", "body": "crate"}, crate]
    events = server.post(f"{MAIN}/step", {"commands": again, "observe": ["events"]})["events"]
    assert [event["type"] for event in events] == ["part", "exit", "touch", "enter"]


def test_null_takes_a_look_away_and_wakes_nothing(start):
    crate = {"name": "crate", "shape": BOX, "mass": 1, "position": [0, 0, 0.5], "color": "#ff0000"}
    server = start(
        {"bodies": [{"shape": {"type": "plane"}}, crate, {"name": "sign", "visual": {"shape": BOX}}]}
    )
    step(server, 90)
    server.post(f"{MAIN}/fork", {"name": "untouched"})
    step(server, 1, {"op": "set", "body": "crate", "color": None})
    server.post(f"{MAIN}/fork", {"name": "replayed", "tick": 0, "replay": True})
    server.post("/api/worlds/replayed/step", {"ticks": 91})
    untouched = server.post("/api/worlds/untouched/step")
    for world in [MAIN, "/api/worlds/replayed"]:
        details = server.get(f"{world}/bodies/crate")
        assert "color" not in details and details["sleeping"] and details["hash"] == untouched["hash"]
    assert "no shape" in send(server, {"op": "set", "body": "sign", "visual": None}, status=400)["detail"]


@pytest.mark.parametrize("kind", ["ball", "distance"])
def test_a_joint_across_the_whole_range_does_not_end_the_server(start, kind):
    server = start({"bodies": [{"name": "far", "shape": BOX, "mass": 1, "position": [9e8, 0, 0]}]})
    send(server, {"op": "add_joint", "joint": {"type": kind, "b": "far", "anchor": [-9e8, 0, 0]}})
    assert len(server.get(f"{MAIN}/state")["joints"]) == 1


def test_a_body_given_a_mass_reports_its_density(start):
    server = start({"bodies": [{"name": "slab", "shape": {"type": "box", "size": [1, 2, 4]}, "mass": 20}]})
    assert server.get(f"{MAIN}/bodies/slab")["density"] == 2.5
