"""`diff` and `test` on captures."""

import json

import pytest
from support.captures import HEADER, SCENE, falling_ball, import_table
from support.harness import orrery, orrery_json, write_scene
from support.recordings import record, sliding_scene, sql

TEST = {
    "tolerance": {"position": 0.01},
    "expect": [{"eventually": "ball touches ground", "by": 40}, {"never": "ball.speed > 6"}],
    "images": [{"tick": 50, "width": 96, "height": 64}],
}


def checks(*arguments, status=0):
    [result] = orrery_json("test", *arguments, status=status)["results"]
    return {check["name"]: check for check in result["checks"]}


def failed(found):
    return [name for name, check in found.items() if check["status"] != "passed"]


def test_a_planted_change_is_found_at_its_tick(tmp_path):
    first, same = (import_table(tmp_path, falling_ball(), name=name) for name in ("first", "same"))
    assert orrery_json("diff", first, same)["equal"]
    slipped = import_table(tmp_path, falling_ball(slip_at=45))
    found = orrery_json("diff", first, slipped, "--report", tmp_path / "report.html", status=1)
    assert [found["first"][key] for key in ("tick", "body", "field")] == [45, "ball", "position"]
    assert [contact["with"] for contact in found["first"]["contacts"]["b"]] == ["ground"]
    assert (found["passes_1mm"]["tick"], found["worst"]["error"]) == (45, pytest.approx(0.05))
    words = orrery("diff", first, slipped, status=1).stdout
    assert "capture" in words and "altered" not in words
    shorter = import_table(tmp_path, falling_ball(ticks=30))
    assert orrery_json("diff", first, shorter, status=1)["first"]["where"] == "length"


@pytest.mark.parametrize("columns", ["*", "tick, name, x, y, z, qx, qy, qz, qw"])
def test_a_capture_is_compared_with_a_run_in_what_it_holds(tmp_path, columns):
    scene = sliding_scene(variables={"lives": 3}, rules="when ball touches ground: lives -= 1")
    scene["commands"] = [{"tick": 5, "op": "set", "body": "crate", "friction": 0.1}]
    recording = record(tmp_path, scene, 50)
    table = orrery("sql", recording, f"select {columns} from body_state where tick % 2 = 0", "--csv").stdout
    capture = import_table(tmp_path, table, scene=scene)
    for other in recording, tmp_path / "run-scene.json":
        assert orrery_json("diff", capture, other)["equal"]
    scene["commands"].append({"tick": 20, "op": "impulse", "body": "ball", "impulse": [1, 0, 0]})
    found = orrery_json("diff", write_scene(tmp_path, scene), capture, status=1)
    assert (found["first"]["tick"], found["first"]["body"]) == (22, "ball")


def test_captures_with_no_tick_in_common_are_not_called_equal(tmp_path):
    early = import_table(tmp_path, f"{HEADER}\n1,ball,0,0,1\n3,ball,0,0,1\n", name="early")
    late = import_table(tmp_path, f"{HEADER}\n2,ball,0,0,1\n4,ball,0,0,1\n")
    assert orrery_json("diff", early, late, status=1)["first"]["where"] == "not stored"


@pytest.mark.parametrize("place", ["in the capture", "beside it"])
def test_a_capture_is_tested_with_tolerances_expectations_and_images(tmp_path, place):
    tests = tmp_path / "tests"
    tests.mkdir()
    if place == "beside it":
        write_scene(tests, {"test": {**TEST, "capture": "run.orrery"}}, "drop.json")

    def capture(table):
        scene = {**SCENE, "test": TEST} if place == "in the capture" else SCENE
        import_table(tmp_path, table, scene=scene).replace(tests / "run.orrery")

    capture(falling_ball())
    assert "baseline" in failed(checks(tests, status=1))
    orrery("test", tests, "--update")
    baseline = {file: file.read_bytes() for file in tests.glob("*.baseline/*")}
    capture(falling_ball())
    assert len(checks(tests)) == 4
    orrery("test", tests, "--update")
    assert baseline == {file: file.read_bytes() for file in tests.glob("*.baseline/*")}

    capture(falling_ball().replace("\n44,ball,0,", "\n44,ball,0.005,"))
    orrery("test", tests)
    capture(falling_ball(slip_at=43))
    found = checks(tests, "--report", tmp_path / "report.html", status=1)
    assert failed(found) == ["tolerance", "image tick-50"] and "at tick 43" in json.dumps(found["tolerance"])
    capture(falling_ball().replace("\n20,ball,0,", "\n20,ball,1,"))
    assert "never ball.speed > 6" in failed(checks(tests, status=1))


def test_an_exact_test_compares_two_captures_bit_for_bit(tmp_path):
    scene = {**SCENE, "test": {}}
    orrery("test", import_table(tmp_path, falling_ball(), scene=scene), "--update")
    orrery("test", import_table(tmp_path, falling_ball(), "--engine", "version 2", scene=scene))
    nudged = import_table(tmp_path, falling_ball().replace("\n44,ball,0,", "\n44,ball,1e-9,"), scene=scene)
    assert "tick 44" in json.dumps(checks(nudged, status=1)["exact"])


def test_a_scene_is_held_to_a_captured_baseline(tmp_path):
    scene = {**SCENE, "test": {"ticks": 30, "tolerance": {"position": 0.02}}}
    (tmp_path / "scene.baseline").mkdir()
    import_table(tmp_path, falling_ball(ticks=30)).replace(tmp_path / "scene.baseline" / "run.orrery")
    orrery("test", write_scene(tmp_path, scene))
    assert failed(checks(write_scene(tmp_path, {**scene, "gravity": [0, 0, -9]}), status=1)) == ["tolerance"]


def test_what_a_capture_does_not_show_never_passes(tmp_path):
    capture = import_table(tmp_path, f"{HEADER}\n0,ball,0,0,1\n10,ball,0,0,1\n")
    assert '"test" key' in orrery("test", capture, status=3).stdout

    def outcome(status=1, **keys):
        result = orrery("test", write_scene(tmp_path, {"test": keys}), status=status)
        return result.stdout + result.stderr

    holds = {"capture": capture.name, "expect": [{"always": "ball.z == 1"}]}
    outcome(0, **holds)
    assert "no pose from tick 5 to 5" in outcome(
        capture=capture.name, expect=[{"that": "ball.z == 1", "at": 5}]
    )
    assert "ends at tick 10" in outcome(**holds, ticks=20)
    assert "no commands to replay" in outcome(2, replay=capture.name)
    assert "is no capture" in outcome(2, capture=record(tmp_path, SCENE, 1).name)
    sql(capture, "update run set finished = 0")
    assert "not finished" in outcome(**holds)
