"""Light, materials, shadows and passes. Expected values come from the formulas in docs/rendering.md."""

import math

import numpy as np
import pytest
from PIL import Image

from support.harness import orrery, write_scene
from support.pictures import DARK, changed, fetch, levels, linear, unit, unproject

WORLD = "/api/worlds/trial"
PLANE = {"type": "plane"}
SMALL = {"width": 96, "height": 72}
ABOVE = {"eye": [0, 0, 5], "target": [0, 0, 0], "up": [0, 1, 0], **SMALL}
ASIDE = {"eye": [3, -4, 3], "target": [0, 0, 0.5], **SMALL}
MATTE = {"color": "#ffffff", "specular": 0}
OPAQUE = [{"pass": "opaque"}]


def box(size, position, **more):
    return {"shape": {"type": "box", "size": size}, "position": position, **more}


def ball(radius, position, **more):
    return {"shape": {"type": "sphere", "radius": radius}, "position": position, **more}


def unlit(color=None, **more):
    return {"material": {"unlit": True, "color": color or "#ffffff", **more}}


def sun(direction, **more):
    return {"type": "sun", "direction": direction, **more}


def glowing_plane(strength):
    material = {"color": "#000000", "specular": 0, "emissive": "#ffffff", "emissive_strength": strength}
    return {"shape": PLANE, "material": material}


def post(effect, **more):
    return {"pass": "post", "effect": effect, **more}


@pytest.fixture(scope="module")
def server(serve_for_module, tmp_path_factory):
    folder = tmp_path_factory.mktemp("shading")
    ramp = np.arange(256, dtype=np.uint8).reshape(16, 16)
    Image.fromarray(ramp).save(folder / "ramp.png")
    Image.fromarray((np.indices((64, 64)).sum(0) % 2 * 255).astype(np.uint8)).save(folder / "fine.png")
    half = np.full((16, 16, 4), 255, np.uint8)
    half[:, :8, 3] = 0
    Image.fromarray(half).save(folder / "half.png")
    (folder / "two.mtl").write_text("newmtl left\nKd 1 0 0\nnewmtl right\nKd 0 0 1\n")
    (folder / "two.obj").write_text(
        "mtllib two.mtl\nv 0 -2 0\nv 0 2 0\nv -2 0 0\nv 2 0 0\n"
        "usemtl left\nf 1 2 3\nusemtl right\nf 2 1 4\n"
    )
    (folder / "tinted.obj").write_text("v -9 -9 0 1 0.5 0\nv 9 -9 0 1 0.5 0\nv 0 9 0 1 0.5 0\nf 1 2 3\n")
    return serve_for_module(write_scene(folder, {}), "--paused")


@pytest.fixture
def show(server):
    """Makes a world of these scene keys, on a black sky unless they say otherwise, and draws it."""

    def make(view, aa=1, shadows=0, **scene):
        server.request("DELETE", WORLD)
        server.post("/api/worlds", {"name": "trial", "scene": {"sky": DARK, "views": [view], **scene}})
        return fetch(server, "frame.png", WORLD, aa=aa, shadows=shadows)

    return make


def points_seen(server):
    """The world point and the body of each pixel."""
    depth = fetch(server, "depth.npy", WORLD)
    return unproject(fetch(server, "camera.json", WORLD), depth), fetch(server, "ids.npy", WORLD)


def test_every_level_of_a_texture_comes_through_unchanged(show):
    view = {"eye": [0.5, -0.5, 1], "target": [0.5, -0.5, 0], "up": [0, 1, 0], "width": 16, "height": 16}
    view["fov_deg"] = math.degrees(2 * math.atan(0.5))
    picture = show(view, bodies=[{"shape": PLANE, **unlit(texture="scene:ramp.png", pixelated=True)}])
    assert (picture[..., 1] == np.arange(256).reshape(16, 16)).all()


def test_mipmaps_average_in_linear_light(show):
    picture = show(ABOVE, bodies=[{"shape": PLANE, **unlit(texture="scene:fine.png", repeat=[9, 9])}])
    assert np.abs(picture - levels(0.5)).max() <= 1


