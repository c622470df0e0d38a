"""Bodies and joints by name, and as arrays. Every array is float32, and a copy that is yours."""

import difflib
from collections.abc import Callable, Iterator, Mapping
from typing import Generic, Optional, TypeVar

from ._arguments import Floats
from ._native import Kind, Quantity
from ._readers import Item, Reader
from .errors import ErrorCode, UnknownName

Source = Callable[[], Reader]


class Thing:
    """Stands for whatever has this name. It follows a world or a batch as that changes."""

    _kind: Kind

    def __init__(self, source: Source, name: str) -> None:
        self._source = source
        self.name = name

    def _find(self, reader: Reader) -> Item:
        item = reader.find(self._kind, self.name) if isinstance(self.name, str) else None
        if item is None:
            nearest = difflib.get_close_matches(
                str(self.name), [item.name for item in reader.items(self._kind)], 1
            )
            hint = f'; did you mean "{nearest[0]}"?' if nearest else ""
            raise UnknownName(
                f'no {type(self).__name__.lower()} is named "{self.name}"{hint}', ErrorCode.NOT_FOUND
            )
        return item

    def _read(self, quantity: Quantity, width: int) -> Floats:
        reader = self._source()
        start = self._find(reader).place * width
        end = start + width
        return reader.values(quantity)[start:end].copy()

    @property
    def index(self) -> int:
        """Its row in the arrays."""
        return self._find(self._source()).place

    def __repr__(self) -> str:
        return f"<orrery.{type(self).__name__} {self.name!r}>"


class Body(Thing):
    _kind = Kind.BODIES

    @property
    def id(self) -> int:
        """What `World.ids` shows for it."""
        return self._find(self._source()).id

    @property
    def position(self) -> Floats:
        return self._read(Quantity.BODY_POSITIONS, 3)

    @property
    def rotation(self) -> Floats:
        """As x, y, z, w."""
        return self._read(Quantity.BODY_ROTATIONS, 4)

    @property
    def velocity(self) -> Floats:
        """Of its centre of mass."""
        return self._read(Quantity.BODY_VELOCITIES, 3)

    @property
    def angular_velocity(self) -> Floats:
        return self._read(Quantity.BODY_ANGULAR_VELOCITIES, 3)


class Joint(Thing):
    _kind = Kind.JOINTS

    @property
    def position(self) -> float:
        return float(self._read(Quantity.JOINT_POSITIONS, 1)[0])

    @property
    def velocity(self) -> float:
        return float(self._read(Quantity.JOINT_VELOCITIES, 1)[0])

    @property
    def effort(self) -> float:
        return float(self._read(Quantity.JOINT_EFFORTS, 1)[0])


SomeThing = TypeVar("SomeThing", bound=Thing)


class Things(Mapping[str, SomeThing], Generic[SomeThing]):
    """By name, in the order of the arrays' rows."""

    def __init__(self, source: Source, thing: type[SomeThing]) -> None:
        self._source, self._thing = source, thing

    def __getitem__(self, name: str) -> SomeThing:
        thing = self._thing(self._source, name)
        thing._find(self._source())
        return thing

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self._source().find(self._thing._kind, name) is not None

    def __iter__(self) -> Iterator[str]:
        return (item.name for item in self._source().items(self._thing._kind))

    def __len__(self) -> int:
        return self._source().count(self._thing._kind)

    def __repr__(self) -> str:
        return f"<{len(self)} {self._thing._kind.name.lower()}>"


class Moment:
    """What a world and a snapshot of one have in common."""

    def _reader(self) -> Reader:
        raise NotImplementedError

    def _array(self, quantity: Quantity, *shape: int) -> Floats:
        return self._reader().values(quantity).reshape(-1, *shape).copy()

    @property
    def tick(self) -> int:
        return self._reader().tick

    @property
    def time(self) -> float:
        """In simulated seconds."""
        return self._reader().time

    @property
    def hash(self) -> Optional[str]:
        """As in documents: 16 hex digits, or None if commands have changed the world since its tick."""
        return self._reader().hash

    @property
    def bodies(self) -> Mapping[str, Body]:
        return Things(self._reader, Body)

    @property
    def joints(self) -> Mapping[str, Joint]:
        return Things(self._reader, Joint)

    @property
    def body_positions(self) -> Floats:
        return self._array(Quantity.BODY_POSITIONS, 3)

    @property
    def body_rotations(self) -> Floats:
        return self._array(Quantity.BODY_ROTATIONS, 4)

    @property
    def body_velocities(self) -> Floats:
        return self._array(Quantity.BODY_VELOCITIES, 3)

    @property
    def body_angular_velocities(self) -> Floats:
        return self._array(Quantity.BODY_ANGULAR_VELOCITIES, 3)

    @property
    def joint_positions(self) -> Floats:
        return self._array(Quantity.JOINT_POSITIONS)

    @property
    def joint_velocities(self) -> Floats:
        return self._array(Quantity.JOINT_VELOCITIES)

    @property
    def joint_efforts(self) -> Floats:
        return self._array(Quantity.JOINT_EFFORTS)


class Snapshot(Moment):
    """A world at one moment. It never changes, and may outlive the world."""

    def __init__(self, reader: Reader) -> None:
        self._fixed = reader

    def _reader(self) -> Reader:
        return self._fixed

    def __repr__(self) -> str:
        return f"<orrery.Snapshot of tick {self.tick}>"
