"""Baselines suit git: they are small, their bytes repeat, and --update changes only what it must."""

import random
import shutil

import pytest
from PIL import Image
from support.harness import PROJECT, orrery, orrery_json, write_scene
from support.recordings import pretend_another_engine_made, record, sliding_scene, sql
from support.scene_parts import GROUND, ball, box

IMAGE = {"tick": 20, "name": "shot", "width": 96, "height": 72, "shadows": False}


def files_under(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def update(path):
    (result,) = orrery_json("test", path, "--update")["results"]
    return result.get("changes")


def write_rock(path, seed=1):
    chance = random.Random(seed)
    corners = "".join(f"v {chance.random()} {chance.random()} {chance.random()}\n" for _ in range(900))
    path.write_text(corners + "".join(f"f {i} {i + 1} {i + 2}\n" for i in range(1, 900, 3)))


def rocky_scene(file, height=2):
    rock = {"name": "rock", "shape": {"type": "mesh", "file": file}}
    return {"bodies": [rock, ball("ball", [0.5, 0.5, height])], "test": {"ticks": 40}}


def test_the_same_scene_gives_the_same_bytes_however_long_it_takes(tmp_path):
    # It runs for longer than the recorder waits between commits.
    bodies = [GROUND] + [box(f"b{i}", [1.5 * (i % 8), 1.5 * (i // 8), 0.6]) for i in range(40)]
    scene = {**rocky_scene("rock.obj"), "sleep": False, "substeps": 16, "test": {"ticks": 500}}
    scene["bodies"] += bodies
    written = []
    for name in "a", "a longer name":
        (tmp_path / name).mkdir()
        write_rock(tmp_path / name / "rock.obj")
        update(write_scene(tmp_path / name, scene))
        written.append(files_under(tmp_path / name))
    assert written[0] == written[1]


def test_three_bodies_that_never_rest_take_under_20_kb(tmp_path):
    spin = {"angular_velocity": [1, 2, 3], "velocity": [1, 0.7, 0], "restitution": 0.9}
    bodies = [GROUND, box("a", [0, 0, 9], **spin), ball("b", [0, 3, 8], **spin), ball("c", [0, 6, 7], **spin)]
    path = write_scene(tmp_path, {"sleep": False, "bodies": bodies, "test": {"ticks": 600}})
    update(path)
    baseline = tmp_path / "scene.baseline" / "run.orrery"
    assert baseline.stat().st_size < 20000

    # It is still a whole recording.
    plain = record(tmp_path, {"sleep": False, "bodies": bodies}, 600)
    for query in "select * from tick", "select * from event", "select * from body_state where tick = 333":
        assert orrery("sql", baseline, query, "--csv").stdout == orrery("sql", plain, query, "--csv").stdout
    orrery("verify", baseline)
    assert "--update" in orrery("serve", baseline, "--continue", "--port", 0, status=2).stderr


def test_a_baseline_can_be_served_and_forked(tmp_path, serve):
    update(write_scene(tmp_path, sliding_scene(test={"ticks": 30})))
    before = files_under(tmp_path)
    server = serve(tmp_path / "scene.baseline" / "run.orrery")
    server.post("/api/worlds/main/fork", {"name": "copy", "tick": 10})
    last = server.post("/api/worlds/copy/step", {"ticks": 20})
    assert last["hash"] == server.get("/api/worlds/main/state?tick=30")["hash"]
    server.stop()
    assert files_under(tmp_path) == before


def test_a_request_reaches_no_shared_asset_outside_the_roots(tmp_path, serve):
    suite = tmp_path / "suite"
    (suite / "inner").mkdir(parents=True)
    write_rock(suite / "rock.obj")
    write_scene(suite / "inner", rocky_scene("../rock.obj"))
    orrery("test", suite, "--update")
    (shared,) = (suite / "baseline-assets").iterdir()
    request = {"name": "old", "file": "tests:scene.baseline/run.orrery"}
    server = serve("--root", f"tests={suite / 'inner'}")
    assert "within the roots" in str(server.post("/api/worlds", request, status=400))

    near = suite / "inner" / "baseline-assets"
    near.symlink_to(shared.parent)
    server.post("/api/worlds", request, status=400)
    near.unlink()
    near.mkdir()
    (near / shared.name).symlink_to(shared)
    server.post("/api/worlds", request, status=400)

    wider = serve("--root", f"tests={suite / 'inner'}", "--root", f"all={suite}")
    wider.post("/api/worlds", request)
    assert wider.get("/api/worlds/old/state?tick=33")["tick"] == 33


def test_every_command_reads_a_baseline_as_the_recording_of_its_run(tmp_path):
    write_rock(tmp_path / "rock.obj")
    update(write_scene(tmp_path, rocky_scene("rock.obj")))
    plain, packed = record(tmp_path, rocky_scene("rock.obj"), 40), tmp_path / "scene.baseline" / "run.orrery"
    orrery("diff", plain, packed)
    commands = {"png": ["render", "--tick", 33, "--width", 64, "--height", 48], "csv": ["export"]}
    for extension, (command, *flags) in commands.items():
        outputs = [tmp_path / f"{name}.{extension}" for name in ("plain", "packed")]
        for recording, output in zip((plain, packed), outputs):
            orrery(command, recording, *flags, "-o", output)
        assert outputs[0].read_bytes() == outputs[1].read_bytes()
    assert orrery("run", packed, "--record", tmp_path / "copy.orrery").stdout == orrery("run", plain).stdout
    shutil.rmtree(tmp_path / "baseline-assets")
    orrery("diff", plain, tmp_path / "copy.orrery")


def test_a_rate_that_is_no_whole_number_is_kept(tmp_path):
    model = tmp_path / "ball.xml"
    model.write_text(
        '<mujoco><option timestep="0.003"/>'
        '<worldbody><body name="ball"><freejoint/><geom size="1"/></body></worldbody></mujoco>'
    )
    table = tmp_path / "poses.csv"
    table.write_text("tick,name,x,y,z\n0,ball,0,0,0\n1,ball,0,0,1\n")
    orrery("import", table, "--scene", model, "-o", tmp_path / "run.orrery")
    path = write_scene(tmp_path, {"test": {"capture": "run.orrery"}})
    update(path)
    orrery("test", path)
    rates = orrery_json("sql", tmp_path / "scene.baseline" / "run.orrery", "select rate from run")
    assert rates == orrery_json("sql", tmp_path / "run.orrery", "select rate from run")
    assert rates[0]["rate"] == pytest.approx(1 / 0.003)


def test_a_small_baseline_that_would_fill_the_disk_is_refused(tmp_path):
    path = write_scene(tmp_path, sliding_scene(test={"ticks": 30}))
    update(path)
    # The head of a Zstandard frame of 1.5 GB (RFC 8878, 3.1.1).
    head = bytes.fromhex("28b52ffda0") + (1_500_000_000).to_bytes(4, "little")
    for _ in range(2):
        sql(tmp_path / "scene.baseline" / "run.orrery", "insert into packed values ('event', ?)", head)
    assert "would unpack to more than 2 GB" in orrery("test", path, status=2).stdout


def test_update_leaves_alone_what_has_the_same_hashes_and_pixels(tmp_path):
    scene = sliding_scene(test={"ticks": 30, "images": [IMAGE]})
    assert update(write_scene(tmp_path, scene)) == ["it is new", "image shot is new"]
    baseline = tmp_path / "scene.baseline"
    Image.open(baseline / "shot.png").save(baseline / "shot.png", optimize=True)
    before = files_under(baseline)
    scene["title"] = "Another"
    scene["bodies"][1]["friction"] = 0.5
    scene["test"].update(exact=True, expect=[{"always": "crate.z > 0"}])
    assert update(write_scene(tmp_path, scene)) is None
    assert files_under(baseline) == before
    orrery("test", tmp_path)


def test_update_says_what_changed_and_by_how_much(tmp_path):
    scene = {"gravity": [0, 0, 0], "bodies": [box("crate", [0, 0, 0], velocity=[1, 0, 0])]}
    scene["test"] = {"ticks": 60, "images": [IMAGE]}
    path = write_scene(tmp_path, scene)
    update(path)
    scene["bodies"][0]["velocity"][0] = 1.5
    write_scene(tmp_path, scene)
    output = orrery("test", path, "--update").stdout
    for part in 'bodies["crate"].velocity', "peaks at 0.5 m at tick 60", "pixels differ":
        assert part in output
    scene["bodies"][0]["color"] = "#000000"
    (change,) = update(write_scene(tmp_path, scene))
    assert change.startswith("image shot: ")
    scene["test"]["poses"] = 1
    assert '"poses"' in update(write_scene(tmp_path, scene))[0]
    scene["test"]["ticks"] = 70
    assert "this run at tick 70" in update(write_scene(tmp_path, scene))[1]
    orrery("test", path)


def test_a_suite_stores_a_shared_mesh_once_and_for_as_long_as_it_is_used(tmp_path):
    write_rock(tmp_path / "rock.obj")
    for height, name in enumerate(["a", "b"], 2):
        (tmp_path / name).mkdir()
        write_scene(tmp_path / name, rocky_scene("../rock.obj", height))
    orrery("test", tmp_path, "--update")
    (shared,) = (tmp_path / "baseline-assets").iterdir()
    assert all(path.stat().st_size < shared.stat().st_size / 2 for path in tmp_path.rglob("run.orrery"))

    write_rock(tmp_path / "rock.obj", seed=2)
    (result,) = orrery_json("test", tmp_path / "a", status=1)["results"]
    assert [cause["kind"] for cause in result["checks"][0]["comparison"]["causes"]] == ["asset"]
    update(tmp_path / "a" / "scene.json")
    assert len(list(tmp_path.rglob("baseline-assets/*"))) == 2
    orrery("test", tmp_path, "--update")
    (newer,) = tmp_path.rglob("baseline-assets/*")
    assert newer != shared

    for harm in newer.unlink, lambda: newer.write_bytes(b"version https://git-lfs"):
        harm()
        assert f"baseline-assets/{newer.name}" in orrery("test", tmp_path, status=2).stdout
        orrery("test", tmp_path, "--update")
        orrery("test", tmp_path)


def test_each_of_two_suites_with_like_names_keeps_its_shared_assets_at_its_top(tmp_path):
    suites = [tmp_path / "scenes", tmp_path / "scenes2"]
    write_rock(tmp_path / "rock.obj")
    for suite in suites:
        (suite / "inner").mkdir(parents=True)
        write_scene(suite / "inner", rocky_scene("../../rock.obj"))
    orrery("test", *suites, "--update")
    assert sorted(path.parent for path in tmp_path.rglob("baseline-assets")) == suites


def test_a_baseline_that_is_a_link_keeps_its_shared_assets(tmp_path):
    suite = tmp_path / "suite"
    suite.mkdir()
    write_rock(suite / "rock.obj")
    update(write_scene(suite, rocky_scene("rock.obj")))
    baseline = suite / "scene.baseline" / "run.orrery"
    baseline.symlink_to(baseline.rename(tmp_path / "stored"))
    orrery("test", suite, "--update")
    orrery("test", suite)


def test_shared_assets_are_never_kept_outside_the_repository(tmp_path):
    suite = tmp_path / "repository" / "scenes"
    for folder in suite, tmp_path / "repository" / ".git", tmp_path / "baseline-assets":
        folder.mkdir(parents=True)
    write_rock(suite / "rock.obj")
    update(write_scene(suite, rocky_scene("rock.obj")))
    assert [path.parent.parent for path in tmp_path.rglob("baseline-assets/*")] == [suite]


@pytest.mark.parametrize(
    "harm",
    [
        "delete from packed where name = 'tick'",
        "update packed set data = substr(data, 1, 40) where name = 'pose'",
        "update packed set data = (select data from packed where name = 'tick') where name = 'event'",
        "insert into packed select * from packed",
        "alter table run add column more",
    ],
)
def test_a_damaged_baseline_is_an_error_until_it_is_written_anew(tmp_path, harm):
    path = write_scene(tmp_path, sliding_scene(test={"ticks": 30}))
    update(path)
    before = files_under(tmp_path)
    sql(tmp_path / "scene.baseline" / "run.orrery", harm)
    assert "run.orrery is damaged" in orrery("test", path, status=2).stdout
    assert "could not be read" in update(path)[0]
    assert files_under(tmp_path) == before


def test_a_plain_recording_is_still_a_baseline_and_stays_one(tmp_path):
    path = write_scene(tmp_path, sliding_scene(test={"ticks": 30}))
    (tmp_path / "scene.baseline").mkdir()
    orrery("run", path, "--ticks", 30, "--record", tmp_path / "scene.baseline" / "run.orrery")
    before = files_under(tmp_path)
    orrery("test", path)
    assert update(path) is None and files_under(tmp_path) == before


def test_after_a_change_of_engine_one_table_shows_how_far_each_test_moved(tmp_path):
    for name, speed in ("still", 1), ("far", 3), ("near", 1.25):
        scene = {"gravity": [0, 0, 0], "bodies": [box("crate", [0, 0, 0], velocity=[speed, 0, 0])]}
        update(write_scene(tmp_path, {**scene, "test": {"ticks": 60}}, f"{name}.json"))
        pretend_another_engine_made(tmp_path / f"{name}.baseline" / "run.orrery")
        scene["bodies"][0]["velocity"][0] = 1
        write_scene(tmp_path, {**scene, "test": {"ticks": 60}}, f"{name}.json")
    page = tmp_path / "report.html"
    rows = [
        line.split()
        for line in orrery("test", tmp_path, "--report", page, status=3).stdout.splitlines()[-4:-1]
    ]
    assert [(row[0], row[2], row[-1]) for row in rows] == [
        ("2", "60", str(tmp_path / "far.json")),
        ("0.25", "60", str(tmp_path / "near.json")),
        ("0", "-", str(tmp_path / "still.json")),
    ]
    assert page.read_text().count("<tr>") == 4
    assert "engine was r0" in update(tmp_path / "still.json")[0]


def test_a_released_baseline_shows_how_far_it_moved_and_is_accepted(tmp_path):
    shutil.copytree(PROJECT / "tests" / "compatibility" / "v1-r5", tmp_path, dirs_exist_ok=True)
    assert any("fingerprint" in line for line in update(tmp_path / "scene.json"))
    orrery("test", tmp_path / "scene.json")