def test_anti_aliasing_averages_in_linear_light(show):
    odd = {**ABOVE, "width": 95}
    picture = show(odd, aa=2, bodies=[box([9, 9, 0.1], [4.5, 0, -0.05], **unlit())])
    assert np.abs(picture[36, 46:49, 0] - levels(np.array([0, 0.5, 1]))).max() <= 1


def test_glass_blends_in_linear_light_from_back_to_front(show):
    red = box([2, 2, 0.1], [0, 0, 2], **unlit([1, 0, 0, 0.5]))
    blue = box([2, 2, 0.1], [0, 0, 1], **unlit([0, 0, 1, 0.25]))
    picture = show(ABOVE, bodies=[red, blue, {"shape": PLANE, **unlit([0, 1, 0])}])
    assert np.abs(picture[36, 48] - levels(np.array([0.5, 0.5 * 0.75, 0.5 * 0.25]))).max() <= 1.5


@pytest.mark.parametrize(
    "body, distance, tolerance",
    [
        (ball(1, [0, 0, 0]), 1, 1),
        (ball(1, [0, 0, 0], visual={"shape": {"type": "capsule", "radius": 1, "height": 1e-4}}), 1, 6),
        (box([1.5] * 3, [0, 0, 0]), 1, 1),
        (box([1.5] * 3, [0, 0, 0]), 30, 2),
    ],
    ids=["traced", "mesh", "box", "faceted"],
)
def test_a_sun_gives_lambert_and_blinn_phong(server, show, body, distance, tolerance):
    color, to_sun = [0.8, 0.5, 0.3], unit([-0.3, 0.6, 0.6])
    eye = np.array([2, -3, 3]) * distance
    picture = show(
        {"eye": eye.tolist(), "target": [0, 0, 0], "fov_deg": 35 / distance, **SMALL},
        sky={**DARK, "ambient": 0.2, "ambient_color": "#ffffff"},
        lights=[sun((-to_sun).tolist(), intensity=0.7)],
        bodies=[{**body, "material": {"color": color, "specular": 0.4, "shininess": 12}}],
    )
    points, ids = points_seen(server)
    points = points[ids == 1]
    on_face = np.abs(points) == np.abs(points).max(-1, keepdims=True)
    normals = unit(points * on_face if body["shape"]["type"] == "box" else points)
    light = 0.7 * np.maximum(normals @ to_sun, 0)[:, None]
    gloss = np.maximum((normals * unit(to_sun + unit(eye - points))).sum(-1), 0)[:, None] ** 12
    expected = linear(color) * (0.2 * (0.75 + 0.25 * normals[:, 2:]) + light) + 0.4 * gloss * light
    assert len(points) > 1000 and (gloss * light).max() > 0.3
    assert np.percentile(np.abs(picture[ids == 1] - levels(expected)), 98) <= tolerance


@pytest.mark.parametrize("kind", ["point", "spot"])
def test_a_lamp_fades_with_distance_and_angle(server, show, kind):
    position = np.array([0.3, -0.2, 1.5])
    lamp = {"type": kind, "position": position.tolist(), "intensity": 2, "range": 2.8}
    if kind == "spot":
        lamp |= {"angle_deg": 40, "softness": 0.5}
    picture = show(ABOVE, lights=[lamp], bodies=[{"shape": PLANE, "material": MATTE}])
    distance = np.linalg.norm(points_seen(server)[0] - position, axis=-1)
    cosine = position[2] / distance
    expected = 2 * cosine / distance**2 * np.maximum(1 - (distance / 2.8) ** 4, 0) ** 2
    if kind == "spot":
        outer, inner = math.cos(math.radians(40)), math.cos(math.radians(20))
        share = np.clip((cosine - outer) / (inner - outer), 0, 1)
        expected *= share**2 * (3 - 2 * share)
    assert expected.min() == 0 and expected.max() > 0.7
    assert np.abs(picture[..., 0] - levels(expected)).max() <= 1


