"""Actuators, tendons, motors and the commands that drive and change them, against formulas."""

import json
import sqlite3
from math import cos, exp, sin, sqrt

import pytest
from pytest import approx
from support.harness import MAIN, by_name, orrery, write_scene
from support.playground import ball
from support.robots import G, State, carts, control, hinge, link, robot, run, scene_of


def driven(mass=2, joint=None, **actuator):
    return carts(mass, joint=joint, actuators=[{"name": "a", "joint": "x0", **actuator}])


def pair():
    return carts(1, 1, actuators=[{"name": "b", "joint": "x1"}, {"name": "a", "joint": "x0"}])


@pytest.mark.parametrize(
    "actuator, value, force",
    [
        ({}, 3, 3),
        ({"gear": 5}, 3, 15),
        ({"gear": 5, "control_range": [-1, 1]}, 3, 5),
        ({"gear": 5, "force_range": [-2, 0.5]}, -3, -10),
        ({"gain": 4, "bias": 1}, 3, 13),
    ],
)
def test_a_steady_force_accelerates_a_cart(tmp_path, actuator, value, force):
    state = run(tmp_path, scene_of(driven(**actuator), control([value])), 200)
    assert state.joints["r/x0"]["velocity"] == approx(force / 2 * 0.2, rel=1e-4)
    assert state.actuators["r/a"]["control"] == value
    assert state.actuators["r/a"]["force"] == approx(force / actuator.get("gear", 1), rel=1e-4)


@pytest.mark.parametrize("integrator", ["conserving", "euler", "implicitfast"])
def test_a_position_servo_is_a_damped_spring(tmp_path, integrator):
    cart = {**driven(type="position", kp=50, kv=4), "integrator": integrator}
    state = run(tmp_path, scene_of(cart, control([1])), 500)
    decay, frequency = 1, sqrt(50 / 2 - 1)
    expected = 1 - exp(-decay * 0.5) * (cos(frequency * 0.5) + decay / frequency * sin(frequency * 0.5))
    assert state.joints["r/x0"]["position"] == approx(expected, abs=0.005)


def test_a_velocity_servo_nears_its_speed(tmp_path):
    state = run(tmp_path, scene_of(driven(type="velocity", kv=10), control([3])), 200)
    assert state.joints["r/x0"]["velocity"] == approx(3 * (1 - exp(-1)), rel=0.005)


@pytest.mark.parametrize(
    "keys, activation",
    [
        ({"time_constant": 0.1}, 3 * (1 - exp(-2))),
        ({"time_constant": 0.1, "dynamics": "filter"}, 3 * (1 - 0.99**200)),
        ({"dynamics": "integrator"}, 0.6),
        ({"dynamics": "integrator", "activation_range": [0, 0.25]}, 0.25),
    ],
)
def test_an_activation_follows_its_control(tmp_path, keys, activation):
    state = run(tmp_path, scene_of(driven(**keys), control([3])), 200)
    assert state.actuators["r/a"]["activation"] == approx(activation, rel=1e-4)


def test_a_tendon_shares_its_pull_by_its_factors(tmp_path):
    tendon = {"name": "t", "path": [{"joint": "x0", "factor": 2}, {"joint": "x1", "factor": -1}]}
    cart = carts(1, 4, tendons=[tendon], actuators=[{"tendon": "t"}])
    state = run(tmp_path, scene_of(cart, control({"r/t": 10})), 100)
    assert [state.joints[f"r/x{i}"]["velocity"] for i in range(2)] == approx([2, -0.25], rel=1e-4)
    assert state.tendons["r/t"]["velocity"] == approx(4.25, rel=1e-4)


def test_controls_go_in_order_of_definition_and_hold(tmp_path):
    scene = scene_of(pair(), control([1, 2, 3, 4]), control({"s/a": -4}, tick=100))
    scene["robots"].append({**pair(), "name": "s"})
    state = run(tmp_path, scene, 200)
    speeds = {name: joint["velocity"] for name, joint in state.joints.items()}
    assert speeds == approx({"r/x1": 0.2, "r/x0": 0.4, "s/x1": 0.6, "s/x0": 0}, abs=1e-5)


