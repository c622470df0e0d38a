"""Noise heightfields and terrain, through the real program."""

import math
import re

import numpy as np
import pytest
from support.harness import EXAMPLES, MAIN, by_name, orrery, orrery_json, write_scene

HILLS = [{"amplitude": 8, "wavelength": 40}, {"amplitude": 1, "wavelength": 15, "filter": "billow"}]


def hits(server, rays):
    return server.post(f"{MAIN}/raycast", {"rays": [{"from": a, "to": b} for a, b in rays]})["hits"]


def collision_bytes(server):
    metrics = server.request("GET", "/metrics", status=200).text
    return float(re.search(r"^orrery_terrain_collision_bytes (\S+)", metrics, re.M)[1])


def test_a_fractional_resolution_is_rounded_down_with_a_warning(tmp_path):
    def check(resolution):
        field = {"type": "heightfield", "size": [9, 9], "resolution": resolution, "noise": HILLS}
        result = orrery("check", write_scene(tmp_path, {"bodies": [{"shape": field}]}))
        return result.stdout + result.stderr

    assert "rounded down to [5, 7]" in check([5, 7.5])
    assert "rounded" not in check([5, 7.0])


def test_a_terrain_and_a_heightfield_of_the_same_noise_agree(serve, tmp_path):
    field = {"type": "heightfield", "size": [100, 60], "resolution": [201, 121], "noise": HILLS}
    terrain = {"type": "terrain", "size": [100, 60], "cell": 0.5, "noise": HILLS}
    bodies = [
        {"name": "field", "shape": field},
        {"name": "terrain", "shape": terrain, "position": [0, 0, -100]},
    ]
    server = serve(write_scene(tmp_path, {"bodies": bodies}), "--paused")
    places = [(x, y) for x in range(-45, 46, 15) for y in (-25.2, 3.3, 20.1)]
    upper = hits(server, [([x, y, 50], [x, y, -50]) for x, y in places])
    lower = hits(server, [([x, y, -50], [x, y, -150]) for x, y in places])
    heights = [hit["point"][2] for hit in upper]
    assert max(heights) - min(heights) > 3
    assert [hit["point"][2] + 100 for hit in lower] == pytest.approx(heights, abs=0.15)


def test_a_ray_hits_a_planet_where_no_body_has_been(serve, tmp_path):
    planet = {"name": "planet", "shape": {"type": "terrain", "radius": 800}}
    server = serve(write_scene(tmp_path, {"bodies": [planet]}), "--paused")
    starts = [[2000, 0, 0], [-900, 700, 1100], [3, -5000, -4]]
    for start, hit in zip(starts, hits(server, [(start, [0, 0, 0]) for start in starts])):
        up = [coordinate / math.hypot(*start) for coordinate in start]
        assert hit["point"] == pytest.approx([800 * u for u in up], abs=0.01)
        assert hit["normal"] == pytest.approx(up, abs=0.01)


def test_caves_have_a_floor_under_a_roof(serve, tmp_path):
    land = {"type": "terrain", "size": [80, 80], "caves": {"width": 6, "wavelength": 25, "depth": 20}}
    server = serve(write_scene(tmp_path, {"bodies": [{"shape": land}]}), "--paused")
    places = [(x, y) for x in range(-30, 31, 3) for y in range(-30, 31, 3)]
    from_above = hits(server, [([x, y, 5], [x, y, -1]) for x, y in places])
    from_within = hits(server, [([x, y, -3], [x, y, -21]) for x, y in places])
    roofed = [
        below for above, below in zip(from_above, from_within) if above and below and below["normal"][2] > 0
    ]
    assert len(roofed) > 10


def test_a_character_walks_right_round_the_planet_whatever_the_threads(serve):
    planet = EXAMPLES / "planet.json"
    server = serve(planet, "--paused", "--threads", 2)
    angle, last, most_bytes, tick = 0, 0, 0, 0
    while angle < 2 * math.pi:
        assert tick < 40000, f"stuck after {math.degrees(angle)} degrees"
        reply = server.post(f"{MAIN}/step", {"ticks": 120, "observe": ["bodies"], "only": ["walker"]})
        tick, position = reply["tick"], reply["bodies"][0]["position"]
        # The lowest that the noise and the caves can reach.
        assert 500 - 29 - 14 < math.hypot(*position) < 500 + 29 + 5
        bearing = math.atan2(position[1], position[2])
        angle += math.remainder(bearing - last, 2 * math.pi)
        last = bearing
        most_bytes = max(most_bytes, collision_bytes(server))
    assert 0 < most_bytes < 100e6
    for threads in (1, 8):
        state = orrery_json("run", planet, "--ticks", tick, "--threads", threads)
        assert state["hash"] == reply["hash"]
        assert by_name(state["bodies"])["walker"]["position"] == position


CAVERNOUS = {"noise": HILLS, "caves": {"width": 6, "wavelength": 25, "depth": 20}}


@pytest.mark.parametrize(
    "shape, view",
    [
        ({"size": [300, 300], **CAVERNOUS}, {"eye": [0, -60, 14], "target": [0, 0, 0]}),
        ({"size": [300, 300], **CAVERNOUS}, {"eye": [9, 9, 90], "target": [0, 0, 0], "ortho_height": 40}),
        ({"radius": 100, "noise": HILLS}, {"eye": [0, -300, 90], "target": [0, 0, 0]}),
    ],
    ids=["grazing", "orthographic", "planet"],
)
def test_splats_cover_all_that_the_mesh_does(studio, shape, view):
    def depth(splats):
        land = {"shape": {"type": "terrain", "splats": splats, **shape}}
        studio.make({**view, "width": 240, "height": 180}, bodies=[land])
        return studio.fetch("depth.npy"), studio.step(1)["hash"]

    (mesh, mesh_hash), (splats, splats_hash) = depth(False), depth(True)
    solid = np.isfinite(mesh)
    assert solid.mean() > 0.3 and np.isfinite(splats[solid]).all() and mesh_hash == splats_hash
    # A hole in a near hill would show a far one.
    error = (splats[solid] - mesh[solid]) / mesh[solid]
    assert error.max() < 0.1 and 0 < np.median(np.abs(error)) < 0.01
