#!/usr/bin/env python3
"""Wins examples/platformer.json in lock-step over HTTP, watching the world as a player would.

    orrery serve examples/platformer.json --paused &
    scripts/play_platformer.py http://127.0.0.1:2100 > examples/platformer_playthrough.json

What it prints is a scene that repeats its input and is a test. Run it again when the level changes.
"""

import http.client
import json
import sys
import urllib.parse
from typing import Any

MOST_TICKS = 3000

# Each is input in the console's words, and the condition that it is held until.
MOVES = [
    ("axes 1 0", "player.x > 7.6"),
    ("axes 1 0 buttons jump", "player.x > 13.6"),
    ("", "ferry.x < 16.7 and ferry.vx <= 0"),
    ("axes 1 0", "player.x > ferry.x - 0.3"),
    ("", "ferry.x > 23.35"),
    ("axes 1 0", "player.x > 27"),
    ("axes 0.8 0.6", "player.y > 1"),
    ("axes 0.8 -0.6", "player.y < 0.2"),
    ("", "wall.z < -0.7"),
    ("axes 1 0", "player.x > 36.7"),
    ("axes 1 0 buttons jump", "player.x > 38.6"),
    ("axes 1 0 buttons grab", "player.x > 42"),
    ("axes 1 0 buttons jump", "player.x > 48.8"),
    ("", "won"),
]

EXPECTATIONS = [
    {"name": "wins", "eventually": "won"},
    {"that": "score == 12 and falls == 0"},
    {"name": "rides the ferry", "eventually": "player touches ferry and ferry.x > 20"},
    {"name": "the wall waits for the plate", "never": "wall.z < 2.5 and player.x < 27"},
    {"name": "swings", "eventually": "player carries rope and player.x > 41"},
]


class World:
    def __init__(self, url: str) -> None:
        self.connection = http.client.HTTPConnection(urllib.parse.urlsplit(url).netloc)

    def request(self, route: str, body: Any = None) -> Any:
        method, text = ("GET", None) if body is None else ("POST", json.dumps(body))
        self.connection.request(
            method, "/api/worlds/main" + route, text, {"Content-Type": "application/json"}
        )
        reply = self.connection.getresponse()
        document = json.load(reply)
        if reply.status != 200:
            sys.exit(f"{route}: {document['detail']}")
        return document

    def say(self, line: str) -> Any:
        return self.request("/console", {"line": line})


def play(world: World) -> None:
    for controls, goal in MOVES:
        world.say(f"input {controls}")
        while world.say(f"not ({goal})")["output"] == "true":
            if world.say("step")["tick"] > MOST_TICKS or world.say("falls")["output"] != "0":
                sys.exit(f"never reached {goal}: the player is at {world.say('player.position')['output']}")


def as_lines(items: list[Any], indent: str) -> str:
    return ",\n".join(indent + json.dumps(item) for item in items)


def main() -> None:
    world = World(sys.argv[1])
    play(world)
    ticks = world.say("step 2s")["tick"]
    batches = world.request("/commands")["batches"]
    commands = [{"tick": batch["tick"], **command} for batch in batches for command in batch["commands"]]
    print("// A recorded play-through that wins. scripts/play_platformer.py writes this file.")
    print('{\n  "include": "platformer.json",\n  "commands": [')
    print(as_lines(commands, "    "))
    print(f'  ],\n  "test": {{"ticks": {ticks}, "expect": [')
    print(as_lines(EXPECTATIONS, "    "))
    print("  ]}\n}")


if __name__ == "__main__":
    main()
