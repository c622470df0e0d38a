"""A scene with something for every page of the inspector, and with names that are awkward to show."""

import os

from PIL import Image

from support.harness import write_scene
from support.scene_parts import tetrahedron

ODD_BODY = "<marquee>\"50%\" #1 & it's a/b?c=d 日本"
ODD_FILES = ["<marquee>it's \"50%\" #1?.txt", "日本語 + é.txt"]
SHADER = "void surface(inout Surface s) {\n    s.color.rgb = vec3(1.0, 0.0, 0.0);\n}\n"


def box(name, position, **keys):
    return {"name": name, "shape": {"type": "box", "size": [1, 1, 1]}, "position": position, **keys}


def write_inspector_scene(folder):
    """The main view looks straight at `crate`, which rests on the ground."""
    Image.new("RGB", (8, 4), "orange").save(folder / "orange #1.png")
    (folder / "wedge.obj").write_text(tetrahedron())
    for name in ODD_FILES:
        (folder / name).write_text(f"inside {name}")
    (folder / os.fsdecode("caf\xe9 in Latin-1.txt".encode("latin-1"))).touch()
    hinge = [4, 4, 1]
    scene = {
        "shaders": {"glow": {"source": SHADER}},
        "materials": {"glowing": {"shader": "glow"}},
        "bodies": [
            {"name": "ground", "shape": {"type": "plane"}},
            box("crate", [0, 0, 0.5], mass=2, material="glowing"),
            {"name": "ball", "shape": {"type": "sphere", "radius": 0.4}, "mass": 1, "position": [-2, 2, 3]},
            box(ODD_BODY, [2, 2, 0.5], mass=1, texture="orange #1.png"),
            box("ramp", [-4, 4, 1], euler_deg=[10, -20, 130]),
            {"name": "door", "shape": {"type": "hull", "file": "wedge.obj"}, "mass": 1, "position": hinge},
        ],
        "joints": [
            {"name": "pivot", "type": "hinge", "a": None, "b": "door", "anchor": hinge, "axis": [0, 0, 1]},
        ],
        "views": [
            {"name": "main", "eye": [0, -6, 3.5], "target": [0, 0, 0.5], "width": 160, "height": 120},
            {"name": "above", "eye": [0, 0, 12], "target": [0, 0, 0], "width": 160, "height": 120},
        ],
    }
    return write_scene(folder, scene)
