"""`orrery minimize` on long runs: held controls, many commands that matter, and the beginning."""

import json
import math

import pytest
from support.harness import orrery, orrery_json, write_scene
from support.scene_parts import GROUND, ball, box


def minimize(folder, scene, condition, ticks, *flags):
    """Returns the summary and the small scene, which must go wrong at the tick that the summary gives."""
    small = folder / "small.json"
    arguments = [write_scene(folder, scene), "--when", condition, "--ticks", ticks, "-o", small, "--force"]
    summary = orrery_json("minimize", *arguments, *flags)
    assert f"is true at tick {summary['ticks']}" in orrery("test", small, status=1).stdout
    return summary, json.loads(small.read_text())


def nudges(count):
    """Only all of them together bring the puck to a speed of `count`."""
    commands = [
        {"tick": tick, "op": "impulse", "body": "puck", "impulse": [1, 0, 0]} for tick in range(count)
    ]
    return {"gravity": [0, 0, 0], "bodies": [ball("puck", [0, 0, 0])], "commands": commands}


def test_where_every_command_matters_the_trials_do_not_grow_with_their_number(tmp_path):
    summary, _ = minimize(tmp_path, nudges(2000), "puck.speed > 1999.5", 2000, "--keep-start")
    assert (summary["commands"], summary["thorough"]) == (2000, False) and summary["trials"] < 1000


def test_a_thorough_search_finds_the_one_command_that_is_not_needed(tmp_path):
    scene = nudges(200)
    scene["commands"].insert(20, {"tick": 19, "op": "impulse", "body": "puck", "impulse": [0, 1e-3, 0]})
    summary, small = minimize(tmp_path, scene, "puck.speed > 199.5", 200, "--keep-start", "--thorough")
    assert small["commands"] == nudges(200)["commands"] and summary["thorough"]


def test_a_control_that_is_sent_every_tick_is_thinned(tmp_path):
    """A lift throws its load off unless it rises gently, so no long stretch of its targets can go."""
    targets = [{"tick": tick, "op": "motor", "joint": "lift", "position": tick / 600} for tick in range(600)]
    scene = {
        "bodies": [box("deck", [0, 0, 0]), box("load", [0, 0, 0.6], 0.2)],
        "joints": [{"name": "lift", "type": "slider", "a": None, "b": "deck"}],
        "commands": targets,
        "rules": ["var thrown", "when load.speed > 1: thrown = 1"],
    }
    condition = "load.z > 1.5 and thrown == 0"
    summary, _ = minimize(tmp_path, scene, condition, 600, "--keep-start")
    assert summary["commands"] < 100 and summary["trials"] < 600


def late_shove():
    """A crate is walked to the edge of a table, waits there, and is shoved off at tick 1500."""
    table = {"name": "table", "shape": {"type": "box", "size": [4, 4, 1]}, "position": [0, 0, 0.5]}
    walk = [{"tick": 100 * i, "op": "impulse", "body": "crate", "impulse": [1, 0, 0]} for i in range(14)]
    shove = {"tick": 1500, "op": "impulse", "body": "crate", "impulse": [3, 0, 0]}
    return {"bodies": [GROUND, table, box("crate", [0, 0, 1.1], 0.2)], "commands": [*walk, shove]}


def test_the_beginning_is_cut_but_not_the_command_that_does_the_harm(tmp_path):
    summary, small = minimize(tmp_path, late_shove(), "crate.z < 0.5", 1700)
    assert [command["impulse"] for command in small["commands"]] == [[3, 0, 0]]
    assert summary["ticks"] < 100 and summary["cut_ticks"] == 1500
    # Each of 14 steps slides v^2 / (2 mu g).
    assert small["bodies"][-1]["position"][0] == pytest.approx(14 / 9.81, rel=0.1)

    summary, _ = minimize(tmp_path, late_shove(), "crate.z < 0.5", 1700, "--keep-start")
    assert summary["cut_ticks"] == 0 and summary["commands"] > 5
    summary, small = minimize(tmp_path, late_shove(), "crate.z < 0.5", 1700, "--lead", 5)
    assert (summary["ticks"], summary["commands"]) == (5, 0)


def test_an_input_that_is_held_across_the_cut_is_given_again(tmp_path):
    scene = {
        "gravity": [0, 0, 0],
        "bodies": [ball("puck", [0, 0, 0])],
        "rules": "every tick: impulse puck [axis(player, x) / 60, 0, 0]",
        "commands": [{"tick": 0, "op": "input", "axes": {"x": 1}}],
    }
    summary, small = minimize(tmp_path, scene, "puck.speed > 5", 400, "--lead", 20)
    assert summary["ticks"] == 20 and [command["op"] for command in small["commands"]] == ["input"]


def test_a_command_that_the_rules_need_stays(tmp_path):
    scene = {
        "bodies": [ball("puck", [0, 0, 0])],
        "rules": ["var hits", "when puck touches late: hits += 1"],
        "commands": [{"tick": 40, "op": "spawn", "body": ball("late", [9, 9, 9])}],
    }
    assert minimize(tmp_path, scene, "puck.z < -1", 60)[0]["commands"] == 1


def test_the_result_is_the_same_on_any_number_of_threads(tmp_path):
    scene = nudges(300)
    for tick, command in enumerate(scene["commands"]):
        command["impulse"] = [math.sin(tick * tick), 0.1, 0]
    one, many = (minimize(tmp_path, scene, "puck.y > 40", 300, "-j", threads) for threads in (1, 3))
    assert one == many and one[0]["commands"] < 300


def test_the_fingers_that_drop_a_block_stay(tmp_path):
    sides = {"left": -1, "right": 1}
    grip = [
        {"tick": tick, "op": "motor", "joint": name, "velocity": -side, "max_force": 60 if tick < 1100 else 1}
        for tick in range(1200)
        for name, side in sides.items()
    ]
    scene = {
        "bodies": [
            box("block", [0, 0, 0], friction=1),
            box("bystander", [0, 9, 0]),
            *(box(f"{name}_finger", [side, 0, 0]) for name, side in sides.items()),
        ],
        "joints": [
            {"name": name, "type": "slider", "a": None, "b": f"{name}_finger", "axis": [1, 0, 0]}
            for name in sides
        ],
        "commands": grip,
    }
    summary, small = minimize(tmp_path, scene, "block.z < -0.5", 1200)
    assert [body["name"] for body in small["bodies"]] == ["block", "left_finger", "right_finger"]
    assert summary["joints"] == 2 and summary["cut_ticks"] > 1000
    assert 0 < len(small["commands"]) <= 2 and all(one["max_force"] == 1 for one in small["commands"])
    assert minimize(tmp_path, scene, "block.z < -0.5", 1200, "--drop-scenery")[0]["bodies"] == 1


def test_the_platform_that_moves_from_under_a_crate_stays(tmp_path):
    platform = {"name": "platform", "shape": {"type": "box", "size": [2, 2, 1]}, "motion": "kinematic"}
    away = {"tick": 30, "op": "set", "body": "platform", "velocity": [20, 0, 0]}
    scene = {"bodies": [platform, box("crate", [0, 0, 1])], "commands": [away]}
    summary, _ = minimize(tmp_path, scene, "crate.z < -1", 200)
    assert (summary["bodies"], summary["commands"]) == (2, 1)
