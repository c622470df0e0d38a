"""Orrery, a deterministic simulator: the same scene and commands give the same bits.

    with orrery.World("scene.json", record="run.orrery") as world:
        world.step(60)
        print(world.bodies["crate"].position, world.hash)
"""

import importlib.util as _importlib_util

from . import tasks
from ._files import model
from ._native import lib as _lib
from .batch import WorldBatch
from .capture import Capture
from .errors import Error, ErrorCode, SceneWarning, UnknownName
from .page import Page
from .state import Actuator, Body, Joint, Sensor, Snapshot
from .world import World, connect

__all__ = [
    "Actuator",
    "Body",
    "Capture",
    "Error",
    "ErrorCode",
    "Joint",
    "Page",
    "SceneWarning",
    "Sensor",
    "Snapshot",
    "UnknownName",
    "World",
    "WorldBatch",
    "connect",
    "engine",
    "model",
    "tasks",
]

# `gymnasium.make("orrery:orrery/Ant-v0")` only imports this package, and expects that to register it.
if _importlib_util.find_spec("gymnasium"):
    from . import envs  # noqa: F401

__version__: str = _lib.orrery_version().decode()


def engine() -> str:
    """The engine's fingerprint. Engines that have the same one give the same bits."""
    return str(_lib.orrery_engine().decode())
