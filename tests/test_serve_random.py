"""Several clients send seeded random requests, valid and not. ORRERY_RANDOM_REQUESTS makes it longer."""

import os
import random
from functools import partial

from support.harness import orrery_json, write_scene
from support.scene_parts import ball, box
from support.served_scenes import impulse, in_parallel, tumble

REQUESTS_EACH = int(os.environ.get("ORRERY_RANDOM_REQUESTS", 150))
SEED = int(os.environ.get("ORRERY_RANDOM_SEED", 1))
WORLDS = ["main", "main", "main", "one", "two"]
BODIES = ["box0", "box1", "box2", "ball", "extra1", "extra2"]
JUNK = [None, True, -1, 1.5, 1e39, -2**63, "", "x" * 300, "<b>%2F", [], [[]], {}, [None, 1, 2], {"op": "set"}]


def vector(dice, size=3):
    return [round(dice.uniform(-size, size), 2) for _ in range(3)]


def random_command(dice):
    body, other = dice.sample(BODIES, 2)
    link = {"name": "link", "type": "ball", "a": body, "b": other, "anchor": [0, 0, 1]}
    return dice.choice([
        impulse(body, vector(dice)),
        {"op": "force", "body": body, "torque": vector(dice), "ticks": dice.randint(1, 20)},
        {"op": "set", "body": body, "friction": dice.random(), "velocity": vector(dice)},
        {"op": "set", "body": body, "color": "#336699"},
        {"op": "spawn", "body": dice.choice([ball, box])(body, [*vector(dice)[:2], 4])},
        {"op": "remove", "body": body},
        {"op": "add_joint", "joint": link},
        {"op": "remove_joint", "joint": "link"},
        {"op": "gravity", "gravity": [0, 0, -dice.uniform(1, 12)]},
    ])


def random_request(dice):
    world, tick = f"/api/worlds/{dice.choice(WORLDS)}", dice.randint(0, 40)
    commands = [random_command(dice) for _ in range(dice.randint(1, 2))]
    moment = dice.choice(["", f"?tick={tick}", f"?tick={tick}&run={dice.randint(1, 9)}"])
    read = dice.choice(["state", "contacts", "bodies", "joints", "scene", f"bodies/{dice.choice(BODIES)}"])
    log = dice.choice(["hashes?", "events?", "commands?", "marks?", "series?body=ball&"])
    branch = {"tick": tick, "replay": dice.random() < 0.5}
    weighted = [
        (8, "POST", f"{world}/step", {"ticks": dice.randint(0, 12), "observe": ["events", "contacts"]}),
        (6, "POST", f"{world}/step", {"commands": commands, "observe": ["bodies"]}),
        (6, "POST", f"{world}/commands", {"commands": commands}),
        (8, "GET", f"{world}/{read}{moment}", None),
        (3, "GET", f"{world}/{log}from={tick}", None),
        (2, "POST", f"{world}/raycast{moment}", {"rays": [{"from": vector(dice), "to": vector(dice)}]}),
        (1, "POST", f"{world}/resume", {"speed": dice.choice([0.5, 1, 10])}),
        (4, "POST", f"{world}/pause", {}),
        (2, "POST", f"{world}/reset", dice.choice([branch, {"seed": tick}])),
        (3, "POST", f"{world}/fork", {"name": dice.choice(WORLDS), **dice.choice([branch, {}])}),
        (1, "POST", "/api/worlds", {"name": dice.choice(WORLDS), "scene": tumble()}),
        (1, "DELETE", f"/api/worlds/{dice.choice(['one', 'two'])}", None),
        (0.3, "POST", f"{world}/flush", {}),
    ]
    return dice.choices(weighted, [entry[0] for entry in weighted])[0][1:]


def spoil(dice, value):
    if isinstance(value, dict) and value and dice.random() < 0.9:
        key = dice.choice(sorted(value))
        return {**value, key: spoil(dice, value[key])}
    if isinstance(value, list) and value and dice.random() < 0.8:
        return [spoil(dice, value[0]), *value[1:]]
    return dice.choice(JUNK)


def act_as_client(server, seed):
    """Returns the (run, tick, hash) of every reply that had them, and how many requests were refused."""
    dice, seen, refused = random.Random(seed), [], 0
    for _ in range(REQUESTS_EACH):
        method, path, body = random_request(dice)
        if body and dice.random() < 0.2:
            body = spoil(dice, body)
        reply = server.request(method, path, body)
        assert reply.status < 500, (path, body, reply.body)
        if reply.status >= 400:
            refused += 1
            assert reply.json["detail"]
        elif reply.body and reply.json.get("hash"):
            seen.append((reply.json["run"], reply.json["tick"], reply.json["hash"]))
    return seen, refused


def test_whatever_clients_send_the_recording_verifies_and_agrees_with_every_reply(serve, tmp_path):
    recording = tmp_path / "random.orrery"
    server = serve(write_scene(tmp_path, tumble()), "--paused", "--record", recording)
    results = in_parallel(*[partial(act_as_client, server, SEED * 100 + client) for client in range(4)])
    assert server.stop() == 0, server.log
    assert all(len(seen) > REQUESTS_EACH / 10 and refused > REQUESTS_EACH / 10 for seen, refused in results)

    report = orrery_json("verify", recording)
    assert report["ok"] and len(report["runs"]) > 5
    reopened = serve(recording)
    recorded = {run["run"]: reopened.get(f"/api/worlds/main/hashes?run={run['run']}")["hashes"]
                for run in report["runs"]}
    for seen, _ in results:
        assert all(recorded[run][tick] == value for run, tick, value in seen)
