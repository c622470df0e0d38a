"""The scenes that are measured. The peers read the same ones. The ground is always the first body."""

import itertools
import json
import math
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Scene = dict[str, Any]

GROUND: Scene = {"name": "ground", "shape": {"type": "plane"}, "friction": 0.25}
BOX: Scene = {"shape": {"type": "box", "size": [1, 1, 1]}, "mass": 1, "friction": 0.25}
SETTINGS: Scene = {"rate": 60, "substeps": 1, "iterations": 10}
GRID_SHAPES: Scene = {
    "boxes": {"type": "box", "size": [0.8] * 3},
    "spheres": {"type": "sphere", "radius": 0.4},
}


def write(folder: Path, name: str, scene: Scene) -> Path:
    path = folder / f"{name}.json"
    path.write_text(json.dumps(scene))
    return path


def lattice(count: int, layers: int, spacing: float, lowest: float) -> Iterator[list[float]]:
    """So many places in square layers, centred on the Z axis."""
    side = math.ceil(math.sqrt(count / layers))
    cells = itertools.product(range(side), range(side), range(layers))
    for x, y, z in itertools.islice(cells, count):
        yield [(x - (side - 1) / 2) * spacing, (y - (side - 1) / 2) * spacing, lowest + z * spacing]


def random_unit_vector(chance: random.Random, dimensions: int) -> list[float]:
    parts = [chance.gauss(0, 1) for _ in range(dimensions)]
    return [part / math.hypot(*parts) for part in parts]


def pile(count: int) -> Scene:
    """Boxes that fall from ten layers into a heap, and never sleep."""
    chance = random.Random(1)
    boxes = [
        {**BOX, "position": at, "rotation": random_unit_vector(chance, 4)}
        for at in lattice(count, 10, 1.75, 1.75)
    ]
    return {**SETTINGS, "sleep": False, "bodies": [GROUND, *boxes]}


def field(count: int) -> Scene:
    """Separate resting boxes, of which 100 are kept awake."""
    boxes = [
        {**BOX, "position": at, "can_sleep": index % (count // 100) != 0}
        for index, at in enumerate(lattice(count, 1, 2, 0.5))
    ]
    return {**SETTINGS, "sleep": True, "bodies": [GROUND, *boxes]}


def grid(count: int, kind: str) -> Scene:
    """Coloured boxes or spheres in ten layers, which all drift, so that no two frames are alike."""
    chance = random.Random(1)
    bodies = [
        {
            "shape": GRID_SHAPES[kind],
            "motion": "kinematic",
            "position": at,
            "color": [chance.uniform(0.2, 1) for _ in range(3)],
            "velocity": [chance.uniform(-0.05, 0.05) for _ in range(3)],
        }
        for at in lattice(count, 10, 1.2, 0.6)
    ]
    sun = {"type": "sun", "direction": [0.5, 0.3, -0.8]}
    reach = math.sqrt(count / 1000)
    view = {
        "name": "main",
        "eye": [14 * reach, -18 * reach, 5 + 9 * reach],
        "target": [0, 0, 5],
        "fov_deg": 45,
        "width": 640,
        "height": 480,
    }
    return {**SETTINGS, "bodies": [{**GROUND, "color": [0.6] * 3}, *bodies], "views": [view], "lights": [sun]}


def hills(as_splats: bool) -> Scene:
    noise = [{"amplitude": 30, "wavelength": 200, "octaves": 5}]
    terrain = {"type": "terrain", "size": [1000, 1000], "noise": noise, "splats": as_splats}
    return {"bodies": [{"shape": terrain}], "views": [{"eye": [0, -150, 45], "target": [0, 0, 0]}]}
