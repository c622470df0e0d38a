"""Pacing, stepping, commands, streams, and how the server starts and stops."""

import json
import os
import signal
import socket
import time
from pathlib import Path

import pytest
from support.harness import MAIN, TIMEOUT, by_name, free_port, orrery, orrery_json, wait_until, write_scene
from support.scene_parts import GROUND, ball, box, tetrahedron
from support.served_scenes import (
    EventStream, adrift, command, create, hashes, impulse, in_parallel, run_past, send_without_waiting, step,
    tumble,
)

ENDLESS = 10**9


@pytest.fixture(scope="module")
def server(serve_for_module):
    return serve_for_module("--paused")


@pytest.fixture
def drifting(server, request):
    name = request.node.originalname
    yield create(server, name, adrift())
    server.request("DELETE", f"/api/worlds/{name}")


def test_every_way_of_driving_a_scene_gives_the_same_hashes(server, serve, tmp_path):
    scene, last = write_scene(tmp_path, tumble()), 90
    names = "stepped", "paced", "flat-out", "polled"
    stepped, paced, flat_out, polled = (create(server, name, tumble()) for name in names)
    expected = [server.get(f"{stepped}/state")["hash"]]
    expected += [step(server, 1, stepped)["hash"] for _ in range(last)]
    assert len(set(expected)) == last + 1

    run_past(server, last, 4, paced)
    run_past(server, last, 0, flat_out)
    server.post(f"{polled}/resume", {"speed": 2})
    while (state := server.get(f"{polled}/state"))["tick"] < last:
        assert state["hash"] == expected[state["tick"]]
        server.get(f"{polled}/contacts")
        server.get(f"{polled}/bodies/ball?tick={state['tick'] // 2}")
        server.post(f"{polled}/raycast", {"rays": [{"from": [0, 0, 9], "to": [0, 0, -1]}]})
    server.post(f"{polled}/pause")
    for world in stepped, paced, flat_out, polled:
        assert hashes(server, last, world) == expected

    other_process = serve(scene, "--paused")
    step(other_process, last)
    assert hashes(other_process, last) == expected
    assert orrery_json("run", scene, "--ticks", last) == other_process.get(f"{MAIN}/state")


def test_the_same_step_sent_twice_steps_once(server, drifting):
    body = {"ticks": 5, "expect_tick": 0, "commands": [impulse("ball", [2, 0, 0])]}
    assert server.post(f"{drifting}/step", body)["tick"] == 5
    assert "at tick 5" in server.post(f"{drifting}/step", body, status=409)["detail"]
    state = server.get(f"{drifting}/state")
    assert (state["tick"], state["bodies"][0]["velocity"]) == (5, [2, 0, 0])

    def race():
        return server.request("POST", f"{drifting}/step", {"expect_tick": 5}).status

    assert sorted(in_parallel(*[race] * 8)) == [200] + [409] * 7
    server.post(f"{drifting}/step", {"expect_run": state["run"] + 1}, status=409)
    assert step(server, 1, drifting, expect_run=state["run"], expect_tick=6)["tick"] == 7


def test_steps_from_several_clients_are_atomic(server, drifting):
    def drive():
        kick = [impulse("ball", [1, 0, 0])]
        return [step(server, 7, drifting, commands=kick, observe=["bodies"]) for _ in range(10)]

    replies = sum(in_parallel(*[drive] * 4), [])
    assert sorted(reply["tick"] for reply in replies) == list(range(7, 281, 7))
    assert all(reply["bodies"][0]["velocity"][0] == reply["tick"] / 7 for reply in replies)


def test_a_running_world_refuses_a_step_but_takes_commands(server, drifting):
    assert server.post(f"{drifting}/resume")["paused"] is False
    assert "pause" in server.post(f"{drifting}/step", status=409)["detail"]
    stamp = command(server, impulse("ball", [0, 3, 0]), world=drifting)["tick"]
    run_past(server, stamp + 1, 1, drifting)
    assert server.get(f"{drifting}/bodies/ball?tick={stamp}")["velocity"] == [0, 0, 0]
    assert server.get(f"{drifting}/bodies/ball?tick={stamp + 1}")["velocity"] == [0, 3, 0]


