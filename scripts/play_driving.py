#!/usr/bin/env python3
"""Wins examples/driving/scene.json in lock-step over HTTP, steering by what it sees, as with a keyboard.

    orrery serve examples/driving/scene.json --paused &
    scripts/play_driving.py http://127.0.0.1:2100 > examples/driving/playthrough.json

What it prints is a scene that repeats its input and is a test.
Run it again when the level or the physics changes.
"""

import sys

from lockstep import World

MOST_TICKS = 3000
REACTION_TICKS = 6
# Positive if the car should turn right, to reach the middle of the road some way ahead.
ERROR = "car/chassis.yaw + atan2(car/chassis.y, 12)"

EXPECTATIONS = [
    {"name": "wins", "eventually": "won"},
    {"name": "stays on its wheels", "never": "car/chassis.tilt > 45deg and not won"},
    {"name": "crosses the conveyor", "eventually": "car/tyre_* touches conveyor"},
    {"name": "the conveyor carries crates", "eventually": "#crate.vy > 1.99 and time < 1"},
    {"name": "the wall breaks", "that": "blow > 6000 and not wall exists and count(#brick.z > 0) > 16"},
    {"name": "the dummies wait", "never": "downed > 0 and car/chassis.x < 80"},
    {"name": "the dummies' joints keep their limits", "never": "abs(dummy_0/left_hip.twist) > 0.8"},
]


def play(world: World) -> None:
    steering = None
    while not world.holds("won"):
        error = world.number(ERROR)
        wanted = 0 if abs(error) < 0.03 else 1 if error > 0 else -1
        if wanted != steering:
            steering = wanted
            world.say(f"input player axes x {steering} y 1")
        if world.say(f"step {REACTION_TICKS}")["tick"] > MOST_TICKS:
            sys.exit(f"never won: the car is at {world.say('car/chassis.position')['output']}")
    world.say("input player")


def main() -> None:
    world = World(sys.argv[1])
    play(world)
    world.say("step 2s")
    world.print_playthrough("scene.json", "scripts/play_driving.py", EXPECTATIONS)


if __name__ == "__main__":
    main()
