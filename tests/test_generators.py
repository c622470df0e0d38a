"""Includes, templates, placement patterns and L-systems."""

import itertools
import math

import pytest
from PIL import Image
from support.harness import MAIN, by_name, orrery, orrery_json, write_scene
from support.robots import hinge, link

BALL = {"shape": {"type": "sphere", "radius": 0.1}, "mass": 1}


def start_of(folder, scene):
    return orrery_json("run", write_scene(folder, scene), "--ticks", 0)


def positions(folder, placement, **scene):
    scene = {"templates": {"ball": BALL}, "place": [{"template": "ball", **placement}], **scene}
    return [body["position"] for body in start_of(folder, scene)["bodies"] if body["mass"]]


def refusal(folder, scene, *flags):
    return orrery("run", write_scene(folder, scene), "--ticks", 0, *flags, status=2).stderr


def test_a_grid_is_centred_and_rises_from_its_position(tmp_path):
    found = positions(tmp_path, {"position": [10, 0, 1], "grid": {"count": [3, 2, 2], "spacing": 2}})
    assert found == [[x, y, z] for z in (1, 3) for y in (-1, 1) for x in (8, 10, 12)]


def test_a_ring_is_evenly_spaced(tmp_path):
    found = positions(tmp_path, {"ring": {"count": 5, "radius": 2}})
    angles = [2 * math.pi * i / 5 for i in range(5)]
    assert found == [pytest.approx([2 * math.cos(a), 2 * math.sin(a), 0], abs=1e-6) for a in angles]


def test_a_scatter_follows_the_seed_and_keeps_its_spacing(tmp_path):
    scatter = {"scatter": {"count": 40, "size": [10, 6], "spacing": 0.8}}
    found = positions(tmp_path, scatter)
    assert len(found) == 40
    assert all(abs(x) <= 5 and abs(y) <= 3 and z == 0 for x, y, z in found)
    assert min(math.dist(a, b) for a, b in itertools.combinations(found, 2)) >= 0.8
    assert positions(tmp_path, {**scatter, "vary": [{"color": "#f00"}, {"color": "#0f0"}]}) == found
    assert positions(tmp_path, scatter, seed=2) != found


def test_a_reset_with_a_new_seed_scatters_as_a_fresh_process_does(tmp_path, serve):
    scene = {"templates": {"ball": BALL}, "place": [{"template": "ball", "scatter": {"count": 5, "size": 3}}]}
    server = serve(write_scene(tmp_path, scene), "--paused")
    server.post(f"{MAIN}/reset", {"seed": 7})
    assert server.get(f"{MAIN}/state")["hash"] == start_of(tmp_path, {**scene, "seed": 7})["hash"]


def test_copies_stand_on_a_slope(tmp_path):
    slope = {
        "name": "slope",
        "shape": {"type": "heightfield", "size": [4, 4], "heights": [[10, 12], [10, 12]]},
    }
    for x, _, z in positions(
        tmp_path, {"on": "slope", "scatter": {"count": 9, "size": [3, 3]}}, bodies=[slope]
    ):
        assert z == pytest.approx(11 + x / 2, abs=1e-4)


def test_a_group_keeps_its_joints_where_it_is_moved_and_turned(tmp_path):
    group = {
        "bodies": [{"name": "bob", **BALL, "position": [1, 0, 0]}],
        "joints": [{"name": "pivot", "type": "hinge", "b": "bob", "anchor": [0, 0, 0], "axis": [0, 1, 0]}],
    }
    at = [
        {"name": "plain"},
        {"name": "turned", "position": [9, 0, 5], "euler_deg": [0, 0, 90], "set": {"mass": 4}},
    ]
    path = write_scene(tmp_path, {"templates": {"swing": group}, "place": [{"template": "swing", "at": at}]})
    state = orrery_json("run", path, "--ticks", 25)
    bodies, joints = by_name(state["bodies"]), by_name(state["joints"])
    x, _, z = bodies["plain/bob"]["position"]
    assert z < -0.5
    assert bodies["turned/bob"]["position"] == pytest.approx([9, x, 5 + z], abs=1e-3)
    assert bodies["turned/bob"]["mass"] == 4
    assert joints["turned/pivot"]["position"] == pytest.approx(joints["plain/pivot"]["position"], abs=1e-3)


