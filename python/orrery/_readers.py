"""One moment's names and numbers: from the library's flat arrays, or from a server's state document."""

import ctypes
from collections.abc import Sequence
from typing import Any, NamedTuple, Optional, Protocol

import numpy as np

from ._arguments import Floats, text
from ._native import Kind, Quantity, lib


class Item(NamedTuple):
    name: str
    place: int
    id: int
    span: slice  # of a sensor, among all sensors' values


class Table(Protocol):
    def count(self, kind: Kind) -> int:
        ...

    def items(self, kind: Kind) -> Sequence[Item]:
        ...

    def find(self, kind: Kind, name: str) -> Optional[Item]:
        ...

    def values(self, quantity: Quantity) -> Floats:
        """Flat, or for a batch with a flat row for each world. It is not to be changed."""


class Reader(Table, Protocol):
    tick: int
    time: float
    hash: Optional[str]


# The same functions, but they keep the GIL: they are quick, and a state is for one thread at a time.
held = ctypes.PyDLL(lib._name)
for _name in "free", "tick", "time", "rate", "hash", "count", "item", "find", "values":
    _declared, _held = (getattr(library, f"orrery_state_{_name}") for library in (lib, held))
    _held.restype, _held.argtypes = _declared.restype, _declared.argtypes


def _item(native: Any) -> Item:
    return Item(
        native.name.decode(), native.index, native.id, slice(native.offset, native.offset + native.width)
    )


class NativeReader:
    def __init__(self, state: int) -> None:
        self.state = state
        self._free = held.orrery_state_free
        self._values: dict[Quantity, Floats] = {}
        number = ctypes.c_uint64()
        self.tick: int = held.orrery_state_tick(state)
        self.time: float = held.orrery_state_time(state)
        self.hash = f"{number.value:016x}" if held.orrery_state_hash(state, number) else None

    def __del__(self) -> None:
        self._free(self.state)

    def count(self, kind: Kind) -> int:
        return int(held.orrery_state_count(self.state, kind))

    def ranges(self, kind: Kind) -> Floats:
        pairs = [(item.low, item.high) for item in self._native_items(kind)]
        return np.array(pairs, np.float32).reshape(-1, 2)

    def _native_items(self, kind: Kind) -> list[Any]:
        return [held.orrery_state_item(self.state, kind, index).contents for index in range(self.count(kind))]

    def items(self, kind: Kind) -> Sequence[Item]:
        return list(map(_item, self._native_items(kind)))

    def find(self, kind: Kind, name: str) -> Optional[Item]:
        found = held.orrery_state_find(self.state, kind, text(name))
        return _item(found.contents) if found else None

    def values(self, quantity: Quantity) -> Floats:
        if quantity not in self._values:
            count = ctypes.c_size_t()
            start = held.orrery_state_values(self.state, quantity, count)
            self._values[quantity] = np.frombuffer(ctypes.string_at(start, 4 * count.value), np.float32)
        return self._values[quantity]


class DocumentReader:
    # Where each quantity is in a state document.
    KEYS = {
        Quantity.BODY_POSITIONS: ("bodies", "position"),
        Quantity.BODY_ROTATIONS: ("bodies", "rotation"),
        Quantity.BODY_VELOCITIES: ("bodies", "velocity"),
        Quantity.BODY_ANGULAR_VELOCITIES: ("bodies", "angular_velocity"),
        Quantity.JOINT_POSITIONS: ("joints", "position"),
        Quantity.JOINT_VELOCITIES: ("joints", "velocity"),
        Quantity.JOINT_EFFORTS: ("joints", "effort"),
        Quantity.CONTROLS: ("actuators", "control"),
        Quantity.ACTUATOR_FORCES: ("actuators", "force"),
        Quantity.SENSOR_VALUES: ("sensors", "value"),
    }

    def __init__(self, document: dict[str, Any]) -> None:
        self.tick: int = document["tick"]
        self.time: float = document["time"]
        self.hash: Optional[str] = document["hash"]
        self._document = document
        self._items: dict[Kind, dict[str, Item]] = {}
        self._values: dict[Quantity, Floats] = {}

    def _by_name(self, kind: Kind) -> dict[str, Item]:
        if kind not in self._items:
            items, end = {}, 0
            for place, entry in enumerate(self._document.get(kind.name.lower(), [])):
                start, end = end, end + len(entry.get("value", ()))
                items[entry["name"]] = Item(entry["name"], place, entry.get("id", 0), slice(start, end))
            self._items[kind] = items
        return self._items[kind]

    def count(self, kind: Kind) -> int:
        return len(self._by_name(kind))

    def items(self, kind: Kind) -> Sequence[Item]:
        return list(self._by_name(kind).values())

    def find(self, kind: Kind, name: str) -> Optional[Item]:
        return self._by_name(kind).get(name)

    def values(self, quantity: Quantity) -> Floats:
        if quantity not in self._values:
            kind, key = self.KEYS[quantity]
            parts = [np.array(entry[key], np.float32).ravel() for entry in self._document.get(kind, [])]
            self._values[quantity] = np.concatenate([np.empty(0, np.float32), *parts])
        return self._values[quantity]
