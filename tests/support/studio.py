"""One server for all the tests that make a small world and look at it, so that each shader compiles once."""

import itertools

import numpy as np
import pytest
from support.harness import write_scene
from support.pictures import DARK, fetch, unproject

# It sees x and z from -1 to 1. A glTF file's X runs to the right, and its Y up.
FRONT = {"eye": [0, -5, 0], "target": [0, 0, 0], "ortho_height": 2, "width": 64, "height": 64}


def at(picture, x, y):
    """The pixel of FRONT that shows a file's point."""
    return picture[int((1 - y) * 32), int((1 + x) * 32)]


class Studio:
    world = "/api/worlds/trial"

    def __init__(self, server, folder):
        self.server, self.folder = server, folder
        self.numbers = itertools.count()

    def keep(self, file, ending=".glb"):
        """Saves a Gltf, or bytes, and gives the name by which a scene finds it."""
        path = self.folder / f"{next(self.numbers)}{ending}"
        path.write_bytes(file) if isinstance(file, bytes) else file.save(path)
        return f"scene:{path.name}"

    def make(self, view=FRONT, status=None, **scene):
        """On a black sky, unless the keys say otherwise."""
        self.server.request("DELETE", self.world)
        world = {"name": "trial", "scene": {"sky": DARK, "views": [view], **scene}}
        return self.server.post("/api/worlds", world, status)

    def show(self, file, view=FRONT, **scene):
        self.make(view, bodies=[{"name": "model", "visual": {"file": self.keep(file)}}], **scene)
        return self.fetch("frame.png", shadows=0)

    def fetch(self, name, **parameters):
        return fetch(self.server, name, self.world, **parameters)

    def step(self, ticks, *commands):
        return self.server.post(f"{self.world}/step", {"ticks": ticks, "commands": commands})

    def points(self, **parameters):
        """The world point of each pixel, and which pixels have one."""
        depth = self.fetch("depth.npy", **parameters)
        return unproject(self.fetch("camera.json", **parameters), depth), np.isfinite(depth)

    def extent(self, **parameters):
        """The least and the greatest x and z that can be seen."""
        points, seen = self.points(**parameters)
        return [*points[seen].min(0)[::2], *points[seen].max(0)[::2]]


@pytest.fixture(scope="session")
def studio(serve_for_session, tmp_path_factory):
    folder = tmp_path_factory.mktemp("studio")
    return Studio(serve_for_session(write_scene(folder, {}), "--paused"), folder)
