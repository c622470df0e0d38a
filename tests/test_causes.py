"""`orrery diff` and `orrery test` name the change that mattered, which they find by experiment."""

import base64
import copy
import io
import re

import numpy
import pytest
from PIL import Image
from support.harness import EXAMPLES, MAIN, TIMEOUT, orrery, orrery_json, read_scene, write_scene
from support.recordings import pretend_another_engine_made, record, sliding_scene
from support.scene_parts import GROUND, ball, box

WEIGHTLESS = {"gravity": [0, 0, 0], "bodies": [box("left", [0, -5, 0]), box("right", [0, 5, 0])]}
PROP = {"name": "prop", "shape": {"type": "box", "size": [1, 1, 1]}, "position": [0, 0, -50]}
# The search would otherwise stop early on a busy machine.
UNHURRIED = ["--experiment-seconds", TIMEOUT]


def scenes(folder, a, b):
    return write_scene(folder, a, "a.json"), write_scene(folder, b, "b.json")


def diff(folder, a, b, *flags, ticks=120):
    budget = [] if "--experiment-seconds" in flags else UNHURRIED
    return orrery_json("diff", *scenes(folder, a, b), "--ticks", ticks, *budget, *flags, status=1)


def words(folder, a, b, *flags, ticks=120):
    return orrery("diff", *scenes(folder, a, b), "--ticks", ticks, *UNHURRIED, *flags, status=1).stdout


def paths(report):
    return [cause["path"] for cause in report["causes"]]


def push(tick, body, strength):
    return {"tick": tick, "op": "impulse", "body": body, "impulse": [strength, 0, 0]}


def pushed(*commands):
    return {**WEIGHTLESS, "commands": list(commands)}


def throw():
    return read_scene(EXAMPLES / "testing" / "throw.json")


def two_players(order, axis=lambda tick, player: tick % 7 / 7):
    rules = [f"every tick: impulse {name} [axis({name}, x) / 60, 0, 0]" for name in order]
    inputs = [
        {"tick": tick, "op": "input", "player": player, "axes": {"x": axis(tick, player)}}
        for tick in range(200)
        for player in order
    ]
    return {**WEIGHTLESS, "rules": sorted(rules), "commands": inputs}


def test_one_wrong_input_among_inputs_in_another_order(tmp_path):
    def slip(tick, player):
        return -1 if (tick, player) == (117, "right") else tick % 7 / 7

    report = diff(tmp_path, two_players(["left", "right"]), two_players(["right", "left"], slip), ticks=200)
    (cause,) = report["causes"]
    assert (cause["tick"], cause["path"], cause["b"], cause["share"]) == (117, 'input "right".axes.x', -1, 1)
    assert (report["harmless"], report["over_budget"]) == (200, False) and report["experiments"] <= 6


def test_one_large_slip_stands_out_of_a_control_that_is_always_a_little_off(tmp_path):
    def noisy(tick, player):
        return tick % 7 / 7 + (0 if player == "left" else -1 if tick == 117 else 1e-5)

    order = ["left", "right"]
    slip, noise = diff(tmp_path, two_players(order), two_players(order, noisy), ticks=200)["causes"]
    assert (slip["tick"], slip["count"], noise["tick"], noise["last_tick"], noise["count"]) == (
        117,
        1,
        0,
        199,
        199,
    )
    assert slip["share"] > 0.99


def test_a_large_late_change_outranks_a_small_early_one(tmp_path):
    path, changed = write_scene(tmp_path, throw()), throw()
    orrery("test", path, "--update")
    changed["bodies"][1]["friction"] = 0.51
    changed["bodies"][2]["restitution"] = 0.1  # of the fence, which nothing touches
    changed["commands"][0]["impulse"] = [4.2, 0, 6.5]
    write_scene(tmp_path, changed)
    page, junit = tmp_path / "report.html", tmp_path / "junit.xml"
    lines = orrery("test", path, "--report", page, "--junit", junit, *UNHURRIED, status=1).stdout.splitlines()
    assert re.search(r'cause \(command at tick 10, .*9\d% .*impulse "crate".impulse', lines[2])
    assert 'bodies["crate"].friction' in lines[3] and "1 other difference adds nothing" in lines[4]
    assert "impulse" in re.search(r"<pre.*", page.read_text())[0]
    assert 'message="exact: cause (command' in junit.read_text()


