"""Many worlds of one scene, stepped together."""

import ctypes
import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Optional

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import FilePath, Floats, floats, json_text, limit_list, query, text, whole
from ._calls import Handle, call
from ._local import warn_of
from ._native import Kind, OrreryBatchOptions, OrreryImage, Quantity, lib
from ._readers import Item, NativeReader, held
from .errors import Error
from .state import Contents, Snapshot
from .world import MOST_TICKS, Commands, Scene, command_list

ELEMENTS = {"color": np.uint8, "ids": np.uint32}  # of the channels that are not float32


class BatchTable:
    """A batch between two changes. The names are those of its first world."""

    def __init__(self, handle: Handle, count: int) -> None:
        self._handle, self._count = handle, count
        self._values: dict[Quantity, Floats] = {}

    @cached_property
    def first(self) -> NativeReader:
        return NativeReader(self._handle.call(lib.orrery_batch_state, 0))

    def count(self, kind: Kind) -> int:
        return self.first.count(kind)

    def items(self, kind: Kind) -> Sequence[Item]:
        return self.first.items(kind)

    def find(self, kind: Kind, name: str) -> Optional[Item]:
        return self.first.find(kind, name)

    def values(self, quantity: Quantity) -> Floats:
        if quantity not in self._values:
            values = np.empty((self._count, self._handle.use(lib.orrery_batch_width, quantity)), np.float32)
            self._handle.call(lib.orrery_batch_read, quantity, values.ctypes.data, values.size)
            self._values[quantity] = values
        return self._values[quantity]