def test_commands_change_the_world_now_but_not_its_tick(server, drifting):
    before = step(server, 3, drifting)
    assert command(server, impulse("ball", [0, 0, 4]), world=drifting)["tick"] == 3
    now, tick = server.get(f"{drifting}/state"), server.get(f"{drifting}/state?tick=3")
    assert (now["hash"], now["bodies"][0]["velocity"]) == (None, [0, 0, 4])
    assert (tick["hash"], tick["bodies"][0]["velocity"]) == (before["hash"], [0, 0, 0])


def test_a_refused_batch_changes_nothing(server, drifting):
    before = server.get(f"{drifting}/state")
    commands = [{"op": "spawn", "body": ball("extra", [5, 0, 0])}, impulse("nobody", [1, 0, 0])]
    for route in "step", "commands":
        reply = server.request("POST", f"{drifting}/{route}", {"commands": commands})
        assert 400 <= reply.status < 500 and "nobody" in reply.json["detail"]
    assert server.get(f"{drifting}/state") == before
    assert server.get(f"{drifting}/commands")["batches"] == []


@pytest.mark.parametrize("route, body, cause", [
    ("step", {"tiks": 1}, "ticks"),
    ("step", {"ticks": -1}, "ticks"),
    ("step", {"ticks": 1.5}, "ticks"),
    ("step", {"observe": ["bodys"]}, "bodys"),
    ("step", {"commands": {"op": "remove"}}, "commands"),
    ("commands", {}, "commands"),
    ("commands", {"commands": [{"op": "impulze"}]}, "impulse"),
    ("resume", {"speed": -1}, "speed"),
    ("resume", {"speed": 1e-30}, "speed"),
    ("pause", {"speed": 1}, "speed"),
    ("reset", {"seed": 2, "tick": 1}, "tick"),
    ("fork", {"name": ""}, "name"),
    ("raycast", {"rays": [{"from": [0, 0, 0]}]}, "to"),
])
def test_a_bad_request_names_its_cause(server, route, body, cause):
    assert cause in server.post(f"{MAIN}/{route}", body, status=400)["detail"]
    assert server.get(MAIN)["tick"] == 0


def test_a_step_observes_what_it_is_asked_for(server):
    bodies = [GROUND, ball("ball-a", [0, 0, 0.6]), ball("ball-b", [3, 0, 1]), box("crate", [6, 0, 0.6])]
    world = create(server, "observed", {"bodies": bodies})
    reply = step(server, 30, world, observe=["bodies", "contacts", "events"], only=["ball-*"])
    assert list(by_name(reply["bodies"])) == ["ball-a", "ball-b"]
    assert {contact["b"] for contact in reply["contacts"]} == {"ball-a", "ball-b"}
    assert [event["b"] for event in reply["events"] if event["type"] == "touch"] == ["ball-a", "ball-b"]
    assert reply["events"] == server.get(f"{world}/events?only=ball-*")["events"]
    assert set(step(server, 1, world)) == {"run", "tick", "time", "hash"}


def start_endless_step(server, world):
    connection = send_without_waiting(server, f"{world}/step", {"ticks": ENDLESS})
    wait_until(lambda: server.get(world)["tick"] > 0)
    return connection


def test_a_long_step_lets_readers_in_and_a_pause_ends_it(server, drifting):
    connection = start_endless_step(server, drifting)
    assert server.get(f"{drifting}/contacts")["contacts"] == []
    assert server.get(f"{drifting}/state?tick=1")["tick"] == 1
    paused = server.post(f"{drifting}/pause")
    reply = connection.getresponse()
    assert reply.status == 409 and f"tick {paused['tick']}" in json.load(reply)["detail"]


def test_a_long_step_ends_when_its_client_goes(server, drifting):
    start_endless_step(server, drifting).close()
    assert step(server, 1, drifting)["tick"] < ENDLESS


def test_deleting_a_world_ends_its_step_and_its_streams(server, drifting):
    stream = EventStream(server, f"{drifting}/stream")
    connection = start_endless_step(server, drifting)
    server.request("DELETE", drifting, status=204)
    assert connection.getresponse().status == 404
    stream.until(lambda message: message is None)
    server.get(f"{drifting}/state", status=404)