def test_shares_follow_from_the_sizes_of_changes_that_add_up(tmp_path):
    report = diff(
        tmp_path,
        pushed(push(0, "left", 1), push(1, "left", 1)),
        pushed(push(0, "left", 2), push(1, "left", 4)),
    )
    assert [(cause["tick"], cause["share"], cause["alone"]) for cause in report["causes"]] == [
        (1, pytest.approx(0.75, abs=0.01), pytest.approx(3 * 119 / 60, rel=1e-3)),
        (0, pytest.approx(0.25, abs=0.01), pytest.approx(2, rel=1e-3)),
    ]


def test_changes_that_only_act_together_are_both_named(tmp_path):
    def scene(value):
        return {
            **WEIGHTLESS,
            "variables": {"armed": value, "ready": value},
            "bodies": [box("left", [0, -5, 0]), box("right", [0, 5, 0], friction=value)],
            "rules": ["every tick: impulse left [armed * ready, 0, 0]"],
        }

    report = diff(tmp_path, scene(0), scene(1))
    assert {cause["path"]: cause["share"] for cause in report["causes"]} == {
        "variables.armed": 0.5,
        "variables.ready": 0.5,
    }
    assert report["harmless"] == 1


def test_one_change_is_found_among_hundreds_within_the_budget(tmp_path):
    def scene(friction, mass):
        bodies = [box(f"b{i}", [3 * i, 0, 0], friction=friction) for i in range(300)]
        bodies[211]["mass"] = mass
        bodies[40]["linear_damping"] = friction
        return {"gravity": [0, 0, 0], "bodies": bodies, "commands": [push(2, "b211", 1)]}

    a, b = scene(0.5, 1), scene(0.6, 2)
    report = diff(tmp_path, a, b, ticks=10)
    assert (paths(report), report["harmless"]) == (['bodies["b211"].mass'], 301)
    assert diff(tmp_path, a, b, "-j", 1, ticks=10) == report
    for flags in ["--experiments", 3], ["--experiment-seconds", 0]:
        short = diff(tmp_path, a, b, *flags, ticks=10)
        assert short["over_budget"] and short["experiments"] <= 3 and short["harmless"] == 0
        assert [cause["share"] for cause in short["causes"]] == [None] * 3
    assert "not tried" in words(tmp_path, a, b, "--experiments", 0, ticks=10)


def test_a_command_that_moved_is_one_change(tmp_path):
    (cause,) = diff(tmp_path, pushed(push(10, "left", 1)), pushed(push(14, "left", 1)))["causes"]
    assert (cause["path"], cause["a"], cause["b"]) == ('impulse "left".tick', 10, 14)


def test_an_order_that_matters_is_named(tmp_path):
    stop = {"tick": 5, "op": "set", "body": "left", "velocity": [0, 0, 0]}
    a, b = pushed(stop, push(5, "left", 1)), pushed(push(5, "left", 1), stop)
    assert paths(diff(tmp_path, a, b)) == ["the order of commands"]


def test_a_joint_and_the_body_that_it_needs_are_told_apart(tmp_path):
    a = {"bodies": [ball("bob", [1, 0, 5])]}
    b = {
        "bodies": [*a["bodies"], PROP],
        "joints": [{"name": "tie", "type": "fixed", "a": "prop", "b": "bob"}],
    }
    causes = diff(tmp_path, a, b)["causes"]
    assert [(cause["path"], cause["share"]) for cause in causes] == [
        ('joints["tie"]', 1),
        ('bodies["prop"]', 0),
    ]


def test_a_limit_that_refuses_a_command_is_a_cause(tmp_path):
    scene = {
        "templates": {"pea": ball(None, [0, 0, 0])},
        "rules": "every 0.1s: spawn pea at [time * 30, 0, 5]",
    }
    del scene["templates"]["pea"]["name"], scene["templates"]["pea"]["position"]
    few = record(tmp_path, scene, 40, "--max-bodies", 3, name="few")
    report = orrery_json("diff", few, record(tmp_path, scene, 40), status=1)
    assert [(cause["kind"], cause["path"], cause["a"]) for cause in report["causes"]] == [
        ("limit", "max-bodies", 3)
    ]


def test_the_engine_is_weighed_beside_the_scene(tmp_path):
    old = record(tmp_path, pushed(push(10, "left", 1)), 60, name="old")
    pretend_another_engine_made(old)
    report = orrery_json("diff", old, write_scene(tmp_path, pushed(push(10, "left", 2))), status=1)
    assert [(cause["kind"], cause["share"]) for cause in report["causes"]] == [("command", 1), ("engine", 0)]


