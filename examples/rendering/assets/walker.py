#!/usr/bin/python3
"""Writes walker.glb: a skinned figure with clips. It faces +X, with Y up and its origin at the hips."""

import json
import math
import struct
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, Optional

import numpy as np

Angles = dict[str, float]  # degrees forward, by bone
SIDES = {"left": -1, "right": 1}
CORNERS = 8  # of a ring

# Each has a parent, and a place in the figure's frame.
BONES: dict[str, tuple[Optional[str], list[float]]] = {
    "hips": (None, [0, 0, 0]),
    "chest": ("hips", [0, 0.12, 0]),
    "head": ("chest", [0, 0.55, 0]),
}
for side, sign in SIDES.items():
    BONES[f"{side}_arm"] = ("chest", [0, 0.47, 0.25 * sign])
    BONES[f"{side}_forearm"] = (f"{side}_arm", [0, 0.19, 0.25 * sign])
    BONES[f"{side}_thigh"] = ("hips", [0, -0.06, 0.1 * sign])
    BONES[f"{side}_shin"] = (f"{side}_thigh", [0, -0.48, 0.1 * sign])
NUMBERS = {name: number for number, name in enumerate(BONES)}

MATERIALS = [
    {"pbrMetallicRoughness": {"baseColorFactor": color, "metallicFactor": metal, "roughnessFactor": 0.4}}
    for color, metal in [([0.85, 0.22, 0.04, 1], 0), ([0.75, 0.77, 0.8, 1], 0.7), ([0, 0.3, 0.6, 1], 1)]
]
SUIT, STEEL, VISOR = range(3)


class Tube(NamedTuple):
    material: int
    x: float
    z: float
    rings: list[tuple[float, float, float, list[str]]]  # height, half depth, half width, and one or two bones


def tubes() -> list[Tube]:
    waist = [(-0.1, 0.09, 0.15, ["hips"]), (0, 0.11, 0.18, ["hips"]), (0.12, 0.1, 0.15, ["hips", "chest"])]
    head = [(0.54, 0.06), (0.61, 0.13), (0.77, 0.13), (0.84, 0.07)]
    result = [
        Tube(SUIT, 0, 0, [*waist, (0.4, 0.13, 0.21, ["chest"]), (0.53, 0.08, 0.16, ["chest"])]),
        Tube(STEEL, 0, 0, [(y, radius, radius, ["head"]) for y, radius in head]),
        Tube(VISOR, 0.065, 0, [(y, 0.08, 0.1, ["head"]) for y in (0.66, 0.73)]),
    ]
    for side, sign in SIDES.items():
        for upper, lower, z, heights, radius in [
            ("arm", "forearm", 0.25, [-0.12, 0.13, 0.19, 0.25, 0.5], 0.05),
            ("thigh", "shin", 0.1, [-0.85, -0.55, -0.48, -0.41, -0.05], 0.07),
        ]:
            pair = [f"{side}_{lower}", f"{side}_{upper}"]
            profile = zip(
                heights, radius * np.array([0.7, 1, 1, 1.1, 1.2]), [pair[:1]] * 2 + [pair] + [pair[1:]] * 2
            )
            result.append(Tube(STEEL, 0, z * sign, [(y, half, half, bones) for y, half, bones in profile]))
        shin = [f"{side}_shin"]
        result.append(Tube(SUIT, 0.04, 0.1 * sign, [(-0.9, 0.13, 0.065, shin), (-0.82, 0.11, 0.06, shin)]))
    return result


def stride(swing: float, knee: float, elbow: float, lean: float) -> Callable[[float], Angles]:
    def pose(phase: float) -> Angles:
        angles = {"chest": -lean}
        for side, sign in SIDES.items():
            forward, lift = sign * math.sin(math.tau * phase), sign * math.cos(math.tau * phase + 0.3)
            angles |= {f"{side}_thigh": swing * forward + knee / 6, f"{side}_shin": -knee * max(lift, 0) - 5}
            angles |= {f"{side}_arm": -swing * forward, f"{side}_forearm": elbow}
        return angles

    return pose


def both(**angles: float) -> Angles:
    return {f"{side}_{bone}": angle for side in SIDES for bone, angle in angles.items()}


# Seconds, and the pose at each share of them.
CLIPS: dict[str, tuple[float, Callable[[float], Angles]]] = {
    "idle": (3, lambda phase: {"chest": 2 * math.sin(math.tau * phase), **both(forearm=10)}),
    "walk": (1, stride(24, 45, 18, 3)),
    "run": (0.65, stride(42, 95, 80, 12)),
    "jump": (
        0.3,
        lambda phase: {**both(arm=30 + 110 * phase), "left_thigh": 70 * phase, "left_shin": -90 * phase},
    ),
    "fall": (
        0.6,
        lambda phase: both(arm=110 + 15 * math.sin(math.tau * phase), forearm=30, thigh=25, shin=-35),
    ),
    "wave": (0.6, lambda phase: {"right_arm": 140, "right_forearm": 30 + 25 * math.sin(math.tau * phase)}),
}


