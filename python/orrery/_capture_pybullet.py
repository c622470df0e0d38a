"""Describes the bodies of a PyBullet client to a capture as they come and go, and reads each of its ticks."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pybullet
import pybullet_data

from ._capture_parts import TOUCHING_GAP, Json, Names, add_body, floats, pose, x_along
from .errors import Error

if TYPE_CHECKING:
    from .capture import Capture

BASE = -1
JOINT_TYPES = {
    pybullet.JOINT_REVOLUTE: "hinge",
    pybullet.JOINT_PRISMATIC: "slider",
    pybullet.JOINT_SPHERICAL: "ball",
    pybullet.JOINT_FIXED: "fixed",
}
SOFT_BODY = 3
GROUND_SAMPLES = 127
IDENTITY = ((0, 0, 0), (0, 0, 0, 1))


class Client:
    """The functions of `pybullet` for one client: an id, or a BulletClient, which is such a thing already."""

    def __init__(self, client: Any) -> None:
        self._client = client

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if isinstance(self._client, int):
            return partial(getattr(pybullet, name), physicsClientId=self._client)
        return getattr(self._client, name)  # type: ignore[no-any-return]


def _primitive(kind: int, sizes: tuple[float, ...]) -> Json | None:
    if kind == pybullet.GEOM_BOX:
        return {"type": "box", "size": list(sizes)}
    if kind in (pybullet.GEOM_CAPSULE, pybullet.GEOM_CYLINDER):
        name = "capsule" if kind == pybullet.GEOM_CAPSULE else "cylinder"
        return {"type": name, "radius": sizes[1], "height": sizes[0]}
    return {"type": "sphere", "radius": sizes[0]} if kind == pybullet.GEOM_SPHERE else None


def _find_file(name: bytes) -> str | None:
    """PyBullet tells a file's name as it was given, and not which search path it was found in."""
    places = [Path(name.decode()), Path(pybullet_data.getDataPath(), name.decode())]
    return next((str(place.resolve()) for place in places if place.is_file()), None)


class Link:
    """One link as a body. PyBullet gives collision shapes in the frame of its centre of mass, and visual
    ones in its own frame, which is the body's."""

    def __init__(self, client: Client, body: int, link: int, visuals: list[Any]) -> None:
        self._client, self._body, self._link = client, body, link
        self._visuals = [visual for visual in visuals if visual[1] == link]
        self._dynamics = client.getDynamicsInfo(body, link)
        self.center = self._dynamics[3:5]

    def _hull(self, **which: int) -> list[Json]:
        """The points are in the frame of the centre of mass already. PyBullet does not tell the pieces of a
        decomposed mesh apart, so they get one hull."""
        points = self._client.getMeshData(self._body, self._link, **which)[1]
        return [{"shape": {"type": "hull", "points": points}, **pose(*self.center)}] if points else []

    def _parts_of(self, shapes: list[Any], index: int) -> list[Json]:
        kind, sizes, name, *place = shapes[index][2:7]
        if kind == pybullet.GEOM_PLANE:
            place[1] = pybullet.multiplyTransforms(*place, (0, 0, 0), _z_along(sizes))[1]
        placed = pose(*pybullet.multiplyTransforms(*self.center, *place))
        if kind != pybullet.GEOM_MESH:
            shape = {"type": "plane"} if kind == pybullet.GEOM_PLANE else _primitive(kind, sizes)
            return [{"shape": shape, **placed}] if shape else []
        file = _find_file(name)
        mesh = {"file": file, "scale": list(sizes), "up": "z"}
        if file and self._dynamics[0] == 0:
            return [{"shape": {"type": "mesh", **mesh}, **placed}]
        if len(shapes) == 1:
            return self._hull()
        return (
            [{"shape": {"type": "hull", **mesh}, **placed}] if file else self._hull(collisionShapeIndex=index)
        )

    def _sampled_ground(self) -> list[Json]:
        """PyBullet does not give back a heightfield or a concave mesh that was made in memory, so rays
        measure it. They come from below, where nothing stands on it."""
        low, high = np.array(self._client.getAABB(self._body, self._link))
        xs, ys = np.meshgrid(*(np.linspace(low[i], high[i], GROUND_SAMPLES) for i in (0, 1)))
        ends = [
            np.column_stack([xs.ravel(), ys.ravel(), np.full(xs.size, z)])
            for z in (low[2] - 1e-3, high[2] + 1e-3)
        ]
        hits = self._client.rayTestBatch(*(end.tolist() for end in ends))
        heights = np.reshape([hit[3][2] if hit[0] == self._body else low[2] for hit in hits], xs.shape)
        shape = {"type": "heightfield", "size": floats((high - low)[:2]), "heights": heights.tolist()}
        world_in_center = pybullet.invertTransform(*self._client.getBasePositionAndOrientation(self._body))
        world_in_link = pybullet.multiplyTransforms(*self.center, *world_in_center)
        middle = [*(low + high)[:2] / 2, 0]
        return [{"shape": shape, **pose(*pybullet.multiplyTransforms(*world_in_link, middle, IDENTITY[1]))}]

    def _parts(self) -> list[Json]:
        if any(visual[2] == pybullet.GEOM_HEIGHTFIELD for visual in self._visuals):
            return self._sampled_ground()
        shapes = self._client.getCollisionShapeData(self._body, self._link)
        parts = [part for index in range(len(shapes)) for part in self._parts_of(shapes, index)]
        is_hidden_ground = shapes and not parts and self._link == BASE and self._dynamics[0] == 0
        return self._sampled_ground() if is_hidden_ground else parts

    def _looks(self) -> Json:
        """Where a visual cannot be had, what collides is drawn in its colour."""
        nodes = []
        for _, _, kind, sizes, name, position, rotation, rgba, *_ in self._visuals:
            paint = {"color": floats(np.clip(rgba, 0, 1))}
            shape, file = _primitive(kind, sizes), _find_file(name) if kind == pybullet.GEOM_MESH else None
            if not shape and not file:
                return paint
            drawn: Json = {"shape": shape} if shape else {"file": file, "scale": list(sizes), "up": "z"}
            nodes.append({**drawn, **pose(position, rotation), **paint})
        return {"visual": nodes} if nodes else {}

    def add(self, capture: Capture, name: str) -> int:
        mass, friction, inertia, center, axes, restitution = self._dynamics[:6]
        motion = "static" if mass == 0 and self._link == BASE else "kinematic"
        keys = {"name": name, "motion": motion, "friction": friction, "restitution": min(restitution, 1)}
        dynamic = {"mass": mass, "center_of_mass": center, "inertia": inertia, "inertia_rotation": axes}
        parts = self._parts()
        try:
            return add_body(capture, {**keys, **self._looks()}, parts, dynamic if mass > 0 else None)
        except Error:  # a mesh file that PyBullet reads and Orrery does not
            return add_body(capture, keys, parts, dynamic if mass > 0 else None)


