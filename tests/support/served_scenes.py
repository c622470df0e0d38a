"""Scenes and shorthands for the tests of hosted worlds."""

import json
import threading

from support.harness import MAIN, wait_until
from support.scene_parts import GROUND, ball, box


def impulse(body, vector):
    return {"op": "impulse", "body": body, "impulse": vector}


def tumble(**keys):
    """Bodies that collide at angles, so that any disturbance grows."""
    boxes = [box(f"box{i}", [0.3 * i, 0.1 * i, 0.6 + 1.3 * i], euler_deg=[11 * i, 23 * i, 0])
             for i in range(4)]
    kick = {"tick": 30, **impulse("ball", [-4, 0, 1])}
    return {"bodies": [GROUND, *boxes, ball("ball", [3, 0, 0.5])], "commands": [kick], **keys}


def adrift(**keys):
    """One ball of 1 kg in empty space: cheap to step, and its motion follows from its commands."""
    return {"gravity": [0, 0, 0], "sleep": False, "bodies": [ball("ball", [0, 0, 0])], **keys}


def step(server, ticks=1, world=MAIN, **keys):
    return server.post(f"{world}/step", {"ticks": ticks, **keys})


def command(server, *commands, world=MAIN, status=None):
    return server.post(f"{world}/commands", {"commands": list(commands)}, status=status)


def hashes(server, last, world=MAIN, first=0):
    return server.get(f"{world}/hashes?from={first}&to={last}")["hashes"]


def create(server, name, scene):
    server.post("/api/worlds", {"name": name, "scene": scene}, status=201)
    return f"/api/worlds/{name}"


def fork(server, name, world=MAIN, **keys):
    server.post(f"{world}/fork", {"name": name, **keys}, status=201)
    return f"/api/worlds/{name}"


def run_past(server, tick, speed, world=MAIN):
    server.post(f"{world}/resume", {"speed": speed})
    wait_until(lambda: server.get(world)["tick"] >= tick)
    return server.post(f"{world}/pause")


def send_without_waiting(server, path, body):
    """Returns the connection, whose `getresponse` gives the reply."""
    connection = server.connect()
    connection.request("POST", path, json.dumps(body), {"Content-Type": "application/json"})
    return connection


def in_parallel(*functions):
    """Returns their results, and raises what any of them raised."""
    results, failures = [None] * len(functions), []

    def run(index):
        try:
            results[index] = functions[index]()
        except BaseException as failure:
            failures.append(failure)

    threads = [threading.Thread(target=run, args=(index,)) for index in range(len(functions))]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    if failures:
        raise failures[0]
    return results


class EventStream:
    def __init__(self, server, path):
        self.connection = server.connect()
        self.connection.request("GET", path)
        self.response = self.connection.getresponse()
        assert self.response.headers["Content-Type"].startswith("text/event-stream")

    def next(self):
        """The next message, or None at the end."""
        while line := self.response.readline():
            if line.startswith(b"data:"):
                return json.loads(line[5:])
        return None

    def until(self, condition):
        while not condition(message := self.next()):
            assert message is not None
        return message
