"""What RFC 9110 asks of refusals, ranges, conditions and HEAD."""

import socket

import pytest
from support.harness import MAIN, TIMEOUT

FILE = "/api/files/uploads/file.txt"


@pytest.fixture(scope="module")
def server(serve_for_module):
    return serve_for_module("--paused", "--max-request-bytes", 1 << 20, "--max-upload-bytes", 8 << 20)


@pytest.fixture
def tag(server):
    """The ETag of FILE, which holds "old"."""
    server.request("PUT", FILE, b"old")
    return server.request("GET", FILE, status=200).headers["ETag"]


def send_head(server, line, *headers):
    client = socket.create_connection(("127.0.0.1", server.port), timeout=TIMEOUT)
    client.sendall("\r\n".join([f"{line} HTTP/1.1", "Host: localhost", *headers, "", ""]).encode())
    return client


@pytest.mark.parametrize(
    "method, path, size, headers, status",
    [
        ("POST", f"{MAIN}/step", (1 << 20) + 1, {}, 413),
        ("POST", f"{MAIN}/step", 7 << 20, {}, 413),
        ("POST", "/api/nowhere", 1 << 20, {}, 404),
        ("PUT", FILE, (8 << 20) + 1, {}, 413),
        ("PUT", FILE + ".new", 8 << 20, {}, 413),
        ("PUT", FILE, 7 << 20, {"If-None-Match": "*"}, 412),
    ],
)
def test_a_long_body_is_refused_before_it_is_sent(server, tag, method, path, size, headers, status):
    headers = {"Content-Type": "application/json", **headers}
    lines = [f"{name}: {value}" for name, value in headers.items()]
    with send_head(server, f"{method} {path}", f"Content-Length: {size}", *lines) as client:
        assert client.makefile("rb").readline().startswith(b"HTTP/1.1 %d" % status)
    # Most clients send it all before they look, and they must get the same answer.
    server.request(method, path, bytes(size), headers, status=status)


def test_a_long_upload_is_told_to_continue(server):
    with send_head(server, f"PUT {FILE}", f"Content-Length: {1 << 20}", "Expect: 100-continue") as client:
        replies = client.makefile("rb")
        assert replies.readline().startswith(b"HTTP/1.1 100") and replies.readline() == b"\r\n"
        client.sendall(bytes(1 << 20))
        assert replies.readline().startswith(b"HTTP/1.1 20")


@pytest.mark.parametrize("path", [f"{MAIN}/recording", "/api/recording"])
def test_a_copy_of_a_recording_has_no_ranges(server, path):
    reply = server.request("GET", path, headers={"Range": "bytes=1000-"}, status=200)
    assert reply.body.startswith(b"SQLite format 3") and reply.headers["Accept-Ranges"] == "none"


@pytest.mark.parametrize("method", ["PUT", "DELETE"])
@pytest.mark.parametrize(
    "header, value, holds",
    [
        ("If-Match", "{}", True),
        ("If-Match", '"other", {}', True),
        ("If-Match", "*", True),
        ("If-Match", '"other"', False),
        ("If-Match", "W/{}", False),
        ("If-None-Match", '"other"', True),
        ("If-None-Match", '"other", W/{}', False),
        ("If-None-Match", "*", False),
        ("If-Unmodified-Since", "Fri, 01 Jan 2100 00:00:00 GMT", True),
        ("If-Unmodified-Since", "Sat, 01 Jan 2000 00:00:00 GMT", False),
    ],
)
def test_a_change_to_a_file_obeys_its_conditions(server, tag, method, header, value, holds):
    reply = server.request(method, FILE, b"new" if method == "PUT" else None, {header: value.format(tag)})
    assert reply.status == ({"PUT": 200, "DELETE": 204}[method] if holds else 412)
    assert (server.request("GET", FILE).body == b"old") != holds


def test_conditions_hold_for_absent_files_folders_and_reads(server, tag):
    server.request("PUT", FILE + ".absent", b"new", {"If-Match": "*"}, status=412)
    server.request("PUT", "/api/files/uploads/folder/", None, {"If-None-Match": "*"}, status=201)
    server.request("PUT", "/api/files/uploads/folder/", None, {"If-None-Match": "*"}, status=412)
    assert server.request("GET", FILE, None, {"If-Match": tag, "Range": "bytes=1-"}, status=206).body == b"ld"
    server.request("GET", FILE, None, {"If-Match": '"other"', "Range": "bytes=1-"}, status=412)


def test_a_condition_is_checked_again_when_the_upload_ends(server, tag):
    headers = [f"Content-Length: {1 << 20}", f"If-Match: {tag}", "Expect: 100-continue"]
    with send_head(server, f"PUT {FILE}", *headers) as client:
        replies = client.makefile("rb")
        assert replies.readline().startswith(b"HTTP/1.1 100") and replies.readline() == b"\r\n"
        server.request("PUT", FILE, b"theirs", status=200)
        client.sendall(bytes(1 << 20))
        assert replies.readline().startswith(b"HTTP/1.1 412")
    assert server.request("GET", FILE).body == b"theirs"


def test_a_partial_put_is_refused(server, tag):
    server.request("PUT", FILE, b"x", {"Content-Range": "bytes 1-1/3"}, status=400)
    assert server.request("GET", FILE).body == b"old"


@pytest.mark.parametrize("path", [f"{MAIN}/stream", f"{MAIN}/stream.mjpeg", f"{MAIN}/state", FILE, "/"])
def test_head_sends_no_body(server, tag, path):
    with send_head(server, f"HEAD {path}", "Connection: close") as client:
        head, _, body = client.makefile("rb").read().partition(b"\r\n\r\n")
    assert head.startswith(b"HTTP/1.1 200") and body == b"" and b"Content-Length: 0" not in head
