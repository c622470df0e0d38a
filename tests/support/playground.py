"""Small worlds to try rules and characters in, all on one server."""

import itertools

from support.harness import by_name

NUMBERS = itertools.count()


def box(name, size, position, **keys):
    return {"name": name, "shape": {"type": "box", "size": size}, "position": position, **keys}


def ball(name, position, radius=0.25, **keys):
    return {"name": name, "shape": {"type": "sphere", "radius": radius}, "position": position, **keys}


def capsule(position, name="player", **keys):
    """1.8 m tall, so that it stands with its centre 0.9 m up."""
    shape = {"type": "capsule", "radius": 0.35, "height": 1.1}
    return {"name": name, "shape": shape, "mass": 70, "position": position, **keys}


class Playground:
    def __init__(self, server, scene):
        self.server = server
        self.name = f"world{next(NUMBERS)}"
        self.path = f"/api/worlds/{self.name}"
        server.post("/api/worlds", {"name": self.name, "scene": scene})

    def say(self, line):
        return self.server.post(self.path + "/console", {"line": line})["output"]

    def refusal(self, line):
        reply = self.server.request("POST", self.path + "/console", {"line": line})
        assert 400 <= reply.status < 500, reply.text
        return reply.json["detail"]

    def number(self, expression):
        return float(self.say(expression))

    def holds(self, condition):
        return {"true": True, "false": False}[self.say(condition)]

    def step(self, ticks=1):
        """Returns the events."""
        return self.server.post(self.path + "/step", {"ticks": ticks, "observe": ["events"]})["events"]

    def run(self, ticks):
        assert [event for event in self.step(ticks) if event["type"] == "refused"] == []

    def trace(self, name, ticks):
        """The body's state after each of that many steps."""
        request = {"observe": ["bodies"], "only": [name]}
        return [self.server.post(self.path + "/step", request)["bodies"][0] for _ in range(ticks)]

    @property
    def state(self):
        return self.server.get(self.path + "/state")

    @property
    def bodies(self):
        return by_name(self.state["bodies"])

    @property
    def variables(self):
        return self.state["variables"]
