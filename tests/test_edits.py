"""Edits through the API: taking them back, reading them at a run's end, and saving them."""

import json
import shutil

import pytest

from support.harness import EXAMPLES, by_name, orrery, orrery_json, write_scene
from support.inspector import World
from support.inspector_scene import ODD_BODY, SHADER, box

ARM = """<robot name="arm"><link name="base"/>
<link name="tip"><inertial><mass value="1"/>
<inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>
<collision><geometry><box size="1 1 1"/></geometry></collision></link>
<joint name="turn" type="continuous"><parent link="base"/><child link="tip"/></joint></robot>"""
ROBOT = {"name": "arm", "file": "uploads:arm.urdf", "position": [9, 9, 3], "fixed": True}
BALL = {"type": "sphere", "radius": 0.3}
WALKER = {
    "name": "walker",
    "shape": {"type": "capsule", "radius": 0.3, "height": 1},
    "mass": 60,
    "position": [-9, 0, 1],
}


def op(name, /, **keys):
    return {"op": name, **keys}


EDITS = {
    "keys": [
        op("set", body="ball", friction=0.9, ccd=True, tags=["new"], color="#102030", euler_deg=[0, 9, 0])
    ],
    "density": [op("set", body="crate", density=40)],
    "mass of a static body": [op("set", body="ramp", mass=3, velocity=[1, 0, 0])],
    "motion": [op("set", body="ball", motion="static")],
    "shape and look": [op("set", body=ODD_BODY, shape=BALL, texture=None)],
    "push": [op("impulse", body="crate", impulse=[1, 2, 3], at=[0.5, 0, 1])],
    "spawn with a joint": [
        op("spawn", body=box("new", [7, 7, 7], mass=1)),
        op("add_joint", joint={"type": "ball", "a": None, "b": "new"}),
    ],
    "remove with a joint": [op("remove", body="door")],
    "remove a character": [op("remove", body="walker")],
    "replace under one name": [op("remove", body="ball"), op("spawn", body=box("ball", [1, 1, 9]))],
    "motor": [op("motor", joint="pivot", velocity=2, max_force=5)],
    "robot's joint": [op("set_joint", joint="arm/turn", position=1), op("motor", joint="arm/turn", off=True)],
    "move a robot": [op("set", body="arm/base", position=[9, 9, 5])],
    "remove a robot": [op("remove", robot="arm")],
    "spawn a robot": [op("spawn", robot={**ROBOT, "name": "second"})],
    "values": [op("gravity", gravity=[0, 0, -1]), op("set_variable", name="score", value=9)],
    "rules": [op("set_rules", rules="var score\nevery tick: score += 1")],
    "stage": [
        op("set_stage", sky="#000000", materials={"gold": {}}, shaders={"glow": {"source": SHADER + "//"}}),
        op("set", body="ball", material="gold"),
    ],
}


def as_scene(world):
    """A body that comes back has a new id, and so another place in the list."""
    scene = json.loads(
        json.dumps(world.get("/scene?pinned=1")), parse_float=lambda text: round(float(text), 4)
    )
    return {
        **scene,
        **{key: sorted(scene.get(key, []), key=lambda item: item["name"]) for key in ["bodies", "joints"]},
    }


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_is_undone_and_redone(world, name):
    def apply(commands):
        return world.post("/commands", {"commands": commands, "undoable": True})["undo"]

    world.server.request("PUT", "/api/files/uploads/arm.urdf", ARM.encode())
    apply([op("spawn", robot=ROBOT), op("spawn", body=WALKER), op("character", body="walker")])
    apply([op("set_rules", rules="var score = 2"), op("motor", joint="arm/turn", velocity=1)])
    world.step(5)
    before = as_scene(world)
    undo = apply(EDITS[name])
    after = as_scene(world)
    assert after != before
    redo = apply(undo)
    assert as_scene(world) == before
    apply(redo)
    assert as_scene(world) == after


TOP = {"name": "top", "shape": {"type": "box", "size": [1, 1, 1]}}
SHELF = {"name": "shelf", "fixed": True, "links": [TOP]}
RULES_ON_A_LINK = {
    "exclude": {"exclude": ["shelf/top"]},
    "pairs": {"contact": {"contype": 0, "conaffinity": 0, "pairs": [{"body": "shelf/top"}]}},
}


@pytest.mark.parametrize("kind", RULES_ON_A_LINK)
def test_a_saved_scene_keeps_what_a_body_says_of_a_link(new_world, kind):
    world = new_world({"robots": [SHELF]})
    world.command("spawn", body=box("crate", [0, 0, 1], mass=1, **RULES_ON_A_LINK[kind]))
    saved = world.get("/scene")
    reopened = new_world(saved)
    assert reopened.get("/scene") == saved
    for each in world, reopened:
        each.step(60)
        height = 1 - 9.81 / 2 if kind == "exclude" else 1
        assert each.body("crate")["position"][2] == pytest.approx(height, rel=0.02, abs=0.2)


