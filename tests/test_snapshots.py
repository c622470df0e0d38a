"""Pictures and sensor data over HTTP, on both GL back ends. Expected values come from geometry."""

import math

import numpy as np
import pytest
from PIL import Image

from support.harness import MAIN, by_name, orrery, write_scene
from support.pictures import BACKENDS, centroid, decode, fetch, frame_counts, project, unproject
from support.scene_parts import GROUND

SMALL = {"width": 160, "height": 120}
CORNER_COLORS = [[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 0)]]

QUAD = """v -1 0 -1\nv 1 0 -1\nv 1 0 1\nv -1 0 1\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n"""
TETRAHEDRON = """v 3 0 -2\nv -3 3 -2\nv -3 -3 -2\nv 0 0 4\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n"""

FALLING = {
    "bodies": [
        GROUND,
        {
            "name": "crate",
            "shape": {"type": "box", "size": [1, 1, 1]},
            "mass": 1,
            "position": [0, 0, 2],
            "euler_deg": [20, 30, 0],
            "texture": {"type": "wood", "size": 32},
        },
        {"name": "ball", "shape": {"type": "sphere", "radius": 0.4}, "mass": 1, "position": [1.5, 0, 3]},
    ],
    "views": [
        {"name": "a", "eye": [4, -6, 3], "target": [0, 0, 1], **SMALL},
        {"name": "b", "eye": [-2, 3, 9], "target": [1, 0, 0], "width": 90, "height": 200},
    ],
}


def box(name, size, position, **more):
    return {"name": name, "shape": {"type": "box", "size": size}, "position": position, **more}


def ball(name, radius, position, **more):
    return {"name": name, "shape": {"type": "sphere", "radius": radius}, "position": position, **more}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("snapshots")
    (folder / "quad.obj").write_text(QUAD)
    (folder / "tetrahedron.obj").write_text(TETRAHEDRON)
    corners = np.array(CORNER_COLORS, np.uint8).repeat(16, 0).repeat(16, 1)
    Image.fromarray(corners).save(folder / "corners.png")
    write_scene(folder, FALLING)
    return folder


@pytest.fixture(scope="module", params=BACKENDS)
def backend(request):
    return request.param


@pytest.fixture(scope="module")
def server(serve_for_module, folder, backend):
    server = serve_for_module(folder / "scene.json", "--paused", "--gl", backend)
    assert server.get("/api/display")["backend"] == backend
    return server


@pytest.fixture
def make_world(server):
    def make(**scene):
        server.post("/api/worlds", {"name": "trial", "scene": scene})
        return "/api/worlds/trial"

    yield make
    server.request("DELETE", "/api/worlds/trial")


def ids_of(server, world):
    return {name: body["id"] for name, body in by_name(server.get(f"{world}/state")["bodies"]).items()}


def redraw(server, count, world=MAIN, **parameters):
    """A frame that is really drawn: a trail's length changes no pixel here, but makes the request new."""
    drawn = frame_counts(server)["drawn"]
    picture = fetch(server, "frame.png", world, trail_ticks=count, **parameters)
    assert frame_counts(server)["drawn"] == drawn + 1
    return picture


def test_depth_from_above_a_cube(server, make_world):
    world = make_world(bodies=[GROUND, box("cube", [0.05] * 3, [0, 0, 0.025])])
    depth = fetch(server, "depth.npy", world, eye=[0, 0, 0.5], target=[0, 0, 0], **SMALL)
    assert depth.dtype == np.float32 and depth.shape == (120, 160)
    on_cube = depth < 0.475
    assert depth[on_cube] == pytest.approx(0.45, abs=1e-5)
    assert depth[~on_cube] == pytest.approx(0.5, abs=1e-5)
    side = 0.05 / 0.45 * 60 / math.tan(math.radians(22.5))
    assert on_cube.sum() == round(side) ** 2