@pytest.mark.parametrize(
    "command, cause",
    [
        (control([1]), "expected 2"),
        (control([1, "2"]), "number"),
        (control([1, 1e300]), "values"),
        (control({"r/aa": 1}), "r/a"),
        (control(3), "list"),
        ({"op": "set_actuator", "actuator": "r/a", "kp": 5}, "no servo"),
        ({"op": "set_actuator", "actuator": "r/a", "time_constant": 0.1}, "no filter"),
        ({"op": "set_actuator", "actuator": "r/a"}, "something to change"),
        ({"op": "set_joint", "joint": "r/x0", "damping": -1}, "damping"),
        ({"op": "set_joint", "joint": "r/x0", "limits": [1, 0]}, "limit"),
        ({"op": "set_robot", "robot": "r", "positions": [1]}, "has 2"),
        ({"op": "set_tendon", "tendon": "r/t", "damping": 1}, "tendon"),
        ({"op": "preset", "name": "home"}, "preset"),
    ],
)
def test_a_bad_command_names_its_cause_and_changes_nothing(idle_pair, command, cause):
    reply = idle_pair.post(f"{MAIN}/commands", {"commands": [control([5, 5]), command]}, status=400)
    assert cause in reply["detail"]
    assert [each["control"] for each in idle_pair.get(f"{MAIN}/state")["actuators"]] == [0, 0]


@pytest.fixture(scope="module")
def idle_pair(serve_for_module, tmp_path_factory):
    return serve_for_module(write_scene(tmp_path_factory.mktemp("pair"), scene_of(pair())), "--paused")


def test_a_recording_holds_one_short_array_a_step(tmp_path, serve):
    recording = tmp_path / "run.orrery"
    server = serve(write_scene(tmp_path, scene_of(pair())), "--paused", "--record", recording)
    for step in range(1, 6):
        server.post(f"{MAIN}/step", {"commands": [control([step / 3, -0.5])]})
    assert server.stop() == 0
    orrery("verify", recording)
    with sqlite3.connect(recording) as database:
        stored = [row[0] for row in database.execute("SELECT json FROM command ORDER BY tick")]
    assert len(stored) == 5 and json.loads(stored[0]) == [control([0.33333334, -0.5])]


def test_a_motor_adds_its_position_velocity_and_effort_terms(tmp_path):
    motor = {"op": "motor", "joint": "r/x0", "position": 1, "velocity": 2, "effort": 30, "kp": 400, "kd": 60}
    state = run(tmp_path, scene_of(carts(2), motor), 2000)
    assert state.joints["r/x0"]["position"] == approx(1 + (60 * 2 + 30) / 400, rel=1e-4)


def test_feed_forward_effort_carries_a_weight_without_error(tmp_path):
    arm = robot(link("arm", "base", hinge("pivot"), 3, center_of_mass=[0.5, 0, 0]))
    motor = {"op": "motor", "joint": "r/pivot", "position": 0, "effort": -3 * G * 0.5, "kp": 20, "kd": 5}
    assert run(tmp_path, scene_of(arm, motor), 500).joints["r/pivot"]["position"] == approx(0, abs=1e-5)


@pytest.mark.parametrize(
    "change, field, expected",
    [
        ({"damping": 10}, "velocity", 0.4 * (1 - exp(-2.5))),
        ({"friction": 1}, "velocity", 0.75),
        ({"armature": 6}, "velocity", 0.25),
        ({"stiffness": 8}, "position", 0.5 * (1 - cos(1))),
        ({"limits": [-1, 0.1]}, "position", 0.1),
    ],
)
def test_a_joint_is_changed_by_a_command(tmp_path, change, field, expected):
    scene = scene_of(driven(), control([4]), {"op": "set_joint", "joint": "r/x0", **change})
    assert run(tmp_path, scene, 500).joints["r/x0"][field] == approx(expected, rel=0.005)


def test_gains_and_tendons_are_changed_by_commands(tmp_path):
    tendons = [{"name": "t", "path": [{"joint": "x0"}], "stiffness": 1}]
    cart = {**driven(type="position", kp=1, kv=1), "tendons": tendons}
    gains = {"op": "set_actuator", "actuator": "r/a", "kp": 300, "kv": 60}
    spring = {"op": "set_tendon", "tendon": "r/t", "stiffness": 100}
    state = run(tmp_path, scene_of(cart, control([1]), gains, spring), 2000)
    assert state.joints["r/x0"]["position"] == approx(0.75, rel=1e-4)


CHANGES = [
    control([0.5]),
    {"op": "set_actuator", "actuator": "r/a", "kp": 80, "force_range": [-30, 30]},
    {"op": "set_joint", "joint": "r/x0", "damping": 3, "armature": 1, "limits": [-2, 2]},
    {"op": "set_tendon", "tendon": "r/t", "stiffness": 7},
]


