"""Whatever a recording from someone else names, no file outside its folder is opened, made or changed."""

import ctypes
import json
import os
import struct

import pytest
from PIL import Image
from support.harness import MAIN, orrery
from support.recordings import add_command, record, sql
from support.scene_parts import GROUND, box, tetrahedron

URDF = '<robot name="one"><link name="base"/></robot>'
EVERY_INOTIFY_EVENT = 0xFFF


class WatchedFolder:
    def __init__(self, path):
        self.path = path
        libc = ctypes.CDLL(None)
        self.descriptor = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        assert libc.inotify_add_watch(self.descriptor, bytes(path), EVERY_INOTIFY_EVENT) >= 0

    def touched(self):
        """The names that any process has opened, made, changed or removed since the last call."""
        try:
            events = os.read(self.descriptor, 1 << 20)
        except BlockingIOError:
            return set()
        names = set()
        while events:
            end = 16 + struct.unpack_from("iIII", events)[3]
            names.add(events[16:end].rstrip(b"\0").decode())
            events = events[end:]
        return names


@pytest.fixture
def outside(tmp_path):
    folder = tmp_path / "outside"
    folder.mkdir()
    (folder / "rock.obj").write_text(tetrahedron())
    (folder / "game.rules").write_text("// nothing\n")
    (folder / "tint.glsl").write_text("void surface(inout Surface s) { s.color.r = 1.0; }")
    (folder / "part.json").write_text("{}")
    (folder / "one.urdf").write_text(URDF)
    Image.new("RGB", (2, 2), "red").save(folder / "red.png")
    watched = WatchedFolder(folder)
    yield watched
    os.close(watched.descriptor)


@pytest.fixture
def root(tmp_path):
    (tmp_path / "root").mkdir()
    return tmp_path / "root"


def rock(prefix, name="rock"):
    shape = {"type": "hull", "file": f"{prefix}/rock.obj"}
    return {"name": name, "shape": shape, "mass": 1, "position": [0, 0, 3], "texture": f"{prefix}/red.png"}


def record_naming(root, outside, prefix):
    """A true recording, of a scene whose files all lay outside."""
    scene = {
        "bodies": [GROUND, rock(prefix), box("crate", [3, 0, 1], material={"shader": "tint"})],
        "shaders": {"tint": {"file": f"{prefix}/tint.glsl"}},
        "rules": {"file": f"{prefix}/game.rules"},
    }
    path = record(root, scene, 20, "--checkpoints", 5)
    (root / "run-scene.json").unlink()
    assert outside.touched() == {"rock.obj", "red.png", "tint.glsl", "game.rules"}
    return path


def change_scene(path, **keys):
    scene = json.loads(sql(path, "select json from scene")[0][0])
    sql(path, "update scene set json = ?", json.dumps(scene | keys))


def run_every_command(path):
    """Returns each one's result, by its name."""
    out = path.parent / "out"
    out.mkdir()
    commands = {
        "verify": [],
        "run": ["--ticks", 20, "--record", out / "again.orrery"],
        "render": ["--tick", 12, "--width", 32, "-o", out / "frame.png"],
        "export": ["--table", "contacts", "-o", out / "contacts.csv"],
        "sql": ["select count(*) from contact_state"],
        "diff": [path],
        "test": ["--update"],
        "minimize": ["--when", "rock.z < 2.9", "-o", out / "small.json"],
    }
    return {name: orrery(name, path, *flags, status=None) for name, flags in commands.items()}


def browse(server, world):
    """Returns the replies to requests that read a recorded world, and replay it."""
    reads = ["contacts?tick=12", "scene", "commands", "rules", "frame.png?width=32", "recording"]
    replies = [server.request("GET", f"{world}/{route}") for route in reads]
    replies.append(server.request("POST", f"{world}/fork", {"name": "again", "tick": 0, "replay": True}))
    replies.append(server.request("POST", "/api/worlds/again/step", {"ticks": 20}))
    replies += [server.request("GET", f"/api/{kind}") for kind in ("textures", "meshes", "shaders")]
    return replies


def open_over_http(serve, path):
    server = serve("--paused", "--root", f"theirs={path.parent}")
    return server, server.request("POST", "/api/worlds", {"name": "theirs", "file": f"theirs:{path.name}"})


