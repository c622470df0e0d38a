"""Draws a grid scene with tuned MuJoCo, and prints the median seconds of a bare frame.

    with_mujoco.py SCENE FRAMES SHADOWS [PICTURE.ppm]

Tuned means no multisampling, a 1024 shadow map and coarse spheres. A bare frame is the scene's update, the
drawing and the read-back, with no encoding.
"""

import importlib
import json
import math
import os
import sys
from pathlib import Path
from typing import Any

from stopwatch import Stopwatch

os.environ["MUJOCO_GL"] = "osmesa"
mujoco = importlib.import_module("mujoco")


def words(numbers: list[float]) -> str:
    return " ".join(map(str, numbers))


def body_xml(body: dict[str, Any]) -> str:
    shape = body["shape"]
    size = [shape["radius"]] if shape["type"] == "sphere" else [side / 2 for side in shape["size"]]
    return (
        f'<body mocap="true" pos="{words(body["position"])}"><geom type="{shape["type"]}" '
        f'size="{words(size)}" rgba="{words(body["color"])} 1" contype="0" conaffinity="0"/></body>'
    )


def model_xml(scene: dict[str, Any]) -> str:
    view = scene["views"][0]
    toward_eye = [eye - target for eye, target in zip(view["eye"], view["target"])]
    right = [-toward_eye[1], toward_eye[0], 0]
    up = [-toward_eye[2] * right[1], toward_eye[2] * right[0], math.hypot(*right) ** 2]
    return f"""<mujoco>
        <visual>
            <global offwidth="{view["width"]}" offheight="{view["height"]}"/>
            <quality offsamples="0" shadowsize="1024" numslices="12" numstacks="8" numquads="1"/>
        </visual>
        <worldbody>
            <light directional="true" pos="-15 -9 30" dir="{words(scene["lights"][0]["direction"])}"/>
            <camera pos="{words(view["eye"])}" xyaxes="{words(right + up)}" fovy="{view["fov_deg"]}"/>
            <geom type="plane" size="200 200 400" rgba="0.6 0.6 0.6 1"/>
            {"".join(map(body_xml, scene["bodies"][1:]))}
        </worldbody>
    </mujoco>"""


def main() -> None:
    scene = json.loads(Path(sys.argv[1]).read_text())
    view = scene["views"][0]
    model = mujoco.MjModel.from_xml_string(model_xml(scene))
    data = mujoco.MjData(model)
    moves = [[speed / 60 for speed in body["velocity"]] for body in scene["bodies"][1:]]
    stopwatch = Stopwatch()
    with mujoco.Renderer(model, view["height"], view["width"], max_geom=len(moves) + 10) as renderer:
        renderer.scene.flags[mujoco.mjtRndFlag.mjRND_SHADOW] = int(sys.argv[3])
        renderer.scene.flags[mujoco.mjtRndFlag.mjRND_REFLECTION] = 0
        renderer.render()
        for _ in range(int(sys.argv[2])):
            data.mocap_pos += moves
            mujoco.mj_forward(model, data)
            with stopwatch.lap():
                renderer.update_scene(data, camera=0)
                pixels = renderer.render()
    if len(sys.argv) > 4:
        Path(sys.argv[4]).write_bytes(b"P6 %d %d 255\n" % (view["width"], view["height"]) + pixels.tobytes())
    stopwatch.print_medians()


main()
