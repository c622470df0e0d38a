"""Describes a MuJoCo model to a capture, and reads each of its ticks. It changes neither model nor data."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from ._capture_parts import TOUCHING_GAP, Json, Names, add_body, floats, pose, x_along
from .errors import Error

if TYPE_CHECKING:
    from .capture import Capture

Geom = mujoco.mjtGeom
JOINT_TYPES = {
    int(mujoco.mjtJoint.mjJNT_HINGE): "hinge",
    int(mujoco.mjtJoint.mjJNT_SLIDE): "slider",
    int(mujoco.mjtJoint.mjJNT_BALL): "ball",
}
# MuJoCo's viewer shows the groups below this one. Models keep their collision geoms above it.
FIRST_HIDDEN_GROUP = 3
DEFAULT_RGBA = [0.5, 0.5, 0.5, 1]
ELLIPSOID_POINTS = 128


def _w_last(quaternion: ArrayLike) -> Any:
    return np.asarray(quaternion)[..., [1, 2, 3, 0]]


def _sphere_points(count: int) -> Any:
    """A Fibonacci lattice."""
    heights = np.linspace(-1, 1, count)
    angles = np.arange(count) * np.pi * (3 - 5**0.5)
    radii = np.sqrt(1 - heights**2)
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles), heights])


class Geoms:
    """A model's geoms as shapes and visuals."""

    def __init__(self, capture: Capture, model: Any) -> None:
        self._capture, self._model = capture, model
        self._meshes: dict[int, str] = {}
        self._images: dict[int, str] = {}

    def parts(self, geoms: list[int]) -> list[Json]:
        model = self._model
        paired = {*model.pair_geom1, *model.pair_geom2}
        colliding = [g for g in geoms if model.geom_contype[g] or model.geom_conaffinity[g] or g in paired]
        return [{"shape": self._shape(geom), **self._pose(geom)} for geom in colliding]

    def visuals(self, geoms: list[int]) -> list[Json]:
        shown = [g for g in geoms if self._model.geom_group[g] < FIRST_HIDDEN_GROUP and self._rgba(g)[3] > 0]
        return [{**self._drawn(geom), **self._pose(geom), **self._paint(geom)} for geom in shown]

    def _pose(self, geom: int) -> Json:
        if self._model.geom_bodyid[geom] == 0:
            return pose([0, 0, 0], [0, 0, 0, 1])  # each of the world's geoms is a body, in the geom's place
        return pose(self._model.geom_pos[geom], _w_last(self._model.geom_quat[geom]))

    def _has_mesh(self, geom: int) -> bool:
        return int(self._model.geom_type[geom]) in (int(Geom.mjGEOM_MESH), int(Geom.mjGEOM_SDF))

    def _shape(self, geom: int) -> Json:
        kind, size = Geom(self._model.geom_type[geom]), floats(self._model.geom_size[geom])
        if self._has_mesh(geom):
            return {"type": "hull", "file": self._mesh(self._model.geom_dataid[geom])}
        if kind == Geom.mjGEOM_HFIELD:
            return self._heightfield(self._model.geom_dataid[geom])
        if kind == Geom.mjGEOM_ELLIPSOID:
            return {"type": "hull", "points": (_sphere_points(ELLIPSOID_POINTS) * size).tolist()}
        if kind == Geom.mjGEOM_BOX:
            return {"type": "box", "size": [2 * half for half in size]}
        if kind in (Geom.mjGEOM_CAPSULE, Geom.mjGEOM_CYLINDER):
            name = "capsule" if kind == Geom.mjGEOM_CAPSULE else "cylinder"
            return {"type": name, "radius": size[0], "height": 2 * size[1]}
        return {"type": "plane"} if kind == Geom.mjGEOM_PLANE else {"type": "sphere", "radius": size[0]}

    def _drawn(self, geom: int) -> Json:
        if self._has_mesh(geom):
            return {"file": self._mesh(self._model.geom_dataid[geom])}
        if self._model.geom_type[geom] == Geom.mjGEOM_ELLIPSOID:
            return {"shape": {"type": "sphere", "radius": 1}, "scale": floats(self._model.geom_size[geom])}
        return {"shape": self._shape(geom)}

    def _heightfield(self, field: int) -> Json:
        model = self._model
        rows, columns, start = model.hfield_nrow[field], model.hfield_ncol[field], model.hfield_adr[field]
        half_x, half_y, height, _ = floats(model.hfield_size[field])
        heights = model.hfield_data[start:][: rows * columns].reshape(rows, columns) * height
        return {"type": "heightfield", "size": [2 * half_x, 2 * half_y], "heights": heights.tolist()}

    def _mesh(self, mesh: int) -> str:
        """MuJoCo indexes positions, normals and texture coordinates apart, so each corner is a vertex."""
        if mesh not in self._meshes:
            model = self._model
            faces = slice(model.mesh_faceadr[mesh], model.mesh_faceadr[mesh] + model.mesh_facenum[mesh])
            first_uv = model.mesh_texcoordadr[mesh]
            self._meshes[mesh] = self._capture.add_mesh(
                model.mesh(mesh).name or f"mesh_{mesh}",
                model.mesh_vert[model.mesh_vertadr[mesh] + model.mesh_face[faces].ravel()],
                normals=model.mesh_normal[model.mesh_normaladr[mesh] + model.mesh_facenormal[faces].ravel()],
                uvs=model.mesh_texcoord[first_uv + model.mesh_facetexcoord[faces].ravel()]
                if first_uv >= 0
                else None,
            )
        return self._meshes[mesh]

    def _rgba(self, geom: int) -> Any:
        own, material = self._model.geom_rgba[geom], self._model.geom_matid[geom]
        return self._model.mat_rgba[material] if material >= 0 and list(own) == DEFAULT_RGBA else own

    def _pixels(self, texture: int) -> Any:
        model = self._model
        shape = (model.tex_height[texture], model.tex_width[texture], model.tex_nchannel[texture])
        start = model.tex_adr[texture]
        pixels = model.tex_data[start:][: np.prod(shape)].reshape(shape)
        return pixels if shape[2] >= 3 else pixels[..., [0, 0, 0]]

    def _repeat(self, geom: int, material: int) -> list[float]:
        """A plane's texture repeats by the metre."""
        model = self._model
        repeat, size = model.mat_texrepeat[material], model.geom_size[geom][:2]
        if model.geom_type[geom] != Geom.mjGEOM_PLANE:
            return floats(repeat)
        return floats(repeat / 2 if model.mat_texuniform[material] or not size.all() else repeat / (2 * size))

    def _paint(self, geom: int) -> Json:
        model = self._model
        rgba, material = np.clip(self._rgba(geom), 0, 1), model.geom_matid[geom]
        texture = model.mat_texid[material][mujoco.mjtTextureRole.mjTEXROLE_RGB] if material >= 0 else -1
        if texture < 0:
            return {"color": floats(rgba)}
        lacks_uvs = self._has_mesh(geom) and model.mesh_texcoordadr[model.geom_dataid[geom]] < 0
        if lacks_uvs or model.tex_type[texture] != mujoco.mjtTexture.mjTEXTURE_2D:
            mean = self._pixels(texture)[..., :3].mean(axis=(0, 1)) / 255
            return {"color": floats(rgba * [*mean, 1])}
        if texture not in self._images:
            name = model.texture(texture).name or f"texture_{texture}"
            self._images[texture] = self._capture.add_image(name, self._pixels(texture))
        paint = {
            "color": floats(rgba),
            "texture": self._images[texture],
            "repeat": self._repeat(geom, material),
        }
        return {"material": paint}