def _z_along(normal: tuple[float, ...]) -> list[float]:
    x, y, z = normal
    _, about_x, about_y, w = x_along((z, x, y))
    return [about_x, about_y, 0, w]


@dataclass
class Multibody:
    """What the capture has of one of PyBullet's bodies."""

    identity: Any
    stem: str  # what the names of its links and joints start with
    base_in_center: Any
    names: list[str] = field(default_factory=list)  # these two have the base first
    ids: list[int] = field(default_factory=list)
    joint_names: list[str] = field(default_factory=list)
    scalar_joints: dict[int, int] = field(default_factory=dict)  # ids, by index


class PybulletReader:
    def __init__(self, client: Any, names: Mapping[int, str]) -> None:
        self._client, self._given_names = Client(client), names
        if not self._client.isConnected():
            raise Error(f"the PyBullet client {client!r} is not connected")
        settings = self._client.getPhysicsEngineParameters()
        self.engine, self.timestep = "PyBullet", settings["fixedTimeStep"]
        self.gravity = [settings[f"gravityAcceleration{axis}"] for axis in "XYZ"]
        self._names, self._joint_names = Names(), Names()
        self._bodies: dict[int, Multibody] = {}

    def _identity(self, body: int) -> Any:
        """A removed body's id is used again at once, so this tells most newcomers from it."""
        client = self._client
        return client.getBodyInfo(body), client.getNumJoints(body), client.getDynamicsInfo(body, BASE)[:3:2]

    def _add_joint(self, capture: Capture, known: Multibody, info: Any, links: list[Link]) -> None:
        index, kind, low, high, axis, position, rotation, parent = (
            info[i] for i in (0, 2, 8, 9, 13, 14, 15, 16)
        )
        if kind not in JOINT_TYPES:
            return
        # The axis is in the frame of the child's centre of mass. The rotation takes the parent's there.
        child_center, parent_center = links[index + 1].center, links[parent + 1].center
        along = x_along(axis) if any(axis) else IDENTITY[1]
        in_child = pybullet.multiplyTransforms((0, 0, 0), child_center[1], (0, 0, 0), along)
        turn = pybullet.invertTransform((0, 0, 0), rotation)[1]
        in_parent_center = pybullet.multiplyTransforms(position, turn, (0, 0, 0), along)
        name = self._joint_names.claim(f"{known.stem}/{info[1].decode() or index}")
        is_scalar = JOINT_TYPES[kind] in ("hinge", "slider")
        joint = {
            "name": name,
            "type": JOINT_TYPES[kind],
            "a": known.names[parent + 1],
            "b": known.names[index + 1],
            "frame_a": pose(*pybullet.multiplyTransforms(*parent_center, *in_parent_center)),
            "frame_b": pose(*in_child),
            **({"limits": [low, high]} if is_scalar and low <= high else {}),
        }
        added = capture.add_joint(joint)
        known.joint_names.append(name)
        if is_scalar:
            known.scalar_joints[index] = added

    def _add(self, capture: Capture, body: int) -> Multibody:
        client = self._client
        base_name, model_name = (name.decode() for name in client.getBodyInfo(body))
        infos = [client.getJointInfo(body, joint) for joint in range(client.getNumJoints(body))]
        visuals = client.getVisualShapeData(body)
        links = [Link(client, body, link, visuals) for link in range(BASE, len(infos))]
        stem = self._names.claim(
            self._given_names.get(body) or model_name.removesuffix(".urdf") or f"body_{body}"
        )
        known = Multibody(self._identity(body), stem, pybullet.invertTransform(*links[0].center))
        link_names = [base_name, *(info[12].decode() for info in infos)]
        known.names = [self._names.claim(f"{stem}/{name}") for name in link_names] if infos else [stem]
        known.ids = [link.add(capture, name) for link, name in zip(links, known.names)]
        for info in infos:
            self._add_joint(capture, known, info, links)
        return known

    def _remove(self, capture: Capture, body: int) -> None:
        known = self._bodies.pop(body)
        for name, added in zip(known.names, known.ids):
            capture.remove_body(added)
            self._names.release(name)
        self._names.release(known.stem)
        for name in known.joint_names:
            self._joint_names.release(name)

    def _follow_bodies(self, capture: Capture) -> None:
        client = self._client
        present = [client.getBodyUniqueId(index) for index in range(client.getNumBodies())]
        identities = {body: self._identity(body) for body in present}
        for body in [body for body, known in self._bodies.items() if identities.get(body) != known.identity]:
            self._remove(capture, body)
        for body in present:
            if body not in self._bodies and client.getDynamicsInfo(body, BASE)[10] != SOFT_BODY:
                self._bodies[body] = self._add(capture, body)

    def _motions(self, body: int, known: Multibody) -> list[Any]:
        client = self._client
        base = pybullet.multiplyTransforms(*client.getBasePositionAndOrientation(body), *known.base_in_center)
        motions = [(*base, *client.getBaseVelocity(body))]
        if len(known.ids) > 1:
            links = range(len(known.ids) - 1)
            states = client.getLinkStates(body, links, computeLinkVelocity=1, computeForwardKinematics=1)
            motions += [state[4:8] for state in states]
        return motions

    def _read_joints(self, capture: Capture, body: int, known: Multibody) -> None:
        if known.scalar_joints:
            positions, velocities, _, efforts = zip(
                *self._client.getJointStates(body, list(known.scalar_joints))
            )
            capture.set_joints(list(known.scalar_joints.values()), positions, velocities, efforts)

    def _read_contacts(self, capture: Capture) -> None:
        """PyBullet's normal points from its B to its A, and its forces are on A."""
        rows = []
        for point in self._client.getContactPoints():
            a, b, link_a, link_b, _, on_b, normal, distance, force, pull_1, way_1, pull_2, way_2 = point[1:14]
            if a in self._bodies and b in self._bodies and (distance <= TOUCHING_GAP or force > 0):
                ids = self._bodies[b].ids[link_b + 1], self._bodies[a].ids[link_a + 1]
                friction = [(pull_1 * one + pull_2 * two) / capture.rate for one, two in zip(way_1, way_2)]
                rows.append((ids, on_b, normal, distance, force / capture.rate, friction))
        capture.add_contacts(*(zip(*rows) if rows else [[]] * 3))

    def read_tick(self, capture: Capture) -> None:
        self._follow_bodies(capture)
        ids, motions = [], []
        for body, known in self._bodies.items():
            ids += known.ids
            motions += self._motions(body, known)
            self._read_joints(capture, body, known)
        if ids:
            capture.set_bodies(ids, *zip(*motions))
        self._read_contacts(capture)
