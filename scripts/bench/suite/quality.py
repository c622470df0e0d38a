"""How well an engine kept a scene together. Every engine is judged alike, from its poses alone."""

from pathlib import Path

import numpy
from numpy.typing import NDArray

from suite import stock_bullet
from suite.measure import run
from suite.scenes import Scene

# Indexed by tick, then body, then x, y, z, qx, qy, qz, qw.
Poses = NDArray[numpy.float64]
POSE_COLUMNS = ["x", "y", "z", "qx", "qy", "qz", "qw"]


def orrery_poses(program: Path, scene_path: Path, ticks: int) -> Poses:
    recording, table = scene_path.with_suffix(".orrery"), scene_path.with_suffix(".npy")
    run(program, "run", scene_path, "--ticks", ticks, "--record", recording, "--checkpoints", 0)
    run(program, "export", recording, "-o", table)
    rows = numpy.load(table)
    recording.unlink()
    table.unlink()
    poses: Poses = numpy.stack([rows[column] for column in POSE_COLUMNS], axis=-1).astype(float)
    return poses.reshape(ticks + 1, -1, 7)


def stock_bullet_poses(scene: Scene, ticks: int, folder: Path) -> Poses:
    stock_bullet.write_trace(scene, ticks, folder / "trace")
    return numpy.fromfile(folder / "trace", numpy.float32).astype(float).reshape(ticks + 1, -1, 7)


def rotate(quaternions: Poses, vectors: Poses) -> Poses:
    axes, w = quaternions[..., :3], quaternions[..., 3:]
    return vectors + 2 * numpy.cross(axes, numpy.cross(axes, vectors) + w * vectors)


def joint_gaps(scene: Scene, poses: Poses) -> Poses:
    """For each tick and joint, the distance between its anchor as each of its two bodies carries it."""
    numbers = {body.get("name"): number for number, body in enumerate(scene["bodies"])}
    anchors = numpy.array([joint["anchor"] for joint in scene["joints"]])

    def carried_by(side: str) -> Poses:
        own = poses[:, [numbers[joint[side]] for joint in scene["joints"]]]
        local = rotate(own[0, :, 3:] * [-1, -1, -1, 1], anchors - own[0, :, :3])
        return own[..., :3] + rotate(own[..., 3:], local)

    return numpy.asarray(numpy.linalg.norm(carried_by("a") - carried_by("b"), axis=-1))


def last_overlap(scene: Scene, poses: Poses) -> float:
    """The deepest at the last tick, as Bullet's collision detection finds it on shapes with no margin."""
    bodies = [
        {**body, "position": pose[:3], "rotation": pose[3:]} if body.get("mass") else body
        for body, pose in zip(scene["bodies"], poses[-1].tolist())
    ]
    return stock_bullet.deepest_overlap({**scene, "bodies": bodies})


def describe(scene: Scene, poses: Poses) -> str:
    text = f"{last_overlap(scene, poses) * 1000:>10.3f} mm deepest overlap at the end"
    if scene["joints"]:
        gaps = joint_gaps(scene, poses) * 1000
        text += f" {gaps.max():>10.3f} mm worst joint gap {gaps.mean():>8.3f} mm on average"
    return text