class MujocoReader:
    def __init__(self, model: Any, data: Any) -> None:
        if not isinstance(model, mujoco.MjModel) or not isinstance(data, mujoco.MjData):
            raise Error("expected a mujoco.MjModel and its mujoco.MjData")
        self.engine = f"MuJoCo {mujoco.mj_versionString()}"
        self.timestep, self.gravity = model.opt.timestep, model.opt.gravity
        self._model, self._data, self._posed = model, data, mujoco.MjData(model)
        self._controls = [f"ctrl/{model.actuator(i).name or i}" for i in range(model.nu)]
        self._names = Names()

    def _describe(self, capture: Capture) -> None:
        model = self._model
        shapes = Geoms(capture, model)
        self._body_names = {
            body: self._names.claim(model.body(body).name or f"body_{body}") for body in range(1, model.nbody)
        }
        self._id_of_geom = np.zeros(model.ngeom, dtype=np.uint32)
        for geom in self._geoms_of(0):
            self._add_world_geom(capture, shapes, geom)
        self._bodies = np.array(
            [self._add_body(capture, shapes, body) for body in self._body_names], dtype=np.uint32
        )
        self._add_joints(capture)

    def _geoms_of(self, body: int) -> list[int]:
        first = self._model.body_geomadr[body]
        return list(range(first, first + self._model.body_geomnum[body]))

    def _keys(self, shapes: Geoms, name: str, geoms: list[int]) -> Json:
        friction = {"friction": float(self._model.geom_friction[geoms[0]][0])} if geoms else {}
        return {"name": name, "visual": shapes.visuals(geoms), **friction}

    def _add_world_geom(self, capture: Capture, shapes: Geoms, geom: int) -> None:
        model = self._model
        keys = self._keys(shapes, self._names.claim(model.geom(geom).name or f"geom_{geom}"), [geom])
        keys.update(pose(model.geom_pos[geom], _w_last(model.geom_quat[geom])))
        self._id_of_geom[geom] = add_body(capture, keys, shapes.parts([geom]), None)

    def _add_body(self, capture: Capture, shapes: Geoms, body: int) -> int:
        model, geoms = self._model, self._geoms_of(body)
        is_jointed = model.body_dofnum[model.body_weldid[body]] > 0
        moves = is_jointed or model.body_mocapid[model.body_rootid[body]] >= 0
        keys = {
            **self._keys(shapes, self._body_names[body], geoms),
            "motion": "kinematic" if moves else "static",
        }
        mass = {
            "mass": float(model.body_mass[body]),
            "center_of_mass": floats(model.body_ipos[body]),
            "inertia": floats(model.body_inertia[body]),
            "inertia_rotation": floats(_w_last(model.body_iquat[body])),
        }
        has_mass = is_jointed and model.body_mass[body] > 0
        added = add_body(capture, keys, shapes.parts(geoms), mass if has_mass else None)
        self._id_of_geom[geoms] = added
        return added

    def _joint(self, joint: int, name: str) -> Json:
        model = self._model
        body, kind = model.jnt_bodyid[joint], JOINT_TYPES[model.jnt_type[joint]]
        in_child = np.roll(x_along(model.jnt_axis[joint]), 1)
        position, rotation = np.zeros(3), np.zeros(4)
        mujoco.mju_mulPose(
            position, rotation, model.body_pos[body], model.body_quat[body], model.jnt_pos[joint], in_child
        )
        return {
            "name": name,
            "type": kind,
            "a": self._body_names.get(model.body_parentid[body]),
            "b": self._body_names[body],
            "frame_a": pose(position, _w_last(rotation)),
            "frame_b": pose(model.jnt_pos[joint], _w_last(in_child)),
            **({"limits": floats(model.jnt_range[joint])} if model.jnt_limited[joint] else {}),
        }

    def _add_joints(self, capture: Capture) -> None:
        model, names = self._model, Names()
        ids = {
            joint: capture.add_joint(
                self._joint(joint, names.claim(model.joint(joint).name or f"joint_{joint}"))
            )
            for joint in range(model.njnt)
            if model.jnt_type[joint] in JOINT_TYPES
        }
        self._scalar_joints = [joint for joint in ids if JOINT_TYPES[model.jnt_type[joint]] != "ball"]
        self._joints = np.array([ids[joint] for joint in self._scalar_joints], dtype=np.uint32)

    def _read_bodies(self, capture: Capture) -> None:
        """After mj_step, `xpos` is still that of the state before, so the poses are worked out in a copy."""
        model, posed = self._model, self._posed
        for name in "qpos", "qvel", "mocap_pos", "mocap_quat":
            getattr(posed, name)[:] = getattr(self._data, name)
        mujoco.mj_kinematics(model, posed)
        mujoco.mj_comPos(model, posed)
        mujoco.mj_comVel(model, posed)
        # `cvel` is the velocity at the centre of mass of the whole tree.
        spins = posed.cvel[1:, :3]
        arms = posed.xipos[1:] - posed.subtree_com[model.body_rootid[1:]]
        velocities = posed.cvel[1:, 3:] + np.cross(spins, arms)
        capture.set_bodies(self._bodies, posed.xpos[1:], _w_last(posed.xquat[1:]), velocities, spins)

    def _read_contacts(self, capture: Capture) -> None:
        data, contacts = self._data, self._data.contact
        forces = np.zeros((data.ncon, 6))
        for i in range(data.ncon):
            mujoco.mj_contactForce(self._model, data, i, forces[i])
        impulses = forces[:, :3] / capture.rate
        geoms = contacts.geom.reshape(-1, 2)
        bodies, frames = self._id_of_geom[geoms], contacts.frame.reshape(-1, 3, 3)
        touches = (contacts.dist <= TOUCHING_GAP) | (impulses[:, 0] > 0)
        kept = touches & (geoms >= 0).all(axis=1) & (bodies[:, 0] != bodies[:, 1])
        frictions = np.einsum("ni,nij->nj", impulses[:, 1:], frames[:, 1:])
        columns = bodies, contacts.pos.reshape(-1, 3), frames[:, 0], contacts.dist, impulses[:, 0], frictions
        capture.add_contacts(*(column[kept] for column in columns))

    def read_tick(self, capture: Capture) -> None:
        model, data = self._model, self._data
        if capture.tick < 0:
            self._describe(capture)
        self._read_bodies(capture)
        places, freedoms = model.jnt_qposadr[self._scalar_joints], model.jnt_dofadr[self._scalar_joints]
        capture.set_joints(self._joints, data.qpos[places], data.qvel[freedoms], data.qfrc_actuator[freedoms])
        for name, value in zip(self._controls, data.ctrl):
            capture.set_variable(name, value)
        self._read_contacts(capture)