@pytest.mark.parametrize("kind", RULES_ON_A_LINK)
@pytest.mark.parametrize(
    "edit", [op("remove", body="crate"), op("set", body="crate", exclude=[], contact=[])]
)
def test_a_body_that_comes_before_the_link_that_it_names_is_restored(new_world, kind, edit):
    crate = box("crate", [0, 0, 1], mass=1, **RULES_ON_A_LINK[kind])
    world = new_world({"bodies": [crate], "robots": [SHELF]})
    before = as_scene(world)
    commands = [edit, op("remove", robot="shelf")]
    undo = world.post("/commands", {"commands": commands, "undoable": True})["undo"]
    world.post("/commands", {"commands": undo})
    assert as_scene(world) == before


def test_a_body_cannot_name_a_later_one_that_is_no_link(tmp_path):
    scene = {"bodies": [box("a", [0, 0, 0], exclude=["b"]), box("b", [5, 0, 0])], "robots": [SHELF]}
    refusal = orrery("run", write_scene(tmp_path, scene), status=2).stderr
    assert "bodies[0]" in refusal and "come before it" in refusal


@pytest.mark.parametrize("owner", ["scene", "robot"])
def test_a_saved_scene_keeps_the_sensors_whose_subjects_it_has(new_world, tmp_path, owner):
    pivot = {"type": "hinge", "a": None, "axis": [0, 0, 1]}
    sensors = [
        {"name": "on_gone", "type": "gyro", "body": "gone"},
        {"name": "on_strong", "type": "joint_position", "joint": "strong"},
        {"name": "on_weak", "type": "joint_position", "joint": "weak"},
    ]
    scene = {
        "bodies": [box(name, [3 * i, 9, 0], mass=1) for i, name in enumerate(["gone", "held", "dropped"])],
        "joints": [
            {**pivot, "name": "strong", "b": "held", "anchor": [3, 9, 0]},
            {**pivot, "name": "weak", "b": "dropped", "anchor": [6, 9, 0], "break_force": 1},
        ],
    }
    world = new_world({**scene, "sensors": sensors} if owner == "scene" else scene)
    if owner == "robot":
        world.command("spawn", robot={**SHELF, "prefix": "", "sensors": sensors})
    world.command("remove", body="gone")
    world.step(5)
    state = orrery_json("run", write_scene(tmp_path, world.get("/scene")), "--ticks", 1)
    assert list(by_name(state["sensors"])) == ["on_strong"]


def test_a_run_ends_with_its_edits_and_its_last_tick_is_before_them(world):
    def heights(query):
        ray = {"rays": [{"from": [0, 0, 20], "to": [0, 0, -1]}]}
        top = world.post(f"/raycast?{query}", ray)["hits"][0]["point"][2]
        return [
            round(height, 1) for height in [world.get(f"/bodies/crate?{query}")["position"][2], top - 0.5]
        ]

    world.step(70)
    status = world.get()
    world.command("set", body="crate", position=[0, 0, 4])
    run = f"run={status['run']}"
    world.post("/reset")
    for _ in range(2):
        assert heights(run) == [4, 4] and world.get(f"/state?{run}")["hash"] is None
        assert heights(f"{run}&tick=70") == [0.5, 0.5]
        assert world.get(f"/state?{run}&tick=70")["hash"] == status["hash"]
    assert world.picture(f"/frame.png?{run}") != world.picture(f"/frame.png?{run}&tick=70")


def test_the_end_of_another_worlds_run_follows_its_edits(world):
    fork = World(world.server, world.post("/fork")["name"])
    for height in [4, 5]:
        fork.command("set", body="crate", position=[0, 0, height])
        assert world.get(f"/bodies/crate?run={fork.get()['run']}")["position"][2] == height


@pytest.mark.parametrize("example", ["demo", "platformer", "garden", "rendering/shaders"])
def test_a_scene_with_its_assets_in_it_is_the_same_anywhere(serve, tmp_path, example):
    world = World(serve(EXAMPLES / f"{example}.json", "--paused"))
    embedded = write_scene(tmp_path, world.get("/scene?embed=1"))
    shutil.copytree((EXAMPLES / example).parent, tmp_path / "beside")
    beside = write_scene(tmp_path / "beside", world.get("/scene"), "saved.json")
    results = [orrery("run", scene, "--ticks", 5, "--json") for scene in [embedded, beside]]
    assert json.loads(results[0].stdout)["hash"] == json.loads(results[1].stdout)["hash"]
    assert results[0].stderr == results[1].stderr == ""


@pytest.mark.parametrize(
    "assets", [7, [7], [{"kind": "model", "data": "?"}], [{"kind": "image", "data": "AAAA"}]]
)
def test_damaged_assets_are_refused(tmp_path, assets):
    assert "assets" in orrery("run", write_scene(tmp_path, {"assets": assets}), status=2).stderr


def test_events_page_backwards_as_they_do_forwards(new_world):
    world = new_world({"rules": "every 3 ticks: signal a; signal b"})
    world.step(1500)
    forwards = world.get("/events")["events"]
    backwards, page = [], {"next": 1500}
    while "next" in page:
        page = world.get(f"/events?order=desc&limit=301&to={page['next']}")
        backwards += page["events"]
    assert len(forwards) == 998 and backwards == forwards[::-1]
    assert world.get("/events?order=desc&search=B&offset=2&limit=1")["events"] == [forwards[-5]]
