"""Overlays, the hud, selections and ghosts are drawn where geometry says."""

import numpy as np
import pytest

from support.harness import MAIN, orrery, write_scene
from support.pictures import BACKENDS, centroid, changed, fetch

# Seen from the front at 20 pixels a metre, with the origin in the middle of the picture.
FRONT = {"eye": [0, -20, 0], "target": [0, 0, 0], "ortho_height": 10, "width": 200, "height": 200}

SCENE = {
    "gravity": [0, 0, 0],
    "bodies": [
        {"name": "slab", "shape": {"type": "box", "size": [4, 1, 2]}, "position": [-2, 0, -3]},
        {
            "name": "flier",
            "shape": {"type": "sphere", "radius": 0.3},
            "mass": 1,
            "position": [-4, 0, 2],
            "velocity": [4, 0, 0],
        },
        {"name": "door", "shape": {"type": "sphere", "radius": 0.2}, "mass": 1, "position": [3, 0, -3.5]},
        {"name": "leaner", "shape": {"type": "sphere", "radius": 0.5}, "mass": 1, "position": [-3, 0, -1.5]},
    ],
    "joints": [{"name": "pivot", "type": "ball", "a": None, "b": "door", "anchor": [3, 0, -2]}],
    "commands": [{"tick": 0, "op": "force", "body": "leaner", "force": [0, 0, -5], "ticks": 1000}],
    "views": [{"name": "main", **FRONT}, {"name": "titled", **FRONT}],
    "hud": [
        {"text": "tick {tick}", "anchor": "top_right", "color": "#ff0000", "view": "titled"},
        {
            "sprite": {"type": "checker", "colors": ["#0000ff", "#00ff00"], "size": 16},
            "anchor": "bottom_left",
            "view": "titled",
        },
    ],
}


def pixel(x, z):
    return np.array([99.5 + 20 * x, 99.5 - 20 * z])


def extent(mask):
    """The left, top, right and bottom of a mask."""
    rows, columns = np.nonzero(mask)
    return [columns.min(), rows.min(), columns.max(), rows.max()]


@pytest.fixture(scope="module", params=BACKENDS)
def server(request, serve_for_module, tmp_path_factory):
    scene = write_scene(tmp_path_factory.mktemp("overlays"), SCENE)
    server = serve_for_module(scene, "--paused", "--gl", request.param)
    server.post(f"{MAIN}/step", {"ticks": 60})
    return server


def marks(server, tick=60, **parameters):
    plain = fetch(server, "frame.png", tick=tick, shadows=0)
    return changed(plain, fetch(server, "frame.png", tick=tick, shadows=0, **parameters))


@pytest.mark.parametrize("overlay", ["colliders", "bounds"])
def test_a_box_is_outlined(server, overlay):
    below_the_rest = marks(server, overlay=overlay)[:, :130]
    below_the_rest[:142] = False
    left, _, right, bottom = extent(below_the_rest)
    assert [left, right, bottom] == pytest.approx([pixel(-4, 0)[0], *pixel(0, -4)], abs=1.5)
    assert not below_the_rest[150:170, 30:90].any()


def test_a_velocity_arrow_reaches_a_quarter_second_ahead(server):
    left, top, right, bottom = extent(marks(server, overlay="velocities"))
    assert [left, right, (top + bottom) / 2] == pytest.approx([pixel(0, 2)[0], *pixel(1, 2)], abs=2)


def test_a_trail_covers_the_way_that_was_gone(server):
    left, top, right, bottom = extent(marks(server, overlay="trails", trail_ticks=30))
    assert [left, (top + bottom) / 2] == pytest.approx(pixel(-2, 2), abs=1)
    assert pixel(-0.3, 2)[0] <= right <= pixel(0, 2)[0] + 1
    assert not marks(server, tick=0, overlay="trails").any()


def test_a_line_is_hidden_by_what_is_in_front(server):
    for height, is_seen in [(20, True), (-20, False)]:
        view = {"tick": 45, "eye": [0, 0, height], "trail_ticks": 30, "shadows": 0}
        plain, marked = (fetch(server, "frame.png", overlay=overlay, **view) for overlay in ["", "trails"])
        assert changed(plain, marked).any() == is_seen


def test_a_contact_is_marked_where_bodies_touch(server):
    mask = marks(server, tick=10, overlay="contacts")
    column, row = pixel(-3, -2)
    assert centroid(mask)[0] == pytest.approx(column, abs=1) and mask[int(row)].any()


