"""Clips, gaits and bones. Poses are measured in depth pictures, against glTF's equations."""

import numpy as np
import pytest
from pytest import approx
from support.gltf import Gltf, about_z, arm
from support.harness import MAIN, orrery, orrery_json, write_scene
from support.pictures import centroid, fetch
from support.scene_parts import GROUND
from support.studio import FRONT

WIDE = {**FRONT, "ortho_height": 4, "width": 400, "height": 400}
CLOSE = 0.012  # metres: a little over a pixel


def marker(**clips):
    """A small square, and clips that move it along X in a second: from one place to another."""
    file = Gltf()
    node = file.node(name="marker", mesh=file.square(file.unlit()), scale=[0.1] * 3)
    for name, places in clips.items():
        file.clip(name, node, "translation", [0, 1], [[x, 0, 0] for x in places])
    return file


def stage(studio, file, clip=None, more_bodies=(), **scene):
    visual = {"file": studio.keep(file), **({"clip": clip} if clip else {})}
    studio.make(WIDE, bodies=[{"name": "model", "visual": visual}, *more_bodies], **scene)


def place(studio, **parameters):
    left, _, right, _ = studio.extent(**parameters)
    return approx((left + right) / 2, abs=CLOSE)


def play(clip=None, **keys):
    return {"op": "play", "body": "model", **({"clip": clip} if clip else {}), **keys}


def hermite(t, start, out_of_start, into_end, end, span):
    return (
        (2 * t**3 - 3 * t**2 + 1) * start
        + span * (t**3 - 2 * t**2 + t) * out_of_start
        + (-2 * t**3 + 3 * t**2) * end
        + span * (t**3 - t**2) * into_end
    )


@pytest.mark.parametrize(
    "interpolation, values, expected",
    [
        ("STEP", [-1, 1], lambda t: -1),
        ("LINEAR", [-1, 1], lambda t: 2 * t - 1),
        ("CUBICSPLINE", [9, -1, 3, -1, 1, 9], lambda t: hermite(t, -1, 3, -1, 1, span=2)),
    ],
)
def test_a_clip_is_a_function_of_the_tick(studio, interpolation, values, expected):
    file = marker()
    file.clip("go", 0, "translation", [0.5, 2.5], [[x, 0, 0] for x in values], interpolation)
    stage(studio, file, "go")
    studio.step(240)
    assert place(studio, tick=10) == -1
    for tick in [140, 45, 77.5, 150 + 60]:
        assert place(studio, tick=tick) == expected((tick % 150 - 30) / 120)


def test_a_skin_turns_by_the_arc_and_its_shadow_depth_and_ids_follow(studio):
    wall = {"shape": {"type": "plane"}, "position": [0, 1, 0], "euler_deg": [90, 0, 0], "color": "#808080"}
    stage(studio, arm(), "bend", [wall], lights=[{"type": "sun", "direction": [1, 1, -1]}])
    studio.step(60)
    for tick in [0, 15, 45]:
        angle = np.radians(90 * tick / 60)
        # The mean of the two halves' middles, in pixels.
        middle = 199.5 + 100 * np.array([-0.2 * np.sin(angle), -(0.6 + 0.2 * np.cos(angle))])
        picture = studio.fetch("frame.png", tick=tick)[..., 0]
        assert centroid(picture == 255) == approx(middle, abs=1.5)
        assert ((studio.fetch("ids.npy", tick=tick) == 1) == (picture == 255)).all()
        assert ((studio.fetch("depth.npy", tick=tick) < 5.5) == (picture == 255)).all()
        assert centroid(picture < 40) == approx(middle + 100, abs=2.5)


@pytest.mark.parametrize("at_rest, in_clip", [(1, -1), (-1, 1), (0, -1)])
def test_a_clip_that_mirrors_a_node_leaves_its_front_in_front(studio, at_rest, in_clip):
    file = Gltf()
    node = file.node(mesh=file.square(file.unlit()), scale=[at_rest, 1, 1])
    file.clip("flip", node, "scale", [0], [[in_clip, 1, 1]])
    stage(studio, file, "flip")
    assert studio.extent() == approx([-1, -1, 1, 1], abs=CLOSE)


