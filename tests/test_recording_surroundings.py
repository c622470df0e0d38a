"""Recordings on network file systems, in read-only folders, and beside other programs."""

import ctypes
import os
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest
from support.harness import MAIN, PROJECT, orrery, orrery_json, wait_until, write_scene
from support.processes import unsanitized
from support.recordings import sliding_scene
from support.served_scenes import send_without_waiting, step


@pytest.fixture(scope="module")
def on_nfs(tmp_path_factory):
    """Options for `orrery` or `serve`."""
    mock = tmp_path_factory.mktemp("mock") / "nfs.so"
    source = PROJECT / "tests" / "mocks" / "network_file_system.c"
    subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", mock, source], check=True)
    return {"env": {**os.environ, "LD_PRELOAD": str(mock)}}


@pytest.fixture
def file(tmp_path):
    (tmp_path / "kept").mkdir()
    return tmp_path / "kept" / "run.orrery"


@pytest.fixture
def start(serve, tmp_path, file):
    """Starts a server that records to `file`, and has flushed 30 ticks."""

    def start_recording(**options):
        server = serve(write_scene(tmp_path, sliding_scene()), "--paused", "--record", file, **options)
        step(server, 30)
        server.post(f"{MAIN}/flush")
        return server

    return start_recording


def names_beside(file):
    return sorted(path.name.removeprefix(file.name) for path in file.parent.iterdir())


def verified_ticks(file, **options):
    return orrery_json("verify", file, **options)["runs"][0]["ticks"]


def obey_permissions():
    """Root does not, unless it gives up a capability. Anyone else has none to give up."""
    drop_from_bounding_set, override_permissions = 24, 1
    ctypes.CDLL(None).prctl(drop_from_bounding_set, override_permissions)


@unsanitized
def test_on_nfs_a_recording_shares_no_memory_and_has_one_user_at_a_time(start, serve, tmp_path, file, on_nfs):
    server = start(**on_nfs)
    assert names_beside(file) == ["", "-wal"]
    replace = ("run", tmp_path / "scene.json", "--ticks", 1, "--record", file, "--force")
    for intruder in [("verify", file), replace]:
        assert "another program is recording" in orrery(*intruder, status=2, **on_nfs).stderr
    (tmp_path / "copy.orrery").write_bytes(server.request("GET", f"{MAIN}/recording", status=200).body)
    assert verified_ticks(tmp_path / "copy.orrery", **on_nfs) == 30

    server.stop(signal.SIGKILL)
    assert verified_ticks(file, **on_nfs) == 30 and names_beside(file) == ["", "-wal"]
    server = serve(file, "--continue", "--paused", **on_nfs)
    step(server, 5)
    assert server.stop() == 0
    assert verified_ticks(file, **on_nfs) == verified_ticks(file) == 35 and names_beside(file) == [""]


@pytest.mark.parametrize("kept", [["", "-shm", "-wal"], ["", "-wal"], [""]], ids=len)
def test_a_killed_recording_is_read_from_a_read_only_folder(start, tmp_path, file, kept):
    server = start()
    with closing(sqlite3.connect(file)) as reader:
        # While this reads the past, new ticks stay in the log.
        reader.executescript("begin; select count(*) from tick")
        step(server, 10)
        server.post(f"{MAIN}/flush")
        server.stop(signal.SIGKILL)
        archived = tmp_path / "archive" / file.name
        archived.parent.mkdir()
        for suffix in kept:
            os.chmod(shutil.copy(f"{file}{suffix}", archived.parent), 0o444)
    archived.parent.chmod(0o555)
    assert verified_ticks(archived, preexec_fn=obey_permissions) == (40 if "-wal" in kept else 30)
    assert names_beside(archived) == kept


def test_a_clean_stop_leaves_one_file_while_another_server_shows_it(start, serve, file):
    server = start()
    file.chmod(0o600)
    viewer = serve(file)
    state = server.get(f"{MAIN}/state?tick=20")
    step(server, 10)
    assert server.stop() == 0
    assert names_beside(file) == [""] and file.stat().st_mode & 0o777 == 0o600
    assert viewer.get(f"{MAIN}/state?tick=20")["bodies"] == state["bodies"]
    assert viewer.stop() == 0
    assert verified_ticks(file) == 40 and names_beside(file) == [""]


def test_the_recorder_waits_for_another_programs_write_lock(start, file):
    server = start()
    with closing(sqlite3.connect(file)) as other:
        other.execute("begin immediate")
        step(server, 10)
        flush = send_without_waiting(server, f"{MAIN}/flush", {})
        wait_until(lambda: "locked" in server.log)
        assert server.get("/healthz")["recording"]
        step(server, 10)
    assert flush.getresponse().status == 200
    assert server.stop() == 0 and verified_ticks(file) == 50


def test_a_write_lock_that_is_never_let_go_does_not_keep_a_server_from_stopping(start, file):
    server = start()
    with closing(sqlite3.connect(file)) as other:
        other.execute("begin immediate")
        step(server, 10)
        assert server.stop() != 0 and "database is locked" in server.log
    assert verified_ticks(file) == 30


def test_flush_says_when_the_file_has_been_deleted(start, tmp_path, file):
    server = start()
    file.unlink()
    step(server, 10)
    assert "has been deleted" in server.post(f"{MAIN}/flush", status=500)["detail"]
    (tmp_path / "copy.orrery").write_bytes(server.request("GET", f"{MAIN}/recording", status=200).body)
    assert verified_ticks(tmp_path / "copy.orrery") == 40
    assert server.stop() != 0 and not file.exists()


@unsanitized
def test_a_server_that_locks_as_nfs_does_leaves_anothers_uploads(serve, on_nfs, tmp_path):
    living = serve("--paused", env={**os.environ, "TMPDIR": str(tmp_path)})
    living.request("PUT", "/api/files/uploads/kept", b"bytes", status=201)
    serve("--paused", env={**on_nfs["env"], "TMPDIR": str(tmp_path)})
    assert living.request("GET", "/api/files/uploads/kept", status=200).body == b"bytes"