def rename(scene):
    scene["bodies"][1]["name"] = "chest"
    scene["commands"][0]["body"] = "chest"
    scene["rules"] = [line.replace("crate", "chest") for line in scene["rules"]]


ROSTER_CHANGES = {
    "added": (lambda scene: scene["bodies"].insert(0, PROP), {"name": "prop"}, 'bodies["prop"]'),
    "removed": (lambda scene: scene["bodies"].pop(), {"name": "ball"}, 'bodies["ball"]'),
    "renamed": (rename, {"name": "crate", "to": "chest"}, 'bodies["crate"].name'),
    "reordered": (
        lambda scene: scene["bodies"].insert(1, scene["bodies"].pop()),
        {"name": "ball", "before": "crate"},
        "the order of bodies",
    ),
}


@pytest.mark.parametrize("kind", ROSTER_CHANGES)
def test_bodies_that_come_and_go_are_told_as_such_and_add_no_drift(tmp_path, kind):
    change, entry, path = ROSTER_CHANGES[kind]
    a = sliding_scene(commands=[push(30, "crate", 1)], rules=["var falls", "when crate.z < 0: falls += 1"])
    b = copy.deepcopy(a)
    change(b)
    report = diff(tmp_path, a, b)
    assert {key: value for key, value in report["bodies"].items() if value} == {kind: [{**entry, "tick": 0}]}
    assert (paths(report), report["passes_1mm"], report["worst"]) == ([path], None, None)
    assert f'{kind} in B: "{entry["name"]}"' in words(tmp_path, a, b)

    b["commands"][0]["impulse"][0] = 2
    report = diff(tmp_path, a, b)
    assert (report["causes"][0]["tick"], report["causes"][0]["share"], report["passes_1mm"]["tick"]) == (
        30,
        1,
        31,
    )


def test_bodies_without_names_are_followed_when_their_ids_shift(tmp_path):
    a = {
        "bodies": [
            {"shape": {"type": "sphere", "radius": 0.5}, "mass": 1, "position": [3 * i, 0, 0]}
            for i in range(3)
        ],
        "templates": {"pea": {"shape": {"type": "sphere", "radius": 0.1}, "mass": 1}},
        "rules": "every 0.5s: spawn pea at [time * 30, 9, 5]",
    }
    report = diff(tmp_path, a, {**a, "bodies": [PROP, *a["bodies"]]})
    assert {key for key, value in report["bodies"].items() if value} == {"added"}
    assert (paths(report), report["worst"]) == (['bodies["prop"]'], None)


def test_a_body_that_goes_sooner_in_one_run_was_not_removed_from_its_scene(tmp_path):
    a, b = (pushed({"tick": tick, "op": "remove", "body": "left"}) for tick in (20, 10))
    bodies = diff(tmp_path, a, b)["bodies"]
    assert {key: value for key, value in bodies.items() if value} == {
        "only_in_a": [{"name": "left", "tick": 11}]
    }


def test_runs_with_no_body_in_common_are_not_said_to_move_alike(tmp_path):
    output = words(tmp_path, WEIGHTLESS, {"bodies": [ball("ball", [0, 0, 0])]})
    assert "no body is in both runs" in output and "alike" not in output


def test_a_renamed_body_keeps_to_its_tolerance(tmp_path):
    scene = sliding_scene(test={"ticks": 30, "tolerance": {"position": 0.01}})
    orrery("test", write_scene(tmp_path, scene), "--update")
    scene["bodies"][1]["name"] = "chest"
    orrery("test", write_scene(tmp_path, scene))
    scene["bodies"][1]["velocity"][0] += 1
    assert '"chest" is' in orrery("test", write_scene(tmp_path, scene), status=1).stdout


@pytest.mark.parametrize("old, new", [("crate_b", "chest"), ("chest", "crate_b")])
def test_a_new_name_takes_no_body_out_of_its_tolerance(tmp_path, old, new):
    def scene(name, speed):
        bodies = [box("crate_a", [0, 0, 0]), box(name, [0, 5, 0], velocity=[speed, 0, 0])]
        test = {"ticks": 60, "tolerance": {"position": 0.01, "bodies": ["crate*"]}}
        return write_scene(tmp_path, {**WEIGHTLESS, "bodies": bodies, "test": test})

    orrery("test", scene(old, 0), "--update")
    (check,) = orrery_json("test", scene(new, 0))["results"][0]["checks"]
    assert f'renamed in this run: "{old}" to "{new}"' in check["lines"]
    assert f'at tick 1, "{new}" is 0.0167 m' in orrery("test", scene(new, 1), status=1).stdout


