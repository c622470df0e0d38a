"""One node of a glTF file as a shape, and a file placed as a body for each node."""

import numpy as np
import pytest
from pytest import approx
from support.gltf import Gltf, about_z
from support.harness import MAIN, by_name, orrery, orrery_json, write_scene


def level():
    """A floor of 24 m whose top is at 0, two crates above it, and a door with a handle."""
    file = Gltf()
    cube = file.cube(material=file.unlit())
    file.node(name="Floor", mesh=cube, scale=[24, 1, 24], translation=[0, -0.5, 0])
    props = file.node(name="Props", translation=[3, 0, 0])
    file.node(props, name="Crate", mesh=cube, translation=[0, 2, 1])
    file.node(props, name="Crate.001", mesh=cube, translation=[2, 3, -1], rotation=about_z(90))
    door = file.node(name="Door", mesh=cube, translation=[-3, 1.1, 0], scale=[1, 2, 0.1])
    file.node(door, name="Handle", mesh=cube, translation=[0.3, 0, 1], scale=[0.1, 0.05, 1])
    return file


@pytest.fixture
def folder(tmp_path):
    level().save(tmp_path / "level.glb")
    return tmp_path


def bodies_after(folder, ticks, **scene):
    return by_name(orrery_json("run", write_scene(folder, scene), "--ticks", ticks)["bodies"])


@pytest.mark.parametrize("keys", [{}, {"scale": 0.5, "up": "z"}])
def test_the_nodes_together_are_the_whole_file(studio, keys):
    name = studio.keep(level())
    view = {"eye": [4, -9, 7], "target": [0, 0, 1], "width": 160, "height": 120}
    pose = {"position": [1, 2, 0], "euler_deg": [0, 10, 30]}
    rays = [{"from": [x, y, 20], "to": [x, y, -20]} for x in np.arange(-4, 7, 0.37) for y in (0.1, 1, 3.3, 5)]

    def measure(**scene):
        studio.make(view, **scene)
        hits = studio.server.post(f"{studio.world}/raycast", {"rays": rays})["hits"]
        return np.minimum(studio.fetch("depth.npy"), 99), [hit["point"][2] if hit else 99 for hit in hits]

    depth, heights = measure(bodies=[{"shape": {"type": "mesh", "file": name, **keys}, **pose}])
    for nodes in [{}, {"Props": {"motion": "kinematic"}, "Door": {"motion": "kinematic"}}]:
        apart = measure(place=[{"file": name, "nodes": nodes, **keys, **pose}])
        assert (np.abs(apart[0] - depth) > 1e-3).sum() <= 2 and apart[1] == approx(heights, abs=1e-3)


def test_parts_get_their_own_names_surfaces_and_motion(folder):
    nodes = {"Crate*": {"mass": 5, "shape": "hull"}, "Crate": {"density": 2}, "Door": False}
    bodies = bodies_after(folder, 120, place=[{"file": "level.glb", "nodes": nodes}])
    assert list(bodies) == ["level/Floor", "level/Crate", "level/Crate.001"]
    assert bodies["level/Crate"]["position"] == approx([3, -1, 0.5], abs=0.01)
    assert bodies["level/Crate.001"]["position"] == approx([5, 1, 0.5], abs=0.01)

    nodes = {"Props": {"friction": 0}, "Crate": {"mass": 1, "velocity": [0, 2, 0]}}
    bodies = bodies_after(folder, 120, place=[{"file": "level.glb", "name": "ice", "nodes": nodes}])
    assert bodies["ice/Crate"]["position"] == approx([3, 3, 0.5], abs=0.02)


def test_a_moving_node_carries_those_under_it_and_takes_joints(folder):
    hinge = {"name": "hinge", "type": "hinge", "a": "Floor", "b": "Door", "anchor": [-3.5, 0, 1]}
    hinge["motor"] = {"position": np.pi / 2, "max_force": 500}
    room = {"file": "level.glb", "nodes": {"Door": {"mass": 20, "shape": "hull"}}, "joints": [hinge]}
    command = {"tick": 0, "op": "place", "template": "room", "name": "room", "position": [0, 10, 0]}
    bodies = bodies_after(folder, 120, templates={"room": room}, commands=[command])
    assert "room/Handle" not in bodies
    assert bodies["room/Door"]["position"] == approx([-3.5, 10.5, 1.1], abs=0.01)


def test_a_node_may_be_only_drawn_or_collide_as_another_shape(studio):
    nodes = {"Floor": {"shape": False}, "Crate": {"shape": {"type": "sphere", "radius": 0.2}}}
    studio.make(place=[{"file": studio.keep(level()), "nodes": nodes}])
    rays = [{"from": [x, -1, 9], "to": [x, -1, -9]} for x in (0, 3)]
    floor, crate = studio.server.post(f"{studio.world}/raycast", {"rays": rays})["hits"]
    assert floor is None and crate["point"][2] == approx(2.2, abs=1e-3)
    for x, top in [(0, 0), (3, 2.5)]:
        seen = studio.fetch("pick", eye=[x, -1, 9], target=[x, -1, 0], width=1, height=1, x=0, y=0)
        assert seen["point"][2] == approx(top, abs=1e-3)


