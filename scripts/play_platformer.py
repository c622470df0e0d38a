#!/usr/bin/env python3
"""Wins examples/platformer.json in lock-step over HTTP, watching the world as a player would.

    orrery serve examples/platformer.json --paused &
    scripts/play_platformer.py http://127.0.0.1:2100 > examples/platformer_playthrough.json

What it prints is a scene that repeats its input and is a test. Run it again when the level changes.
"""

import sys

from lockstep import World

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


def play(world: World) -> None:
    for controls, goal in MOVES:
        world.say(f"input {controls}")
        while not world.holds(goal):
            if world.say("step")["tick"] > MOST_TICKS or world.say("falls")["output"] != "0":
                sys.exit(f"never reached {goal}: the player is at {world.say('player.position')['output']}")


def main() -> None:
    world = World(sys.argv[1])
    play(world)
    world.say("step 2s")
    world.print_playthrough("platformer.json", "scripts/play_platformer.py", EXPECTATIONS)


if __name__ == "__main__":
    main()