def test_streams_follow_the_world(server, drifting):
    states = EventStream(server, f"{drifting}/stream")
    statuses = EventStream(server, f"{drifting}/stream?observe=none")
    assert states.next() == server.get(f"{drifting}/state")
    assert statuses.next() == server.get(drifting)
    command(server, impulse("ball", [1, 0, 0]), world=drifting)
    assert states.next()["bodies"][0]["velocity"] == [1, 0, 0]

    last = run_past(server, 500, 0, drifting)
    assert states.until(lambda state: state["tick"] == last["tick"]) == server.get(f"{drifting}/state")
    assert statuses.until(lambda status: status["paused"] and status["tick"] > 0) == last


def test_pacing_never_runs_ahead_of_the_clock(server, drifting):
    started = time.monotonic()
    status = run_past(server, 30, 2, drifting)
    assert status["tick"] <= (time.monotonic() - started) * 120


def test_a_world_that_cannot_keep_up_reports_it_and_keeps_its_step(serve, tmp_path):
    server = serve(write_scene(tmp_path, adrift()))
    wait_until(lambda: server.get(MAIN)["tick"] > 0)
    server.process.send_signal(signal.SIGSTOP)
    os.waitid(os.P_PID, server.process.pid, os.WSTOPPED)
    time.sleep(0.6)
    server.process.send_signal(signal.SIGCONT)
    # A busy machine may have caused a smaller overrun before.
    status = wait_until(lambda: (status := server.get(MAIN))["lost_ticks"] >= 0.6 * 60 - 17 and status)
    assert status["overruns"] > 0
    assert status["time"] == pytest.approx(status["tick"] / 60)
    assert "overrun" in server.log


def count_wakeups(pid):
    """Of the main thread and the named ones; a sanitizer adds one of its own."""
    tasks = [task for task in Path(f"/proc/{pid}/task").iterdir()
             if task.name == str(pid) or (task / "comm").read_text() != "orrery\n"]
    lines = (line for task in tasks for line in (task / "status").read_text().splitlines())
    return sum(int(line.split()[1]) for line in lines if "ctxt_switches" in line)


def test_a_paused_server_sleeps(serve, tmp_path):
    server = serve(write_scene(tmp_path, tumble()), "--paused")
    step(server, 10)
    server.post(f"{MAIN}/flush")

    def sleeps_undisturbed():
        before = count_wakeups(server.process.pid)
        time.sleep(1.1)
        return count_wakeups(server.process.pid) == before

    wait_until(sleeps_undisturbed, seconds=10)