class File:
    def __init__(self) -> None:
        self.views: list[Any] = []
        self.accessors: list[Any] = []
        self.binary = b""

    def store(self, values: Any, kind: str = "float32") -> int:
        rows = np.array(values, kind).reshape(len(values), -1)
        self.views.append({"buffer": 0, "byteOffset": len(self.binary), "byteLength": rows.nbytes})
        self.binary += rows.tobytes() + bytes(-rows.nbytes % 4)
        layout = {
            "componentType": {"float32": 5126, "uint8": 5121}[kind],
            "type": {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[rows.shape[1]],
            "count": len(rows),
        }
        bounds = {"min": rows.min(0).tolist(), "max": rows.max(0).tolist()} if rows.shape[1] < 4 else {}
        self.accessors.append({"bufferView": len(self.views) - 1, **layout, **bounds})
        return len(self.accessors) - 1

    def write(self, path: Path, document: dict[str, Any]) -> None:
        data = {
            "accessors": self.accessors,
            "bufferViews": self.views,
            "buffers": [{"byteLength": len(self.binary)}],
        }
        text = json.dumps({"asset": {"version": "2.0"}, **document, **data}, separators=(",", ":")).encode()
        chunks = [(b"JSON", text + b" " * (-len(text) % 4)), (b"BIN", self.binary)]
        content = b"".join(struct.pack("<I4s", len(chunk), name) + chunk for name, chunk in chunks)
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(content)) + content)


def primitive(file: File, tube: Tube) -> dict[str, Any]:
    positions, normals, joints, weights = [], [], [], []
    last = len(tube.rings) - 1
    for ring, (y, depth, width, bones) in enumerate(tube.rings):
        for angle in math.tau * (np.arange(CORNERS) + 0.5) / CORNERS:
            positions.append([tube.x + depth * math.cos(angle), y, tube.z - width * math.sin(angle)])
            normal = np.array([math.cos(angle), (ring == last) - (ring == 0), -math.sin(angle)])
            normals.append(normal / np.linalg.norm(normal))
            joints.append([NUMBERS[bone] for bone in bones] + [0] * (4 - len(bones)))
            weights.append([1 / len(bones)] * len(bones) + [0] * (4 - len(bones)))
    indices = []
    for here in range(last * CORNERS):
        beside = here - here % CORNERS + (here + 1) % CORNERS
        indices += [here, beside, beside + CORNERS, here, beside + CORNERS, here + CORNERS]
    for corner in range(1, CORNERS - 1):
        indices += [0, corner + 1, corner, *(last * CORNERS + step for step in (0, corner, corner + 1))]
    attributes = {"POSITION": file.store(positions), "NORMAL": file.store(normals)}
    attributes |= {"JOINTS_0": file.store(joints, "uint8"), "WEIGHTS_0": file.store(weights)}
    return {"attributes": attributes, "indices": file.store(indices, "uint8"), "material": tube.material}


def animation(file: File, name: str) -> dict[str, Any]:
    seconds, pose = CLIPS[name]
    phases = np.linspace(0, 1, 13)
    times = file.store(phases * seconds)
    samplers, channels = [], []
    for number, bone in enumerate(pose(0)):
        halves = [math.radians(pose(phase)[bone]) / 2 for phase in phases]
        turns = file.store([[0, 0, math.sin(half), math.cos(half)] for half in halves])
        samplers.append({"input": times, "output": turns})
        channels.append({"sampler": number, "target": {"node": NUMBERS[bone], "path": "rotation"}})
    return {"name": name, "samplers": samplers, "channels": channels}


def node(name: str) -> dict[str, Any]:
    parent, place = BONES[name]
    children = [NUMBERS[other] for other in BONES if BONES[other][0] == name]
    shift = np.subtract(place, BONES[parent][1] if parent else 0).round(4).tolist()
    return {"name": name, "translation": shift, **({"children": children} if children else {})}


def main() -> None:
    file = File()
    binds = np.array([np.eye(4)] * len(BONES))
    binds[:, 3, :3] -= [place for _, place in BONES.values()]
    document = {
        "scenes": [{"nodes": [0, len(BONES)]}],
        "nodes": [*map(node, BONES), {"name": "walker", "mesh": 0, "skin": 0}],
        "skins": [{"joints": list(NUMBERS.values()), "inverseBindMatrices": file.store(binds)}],
        "materials": MATERIALS,
        "meshes": [{"primitives": [primitive(file, tube) for tube in tubes()]}],
        "animations": [animation(file, name) for name in CLIPS],
    }
    file.write(Path(__file__).with_suffix(".glb"), document)


main()
