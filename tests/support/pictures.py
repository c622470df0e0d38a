"""Fetches frames as arrays, for the tests of snapshots and video."""

import io
from urllib.parse import urlencode

import numpy as np
from PIL import Image

from support.harness import MAIN

BACKENDS = ["osmesa", "egl"]
DARK = {"zenith": "#000000", "horizon": "#000000", "ground": "#000000", "ambient": 0, "sun_disc": False}


def linear(color):
    color = np.asarray(color, float)
    return np.where(color <= 0.04045, color / 12.92, ((color + 0.055) / 1.055) ** 2.4)


def levels(light):
    light = np.clip(light, 0, 1)
    return 255 * np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)


def unit(vectors):
    vectors = np.asarray(vectors, float)
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def decode(data):
    return np.asarray(Image.open(io.BytesIO(data)).convert("RGB")).astype(int)


def query(**parameters):
    flat = {
        key: ",".join(map(str, value)) if isinstance(value, (list, tuple)) else value
        for key, value in parameters.items()
    }
    return "?" + urlencode(flat)


def fetch(server, name, world=MAIN, **parameters):
    """A picture as height x width x 3, an npy file as its array, or JSON as its value."""
    reply = server.request("GET", f"{world}/{name}{query(**parameters)}", status=200)
    if name.endswith(".npy"):
        return np.load(io.BytesIO(reply.body))
    return decode(reply.body) if name.endswith((".png", ".jpg")) else reply.json


def unproject(camera, depth):
    """The world point of each pixel, from camera.json and depth.npy alone."""
    rows, columns = np.indices(depth.shape)
    rays = np.stack([columns, rows, np.ones_like(rows)], -1) @ np.linalg.inv(camera["K"]).T
    reach = np.where(np.isfinite(depth), depth, 0)
    if camera["projection"] == "orthographic":
        local = np.dstack([rays[..., :2], reach])
    else:
        local = rays * reach[..., None]
    to_world = np.linalg.inv(camera["world_to_camera"])
    return local @ to_world[:3, :3].T + to_world[:3, 3]


def project(camera, point):
    """The column and row of a world point."""
    x, y, z = np.array(camera["K"]) @ (np.array(camera["world_to_camera"]) @ [*point, 1])[:3]
    return np.array([x / z, y / z])


def centroid(mask):
    """The mean column and row of a mask that is not empty."""
    rows, columns = np.nonzero(mask)
    assert len(rows) > 0
    return np.array([columns.mean(), rows.mean()])


def changed(before, after):
    return (before != after).any(axis=-1)


def frame_counts(server):
    return server.get("/api/display")["frames"]
