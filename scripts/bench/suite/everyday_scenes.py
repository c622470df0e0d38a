"""Six scenes of the kinds that users build, at default settings but for sleep, which is off."""

import itertools
import math
import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Optional

from suite import scenes
from suite.scenes import Scene

GROUND: Scene = {"name": "ground", "shape": {"type": "plane"}}


def scene_of(bodies: list[Scene], joints: Optional[list[Scene]] = None) -> Scene:
    return {"sleep": False, "bodies": bodies, "joints": joints or []}


def ball_joint(a: Scene, b: Scene, anchor: list[float]) -> Scene:
    return {"type": "ball", "a": a["name"], "b": b["name"], "anchor": anchor}


def rock(chance: random.Random, radius: float) -> Scene:
    """Points on a sphere, so that all 24 are vertices of their hull."""
    directions = [scenes.random_unit_vector(chance, 3) for _ in range(24)]
    return {"type": "hull", "points": [[radius * part for part in direction] for direction in directions]}


def rain(chance: random.Random, shapes: list[Scene], places: Iterator[list[float]]) -> list[Scene]:
    return [
        {
            "shape": chance.choice(shapes),
            "mass": 40,
            "position": at,
            "rotation": scenes.random_unit_vector(chance, 4),
        }
        for at in places
    ]


def pile(folder: Path) -> Scene:
    """1,000 boxes fall into a heap."""
    return scene_of(scenes.pile(1000)["bodies"])


def pyramid(folder: Path) -> Scene:
    """820 boxes stand 40 high."""
    boxes = [
        {"shape": scenes.BOX["shape"], "mass": 100, "position": [index - (width - 1) / 2, 0, 40.5 - width]}
        for width in range(40, 0, -1)
        for index in range(width)
    ]
    return scene_of([GROUND, *boxes])


def hulls(folder: Path) -> Scene:
    """1,000 rocks of 24 vertices fall into a heap."""
    chance = random.Random(2)
    rocks = [rock(chance, 0.6) for _ in range(4)]
    return scene_of([GROUND, *rain(chance, rocks, scenes.lattice(1000, 10, 1.3, 1.3))])


def write_bowl(path: Path, cells: int, cell_size: float) -> None:
    """A square of rolling ground that rises towards its rim, with two triangles a cell."""
    steps = [(index - cells / 2) * cell_size for index in range(cells + 1)]
    with path.open("w") as file:
        for y, x in itertools.product(steps, steps):
            z = (x * x + y * y) / 125 + 0.3 * (math.sin(0.6 * x + 0.5 * y) + math.sin(0.6 * x - 0.55 * y))
            print("v", x, y, round(z, 5), file=file)
        for row, column in itertools.product(range(cells), range(cells)):
            near = 1 + row * (cells + 1) + column
            far = near + cells + 1
            print("f", near, near + 1, far + 1, file=file)
            print("f", near, far + 1, far, file=file)


def terrain(folder: Path) -> Scene:
    """1,000 boxes, spheres, capsules and rocks roll in a bowl of 12,800 triangles."""
    chance = random.Random(3)
    write_bowl(folder / "bowl.obj", 80, 0.5)
    bowl = {"name": "ground", "shape": {"type": "mesh", "file": str(folder / "bowl.obj")}}
    capsule = {"type": "capsule", "radius": 0.25, "height": 0.6}
    shapes = [*scenes.GRID_SHAPES.values(), capsule, rock(chance, 0.5)]
    return scene_of([bowl, *rain(chance, shapes, scenes.lattice(1000, 4, 1.5, 5))])


class Limb(NamedTuple):
    """An upright capsule, which hangs from its parent by the end that is nearer to it."""

    name: str
    parent: Optional[str]
    sideways: float
    bottom: float
    top: float
    radius: float


SKELETON = [
    Limb("chest", None, 0, 1.06, 1.54, 0.14),
    Limb("head", "chest", 0, 1.56, 1.8, 0.1),
    Limb("pelvis", "chest", 0, 0.78, 1.06, 0.13),
    *(
        limb
        for side, sign in [("left", 1), ("right", -1)]
        for limb in [
            Limb(f"{side}_arm", "chest", 0.22 * sign, 1.16, 1.46, 0.045),
            Limb(f"{side}_forearm", f"{side}_arm", 0.22 * sign, 0.86, 1.15, 0.04),
            Limb(f"{side}_thigh", "pelvis", 0.1 * sign, 0.4, 0.8, 0.06),
            Limb(f"{side}_shin", f"{side}_thigh", 0.1 * sign, 0, 0.39, 0.05),
        ]
    ),
]


def ragdoll(number: int, x: float, y: float, z: float) -> Scene:
    bodies: dict[str, Scene] = {}
    joints = []
    for limb in SKELETON:
        straight = limb.top - limb.bottom - 2 * limb.radius
        bodies[limb.name] = {
            "name": f"{limb.name}_{number}",
            "shape": {"type": "capsule", "radius": limb.radius, "height": straight},
            "mass": 1000 * math.pi * limb.radius**2 * (straight + limb.radius * 4 / 3),
            "position": [x + limb.sideways, y, z + (limb.bottom + limb.top) / 2],
        }
        if limb.parent:
            anchor = [x + limb.sideways, y, z + (limb.bottom if limb.name == "head" else limb.top)]
            joints.append(ball_joint(bodies[limb.parent], bodies[limb.name], anchor))
    return scene_of(list(bodies.values()), joints)


def ragdolls(folder: Path) -> Scene:
    """100 ragdolls of 11 capsules and 10 ball joints fall on each other."""
    chance = random.Random(4)
    scene = scene_of([GROUND])
    for number, (x, y, z) in enumerate(scenes.lattice(100, 4, 1, 0)):
        shift_x, shift_y = chance.uniform(-0.1, 0.1), chance.uniform(-0.1, 0.1)
        doll = ragdoll(number, x + shift_x, y / 2 + shift_y, 0.3 + 2.2 * z)
        scene["bodies"] += doll["bodies"]
        scene["joints"] += doll["joints"]
    return scene


def net(folder: Path) -> Scene:
    """900 spheres and 1,711 ball joints swing from one edge."""
    knots: dict[tuple[int, int], Scene] = {}
    joints = []
    for x, y in itertools.product(range(30), range(30)):
        knot = knots[x, y] = {
            "name": f"knot_{x}_{y}",
            "shape": scenes.GRID_SHAPES["spheres"],
            "mass": 250 if y > 0 else 0,
            "position": [x, y, 0],
            "group": 1,
            "collides_with": [0],
        }
        if y > 0:
            joints.append(ball_joint(knots[x, y - 1], knot, [x, y - 0.5, 0]))
        if y > 0 and x > 0:
            joints.append(ball_joint(knots[x - 1, y], knot, [x - 0.5, y, 0]))
    return scene_of(list(knots.values()), joints)
