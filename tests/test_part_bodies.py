"""The massless bodies between the parts of a URDF ball or free joint, against what release 0.2.0 gave.

0.2.0 wrote the two files that are named for it, at tick 60 of scene.json.
"""

import json
import shutil

import numpy as np
import pytest
from pytest import approx
from support.harness import MAIN, PROJECT, by_name, orrery_json, write_scene

FOLDER = PROJECT / "tests" / "scenes" / "part_bodies"
RELEASED = json.loads((FOLDER / "bodies-0.2.0.json").read_text())


@pytest.fixture
def scene(tmp_path):
    shutil.copy(FOLDER / "robot.urdf", tmp_path)
    return json.loads((FOLDER / "scene.json").read_text())


def run(path, ticks):
    return orrery_json("run", path, "--ticks", ticks)


def assert_as_released(bodies):
    for key in "name", "id", "mass":
        assert [body[key] for body in bodies] == [body[key] for body in RELEASED]
    for body, released in zip(bodies, RELEASED, strict=True):
        for key in "position", "velocity", "angular_velocity":
            assert body[key] == approx(released[key], abs=2e-3), (body["name"], key)
        sign = np.sign(np.dot(body["rotation"], released["rotation"]))
        assert sign * np.array(body["rotation"]) == approx(released["rotation"], abs=2e-3), body["name"]


def test_they_have_the_names_ids_and_motion_that_they_had():
    assert_as_released(run(FOLDER / "scene.json", 60)["bodies"])


def test_a_scene_that_the_release_saved_opens():
    bodies = run(FOLDER / "saved-by-0.2.0.json", 0)["bodies"]
    assert [(b["id"], b["name"]) for b in bodies] == [(b["id"], b["name"]) for b in RELEASED]
    for body, released in zip(bodies, RELEASED, strict=True):
        assert body["position"] == approx(released["position"], abs=1e-5)


def test_a_rule_and_a_command_may_name_one(tmp_path, scene):
    scene["rules"] = ["var moved = 0", "when r/f_z.speed > 3: moved = 1"]
    assert run(write_scene(tmp_path, scene), 10)["variables"]["moved"] == 0
    scene["commands"].append({"tick": 2, "op": "impulse", "body": "r/f_z", "impulse": [20, 0, 0]})
    assert run(write_scene(tmp_path, scene), 10)["variables"]["moved"] == 1


def test_they_outlast_a_fork_and_a_save_and_go_with_their_robot(tmp_path, scene, serve):
    server = serve(write_scene(tmp_path, scene), "--paused")
    server.post(f"{MAIN}/step", {"ticks": 59})
    saved = write_scene(tmp_path, server.get(f"{MAIN}/scene"), "saved.json")
    assert_as_released(run(saved, 1)["bodies"])

    expected = server.post(f"{MAIN}/step", {"ticks": 21, "observe": ["bodies"]})
    server.post(f"{MAIN}/fork", {"name": "again", "tick": 70})
    again = server.post("/api/worlds/again/step", {"ticks": 10, "observe": ["bodies"]})
    assert (again["hash"], again["bodies"]) == (expected["hash"], expected["bodies"])

    scene["commands"].append({"tick": 2, "op": "remove", "robot": "r"})
    assert run(write_scene(tmp_path, scene, "removed.json"), 5)["bodies"] == []


def test_a_parent_and_child_still_pass_through_each_other(tmp_path):
    solid = '<inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1"/></inertial>'
    solid += '<collision><geometry><sphere radius="0.5"/></geometry></collision>'
    (tmp_path / "r.urdf").write_text(
        f'<robot name="r"><link name="a">{solid}</link><link name="b">{solid}</link>'
        '<joint name="j" type="floating"><parent link="a"/><child link="b"/><origin xyz="0.3 0 0"/></joint>'
        "</robot>"
    )
    scene = {"gravity": [0, 0, 0], "robots": [{"name": "r", "file": "r.urdf", "self_collision": True}]}
    bodies = by_name(run(write_scene(tmp_path, scene), 30)["bodies"])
    assert bodies["r/b"]["position"] == approx([0.3, 0, 0], abs=1e-6)