def test_a_lamp_is_linked_only_to_what_it_reaches(server, show):
    lamps = [{"type": "point", "position": [x, 0, 1], "range": 1.2} for x in (-2, 2, 500)]
    bodies = [box([0.5] * 3, [x, 0, 0], material=MATTE) for x in (-2, 0, 2, 500)]
    show(ABOVE, lights=lamps, bodies=bodies)
    counts = fetch(server, "stats.json", WORLD, shadows=0)["counts"]
    expected = {"lights": 3, "lights_in_view": 2, "models_in_view": 3, "light_links": 2}
    assert {key: counts[key] for key in expected} == expected


def test_fog_is_exponential_past_its_start(server, show):
    fog = {"color": "#0000ff", "start": 4, "distance": 3}
    picture = show(ASIDE, fog=fog, bodies=[{"shape": PLANE, **unlit([1, 0, 0])}])
    points, ids = points_seen(server)
    clear = np.exp(-np.maximum(np.linalg.norm(points - ASIDE["eye"], axis=-1) - 4, 0) / 3)
    expected = np.dstack([clear, 0 * clear, 1 - clear])
    assert np.abs(picture - levels(expected))[ids == 1].max() <= 1


def shadow_errors(picture, points, on_ground, to_light, center, radius):
    """How far from the true edge of a ball's shadow each wrong pixel is, and how many lie in that shadow."""
    offset = center - points
    miss = np.linalg.norm(np.cross(offset, to_light), axis=-1) - radius
    is_dark = picture[..., 0] < 40
    return np.abs(miss[on_ground & (is_dark != (miss < 0))]), (on_ground & (miss < 0)).sum()


@pytest.mark.parametrize("scale", [0.02, 1, 300])
def test_a_suns_shadow_falls_where_geometry_says(server, show, scale):
    to_sun, center = unit([-0.7, 0.2, 0.6]), np.array([-0.5, 0, 0.6]) * scale
    view = {**ASIDE, "eye": [3 * scale, -4 * scale, 3 * scale], "target": [0, 0, 0]}
    ground = box([40 * scale, 40 * scale, scale], [0, 0, -scale / 2], material=MATTE)
    bodies = [ground, ball(0.6 * scale, center.tolist(), material=MATTE)]
    picture = show(view, shadows=1, lights=[sun((-to_sun).tolist())], bodies=bodies)
    points, ids = points_seen(server)
    errors, shaded = shadow_errors(picture, points, ids == 1, to_sun, center, 0.6 * scale)
    assert shaded > 150 and errors.max(initial=0) < 0.12 * scale


def test_a_spot_casts_a_shadow(server, show):
    position, center = np.array([-2, 0, 4]), np.array([-0.6, 0, 1])
    lamp = {"type": "spot", "position": position.tolist(), "intensity": 30, "angle_deg": 75, "softness": 0}
    bodies = [{"shape": PLANE, "material": MATTE}, ball(0.5, center.tolist(), material=MATTE)]
    picture = show(ABOVE, shadows=1, lights=[lamp], bodies=bodies)
    points, ids = points_seen(server)
    errors, shaded = shadow_errors(picture, points, ids == 1, unit(position - points), center, 0.5)
    assert shaded > 150 and errors.max(initial=0) < 0.06


@pytest.mark.parametrize("elevation_deg", [8, 35, 89])
def test_nothing_shades_itself_from_a_tabletop_to_a_kilometre(server, show, elevation_deg):
    slope = np.linspace(0, 20, 40)
    land = {"type": "heightfield", "size": [2000, 2000], "heights": [slope.tolist()] * 40}
    angle = math.radians(elevation_deg)
    view = {"eye": [0, -1000, 10.8], "target": [0, 0, -200], "width": 160, "height": 120}
    lights = [sun([math.cos(angle), 0, -math.sin(angle)])]
    without = show(view, lights=lights, bodies=[{"shape": land, "material": MATTE}])
    assert np.abs(fetch(server, "frame.png", WORLD) - without).max() <= 1
    assert fetch(server, "stats.json", WORLD)["counts"]["shadow_cascades"] == 4