@pytest.mark.parametrize("is_spawned", [False, True])
@pytest.mark.parametrize("is_added", [False, True])
def test_what_moves_a_body_that_one_run_lacks_is_no_cause_of_the_error(tmp_path, is_added, is_spawned):
    extra = box("extra", [0, 20, 0])
    plain, other = pushed(push(10, "left", 1)), pushed(push(10, "left", 2), push(20, "extra", 50))
    if is_spawned:
        other["commands"].insert(0, {"tick": 5, "op": "spawn", "body": extra})
    else:
        other["bodies"] = [*other["bodies"], extra]
    report = diff(tmp_path, *((plain, other) if is_added else (other, plain)))
    assert [(cause["path"], cause["share"]) for cause in report["causes"] if cause["share"]] == [
        ('impulse "left".impulse', 1)
    ]


@pytest.mark.parametrize(
    "keys",
    [
        {"explain": True},
        {"tolerance": {"position": 1000}},
        {"images": [{"tick": 0, "width": 32, "height": 24}]},
    ],
    ids=["explain", "a tolerance that holds", "an image that holds"],
)
def test_a_failed_expectation_is_explained_by_what_moves_its_own_bodies(tmp_path, keys):
    def scene(left, right):
        test = {"ticks": 70, "expect": [{"never": "left.x > 2"}], **keys}
        pushes = pushed(push(10, "left", left), push(10, "right", right))
        return write_scene(tmp_path, {**pushes, "test": test})

    orrery("test", scene(1, 1), "--update")
    orrery("test", scene(1.5, 50))
    check = orrery_json("test", scene(3, 50), status=1)["results"][0]["checks"][0]
    assert paths(check["comparison"]) == ['impulse "left".impulse']
    assert check["comparison"]["worst"]["error"] == pytest.approx(2, rel=1e-3)
    assert any(line.startswith("cause (command at tick 10") for line in check["lines"])


@pytest.mark.parametrize("exact, causes", [(True, ["right", "left"]), (False, ["left"])])
def test_a_tolerance_blames_what_moves_its_own_bodies(tmp_path, exact, causes):
    test = {"ticks": 30, "exact": exact, "tolerance": {"position": 0.01, "bodies": ["left"]}}
    orrery("test", write_scene(tmp_path, {**WEIGHTLESS, "test": test}), "--update")
    path = write_scene(tmp_path, {**pushed(push(1, "left", 1), push(1, "right", 9)), "test": test})
    comparison = orrery_json("test", path, status=1)["results"][0]["checks"][0]["comparison"]
    assert [cause["b"]["body"] for cause in comparison["causes"]] == causes


@pytest.mark.parametrize("form", ["lines", "text", "file", "command"])
def test_a_changed_rule_shows_its_lines(tmp_path, form):
    def scene(name, strength, remark):
        lines = [f"var unused_{i}" for i in range(30)] + [f"after 0.5s: impulse left [{strength}, 0, 0]"]
        lines[2:2] = [f"# {remark}"]
        (tmp_path / name).mkdir()
        (tmp_path / name / "game.rules").write_text("\n".join(lines) + "\n")
        keys = {
            "lines": {"rules": lines},
            "text": {"rules": "\n".join(lines)},
            "file": {"rules": {"file": "game.rules"}},
            "command": {"commands": [{"tick": 3, "op": "set_rules", "rules": lines}]},
        }
        return write_scene(tmp_path / name, {**WEIGHTLESS, **keys[form]})

    flags = ["diff", scene("a", 1, "first"), scene("b", 2, "second"), "--ticks", 60]
    report = orrery_json(*flags, status=1)
    assert [(cause["lines"], cause["b"]) for cause in report["causes"]] == [
        ([32, 32], "after 0.5s: impulse left [2, 0, 0]")
    ]
    assert orrery(*flags, status=1).stdout.splitlines()[1:4] == [
        "  - 32: after 0.5s: impulse left [1, 0, 0]",
        "  + 32: after 0.5s: impulse left [2, 0, 0]",
        "1 other difference adds nothing to this",
    ]