def test_a_groups_contact_rules_name_the_parts_of_each_copy(tmp_path, serve):
    rules = {"exclude": ["a"], "contact": {"pairs": [{"body": "b"}]}}
    links = [{"name": "b", **BALL}, link("tip", "b", hinge("j"), **BALL, **rules)]
    group = {
        "bodies": [{"name": "a", **BALL}, {"name": "b", **BALL}, {"name": "c", **BALL, **rules}],
        "robots": [{"name": "r", "links": links}],
    }
    scene = {"templates": {"t": group}, "place": [{"template": "t", "grid": {"count": 2, "spacing": 5}}]}
    server = serve(write_scene(tmp_path, scene), "--paused")
    for copy in "t_0", "t_1":
        for body, paired in ("c", "b"), ("r%2Ftip", "r/b"):
            details = server.get(f"{MAIN}/bodies/{copy}%2F{body}")
            assert details["exclude"] == [f"{copy}/a"]
            assert details["contact"]["pairs"] == [{"body": f"{copy}/{paired}"}]


def test_a_robots_loops_move_with_its_copy(tmp_path):
    pivot = {"type": "hinge", "b": "bob", "anchor": [0, 0, 0], "axis": [0, 1, 0]}
    robot = {"name": "r", "position": [1, 0, 0], "links": [{"name": "bob", **BALL}], "loops": [pivot]}
    at = [{"name": "plain"}, {"name": "turned", "position": [9, 0, 5], "euler_deg": [0, 0, 90]}]
    scene = {"templates": {"t": {"robots": [robot]}}, "place": [{"template": "t", "at": at}]}
    bodies = by_name(orrery_json("run", write_scene(tmp_path, scene), "--ticks", 25)["bodies"])
    x, _, z = bodies["plain/r/bob"]["position"]
    assert z < -0.5
    assert bodies["turned/r/bob"]["position"] == pytest.approx([9, x, 5 + z], abs=1e-3)


def test_too_many_copies_are_refused_before_they_are_made(tmp_path):
    place = {"template": "ball", "grid": {"count": [100000, 100000, 100000], "spacing": 1}}
    assert "--max-bodies" in refusal(tmp_path, {"templates": {"ball": BALL}, "place": [place]})


def test_an_included_file_finds_its_assets_beside_itself_and_is_recorded(tmp_path):
    parts = tmp_path / "parts"
    parts.mkdir()
    Image.new("L", (2, 2), 255).save(parts / "height.png")
    Image.new("L", (2, 2), 51).save(tmp_path / "height.png")
    field = {"type": "heightfield", "file": "height.png", "size": [2, 2]}
    included = {
        "rate": 30,
        "seed": 5,
        "templates": {"ball": BALL},
        "bodies": [{"name": "far", "shape": field}],
    }
    write_scene(parts, included, "kit.json")
    scene = {
        "include": ["parts/kit.json"],
        "rate": 120,
        "bodies": [{"name": "near", "shape": field}],
        "place": [{"template": "ball", "name": ground + "_ball", "on": ground} for ground in ("far", "near")],
    }
    recording = tmp_path / "run.orrery"
    state = orrery_json("run", write_scene(tmp_path, scene), "--ticks", 0, "--record", recording)
    heights = {body["name"]: body["position"][2] for body in state["bodies"]}
    assert heights == pytest.approx({"far": 0, "near": 0, "far_ball": 1, "near_ball": 0.2})
    for file in [*parts.iterdir(), tmp_path / "height.png"]:
        file.unlink()
    assert orrery_json("run", recording, "--ticks", 120)["time"] == 1


def test_each_included_scene_brings_the_assets_that_it_holds(tmp_path, serve):
    for name, level in ("high", 255), ("low", 51):
        Image.new("L", (2, 2), level).save(tmp_path / f"{name}.png")
        field = {"type": "heightfield", "file": f"{name}.png", "size": [2, 2]}
        server = serve(write_scene(tmp_path, {"bodies": [{"name": name, "shape": field}]}), "--paused")
        write_scene(tmp_path, server.get(f"{MAIN}/scene?embed=1"), f"{name}.json")
        (tmp_path / f"{name}.png").unlink()
    found = positions(tmp_path, {"on": "high"}, include=["high.json", "low.json"])
    assert found == [pytest.approx([0, 0, 1])]


