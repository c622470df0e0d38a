"""One world, in this process or on a server."""

import ctypes
import io
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Optional, Union

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import (
    FilePath,
    Floats,
    floats,
    json_text,
    limit_list,
    point_pairs,
    query,
    serve_options,
    text,
    vector,
    whole,
)
from ._link import Link
from ._local import LocalLink
from ._native import lib
from ._readers import Reader
from ._remote import RemoteLink
from ._scan import Hits, scan
from .errors import Error, ErrorCode
from .page import Page
from .state import Moment, Snapshot

Document = dict[str, Any]
Command = Mapping[str, Any]
Commands = Union[Command, Iterable[Command]]
Scene = Union[FilePath, Mapping[str, Any]]
Solid = Union[str, Mapping[str, Any]]

MOST_TICKS = 10**9


def command_list(commands: Optional[Commands]) -> list[Command]:
    if commands is None:
        return []
    if isinstance(commands, (str, bytes, np.ndarray)) or not isinstance(commands, Iterable):
        raise Error(f"commands: expected a dict or a list of dicts, not {type(commands).__name__}")
    return [commands] if isinstance(commands, Mapping) else list(commands)


def _control_command(controls: Union[ArrayLike, Mapping[str, float]]) -> Command:
    if isinstance(controls, Mapping):
        return {"op": "control", "values": controls}
    values = floats("controls", controls)
    if values.ndim != 1:
        raise Error(f"controls: expected one for each actuator, not the shape {values.shape}")
    if not np.isfinite(values).all():
        raise Error(f"controls: number {np.isfinite(values).argmin()} is NaN or infinite")
    return {"op": "control", "values": values}


def _target(route: str, parameters: Mapping[str, object]) -> str:
    separator = "&" if "?" in route else "?"
    return f"{route}{separator}{query(parameters)}".rstrip("?&")


def _given(**members: object) -> Document:
    return {key: value for key, value in members.items() if value is not None}


def _solid(solid: Solid, body_key: str) -> Document:
    return {body_key if isinstance(solid, str) else "shape": solid}


