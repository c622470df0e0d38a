#!/usr/bin/env python3
"""Balances the cart-pole in lock-step: one request a tick sets the force, steps and reads the joints.

    build/orrery serve examples/cartpole/scene.json --paused --record balance.orrery
    examples/cartpole/balance.py --real-time
    build/orrery verify balance.orrery      # needs neither this script nor the URDF
"""

import argparse
import http.client
import json
import sys
import time
import urllib.parse
from typing import Any

SLIDE = "cartpole/slide"
HINGE = "cartpole/hinge"
TICKS_PER_SECOND = 60

# Newtons for each unit of the joint's position and of its velocity.
GAINS = {SLIDE: (3.0, 4.5), HINGE: (45.0, 11.0)}


class World:
    def __init__(self, url: str) -> None:
        self.connection = http.client.HTTPConnection(urllib.parse.urlsplit(url).netloc)

    def request(self, method: str, route: str, body: object = None) -> Any:
        content = None if body is None else json.dumps(body).encode()
        self.connection.request(
            method, f"/api/worlds/main/{route}", content, {"Content-Type": "application/json"}
        )
        response = self.connection.getresponse()
        reply = json.load(response)
        if response.status >= 400:
            sys.exit(f"{route}: {reply['detail']}")
        return reply


def choose_force(joints: dict[str, Any]) -> float:
    return float(
        sum(
            position_gain * joints[name]["position"] + velocity_gain * joints[name]["velocity"]
            for name, (position_gain, velocity_gain) in GAINS.items()
        )
    )


def joints_of(state: Any) -> dict[str, Any]:
    return {joint["name"]: joint for joint in state["joints"]}


def balance(world: World, ticks: int, real_time: bool) -> Any:
    world.request("POST", "pause", {})
    state = world.request("GET", "state")
    for _ in range(ticks):
        state = world.request(
            "POST",
            "step",
            {
                "expect_tick": state["tick"],  # a request that is sent twice then steps once
                "commands": [{"op": "motor", "joint": SLIDE, "effort": choose_force(joints_of(state))}],
                "observe": ["joints"],
            },
        )
        if real_time:
            time.sleep(1 / TICKS_PER_SECOND)
    return state


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--url", default="http://127.0.0.1:2100")
    parser.add_argument("--ticks", type=int, default=720)
    parser.add_argument("--real-time", action="store_true", help="go slowly enough to watch in a browser")
    options = parser.parse_args()
    try:
        state = balance(World(options.url), options.ticks, options.real_time)
    except ConnectionError as error:
        sys.exit(f"{options.url}: {error}")
    joints = joints_of(state)
    print(
        f"tick {state['tick']}: the pole leans {joints[HINGE]['position']:.4f} rad, "
        f"and the cart is at {joints[SLIDE]['position']:.3f} m"
    )


if __name__ == "__main__":
    main()