def test_a_fault_in_an_included_file_names_that_file(tmp_path):
    (tmp_path / "kit.json").write_text('{"bodies": [\n  {"shape": {"type": "plane"}, "mas": 1}]}')
    assert "kit.json:2:32: bodies[0].mas" in refusal(tmp_path, {"include": "kit.json"})
    write_scene(tmp_path, {"include": "scene.json"}, "kit.json")
    assert "includes itself" in refusal(tmp_path, {"include": "kit.json"})


def plant(**keys):
    return {"name": "plant", "shape": {"type": "lsystem", **keys}}


def test_a_koch_curve_has_the_length_and_height_of_the_formula(tmp_path, serve):
    koch = plant(axiom="F", rules={"F": "F+F--F+F"}, iterations=3, angle_deg=60, radius=0.01)
    server = serve(write_scene(tmp_path, {"bodies": [koch]}), "--paused")
    rays = [{"from": [0, 0, 99], "to": [0, 0, 0]}, {"from": [99, 0, 13.5], "to": [0, 0, 13.5]}]
    end, peak = server.post(f"{MAIN}/raycast", {"rays": rays})["hits"]
    assert end["point"][2] == pytest.approx(3**3 + 0.01, abs=1e-3)
    assert peak["point"][0] == pytest.approx(3**3 * math.sqrt(3) / 6 + 0.01, abs=1e-3)


def test_stochastic_rules_follow_their_weights_and_seed(tmp_path):
    def height(seed):
        rules = {"A": [{"to": "F", "weight": 3}, ""]}
        stalk = plant(axiom="A" * 1000, rules=rules, iterations=1, radius=0.01, step=0.01, seed=seed)
        return positions(tmp_path, {"on": "plant"}, bodies=[stalk])[0][2]

    assert height(1) == pytest.approx(7.5, abs=0.5)
    assert height(1) == height(1) != height(2)


def test_an_l_system_past_its_limits_is_refused(tmp_path):
    assert "--max-symbols" in refusal(
        tmp_path, {"bodies": [plant(axiom="F", rules={"F": "FFFF"}, iterations=64)]}
    )
    assert "brackets" in refusal(tmp_path, {"bodies": [plant(axiom="F]")]})


def test_copies_stand_on_a_copy_that_was_placed_earlier(tmp_path):
    templates = {"ball": BALL, "table": {"shape": {"type": "box", "size": [9, 9, 1]}}}
    place = [
        {"template": "table", "name": "desk", "position": [0, 0, 2]},
        {"template": "ball", "on": "desk", "grid": {"count": [8, 8], "spacing": 1}},
    ]
    bodies = start_of(tmp_path, {"templates": templates, "place": place})["bodies"]
    assert [body["position"][2] for body in bodies[1:]] == pytest.approx([2.5] * 64, abs=1e-3)


@pytest.mark.parametrize(
    "placement, message",
    [
        ({"grid": {"count": [2, 2, 2], "spacing": [1, 1]}}, "along Z"),
        ({"set": {"name": "x"}}, "takes its name"),
    ],
)
def test_a_placement_that_cannot_be_meant_is_refused(tmp_path, placement, message):
    scene = {"templates": {"ball": BALL}, "place": [{"template": "ball", **placement}]}
    assert message in refusal(tmp_path, scene)


def test_the_place_command_passes_over_names_that_are_taken(tmp_path):
    scene = {
        "bodies": [{"name": name, **BALL} for name in ("ball_4", "ball_5", "pair_5/a")],
        "templates": {"ball": BALL, "pair": {"bodies": [{"name": "a", **BALL}, {"name": "b", **BALL}]}},
        "commands": [{"tick": 0, "op": "place", "template": name} for name in ("ball", "pair")],
    }
    state = orrery_json("run", write_scene(tmp_path, scene), "--ticks", 1)
    assert [body["name"] for body in state["bodies"][3:]] == ["ball_6", "pair_6/a", "pair_6/b"]
