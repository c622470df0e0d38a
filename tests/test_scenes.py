"""The scene format: what it accepts, and how it says what is wrong."""

import json
import math

import jsonschema
import pytest
from support.harness import EXAMPLES, MAIN, by_name, orrery, orrery_json, read_scene, write_scene

BOX = {"type": "box", "size": [1, 1, 1]}
CLEAN = '{"bodies": [{"name": "caf\u00e9 // /*", "shape": {"type": "sphere", "radius": 0.5}, "mass": 2}]}'


def state_of(path, ticks=0):
    return orrery_json("run", path, "--ticks", ticks)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        b"\xfe\xff" + CLEAN.encode("utf-16-be"),
        CLEAN.replace(", ", ",\r\n").encode(),
        ('// "\u00e9\n' + CLEAN.replace("2}]}", "2, /* ] */ }, // }\r\n],}")).encode(),
        CLEAN.replace('"mass": 2', '"mass": 2.0e0').encode(),
    ],
    ids=["bom", "utf-16", "utf-16-be", "crlf", "comments-and-commas", "exponent"],
)
def test_a_scene_as_people_save_it_equals_the_clean_one(tmp_path, saved):
    (tmp_path / "clean.json").write_text(CLEAN, encoding="utf-8")
    (tmp_path / "saved.json").write_bytes(saved)
    assert state_of(tmp_path / "saved.json", 5) == state_of(tmp_path / "clean.json", 5)


SHAPE = '"shape": {"type": "plane"}'


@pytest.mark.parametrize(
    "text, place, cause",
    [
        ('{\n  "gravty": [0, 0, 0]}', "2:3: gravty", 'did you mean "gravity"'),
        (
            '{"bodies": [\n /* \u00e9 */ {"shape": {"type": "box", "sise": 1}}]}',
            "2:36: bodies[0].shape.sise",
            '"size"',
        ),
        ('{"bodies": [{"shape": {"type": "bux"}}]}', "1:24: bodies[0].shape.type", 'did you mean "box"'),
        ('{"rate": "60"}', "1:2: rate", "expected a whole number, not a string"),
        ('{"rate": 0}', "1:2: rate", "at least 1"),
        ('{"sleep": null}', "1:2: sleep", "true or false"),
        ('{"gravity": [0, 0]}', "1:2: gravity", "3 numbers"),
        ('{"gravity": [0, 0, 1e39]}', "1:2: gravity", "too large"),
        ('{"rate": 1,\n "rate": 2}', "2:7", "duplicate"),
        ('{"orrery": 2, "new": 1}', "1:2: orrery", "upgrade"),
        ('{"rate": 1 /* ', "1:12", "never closed"),
        ("", "1:1", "nothing"),
        ("[" * 65 + "]" * 65, "1:65", "depth limit of 64"),
        (
            f'{{"bodies": [{{"name": "a", {SHAPE}}},\n{{"name": "a", {SHAPE}}}]}}',
            "2:1: bodies[1]",
            '"a" already',
        ),
        (f'{{"bodies": [{{{SHAPE}, "mass": 1}}]}}', "1:13: bodies[0]", "cannot be dynamic"),
        (f'{{"bodies": [{{{SHAPE}, "mass": 1, "density": 1}}]}}', "1:53: bodies[0].density", "not both"),
        (f'{{"bodies": [{{{SHAPE}, "color": "red"}}]}}', "1:42: bodies[0].color", "colour"),
        ('{"joints": [{"type": "ball", "b": "ghost"}]}', "1:13: joints[0]", 'no body is named "ghost"'),
        ('{"commands": [{"op": "impluse"}]}', "1:16: commands[0].op", 'did you mean "impulse"'),
        (
            '{"bodies": [{"shape": {"type": "mesh", "file": "no.obj"}}]}',
            "1:40: bodies[0].shape.file",
            "no.obj",
        ),
    ],
)
def test_a_bad_scene_gets_the_file_the_place_and_the_cause(tmp_path, text, place, cause):
    (tmp_path / "bad.json").write_text(text, encoding="utf-8")
    message = orrery("run", tmp_path / "bad.json", "--ticks", 1, status=2).stderr
    assert f"bad.json:{place}:" in message
    assert cause in message