def test_morph_weights_play(studio):
    file = Gltf()
    targets = [{"POSITION": file.accessor([shift] * 4)} for shift in ([1, 0, 0], [0, -1, 0])]
    file.clip("go", file.node(mesh=file.square(file.unlit(), targets)), "weights", [0, 1], [0, 1, 1, 0])
    stage(studio, file, "*")
    studio.step(15)
    assert studio.extent() == approx([-0.75, -1.75, 1.25, 0.25], abs=CLOSE)


def test_play_chooses_fades_and_blends_and_the_past_keeps_its_pose(studio):
    stage(studio, marker(left=[-1, -1], right=[1, 1], across=[0, 1]))
    studio.step(10, play("left"))
    studio.step(40, play("right", fade=0.5))
    studio.step(10, play("left", weight=0.25))
    studio.step(60, play("across", speed=2, time=0.2, loop=False))
    studio.step(30, play("across", speed=-1, time=0))
    studio.step(30, play(fade=0.25))
    expected = {0: 0, 5: -1, 25: 0, 34: 0.6, 45: 1, 55: 0.5, 75: 0.7, 110: 1, 135: 0.75, 180: 0}
    assert expected == {tick: place(studio, tick=tick) for tick in expected}


def test_a_bodys_document_has_its_blend_and_a_change_can_be_undone(studio):
    stage(studio, marker(left=[-1, -1], right=[1, 1]), more_bodies=[GROUND])

    def apply(*commands):
        undo = studio.server.post(f"{studio.world}/commands", {"commands": commands, "undoable": True})[
            "undo"
        ]
        clips = studio.server.get(f"{studio.world}/bodies/model")["clips"]
        return undo, {clip["name"]: clip["weight"] for clip in clips}

    first, _ = apply(play("left"))
    second, weights = apply(play("right", weight=0.25))
    assert weights == {"left": 0.75, "right": 0.25}
    assert apply(*second)[1] == {"left": 1, "right": 0}
    removal = {"commands": [{"op": "remove", "body": "model"}], "undoable": True}
    assert apply(*studio.server.post(f"{studio.world}/commands", removal)["undo"])[1] == {
        "left": 1,
        "right": 0,
    }
    assert apply(*first)[1] == {"left": 0, "right": 0}


def test_a_rule_plays_a_clip(studio):
    stage(studio, marker(across=[0, 1]), rules=["when signal go: play model across speed 0.5"])
    studio.step(20)
    studio.step(60, {"op": "signal", "name": "go"})
    assert [0, 0.5] == [place(studio, tick=20), place(studio)]


@pytest.mark.parametrize(
    "command, cause",
    [
        (play("acros"), 'did you mean "across"'),
        (play("across", body="ground"), "shows no glTF model"),
        ({"op": "gait", "body": "model", "walk": "stroll"}, '"stroll"'),
        ({"op": "bone", "body": "model", "bone": "marke", "follows": "ground"}, 'did you mean "marker"'),
    ],
)
def test_a_name_that_the_model_lacks_is_refused(studio, command, cause):
    stage(studio, marker(across=[0, 1]), more_bodies=[GROUND])
    assert cause in studio.server.post(f"{studio.world}/step", {"commands": [command]}, 400)["detail"]


