"""`orrery test`: baselines, tolerances, expectations, golden images, reports and shards."""

import json
import shutil
import xml.etree.ElementTree as xml

import jsonschema
import numpy
import pytest
from PIL import Image
from support.harness import orrery, orrery_json, write_scene
from support.recordings import add_command, pretend_another_engine_made, record, sliding_scene, sql
from support.scene_parts import GROUND, ball, box

SMALL_IMAGE = {"tick": 20, "name": "shot", "width": 160, "height": 120}


def run_suite(folder, *flags, status=0):
    return orrery_json("test", folder, *flags, status=status)["results"]


def checks_of(folder, status):
    (result,) = run_suite(folder, status=status)
    return {check["name"]: check for check in result["checks"]}


def with_baseline(folder, scene, name="x.json"):
    path = write_scene(folder, scene, name)
    orrery("test", path, "--update")
    return path


def files_under(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_only_update_writes_a_baseline_and_a_missing_one_fails(tmp_path):
    assert "no tests were found" in orrery("test", tmp_path, status=1).stdout
    write_scene(tmp_path, sliding_scene(test={"ticks": 30, "images": [SMALL_IMAGE]}), "x.json")
    write_scene(tmp_path, sliding_scene(), "no test.json")
    assert "--update" in orrery("test", tmp_path, status=1).stdout
    assert not (tmp_path / "x.baseline").exists()
    assert "baseline written" in orrery("test", tmp_path, "--update").stdout
    written = files_under(tmp_path)
    assert sorted(path.name for path in (tmp_path / "x.baseline").iterdir()) == [
        "renderer.txt",
        "run.orrery",
        "shot.png",
    ]
    assert [check["status"] for check in checks_of(tmp_path, 0).values()] == ["passed", "passed"]
    assert "baseline written" not in orrery("test", tmp_path, "--update").stdout
    assert files_under(tmp_path) == written


@pytest.mark.parametrize("tick", [0, 1, 11, 20])
def test_an_unchanged_scene_fails_at_any_tick_whose_hash_differs(tmp_path, tick):
    path = with_baseline(tmp_path, sliding_scene(test={"ticks": 20, "exact": True, "images": [SMALL_IMAGE]}))
    orrery("run", path, "--ticks", 20, "--record", tmp_path / "x.baseline" / "run.orrery", "--force")
    orrery("test", tmp_path)
    sql(tmp_path / "x.baseline" / "run.orrery", f"UPDATE tick SET hash = '{1:016x}' WHERE tick = {tick}")
    checks = checks_of(tmp_path, 1)
    assert any(f"tick {tick}" in line for line in checks["exact"]["lines"])
    assert checks["image shot"]["lines"] == []


def test_a_test_never_takes_commands_from_its_baseline(tmp_path, serve):
    path = write_scene(tmp_path, sliding_scene(test={"ticks": 20, "exact": True}), "x.json")
    (tmp_path / "x.baseline").mkdir()
    server = serve(path, "--paused", "--record", tmp_path / "x.baseline" / "run.orrery")
    gravity = {"op": "gravity", "gravity": [1, 0, 0]}
    server.post("/api/worlds/main/step", {"ticks": 20, "commands": [gravity]})
    server.stop()
    assert "gravity" in orrery("test", path, status=1).stdout


def test_an_exact_failure_names_its_tick_body_and_cause(tmp_path):
    scene = sliding_scene(
        test={"ticks": 90}, commands=[{"tick": 33, "op": "impulse", "body": "ball", "impulse": [1, 0, 0]}]
    )
    with_baseline(tmp_path, scene)
    scene["commands"][0]["impulse"][0] = 1.01
    write_scene(tmp_path, scene, "x.json")
    before = files_under(tmp_path)
    comparison = checks_of(tmp_path, 1)["exact"]["comparison"]
    assert (comparison["first"]["tick"], comparison["first"]["body"]) == (34, "ball")
    assert [(cause["kind"], cause["tick"]) for cause in comparison["causes"]] == [("command", 33)]
    assert files_under(tmp_path) == before


def drifter(speed, spin=0, **tolerance):
    body = box("drifter", [0, 0, 0], velocity=[speed, 0, 0], angular_velocity=[0, 0, spin])
    return {
        "gravity": [0, 0, 0],
        "bodies": [body, ball("other", [0, 9, 0])],
        "test": {"ticks": 60, "tolerance": tolerance},
    }


@pytest.mark.parametrize("another_engine", [False, True])
@pytest.mark.parametrize(
    "changed, status",
    [
        (drifter(1.009, position=0.01), 0),
        (drifter(1.011, position=0.01), 1),
        (drifter(1.011, position=0.01, bodies=["oth*"]), 0),
        (drifter(1, 0.017, rotation_deg=1), 0),
        (drifter(1, 0.018, position=1, rotation_deg=1), 1),
        ({**drifter(1, position=9), "bodies": []}, 1),
    ],
)
def test_tolerances(tmp_path, changed, status, another_engine):
    with_baseline(tmp_path, drifter(1, position=0.01))
    if another_engine:
        pretend_another_engine_made(tmp_path / "x.baseline" / "run.orrery")
    write_scene(tmp_path, changed, "x.json")
    assert list(checks_of(tmp_path, status)) == ["tolerance"]


def test_a_tolerance_with_no_poses_to_judge_by_names_what_changed(tmp_path):
    before, after = drifter(1, position=0.01), drifter(2, position=0.01)
    before["test"]["poses"] = 0
    with_baseline(tmp_path, before)
    pretend_another_engine_made(tmp_path / "x.baseline" / "run.orrery")
    write_scene(tmp_path, after, "x.json")
    check = checks_of(tmp_path, 3)["tolerance"]
    assert [cause["kind"] for cause in check["comparison"]["causes"]] == ["scene", "engine"]
    assert not any("was altered" in line for line in check["lines"])


def test_an_exact_check_against_another_engine_is_never_a_pass(tmp_path):
    with_baseline(tmp_path, sliding_scene(test={"ticks": 10}))
    pretend_another_engine_made(tmp_path / "x.baseline" / "run.orrery")
    assert "--update" in orrery("test", tmp_path, "--junit", tmp_path / "junit.xml", status=3).stdout
    assert xml.parse(tmp_path / "junit.xml").find(".//error").get("type") == "cannot judge"
    write_scene(tmp_path, sliding_scene(test={"ticks": 10}), "y.json")
    orrery("test", tmp_path, status=1)
    (tmp_path / "z.json").write_text('{"test": {')
    orrery("test", tmp_path, status=2)


def test_expectations(tmp_path):
    # The ball is 1 m down after 27.1 ticks, and 2 m down after 38.3.
    expected = [
        ({"eventually": "ball.z < -1", "by": 30}, "passed"),
        ({"eventually": "ball.z < -1", "by": 25}, "failed"),
        ({"never": "ball.z < -1", "to": 25}, "passed"),
        ({"never": "ball.z < -1"}, "failed"),
        ({"always": "ball.z < -1", "from": 30}, "passed"),
        ({"always": "ball.z > -2"}, "failed"),
        ({"that": "ball.z < -4"}, "passed"),
        ({"that": "ball.z < -4", "at": 40}, "failed"),
        ({"eventually": "ball in bin", "name": "scores"}, "passed"),
    ]
    bin_ = {
        "name": "bin",
        "shape": {"type": "box", "size": [2, 2, 2]},
        "position": [0, 0, -4],
        "sensor": True,
    }
    write_scene(
        tmp_path,
        {
            "bodies": [ball("ball", [0, 0, 0]), bin_],
            "test": {"ticks": 60, "expect": [e for e, _ in expected]},
        },
    )
    checks = checks_of(tmp_path, 1)
    assert [check["status"] for check in checks.values()] == [status for _, status in expected]
    assert checks["always ball.z > -2"]["lines"][0] == "`ball.z > -2` is false at tick 39"
    assert "scores" in checks


@pytest.mark.parametrize(
    "test, message",
    [
        ({"ticks": 5, "expect": [{"never": "crate touches grund"}]}, "ground"),
        ({"ticks": 5, "expect": [{"never": "crate.z <"}]}, "test.expect[0].never"),
        ({"ticks": 5, "expect": [{"never": "crate.z < 0", "from": 6}]}, "within the test's 5"),
        ({"ticks": 5, "expect": [{}]}, "give one of"),
        ({"tick": 5}, "ticks"),
        ({"exact": False}, "check nothing"),
        ({"images": [{"name": "../up"}]}, "cannot name a file"),
        ({"images": [{}, {"width": 9}]}, "two images"),
        ({"images": [{"widht": 9}]}, "width"),
    ],
)
def test_a_faulty_test_is_bad_input(tmp_path, test, message):
    write_scene(tmp_path, sliding_scene(test=test))
    assert message in orrery("test", tmp_path, "--update", status=2).stdout
    assert not (tmp_path / "scene.baseline").exists()


def test_a_refused_command_fails_unless_it_is_expected(tmp_path):
    commands = [
        {"tick": 2, "op": "remove", "body": "ball"},
        {"tick": 5, "op": "impulse", "body": "ball", "impulse": [1, 0, 0]},
    ]
    for refused, status in (
        ([], 1),
        ([{"op": "impulse", "tick": 6}], 1),
        ([{"op": "imp*"}, {"op": "set"}], 1),
        ([{"op": "impulse", "tick": 5}], 0),
    ):
        write_scene(tmp_path, sliding_scene(commands=commands, test={"ticks": 10, "refused": refused}))
        orrery("test", tmp_path, "--update", status=status)
        assert (tmp_path / "scene.baseline").exists() == (status == 0)
    orrery("test", record(tmp_path, sliding_scene(commands=commands), 10), status=1)


def test_recordings_are_tests_and_a_scene_can_replay_ones_commands(tmp_path):
    jump = {"op": "impulse", "body": "crate", "impulse": [0, 0, 9]}
    path = record(tmp_path, sliding_scene(), 40, name="play")
    write_scene(
        tmp_path,
        sliding_scene(test={"ticks": 40, "replay": "play.orrery", "expect": [{"that": "crate.z > 2"}]}),
    )
    assert [result["status"] for result in run_suite(tmp_path, status=1)] == ["passed", "failed"]
    add_command(path, 10, jump)
    altered, replayed = run_suite(tmp_path, status=1)
    assert (altered["checks"][0]["comparison"]["first"]["tick"], replayed["status"]) == (11, "passed")
    sql(path, "delete from run")
    assert "no runs" in orrery("test", path, status=2).stdout


def test_the_nearest_of_a_thousand_boxes_moved_by_a_centimetre_fails_its_image(tmp_path):
    places = [
        [1.2 * (x - 4.5), 1.2 * (y - 4.5), 0.4 + 1.2 * z]
        for x in range(10)
        for y in range(10)
        for z in range(10)
    ]
    bodies = [
        box(f"b{i}", place, 0.8, mass=0, color=[i % 7 / 7, i % 11 / 11, i % 5 / 5])
        for i, place in enumerate(places)
    ]
    view = {
        "name": "main",
        "eye": [14, -18, 14],
        "target": [0, 0, 5],
        "fov_deg": 45,
        "width": 640,
        "height": 480,
    }
    scene = {
        "bodies": [GROUND, *bodies],
        "views": [view],
        "test": {"ticks": 0, "exact": False, "images": [{"view": "main"}]},
    }
    with_baseline(tmp_path, scene)
    orrery("test", tmp_path)
    nearest = min(bodies, key=lambda body: numpy.linalg.norm(numpy.subtract(body["position"], view["eye"])))
    nearest["position"][0] += 0.01
    write_scene(tmp_path, scene, "x.json")
    # It fails even with the allowance for another renderer.
    (tmp_path / "x.baseline" / "renderer.txt").write_text("another\n")
    check = checks_of(tmp_path, 1)["image main-0"]
    assert any(f'bodies["{nearest["name"]}"].position' in line for line in check["lines"])
    assert [picture["caption"] for picture in check["pictures"]] == ["Expected", "Actual", "Difference"]


@pytest.mark.parametrize(
    "pixels, levels, renderer, status",
    [(0, 0, None, 0), (1, 1, None, 1), (999, 8, "another", 0), (10, 9, "another", 0), (11, 9, "another", 1)],
)
def test_images_are_compared_as_decoded_pixels(tmp_path, pixels, levels, renderer, status):
    with_baseline(tmp_path, sliding_scene(test={"ticks": 20, "images": [SMALL_IMAGE]}))
    path = tmp_path / "x.baseline" / "shot.png"
    image = numpy.array(Image.open(path).convert("RGBA"))
    red = image.reshape(-1, 4)[:pixels, 0]
    red[:] = numpy.where(red < 128, red + levels, red - levels)
    Image.fromarray(image).save(path, optimize=True)
    if renderer:
        (tmp_path / "x.baseline" / "renderer.txt").write_text(renderer)
    orrery("test", tmp_path, status=status)


def test_images_of_another_drawing_revision_get_the_allowance(tmp_path):
    with_baseline(tmp_path, sliding_scene(test={"ticks": 20, "images": [SMALL_IMAGE]}))
    path, renderer = tmp_path / "x.baseline" / "shot.png", tmp_path / "x.baseline" / "renderer.txt"
    Image.fromarray(numpy.array(Image.open(path).convert("RGB")) ^ 1).save(path)
    orrery("test", tmp_path, status=1)
    gl = renderer.read_text().rpartition(", drawing revision ")[0]
    renderer.write_text(f"{gl}, drawing revision 0\n")
    orrery("test", tmp_path)


def test_shards_merge_into_one_report_that_fails_if_one_is_missing(tmp_path):
    suite = tmp_path / "suite"
    (suite / "deep").mkdir(parents=True)
    names = ["a.json", "b<script>&\x01.json", "deep/c.json", "deep/d.json", "e.json"]
    for name in names:
        write_scene(suite, sliding_scene(test={"ticks": 30}), name)
    orrery("test", suite, "--update", "-j", 2)
    shards = [tmp_path / f"{index}.json" for index in (1, 2, 3)]

    def run_shards():
        for index, path in enumerate(shards):
            path.write_text(orrery("test", suite, "--shard", f"{index + 1}/3", "--json", status=None).stdout)

    run_shards()
    assert [result["name"] for result in orrery_json("test", "--merge", *shards)["results"]] == [
        str(suite / name) for name in names
    ]
    assert "shard 2 of 3 is missing" in orrery("test", "--merge", shards[0], shards[2], status=1).stdout
    assert "absent" in orrery("test", "--merge", *shards[:2], tmp_path / "lost.json", status=1).stdout
    assert "twice" in orrery("test", "--merge", *shards, shards[0], status=2).stderr
    foreign = tmp_path / "foreign.json"
    foreign.write_text(json.dumps({**json.loads(shards[2].read_text()), "engine": "r0"}))
    assert 'engine "r0"' in orrery("test", "--merge", *shards[:2], foreign, status=2).stderr
    stale = shutil.copy(shards[0], tmp_path / "stale.json")

    write_scene(suite, sliding_scene(test={"ticks": 30}, gravity=[0, 0, -9]), names[1])
    (suite / names[0]).unlink()
    run_shards()
    assert "other work" in orrery("test", "--merge", stale, *shards[1:], status=2).stderr
    orrery(
        "test",
        "--merge",
        *shards,
        "--junit",
        tmp_path / "junit.xml",
        "--report",
        tmp_path / "report.html",
        status=1,
    )
    junit = xml.parse(tmp_path / "junit.xml").find("testsuite")
    assert (junit.get("tests"), junit.get("failures")) == ("4", "1")
    assert "gravity" in junit.find(".//failure").text
    page = (tmp_path / "report.html").read_text()
    assert (
        "<script" not in page
        and "b&lt;script&gt;&amp;" in page
        and "http" not in page.replace("http-equiv", "").split("base64")[0]
    )
    assert page.count("<polyline") == 2 and "with the baseline as a ghost" in page
    assert json.loads(shards[0].read_text())["shard"] == [1, 3]


def test_a_tolerance_for_a_misspelt_body_is_an_error(tmp_path):
    test = {"ticks": 5, "tolerance": {"position": 0.001, "bodies": ["b*", "carte"]}}
    path = write_scene(tmp_path, sliding_scene(test=test))
    assert '"carte" matches no body' in orrery("test", path, "--update", status=2).stdout
    assert not list(tmp_path.glob("*.baseline"))
    assert "carte" in orrery("sweep", path, "--trials", 1, status=2).stdout


def test_a_lost_body_fails_a_tolerance_on_rotation_alone(tmp_path):
    scene = sliding_scene(test={"ticks": 5, "tolerance": {"rotation": 0.1}})
    with_baseline(tmp_path, scene)
    scene["bodies"].pop()
    assert (
        'only one run has "ball"' in orrery("test", write_scene(tmp_path, scene, "x.json"), status=1).stdout
    )


def test_a_test_cannot_drop_out_of_a_suite_unnoticed(tmp_path):
    with_baseline(tmp_path, sliding_scene(test={"ticks": 5}), "kept.json")
    path = with_baseline(tmp_path, sliding_scene(test={"ticks": 5}))
    write_scene(tmp_path, {"name": "a package", "tests": {"ticks": 1}}, "package.json")
    assert len(run_suite(tmp_path)) == 2
    write_scene(tmp_path, sliding_scene(), "x.json")
    assert 'no "test" key' in orrery("test", tmp_path, status=2).stdout
    path.write_text("")
    orrery("test", tmp_path, status=2)
    shutil.rmtree(tmp_path / "x.baseline")
    write_scene(tmp_path, sliding_scene(tests={"ticks": 5}), "x.json")
    assert 'did you mean "test"' in orrery("test", tmp_path, status=2).stdout


@pytest.mark.parametrize("flag", ["--junit", "--report"])
def test_a_report_never_replaces_a_test(tmp_path, flag):
    recording = record(tmp_path, sliding_scene(), 2)
    before = files_under(tmp_path)
    for victim in recording, tmp_path / "run-scene.json":
        assert flag in orrery("test", flag, victim, recording, status=2).stderr
    assert files_under(tmp_path) == before


def test_a_refusal_that_forks_share_is_told_once(tmp_path, serve):
    scene = sliding_scene(commands=[{"tick": tick, "op": "remove", "body": "ball"} for tick in (1, 2)])
    path = tmp_path / "forked.orrery"
    server = serve(write_scene(tmp_path, scene), "--paused", "--record", path)
    server.post("/api/worlds/main/step", {"ticks": 5})
    for tick in 5, 2:
        server.post("/api/worlds/main/fork", {"name": f"at{tick}", "tick": tick})
        server.post(f"/api/worlds/at{tick}/step", {"ticks": 2})
    server.stop()
    failed = [name for name, check in checks_of(path, 1).items() if check["status"] == "failed"]
    assert failed == ["refused commands of run 1", "refused commands of run 3"]


def test_a_failed_expectation_shows_what_it_names(tmp_path):
    test = {"ticks": 60, "expect": [{"that": "probe.x > goal", "at": 15}]}
    bodies = [ball("probe", [0, 0, 1], velocity=[2, 0, 0])]
    path = write_scene(
        tmp_path, {"gravity": [0, 0, 0], "variables": {"goal": 7}, "bodies": bodies, "test": test}
    )
    output = orrery("test", path, status=1).stdout
    assert 'at tick 15, "probe" is at [0.5, 0, 1], at 2 m/s' in output and "goal is 7" in output


def test_the_json_schema_of_scenes_describes_the_test_key():
    validator = jsonschema.Draft202012Validator(json.loads(orrery("check", "--schema").stdout))
    assert validator.is_valid({"test": {"ticks": 5, "expect": [{"never": "a.z < 0"}], "images": [{}]}})
    assert not validator.is_valid({"test": {"tick": 5}})
    assert not validator.is_valid({"test": {"expect": [{"nevr": "a.z < 0"}]}})


def test_a_fast_body_with_ccd_trips_a_thin_sensor_for_rules_and_expectations(tmp_path):
    zone = {"name": "zone", "shape": {"type": "box", "size": [1, 1, 0.05]}, "sensor": True}
    expect = [{"eventually": "bullet touches zone"}, {"that": "hits == 1 and bullet.z < -5"}]
    scene = {
        "bodies": [zone, ball("bullet", [0, 0, 15.2], 0.05, velocity=[0, 0, -100], ccd=True)],
        "rules": ["var hits", "when bullet enters zone: hits += 1"],
        "test": {"ticks": 20, "expect": expect},
    }
    orrery("test", write_scene(tmp_path, scene))