def test_mass_and_inertia_come_from_the_shape_and_density(tmp_path, serve):
    bodies = [
        {"name": "box", "shape": {"type": "box", "size": [1, 2, 3]}, "density": 10},
        {"name": "ball", "shape": {"type": "sphere", "radius": 2}, "mass": 5, "position": [9, 0, 0]},
        {"name": "given", "shape": BOX, "mass": 1, "inertia": [1, 2, 2.5], "position": [0, 9, 0]},
    ]
    server = serve(write_scene(tmp_path, {"bodies": bodies}), "--paused")
    box = server.get(f"{MAIN}/bodies/box")
    assert box["mass"] == pytest.approx(60)
    assert box["inertia"] == pytest.approx([60 * 13 / 12, 60 * 10 / 12, 60 * 5 / 12])
    assert server.get(f"{MAIN}/bodies/ball")["inertia"] == pytest.approx([0.4 * 5 * 4] * 3)
    assert server.get(f"{MAIN}/bodies/given")["inertia"] == [1, 2, 2.5]


def test_euler_angles_are_urdf_roll_pitch_yaw(tmp_path):
    path = write_scene(tmp_path, {"bodies": [{"shape": BOX, "euler_deg": [90, 0, 90]}]})
    assert state_of(path)["bodies"][0]["rotation"] == pytest.approx([0.5, 0.5, 0.5, 0.5])


def test_looks_and_commands_to_come_change_no_hash(tmp_path):
    def hash_with(body_keys, scene_keys):
        scene = {"bodies": [{"name": "a", "shape": BOX, "mass": 1, **body_keys}], **scene_keys}
        return state_of(write_scene(tmp_path, scene), 10)["hash"]

    plain = hash_with({}, {})
    recolour = {"tick": 3, "op": "set", "body": "a", "color": "#00ff00"}
    later = {"tick": 10, "op": "remove", "body": "a"}
    assert hash_with({"color": "#ff0000"}, {"commands": [recolour, later], "views": [{"name": "v"}]}) == plain
    for body_keys in ({"tags": ["x"]}, {"friction": 0.4}, {"name": "b"}, {"mass": 2}):
        assert hash_with(body_keys, {}) != plain
    for scene_keys in ({"seed": 2}, {"variables": {"x": 0}}, {"commands": [{"op": "input", "axes": [1]}]}):
        assert hash_with({}, scene_keys) != plain


def test_a_hinge_reports_its_angle_about_its_axis_unwrapped(tmp_path):
    scene = {
        "gravity": [0, 0, 0],
        "bodies": [
            {"name": "wheel", "shape": BOX, "mass": 1, "position": [1, 2, 3], "euler_deg": [10, 20, 30]}
        ],
        "joints": [
            {"name": "axle", "type": "hinge", "b": "wheel", "axis": [0, -1, 0], "motor": {"velocity": 5}}
        ],
    }
    state = state_of(write_scene(tmp_path, scene), 120)
    assert state["joints"][0]["position"] == pytest.approx(10, abs=0.05)
    assert state["bodies"][0]["angular_velocity"] == pytest.approx([0, -5, 0], abs=1e-3)


@pytest.mark.parametrize(
    "keys", [{"anchor": [0, 0, 3]}, {"axis": [0, 0, -1]}], ids=["between points", "along an axis"]
)
def test_a_damped_spring_settles_at_weight_over_stiffness(tmp_path, keys):
    scene = {
        "sleep": False,
        "bodies": [{"name": "bob", "shape": BOX, "mass": 2, "position": [0, 0, 1]}],
        "joints": [{"type": "spring", "b": "bob", "stiffness": 100, "damping": 20, **keys}],
    }
    state = state_of(write_scene(tmp_path, scene), 300)
    assert state["joints"][0]["position"] == pytest.approx(2 * 9.81 / 100, abs=1e-3)
    assert state["bodies"][0]["position"][2] == pytest.approx(1 - 2 * 9.81 / 100, abs=1e-3)


def test_a_rope_goes_slack_and_holds_its_length(tmp_path):
    scene = {
        "bodies": [{"name": "bob", "shape": BOX, "mass": 1, "position": [0, 0, 4]}],
        "joints": [{"type": "distance", "b": "bob", "anchor": [0, 0, 5], "length": 3, "rope": True}],
    }
    path = write_scene(tmp_path, scene)
    assert state_of(path, 30)["bodies"][0]["position"][2] == pytest.approx(4 - 9.81 / 8, abs=0.02)
    assert state_of(path, 180)["bodies"][0]["position"][2] == pytest.approx(2, abs=0.01)


