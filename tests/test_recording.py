"""Recordings: making, verifying, moving, and whatever may befall the file."""

import contextlib
import fcntl
import http.client
import json
import os
import random
import resource
import shutil
import signal
import subprocess
import threading
import time

import pytest
from PIL import Image
from support.harness import MAIN, ORRERY, by_name, orrery, orrery_json, wait_until, write_scene
from support.recordings import pretend_another_engine_made, record, sliding_scene, sql
from support.scene_parts import GROUND, ball, box, tetrahedron

KICK = {"op": "impulse", "body": "crate", "impulse": [0, 1, 3]}


def restless_scene(count=8):
    """Balls that never stop bouncing, so that every tick stores poses."""
    balls = [
        ball(f"b{i}", [2 * i, 0, 2 + i / 7], restitution=1, angular_velocity=[0, 0, i]) for i in range(count)
    ]
    return {"sleep": False, "bodies": [GROUND, *balls]}


def test_run_prints_the_state_and_recording_changes_nothing(tmp_path):
    scene = write_scene(tmp_path, {"bodies": [ball("ball", [0, 0, 0])]})
    state = orrery_json("run", scene, "--ticks", 60)
    assert (state["run"], state["tick"], state["time"]) == (1, 60, 1)
    assert by_name(state["bodies"])["ball"]["velocity"][2] == pytest.approx(-9.81, abs=1e-3)
    path = tmp_path / "fall.orrery"
    assert orrery_json("run", scene, "--ticks", 60, "--record", path, "--threads", 2) == state
    assert orrery_json("run", path) == state
    assert sql(path, "select count(*), max(tick) from tick") == [(61, 60)]
    assert sql(path, "select hash from tick where tick = 60") == [(state["hash"],)]
    assert orrery_json("verify", path) == {
        "ok": True,
        "runs": [{"run": 1, "ticks": 60, "ok": True, "exact": True}],
    }
    assert sorted(os.listdir(tmp_path)) == ["fall.orrery", "scene.json"]


def test_a_moved_recording_verifies_and_an_altered_command_fails_at_its_tick(tmp_path, serve):
    project = tmp_path / "project"
    project.mkdir()
    (project / "rock.obj").write_text(tetrahedron())
    (project / "late.obj").write_text(tetrahedron(z=2))
    Image.new("RGB", (4, 4), "orange").save(project / "wood.png")
    rock = {"name": "rock", "shape": {"type": "hull", "file": "rock.obj"}, "mass": 1, "position": [3, 0, 1]}
    late = {
        "name": "late",
        "shape": {"type": "hull", "file": "scene:late.obj"},
        "mass": 1,
        "position": [6, 0, 1],
    }
    scene = write_scene(project, {"bodies": [GROUND, box("crate", [0, 0, 2], texture="wood.png"), rock]})
    server = serve(scene, "--paused", "--record", project / "a.orrery")
    server.post(f"{MAIN}/step", {"ticks": 20})
    server.post(f"{MAIN}/step", {"ticks": 50, "commands": [{"op": "spawn", "body": late}]})
    last = server.post(f"{MAIN}/step", {"ticks": 60, "commands": [KICK]})
    assert server.stop() == 0

    moved = tmp_path / "moved and renamed"
    shutil.move(project / "a.orrery", moved)
    shutil.rmtree(project)
    assert orrery_json("verify", moved)["runs"] == [{"run": 1, "ticks": 130, "ok": True, "exact": True}]
    assert orrery_json("run", moved)["hash"] == last["hash"]

    sql(
        moved, "update command set json = ? where tick = 70", json.dumps([{**KICK, "impulse": [0, 1, 3.001]}])
    )
    (run,) = orrery_json("verify", moved, status=1)["runs"]
    assert (run["ok"], run["tick"], run["first"]["body"]) == (False, 71, "crate")
    assert "tick 71 differs" in orrery("verify", moved, status=1).stdout

    sql(moved, "update command set json = ? where tick = 70", json.dumps([{**KICK, "body": "nobody"}]))
    (run,) = orrery_json("verify", moved, status=1)["runs"]
    assert run["tick"] == 71 and "nobody" in run["error"]