def test_shadows_touch_their_objects_near_and_far(server, show):
    ground = box([2000, 2000, 1], [0, 0, -0.5], material=MATTE)
    posts = [(0.04, -0.05, 0.7), (2, -3, 25), (60, -90, 700)]
    bodies = [ground] + [box([size] * 3, [x, y, size / 2], material=MATTE) for size, x, y in posts]
    for size, x, y in posts:
        eye = [0, 0, 0.3 * y]
        view = {"eye": eye, "target": [0, y, 0], "width": 320, "height": 240}
        picture = show(view, shadows=1, lights=[sun([1, 0, -0.6])], bodies=bodies)
        points, ids = points_seen(server)
        beside = (np.abs(points[..., 1] - y) < 0.3 * size) & (np.abs(points[..., 0] - x - size) < 0.5 * size)
        assert (beside & (ids == 1)).sum() > 20
        assert picture[beside & (ids == 1)].max() < 10


def test_a_cut_out_has_holes_in_every_pass(server, show):
    leaf = box([2, 2, 0.001], [0, 0, 1], material={**MATTE, "texture": "scene:half.png"})
    bodies = [{"shape": PLANE, "material": MATTE}, leaf]
    picture = show(ABOVE, shadows=1, lights=[sun([0, 0.9, -1])], bodies=bodies)
    points, ids = points_seen(server)
    assert (ids[36, 38], ids[36, 58]) == (1, 2)
    behind = np.abs(points[..., 1] - 1.6) < 0.15
    assert picture[behind & (np.abs(points[..., 0] + 0.5) < 0.3)].min() > 200
    assert picture[behind & (np.abs(points[..., 0] - 0.5) < 0.3)].max() == 0


def test_a_missing_texture_is_obvious_and_named(tmp_path):
    ground = {"shape": PLANE, **unlit(texture="gone.png")}
    scene = write_scene(tmp_path, {"views": [ABOVE], "bodies": [ground]})
    assert "gone.png" in orrery("render", scene, "-o", tmp_path / "out.png").stderr
    red, green, blue = np.asarray(Image.open(tmp_path / "out.png").convert("RGB")).mean((0, 1))
    assert min(red, blue) > 100 and green < 30


def test_visuals_move_and_scale_with_their_parents(server, show):
    leaf = ball(0.1, [1, 0, 0])
    branch = {"position": [0, 0.5, 0], "euler_deg": [0, 0, 90], "scale": [0.5, 2, 1], "children": [leaf]}
    body = box([3, 3, 3], [1, 0, 0], euler_deg=[0, 0, 90], visual=branch)
    show({**ABOVE, "eye": [0, 0, 0.8]}, bodies=[body, box([9, 9, 1], [0, 0, -2], visual=False)])
    points, ids = points_seen(server)
    assert set(ids.flat) == {0, 1}
    assert np.abs(np.linalg.norm(points[ids == 1] / [0.05, 0.2, 0.1], axis=-1) - 1).max() < 0.02


def test_a_mesh_keeps_its_own_colours_unless_it_is_painted(show):
    def sides(file, **paint):
        sky = {**DARK, "ambient": 1, "ambient_color": "#ffffff"}
        picture = show(ABOVE, sky=sky, lights=[], models=[{"file": f"scene:{file}", "up": "z", **paint}])
        return picture[36, [38, 58]].tolist()

    assert sides("two.obj") == sides("two.obj", material={"specular": 0}) == [[255, 0, 0], [0, 0, 255]]
    assert sides("two.obj", scale=[-1, 1, 1]) == [[0, 0, 255], [255, 0, 0]]
    assert sides("two.obj", color="#00ff00") == [[0, 255, 0]] * 2
    assert np.abs(np.array(sides("tinted.obj")) - [255, 127.5, 0]).max() <= 1