def test_an_exported_scene_starts_where_the_world_was(tmp_path, serve):
    scene = {
        "bodies": [
            {
                "name": "bob",
                "shape": BOX,
                "density": 2,
                "position": [2, 0, 5],
                "tags": ["t"],
                "color": "#102030",
            },
            {"name": "slab", "shape": BOX, "motion": "kinematic", "velocity": [0, 1, 0], "group": [1, 3]},
        ],
        "joints": [{"name": "j", "type": "hinge", "b": "bob", "anchor": [0, 0, 5], "axis": [0, 1, 0]}],
        "commands": [{"tick": 30, "op": "impulse", "body": "bob", "impulse": [-3, 0, 0]}],
    }
    server = serve(write_scene(tmp_path, scene), "--paused")
    server.post(f"{MAIN}/step", {"ticks": 40})
    exported = write_scene(tmp_path, server.get(f"{MAIN}/scene?tick=20"), "exported.json")
    assert state_of(exported)["bodies"] == server.get(f"{MAIN}/state?tick=20")["bodies"]
    continued, original = state_of(exported, 20), server.get(f"{MAIN}/state")
    assert continued["joints"][0]["position"] == pytest.approx(original["joints"][0]["position"], abs=1e-3)
    assert math.dist(*(by_name(s["bodies"])["bob"]["position"] for s in (continued, original))) < 1e-3


def test_the_json_schema_accepts_the_examples_and_refuses_a_misspelling():
    schema = json.loads(orrery("check", "--schema").stdout)
    jsonschema.Draft202012Validator.check_schema(schema)
    validator = jsonschema.Draft202012Validator(schema)
    scenes = sorted(EXAMPLES.rglob("*.json"))
    assert scenes
    for path in scenes:
        validator.validate(read_scene(path))
    assert not validator.is_valid({"bodies": [{"shape": {"type": "box", "sise": [1, 1, 1]}}]})


@pytest.mark.parametrize(
    "command, is_allowed",
    [
        ({"op": "set", "body": "box", **dict.fromkeys(["color", "texture", "material", "visual"])}, True),
        ({"op": "set_stage", "fog": None, "materials": {"steel": None}}, True),
        ({"op": "set", "body": "box", "mass": None}, False),
        ({"op": "set", "body": "box", "color": 3}, False),
        ({"op": "spawn", "body": {"shape": BOX, "color": None}}, False),
    ],
)
def test_the_json_schema_and_the_program_agree_on_null(tmp_path, command, is_allowed):
    validator = jsonschema.Draft202012Validator(json.loads(orrery("check", "--schema").stdout))
    scene = {"bodies": [{"name": "box", "shape": BOX}], "commands": [command]}
    assert validator.is_valid(scene) == is_allowed
    orrery("check", write_scene(tmp_path, scene), status=0 if is_allowed else 2)


@pytest.mark.parametrize("kind", ["hinge", "slider", "6dof"])
@pytest.mark.parametrize("end, limit", [("b", 0.5), ("a", -0.25)])
def test_limits_bound_the_position_of_b_relative_to_a(tmp_path, kind, end, limit):
    axis = [0, -1, 0]
    body = {
        "name": "box",
        "shape": BOX,
        "mass": 1,
        "angular_velocity" if kind == "hinge" else "velocity": axis,
    }
    joint = {"type": kind, end: "box", "axis": axis, "limits": [-0.25, 0.5]}
    state = state_of(write_scene(tmp_path, {"gravity": [0, 0, 0], "bodies": [body], "joints": [joint]}), 60)
    assert state["joints"][0]["position"] == pytest.approx(limit, abs=1e-3)
    (box,) = state["bodies"]
    moved = 2 * math.asin(-box["rotation"][1]) if kind == "hinge" else -box["position"][1]
    assert moved == pytest.approx(abs(limit), abs=1e-3)


@pytest.mark.parametrize(
    "joint, cause",
    [
        ({"type": "ball", "limits": [0.2, 0.4]}, "cone"),
        ({"type": "ball", "limits": [-0.4, -0.2]}, "cone"),
        ({"type": "6dof", "limits": [0, 1], "linear_limits": [None] * 3}, "not both"),
    ],
)
def test_limits_that_would_be_ignored_are_refused(tmp_path, joint, cause):
    scene = {"bodies": [{"name": "box", "shape": BOX, "mass": 1}], "joints": [{**joint, "b": "box"}]}
    assert cause in orrery("check", write_scene(tmp_path, scene), status=2).stderr