@pytest.mark.parametrize("stop_signal", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_a_busy_server_cleanly(serve, tmp_path, stop_signal):
    temporary, recording = tmp_path / "temporary", tmp_path / "busy.orrery"
    temporary.mkdir()
    server = serve(write_scene(tmp_path, adrift()), "--paused", "--record", recording,
                   env={**os.environ, "TMPDIR": str(temporary)})
    acknowledged = step(server, 3, commands=[impulse("ball", [1, 0, 0])])["tick"]
    streams = [EventStream(server, f"{MAIN}/stream") for _ in range(3)]
    waiting = [send_without_waiting(server, f"{MAIN}/step", {"ticks": ENDLESS}) for _ in range(3)]
    wait_until(lambda: server.get(MAIN)["tick"] > acknowledged)

    assert server.stop(stop_signal) == 0, server.log
    assert [connection.getresponse().status for connection in waiting] == [503] * 3
    for stream in streams:
        stream.until(lambda message: message is None)
    assert orrery_json("verify", recording)["runs"][0]["ticks"] > acknowledged
    assert list(temporary.iterdir()) == []
    assert sorted(path.name for path in tmp_path.glob("busy*")) == ["busy.orrery"]


def test_a_port_in_use_is_a_clear_error_and_makes_no_recording(server, tmp_path):
    result = orrery("serve", "--port", server.port, "--record", tmp_path / "x.orrery", status=2)
    assert str(server.port) in result.stderr and "in use" in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_bad_address_is_a_clear_error_and_makes_no_recording(tmp_path):
    result = orrery("serve", "--bind", "nowhere", "--port", 0, "--record", tmp_path / "x.orrery", status=2)
    assert "not an IP address" in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_the_first_client_to_get_through_is_served(serve):
    def ask_as_soon_as_possible(port):
        deadline = time.monotonic() + TIMEOUT
        while time.monotonic() < deadline:
            with socket.socket() as client:
                # From another loopback address, it can neither take the port nor connect to itself.
                client.bind(("127.0.0.2", 0))
                if client.connect_ex(("127.0.0.1", port)) == 0:
                    client.settimeout(TIMEOUT)
                    client.sendall(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
                    return client.recv(12, socket.MSG_WAITALL)

    for _ in range(5):
        port = free_port()
        reply, _ = in_parallel(lambda: ask_as_soon_as_possible(port), lambda: serve("--port", port))
        assert reply == b"HTTP/1.1 200"


def test_a_bad_scene_is_refused_with_its_place_and_makes_no_recording(tmp_path):
    scene = write_scene(tmp_path, {"bodies": [{"nmae": "x"}]})
    result = orrery("serve", scene, "--port", 0, "--record", tmp_path / "x.orrery", status=2)
    assert "scene.json:4" in result.stderr and "name" in result.stderr
    assert list(tmp_path.iterdir()) == [scene]


def test_a_token_file_may_be_saved_by_any_editor(serve, tmp_path):
    token = "correct-horse-battery-staple"
    (tmp_path / "token").write_bytes(b"\xef\xbb\xbf" + token.encode() + b"\r\n")
    server = serve("--paused", "--token-file", tmp_path / "token")
    assert server.get("/healthz")["ok"] is True
    server.get(MAIN, status=401)
    server.request("GET", MAIN, headers={"Authorization": f"Bearer {token}"}, status=200)
    assert token not in server.log


def test_a_remote_user_uploads_a_mesh_and_spawns_it(server):
    assert server.request("PUT", "/api/files/uploads/parts/wedge.obj", tetrahedron().encode()).status < 300
    wedge = {"name": "wedge", "shape": {"type": "hull", "file": "uploads:parts/wedge.obj"}, "density": 600}
    world = create(server, "uploaded", {"bodies": [GROUND]})
    command(server, {"op": "spawn", "body": wedge}, world=world)
    assert server.get(f"{world}/bodies/wedge")["mass"] == pytest.approx(600 / 6, rel=1e-4)

    viewer = server.post("/api/worlds", {"file": "uploads:parts/wedge.obj"}, status=201)
    assert viewer["paused"] and viewer["body_count"] >= 1 and viewer["file"] == "uploads:parts/wedge.obj"


def test_a_world_goes_on_while_a_large_mesh_loads(server, drifting):
    side = 200
    corners = [f"v {x} {y} {x * y % 3}" for y in range(side) for x in range(side)]
    starts = [y * side + x + 1 for y in range(side - 1) for x in range(side - 1)]
    faces = [f"f {at} {at + 1} {at + side + 1} {at + side}" for at in starts]
    text = "\n".join(corners + faces).encode()
    assert server.request("PUT", "/api/files/uploads/hills.obj", text).status < 300
    hills = {"name": "hills", "shape": {"type": "mesh", "file": "uploads:hills.obj"}, "position": [0, 0, -9]}
    spawn = {"op": "spawn", "body": hills}
    loading = send_without_waiting(server, f"{drifting}/commands", {"commands": [spawn]})

    def step_and_look():
        reply = step(server, 1, drifting, observe=["bodies"], only=["hills"])
        return reply["bodies"] and reply["tick"]

    assert wait_until(step_and_look) - 1 == json.load(loading.getresponse())["tick"] > 1


def test_requests_name_no_file_outside_the_roots(serve, tmp_path):
    (tmp_path / "inside").mkdir()
    outside = write_scene(tmp_path, adrift(), "outside.json")
    server = serve(write_scene(tmp_path / "inside", adrift()), "--paused")
    for name in str(outside), "scene:../outside.json", "../outside.json":
        assert server.request("POST", "/api/worlds", {"file": name}).status in (400, 403)
        spawn = {"op": "spawn", "body": {"shape": {"type": "mesh", "file": name}}}
        assert server.request("POST", f"{MAIN}/commands", {"commands": [spawn]}).status in (400, 403)
    assert len(server.get("/api/worlds")["worlds"]) == 1
