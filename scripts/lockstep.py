"""Plays a served world in lock-step, in the console's words, for the scripts that record play-throughs."""

import http.client
import json
import sys
import urllib.parse
from typing import Any


def as_lines(items: list[Any], indent: str) -> str:
    return ",\n".join(indent + json.dumps(item) for item in items)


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

    def holds(self, condition: str) -> bool:
        return bool(self.say(f"not ({condition})")["output"] == "false")

    def number(self, expression: str) -> float:
        return float(self.say(expression)["output"])

    def print_playthrough(self, scene: str, script: str, expectations: list[Any]) -> None:
        """A scene that includes `scene`, repeats the input so far, and is a test."""
        batches = self.request("/commands")["batches"]
        commands = [{"tick": batch["tick"], **command} for batch in batches for command in batch["commands"]]
        print(f"// A recorded play-through that wins. {script} writes this file.")
        print(f'{{\n  "include": "{scene}",\n  "commands": [')
        print(as_lines(commands, "    "))
        print(f'  ],\n  "test": {{"ticks": {self.request("")["tick"]}, "expect": [')
        print(as_lines(expectations, "    "))
        print("  ]}\n}")