def changeable():
    tendons = [{"name": "t", "path": [{"joint": "x0"}]}]
    return scene_of({**driven(type="position", kp=10, time_constant=0.05), "tendons": tendons})


def test_changes_survive_a_fork_and_an_exported_scene(tmp_path, serve):
    server = serve(write_scene(tmp_path, changeable()), "--paused")
    server.post(f"{MAIN}/step", {"ticks": 40, "commands": CHANGES})
    exported = server.get(f"{MAIN}/scene")
    end = server.post(f"{MAIN}/step", {"ticks": 200, "observe": ["joints"]})
    server.post(f"{MAIN}/fork", {"name": "other", "tick": 20})
    assert server.post("/api/worlds/other/step", {"ticks": 220})["hash"] == end["hash"]
    position = State(end).joints["r/x0"]["position"]
    assert run(tmp_path, exported, 200).joints["r/x0"]["position"] == approx(position, rel=1e-5)


def test_changes_can_be_undone(tmp_path, serve):
    server = serve(write_scene(tmp_path, changeable()), "--paused")
    before = server.get(f"{MAIN}/scene")
    undo = server.post(f"{MAIN}/commands", {"commands": CHANGES, "undoable": True})["undo"]
    assert by_name(server.get(f"{MAIN}/joints")["joints"])["r/x0"]["armature"] == 1
    server.post(f"{MAIN}/commands", {"commands": undo})
    assert server.get(f"{MAIN}/scene") == before


def test_a_rule_drives_an_actuator(tmp_path):
    rules = ["every tick: control r/a 20 * (1 - r/x0.position) - 12 * r/x0.velocity"]
    state = run(tmp_path, scene_of(driven(), rules=rules), 4000)
    assert state.joints["r/x0"]["position"] == approx(1, abs=1e-3)


def test_a_spawned_robot_adds_controls_and_a_removed_one_takes_them(tmp_path):
    spawn = {"op": "spawn", "robot": {**driven(), "name": "s"}, "tick": 1}
    remove = {"op": "remove", "robot": "r", "tick": 2}
    scene = scene_of(pair(), spawn, control([1, 2, 3], tick=1), remove, control([4], tick=3))
    assert [each["control"] for each in run(tmp_path, scene, 2).actuators.values()] == [1, 2, 3]
    assert {name: each["control"] for name, each in run(tmp_path, scene, 4).actuators.items()} == {"s/a": 4}


@pytest.mark.parametrize("removal", [{"op": "remove", "body": "b"}, {"op": "remove_joint", "joint": "j"}])
def test_a_preset_removes_as_its_own_commands_would(tmp_path, removal):
    commands = [{"op": "force", "body": "b", "force": [1, 0, 0], "ticks": 9}, removal]
    scene = {
        "bodies": [ball("b", [0, 0, 1], mass=1)],
        "joints": [{"name": "j", "type": "hinge", "b": "b"}],
        "presets": {"p": commands},
    }
    state = run(tmp_path, {**scene, "commands": [{"op": "preset", "name": "p"}]}, 3)
    assert state.joints == {}
    assert state.document == run(tmp_path, {**scene, "commands": commands}, 3).document


def test_a_preset_may_come_between_a_look_and_the_material_that_it_names(serve, tmp_path):
    paint = {"op": "set", "body": "b", "material": "m"}
    scene = {"bodies": [ball("b", [0, 0, 1])], "presets": {"p": [paint]}}
    server = serve(write_scene(tmp_path, scene), "--paused")
    stages = [{"op": "set_stage", "materials": {name: {}}} for name in ("other", "m")]
    server.post(f"{MAIN}/step", {"commands": [stages[0], {"op": "preset", "name": "p"}, stages[1]]})
    assert server.get(f"{MAIN}/bodies/b")["material"] == "m"


def test_rules_cannot_replace_themselves_through_a_preset(tmp_path):
    scene = {"presets": {"p": [{"op": "set_rules", "rules": "var x"}]}}
    refusal = orrery("check", write_scene(tmp_path, scene), status=2).stderr
    assert 'a preset cannot hold a "set_rules" command' in refusal


def test_a_variable_may_be_named_like_a_command(tmp_path):
    rules = ["var control = 1", "var preset", "every tick: control += 1; preset = control * 2"]
    assert run(tmp_path, {"rules": rules}, 2).document["variables"] == {"control": 3, "preset": 6}
