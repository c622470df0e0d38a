"""Prints what MuJoCo makes of the model FILE, as JSON. It runs in the Python that has MuJoCo.

It writes probe.xml beside the file: the same model without contacts, and with the keyframes `probe`, a random
state, and `start`, from which it is driven for half a second.
"""

import copy
import json
import sys
from pathlib import Path

import mujoco
import numpy as np

HINGE, SLIDE = int(mujoco.mjtJoint.mjJNT_HINGE), int(mujoco.mjtJoint.mjJNT_SLIDE)
FORCE, TORQUE = int(mujoco.mjtSensor.mjSENS_FORCE), int(mujoco.mjtSensor.mjSENS_TORQUE)
SECONDS = 0.5


def random_positions(model, random):
    positions = model.qpos0.copy()
    mujoco.mj_integratePos(model, positions, random.uniform(-0.5, 0.5, model.nv), 1)
    return positions


def write_probe(path, random):
    model = mujoco.MjModel.from_xml_path(str(path))
    start = model.key_qpos[0] if model.nkey else model.qpos0
    keys = {
        "probe": {"qpos": random_positions(model, random), "qvel": random.uniform(-1, 1, model.nv)},
        "start": {"qpos": start, "ctrl": model.key_ctrl[0] if model.nkey else np.zeros(model.nu)},
    }
    text = f'<mujoco><include file="{path.name}"/><option><flag contact="disable"/></option><keyframe>'
    for name, lists in keys.items():
        given = [f'{key}="{" ".join(map(str, values))}"' for key, values in lists.items() if len(values)]
        text += f'<key name="{name}" {" ".join(given)}/>'
    probe = path.with_name("probe.xml")
    probe.write_text(text + "</keyframe></mujoco>")
    return mujoco.MjModel.from_xml_path(str(probe))


def body_name(model, index):
    return model.body(index).name or f"body_{index}"


def joint_name(model, index):
    return model.joint(index).name or f"joint_{index}"


def describe_body(model, data, index):
    axes = data.ximat[index].reshape(3, 3)
    jacobian = np.zeros((6, model.nv))
    mujoco.mj_jacBody(model, data, jacobian[:3], jacobian[3:], index)
    return {
        "moves": bool(model.body_weldid[index]) and model.body_mocapid[model.body_rootid[index]] < 0,
        "mass": model.body_mass[index],
        "center": data.xipos[index],
        "inertia": axes @ np.diag(model.body_inertia[index]) @ axes.T,
        "position": data.xpos[index],
        "rotation": data.xmat[index].reshape(3, 3),
        "jacobian": jacobian,
    }


def coordinate_names(model):
    """For each velocity, what Orrery calls it in a joint, and in a floating base."""
    for joint in range(model.njnt):
        count = [6, 3, 1, 1][model.jnt_type[joint]]
        suffixes = [".vx", ".vy", ".vz", ".wx", ".wy", ".wz"][-count:] if count > 1 else [""]
        for suffix in suffixes:
            yield joint_name(model, joint) + suffix, body_name(model, model.jnt_bodyid[joint]) + suffix


def plain_joints(model):
    return [index for index in range(model.njnt) if model.jnt_type[index] in (HINGE, SLIDE)]


def describe_joint(model, index):
    dof = model.jnt_dofadr[index]
    return {
        "limits": model.jnt_range[index] if model.jnt_limited[index] else None,
        "stiffness": model.jnt_stiffness[index],
        "damping": model.dof_damping[dof],
        "friction": model.dof_frictionloss[dof],
        "armature": model.dof_armature[dof],
    }


def describe_geom(model, index):
    keys = {key: getattr(model, f"geom_{key}")[index] for key in ("solref", "solimp", "friction", "margin")}
    keys |= {key: getattr(model, f"geom_{key}")[index] for key in ("condim", "contype", "conaffinity")}
    return {"body": body_name(model, model.geom_bodyid[index]), **keys}


def read_sensors(model, before, after):
    """Forces and accelerations are those of the last step, with the acceleration that it really had."""
    mujoco.mj_forward(model, after)
    mujoco.mj_forward(model, before)
    before.qacc = (after.qvel - before.qvel) / model.opt.timestep
    mujoco.mj_rnePostConstraint(model, before)
    mujoco.mj_sensorAcc(model, before)
    # MuJoCo counts these as passing through the joints.
    has_other_forces = model.ngravcomp or model.ntendon or model.opt.density
    for index in range(model.nsensor):
        is_of_step = model.sensor_needstage[index] == mujoco.mjtStage.mjSTAGE_ACC
        is_load = model.sensor_type[index] in (FORCE, TORQUE)
        value = (before if is_of_step else after).sensor(index).data
        is_of_actuators = is_of_step and model.sensor_objtype[index] != mujoco.mjtObj.mjOBJ_SITE
        change = np.abs(after.sensor(index).data - value).max() if is_of_actuators else 0
        yield None if is_load and has_other_forces else {"value": value, "change_in_a_step": change}


def drive(model, data, random):
    """Each control swings about its start, by a tenth of its range or at most 0.3."""
    mujoco.mj_resetDataKeyframe(model, data, model.key("start").id)
    spans = np.where(model.actuator_ctrllimited, np.ptp(model.actuator_ctrlrange, axis=1), 1)
    middle, reach, rates = data.ctrl.copy(), np.minimum(0.1 * spans, 0.3), random.uniform(-12, 12, model.nu)
    controls = []
    for _ in range(round(SECONDS / model.opt.timestep)):
        data.ctrl = middle + reach * np.sin(rates * data.time)
        controls.append(data.ctrl.copy())
        before = copy.copy(data)
        mujoco.mj_step(model, data)
    sensors = list(read_sensors(model, before, data))
    return {
        "controls": controls,
        "joints": {joint_name(model, i): data.qpos[model.jnt_qposadr[i]] for i in plain_joints(model)},
        "positions": {body_name(model, i): data.xpos[i] for i in range(1, model.nbody)},
        "sensors": sensors,
    }


def describe(path):
    random = np.random.default_rng(1)
    original = mujoco.MjModel.from_xml_path(str(path))
    model = write_probe(path, random)
    data = mujoco.MjData(model)
    mujoco.mj_resetDataKeyframe(model, data, model.key("probe").id)
    mujoco.mj_forward(model, data)
    mass_matrix = np.zeros((model.nv, model.nv))
    for row, unit in zip(mass_matrix, np.eye(model.nv), strict=True):
        mujoco.mj_mulM(model, data, row, unit)
    return {
        "timestep": model.opt.timestep,
        "bodies": {body_name(model, i): describe_body(model, data, i) for i in range(1, model.nbody)},
        "joints": {joint_name(model, i): describe_joint(model, i) for i in plain_joints(model)},
        "geoms": [describe_geom(original, i) for i in range(model.ngeom) if model.geom_bodyid[i]],
        "coordinates": list(coordinate_names(model)),
        "mass_matrix": mass_matrix,
        "driven": drive(model, mujoco.MjData(model), random),
    }


if __name__ == "__main__":
    print(json.dumps(describe(Path(sys.argv[1])), default=lambda value: value.tolist()))
