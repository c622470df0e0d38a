"""Casts 10,000 rays from Python, in Orrery or in PyBullet. Prints the median seconds for all of them.

    rays.py ENGINE SCENE REPEATS

Half go straight down, as for a map of heights, and half fan out from the middle, as from a lidar.
"""

import importlib
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from stopwatch import Stopwatch

HALF = 5000


def make_rays() -> tuple[Any, Any]:
    chance = np.random.default_rng(1)
    above = np.column_stack([chance.uniform(-20, 20, (HALF, 2)), np.full(HALF, 40)])
    directions = chance.normal(size=(HALF, 3))
    middle = np.tile([0.37, 0.41, 3.0], (HALF, 1))
    reach = 40 * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    return np.vstack([above, middle]), np.vstack([above - [0, 0, 45], middle + reach])


def orrery_caster(path: str, starts: Any, ends: Any) -> tuple[Callable[[], Any], Callable[[Any], Any]]:
    world = importlib.import_module("orrery").World(path, history=False)
    return lambda: world.scan(starts, ends), lambda hits: hits["fraction"]


def pybullet_caster(path: str, starts: Any, ends: Any) -> tuple[Callable[[], Any], Callable[[Any], Any]]:
    """It reads lists faster than arrays, so it is given those."""
    bullet = importlib.import_module("pybullet")
    bullet.connect(bullet.DIRECT)
    geometries: dict[str, Callable[[Any], dict[str, Any]]] = {
        "box": lambda box: {"shapeType": bullet.GEOM_BOX, "halfExtents": [side / 2 for side in box["size"]]},
        "sphere": lambda ball: {"shapeType": bullet.GEOM_SPHERE, "radius": ball["radius"]},
        "capsule": lambda rod: {
            "shapeType": bullet.GEOM_CAPSULE,
            "radius": rod["radius"],
            "height": rod["height"],
        },
        "hull": lambda hull: {"shapeType": bullet.GEOM_MESH, "vertices": hull["points"]},
        "mesh": lambda mesh: {
            "shapeType": bullet.GEOM_MESH,
            "fileName": mesh["file"],
            "flags": bullet.GEOM_FORCE_CONCAVE_TRIMESH,
        },
    }
    for body in json.loads(Path(path).read_text())["bodies"]:
        shape = bullet.createCollisionShape(**geometries[body["shape"]["type"]](body["shape"]))
        pose = body.get("position", [0, 0, 0]), body.get("rotation", [0, 0, 0, 1])
        bullet.createMultiBody(body.get("mass", 0), shape, -1, *pose, useMaximalCoordinates=True)
    bullet.performCollisionDetection()
    lists = starts.tolist(), ends.tolist()
    return lambda: bullet.rayTestBatch(*lists, numThreads=1), lambda hits: [hit[2] for hit in hits]


def main() -> None:
    engine, path, repeats = sys.argv[1], sys.argv[2], int(sys.argv[3])
    cast, fractions = {"Orrery": orrery_caster, "PyBullet": pybullet_caster}[engine](path, *make_rays())
    stopwatch = Stopwatch()
    for _ in range(repeats):
        with stopwatch.lap():
            hits = cast()
    reached = np.array(fractions(hits))
    print(f"{np.sum(reached < 1)} hits, at a mean fraction of {reached.mean():.4f}")
    stopwatch.print_medians()


main()