def test_far_meshes_have_fewer_triangles_and_the_same_outline(server, show):
    x, y = np.meshgrid(np.linspace(-1, 1, 130), np.linspace(-1, 1, 130))
    hill = {"type": "heightfield", "size": [4, 4], "heights": np.exp(-4 * (x * x + y * y)).tolist()}
    view = {"eye": [0, -6, 1], "target": [0, 0, 0.4], "width": 160, "height": 120}
    drawn = show(view, frame=OPAQUE, bodies=[{"shape": hill, **unlit()}])[..., 0] > 0
    exact = fetch(server, "ids.npy", WORLD) == 1
    assert fetch(server, "stats.json", WORLD)["counts"]["triangles"] < 2 * 129 * 129 / 10
    assert exact.sum() > 1500 and (drawn != exact).sum(axis=0).max() <= 1


def test_a_sensor_body_is_seen_through_and_not_sensed(server, show):
    zone = box([1, 1, 1], [0, 0, 1], sensor=True)
    picture = show(ABOVE, bodies=[{"shape": PLANE, **unlit([1, 0, 0])}, zone])
    assert picture[36, 48, 0] > 200 and picture[36, 48, 1] > 50
    assert set(points_seen(server)[1].flat) == {1}


def screen(view, x):
    return box([2, 2, 0.01], [x, 0, 0], **unlit(texture={"view": view}))


def looking_down_at(name, x):
    return {"name": name, "eye": [x, 0, 1], "target": [x, 0, 0], "up": [0, 1, 0], "width": 32, "height": 32}


def test_monitors_are_drawn_in_the_order_that_they_need(show):
    views = [looking_down_at(name, x) for name, x in [("main", 0), ("second", 10), ("third", 20)]]
    marks = [box([1, 1, 0.01], [19.5, 0.5, 0], **unlit("#ff8000"))]
    picture = show(None, views=views, bodies=[screen("second", 0), screen("third", 10), *marks])
    assert picture[2, 2].tolist() == [255, 128, 0]
    assert picture[2, 29].max() == picture[29, 2].max() == 0


def test_views_that_show_each_other_are_an_error(server, show):
    views = [looking_down_at(name, x) for name, x in [("main", 50), ("a", 0), ("b", 10)]]
    show(None, views=views, bodies=[screen("b", 0), screen("a", 10)])
    detail = server.get(f"{WORLD}/frame.png?view=a", status=400)["detail"]
    assert "cycle" in detail and '"a"' in detail and '"b"' in detail


@pytest.mark.parametrize("light, expected", [(0.2, 0.4), (1, 0.6 + 0.4 * 1.4 / 1.8)])
def test_tone_mapping_follows_its_curve(show, light, expected):
    picture = show(ABOVE, frame=[*OPAQUE, post("tone_map", exposure=2)], bodies=[glowing_plane(light)])
    assert np.abs(picture - levels(expected)).max() <= 1


@pytest.mark.parametrize("threshold, expected", [(0.6, 0.5), (0.1, 0.5 + 0.5 * 0.4)])
def test_bloom_adds_a_share_of_the_light_past_its_threshold(show, threshold, expected):
    picture = show(ABOVE, frame=[*OPAQUE, post("bloom", threshold=threshold)], bodies=[glowing_plane(0.5)])
    assert np.abs(picture - levels(expected)).max() <= 1


def test_depth_of_field_blurs_only_what_is_out_of_focus(show):
    def edge_width(focus):
        frame = [*OPAQUE, post("depth_of_field", focus=focus, blur=0.05)]
        behind = {"shape": PLANE, "position": [0, 0, -0.06], **unlit("#000000")}
        white_half = box([9, 9, 0.1], [4.5, 0, -0.05], **unlit())
        row = show(ABOVE, frame=frame, bodies=[white_half, behind])[36, :, 0]
        return ((row > 25) & (row < 250)).sum()

    assert edge_width(5) == 0
    assert abs(edge_width(0.5) - 2 * 0.05 * 72 * (1 - 0.5 / 5)) <= 2.5


