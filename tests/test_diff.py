"""`orrery diff`: where two runs part, and why."""

import numpy
import pytest
from support.harness import MAIN, orrery, orrery_json, write_scene
from support.recordings import pretend_another_engine_made, record, sliding_scene
from support.scene_parts import GROUND, ball, box, tetrahedron

ONE_BIT_MORE = float(numpy.nextafter(numpy.float32(1), numpy.float32(2)))
WEIGHTLESS = {"gravity": [0, 0, 0], "bodies": [box("bystander", [0, 5, 0]), box("crate", [0, 0, 0])]}


def push(strength):
    return {"op": "impulse", "body": "crate", "impulse": [strength, 0, 0]}


def diff(folder, a, b, ticks=120):
    return orrery_json(
        "diff", record(folder, a, ticks, name="a"), record(folder, b, ticks, name="b"), status=1
    )


@pytest.mark.parametrize("over_http", [False, True])
def test_one_bit_in_an_impulse_is_traced_to_its_tick_body_and_command(tmp_path, serve, over_http):
    paths = []
    for name, strength in ("a", 1), ("b", ONE_BIT_MORE):
        later = {"tick": 150, **push(0 if name == "a" else 1e-9)}
        if over_http:
            paths.append(tmp_path / f"{name}.orrery")
            server = serve(
                write_scene(tmp_path, {**WEIGHTLESS, "commands": [later]}), "--paused", "--record", paths[-1]
            )
            server.post(f"{MAIN}/step", {"ticks": 137})
            server.post(f"{MAIN}/step", {"ticks": 63, "commands": [push(strength)]})
            assert server.stop() == 0
        else:
            paths.append(
                record(
                    tmp_path,
                    {**WEIGHTLESS, "commands": [{"tick": 137, **push(strength)}, later]},
                    200,
                    name=name,
                )
            )
    report = orrery_json("diff", *paths, status=1)
    first = report["first"]
    assert (report["equal"], first["tick"], first["body"]) == (False, 138, "crate")
    assert first["field"] in ("position", "velocity") and first["a"] != first["b"]
    assert first["a"] == pytest.approx(first["b"], rel=1e-6)
    (cause,) = report["causes"]
    assert (cause["kind"], cause["tick"], cause["path"]) == ("command", 137, 'impulse "crate".impulse')
    assert [numpy.float32(cause[side][0]) for side in "ab"] == [1, ONE_BIT_MORE]
    assert report["passes_1mm"] is None


def test_a_friction_is_named_as_the_cause_and_a_colour_is_not(tmp_path):
    changed = sliding_scene()
    changed["bodies"][1].update(friction=0.25, color="#ff0000")
    report = diff(tmp_path, sliding_scene(), changed)
    cause = {
        "kind": "scene",
        "path": 'bodies["crate"].friction',
        "a": None,
        "b": 0.25,
        "count": 1,
        "share": 1,
    }
    assert report["causes"] == [{**cause, "alone": report["worst"]["error"]}]
    assert [report["first"][key] for key in ("tick", "body", "field", "a", "b")] == [
        0,
        "crate",
        "friction",
        0.5,
        0.25,
    ]
    # The decelerations differ by a = g (0.5 - sqrt(0.5 * 0.25)), and a t^2 / 2 is 1 mm after 2.2 ticks.
    assert report["passes_1mm"]["body"] == "crate" and report["passes_1mm"]["tick"] in (2, 3)


@pytest.mark.parametrize("name", ["color", "texture", "material", "visual"])
def test_a_thing_that_is_named_like_a_key_of_looks_is_still_a_cause(tmp_path, name):
    def scene(value, color):
        return {
            "variables": {name: value},
            "surfaces": {name: {"friction": value}},
            "templates": {name: {"shape": {"type": "sphere", "radius": 1}, "mass": value, "color": color}},
            "bodies": [box("crate", [0, 9, 0], surface=name)],
            "place": [{"template": name}],
        }

    def held(value):
        return {"commands": [{"tick": 0, "op": "input", "axes": {name: value}}]}

    causes = diff(tmp_path, scene(1, "#f00"), scene(2, "#00f"), ticks=2)["causes"]
    paths = [f"variables.{name}", f"surfaces.{name}.friction", f"templates.{name}.mass"]
    assert sorted(cause["path"] for cause in causes) == sorted(paths)
    (tmp_path / "input").mkdir()
    causes = diff(tmp_path / "input", held(0.5), held(1), ticks=2)["causes"]
    assert [cause["path"] for cause in causes] == [f"input.axes.{name}"]


