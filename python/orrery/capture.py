"""Captures: recordings of runs that another engine simulates."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Optional, Union

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native
from ._arguments import FilePath, json_text, limit_list, serve_options, text, vector, whole
from ._calls import Handle, call
from ._native import Kind, lib
from .errors import Error

Name = Union[int, str]  # a body's or a joint's id, or its name

# OrreryCapturedContact
CONTACT = np.dtype(
    [
        ("ids", "u4", 2),
        ("point", "f4", 3),
        ("normal", "f4", 3),
        ("distance", "f4"),
        ("impulse", "f4"),
        ("friction", "f4", 3),
    ]
)


def _rows(
    name: str, values: ArrayLike, shape: tuple[int, ...], dtype: DTypeLike = np.float32
) -> NDArray[Any]:
    """A count of -1 is any. One row may be given by itself."""
    try:
        with np.errstate(over="ignore"):  # the library refuses infinities, and names the body
            array = np.ascontiguousarray(values, dtype=dtype)
    except (TypeError, ValueError, OverflowError):
        raise Error(f"{name}: expected an array of numbers") from None
    rows = array
    if array.size == 0:
        rows = array.reshape(0, *shape[1:])
    elif array.shape == shape[1:]:
        rows = array[None]
    if rows.shape[1:] != shape[1:] or shape[0] not in (-1, len(rows)):
        wanted = " x ".join("N" if size < 0 else str(size) for size in shape)
        raise Error(f"{name}: expected {wanted} numbers, not an array of shape {array.shape}")
    return rows


def _optional_rows(
    name: str, values: Optional[ArrayLike], shape: tuple[int, ...], dtype: DTypeLike = np.float32
) -> Optional[NDArray[Any]]:
    return None if values is None else _rows(name, values, shape, dtype)


def _address(array: Optional[NDArray[Any]]) -> Optional[int]:
    """The caller keeps the array for as long as it uses this."""
    return None if array is None else array.ctypes.data


def _close_quietly(pointer: int) -> None:
    lib.orrery_capture_close(pointer, None)


class Capture:
    """Writes a run of another engine as it happens, for the inspector, `diff` and `test`.

        with orrery.Capture.from_mujoco("run.orrery", model, data) as capture:
            for _ in range(1000):
                mujoco.mj_step(model, data)
                capture.add_tick()

    For any other engine, describe each tick and then add it; the first is tick 0. Bodies, joints and
    variables stay as they were set, and contacts, events and drawings belong to one tick.

    With no `path` it can only be served. `scene`, a path or a dict, gives views, lights, a `test`, and any
    bodies to start with. `y_up` and `w_first` describe your arrays; dicts and meshes have Z up as ever.
    """

    def __init__(
        self,
        path: Optional[FilePath] = None,
        scene: Union[FilePath, Mapping[str, Any], None] = None,
        *,
        engine: Optional[str] = None,
        rate: Optional[float] = None,
        gravity: Optional[ArrayLike] = None,
        y_up: bool = False,
        w_first: bool = False,
        overwrite: bool = False,
        folder: Optional[FilePath] = None,
        limits: Optional[Mapping[str, int]] = None,
    ) -> None:
        options = _native.OrreryCaptureOptions(
            engine=text(engine),
            scene=text(scene) if isinstance(scene, (str, os.PathLike)) else None,
            scene_json=None if scene is None or isinstance(scene, (str, os.PathLike)) else json_text(scene),
            folder=text(folder),
            rate=rate or 0,
            gravity=None if gravity is None else vector("gravity", gravity),
            y_up=y_up,
            w_first=w_first,
            overwrite=overwrite,
            limits=limit_list(limits),
        )
        self._handle = Handle("capture", call(lib.orrery_capture_open, text(path), options), _close_quietly)
        self._read_engine: Optional[Callable[["Capture"], None]] = None
        self.rate: float = self._handle.use(lib.orrery_capture_rate)
        self.tick = -1  # the last that was added

    @classmethod
    def from_mujoco(
        cls, path: Optional[FilePath], model: Any, data: Any, steps: int = 1, **options: Any
    ) -> "Capture":
        """Has the model as it stands as tick 0. Call `add_tick` after every `steps` calls of `mj_step`."""
        from ._capture_mujoco import MujocoReader

        return cls._attach(path, MujocoReader(model, data), whole("steps", steps, 1), options)

    @classmethod
    def from_pybullet(
        cls,
        path: Optional[FilePath],
        client: Any = 0,
        steps: int = 1,
        names: Optional[Mapping[int, str]] = None,
        **options: Any,
    ) -> "Capture":
        """Likewise, for `stepSimulation`. `client` is an id or a BulletClient, and `names` are by body id."""
        from ._capture_pybullet import PybulletReader

        return cls._attach(path, PybulletReader(client, names or {}), whole("steps", steps, 1), options)

    @classmethod
    def _attach(
        cls, path: Optional[FilePath], reader: Any, steps: int, options: Mapping[str, Any]
    ) -> "Capture":
        settings = {
            "engine": reader.engine,
            "rate": 1 / (reader.timestep * steps),
            "gravity": reader.gravity,
        }
        capture = cls(path, **{**settings, **options})
        capture._read_engine = reader.read_tick
        try:
            capture.add_tick()
        except BaseException:
            capture.close()
            raise
        return capture

    def __enter__(self) -> "Capture":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Completes the file. It raises if anything could not be written."""
        try:
            if not self._handle.resource.is_closed:
                self.flush()
        finally:
            self._handle.close()

    def flush(self) -> None:
        """Returns once every tick so far is on disk. Without it, that takes under a second."""
        self._handle.call(lib.orrery_capture_flush)

    def serve(
        self,
        port: int = 0,
        *,
        bind: Optional[str] = None,
        token: Optional[str] = None,
        allowed_hosts: Sequence[str] = (),
        read_only: bool = False,
    ) -> str:
        """Serves the inspector, which keeps up with it, from tick 0 until it is closed. Gives the URL."""
        options = serve_options(port, bind, token, allowed_hosts, read_only)
        return str(self._handle.call(lib.orrery_capture_serve, options).decode())

    def add_tick(self) -> None:
        """Adds the tick that was described. One that is attached to an engine reads it from there first."""
        if self._read_engine:
            self._read_engine(self)
        self._handle.call(lib.orrery_capture_add_tick)
        self.tick += 1

    def add_body(self, body: Mapping[str, Any]) -> int:
        """As in a scene. Gives its id."""
        return int(self._handle.call(lib.orrery_capture_add_body, json_text(body)))

    def add_joint(self, joint: Mapping[str, Any]) -> int:
        """As in a scene, placed by where its bodies are now. Gives its id."""
        return int(self._handle.call(lib.orrery_capture_add_joint, json_text(joint)))

    def remove_body(self, body: Name) -> None:
        """Its joints go with it."""
        self._handle.call(lib.orrery_capture_remove_body, self._id(Kind.BODIES, body))

    def remove_joint(self, joint: Name) -> None:
        self._handle.call(lib.orrery_capture_remove_joint, self._id(Kind.JOINTS, joint))

    def add_mesh(
        self,
        name: str,
        vertices: ArrayLike,
        triangles: Optional[ArrayLike] = None,
        normals: Optional[ArrayLike] = None,
        uvs: Optional[ArrayLike] = None,
    ) -> str:
        """Gives a text to use as a `file`. Without `triangles`, vertices come in threes."""
        positions = _rows("vertices", vertices, (-1, 3))
        arrays = {
            "positions": positions,
            "normals": _optional_rows("normals", normals, (len(positions), 3)),
            "uvs": _optional_rows("uvs", uvs, (len(positions), 2)),
            "triangles": _optional_rows("triangles", triangles, (-1, 3), np.uint32),
        }
        mesh = _native.OrreryMesh(
            vertex_count=len(positions),
            triangle_count=0 if arrays["triangles"] is None else len(arrays["triangles"]),
            **{key: _address(array) for key, array in arrays.items()},
        )
        return str(self._handle.call(lib.orrery_capture_add_mesh, text(name), mesh).decode())

    def add_image(self, name: str, pixels: ArrayLike) -> str:
        """Takes height x width x 3 or 4 of uint8, and gives a text to use as a `texture`."""
        given = np.asarray(pixels)
        if given.dtype != np.uint8 or given.ndim != 3 or given.shape[2] not in (3, 4):
            raise Error(
                f"pixels: expected height x width x 3 or 4 of uint8, not {given.shape} of {given.dtype}"
            )
        height, width, channels = given.shape
        rgba = np.full((height, width, 4), 255, dtype=np.uint8)
        rgba[..., :channels] = given
        file = self._handle.call(lib.orrery_capture_add_image, text(name), width, height, _address(rgba))
        return str(file.decode())

    def set_bodies(
        self,
        bodies: Union[Name, Sequence[Name], NDArray[Any]],
        positions: ArrayLike,
        rotations: Optional[ArrayLike] = None,
        velocities: Optional[ArrayLike] = None,
        angular_velocities: Optional[ArrayLike] = None,
        sleeping: Optional[ArrayLike] = None,
    ) -> None:
        """A row for each body. Velocities that are not given are worked out from the pose before. An array
        of ids is the quickest way to name the bodies."""
        ids = self._ids(Kind.BODIES, bodies)
        arrays = {
            "bodies": ids,
            "positions": _rows("positions", positions, (len(ids), 3)),
            "rotations": _optional_rows("rotations", rotations, (len(ids), 4)),
            "velocities": _optional_rows("velocities", velocities, (len(ids), 3)),
            "angular_velocities": _optional_rows("angular_velocities", angular_velocities, (len(ids), 3)),
            "sleeping": _optional_rows("sleeping", sleeping, (len(ids),), bool),
        }
        motions = _native.OrreryMotions(
            count=len(ids), **{key: _address(array) for key, array in arrays.items()}
        )
        self._handle.call(lib.orrery_capture_set_bodies, motions)

    def set_joints(
        self,
        joints: Union[Name, Sequence[Name], NDArray[Any]],
        positions: ArrayLike,
        velocities: Optional[ArrayLike] = None,
        efforts: Optional[ArrayLike] = None,
    ) -> None:
        """A joint that is never set is read off its bodies' poses."""
        ids = self._ids(Kind.JOINTS, joints)
        arrays = (
            ids,
            _rows("positions", positions, ids.shape),
            _optional_rows("velocities", velocities, ids.shape),
            _optional_rows("efforts", efforts, ids.shape),
        )
        self._handle.call(lib.orrery_capture_set_joints, *map(_address, arrays), len(ids))

    def set_variable(self, name: str, value: float) -> None:
        """Give the program's inputs this way, and `diff` will name one that changed."""
        self._handle.call(lib.orrery_capture_set_variable, text(name), float(value))

    def add_contacts(
        self,
        pairs: Union[Sequence[Sequence[Name]], NDArray[Any]],
        points: ArrayLike,
        normals: ArrayLike,
        distances: Optional[ArrayLike] = None,
        impulses: Optional[ArrayLike] = None,
        friction_impulses: Optional[ArrayLike] = None,
    ) -> None:
        """Each has two bodies, and a normal from the first to the second, on which its friction acts. From
        the first call on, a tick has just the contacts that it is given."""
        names: Any = (
            pairs.ravel() if isinstance(pairs, np.ndarray) else [name for pair in pairs for name in pair]
        )
        ids = self._ids(Kind.BODIES, names)
        if len(ids) != 2 * len(pairs):
            raise Error("pairs: expected two bodies for each contact")
        contacts = np.zeros(len(pairs), dtype=CONTACT)
        contacts["ids"] = ids.reshape(-1, 2)
        given = {
            "point": points,
            "normal": normals,
            "distance": distances,
            "impulse": impulses,
            "friction": friction_impulses,
        }
        for field, values in given.items():
            if values is not None:
                contacts[field] = _rows(f"each contact's {field}", values, contacts[field].shape)
        self._handle.call(lib.orrery_capture_add_contacts, _address(contacts), len(contacts))

    def add_event(self, name: str, detail: Optional[str] = None) -> None:
        """A `signal` event."""
        self._handle.call(lib.orrery_capture_add_event, text(name), text(detail))

    def draw_lines(self, ends: ArrayLike, color: ArrayLike = 0xFFFFFF) -> None:
        """`ends` is N x 2 x 3, and `color` is one 0xRRGGBB, or one for each line."""
        lines = _rows("ends", ends, (-1, 2, 3))
        if np.ndim(color) == 0:
            color = np.full(len(lines), color)
        colors = _rows("color", color, (len(lines),), np.uint32)
        self._handle.call(lib.orrery_capture_draw_lines, _address(lines), _address(colors), len(lines))

    def draw_text(self, words: str, position: Optional[ArrayLike] = None, color: int = 0xFFFFFF) -> None:
        """Without a position it is listed in the picture's corner."""
        place = None if position is None else vector("position", position)
        self._handle.call(
            lib.orrery_capture_draw_text, place, text(words), whole("color", color, 0, 0xFFFFFF)
        )

    def _id(self, kind: Kind, name: Name) -> int:
        if isinstance(name, str):
            return int(self._handle.call(lib.orrery_capture_find, kind, text(name)))
        return whole("an id", name)

    def _ids(self, kind: Kind, names: Union[Name, Sequence[Name], NDArray[Any]]) -> NDArray[np.uint32]:
        if isinstance(names, np.ndarray) and names.dtype.kind in "iu" and names.ndim == 1:
            if names.itemsize > 4:
                names = np.clip(names, 0, 2**32 - 1)  # or it might wrap around to another's id
            return np.ascontiguousarray(names, dtype=np.uint32)
        listed = [names] if isinstance(names, (str, int, np.integer)) else names
        return np.array([self._id(kind, name) for name in listed], dtype=np.uint32)