@pytest.mark.parametrize("scale", [[0, 0, 0], [3, 0, 0]])
def test_a_node_with_no_area_is_left_out_with_a_warning(folder, scale):
    file = level()
    file.node(name="Hidden", mesh=0, scale=scale, rotation=about_z(25), translation=[7, 1, 3])
    file.node(name="Flat", mesh=0, scale=[1, 0, 1])
    file.save(folder / "level.glb")
    bodies = bodies_after(folder, 1, place=[{"file": "level.glb"}])
    assert "level/Flat" in bodies and "level/Hidden" not in bodies
    [warning] = orrery_json("check", write_scene(folder, {"place": [{"file": "level.glb"}]}))["warnings"]
    assert '"Hidden" has no area' in warning


def test_any_name_of_a_node_gives_a_name_to_a_body(folder):
    file = Gltf()
    for name in ["a\tb", "a\0b", "Tür: 1", "x" + "ü" * 200, "x" + "ü" * 201]:
        file.node(name=name, mesh=file.cube())
    file.save(folder / "level.glb")
    names = [name.removeprefix("level/") for name in bodies_after(folder, 1, place=[{"file": "level.glb"}])]
    assert names == ["a_b", "a_b.1", "Tür: 1", "x" + "ü" * 79, "x" + "ü" * 79 + ".1"]


def test_an_empty_node_that_is_singled_out_is_a_marker_or_a_trigger(folder):
    file = level()
    for name in ["Spawn", "Goal.001", "Lamp"]:
        file.node(name=name, translation=[3, 1, 1])
    file.save(folder / "level.glb")
    goal = {"shape": {"type": "sphere", "radius": 0.2}, "sensor": True}
    nodes = {"*": {"shape": "hull"}, "Props": {}, "Spawn": {}, "Goal*": goal, "Crate": {"mass": 1}}
    rules = ['when level/Crate enters "level/Goal.001": remove level/Door']
    bodies = bodies_after(folder, 60, place=[{"file": "level.glb", "nodes": nodes}], rules=rules)
    assert bodies["level/Spawn"]["position"] == approx([3, -1, 1], abs=1e-5)
    assert not {"level/Lamp", "level/Props", "level/Door"} & set(bodies)


def test_a_shape_or_a_visual_names_one_node(studio):
    file = studio.keep(level())
    for body in [
        {"shape": {"type": "hull", "file": file, "node": "Door"}},
        {"visual": {"file": file, "node": "Door"}},
    ]:
        studio.make(bodies=[body])
        assert studio.extent() == approx([-0.5, -1, 0.5, 1], abs=0.02)


def test_a_level_is_recorded_saved_and_reset_without_its_file(serve, folder):
    scene = write_scene(folder, {"place": [{"file": "level.glb", "nodes": {"Crate*": {"mass": 5}}}]})
    server = serve(scene, "--paused", "--record", folder / "run.orrery")
    (folder / "level.glb").unlink()
    first = server.post(f"{MAIN}/step", {"ticks": 50})["hash"]
    saved = write_scene(folder, server.get(f"{MAIN}/scene?tick=0&embed=1"), "saved.json")
    server.post(f"{MAIN}/reset")
    assert server.post(f"{MAIN}/step", {"ticks": 50})["hash"] == first
    server.stop()
    orrery("verify", folder / "run.orrery")
    assert orrery_json("run", saved, "--ticks", 50)["hash"] == first


def test_a_reloaded_file_gives_each_body_its_own_new_node(serve, folder):
    server = serve(write_scene(folder, {"place": [{"file": "level.glb"}]}), "--paused")
    taller = level()
    taller.json["nodes"][2]["scale"] = [1, 3, 1]
    taller.save(folder / "level.glb")
    server.post(f"{MAIN}/step", {"commands": [{"op": "reload", "file": "level.glb", "kind": "model"}]})
    rays = [{"from": [x, y, 9], "to": [x, y, -9]} for x, y in [(3, -1), (5, 1), (9, 9)]]
    hits = server.post(f"{MAIN}/raycast", {"rays": rays})["hits"]
    assert [hit["point"][2] for hit in hits] == approx([3.5, 3.5, 0], abs=1e-3)


def test_a_level_is_not_taken_for_millimetres(folder):
    whole = write_scene(folder, {"bodies": [{"shape": {"type": "mesh", "file": "level.glb"}}]}, "whole.json")
    apart = write_scene(folder, {"place": [{"file": "level.glb"}]})
    orrery("check", "--strict", folder / "level.glb", whole, apart)
    nodes = by_name(orrery_json("check", folder / "level.glb")["nodes"])
    assert (nodes["Crate"]["parent"], nodes["Crate"]["position"]) == ("Props", [3, -1, 2])


@pytest.mark.parametrize(
    "keys, cause",
    [
        ({"nodes": {"Dor": {}}}, 'did you mean "Door"'),
        ({"nodes": {"Door": {"mas": 1}}}, 'did you mean "mass"'),
        ({"nodes": {"Door": {"mass": -1}}}, '"Door"'),
        ({"nodes": {"Door": {"shape": "box"}}}, '"hull"'),
        ({"nodes": {"Door": {"position": [0, 0, 0]}}}, "from the file"),
        ({"nodes": ["Door"]}, "expected an object"),
        ({"template": "crate"}, "give one of"),
    ],
)
def test_a_mistake_is_named(folder, keys, cause):
    scene = write_scene(folder, {"place": [{"file": "level.glb", **keys}]})
    said = orrery("check", scene, status=2).stderr
    assert cause in said and f"{scene.name}:" in said
