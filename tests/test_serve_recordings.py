"""Serving recordings: reading, forking, continuing, another engine's, and a full disk."""

import resource
import shutil
import signal
import sqlite3

import pytest
from support.harness import MAIN, Server, orrery, orrery_json, wait_until, write_scene
from support.served_scenes import command, fork, hashes, impulse, step, tumble


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    """A recording of two runs, and the states that the first had live."""
    folder = tmp_path_factory.mktemp("session")
    server = Server(write_scene(folder, tumble()), "--paused", "--record", folder / "session.orrery")
    try:
        states = {}
        for _ in range(4):
            step(server, 25, commands=[impulse("box2", [0, 1, 1])])
            state = server.get(f"{MAIN}/state")
            states[state["tick"]] = state
        server.post(f"{MAIN}/reset", {"tick": 40})
        step(server, 5)
    finally:
        assert server.stop() == 0
    return folder / "session.orrery", states


def test_a_recording_is_served_at_any_tick_and_forked_but_never_changed(serve, session, tmp_path):
    recording, states = session
    original = recording.read_bytes()
    server = serve(recording)
    assert server.get(f"{MAIN}/state") == states[100]
    assert all(server.get(f"{MAIN}/state?tick={tick}") == state for tick, state in states.items())
    assert server.get(f"{MAIN}/state?run=2")["tick"] == 45
    assert server.get(f"{MAIN}/contacts")["contacts"]
    for route in "step", "resume", "reset":
        assert "fork" in server.post(f"{MAIN}/{route}", status=409)["detail"]
    command(server, impulse("ball", [1, 0, 0]), status=409)

    forked = fork(server, "again", tick=30, replay=True)
    expected = {key: states[100][key] for key in ("tick", "time", "hash")}
    assert step(server, 70, forked) == expected | {"run": 3}
    (tmp_path / "copy.orrery").write_bytes(server.request("GET", f"{forked}/recording", status=200).body)
    runs = orrery_json("verify", tmp_path / "copy.orrery")["runs"]
    assert [run["ticks"] for run in runs] == [100, 45, 100]
    assert server.stop() == 0
    assert recording.read_bytes() == original


def test_a_recording_plays_through_a_fork(serve, session):
    recording, states = session
    server = serve(recording)
    assert '"replay": true' in server.post(f"{MAIN}/resume", status=409)["detail"]
    playing = fork(server, "playing", tick=0, replay=True)
    server.post(f"{playing}/resume", {"speed": 10})
    wait_until(lambda: server.get(playing)["tick"] >= 100)
    assert server.get(f"{playing}/state?tick=100")["hash"] == states[100]["hash"]


def test_a_recording_opens_from_a_root_with_its_own_runs(serve, session):
    recording, states = session
    server = serve("--paused", "--root", f"old={recording.parent}")
    opened = server.post("/api/worlds", {"name": "old", "file": "old:session.orrery"}, status=201)
    assert (opened["recorded"], opened["tick"]) == (True, 100)
    forked = fork(server, "new", "/api/worlds/old", tick=75, replay=True)
    server.request("DELETE", "/api/worlds/old", status=204)
    assert step(server, 25, forked)["hash"] == states[100]["hash"]
    assert (len(server.get(f"{forked}/runs")["runs"]), len(server.get("/api/runs")["runs"])) == (3, 1)
    server.post("/api/worlds", {"file": "old:session.orrery", "run": 3}, status=404)


def test_another_engines_recording_is_shown_and_never_called_exact(serve, session, tmp_path):
    recording, states = session
    foreign = shutil.copy(recording, tmp_path / "foreign.orrery")
    database = sqlite3.connect(foreign)
    database.execute("update run set engine = 'r0-0000000000000000'")
    database.commit()
    database.close()
    server = serve(foreign)
    assert server.get(f"{MAIN}/state?tick=50") == states[50] | {"exact": False}
    for route in "", "/state", "/hashes", "/bodies/ball":
        assert server.get(MAIN + route)["exact"] is False
    assert server.get(f"{MAIN}/contacts")["exact"] is False
    assert server.post(f"{MAIN}/raycast", {"rays": []})["exact"] is False
    assert server.post(f"{MAIN}/fork", {"tick": 50})["exact"] is False


def test_a_killed_server_continues_where_it_was_flushed(serve, tmp_path):
    scene, recording = write_scene(tmp_path, tumble()), tmp_path / "killed.orrery"
    first, reference = serve(scene, "--paused", "--record", recording), serve(scene, "--paused")
    for server in first, reference:
        step(server, 70)
        step(server, 5, fork(server, "side", tick=10))
        command(server, impulse("box1", [2, 0, 0]))
    first.post(f"{MAIN}/flush")
    first.stop(signal.SIGKILL)

    second = serve(recording, "--continue", "--paused")
    assert second.get(f"{MAIN}/state") == reference.get(f"{MAIN}/state")
    for world in MAIN, "/api/worlds/side":
        assert step(second, 30, world) == step(reference, 30, world)
    assert hashes(second, 100) == hashes(reference, 100)
    assert second.stop() == 0
    assert [run["ticks"] for run in orrery_json("verify", recording)["runs"]] == [100, 45]


def test_a_full_disk_pauses_the_world_and_keeps_what_was_flushed(serve, tmp_path):
    recording = tmp_path / "full.orrery"
    server = serve(write_scene(tmp_path, tumble(sleep=False)), "--paused", "--record", recording)
    step(server, 20)
    server.post(f"{MAIN}/flush")
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (300_000, 300_000))
    server.post(f"{MAIN}/resume", {"speed": 0})
    status = wait_until(lambda: (status := server.get(MAIN))["paused"] and status)
    assert "full.orrery" in status["problem"] and not status["halted"]
    for route in "step", "resume", "flush", "fork":
        assert server.request("POST", f"{MAIN}/{route}", {}).status in (404, 500)
    assert server.get("/healthz") == {"ok": True, "recording": False}
    assert server.stop() == 2
    assert orrery_json("verify", recording)["runs"][0]["ticks"] >= 20


@pytest.mark.parametrize("flag", [["--continue"], ["--run", "2"]])
def test_flags_for_recordings_refuse_a_scene(tmp_path, flag):
    result = orrery("serve", write_scene(tmp_path, {}), "--port", 0, *flag, status=2)
    assert f"{flag[0]} needs a recording" in result.stderr


def test_the_recording_being_written_keeps_its_locks(serve, tmp_path):
    recording = tmp_path / "live.orrery"
    flags = ["--paused", "--record", recording, "--root", f"uploads={tmp_path}"]
    server = serve(write_scene(tmp_path, tumble()), *flags)
    step(server, 10)
    server.post(f"{MAIN}/flush")
    server.request("GET", "/api/files/scene", status=200)
    (tmp_path / "alias").symlink_to("live.orrery")
    names = ["live.orrery", "live.orrery-wal", "live.orrery-shm", "alias"]
    replies = [server.request("GET", f"/api/files/scene/{name}") for name in names]
    replies.append(server.request("GET", "/files/scene/live.orrery"))
    replies.append(server.request("POST", "/api/worlds", {"file": "scene:live.orrery"}))
    replies.append(server.request("PUT", "/api/files/uploads/live.orrery", b"over it"))

    # A reader that finds itself alone takes the log away as it leaves.
    reader = sqlite3.connect(recording)
    reader.execute("select * from run").fetchall()
    reader.close()
    assert (tmp_path / "live.orrery-wal").exists()
    assert all(reply.status == 409 and "still writing" in reply.text for reply in replies)
