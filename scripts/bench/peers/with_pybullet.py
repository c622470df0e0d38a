"""Runs a benchmark's scene in PyBullet, and prints the seconds for each piece of work.

    with_pybullet.py step SCENE TICKS
    with_pybullet.py draw SCENE FRAMES SHADOWS
    with_pybullet.py arm URDF TICKS [PORT OF ITS TCP SERVER, on loopback]
"""

import importlib
import json
import sys
from pathlib import Path
from typing import Any

from stopwatch import Stopwatch

bullet = importlib.import_module("pybullet")
stopwatch = Stopwatch()


def geometry(shape: dict[str, Any]) -> dict[str, Any]:
    if shape["type"] == "sphere":
        return {"shapeType": bullet.GEOM_SPHERE, "radius": shape["radius"]}
    return {"shapeType": bullet.GEOM_BOX, "halfExtents": [side / 2 for side in shape["size"]]}


def step(scene: dict[str, Any], ticks: int) -> None:
    """With maximal coordinates, which is PyBullet's quick way for bodies without joints."""
    bullet.setPhysicsEngineParameter(fixedTimeStep=1 / 60, numSolverIterations=10, solverResidualThreshold=0)
    plane = bullet.createCollisionShape(bullet.GEOM_PLANE)
    box = bullet.createCollisionShape(**geometry(scene["bodies"][1]["shape"]))
    for body in scene["bodies"]:
        handle = bullet.createMultiBody(
            body.get("mass", 0),
            box if "mass" in body else plane,
            -1,
            body.get("position", [0, 0, 0]),
            body.get("rotation", [0, 0, 0, 1]),
            useMaximalCoordinates=True,
        )
        bullet.changeDynamics(handle, -1, lateralFriction=0.5, linearDamping=0, angularDamping=0)
    with stopwatch.lap(ticks):
        for _ in range(ticks):
            bullet.stepSimulation()


def add_visual(position: list[float], color: list[float], **shape: Any) -> Any:
    visual = bullet.createVisualShape(rgbaColor=[*color, 1], **shape)
    return bullet.createMultiBody(0, -1, visual, position, useMaximalCoordinates=True)


def draw(scene: dict[str, Any], frames: int, shadows: int) -> None:
    """With the software renderer, the only one that PyBullet has without a display or a GPU."""
    add_visual([0, 0, -0.1], [0.6] * 3, shapeType=bullet.GEOM_BOX, halfExtents=[200, 200, 0.1])
    bodies = scene["bodies"][1:]
    handles = [add_visual(body["position"], body["color"], **geometry(body["shape"])) for body in bodies]
    view = scene["views"][0]
    pose = bullet.computeViewMatrix(view["eye"], view["target"], [0, 0, 1])
    lens = bullet.computeProjectionMatrixFOV(view["fov_deg"], view["width"] / view["height"], 0.1, 1000)
    for frame in range(frames):
        for handle, body in zip(handles, bodies):
            position = [at + speed * frame / 60 for at, speed in zip(body["position"], body["velocity"])]
            bullet.resetBasePositionAndOrientation(handle, position, [0, 0, 0, 1])
        with stopwatch.lap():
            bullet.getCameraImage(
                view["width"],
                view["height"],
                pose,
                lens,
                shadow=shadows,
                flags=bullet.ER_NO_SEGMENTATION_MASK,
                renderer=bullet.ER_TINY_RENDERER,
            )


def arm(urdf: str, ticks: int) -> None:
    bullet.setTimeStep(1 / 240)
    robot = bullet.loadURDF(urdf, useFixedBase=True)
    joints = list(range(bullet.getNumJoints(robot)))
    bullet.setJointMotorControlArray(robot, joints, bullet.POSITION_CONTROL, [0.5] * len(joints))
    with stopwatch.lap(ticks):
        for _ in range(ticks):
            bullet.stepSimulation()
            bullet.getJointStates(robot, joints)


def main() -> None:
    work, path, count = sys.argv[1], sys.argv[2], int(sys.argv[3])
    if work == "arm" and len(sys.argv) > 4:
        bullet.connect(bullet.TCP, "127.0.0.1", int(sys.argv[4]))
        bullet.resetSimulation()
    else:
        bullet.connect(bullet.DIRECT)
    bullet.setGravity(0, 0, -9.81)
    if work == "arm":
        arm(path, count)
    elif work == "step":
        step(json.loads(Path(path).read_text()), count)
    else:
        draw(json.loads(Path(path).read_text()), count, int(sys.argv[4]))
    stopwatch.print_medians()


main()