def test_a_file_is_replaced_only_with_force_and_never_while_it_is_read_or_written(tmp_path, serve):
    path = record(tmp_path, sliding_scene(), 10)
    scene = tmp_path / "run-scene.json"
    before = path.read_bytes(), scene.read_bytes()
    assert "--force" in orrery("run", scene, "--ticks", 5, "--record", path, status=2).stderr
    for source in path, scene:
        assert (
            "being read"
            in orrery("run", source, "--ticks", 5, "--record", source, "--force", status=2).stderr
        )
    assert (path.read_bytes(), scene.read_bytes()) == before
    orrery("run", scene, "--ticks", 5, "--record", path, "--force")
    assert sql(path, "select last_tick from run") == [(5,)]
    serve(scene, "--paused", "--record", path, "--force")
    assert (
        "another program" in orrery("run", scene, "--ticks", 5, "--record", path, "--force", status=2).stderr
    )


def flip_a_bit(path, table):
    ((row, data),) = sql(path, f"select rowid, data from {table} order by rowid desc limit 1")
    damaged = bytearray(data)
    damaged[len(data) // 2] ^= 4
    sql(path, f"update {table} set data = ? where rowid = ?", damaged, row)


def make_foreign(path):
    path.unlink()
    sql(path, "create table notes (text)")


def replace_ticks_by_an_endless_view(path):
    sql(path, "drop table tick")
    sql(
        path,
        "create view tick as with recursive t(run, tick, hash) as "
        "(select 1, 0, '' union all select 1, tick + 1, '' from t) select * from t",
    )


@pytest.mark.parametrize(
    "harm, message",
    [
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
        (
            lambda path: path.write_bytes(path.read_bytes()[:4096] + b"\xa5" * (path.stat().st_size - 4096)),
            "damaged",
        ),
        (lambda path: path.write_bytes(b""), "not a recording"),
        (lambda path: path.write_text("{}"), "not a recording"),
        (lambda path: path.unlink(), "No such file"),
        (make_foreign, "not an Orrery recording"),
        (lambda path: sql(path, "pragma user_version = 2"), "use a newer one"),
        (replace_ticks_by_an_endless_view, "a table is missing or altered"),
        (lambda path: sql(path, "delete from tick where tick = 50"), "tick 50 of run 1 has no hash"),
        (lambda path: sql(path, "delete from tick where tick > 100"), "is missing"),
        (lambda path: sql(path, "delete from event where b = 'ball'"), "events of tick"),
        (lambda path: sql(path, "update event set type = 'part' where tick = 1"), "events of tick 1 "),
        (lambda path: sql(path, "insert into event values (1, 130, 9, 'wake', 'x', null, null)"), "tick 130"),
        (lambda path: sql(path, "delete from scene"), "has no scene"),
        (lambda path: sql(path, "update run set base = 1"), "makes no sense"),
        (lambda path: flip_a_bit(path, "pose"), "poses of run 1"),
        (lambda path: flip_a_bit(path, "checkpoint"), "checkpoint of tick 120"),
    ],
)
def test_a_damaged_foreign_or_newer_file_is_a_clear_error(tmp_path, harm, message):
    path = record(tmp_path, sliding_scene(), 130)
    harm(path)
    error = orrery("verify", path, status=2).stderr
    assert message in error and path.name in error


def test_another_engines_recording_is_read_from_its_poses_and_can_be_simulated_anew(tmp_path, serve):
    path = record(tmp_path, sliding_scene(), 100, "--poses", 10)
    at_40 = orrery_json("run", path, "--ticks", 40)
    pretend_another_engine_made(path)
    assert "--record NEW" in orrery("verify", path, status=3).stdout
    assert orrery_json("verify", path, status=3)["ok"] is False

    server = serve(path)
    state = server.get(f"{MAIN}/state?tick=40")
    assert state["exact"] is False and state["bodies"] == at_40["bodies"]
    assert server.get(f"{MAIN}/state?tick=47")["tick"] == 40
    assert server.post(f"{MAIN}/fork", {"name": "other", "tick": 47})["tick"] == 40

    orrery("run", path, "--record", tmp_path / "new.orrery")
    orrery("verify", tmp_path / "new.orrery")


def test_forks_share_history_and_all_verify(tmp_path, serve):
    path = tmp_path / "forks.orrery"
    server = serve(write_scene(tmp_path, sliding_scene()), "--paused", "--record", path)
    server.post(f"{MAIN}/step", {"ticks": 70})
    server.post(f"{MAIN}/step", {"ticks": 70, "commands": [KICK]})
    for name, parent, tick in ("a", "main", 70), ("b", "a", 90), ("c", "b", 30):
        server.post(f"/api/worlds/{parent}/fork", {"name": name, "tick": tick})
        server.post(f"/api/worlds/{name}/step", {"ticks": 10})
        server.post(f"/api/worlds/{name}/step", {"ticks": 140 - tick - 10, "commands": [KICK]})
    server.post(f"{MAIN}/reset", {"seed": 5})
    copy = tmp_path / "copy.orrery"
    copy.write_bytes(server.request("GET", f"{MAIN}/recording", status=200).body)
    assert server.stop() == 0
    for recording in path, copy:
        assert [(run["ticks"], run["ok"]) for run in orrery_json("verify", recording)["runs"]] == [
            (140, True)
        ] * 4 + [(0, True)]
    assert not list(tmp_path.glob("*.orrery-*"))
    partings = [
        orrery_json("diff", path, path, "--run-a", a, "--run-b", a + 1, status=1)["first"]["tick"]
        for a in (1, 2, 3)
    ]
    assert partings == [71, 101, 41]


def test_forking_from_a_served_recording_leaves_its_file_alone(tmp_path, serve):
    path = record(tmp_path, sliding_scene(), 130)
    before = path.read_bytes()
    server = serve(path)
    server.post(f"{MAIN}/fork", {"name": "again", "tick": 65})
    assert [(server.post("/api/worlds/again/step", {"ticks": 65})["hash"],)] == sql(
        path, "select hash from tick where tick = 130"
    )
    assert (
        server.get("/api/worlds/again/state?tick=100")["bodies"]
        == server.get(f"{MAIN}/state?tick=100")["bodies"]
    )
    assert server.stop() == 0
    assert path.read_bytes() == before and not list(tmp_path.glob("*.orrery-*"))


def kill_amid_commits(serve, scene, path, chance):
    """Returns the tick that was known to be flushed."""
    server = serve(scene, "--paused", "--record", path)
    server.post(f"{MAIN}/flush")
    server.post(f"{MAIN}/resume", {"speed": 0})
    killer = threading.Timer(chance.uniform(0, 0.05), server.process.kill)
    killer.start()
    flushed = 0
    with contextlib.suppress(OSError, http.client.HTTPException):
        while True:
            tick = server.get(f"{MAIN}/state")["tick"]
            server.post(f"{MAIN}/flush")
            flushed = tick
            server.post(f"{MAIN}/commands", {"commands": [{**KICK, "body": "b1"}]})
    killer.join()
    assert server.process.wait() == -signal.SIGKILL
    return flushed


def kill_amid_opening_and_closing(scene, path, chance):
    command = [ORRERY, "run", scene, "--ticks", "200", "--record", path]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not path.exists():
            time.sleep(0.0005)
        time.sleep(chance.uniform(0, 0.02))
        process.kill()


def test_fifty_kills_of_a_server_each_leave_a_file_that_verifies(tmp_path, serve):
    scene = write_scene(tmp_path, {**restless_scene(), "substeps": 1})
    chance = random.Random(7)
    flushed = []
    for index in range(50):
        path = tmp_path / f"{index}.orrery"
        flushed.append(kill_amid_commits(serve, scene, path, chance))
        (run,) = orrery_json("verify", path)["runs"]
        assert run["ok"] and run["ticks"] >= flushed[-1]
    assert any(flushed)


def test_kills_while_the_file_is_opened_or_closed_leave_one_that_verifies(tmp_path):
    scene = write_scene(tmp_path, restless_scene())
    chance = random.Random(7)
    for index in range(20):
        kill_amid_opening_and_closing(scene, tmp_path / f"{index}.orrery", chance)
        orrery("verify", tmp_path / f"{index}.orrery")


def committed_ticks(path):
    result = orrery("sql", path, "select last_tick from run", "--json", status=None)
    return json.loads(result.stdout)[0]["last_tick"] if result.returncode == 0 else 0


def test_a_kill_loses_nothing_flushed_and_continue_resumes_the_run(tmp_path, serve):
    path = tmp_path / "killed.orrery"
    scene = sliding_scene()
    server = serve(write_scene(tmp_path, scene), "--paused", "--record", path)
    server.post(f"{MAIN}/step", {"ticks": 80})
    wait_until(lambda: committed_ticks(path) == 80)  # with no flush
    server.post(f"{MAIN}/step", {"ticks": 20})
    server.post(f"{MAIN}/commands", {"commands": [KICK]})
    server.post(f"{MAIN}/flush")
    server.stop(signal.SIGKILL)
    assert orrery_json("verify", path)["runs"][0]["ticks"] == 100

    server = serve(path, "--continue", "--paused")
    resumed = server.post(f"{MAIN}/step", {"ticks": 50, "expect_tick": 100, "expect_run": 1})
    assert server.stop() == 0
    assert orrery_json("verify", path)["runs"][0]["ticks"] == 150
    assert not list(tmp_path.glob("*.orrery-*"))
    uninterrupted = write_scene(tmp_path, {**scene, "commands": [{"tick": 100, **KICK}]})
    assert orrery_json("run", uninterrupted, "--ticks", 150)["hash"] == resumed["hash"]


def limit_file_size():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))