@pytest.mark.parametrize("lens", [{}, {"ortho_height": 5}, {"fx": 150, "fy": 190, "cx": 70, "cy": 45}])
def test_every_id_unprojects_onto_its_own_body(server, make_world, lens):
    world = make_world(
        bodies=[
            GROUND,
            box("box", [1, 2, 1.5], [0, 0, 0.75], euler_deg=[0, 0, 30]),
            ball("ball", 0.6, [1.2, -1, 0.9]),
        ]
    )
    view = {"eye": [4, -6, 2.2], "target": [0, 0, 1], "aa": 2, **SMALL, **lens}
    ids, depth = fetch(server, "ids.npy", world, **view), fetch(server, "depth.npy", world, **view)
    camera = fetch(server, "camera.json", world, **view)
    points, known = unproject(camera, depth), ids_of(server, world)
    assert ids.dtype == np.uint32 and set(np.unique(ids)) - {0} == set(known.values())
    assert ((ids == 0) == np.isposinf(depth)).all()

    on_ground = ids == known["ground"]
    assert (abs(points[on_ground][:, 2]) < 1e-3 * np.maximum(depth[on_ground], 1)).all()
    radii = np.linalg.norm(points[ids == known["ball"]] - [1.2, -1, 0.9], axis=1)
    assert radii == pytest.approx(0.6, abs=1e-3)
    cos, sin = math.cos(math.radians(30)), math.sin(math.radians(30))
    local = (points[ids == known["box"]] - [0, 0, 0.75]) @ [[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]
    assert (abs(local) - [0.5, 1, 0.75]).max(axis=1) == pytest.approx(0, abs=1e-3)

    normals = fetch(server, "normals.npy", world, **view) @ np.array(camera["world_to_camera"])[:3, :3]
    assert abs(normals[on_ground] - [0, 0, 1]).max() < 0.01
    assert (
        abs(normals[ids == known["ball"]] - (points[ids == known["ball"]] - [1.2, -1, 0.9]) / 0.6).max()
        < 0.02
    )
    assert not normals[ids == 0].any()


@pytest.mark.parametrize("aa", [1, 2])
def test_intrinsics_follow_opencv(server, make_world, aa):
    # With this pose the camera's frame is the world's.
    world = make_world(
        bodies=[ball("dot", 0.01, [0.1, 0.05, 1], color="#ff0000", material={"unlit": True})], sky="#000000"
    )
    view = {
        "eye": [0, 0, 0],
        "target": [0, 0, 1],
        "up": [0, -1, 0],
        "fx": 600,
        "fy": 610,
        "cx": 300,
        "cy": 260,
        "width": 640,
        "height": 480,
        "aa": aa,
        "shadows": 0,
    }
    assert centroid(fetch(server, "ids.npy", world, **view)) == pytest.approx([360, 290.5], abs=0.2)
    assert centroid(fetch(server, "frame.png", world, **view)[..., 0] > 128) == pytest.approx(
        [360, 290.5], abs=0.2
    )
    camera = fetch(server, "camera.json", world, **view)
    assert camera["K"] == [[600, 0, 300], [0, 610, 260], [0, 0, 1]]
    assert np.array(camera["world_to_camera"]) == pytest.approx(np.eye(4), abs=1e-6)


def test_a_view_has_the_same_pixels_whatever_came_before(server, folder, backend):
    first = redraw(server, 1, view="a", tick=0)
    other = redraw(server, 2, view="b", tick=0, aa=2, overlay="colliders,labels")
    assert other.shape == (200, 90, 3)
    assert (redraw(server, 3, view="a", tick=0) == first).all()
    anew = orrery("render", folder / "scene.json", "--view", "a", "--gl", backend, "-o", "-", text=False)
    assert (decode(anew.stdout) == first).all()


def test_a_past_tick_looks_as_it_did_live(server, make_world):
    world = make_world(**FALLING)
    everything = {"overlay": "colliders,contacts,bounds,velocities,sleep,labels,axes,tick"}
    server.post(f"{world}/step", {"ticks": 70})
    live = redraw(server, 1, world, **everything)
    with_trails = fetch(server, "frame.png", world, overlay="trails")
    server.post(f"{world}/commands", {"commands": [{"op": "set", "body": "ball", "color": "#00ff00"}]})
    assert (redraw(server, 2, world, **everything) != live).any()
    server.post(f"{world}/step", {"ticks": 200})
    assert (redraw(server, 3, world, tick=70, **everything) == live).all()
    assert (fetch(server, "frame.png", world, tick=70, overlay="trails", quality=1) == with_trails).all()


@pytest.mark.parametrize(
    "body",
    [
        {"visual": {"file": "scene:quad.obj", "up": "z"}, "shape": {"type": "sphere", "radius": 0.1}},
        {"shape": {"type": "box", "size": [2, 0.01, 2]}},
    ],
)
def test_a_texture_is_the_right_way_round(server, make_world, body):
    world = make_world(bodies=[{**body, "texture": "scene:corners.png", "material": {"unlit": True}}])
    picture = fetch(
        server, "frame.png", world, eye=[0, -3, 0], target=[0, 0, 0], ortho_height=2, width=64, height=64
    )
    assert abs(picture[16::32, 16::32] - CORNER_COLORS).max() <= 1


def test_a_camera_inside_a_mesh_gets_a_frame(server, make_world):
    world = make_world(
        bodies=[{"shape": {"type": "mesh", "file": "scene:tetrahedron.obj"}}, ball("sun", 9, [0, 0, 0])]
    )
    assert fetch(server, "frame.png", world, eye=[0, 0, 0], target=[1, 0, 0], **SMALL).shape == (120, 160, 3)
    assert not np.isnan(fetch(server, "depth.npy", world, eye=[0, 0, 0], target=[1, 0, 0], **SMALL)).any()


def test_a_fractional_tick_lies_between_two(server, make_world):
    world = make_world(
        gravity=[0, 0, 0], bodies=[box("lift", [1, 1, 1], [0, 0, 0], mass=1, velocity=[0, 0, 6])]
    )
    server.post(f"{world}/step", {"ticks": 3})
    above = {"eye": [0, 0, 5], "target": [0, 0, 0], "width": 9, "height": 9}
    assert fetch(server, "depth.npy", world, tick=2.25, **above)[4, 4] == pytest.approx(4.5 - 0.225, abs=1e-4)
    assert server.request("GET", f"{world}/frame.jpg?tick=2.25&width=16").headers["Orrery-Tick"] == "2.25"
    server.request("GET", f"{world}/frame.png?tick=3.5", status=404)


def test_views_follow_and_ride_on_bodies(server, make_world):
    world = make_world(
        gravity=[0, 0, 0],
        bodies=[
            box("car", [1, 1, 1], [0, 0, 0], mass=1, velocity=[6, 0, 0], euler_deg=[0, 0, 90]),
            box("wall", [40, 1, 40], [0, 10.5, 0]),
        ],
        views=[
            {"name": "chase", "follow": "car", "eye": [0, -5, 2], **SMALL},
            {"name": "bumper", "mount": "car", "eye": [1, 0, 0], **SMALL},
        ],
    )
    server.post(f"{world}/step", {"ticks": 30})
    chase = fetch(server, "camera.json", world, view="chase")
    assert chase["position"] == pytest.approx([3, -5, 2], abs=1e-4)
    assert project(chase, [3, 0, 0]) == pytest.approx([79.5, 59.5], abs=0.01)
    assert fetch(server, "camera.json", world, view="bumper")["position"] == pytest.approx(
        [3, 1, 0], abs=1e-4
    )
    assert fetch(server, "depth.npy", world, view="bumper") == pytest.approx(9, abs=1e-3)

    server.post(f"{world}/commands", {"commands": [{"op": "remove", "body": "car"}]})
    assert "car" in server.get(f"{world}/frame.png?view=chase", status=404)["detail"]


@pytest.mark.parametrize("scale", [0.01, 1, 300])
def test_the_default_view_holds_the_whole_scene(server, make_world, scale):
    places = [[-4, -4, 1], [4, 4, 1], [4, -4, 6], [-4, 4, 3]]
    world = make_world(bodies=[ball(f"b{i}", scale, [scale * x for x in at]) for i, at in enumerate(places)])
    for size in [SMALL, {"width": 60, "height": 160}]:
        ids = fetch(server, "ids.npy", world, **size)
        assert len(np.unique(ids)) == 5 and (ids > 0).mean() > 0.01
        assert not (ids[0].any() or ids[-1].any() or ids[:, 0].any() or ids[:, -1].any())


def test_a_pick_agrees_with_the_whole_frame(server):
    ids, depth = fetch(server, "ids.npy"), fetch(server, "depth.npy")
    points = unproject(fetch(server, "camera.json"), depth)
    for name in ["crate", "ball"]:
        x, y = centroid(ids == ids_of(server, MAIN)[name]).astype(int)
        pick = fetch(server, "pick", x=x, y=y)
        assert pick["body"] == name and pick["point"] == pytest.approx(points[y, x], abs=1e-3)
    assert fetch(server, "pick", x=80, y=119)["normal"] == pytest.approx([0, 0, 1], abs=0.01)
    sky = fetch(server, "pick", x=0, y=0)
    assert (sky["body"], sky["point"]) == (None, None)


def test_viewable_sensor_pictures_follow_the_data(server):
    ids, depth = fetch(server, "ids.npy"), fetch(server, "depth.npy")
    colors = fetch(server, "ids.png")
    assert len(np.unique(colors.reshape(-1, 3), axis=0)) == len(np.unique(ids))
    assert not colors[ids == 0].any()
    lightness = fetch(server, "depth.png") @ [0.299, 0.587, 0.114]
    assert (np.diff(lightness.ravel()[np.argsort(depth.ravel())]) <= 1).all()
    normals = fetch(server, "normals.npy") * [1, -1, -1]
    assert abs(fetch(server, "normals.png")[ids > 0] / 127.5 - 1 - normals[ids > 0]).max() < 0.01


def test_a_jpeg_shows_what_the_png_does(server):
    exact = fetch(server, "frame.png")
    errors = [abs(fetch(server, "frame.jpg", quality=quality) - exact).mean() for quality in [20, 85, 100]]
    assert errors == sorted(errors, reverse=True) and errors[1] < 3
