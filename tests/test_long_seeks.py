"""A seek through a long run with no checkpoints holds up nobody, and stops when its client goes."""

import json
import select

import pytest
from support.harness import MAIN, wait_until, write_scene
from support.processes import comes_to_rest, cpu_seconds_used
from support.scene_parts import GROUND, box
from support.served_scenes import step

# The CPU time that it takes to simulate the run. A seek that went on to its end would take as much again.
RUN_SECONDS = 3
MOST_LONG_SEEKS = 16

SEEKS = {
    "state": "state?run=1&tick={tick}",
    "contacts": "contacts?run=1&tick={tick}",
    "rules": "rules?run=1&tick={tick}",
    "frame": "frame.png?width=32&run=1&tick={tick}",
    "video": "stream.mjpeg?width=32&run=1&tick={tick}",
    "series": "series?run=1&body=box0&field=speed&from={tick}",
    "raycast": {"rays": []},
    "fork": {"name": "late"},
    "reset": {},
}


def make_long_run(serve, folder, *flags):
    """A server whose world has been reset after run 1, and a tick near the end of that run."""
    boxes = [box(f"box{i}", [i % 10 * 2, i // 10 * 2, 0.5]) for i in range(100)]
    scene = write_scene(folder, {"sleep": False, "bodies": [GROUND, *boxes]})
    server = serve(scene, "--paused", "--threads", 1, "--poses", 0, "--checkpoints", 0, *flags)
    tick = 0
    while cpu_seconds_used(server.process) < RUN_SECONDS:
        tick = step(server, 100)["tick"]
    server.post(f"{MAIN}/reset")
    server.request("GET", f"{MAIN}/frame.png?width=32", status=200)  # starting the renderer takes time too
    return server, tick - 1


@pytest.fixture(scope="module")
def long_run(serve_for_module, tmp_path_factory):
    return make_long_run(serve_for_module, tmp_path_factory.mktemp("long"))


def send_seek(server, kind, tick):
    connection = server.connect()
    if isinstance(SEEKS[kind], str):
        connection.request("GET", f"{MAIN}/{SEEKS[kind].format(tick=tick)}")
    else:
        body = json.dumps({"run": 1, "tick": tick, **SEEKS[kind]})
        connection.request("POST", f"{MAIN}/{kind}", body, {"Content-Type": "application/json"})
    return connection


def start_seek(server, kind, tick):
    """Returns the connection, once the server is at work."""
    before = cpu_seconds_used(server.process)
    connection = send_seek(server, kind, tick)
    wait_until(lambda: cpu_seconds_used(server.process) > before + 0.1, seconds=20)
    return connection


def has_reply(connection):
    return bool(select.select([connection.sock], [], [], 0)[0])


@pytest.mark.parametrize("kind", SEEKS)
def test_a_long_seek_lets_others_in_and_stops_when_its_client_goes(long_run, kind):
    server, tick = long_run
    connection = start_seek(server, kind, tick)
    assert step(server)["run"] == 2
    assert server.get(f"{MAIN}/contacts?run=1&tick=3")["tick"] == 3
    assert kind == "video" or not has_reply(connection)

    before = cpu_seconds_used(server.process)
    connection.close()
    wait_until(lambda: comes_to_rest(server.process))
    assert cpu_seconds_used(server.process) - before < RUN_SECONDS / 3
    assert [(world["name"], world["run"]) for world in server.get("/api/worlds")["worlds"]] == [("main", 2)]


def test_a_crowd_of_long_seeks_is_cut_to_the_limit_and_other_work_gets_through(long_run):
    server, tick = long_run
    kinds = ["state", "contacts", "rules", "series", "raycast"] * 8
    seeks = [send_seek(server, kind, tick) for kind in kinds]
    wait_until(lambda: sum(map(has_reply, seeks)) >= len(seeks) - MOST_LONG_SEEKS, seconds=30)

    server.post(f"{MAIN}/flush")
    assert server.get(f"{MAIN}/contacts?run=1&tick=30")["tick"] == 30
    server.request("POST", f"{MAIN}/fork", {"name": "early", "run": 1, "tick": 3}, status=201)
    assert server.request("DELETE", "/api/worlds/early").status < 300

    refusals = [seek.getresponse() for seek in seeks if has_reply(seek)]
    assert len(refusals) == len(seeks) - MOST_LONG_SEEKS
    for refusal in refusals:
        assert refusal.status == 503 and refusal.getheader("Retry-After")
        assert f"the limit is {MOST_LONG_SEEKS} long seeks" in refusal.read().decode()

    for seek in seeks:
        seek.close()
    wait_until(lambda: comes_to_rest(server.process))
    assert server.get(f"{MAIN}/state?run=1&tick={tick // 3}")["tick"] == tick // 3


@pytest.mark.parametrize("limit", [2, 34])
def test_a_flag_sets_how_many_long_seeks_run(serve, tmp_path, limit):
    server, tick = make_long_run(serve, tmp_path, "--max-long-seeks", limit)
    seeks = [send_seek(server, "state", tick) for _ in range(limit + 1)]
    wait_until(lambda: any(map(has_reply, seeks)), seconds=30)
    (refusal,) = [seek.getresponse() for seek in seeks if has_reply(seek)]
    assert refusal.status == 503
    assert f"the limit is {limit} long seeks (--max-long-seeks)" in refusal.read().decode()
    assert server.get(f"{MAIN}/contacts?run=1&tick=3")["tick"] == 3


def test_stopping_the_server_ends_a_long_seek(long_run):
    server, tick = long_run
    connection = start_seek(server, "state", tick)
    assert server.stop() == 0
    assert connection.getresponse().status == 503
