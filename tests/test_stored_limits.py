"""A run keeps the limits that it was made under, whatever the flags of the program that reads it."""

import sqlite3
from contextlib import closing

import pytest
from support.harness import orrery, orrery_json, write_scene

MAIN = "/api/worlds/main"
BALL = {"shape": {"type": "sphere", "radius": 0.1}}
SPAWNER = {"templates": {"ball": BALL}, "rules": "every 0.1s: spawn ball at [time * 10, 0, 5]"}
TICKS = 60
FEW = ["--max-bodies", 3]

either_way = pytest.mark.parametrize("made, read", [(FEW, []), ([], FEW)])


def record(folder, scene, flags):
    recording = folder / "run.orrery"
    path = write_scene(folder, scene)
    return recording, orrery_json("run", path, "--ticks", TICKS, "--record", recording, *flags)


def alter(recording, sql):
    with closing(sqlite3.connect(recording)) as database:
        database.executescript(sql)


@either_way
def test_commands_use_the_stored_limits(tmp_path, made, read):
    recording, last = record(tmp_path, SPAWNER, made)
    assert len(last["bodies"]) == 3 if made else len(last["bodies"]) > 3
    orrery("verify", recording, *read)
    orrery("diff", recording, tmp_path / "scene.json", *read)
    orrery("diff", tmp_path / "scene.json", recording, *read)
    anew = tmp_path / "anew.orrery"
    assert orrery_json("run", recording, "--record", anew, *read)["hash"] == last["hash"]
    orrery("verify", anew)


@either_way
def test_seeks_and_forks_use_the_stored_limits(tmp_path, serve, made, read):
    recording, last = record(tmp_path, SPAWNER, made)
    both = tmp_path / "both.orrery"
    server = serve(recording, "--record", both, *read)
    server.get(f"{MAIN}/state?tick=50")
    server.post(f"{MAIN}/fork", {"name": "copy", "tick": 5})
    server.post("/api/worlds/copy/step", {"ticks": TICKS - 5})
    assert server.get("/api/worlds/copy/state")["hash"] == last["hash"]
    server.stop()
    orrery("verify", both, "--max-bodies", 1)
    orrery("diff", both, tmp_path / "scene.json", "--run-a", 2, *read)


def test_a_scene_is_tested_under_the_limits_of_its_baseline(tmp_path):
    scene = write_scene(tmp_path, {**SPAWNER, "test": {"ticks": TICKS}})
    orrery("test", scene, "--update")
    orrery("test", scene, *FEW)
    write_scene(tmp_path, {**SPAWNER, "test": {"ticks": TICKS, "refused": [{"op": "*"}]}})
    orrery("test", scene, "--update", *FEW)
    orrery("test", scene)


def test_a_raised_limit_is_stored_too(tmp_path):
    recording, _ = record(tmp_path, {"views": [{"name": "wide", "width": 9000}]}, ["--max-frame-side", 9000])
    orrery("verify", recording)
    drawn = orrery("render", recording, "-o", tmp_path / "wide.png", status=2)
    assert "8192" in drawn.stderr


def test_a_client_cannot_raise_a_server_s_limits_with_a_recording(tmp_path, serve):
    record(tmp_path, SPAWNER, ["--max-bodies", 300000])
    server = serve(tmp_path / "scene.json", "--paused")
    reply = server.request("POST", "/api/worlds", {"name": "big", "file": "scene:run.orrery"}, status=413)
    assert "--max-bodies 300000" in reply.json["detail"]


def test_a_recording_with_no_limits_takes_the_flags(tmp_path):
    recording, _ = record(tmp_path, SPAWNER, FEW)
    alter(recording, "DROP TABLE run_limit")
    orrery("verify", recording, *FEW)
    orrery("verify", recording, status=1)


@pytest.mark.parametrize(
    "sql",
    [
        "UPDATE run_limit SET value = 0",
        "UPDATE run_limit SET value = 1e18",
        "ALTER TABLE run_limit ADD COLUMN more",
    ],
)
def test_damaged_limits_are_refused(tmp_path, sql):
    recording, _ = record(tmp_path, SPAWNER, [])
    alter(recording, sql)
    assert "damaged" in orrery("verify", recording, status=2).stderr