class WorldBatch(Contents[Floats]):
    """`count` worlds of one scene. It writes nothing to disk, yet can save any episode as a recording.

    It has the arrays and mappings of a `World`, each with a first axis of worlds. The keywords are those of
    `OrreryBatchOptions` in orrery.h. Each episode has a seed, which decides its noise and the random values
    of its `reset_commands`, such as `{"op": "set", "body": "block", "mass": {"uniform": [0.1, 0.3]}}`.
    """

    def __init__(
        self,
        scene: Scene,
        count: int,
        *,
        threads: Optional[int] = None,
        seed: int = 0,
        joint_position_noise: float = 0,
        joint_velocity_noise: float = 0,
        reset_commands: Optional[Commands] = None,
        reseed_scene: bool = False,
        folder: Optional[FilePath] = None,
        limits: Optional[Mapping[str, int]] = None,
    ) -> None:
        commands = command_list(reset_commands)
        options = OrreryBatchOptions(
            folder=text(folder),
            limits=limit_list(limits),
            seed=whole("seed", seed, 0, 2**64 - 1),
            threads=0 if threads is None else whole("threads", threads, 1),
            reseed_scene=reseed_scene,
            reset_commands=json_text(commands) if commands else None,
            joint_position_noise=joint_position_noise,
            joint_velocity_noise=joint_velocity_noise,
        )
        self._count = whole("count", count, 1)
        if isinstance(scene, (str, os.PathLike)):
            pointer = call(lib.orrery_batch_open, text(scene), self._count, options)
        else:
            pointer = call(lib.orrery_batch_from_json, json_text(scene), self._count, options)
        self._handle = Handle("batch", pointer, lib.orrery_batch_close)
        self._table: Optional[BatchTable] = None
        warn_of(lib.orrery_batch_warnings(pointer), stacklevel=2)

    def close(self) -> None:
        self._handle.close()
        self._table = None

    def __enter__(self) -> "WorldBatch":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __len__(self) -> int:
        return self._count

    def __repr__(self) -> str:
        return f"<orrery.WorldBatch of {self._count}>"

    def _reader(self) -> BatchTable:
        table = self._table or BatchTable(self._handle, self._count)
        self._table = table
        return table

    def _change(self, function: Any, *arguments: object) -> None:
        try:
            self._handle.call(function, *arguments)
        finally:
            self._table = None

    def _index(self, index: int) -> int:
        return whole("index", index, -self._count, self._count - 1) % self._count

    def _mask(self, mask: Optional[ArrayLike]) -> Optional[bytes]:
        if mask is None:
            return None
        flags = np.asarray(mask)
        if flags.dtype.kind == "b" and flags.shape == (self._count,):
            return flags.tobytes()
        # A list of indices must not pass for one.
        if flags.shape != (self._count,) or not np.isin(flags, (0, 1)).all():
            raise Error(f"mask: expected {self._count} booleans, one for each world")
        return flags.astype(bool).tobytes()

    def _controls(self, controls: ArrayLike) -> Floats:
        values = floats("controls", controls)
        if values.ndim == 1:
            return np.tile(values, (self._count, 1))
        if values.ndim != 2 or len(values) != self._count:
            raise Error(
                f"controls: expected a row for each of {self._count} worlds, not the shape {values.shape}"
            )
        return values

    def step(
        self, ticks: int = 1, controls: Optional[ArrayLike] = None, mask: Optional[ArrayLike] = None
    ) -> None:
        """`controls` is worlds x actuators, or one row for all. A world that halts waits for a reset."""
        values = None if controls is None else self._controls(controls)
        given = (None, 0) if values is None else (values.tobytes(), values.size)
        self._change(lib.orrery_batch_step, whole("ticks", ticks, 0, MOST_TICKS), *given, self._mask(mask))

    def reset(self, mask: Optional[ArrayLike] = None, seeds: Optional[ArrayLike] = None) -> None:
        """Starts new episodes. `seeds` is one for each world or for all; else each follows from the last."""
        flags, numbers = self._mask(mask), None
        if seeds is not None:
            # Objects, since a list of large whole numbers would become floats.
            given = [whole("seeds", seed, 0, 2**64 - 1) for seed in np.array(seeds, object).ravel()]
            if len(given) not in (1, self._count):
                raise Error(f"seeds: expected one, or one for each of {self._count} worlds, not {len(given)}")
            numbers = np.resize(np.array(given, np.uint64), self._count).tobytes()
        self._change(lib.orrery_batch_reset, flags, numbers)

    def apply(self, index: int, commands: Commands) -> None:
        """Any commands, for one world."""
        self._change(lib.orrery_batch_apply, self._index(index), json_text(command_list(commands)))

    def save(self, index: int, path: FilePath, *, previous: bool = False) -> None:
        """That world's episode so far, or the one before its last reset, as a recording that verifies."""
        self._handle.call(lib.orrery_batch_save, self._index(index), previous, text(path))

    def snapshot(self, index: int) -> Snapshot:
        return Snapshot(NativeReader(self._handle.call(lib.orrery_batch_state, self._index(index))))

    def _status(self, column: int, element: type) -> NDArray[Any]:
        values: NDArray[Any] = np.empty(self._count, element)
        self._handle.call(
            lib.orrery_batch_status, *(values.ctypes.data if i == column else None for i in range(4))
        )
        return values

    @property
    def ticks(self) -> NDArray[np.int64]:
        """Since each world's last reset."""
        return self._status(0, np.int64)

    @property
    def hashes(self) -> list[str]:
        """Of each world at its tick, before any later commands, as documents write them."""
        return [f"{number:016x}" for number in self._status(1, np.uint64).tolist()]

    @property
    def seeds(self) -> NDArray[np.uint64]:
        """Of the episodes. The same seed and controls give the same episode, in any world of the batch."""
        return self._status(2, np.uint64)

    @property
    def halted(self) -> NDArray[np.bool_]:
        """Whether a body has reached NaN or infinity. The saved episode says which."""
        return self._status(3, np.bool_)

    @property
    def rate(self) -> float:
        """Ticks a second."""
        first = self._reader().first
        return float(held.orrery_state_rate(first.state))

    @property
    def control_ranges(self) -> Floats:
        """Actuators x 2: the low and the high, which are infinite where there is none."""
        return self._reader().first.ranges(Kind.ACTUATORS)

    @property
    def joint_limits(self) -> Floats:
        """Joints x 2, likewise."""
        return self._reader().first.ranges(Kind.JOINTS)

    def render(self, *channels: str, **parameters: object) -> list[NDArray[Any]]:
        """Draws each world once: `color, depth = batch.render("color", "depth", width=84, height=84)`."""
        names = (ctypes.c_char_p * (len(channels) + 1))(*map(text, channels))
        images = (OrreryImage * len(channels))()
        try:
            self._handle.call(lib.orrery_batch_render, names, text(query(parameters)), images)
            arrays = []
            for channel, image in zip(channels, images):
                shape = [self._count, image.height, image.width]
                if image.components > 1:
                    shape.append(image.components)
                array: NDArray[Any] = np.empty(shape, ELEMENTS.get(channel, np.float32))
                ctypes.memmove(array.ctypes.data, image.pixels, array.nbytes)
                arrays.append(array)
            return arrays
        finally:
            for image in images:
                lib.orrery_free(image.pixels)

    def frame(self, **parameters: object) -> NDArray[np.uint8]:
        """Worlds x height x width x 3."""
        return self.render("color", **parameters)[0]

    def depth(self, **parameters: object) -> Floats:
        return self.render("depth", **parameters)[0]

    def ids(self, **parameters: object) -> NDArray[np.uint32]:
        return self.render("ids", **parameters)[0]