def test_a_full_disk_is_an_error_and_keeps_what_was_flushed(tmp_path, serve):
    scene = write_scene(tmp_path, restless_scene())
    path = tmp_path / "full.orrery"
    server = serve(scene, "--paused", "--record", path, preexec_fn=limit_file_size)
    flushed = 0
    while server.request("POST", f"{MAIN}/step", {"ticks": 100}).status == 200:
        if server.request("POST", f"{MAIN}/flush", {}).status != 200:
            break
        flushed += 100
        assert flushed < 100_000
    assert flushed > 0 and "recording has stopped" in server.log
    assert server.get(f"{MAIN}/state?tick={flushed - 1}")["tick"] == flushed - 1
    assert server.stop() != 0
    assert orrery_json("verify", path)["runs"][0]["ticks"] >= flushed

    result = orrery(
        "run", scene, "--ticks", 10**9, "--record", path, "--force", status=2, preexec_fn=limit_file_size
    )
    assert "recording has stopped" in result.stderr
    orrery("verify", path)


def test_an_interrupted_run_closes_its_recording(tmp_path):
    path = tmp_path / "stopped.orrery"
    command = [
        ORRERY,
        "run",
        write_scene(tmp_path, restless_scene()),
        "--ticks",
        str(10**9),
        "--record",
        path,
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_until(lambda: committed_ticks(path))
        finally:
            process.send_signal(signal.SIGINT)
        message = process.stderr.read()
    assert process.returncode == 130 and not list(tmp_path.glob("*.orrery-*"))
    ((ticks, finished),) = sql(path, "select last_tick, finished from run")
    assert finished and f"stopped at tick {ticks}" in message


def test_the_budget_drops_old_runs_and_thins_but_keeps_every_tick_of_a_live_run(tmp_path, serve):
    path = tmp_path / "small.orrery"
    scene = write_scene(tmp_path, {**restless_scene(60), "substeps": 1})
    server = serve(scene, "--paused", "--record", path, "--history-budget", 1)
    early = server.post(f"{MAIN}/step", {"ticks": 50, "observe": ["bodies"]})
    server.post(f"{MAIN}/step", {"ticks": 150})
    server.post(f"{MAIN}/reset", {"tick": 100})
    middle = server.post(f"{MAIN}/step", {"ticks": 1234, "observe": ["bodies"]})
    server.post(f"{MAIN}/step", {"ticks": 2666})
    server.post(f"{MAIN}/flush")
    assert "--history-budget" in server.get(f"{MAIN}/state?run=1&tick=150", status=404)["detail"]
    for step in early, middle:
        assert server.get(f"{MAIN}/state?tick={step['tick']}")["bodies"] == step["bodies"]
    assert server.stop() == 0
    assert sql(path, "select run, max(tick) from tick group by run") == [(1, 100), (2, 4000)]
    sql(path, "vacuum")
    assert path.stat().st_size <= 2**20
    assert orrery_json("verify", path)["runs"] == [{"run": 2, "ticks": 4000, "ok": True, "exact": True}]


def test_sleepers_take_no_room_in_the_pose_track(tmp_path):
    def pose_bytes(sleepers, ticks):
        bodies = [GROUND, ball("restless", [0, -5, 3], restitution=1)] + [
            box(f"s{i}", [2 * i, 0, 0.5]) for i in range(sleepers)
        ]
        return sql(
            record(tmp_path, {"bodies": bodies}, ticks, "--force"), "select sum(length(data)) from pose"
        )[0][0]

    growth = [pose_bytes(sleepers, 900) - pose_bytes(sleepers, 300) for sleepers in (0, 200)]
    assert growth[1] < 2 * growth[0]


def test_checkpoints_follow_the_work_between_them(tmp_path):
    bodies = [GROUND] + [box(f"s{i}", [2 * (i % 50), 2 * (i // 50), 0.5]) for i in range(3000)]
    path = record(tmp_path, {"substeps": 1, "bodies": bodies}, 600)
    ticks = [tick for (tick,) in sql(path, "select tick from checkpoint order by tick")]
    assert ticks[0] == 60 and ticks[-1] - ticks[-2] == 180


@pytest.mark.parametrize("name", ["scene:live.orrery-shm", "live.orrery-shm", "scene:alias.obj", "alias.obj"])
def test_naming_the_index_of_a_live_recording_as_an_asset_leaves_it_locked(tmp_path, serve, name):
    path, index = tmp_path / "live.orrery", tmp_path / "live.orrery-shm"
    (tmp_path / "alias.obj").symlink_to(index.name)
    scene = sliding_scene()
    server = serve(write_scene(tmp_path, scene), "--paused", "--watch", "--record", path)
    server.post(f"{MAIN}/flush")
    if name.startswith("scene:"):
        for keys in {"texture": name}, {"shape": {"type": "mesh", "file": name}}:
            server.request("POST", f"{MAIN}/commands", {"commands": [{"op": "set", "body": "crate", **keys}]})
    else:
        scene["bodies"][1]["texture"] = name
        write_scene(tmp_path, scene)
        wait_until(lambda: name in server.log, seconds=20)

    # A reader that can lock this byte takes itself for the first, and empties the index under the server.
    with open(index, "r+b") as file, pytest.raises((BlockingIOError, PermissionError)):
        fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, 128)
    server.post(f"{MAIN}/step", {"ticks": 9})
    assert server.stop() == 0
    assert orrery_json("verify", path)["runs"][-1]["ticks"] == 9


def test_a_recording_given_for_a_scene_is_called_a_recording(tmp_path, serve):
    path = record(tmp_path, sliding_scene(), 2)
    including = tmp_path / "including.json"
    including.write_text(json.dumps({"include": path.name}))
    server = serve(write_scene(tmp_path, {}), "--paused")
    results = [orrery("check", path, status=None), orrery("run", including, "--ticks", 1, status=2)]
    assert results[0].returncode != 0
    messages = [result.stdout + result.stderr for result in results]
    headers = {"Content-Type": "application/json"}
    posted = server.request("POST", "/api/worlds", path.read_bytes(), headers=headers, status=400)
    for message in [*messages, posted.text]:
        assert "is a recording, not a scene" in message and "orrery verify" in message


def test_a_live_recording_keeps_its_log_after_the_server_has_read_it_as_an_asset(tmp_path, serve):
    path = tmp_path / "live.orrery"
    server = serve(write_scene(tmp_path, sliding_scene()), "--paused", "--record", path)
    server.post(f"{MAIN}/flush")
    command = {"op": "set", "body": "crate", "texture": "scene:live.orrery"}
    server.post(f"{MAIN}/commands", {"commands": [command]})  # a bad texture is only a warning
    assert sql(path, "select id from run") == [(1,)]
    assert (tmp_path / "live.orrery-wal").exists()
    server.post(f"{MAIN}/step", {"ticks": 9})
    assert server.stop() == 0
    assert not list(tmp_path.glob("live.orrery-*"))
    assert orrery_json("verify", path)["runs"][0]["ticks"] == 9