def test_a_joint_is_tied_to_its_body(server):
    left, top, right, bottom = extent(marks(server, overlay="joints"))
    assert [(left + right) / 2, top + 4.5, bottom] == pytest.approx([*pixel(3, -2), pixel(3, -3.5)[1]], abs=2)


def test_sleepers_look_different(server):
    server.post("/api/worlds", {"name": "nap", "scene": {**SCENE, "joints": [], "commands": []}})
    server.post("/api/worlds/nap/step", {"ticks": 300})
    assert server.get("/api/worlds/nap/bodies/door")["sleeping"]
    awake, asleep = (
        fetch(server, "frame.png", "/api/worlds/nap", tick=tick, overlay="sleep") for tick in [0, 300]
    )
    assert centroid(changed(awake, asleep)[150:, 140:]) + [140, 150] == pytest.approx(pixel(3, -3.5), abs=1.5)


def test_a_label_sits_above_its_body(server):
    left, _, right, bottom = extent(marks(server, overlay="labels")[:80])
    column, row = pixel(0, 2.3)
    assert (left + right) / 2 == pytest.approx(column, abs=1.5) and row - 12 < bottom < row


def test_the_hud_shows_in_its_own_view(server):
    titled = fetch(server, "frame.png", view="titled")
    left, top, right, bottom = extent((titled == [255, 0, 0]).all(axis=-1))
    assert 100 < left and 185 < right < 191 and 10 <= top < bottom < 33
    assert titled[178:190:8, 14:26:8].tolist() == [[[0, 0, 255], [0, 255, 0]], [[0, 255, 0], [0, 0, 255]]]
    assert changed(titled, fetch(server, "frame.png", view="titled", tick=50))[:35].any()
    assert (fetch(server, "frame.png", view="titled", hud=0) == fetch(server, "frame.png")).all()


def test_overlays_stay_out_of_sensor_data(server):
    marked = fetch(server, "depth.npy", view="titled", overlay="colliders,labels,axes", select="slab")
    assert (marked == fetch(server, "depth.npy")).all()


def test_a_selected_body_is_outlined(server):
    assert extent(marks(server, select="slab")) == pytest.approx(
        [*pixel(-4.1, -1.9), *pixel(0.1, -4.1)], abs=0.6
    )
    assert not marks(server, select="not yet spawned").any()


def test_a_ghost_shows_where_another_run_differs(server):
    run = server.post(f"{MAIN}/fork", {"name": "other", "tick": 30})["run"]
    push = {"op": "impulse", "body": "flier", "impulse": [0, 0, 4]}
    server.post("/api/worlds/other/step", {"ticks": 30, "commands": [push]})
    assert centroid(marks(server, ghost=run)) == pytest.approx(pixel(0, 4), abs=1)
    assert not marks(server, tick=30, ghost=run).any()
    assert "ghost" in server.get(f"{MAIN}/frame.png?tick=60&ghost=99", status=404)["detail"]
    assert (
        fetch(server, "frame.png", run=run, tick=60) == fetch(server, "frame.png", "/api/worlds/other")
    ).all()


def test_the_hud_fills_in_variables(server):
    def picture(name, text):
        scene = {"variables": {"score": 7, "speed": 1.256}, "hud": [{"text": text}]}
        server.post("/api/worlds", {"name": name, "scene": scene})
        return fetch(server, "frame.png", f"/api/worlds/{name}", width=300, height=80)

    filled = picture("filled", "{score} Ωé {speed}\n{none} {")
    assert (filled == picture("written", "7 Ωé 1.26\n{none} {")).all()
    assert (filled != picture("unlike", "7 Ωe 1.26\n{none} {")).any()


def test_a_shape_that_is_only_drawn_has_no_collider_to_show(tmp_path):
    plant = {"type": "lsystem", "axiom": "FF", "iterations": 1, "rules": {"F": "F[&F]"}, "solid_radius": 1}
    scene = write_scene(tmp_path, {"bodies": [{"shape": plant}], "views": [{"name": "main", **FRONT}]})
    orrery("render", scene, "-o", tmp_path / "plain.png")
    orrery("render", scene, "--overlay", "colliders", "-o", tmp_path / "marked.png")
    assert (tmp_path / "marked.png").read_bytes() == (tmp_path / "plain.png").read_bytes()