def test_motion_blur_is_as_long_as_the_shutter_is_open(show):
    def lit_columns(view):
        body = box([0.6, 0.6, 0.01], [0, 0, 0], name="it", mass=1, velocity=[5, 0, 0], **unlit())
        picture = show(view, frame=[*OPAQUE, post("motion_blur", shutter=0.1)], bodies=[body])
        return (picture[36, :, 0] > 0).sum()

    pixels_a_metre = 36 / math.tan(math.radians(22.5)) / 5
    assert abs(lit_columns(ABOVE) - (0.6 + 0.5) * pixels_a_metre) <= 2
    assert abs(lit_columns({**ABOVE, "follow": "it"}) - 0.6 * pixels_a_metre) <= 1


def test_an_effect_reads_the_targets_and_the_depth_that_it_is_given(show):
    source = """vec4 effect(vec2 uv) {
        float red = texture(image, uv).r * parameters[1];
        return vec4(red, texture(second_image, uv).g, depth_at(uv) / 10.0, 1.0);
    }"""
    frame = [
        {"pass": "opaque", "target": "plain"},
        post("tone_map", exposure=0.25, target="dim"),
        {"pass": "post", "shader": "mix", "input": "plain", "second_input": "dim", "parameters": [0, 0.5]},
    ]
    shaders = {"mix": {"type": "effect", "source": source}}
    picture = show(ABOVE, frame=frame, shaders=shaders, bodies=[glowing_plane(0.8)])
    assert np.abs(picture - levels(np.array([0.4, 0.2, 0.5]))).max() <= 1


def test_glsl_is_replaced_by_a_command_unless_it_does_not_compile(server, show):
    def paint(value):
        lines = ["// A comment.", "void surface(inout Surface s) {", f"s.color.rgb = {value};", "}"]
        return {"paint": {"source": "\n".join(lines)}}

    def replace(value, status):
        command = {"op": "set_stage", "shaders": paint(value)}
        return server.post(f"{WORLD}/commands", {"commands": [command]}, status=status)

    first = show(ABOVE, shaders=paint("vec3(1, 0, 0)"), bodies=[{"shape": PLANE, **unlit(shader="paint")}])
    assert (first == [255, 0, 0]).all()
    detail = replace("no_such_thing", 400)["detail"]
    assert "paint:3:" in detail and "no_such_thing" in detail
    assert not changed(first, fetch(server, "frame.png", WORLD)).any()
    replace("vec3(0, time, 0)", None)
    server.post(f"{WORLD}/step", {"ticks": 30})
    assert np.abs(fetch(server, "frame.png", WORLD) - levels(np.array([0, 0.5, 0]))).max() <= 1
    assert not changed(first, fetch(server, "frame.png", WORLD, tick=0)).any()


@pytest.mark.parametrize(
    "scene, named",
    [
        ({"materials": {"steel": {}}, "bodies": [{"shape": PLANE, "material": "stel"}]}, '"steel"'),
        ({"bodies": [{"shape": PLANE, "texture": "wood"}]}, 'no texture "wood"'),
        ({"materials": {"tv": {"texture": {"view": "gate"}}}}, 'no view "gate"'),
        ({"views": [{"name": "a"}, {"name": "a"}]}, "views[1]"),
        ({"views": [{"fx": 500, "fov_deg": 40}]}, "only one of"),
        ({"lights": [{"type": "point", "angle_deg": 9}]}, "angle_deg"),
        ({"frame": [*OPAQUE, post("bloom", input="other")]}, 'target "other"'),
        ({"frame": [*OPAQUE, post("bloom", exposure=2)]}, '"tone_map"'),
        ({"frame": [*OPAQUE, {"pass": "shadow"}]}, "comes first"),
        ({"frame": []}, "no pass draws"),
        ({"shaders": {"x": {"source": ""}}, "frame": [*OPAQUE, {"pass": "post", "shader": "x"}]}, '"effect"'),
        ({"models": [{"up": "y"}]}, '"file"'),
        ({"hud": [{}]}, '"sprite"'),
    ],
)
def test_a_bad_look_is_refused_with_its_cause(server, scene, named):
    assert named in server.post("/api/worlds", {"name": "bad", "scene": scene}, status=400)["detail"]
