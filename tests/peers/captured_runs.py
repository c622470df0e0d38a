"""In the peers' Python: captures a run of MuJoCo or PyBullet, and prints what that engine says of it.

    captured_runs.py mujoco MODEL FILE TICKS PLANTED_TICK
    captured_runs.py pybullet arm|shapes FILE TICKS PLANTED_TICK

With FILE as "-", nothing is captured.
"""

import json
import math
import sys
from contextlib import nullcontext

import numpy as np
import orrery


def rays_at(points):
    """From above each point, and a little to one side, so that they miss seams."""
    return [(np.add(point, [0.003, 0.004, 3]), np.add(point, [0.003, 0.004, -3])) for point in points]


def run_mujoco(file, path, ticks, planted):
    import mujoco

    model = mujoco.MjModel.from_xml_path(file)
    data = mujoco.MjData(model)
    with orrery.Capture.from_mujoco(path, model, data) if path != "-" else nullcontext() as capture:
        for tick in range(ticks):
            data.ctrl = 0.2 * np.sin(tick / 40 + np.arange(model.nu))
            data.ctrl[:1] += 0.1 * (tick == planted)
            mujoco.mj_step(model, data)
            if capture:
                capture.add_tick()
    load = sum(
        force[0]
        for i in range(data.ncon)
        for force in [np.zeros(6)]
        if not mujoco.mj_contactForce(model, data, i, force)
    )
    mujoco.mj_forward(model, data)
    bodies = {}
    for body in range(1, model.nbody):
        motion = np.zeros(6)
        mujoco.mj_objectVelocity(model, data, mujoco.mjtObj.mjOBJ_BODY, body, motion, 0)
        state = data.xpos[body], np.roll(data.xquat[body], -1), motion[3:], motion[:3]
        bodies[model.body(body).name or f"body_{body}"] = np.concatenate(state)
    scalar = [j for j in range(model.njnt) if model.jnt_type[j] >= int(mujoco.mjtJoint.mjJNT_SLIDE)]
    joints = {model.joint(j).name or f"joint_{j}": data.qpos[model.jnt_qposadr[j]] for j in scalar}
    hits = []
    for start, end in rays_at(data.geom_xpos):
        geom = np.zeros(1, dtype=np.int32)
        depth = mujoco.mj_ray(model, data, start, np.array([0.0, 0, -1]), None, 1, -1, geom)
        if (
            0 <= depth < 6
            and model.geom_contype[geom[0]]
            and model.geom_type[geom[0]] != mujoco.mjtGeom.mjGEOM_MESH
        ):
            hits.append((start, end, start[2] - depth))
    return {"bodies": bodies, "joints": joints, "hits": hits, "load": load}


def add_shapes(client, pybullet):
    def add(index, kind, mass=1, **keys):
        shape = client.createCollisionShape(kind, **keys)
        offset = {
            "baseInertialFramePosition": [0.02, 0, 0.05],
            "baseInertialFrameOrientation": [0, 0.6, 0, 0.8],
        }
        client.createMultiBody(mass, shape, basePosition=[2 + 2 * index, 0, 0.6], **(offset if mass else {}))

    corners = [[0.3, -0.2, -0.2], [-0.3, -0.2, -0.2], [0, 0.4, -0.2], [0, 0, 0.3]]
    add(0, pybullet.GEOM_BOX, halfExtents=[0.1, 0.2, 0.3])
    add(1, pybullet.GEOM_CAPSULE, radius=0.1, height=0.5, collisionFrameOrientation=[0.6, 0, 0, 0.8])
    add(2, pybullet.GEOM_CYLINDER, radius=0.2, height=0.3, collisionFramePosition=[0, 0.05, 0.1])
    add(3, pybullet.GEOM_MESH, vertices=corners)
    add(4, pybullet.GEOM_MESH, fileName="duck.obj", meshScale=[0.3] * 3)
    heights = [0.1 * math.sin(i % 9) + 0.02 * (i // 9) for i in range(81)]
    add(
        5,
        pybullet.GEOM_HEIGHTFIELD,
        0,
        heightfieldData=heights,
        numHeightfieldRows=9,
        numHeightfieldColumns=9,
        meshScale=[0.2, 0.2, 1],
    )
    client.loadURDF("r2d2.urdf", [0, 3, 0.5])
    client.loadURDF("duck_vhacd.urdf", [0, -3, 0.2], globalScaling=5)
    client.loadURDF("humanoid/humanoid.urdf", [-3, 0, 1], globalScaling=0.25)


def run_pybullet(kind, path, ticks, planted):
    import pybullet
    import pybullet_data
    from pybullet_utils.bullet_client import BulletClient

    pybullet.connect(pybullet.DIRECT)  # so that ours is not the default one
    client = BulletClient(pybullet.DIRECT)
    client.setAdditionalSearchPath(pybullet_data.getDataPath())
    client.setGravity(0, 0, -9.81)
    client.loadURDF("plane.urdf")
    arm = client.loadURDF("kuka_iiwa/model.urdf", useFixedBase=True)
    cube = client.loadURDF("cube_small.urdf", [0.5, 0.3, 0.1])
    if kind == "shapes":
        add_shapes(client, pybullet)
    given = client if kind == "shapes" else client._client
    with orrery.Capture.from_pybullet(
        path, given, names={arm: "arm"}
    ) if path != "-" else nullcontext() as capture:
        for tick in range(ticks):
            targets = 0.8 * np.sin(tick / 100 + np.arange(7)) + 0.01 * (tick == planted)
            client.setJointMotorControlArray(arm, range(7), pybullet.POSITION_CONTROL, targets)
            if tick == 10:
                client.removeBody(cube)
                client.loadURDF("sphere_small.urdf", [0.5, -0.3, 0.1])
            client.stepSimulation()
            if capture:
                capture.add_tick()
    load = sum(point[9] for point in client.getContactPoints())
    bodies, joints, centers = {}, {}, []
    for link in range(7):
        info, state = client.getJointInfo(arm, link), client.getLinkState(arm, link, 1, 1)
        bodies[f"arm/{info[12].decode()}"] = np.concatenate(state[4:8])
        joints[f"arm/{info[1].decode()}"] = client.getJointState(arm, link)[0]
        centers.append(state[0])
    centers += [
        client.getBasePositionAndOrientation(client.getBodyUniqueId(i))[0]
        for i in range(2, client.getNumBodies())
    ]
    client.performCollisionDetection()
    hits = [(start, end, client.rayTest(start, end)[0][3][2]) for start, end in rays_at(centers)]
    return {"bodies": bodies, "joints": joints, "hits": hits, "load": load}


engine, subject, path, ticks, planted = sys.argv[1:]
facts = {"mujoco": run_mujoco, "pybullet": run_pybullet}[engine](subject, path, int(ticks), int(planted))
print("\nFACTS", json.dumps(facts, default=np.ndarray.tolist), "END", flush=True)
