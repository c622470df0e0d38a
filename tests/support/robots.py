"""Small robots whose behaviour follows from formulas."""

import numpy as np
from support.harness import EXAMPLES, by_name, orrery_json, write_scene

G = 9.81
ROBOTS = EXAMPLES / "robots"


def link(name, parent, joint, mass=1, **keys):
    """With its mass at its origin unless `center_of_mass` is given, and next to no inertia about that."""
    return {"name": name, "parent": parent, "joint": joint, "mass": mass, "inertia": [1e-6] * 3, **keys}


def hinge(name, **keys):
    return {"name": name, "type": "continuous", "axis": [0, 1, 0], **keys}


def slider(name, **keys):
    return {"name": name, "type": "prismatic", "axis": [1, 0, 0], **keys}


def robot(*links, **keys):
    return {"name": "r", "fixed": True, "links": [{"name": "base"}, *links], **keys}


def carts(*masses, joint=None, **keys):
    """The links cart0, cart1 and so on, which each slide along X on the joint x0, x1 and so on."""
    links = [link(f"cart{i}", "base", slider(f"x{i}", **(joint or {})), m) for i, m in enumerate(masses)]
    return robot(*links, **keys)


def scene_of(the_robot, *commands, **keys):
    """At 1,000 ticks a second."""
    return {"rate": 1000, "substeps": 1, "robots": [the_robot], "commands": list(commands), **keys}


def control(values, **keys):
    return {"op": "control", "values": values, **keys}


class State:
    """A state document, with each kind of thing by name."""

    def __init__(self, document):
        self.document = document
        for kind in "bodies", "joints", "actuators", "tendons":
            setattr(self, kind, by_name(document.get(kind, [])))
        self.sensors = {sensor["name"]: sensor["value"] for sensor in document.get("sensors", [])}


def run_file(path, ticks):
    return State(orrery_json("run", path, "--ticks", ticks))


def run(folder, scene, ticks):
    return run_file(write_scene(folder, scene), ticks)


def matrix_of(quaternion):
    x, y, z, w = quaternion
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * w * cross + 2 * cross @ cross