def test_equal_runs_and_runs_of_different_lengths(tmp_path):
    a, b = record(tmp_path, sliding_scene(), 50, name="a"), record(tmp_path, sliding_scene(), 60, name="b")
    report = orrery_json("diff", a, tmp_path / "b-scene.json")
    assert (report["equal"], report["first"], report["causes"]) == (True, None, [])
    first = orrery_json("diff", a, b, status=1)["first"]
    assert (first["tick"], first["where"]) == (51, "length")


def test_the_contacts_of_the_body_are_given(tmp_path):
    shove = {"tick": 20, **push(0.5)}
    first = diff(tmp_path, sliding_scene(), sliding_scene(commands=[shove]))["first"]
    for contacts in first["contacts"].values():
        assert {contact["with"] for contact in contacts} == {"ground"}
        assert sum(contact["impulse"] for contact in contacts) == pytest.approx(9.81 / 60, rel=0.05)
        assert contacts[0]["normal"] == pytest.approx([0, 0, -1], abs=1e-4)


def test_a_difference_outside_the_bodies_is_followed_until_it_shows(tmp_path):
    def held(ticks):
        return {
            **WEIGHTLESS,
            "commands": [{"tick": 10, "op": "force", "body": "crate", "force": [1, 0, 0], "ticks": ticks}],
        }

    report = diff(tmp_path, held(20), held(30))
    assert (report["first"]["tick"], report["first"]["where"], report["first"]["body"]) == (
        11,
        "outside the bodies",
        None,
    )
    assert (report["first_shown"]["tick"], report["first_shown"]["body"]) == (31, "crate")


def test_a_tick_that_was_not_stored_is_said_to_be_so(tmp_path):
    a = record(tmp_path, WEIGHTLESS, 60, "--poses", 25, name="a")
    b = record(tmp_path, {**WEIGHTLESS, "commands": [{"tick": 10, **push(1)}]}, 60, name="b")
    assert orrery_json("diff", a, b, status=1)["first"]["body"] == "crate"
    pretend_another_engine_made(a)
    report = orrery_json("diff", a, b, status=1)
    assert (report["first"]["tick"], report["first"]["where"], report["first_shown"]["tick"]) == (
        11,
        "not stored",
        25,
    )
    assert [cause["kind"] for cause in report["causes"]] == ["command", "engine"]
    assert report["worst"] == {"tick": 60, "body": "crate", "error": pytest.approx(50 / 60, abs=1e-4)}


def test_a_changed_mesh_is_an_asset_cause(tmp_path):
    scene = {"bodies": [GROUND, {"name": "rock", "shape": {"type": "hull", "file": "rock.obj"}, "mass": 1}]}
    paths = []
    for height in 1, 2:
        (tmp_path / "rock.obj").write_text(tetrahedron(z=height))
        paths.append(record(tmp_path, scene, 5, name=str(height)))
    report = orrery_json("diff", *paths, status=1)
    assert [(cause["kind"], cause["path"]) for cause in report["causes"]] == [
        ("asset", 'bodies["rock"].shape.file')
    ]
    assert report["first"]["field"] == "shape"


def test_bodies_are_matched_by_name_when_one_is_inserted(tmp_path):
    grown = sliding_scene()
    grown["bodies"].insert(1, ball("new <&> ball", [9, 9, 9]))
    report = diff(tmp_path, sliding_scene(), grown, 5)
    assert [report["first"][key] for key in ("body", "field", "a", "b")] == [
        "new <&> ball",
        "exists",
        False,
        True,
    ]
    assert [cause["path"] for cause in report["causes"]] == ['bodies["new <&> ball"]']
    output = orrery("diff", tmp_path / "a.orrery", tmp_path / "b.orrery", status=1).stdout
    assert 'added in B: "new <&> ball"' in output


def test_a_report_plots_the_error_and_draws_the_ghost(tmp_path):
    path, page = record(tmp_path, sliding_scene(), 30), tmp_path / "diff.html"
    scene = sliding_scene()
    scene["bodies"][1]["friction"] = 0.1
    orrery("diff", path, write_scene(tmp_path, scene), "--report", page, status=1)
    for part in "friction", "<svg", "as a ghost", "data:image/png":
        assert part in page.read_text()
    orrery("diff", "--report", path, path, path, status=2)
    orrery("diff", path, path, "--report", page)
    assert "<svg" not in page.read_text()
