#!/usr/bin/env python3
"""Picks up the block of arm.xml and puts it down elsewhere, by inverse kinematics and `control`.

    orrery serve examples/robots/arm.xml --paused --record pick.orrery &
    examples/robots/pick.py
"""

import argparse
import json
from typing import Any
from urllib.request import Request, urlopen

GRIP = [0, 0, -0.105]  # between the fingertips, in the hand's frame
OPEN, CLOSED = 0.0, 0.04
ARM_JOINTS = 6
STAGES, TICKS_A_STAGE = 20, 8
DESTINATION = 0.3, 0.3

Point = tuple[float, float, float]


class Arm:
    def __init__(self, url: str) -> None:
        self.world = f"{url}/api/worlds/main"
        self.controls = [0.0] * ARM_JOINTS + [OPEN]

    def post(self, route: str, **body: Any) -> Any:
        request = Request(
            f"{self.world}/{route}", json.dumps(body).encode(), {"Content-Type": "application/json"}
        )
        with urlopen(request) as reply:
            return json.load(reply)

    def find_block(self) -> Point:
        x, y, z = self.post("step", observe=["bodies"], only=["block"])["bodies"][0]["position"]
        return x, y, z

    def move(self, place: Point, fingers: float) -> None:
        """Glides there, with the gripper pointing down."""
        found = self.post(
            "kinematics/inverse", link="hand", point=GRIP, position=place, rotation=[0, 0, 0, 1]
        )
        if not found["reached"]:
            raise SystemExit(f"{place} is out of reach")
        start, self.controls = self.controls, found["positions"][:ARM_JOINTS] + [fingers]
        for stage in range(1, STAGES + 1):
            values = [a + (b - a) * stage / STAGES for a, b in zip(start, self.controls, strict=True)]
            self.post("step", ticks=TICKS_A_STAGE, commands=[{"op": "control", "values": values}])
        self.post("step", ticks=5 * TICKS_A_STAGE)

    def visit(self, place: Point, before: float, after: float) -> None:
        """Comes down from above, opens or closes, and goes up again."""
        x, y, z = place
        self.move((x, y, z + 0.12), before)
        self.move(place, before)
        self.move(place, after)
        self.move((x, y, z + 0.12), after)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--url", default="http://127.0.0.1:2100")
    arm = Arm(parser.parse_args().url)
    block = arm.find_block()
    arm.visit(block, OPEN, CLOSED)
    arm.visit((*DESTINATION, block[2] + 0.002), CLOSED, OPEN)
    print("The block is at", json.dumps([round(each, 4) for each in arm.find_block()]))


if __name__ == "__main__":
    main()