def test_a_long_value_is_shown_from_where_it_differs(tmp_path):
    def scene(height):
        heights = [[0] * 20 for _ in range(20)]
        heights[15][15] = height
        return {
            "bodies": [{"name": "land", "shape": {"type": "heightfield", "size": [9, 9], "heights": heights}}]
        }

    cause = words(tmp_path, scene(0.25), scene(0.75), ticks=1).splitlines()[0]
    assert "0.25" in cause and "0.75" in cause


def image_check(path, status):
    (result,) = orrery_json("test", path, status=status)["results"]
    return result["checks"][-1]


def pictured(**keys):
    view = {"name": "main", "eye": [0, -6, 3], "target": [0, 0, 0.5]}
    bodies = [GROUND, box("crate", [-1, 0, 0.5]), ball("ball", [1, 0, 0.5]), box("unseen", [0, -50, 0.5])]
    test = {"ticks": 1, "exact": False, "images": [{"width": 96, "height": 72, "shadows": False}]}
    return copy.deepcopy({"bodies": bodies, "views": [view], "test": test, **keys})


@pytest.mark.parametrize("keys, status", [({}, 1), ({"default_colors": "name"}, 0)])
def test_an_unseen_prop_shifts_colours_unless_they_follow_names(tmp_path, keys, status):
    scene = pictured(**keys)
    orrery("test", write_scene(tmp_path, scene), "--update")
    scene["bodies"].insert(0, PROP)
    check = image_check(write_scene(tmp_path, scene), status)
    assert any('"default_colors": "name"' in line for line in check["lines"]) == (status == 1)


def test_an_image_blames_only_what_it_shows(tmp_path):
    scene = pictured()
    orrery("test", write_scene(tmp_path, scene), "--update")
    scene["bodies"][1].update(color="#000000", friction=0.9)
    scene["bodies"][3]["color"] = "#000000"
    scene["bodies"].append(PROP)
    check = image_check(write_scene(tmp_path, scene), 1)
    assert (paths(check), check["harmless"]) == (['bodies["crate"].color'], 3)
    assert not any("default_colors" in line for line in check["lines"])


@pytest.mark.parametrize("wall_size, wall_position", [([9, 0.1, 3], [0, -1, 1.5]), ([3, 3, 3], [0, 0, 0.5])])
def test_a_picture_shows_the_body_and_not_what_hides_it(tmp_path, wall_size, wall_position):
    wall = {"name": "wall", "shape": {"type": "box", "size": wall_size}, "position": wall_position}
    crate = box("crate", [0, 0, 0.5], color="#00ff00", collides_with=[1])
    scene = pictured(
        gravity=[0, 0, 0], bodies=[wall, crate], test={"ticks": 1, "expect": [{"that": "crate.z < 0"}]}
    )
    (picture,) = image_check(write_scene(tmp_path, scene), 1)["pictures"]
    pixels = numpy.array(Image.open(io.BytesIO(base64.b64decode(picture["url"].split(",")[1])))).astype(int)
    assert (pixels[..., 1] - pixels[..., 0] > 50).mean() > 0.05
    assert ('Left out, as in the way: "wall"' in picture["caption"]) == (wall_size[1] == 3)


def test_diff_tells_of_other_runs_and_a_run_can_be_the_last(tmp_path, serve):
    path = tmp_path / "forks.orrery"
    server = serve(write_scene(tmp_path, WEIGHTLESS), "--paused", "--record", path)
    server.post(f"{MAIN}/step", {"ticks": 20})
    server.post(f"{MAIN}/fork", {"name": "other", "tick": 10})
    kick = {"op": "impulse", "body": "left", "impulse": [1, 0, 0]}
    server.post("/api/worlds/other/step", {"ticks": 10, "commands": [kick]})
    server.stop()
    assert "B is run 1 of the 2 in its file; --run-b" in orrery("diff", path, path).stdout
    report = orrery_json("diff", path, path, "--run-b", "last", status=1)
    assert (report["runs"], report["causes"][0]["tick"]) == ([{"run": 1, "of": 2}, {"run": 2, "of": 2}], 10)
    assert "of the" not in orrery("diff", *scenes(tmp_path, WEIGHTLESS, WEIGHTLESS), "--ticks", 1).stdout
    assert [run["run"] for run in orrery_json("verify", path, "--run", "last")["runs"]] == [2]
    assert orrery_json("run", path, "--run", "last")["bodies"][0]["velocity"] == [1, 0, 0]
    assert "or last" in orrery("diff", path, path, "--run", "latest", status=2).stderr
