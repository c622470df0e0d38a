"""Uploads are streamed to the disk, within a quota, and folders can be made and removed."""

import hashlib
import os
import re
import signal
import socket
from pathlib import Path

import pytest

from support.harness import wait_until

UPLOADS = "/api/files/uploads"
MEGABYTE = 1_000_000


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "uploads").mkdir()
    return tmp_path / "uploads"


@pytest.fixture
def start(serve, folder):
    return lambda *flags: serve("--paused", "--root", f"uploads={folder}", *flags)


def put_pieces(server, path, pieces, size=None):
    """Chunked, unless there is a `size`."""
    connection = server.connect()
    connection.request("PUT", f"{UPLOADS}/{path}", pieces, {"Content-Length": size} if size else {})
    status = connection.getresponse().status
    connection.close()
    return status


def peak_memory(server):
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[1])


@pytest.mark.parametrize("size", [100 * MEGABYTE, None], ids=["sized", "chunked"])
def test_a_large_upload_arrives_whole_and_is_never_in_memory(start, folder, size):
    def pieces():
        return (b"%09d\n" % number * (MEGABYTE // 10) for number in range(100))

    server = start()
    server.get("/api/display")
    before = peak_memory(server)
    assert put_pieces(server, "large.bin", pieces(), size) == 201
    assert peak_memory(server) - before < 50 * MEGABYTE
    wanted = hashlib.md5()
    for piece in pieces():
        wanted.update(piece)
    with open(folder / "large.bin", "rb") as stored:
        assert hashlib.file_digest(stored, "md5").digest() == wanted.digest()
    (folder / "large.bin").unlink()


def test_an_upload_that_fails_changes_nothing_and_frees_its_room(start, folder):
    server = start("--max-upload-bytes", 3 * MEGABYTE)
    server.request("PUT", f"{UPLOADS}/kept", b"k" * MEGABYTE, status=201)
    for size in [None, 5 * MEGABYTE // 2]:
        assert put_pieces(server, "over", iter([bytes(MEGABYTE // 2)] * 5), size) == 413
    server.request("PUT", f"{UPLOADS}/kept", bytes(MEGABYTE), {"If-None-Match": "*"}, status=412)
    with socket.create_connection(("127.0.0.1", server.port)) as client:
        head = f"PUT {UPLOADS}/kept HTTP/1.1\r\nHost: localhost\r\nContent-Length: {2 * MEGABYTE}\r\n\r\n"
        client.sendall(head.encode() + bytes(MEGABYTE))
        wait_until(lambda: len(list(folder.iterdir())) == 2)
    wait_until(lambda: [file.name for file in folder.iterdir()] == ["kept"])
    assert (folder / "kept").read_bytes() == b"k" * MEGABYTE
    server.request("PUT", f"{UPLOADS}/fits", bytes(2 * MEGABYTE), status=201)
    server.request("DELETE", f"{UPLOADS}/fits", status=204)
    server.request("PUT", f"{UPLOADS}/fits-again", bytes(2 * MEGABYTE), status=201)


def test_the_server_stops_during_an_upload(start, folder):
    server = start()
    with socket.create_connection(("127.0.0.1", server.port)) as client:
        head = f"PUT {UPLOADS}/cut HTTP/1.1\r\nHost: localhost\r\nContent-Length: {9 * MEGABYTE}\r\n\r\n"
        client.sendall(head.encode() + bytes(4 * MEGABYTE))
        assert server.stop() == 0
    assert list(folder.iterdir()) == []


def test_folders_are_made_and_removed(start, folder, tmp_path):
    (folder / "live").mkdir()
    server = start("--record", folder / "live" / "run.orrery")
    server.request("PUT", f"{UPLOADS}/a/b/", status=201)
    server.request("PUT", f"{UPLOADS}/a/b/", status=200)
    server.request("PUT", f"{UPLOADS}/a/b/file", b"x", status=201)
    server.request("PUT", f"{UPLOADS}/a/b/file/", status=409)
    server.request("PUT", f"{UPLOADS}/c/", b"bytes", status=400)
    (tmp_path / "outside").write_text("stays")
    (folder / "a" / "out").symlink_to(tmp_path)
    (folder / "link").symlink_to("a")
    refused = {
        "": 400,
        "a/..": 400,
        "a/b/..": 400,
        "../outside": 403,
        "a/out/outside": 403,
        "absent": 404,
        "live": 409,
    }
    for path, status in refused.items():
        server.request("DELETE", f"{UPLOADS}/{path}", status=status)
    server.request("DELETE", f"{UPLOADS}/link", status=204)
    assert (folder / "a" / "b" / "file").exists()
    server.request("DELETE", f"{UPLOADS}/a/", status=204)
    assert [entry.name for entry in folder.iterdir()] == ["live"] and (tmp_path / "outside").exists()


def test_the_folder_of_a_killed_server_is_removed_by_the_next(serve, tmp_path):
    options = {"env": {**os.environ, "TMPDIR": str(tmp_path)}}
    # An older release holds no lock, so its folder may be in use.
    (tmp_path / "orrery-uploads-before").mkdir()
    living, killed = serve("--paused", **options), serve("--paused", **options)
    for server, name in [(living, "kept"), (killed, "lost")]:
        server.request("PUT", f"/api/files/uploads/deep/{name}", b"bytes", status=201)
    killed.stop(signal.SIGKILL)
    assert serve("--paused", **options).stop() == 0
    assert [path.name for path in tmp_path.glob("orrery-uploads-*/deep/*")] == ["kept"]
    assert living.stop() == 0
    assert [path.name for path in tmp_path.glob("orrery-*")] == ["orrery-uploads-before"]
