"""Orrery, a deterministic simulator: the same scene and commands give the same bits.

    with orrery.World("scene.json", record="run.orrery") as world:
        world.step(60)
        print(world.bodies["crate"].position, world.hash)
"""

from ._files import model
from ._native import lib as _lib
from .errors import Error, ErrorCode, SceneWarning, UnknownName
from .page import Page
from .state import Body, Joint, Snapshot
from .world import World, connect

__all__ = [
    "Body",
    "Error",
    "ErrorCode",
    "Joint",
    "Page",
    "SceneWarning",
    "Snapshot",
    "UnknownName",
    "World",
    "connect",
    "engine",
    "model",
]

__version__: str = _lib.orrery_version().decode()


def engine() -> str:
    """The engine's fingerprint. Engines that have the same one give the same bits."""
    return str(_lib.orrery_engine().decode())
