"""Bodies, joints, actuators and sensors: by name, and as arrays.

Every array is float32, and a copy that is yours. From a batch, each has a first axis of worlds.
"""

import difflib
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Generic, Optional, TypeVar

from ._arguments import Floats
from ._native import Kind, Quantity
from ._readers import Item, Reader, Table
from .errors import ErrorCode, UnknownName

Source = Callable[[], Table]
# What one number is: a float, or from a batch an array.
Number = TypeVar("Number", float, Floats)


class Thing:
    """Stands for whatever has this name. It follows a world or a batch as that changes."""

    _kind: Kind

    def __init__(self, source: Source, name: str) -> None:
        self._source = source
        self.name = name

    def _find(self, reader: Table) -> Item:
        item = reader.find(self._kind, self.name) if isinstance(self.name, str) else None
        if item is None:
            names = [other.name for other in reader.items(self._kind)]
            nearest = difflib.get_close_matches(str(self.name), names, 1)
            hint = f'; did you mean "{nearest[0]}"?' if nearest else ""
            raise UnknownName(
                f'no {type(self).__name__.lower()} is named "{self.name}"{hint}', ErrorCode.NOT_FOUND
            )
        return item

    def _read(self, quantity: Quantity, width: int) -> Floats:
        reader = self._source()
        start = self._find(reader).place * width
        end = start + width
        return reader.values(quantity)[..., start:end].copy()

    def _read_number(self, quantity: Quantity) -> Any:
        values = self._read(quantity, 1)[..., 0]
        return values if values.ndim else float(values)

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


class Joint(Thing, Generic[Number]):
    _kind = Kind.JOINTS

    @property
    def position(self) -> Number:
        position: Number = self._read_number(Quantity.JOINT_POSITIONS)
        return position

    @property
    def velocity(self) -> Number:
        velocity: Number = self._read_number(Quantity.JOINT_VELOCITIES)
        return velocity

    @property
    def effort(self) -> Number:
        effort: Number = self._read_number(Quantity.JOINT_EFFORTS)
        return effort


class Actuator(Thing, Generic[Number]):
    _kind = Kind.ACTUATORS

    @property
    def control(self) -> Number:
        control: Number = self._read_number(Quantity.CONTROLS)
        return control

    @property
    def force(self) -> Number:
        """Over the last tick, and before its gear."""
        force: Number = self._read_number(Quantity.ACTUATOR_FORCES)
        return force


class Sensor(Thing):
    _kind = Kind.SENSORS

    @property
    def value(self) -> Floats:
        reader = self._source()
        return reader.values(Quantity.SENSOR_VALUES)[..., self._find(reader).span].copy()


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


class Contents(Generic[Number]):
    """What a world, a snapshot and a batch have in common."""

    def _reader(self) -> Table:
        raise NotImplementedError

    def _array(self, quantity: Quantity, width: Optional[int] = None) -> Floats:
        values = self._reader().values(quantity).copy()
        return values.reshape(*values.shape[:-1], values.shape[-1] // width, width) if width else values

    @property
    def bodies(self) -> Mapping[str, Body]:
        return Things(self._reader, Body)

    @property
    def joints(self) -> Mapping[str, Joint[Number]]:
        return Things(self._reader, Joint)

    @property
    def actuators(self) -> Mapping[str, Actuator[Number]]:
        return Things(self._reader, Actuator)

    @property
    def sensors(self) -> Mapping[str, Sensor]:
        return Things(self._reader, Sensor)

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

    @property
    def controls(self) -> Floats:
        return self._array(Quantity.CONTROLS)

    @property
    def actuator_forces(self) -> Floats:
        return self._array(Quantity.ACTUATOR_FORCES)

    @property
    def sensor_values(self) -> Floats:
        """Those of every sensor, one after another."""
        return self._array(Quantity.SENSOR_VALUES)


class Moment(Contents[float]):
    """What a world and a snapshot of one have in common."""

    def _reader(self) -> Reader:
        raise NotImplementedError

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


class Snapshot(Moment):
    """A world at one moment. It never changes, and may outlive the world."""

    def __init__(self, reader: Reader) -> None:
        self._fixed = reader

    def _reader(self) -> Reader:
        return self._fixed

    def __repr__(self) -> str:
        return f"<orrery.Snapshot of tick {self.tick}>"
