"""`orrery minimize` and `orrery sweep`."""

import csv
import io
import json
import random

import pytest
from support.harness import orrery, orrery_json, write_scene
from support.recordings import add_command, record, sliding_scene
from support.scene_parts import GROUND, ball, box, tetrahedron

FLOOR = {"name": "floor", "shape": {"type": "box", "size": [200, 200, 0.2]}, "position": [0, 0, -0.1]}


def crowded_scene():
    """A kicked hammer knocks the crate off its shelf. The floor is in no group that the crate meets."""
    chance = random.Random(3)
    bodies = [box(f"n{i}", [3 * (i % 25) - 36, 5 + 3 * (i // 25), 0.5]) for i in range(496)]
    shelf = {
        "name": "shelf",
        "shape": {"type": "box", "size": [8, 2, 1]},
        "position": [-3.4, 0, 0.5],
        "group": [1],
    }
    crate = box("crate", [0, 0, 1.5], collides_with=[1])
    for body in FLOOR, shelf, crate, box("hammer", [-3, 0, 1.5], mass=10, group=[1]):
        bodies.insert(chance.randrange(len(bodies)), body)
    commands = [
        {
            "tick": chance.randrange(300),
            "op": "impulse",
            "body": f"n{chance.randrange(496)}",
            "impulse": [0, 0, 2],
        }
        for _ in range(199)
    ]
    commands.insert(77, {"tick": 150, "op": "impulse", "body": "hammer", "impulse": [70, 0, 0]})
    return {"substeps": 1, "bodies": bodies, "commands": commands}


def test_five_hundred_bodies_minimize_to_the_few_that_matter(tmp_path):
    scene, small = write_scene(tmp_path, crowded_scene()), tmp_path / "small.json"
    summary = orrery_json("minimize", scene, "--when", "crate.z < -1", "--ticks", 400, "-o", small)
    result = json.loads(small.read_text())
    assert sorted(body["name"] for body in result["bodies"]) == ["crate", "floor", "hammer", "shelf"]
    assert [(command["op"], command["body"]) for command in result["commands"]] == [("impulse", "hammer")]
    assert (summary["bodies"], summary["commands"]) == (4, 1) and summary["ticks"] < 150
    assert f"is true at tick {summary['ticks']}" in orrery("test", small, status=1).stdout
    assert "--force" in orrery("minimize", scene, "--when", "crate.z < -1", "-o", small, status=2).stderr

    bare = json.loads(orrery("minimize", small, "--drop-scenery").stdout)
    assert [body["name"] for body in bare["bodies"]] == ["crate"]


def test_a_recording_minimizes_to_a_scene_that_finds_its_files(tmp_path):
    (tmp_path / "rock.obj").write_text(tetrahedron())
    scene = sliding_scene(
        joints=[{"name": "rope", "type": "ball", "a": None, "b": "ball", "anchor": [0, 3, 4]}]
    )
    scene["bodies"].append({"shape": {"type": "hull", "file": "rock.obj"}, "mass": 1, "position": [0, -5, 0]})
    path = record(tmp_path, scene, 100)
    add_command(path, 20, {"op": "impulse", "body": "ball", "impulse": [1, 0, 0]})
    add_command(path, 30, {"op": "impulse", "body": "body_4", "impulse": [0, 0, 9]})
    (tmp_path / "cases").mkdir()
    small = tmp_path / "cases" / "small.json"
    summary = orrery_json("minimize", path, "--when", "body_4.z > 2", "-o", small)
    assert [summary[key] for key in ("bodies", "joints", "commands")] == [2, 0, 1]
    orrery("test", small, status=1)
    assert "does not come true" in orrery("minimize", path, "--when", "ball.z > 99", status=1).stderr
    assert "crate" in orrery("minimize", path, "--when", "carte.z > 99", status=2).stderr


def test_a_path_may_end_in_an_item_which_keeps_its_name(tmp_path):
    scene = write_scene(tmp_path, {"bodies": [GROUND, box("crate", [0, 0, 0.5])]})
    balls = [json.dumps({"shape": {"type": "sphere", "radius": 1}, "position": [x, 0, 1]}) for x in (3, 4)]
    flags = ["--set", f"bodies.crate={','.join(balls)}", "--ticks", 1, "--measure", "crate.x"]
    results = orrery_json("sweep", scene, *flags)["results"]
    assert [result["measures"]["crate.x"] for result in results] == [3, 4]


def test_a_sweep_over_values_follows_the_formula_and_merges_from_shards(tmp_path):
    scene = write_scene(
        tmp_path,
        sliding_scene(test={"ticks": 240, "expect": [{"that": "crate.x < 2", "name": "stops short"}]}),
    )
    flags = [scene, "--set", "bodies.crate.friction=0.2:0.8:3", "--seeds", "4:5", "--measure", "crate.x"]
    whole = orrery_json("sweep", *flags, status=1)
    assert [result["values"] for result in whole["results"]] == [
        {"bodies.crate.friction": friction, "seed": seed} for friction in (0.2, 0.5, 0.8) for seed in (4, 5)
    ]
    for result in whole["results"]:
        distance = 4**2 / (2 * 9.81 * (0.5 * result["values"]["bodies.crate.friction"]) ** 0.5)
        assert result["measures"]["crate.x"] == pytest.approx(distance, rel=0.02)
        assert result["expectations"][0]["held"] == (distance < 2)
    assert whole["summary"] == {
        "expectations": [{"name": "stops short", "held": 4, "runs": 6, "fragile": False}]
    }

    shards = [tmp_path / "1.out", tmp_path / "2.out"]
    for index, path in enumerate(shards):
        path.write_text(orrery("sweep", *flags, "--shard", f"{index + 1}/2", "--json", status=1).stdout)
    assert orrery_json("sweep", "--merge", *shards, status=1) == whole
    rows = list(csv.DictReader(io.StringIO(orrery("sweep", "--merge", *shards, "--csv", status=1).stdout)))
    assert [row["status"] for row in rows] == ["failed"] * 2 + ["passed"] * 4
    assert "shard 2 of 2 is missing" in orrery("sweep", "--merge", shards[0], status=1).stderr


def test_perturbations_tell_a_fragile_expectation_from_a_firm_one(tmp_path):
    dome = {"name": "dome", "shape": {"type": "sphere", "radius": 1}}
    expect = [{"that": "ball.x > -0.5", "name": "not west"}, {"always": "ball.z > 0", "name": "above ground"}]
    scene = write_scene(
        tmp_path,
        {
            "sleep": False,
            "bodies": [GROUND, dome, ball("ball", [0, 0, 1.5])],
            "test": {"ticks": 400, "expect": expect},
        },
    )
    summary = orrery_json("sweep", scene, "--perturb", 1e-3, "--trials", 8, status=1)["summary"]
    assert [(one["name"], one["fragile"]) for one in summary["expectations"]] == [
        ("not west", True),
        ("above ground", False),
    ]
    assert summary["tolerance"] is None


def test_a_steady_scene_gets_a_tolerance_that_covers_its_drift(tmp_path):
    scene = write_scene(
        tmp_path, {"bodies": [ball("ball", [0, 0, 0])], "gravity": [0, 0, 0], "test": {"ticks": 30}}
    )
    report = orrery_json("sweep", scene, "--perturb", 1e-3)
    drift, tolerance = report["summary"]["drift"]["position"], report["summary"]["tolerance"]["position"]
    assert 1e-3 < drift < 3**0.5 * 1e-3 and tolerance == 0.005
    assert len({result["hash"] for result in report["results"]}) == 17
    assert orrery_json("sweep", scene, "--perturb", 1e-3, "-j", 1) == report
    assert '"tolerance": {"position":0.005' in orrery("sweep", scene, "--perturb", 1e-3).stdout


@pytest.mark.parametrize("kind", ["spherical", "floating"])
def test_a_robot_with_a_joint_of_several_axes_can_be_perturbed(tmp_path, kind):
    ball_shape = '<collision><geometry><sphere radius="0.1"/></geometry></collision>'
    links = "".join(f'<link name="{name}">{ball_shape}</link>' for name in "abc")
    joints = "".join(
        f'<joint name="{child}" type="{how}"><parent link="{parent}"/><child link="{child}"/>'
        '<origin xyz="0 0.5 0"/></joint>'
        for parent, child, how in [("a", "b", kind), ("b", "c", "continuous")]
    )
    (tmp_path / "arm.urdf").write_text(f'<robot name="arm">{links}{joints}</robot>')
    robots = [{"name": "arm", "file": "arm.urdf"}]
    scene = write_scene(tmp_path, {"gravity": [0, 0, 0], "robots": robots, "test": {"ticks": 1}})
    summary = orrery_json("sweep", scene, "--perturb", 0.1, "--trials", 2)["summary"]
    assert 0 < summary["drift"]["rotation"] <= 4 * 0.1  # three axes, and the hinge


@pytest.mark.parametrize(
    "setting, message",
    [
        ("bodies.carte.friction=1", "has no bodies.carte"),
        ("bodies.carte={}", "has no bodies.carte"),
        ("bodies.crate=7", "object"),
        ("bodies.crate.frition=1", "friction"),
        ("gravity", "PATH=VALUE"),
        ("seed=1:9:99999999", "PATH=VALUE"),
    ],
)
def test_a_bad_setting_is_refused_before_any_run(tmp_path, setting, message):
    assert (
        message
        in orrery(
            "sweep", write_scene(tmp_path, sliding_scene()), "--ticks", 9, "--set", setting, status=2
        ).stderr
    )


def test_a_run_that_halts_is_recorded_and_minimized(tmp_path):
    blast = {"tick": 3, "op": "impulse", "body": "speck", "impulse": [1e9, 0, 0]}
    scene = sliding_scene(commands=[blast])
    scene["bodies"].append(ball("speck", [0, 9, 9], mass=1e-6))
    path, small = tmp_path / "halt.orrery", tmp_path / "small.json"
    result = orrery("run", write_scene(tmp_path, scene), "--ticks", 50, "--record", path, status=1)
    assert "speck" in result.stderr
    assert orrery_json("verify", path)["runs"][0]["ticks"] == 3
    summary = orrery_json("minimize", path, "--halts", "-o", small)
    assert [summary[key] for key in ("bodies", "commands", "ticks")] == [1, 1, 1]
    assert "halted" in orrery("test", small, status=1).stdout


def test_placed_copies_are_taken_apart_without_changing_the_run(tmp_path):
    block = {"shape": {"type": "box", "size": [1, 1, 1]}, "mass": 1}
    grid = {"count": [2, 2, 3], "spacing": 1.75}
    place = [{"template": "block", "position": [0, 0, 1.75], "random_rotation": True, "grid": grid}]
    scene = write_scene(tmp_path, {"bodies": [GROUND], "templates": {"block": block}, "place": place})
    whole, small = tmp_path / "whole.json", tmp_path / "small.json"
    orrery("minimize", scene, "--when", "tick > 100", "--ticks", 200, "--keep", "*", "-o", whole)
    assert (
        orrery_json("run", whole, "--ticks", 200)["bodies"]
        == orrery_json("run", scene, "--ticks", 200)["bodies"]
    )
    orrery("minimize", scene, "--when", "block_9 touches block_5", "--ticks", 200, "-o", small)
    assert [body["name"] for body in json.loads(small.read_text())["bodies"]] == [
        "ground",
        "block_5",
        "block_9",
    ]


def test_nothing_is_dropped_whose_loss_would_have_a_command_refused(tmp_path):
    bodies = [ball(name, [3 * i, 0, 0]) for i, name in enumerate(["crate", "bell", "spare"])]
    scene = write_scene(tmp_path, {"bodies": bodies, "rules": 'after 2 ticks: impulse "bell" 1 0 0'})
    small = json.loads(orrery("minimize", scene, "--when", "crate.z < -1", "--ticks", 60).stdout)
    assert [body["name"] for body in small["bodies"]] == ["crate", "bell"]


def test_an_expectation_with_a_window_is_minimized_within_it(tmp_path):
    expect = [
        {"never": "ball.z > 1.9", "from": 20, "to": 30},
        {"always": "crate.x < 1", "from": 40, "to": 50},
    ]
    scene = write_scene(tmp_path, sliding_scene(test={"ticks": 60, "expect": expect}))
    assert orrery_json("minimize", scene, "-o", tmp_path / "small.json")["ticks"] == 40


def test_a_small_scene_whose_files_have_changed_gets_a_warning(tmp_path):
    def write_rock(base):
        corners = f"v 0 0 {base}\nv 1 0 {base}\nv 0 1 {base}\nv 0 0 {base + 0.5}\n"
        (tmp_path / "rock.obj").write_text(corners + "f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n")

    write_rock(2)
    rock = {"name": "rock", "shape": {"type": "hull", "file": "rock.obj"}, "mass": 1}
    path = record(tmp_path, {"bodies": [GROUND, rock]}, 60)
    flags = [path, "--when", "rock.z < -1", "--keep", "*", "--force", "-o", tmp_path / "small.json"]
    assert not orrery("minimize", *flags).stderr
    write_rock(0)
    assert "have changed" in orrery("minimize", *flags).stderr


def test_things_with_no_name_keep_the_ones_that_the_world_gave_them(tmp_path):
    nameless = {key: value for key, value in ball("", [5, 0, 0]).items() if key != "name"}
    scene = {
        "bodies": [ball("body_2", [0, 0, 0]), nameless],
        "joints": [
            {"type": "ball", "b": "body_2", "anchor": [0, 0, 0]},
            {"type": "ball", "b": "body_3", "anchor": [5, 0, 0]},
        ],
        "commands": [{"tick": 9, "op": "remove_joint", "joint": "joint_2"}],
    }
    flags = ["--when", "body_3.z < -0.2", "--keep", "joint_2", "--ticks", 60]
    small = json.loads(orrery("minimize", write_scene(tmp_path, scene), *flags).stdout)
    assert [[thing["name"] for thing in small[key]] for key in ("bodies", "joints")] == [
        ["body_3"],
        ["joint_2"],
    ]
