"""The guard covers every route. The routes come from /openapi.json, so a new one is checked by itself."""

import re
import resource
import signal
import socket
from pathlib import Path
from urllib.parse import quote

import pytest

from support.harness import MAIN, wait_until, write_scene

TOKEN = "a-token+for/tests="
BEARER = {"Authorization": f"Bearer {TOKEN}"}
SCENE = {"bodies": [{"name": "ball", "shape": {"type": "sphere", "radius": 1}, "mass": 1}]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guard")
    write_scene(folder, SCENE)
    (folder / ".token").write_text(TOKEN + "\n")
    return folder


@pytest.fixture(scope="module")
def server(serve_for_module, folder):
    return serve_for_module(folder / "scene.json", "--paused", "--allow-host", "sim.example")


@pytest.fixture(scope="module")
def locked(serve_for_module, folder):
    flags = ["--paused", "--read-only", "--token-file", folder / ".token"]
    return serve_for_module(folder / "scene.json", *flags)


@pytest.fixture(scope="module")
def routes(server):
    """(method, path, description), with a name that nothing has in each placeholder."""
    paths = server.get("/openapi.json")["paths"]
    found = [
        (method.upper(), re.sub(r"\{\w+\}", "absent", path), operation)
        for path, methods in paths.items()
        for method, operation in methods.items()
    ]
    assert {method for method, _, _ in found} == {"GET", "POST", "PUT", "DELETE"}
    return found


def raw_status(server, text):
    with socket.create_connection(("127.0.0.1", server.port)) as client:
        client.sendall(text.encode())
        return int(client.makefile("rb").readline().split()[1])


@pytest.mark.parametrize("header", [{"Host": "rebound.example"}, {"Origin": "http://elsewhere.example"}])
def test_every_route_checks_host_and_origin(server, routes, header):
    for method, path, _ in routes:
        reply = server.request(method, path, headers=header, status=403)
        assert next(iter(header)) in reply.text


def test_every_reply_has_a_policy_and_nosniff(server, routes):
    for method, path, _ in [*routes, ("GET", "/nowhere", None), ("PATCH", "/", None)]:
        headers = server.request(method, path).headers
        assert headers["X-Content-Type-Options"] == "nosniff", path
        policy = headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy, path
        assert "script-src 'self';" in policy or "sandbox" in policy, path
        assert "Access-Control-Allow-Origin" not in headers


def test_every_post_takes_only_json(server, routes):
    for method, path, _ in routes:
        for kind in ["text/plain", "application/x-www-form-urlencoded", "text/plain; application/json"]:
            if method == "POST":
                server.request(method, path, b"{}", {"Content-Type": kind}, status=415)


def test_every_api_route_refuses_unknown_parameters(server, routes):
    for method, path, operation in routes:
        if "x-page" not in operation:
            assert "misspelt" in server.request(method, path + "?misspelt=1", status=400).json["detail"]
    assert '"tick"' in server.get(f"{MAIN}/state?tik=0", status=400)["detail"]
    assert "twice" in server.get(f"{MAIN}/state?tick=0&tick=0", status=400)["detail"]


def test_every_route_needs_the_token(locked, routes):
    for wrong in ["", TOKEN[:-1], TOKEN + TOKEN]:
        headers = {"Authorization": f"Bearer {wrong}"} if wrong else {}
        statuses = [(path, locked.request(method, path, None, headers).status) for method, path, _ in routes]
        allowed = {path for path, status in statuses if status != 401}
        assert allowed == {"/healthz", "/static/absent"}


def test_read_only_refuses_every_change(locked, routes):
    allowed = {
        path.rsplit("/", 1)[1]
        for method, path, _ in routes
        if method != "GET" and "read-only" not in locked.request(method, path, headers=BEARER).text
    }
    kinematics = {"forward", "inverse", "jacobian", "mass_matrix", "inverse_dynamics", "gravity"}
    queries = {"raycast", "shapecast", "overlap", "closest"}
    assert queries <= allowed <= {"flush", "console"} | queries | kinematics
    assert locked.request("GET", f"{MAIN}/state", headers=BEARER, status=200).json["tick"] == 0


def test_any_other_address_makes_up_a_token(serve):
    tokens = set()
    for _ in range(2):
        server = serve("--paused", "--read-only", "--bind", "0.0.0.0")
        (token,) = re.findall(r"/login\?token=(\w{32,})", server.log)
        server.request("GET", MAIN, status=401)
        log = server.request("GET", "/api/log", headers={"Authorization": f"Bearer {token}"}, status=200)
        assert token not in log.text and server.log.count(token) == 1
        tokens.add(token)
    assert len(tokens) == 2


def test_the_default_address_is_loopback(server):
    loopback = socket.htonl(socket.INADDR_LOOPBACK)
    assert f" {loopback:08X}:{server.port:04X} 00000000:0000 0A " in Path("/proc/net/tcp").read_text()


def test_login_link_gives_a_cookie(locked):
    assert "Set-Cookie" not in locked.request("GET", "/login?token=not-the-token", status=401).headers
    reply = locked.request("GET", f"/login?token={TOKEN}", status=303)
    assert reply.headers["Location"] == "./"
    cookie, *attributes = reply.headers["Set-Cookie"].split("; ")
    assert attributes == ["HttpOnly", "SameSite=Lax"]
    locked.request("GET", "/", headers={"Cookie": f"other=1; {cookie}; last=2"}, status=200)
    locked.request("GET", "/", headers={"Cookie": cookie[:-1]}, status=401)
    assert TOKEN not in locked.request("GET", "/api/log", headers=BEARER, status=200).text


@pytest.mark.parametrize("wanted", ["//elsewhere.example", "https://elsewhere.example", "a\r\nX-Added: 1"])
def test_logging_in_leads_to_no_other_host(locked, wanted):
    reply = locked.request("GET", f"/login?token={TOKEN}&next={quote(wanted)}", status=303)
    assert reply.headers["Location"].startswith("./") and "X-Added" not in reply.headers


@pytest.mark.parametrize(
    "host, status",
    [
        ("localhost:9999", 200),
        ("LOCALHOST", 200),
        ("[::1]:2100", 200),
        ("192.0.2.7", 200),
        ("Sim.Example:443", 200),
        ("localhost.example", 403),
        ("127.0.0.1.example", 403),
        ("localhost:80@elsewhere.example", 403),
        ("[::1].example", 403),
    ],
)
def test_host_names(server, host, status):
    server.request("GET", "/healthz", headers={"Host": host}, status=status)


@pytest.mark.parametrize(
    "origin, status",
    [
        ("https://sim.example", 200),
        ("http://sim.example:81", 403),
        ("http://sim.example.org", 403),
        ("null", 403),
    ],
)
def test_origins(server, origin, status):
    server.request("POST", f"{MAIN}/pause", {}, {"Host": "sim.example", "Origin": origin}, status=status)


def test_exactly_one_host(server):
    assert raw_status(server, "GET /healthz HTTP/1.1\r\n\r\n") == 400
    assert raw_status(server, "GET /healthz HTTP/1.1\r\nHost: localhost\r\nHost: localhost\r\n\r\n") == 400


def test_a_post_with_no_body_needs_no_type(server):
    assert raw_status(server, f"POST {MAIN}/pause HTTP/1.1\r\nHost: localhost\r\n\r\n") == 200


def test_body_limit(server):
    limit = 16 * 1024 * 1024
    server.request("POST", f"{MAIN}/pause", b"{}".ljust(limit), status=200)
    reply = server.request("POST", f"{MAIN}/pause", b"{}".ljust(limit + 1), status=413)
    assert str(limit) in reply.json["detail"]


def test_errors_suit_their_reader(server):
    problem = server.request("GET", "/api/nowhere", status=404)
    assert problem.headers["Content-Type"] == "application/problem+json"
    page = server.request("GET", "/worlds/%3Cb%3E", status=404)
    assert page.headers["Content-Type"].startswith("text/html") and "&lt;b&gt;" in page.text
    assert server.request("GET", f"{MAIN}/step", status=405).headers["Allow"] == "POST"
    head = server.request("HEAD", "/", status=200)
    assert head.body == b"" and int(head.headers["Content-Length"]) > 0


def test_running_out_of_descriptors_is_reported_and_passes(serve):
    server = serve("--paused")
    resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (40, 40))
    clients = [socket.create_connection(("127.0.0.1", server.port)) for _ in range(50)]
    wait_until(lambda: "out of file descriptors" in server.log)
    # Stopped meanwhile, the server finds them all gone at once.
    server.process.send_signal(signal.SIGSTOP)
    for client in clients:
        client.close()
    server.process.send_signal(signal.SIGCONT)
    assert server.post(f"{MAIN}/step")["tick"] == 1