class World(Moment):
    """A simulation, with its whole past.

    `scene` is the path of a scene, a robot, a model or a recording, or a scene as a dict. The other arguments
    are those of `OrreryWorldOptions` in orrery.h, but that `history=False` is its `no_history`.

    Commands, documents and the parameters of frames are those of the HTTP API, and may hold numpy's arrays.
    Any thread may use a world. Close it, or use it in a `with`, to complete its recording.
    """

    def __init__(
        self,
        scene: Scene,
        *,
        record: Optional[FilePath] = None,
        overwrite: bool = False,
        history: bool = True,
        history_bytes: Optional[int] = None,
        threads: Optional[int] = None,
        seed: Optional[int] = None,
        name: Optional[str] = None,
        folder: Optional[FilePath] = None,
        run: Optional[int] = None,
        beside: "Optional[World]" = None,
        limits: Optional[Mapping[str, int]] = None,
    ) -> None:
        options = _native.OrreryWorldOptions(
            name=text(name),
            folder=text(folder),
            record=text(record),
            overwrite=overwrite,
            no_history=not history,
            history_bytes=0 if history_bytes is None else whole("history_bytes", history_bytes, 1, 2**60),
            limits=limit_list(limits),
            run=0 if run is None else whole("run", run, 1),
            threads=0 if threads is None else whole("threads", threads, 1),
        )
        if seed is not None:
            options.seed = ctypes.pointer(ctypes.c_int64(whole("seed", seed, -(2**63), 2**63 - 1)))
        self._start(LocalLink.open(scene, options, beside._local("open a world beside") if beside else None))

    def _start(self, link: Link) -> None:
        self._link = link
        self._latest: Optional[tuple[object, Reader]] = None

    @classmethod
    def _linked(cls, link: Link) -> "World":
        world = cls.__new__(cls)
        world._start(link)
        return world

    def _local(self, action: str) -> LocalLink:
        if not isinstance(self._link, LocalLink):
            raise Error(f"only the process that has a world can {action} it", ErrorCode.CONFLICT)
        return self._link

    def _reader(self) -> Reader:
        version, latest = self._link.version(), self._latest
        if latest is None or latest[0] != version:
            latest = self._latest = version, self._link.read(None)
        return latest[1]

    def close(self) -> None:
        """A world that `connect` gave stays on its server, but a fork of one is deleted."""
        self._link.close()

    def __enter__(self) -> "World":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<orrery.World {self.name!r}>"

    def _repr_png_(self) -> bytes:
        return self.request("GET", "frame.png")

    @property
    def name(self) -> str:
        return self._link.name

    # Any route

    def request(self, method: str, route: str, body: object = None, **parameters: object) -> bytes:
        """Any route of the HTTP API but a stream: under this world, as "frame.jpg", or as "/api/runs"."""
        content = None if body is None else json_text(body)
        return self._link.request(method, _target(route, parameters), content)

    def get(self, route: str, **parameters: object) -> Document:
        """`world.get("series", body="crate", field="speed")`. Write `from_` for `from`."""
        document: Document = json.loads(self.request("GET", _target(route, parameters)))
        return document

    def post(self, route: str, **members: object) -> Document:
        """`world.post("console", line="crate.z")`. Members that are None are left out."""
        document: Document = json.loads(self.request("POST", route, _given(**members)))
        return document

    # Time and commands

    def step(
        self,
        ticks: int = 1,
        commands: Optional[Commands] = None,
        controls: Union[ArrayLike, Mapping[str, float], None] = None,
    ) -> None:
        """Applies the commands and then the controls, all or none, and takes that many steps.

        The controls are one for each actuator, or some by name. They hold until they are replaced.
        A world of this process that runs by the clock is paused first. One on a server must be paused.
        """
        batch = command_list(commands)
        if controls is not None:
            batch.append(_control_command(controls))
        self._link.step(whole("ticks", ticks, 0, MOST_TICKS), json_text(batch) if batch else None)

    def apply(self, commands: Commands) -> None:
        """One command, or several that apply together or not at all."""
        self._link.apply(json_text(command_list(commands)))

    def resume(self, speed: float = 1) -> None:
        """Lets it run by the clock, at that many simulated seconds a second; 0 is as fast as it can."""
        self.post("resume", speed=speed)

    def pause(self) -> None:
        self.post("pause")

    def reset(
        self, tick: int = 0, *, run: Optional[int] = None, replay: bool = False, seed: Optional[int] = None
    ) -> None:
        """Goes back, as a new run. With `replay`, the later commands are given again in their turn."""
        self.post("reset", tick=tick, run=run, replay=replay, seed=seed)

    def fork(
        self,
        tick: Optional[int] = None,
        *,
        run: Optional[int] = None,
        replay: bool = False,
        seed: Optional[int] = None,
        name: Optional[str] = None,
    ) -> "World":
        """Another world, which goes on exactly from any tick, or from now."""
        status = self.post("fork", tick=tick, run=run, replay=replay, seed=seed, name=name)
        return self._linked(self._link.adopt(status["name"]))

    def save(self, path: FilePath) -> None:
        """Writes a recording of all so far, with the runs of its forks, over any file that is there."""
        self._link.save(path)

    # Reading

    def status(self) -> Document:
        return self.get("")

    @property
    def run(self) -> int:
        """The number of its run in the history. A reset starts another."""
        return int(self.status()["run"])

    @property
    def variables(self) -> dict[str, float]:
        return dict(self.status()["variables"])

    def snapshot(self, tick: Optional[int] = None) -> Snapshot:
        """Its bodies, joints and arrays as they are now, or were at that tick."""
        return Snapshot(
            self._reader() if tick is None else self._link.read(whole("tick", tick, 0, 2**63 - 1))
        )

    def state(self, tick: Optional[int] = None, run: Optional[int] = None) -> Document:
        """The state document."""
        return self.get("state", tick=tick, run=run)

    def scene(self, tick: Optional[int] = None, run: Optional[int] = None) -> Document:
        """A scene that starts there."""
        return self.get("scene", tick=tick, run=run)

    def contacts(self, tick: Optional[int] = None, **parameters: object) -> list[Document]:
        return list(self.get("contacts", tick=tick, **parameters)["contacts"])

    def events(self, first: int = 0, last: Optional[int] = None, **parameters: object) -> list[Document]:
        """Of those ticks, both included. It takes `type`, `only` and `run`."""
        events: list[Document] = []
        start: Optional[int] = first
        while start is not None:
            page = self.get("events", from_=start, to=last, **parameters)
            events += page["events"]
            start = page.get("next") if parameters.get("limit") is None else None
        return events

    def hashes(self, first: int = 0, last: Optional[int] = None, run: Optional[int] = None) -> list[str]:
        return list(self.get("hashes", from_=first, to=last, run=run)["hashes"])

    # Queries. Each takes `tick`, `run` and the filters: `ignore`, `only`, `collides_with` and `sensors`.

    def raycast(self, start: ArrayLike, end: ArrayLike, **options: object) -> Any:
        """The nearest hit between two points, or None. Arrays of points give a list."""
        starts, ends, shape = point_pairs(start, end)
        rays = [{"from": a, "to": b} for a, b in zip(starts, ends)]
        hits = self.post("raycast", rays=rays, **options)["hits"]
        return hits if shape else hits[0]

    def scan(self, start: ArrayLike, end: ArrayLike, **options: Any) -> Hits:
        """The nearest hits of many rays, as an array with the fields `id`, `point`, `normal` and `fraction`.

        Where nothing is hit, the id is 0 and the fraction 1. It is far quicker than `raycast`.
        """
        return scan(self._link, start, end, options)

    def shapecast(self, solid: Solid, start: Optional[ArrayLike], end: ArrayLike, **options: object) -> Any:
        """What a shape, or the body of that name, would first meet on its way. A body needs no `start`."""
        moment = {key: options.pop(key, None) for key in ("tick", "run")}
        cast = _given(**_solid(solid, "body"), **{"from": start}, to=end, **options)
        return self.post("shapecast", casts=[cast], **moment)["hits"][0]

    def overlap(self, solid: Solid, position: Optional[ArrayLike] = None, **options: object) -> list[str]:
        """The names of the bodies that a shape, or the body of that name, touches or overlaps."""
        return list(self.post("overlap", **_solid(solid, "body"), position=position, **options)["bodies"])

    def closest(self, a: Solid, b: Optional[str] = None, **options: object) -> Optional[Document]:
        """The closest points of two bodies, or without `b` of the nearest. None if nothing is in range."""
        answer = self.post("closest", **_solid(a, "a"), b=b, **options)
        return None if answer["b"] is None else answer

    def kinematics(self, question: str, **members: object) -> Document:
        """About a robot: `world.kinematics("inverse", link="hand", position=[0.3, 0.2, 0.3])["joints"]`.

        The others are "forward", "jacobian", "mass_matrix", "inverse_dynamics" and "gravity".
        """
        return self.post(f"kinematics/{question}", **members)

    # Pictures. Each takes any parameter of a frame, such as `width`, `eye`, `view` and `tick`.

    def _image(self, route: str, parameters: Mapping[str, object]) -> Any:
        return np.load(io.BytesIO(self.request("GET", _target(route, parameters))))

    def frame(self, **parameters: object) -> NDArray[np.uint8]:
        """Height x width x 3, in sRGB; x 4 with `background="transparent"`."""
        image: NDArray[np.uint8] = self._image("frame.npy", parameters)
        return image

    def depth(self, **parameters: object) -> Floats:
        """Height x width: metres along the optical axis, and infinity where nothing is."""
        image: Floats = self._image("depth.npy", parameters)
        return image

    def ids(self, **parameters: object) -> NDArray[np.uint32]:
        """Height x width: the `id` of the body at each pixel, or 0."""
        image: NDArray[np.uint32] = self._image("ids.npy", parameters)
        return image

    def normals(self, **parameters: object) -> Floats:
        """Height x width x 3, in the camera's frame."""
        image: Floats = self._image("normals.npy", parameters)
        return image

    # The inspector

    def serve(
        self,
        port: int = 0,
        *,
        bind: Optional[str] = None,
        token: Optional[str] = None,
        allowed_hosts: Sequence[str] = (),
        read_only: bool = False,
    ) -> str:
        """Serves it and its forks, with the inspector and the HTTP API, until it is closed. Gives the URL."""
        if isinstance(self._link, RemoteLink):
            return self._link.url
        link = self._local("serve")
        options = serve_options(port, bind, token, allowed_hosts, read_only)
        url: bytes = link.handle.call(lib.orrery_world_serve, options)
        link.keep_open()
        return url.decode()

    def stop_serving(self) -> None:
        handle = self._local("stop serving").handle
        handle.check_outside_callbacks("stop serving")
        handle.use(lib.orrery_world_stop_serving)

    def add_page(self, path: str, title: str, write: Callable[[Page], object]) -> None:
        """Adds a page to the inspector's navigation. `write` runs on the server's threads."""
        self._local("add a page to").add_page(path, title, write)

    def add_task(self, task: "Callable[[World], object]", every: int = 1, name: Optional[str] = None) -> str:
        """Calls `task(world)` before each step from a tick that is a multiple of `every`, whoever steps it.

        Its commands are recorded. If it raises, the step is not taken: `step` raises the same, and a
        world that runs by the clock logs it and pauses. Gives the task's name, by default the function's.
        """
        if name is None:
            name = getattr(task, "__name__", "<>")
            name = f"task-{id(task):x}" if name.startswith("<") else name
        self._local("add a task to").add_task(name, whole("every", every, 1), lambda: task(self))
        return name

    def remove_task(self, name: str) -> None:
        self._local("remove a task from").handle.call(lib.orrery_world_remove_task, text(name))

    def watch(self, name: str, value: float) -> None:
        """A number for the inspector to list and plot. It is recorded, but changes no hash."""
        self._local("add a watch to").handle.call(lib.orrery_world_watch, text(name), float(value))

    def draw_line(self, start: ArrayLike, end: ArrayLike, color: int = 0xFFD23F, ticks: int = 1) -> None:
        """Shows in frames for that many ticks, or until something is drawn at the last of them."""
        self._local("draw in").handle.call(
            lib.orrery_world_draw_line,
            vector("start", start),
            vector("end", end),
            whole("color", color, 0, 0xFFFFFF),
            whole("ticks", ticks, 1),
        )

    def draw_text(
        self, words: str, position: Optional[ArrayLike] = None, color: int = 0xFFFFFF, ticks: int = 1
    ) -> None:
        """The same for a line of text: at a point of the world, or in the picture's corner."""
        place = None if position is None else vector("position", position)
        self._local("draw in").handle.call(
            lib.orrery_world_draw_text,
            place,
            text(words),
            whole("color", color, 0, 0xFFFFFF),
            whole("ticks", ticks, 1),
        )

    def clear_drawing(self) -> None:
        self._local("draw in").handle.call(lib.orrery_world_clear_drawing)


def connect(
    url: str = "http://127.0.0.1:2100",
    world: Optional[str] = None,
    *,
    token: Optional[str] = None,
    timeout: Optional[float] = None,
) -> World:
    """A world on a server: the one that `world` or the URL names, or else "main"."""
    return World._linked(RemoteLink.open(url, world, token, timeout))