def test_a_character_stands_walks_runs_jumps_and_falls_by_its_gait(studio):
    """Each clip holds the marker at its own place, but the walk, which crosses 0.2 m in a stride of 1 m."""
    file = marker(idle=[-1.5] * 2, walk=[-1, -0.8], run=[0] * 2, jump=[1] * 2, fall=[1.5] * 2)
    capsule = {"type": "capsule", "radius": 0.3, "height": 1}
    hero = {"name": "hero", "shape": capsule, "mass": 70, "position": [0, 0, 0.8]}
    clips = {name: name for name in ["idle", "walk", "run", "jump", "fall"]}
    studio.make(
        {**WIDE, "follow": "hero"},
        bodies=[{**hero, "visual": {"file": studio.keep(file)}}, {**GROUND, "visual": False}],
        characters=[{"body": "hero", "speed": 5, "acceleration": 1000}],
        gaits=[{"body": "hero", **clips, "walk_speed": 1, "fade": 0}],
    )

    def after(ticks, x=0, *buttons):
        studio.step(ticks, {"op": "input", "player": "hero", "axes": {"x": x}, "buttons": buttons})
        body = studio.server.get(f"{studio.world}/bodies/hero")["position"][0]
        left, _, right, _ = studio.extent()
        return (left + right) / 2 - body, body

    assert after(10)[0] == approx(-1.5, abs=CLOSE)
    for share, ticks in [(0.1, 30), (0.3, 20)]:
        shown, walked = after(ticks, share)
        assert shown == approx(-1 + 0.2 * walked, abs=CLOSE) and 0.2 < walked < 1
    shown = [after(20, 1)[0], after(10, 0, "jump")[0], after(30)[0], after(60)[0]]
    assert shown == approx([0, 1, 1.5, -1.5], abs=CLOSE)


def test_a_bone_follows_a_body_from_where_it_was_until_let_go(studio):
    limb = {
        "name": "limb",
        "shape": {"type": "sphere", "radius": 0.1},
        "position": [0, 0, 1.2],
        "visual": False,
    }
    stage(studio, arm(), more_bodies=[limb], bones=[{"body": "model", "bone": "elbow", "follows": "limb"}])
    assert studio.extent() == approx([-0.1, 0, 0.1, 1.6], abs=CLOSE)
    studio.step(1, {"op": "set", "body": "limb", "position": [1, 0, -1], "euler_deg": [0, 90, 0]})
    assert studio.extent() == approx([-0.1, -1.1, 1.4, 0.8], abs=CLOSE)
    studio.step(1, {"op": "remove", "body": "limb"})
    assert studio.extent() == approx([-0.1, 0, 0.1, 1.6], abs=CLOSE)


def test_animation_is_hashed_and_lasts_through_a_fork_a_saved_scene_and_a_recording(serve, tmp_path):
    file = arm()
    file.clip("wave", 0, "rotation", [0, 0.7], [about_z(-40), about_z(40)])
    file.save(tmp_path / "arm.glb")
    scene = {"bodies": [{"name": "model", "visual": {"file": "arm.glb"}}], "views": [WIDE]}
    path = write_scene(tmp_path, {**scene, "clips": [{"body": "model", "clip": "wave"}]})
    still = orrery_json("run", write_scene(tmp_path, scene, "still.json"), "--ticks", 9)["hash"]
    assert orrery_json("run", path, "--ticks", 9)["hash"] != still

    server = serve(path, "--paused", "--record", tmp_path / "run.orrery")
    server.post(f"{MAIN}/step", {"ticks": 20})
    server.post(f"{MAIN}/step", {"ticks": 30, "commands": [play("bend", weight=0.5, fade=0.25)]})
    ids = fetch(server, "ids.npy")
    server.post(f"{MAIN}/fork", {"name": "fork", "tick": 25})
    assert server.post("/api/worlds/fork/step", {"ticks": 25})["hash"] == server.get(MAIN)["hash"]
    assert (fetch(server, "ids.npy", "/api/worlds/fork") == ids).all()
    write_scene(tmp_path, server.get(f"{MAIN}/scene?embed=1"), "saved.json")
    server.stop()

    (tmp_path / "arm.glb").unlink()
    for source, tick in [("saved.json", 0), ("run.orrery", 50)]:
        orrery("render", source, "--tick", tick, "-o", "ids.npy", cwd=tmp_path)
        assert (np.load(tmp_path / "ids.npy") != ids).sum() <= (2 if tick == 0 else 0)
    orrery("verify", tmp_path / "run.orrery")