@pytest.mark.parametrize("is_absolute", [True, False])
def test_pinned_files_come_from_the_recording_alone(serve, root, outside, is_absolute):
    prefix = outside.path if is_absolute else "../outside"
    path = record_naming(root, outside, prefix)
    sql(path, "update asset set name = ?", f"{prefix}/part.json")
    sql(path, "update run set world = ?", f"{prefix}/world")
    change_scene(path, test={"ticks": 20, "replay": f"{prefix}/part.json"})

    results = run_every_command(path)
    for name, result in results.items():
        assert result.returncode == 0, (name, result.stderr)
    assert "outside the recording's folder" in results["minimize"].stderr
    assert outside.touched() == set()

    server, opened = open_over_http(serve, path)
    assert opened.status == 201
    assert max(reply.status for reply in browse(server, "/api/worlds/theirs")) < 300
    assert max(reply.status for reply in browse(serve(path), MAIN)) < 300
    assert max(reply.status for reply in browse(serve(path, "--continue", "--paused"), MAIN)) < 300
    assert outside.touched() == set()


def test_a_missing_asset_is_not_looked_for_on_disk(serve, root, outside):
    path = record_naming(root, outside, outside.path)
    sql(path, "delete from asset")
    for name, result in run_every_command(path).items():
        assert result.returncode == 2, (name, result.stderr)
    assert 400 <= open_over_http(serve, path)[1].status < 500
    assert outside.touched() == set()


UNPINNED = {
    "mesh": {"bodies": [{"shape": {"type": "mesh", "file": "../outside/rock.obj"}}]},
    "texture": {"bodies": [GROUND | {"texture": "../outside/red.png"}]},
    "include": {"include": ["../outside/part.json"]},
    "robot": {"robots": [{"name": "one", "file": "../outside/one.urdf"}]},
    "rules": {"rules": {"file": "../outside/game.rules"}},
    "shader": {"shaders": {"tint": {"file": "../outside/tint.glsl"}}},
}


@pytest.mark.parametrize("kind", UNPINNED)
def test_a_scene_that_names_a_file_by_its_path_is_refused(serve, root, outside, kind, monkeypatch):
    monkeypatch.chdir(root)
    path = record_naming(root, outside, "../outside")
    change_scene(path, **UNPINNED[kind])
    results = [*run_every_command(path).values(), orrery("serve", path, "--port", 0, status=None)]
    for result in results:
        assert result.returncode == 2, result
        assert "only recorded assets" in result.stdout + result.stderr, result
    assert "only recorded assets" in open_over_http(serve, path)[1].json["detail"]
    assert outside.touched() == set()


@pytest.mark.parametrize("op", ["spawn", "reload"])
def test_a_command_that_names_a_file_by_its_path_is_refused(serve, root, outside, op):
    path = record_naming(root, outside, outside.path)
    keys = {
        "spawn": {"body": rock(outside.path, "second")},
        "reload": {"file": f"{outside.path}/red.png", "kind": "image"},
    }
    add_command(path, 10, {"op": op, **keys[op]})
    results = run_every_command(path)
    assert "only recorded assets" in results["run"].stderr
    assert results["verify"].returncode != 0

    server, opened = open_over_http(serve, path)
    assert opened.status == 201
    assert any(b"only recorded assets" in reply.body for reply in browse(server, "/api/worlds/theirs"))
    assert outside.touched() == set()


def write_journal(recording, named):
    """The rollback journal of a commit to several databases, whose last act is to delete the file `named`."""
    magic, name = bytes.fromhex("d9d505f920a163d7"), bytes(named)
    page_size = sql(recording, "pragma page_size")[0][0]
    header = magic + struct.pack(">5I", 0, 0, recording.stat().st_size // page_size, 512, page_size)
    trailer = bytes(4) + name + struct.pack(">2I", len(name), sum(name)) + magic
    recording.with_name(recording.name + "-journal").write_bytes(header.ljust(512, b"\0") + trailer)


def test_a_journal_beside_a_recording_is_not_obeyed(serve, root, outside):
    path = record_naming(root, outside, outside.path)
    write_journal(path, outside.path / "part.json")
    continued = orrery("serve", path, "--continue", "--port", 0, status=None)
    for result in [continued, *run_every_command(path).values()]:
        assert result.returncode == 2 and "run.orrery-journal" in result.stdout + result.stderr, result
    assert open_over_http(serve, path)[1].status == 400
    assert outside.touched() == set()


@pytest.mark.parametrize("suffix", ["-wal", "-shm"])
def test_a_link_in_place_of_the_log_is_not_followed(serve, root, outside, suffix):
    path = record_naming(root, outside, outside.path)
    sql(path, "pragma journal_mode = wal")
    path.with_name(path.name + suffix).symlink_to(outside.path / "part.json")
    orrery("verify", path, status=2)
    orrery("serve", path, "--continue", "--port", 0, status=2)
    assert open_over_http(serve, path)[1].status >= 400
    assert outside.touched() == set()
