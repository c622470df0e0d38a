"""What the captures of MuJoCo and PyBullet share: poses, names, and bodies made of parts."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import Error, SceneWarning

if TYPE_CHECKING:
    from .capture import Capture

Json = dict[str, Any]
Floats = NDArray[np.float64]

# Where Orrery's own touches end. Engines keep contacts that are further apart, in case they close.
TOUCHING_GAP = 0.001


def floats(values: ArrayLike) -> list[float]:
    return [float(value) for value in np.asarray(values, dtype=float).ravel()]


def pose(position: ArrayLike, rotation: ArrayLike) -> Json:
    return {"position": floats(position), "rotation": floats(rotation)}


def x_along(axis: ArrayLike) -> list[float]:
    """The rotation of a joint's frame, whose X is the joint's axis."""
    x, y, z = np.asarray(axis, dtype=float) / np.linalg.norm(axis)
    halfway = np.array([0, -z, y, 1 + x] if x > -0.999999 else [0, 0, 1, 0])
    return floats(halfway / np.linalg.norm(halfway))


class Names:
    """Engines let names repeat, and a capture does not."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def claim(self, wanted: str) -> str:
        name, number = wanted, 1
        while name in self._taken:
            number += 1
            name = f"{wanted}_{number}"
        self._taken.add(name)
        return name

    def release(self, name: str) -> None:
        self._taken.discard(name)


def _shape_of(parts: Sequence[Json]) -> Json:
    first = parts[0]
    if len(parts) == 1 and np.allclose([*first["position"], *first["rotation"][:3]], 0, atol=1e-7):
        return dict(first["shape"])
    return {"type": "compound", "children": list(parts)}


def add_body(capture: Capture, keys: Json, parts: Sequence[Json], mass: Json | None) -> int:
    """`parts` are the shapes that collide, each with a pose, and `mass` has the keys of a dynamic body. What
    Orrery could not simulate, such as a flat hull or a link with no inertia, is still captured: first without
    its mass, and then without its shape."""
    body: Json = {**keys, "shape": _shape_of(parts)} if parts else {"visual": [], **keys}
    attempts: list[Json] = [{**body, "motion": "dynamic", **mass}] if mass else []
    for attempt in [*attempts, body]:
        try:
            return capture.add_body(attempt)
        except Error as error:
            reason = error.message
    added = capture.add_body({"visual": [], **keys})
    warnings.warn(f"{keys['name']} is captured without its shape: {reason}", SceneWarning, stacklevel=2)
    return added
