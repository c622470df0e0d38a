"""Rays, shape casts, overlaps and closest points, against formulas."""

import math
import random

import pytest
from pytest import approx
from support.playground import Playground, ball, box
from support.scene_parts import GROUND

SPHERE = {"type": "sphere", "radius": 0.5}
CUBE = {"type": "box", "size": [1, 1, 1]}
ROW = [
    GROUND,
    box("near", [1, 1, 1], [2, 0, 1], tags=["crate"]),
    box("zone", [1, 1, 1], [4, 0, 1], sensor=True),
    box("middle", [1, 1, 1], [6, 0, 1], group=3, tags=["crate"]),
    ball("far", [10, 0, 1], radius=1),
]
ALONG = {"from": [0, 0, 1], "to": [20, 0, 1]}


@pytest.fixture(scope="module")
def server(serve_for_module):
    return serve_for_module("--paused")


@pytest.fixture(scope="module")
def row(server):
    return Playground(server, {"bodies": ROW})


def ask(world, route, **request):
    return world.server.post(f"{world.path}/{route}", request)


def refusal(world, route, status=400, **request):
    return world.server.post(f"{world.path}/{route}", request, status=status)["detail"]


@pytest.mark.parametrize(
    "keys, found",
    [
        ({}, ["near", "middle", "far"]),
        ({"sensors": True}, ["near", "zone", "middle", "far"]),
        ({"ignore": ["n*"]}, ["middle", "far"]),
        ({"ignore": ["#crate"]}, ["far"]),
        ({"only": ["far", "mid*"]}, ["middle", "far"]),
        ({"collides_with": 3}, ["middle"]),
        ({"collides_with": [0], "ignore": ["near"]}, ["far"]),
        ({"collides_with": []}, []),
    ],
)
def test_every_query_takes_the_same_filters(row, keys, found):
    nearest = found[0] if found else None
    for route, items, item in [
        ("raycast", "rays", ALONG),
        ("shapecast", "casts", {**ALONG, "shape": SPHERE}),
    ]:
        own, every = ask(row, route, **{items: [{**item, **keys}, {**item, **keys, "all": True}]})["hits"]
        assert (own and own["body"]) == nearest
        assert [hit["body"] for hit in every] == found
        assert ask(row, route, **{items: [item]}, **keys, all=True)["hits"] == [every]
    beam = {"type": "box", "size": [40, 0.1, 0.1]}
    assert ask(row, "overlap", shape=beam, position=[0, 0, 1], **keys)["bodies"] == found
    dot = {"type": "sphere", "radius": 0.01}
    above_ground = {**keys, "ignore": [*keys.get("ignore", []), "ground"]}
    assert ask(row, "closest", shape=dot, position=[0, 0, 1], **above_ground)["b"] == nearest


def test_a_rays_own_filter_replaces_that_of_the_request(row):
    rays = [ALONG, {**ALONG, "ignore": []}]
    hits = ask(row, "raycast", rays=rays, ignore=["#crate"])["hits"]
    assert [(hit["body"], hit["fraction"]) for hit in hits] == [
        ("far", approx(9 / 20)),
        ("near", approx(1.5 / 20)),
    ]


def test_a_cast_shape_stops_where_it_would_touch(row):
    casts = [
        {**ALONG, "shape": SPHERE},
        {**ALONG, "shape": CUBE, "euler_deg": [0, 0, 45]},
        {"shape": SPHERE, "from": [10, 0.9, 9], "to": [10, 0.9, -1]},
        {"body": "near", "to": [12, 0, 1]},
        {"shape": SPHERE, "from": [0, 5, 1], "to": [20, 5, 1]},
    ]
    sphere, cube, glancing, own, miss = ask(row, "shapecast", casts=casts)["hits"]
    assert sphere["fraction"] == approx(1 / 20, abs=1e-5) and sphere["point"] == approx([1.5, 0, 1], abs=1e-4)
    assert cube["fraction"] == approx((1.5 - math.sqrt(0.5)) / 20, abs=1e-5)
    assert cube["normal"] == approx([-1, 0, 0], abs=1e-4)
    assert glancing["fraction"] == approx((8 - 1.2) / 10, abs=1e-4)
    assert glancing["normal"] == approx([0, 0.6, 0.8], abs=1e-3)
    assert (own["body"], own["fraction"]) == ("middle", approx(0.3, abs=1e-5))
    assert miss is None


def test_an_overlap_goes_by_true_shapes(row):
    def at(gap):
        along = (1.5 + gap) / math.sqrt(2)
        return ask(row, "overlap", shape=SPHERE, position=[10 + along, along, 1])["bodies"]

    assert (at(-0.001), at(0.001)) == (["far"], [])
    assert ask(row, "overlap", shape=CUBE, position=[0, 0, 0.7], euler_deg=[45, 0, 0])["bodies"] == ["ground"]
    assert ask(row, "overlap", shape=CUBE, position=[0, 0, 0.7])["bodies"] == []
    assert ask(row, "overlap", body="near", position=[6.5, 0, 1])["bodies"] == ["middle"]


def test_closest_points_lie_on_both_bodies(row):
    found = ask(row, "closest", a="middle", b="far")
    assert found["distance"] == approx(2.5) and found["normal"] == approx([1, 0, 0])
    assert (found["point_a"], found["point_b"]) == (approx([6.5, 0, 1]), approx([9, 0, 1]))
    from_plane = ask(row, "closest", a="ground", b="near")
    assert from_plane["distance"] == approx(0.5) and from_plane["normal"] == approx([0, 0, 1])
    assert (from_plane["point_a"][2], from_plane["point_b"][2]) == approx((0, 0.5))
    assert ask(row, "closest", a="far", b="middle", position=[7.3, 0, 1])["distance"] == approx(-0.2)
    assert ask(row, "closest", a="far", b="near", position=[2, 0, 3001.5])["distance"] == approx(2999)
    assert ask(row, "closest", a="far", b="near", max_distance=6)["distance"] is None


def test_a_mesh_a_heightfield_and_hulls_answer_alike(server, tmp_path, serve):
    rng = random.Random(1)
    heights = [[rng.uniform(0.5, 1.5) for _ in range(5)] for _ in range(5)]
    lines = [f"v {i - 2} {j - 2} {heights[j][i]}" for j in range(5) for i in range(5)]
    hulls = []
    for j in range(4):
        for i in range(4):
            for corners in ([(0, 0), (1, 0), (1, 1)], [(0, 0), (1, 1), (0, 1)]):
                lines.append("f " + " ".join(str(5 * (j + v) + i + u + 1) for u, v in corners))
                top = [[i + u - 2, j + v - 2, heights[j + v][i + u]] for u, v in corners]
                hulls.append({"shape": {"type": "hull", "points": top + [[x, y, 0] for x, y, _ in top]}})
    (tmp_path / "ground.obj").write_text("\n".join(lines) + "\n")
    server = serve("--paused", "--root", f"here={tmp_path}")
    shapes = [
        {"type": "compound", "children": hulls},
        {"type": "mesh", "file": "here:ground.obj", "up": "z"},
        {"type": "heightfield", "size": [4, 4], "heights": heights},
    ]

    def point(z):
        return [rng.uniform(-1.4, 1.4), rng.uniform(-1.4, 1.4), z]

    rays = [{"from": point(2.2), "to": point(0.1)} for _ in range(200)]
    rays += [{"from": [x, y, 3], "to": [x, y, 0.1]} for x in (-1, 0, 0.5) for y in (-1, 0, 0.5)]
    answers = []
    for shape in shapes:
        world = Playground(server, {"bodies": [{"name": "ground", "shape": shape}]})
        casts = [{**ray, "shape": SPHERE} for ray in rays[:30]]
        hits = ask(world, "raycast", rays=rays)["hits"] + ask(world, "shapecast", casts=casts)["hits"]
        gaps = [ask(world, "closest", shape=SPHERE, position=ray["from"])["distance"] for ray in rays[:10]]
        answers.append([hit["fraction"] for hit in hits] + gaps)
    assert answers[1] == approx(answers[0], abs=5e-4) and answers[2] == approx(answers[1], abs=1e-5)


def test_queries_answer_for_any_tick_and_change_nothing(server):
    scene = {"bodies": [GROUND, ball("ball", [0, 0, 20], mass=1)]}
    world, untouched = Playground(server, scene), Playground(server, scene)
    world.run(30)
    height = world.number("ball.z")
    world.run(30)
    down = {"from": [0, 0, 30], "to": [0, 0, 0]}
    assert ask(world, "raycast", rays=[down], tick=30)["hits"][0]["point"][2] == approx(height + 0.25)
    cast = ask(world, "shapecast", casts=[{**down, "shape": SPHERE}], tick=30)
    assert cast["tick"] == 30 and cast["hits"][0]["point"][2] == approx(height + 0.25, abs=1e-3)
    assert ask(world, "closest", a="ball", b="ground", tick=30)["distance"] == approx(height - 0.25)
    for tick, found in [(0, ["ball"]), (60, [])]:
        assert ask(world, "overlap", shape=SPHERE, position=[0, 0, 20], tick=tick)["bodies"] == found
    world.run(100)
    untouched.run(160)
    assert world.state["hash"] == untouched.state["hash"]


def test_bad_queries_name_their_fault(server, row):
    assert "convex solids" in refusal(row, "overlap", shape={"type": "plane"})
    assert 'either "shape" or "body"' in refusal(row, "overlap", position=[0, 0, 0])
    assert '"from" is missing' in refusal(row, "shapecast", casts=[{"shape": SPHERE, "to": [0, 0, 0]}])
    assert 'did you mean "near"' in refusal(row, "closest", a="naer", b="far")
    assert "two different" in refusal(row, "closest", a="far", b="far")
    assert 'did you mean "ignore"' in refusal(row, "raycast", rays=[{**ALONG, "ignor": []}])
    planet = Playground(server, {"bodies": [{"name": "land", "shape": {"type": "terrain", "radius": 500}}]})
    assert "50 m across" in refusal(planet, "overlap", status=413, shape={"type": "sphere", "radius": 600})


def test_rules_and_the_console_cast_rays_and_shapes(row):
    assert row.number("ray([0, 0, 1], [20, 0, 1])") == approx(1.5)
    assert row.number("ray([0, 0, 1], [20, 0, 1], #crate).point.x") == approx(9)
    assert row.say("ray(near.position, near.position - [0, 0, 5]).normal") == "0 0 1"
    assert row.holds(
        "ray([0, 0, 1], [20, 0, 1]) hits #crate and ray([0, 0, 1], [20, 0, 1], near) hits middle"
    )
    assert not row.holds("ray([0, 5, 1], [20, 5, 1]) hits anything or ray([0, 5, 1], [20, 5, 1]) < 100")
    assert row.number("sweep(near, far.position)") == approx(3, abs=1e-4)
    assert row.number("gap(#crate, far)") == approx(2.5)
    assert "expected a point" in row.refusal("ray(near.z, far.position)")


@pytest.mark.parametrize(
    "rule",
    [
        "when player presses fire and ray([0, 0, 1], [20, 0, 1]) hits #crate: remove it",
        "when player presses fire\n  if ray([0, 0, 1], [20, 0, 1]) hits #crate\n"
        "    wait 2 ticks\n    remove it",
    ],
)
def test_a_rule_acts_on_what_its_ray_hits(server, rule):
    world = Playground(server, {"bodies": ROW, "rules": rule})
    for left in (["middle", "far"], ["far"], ["far"]):
        for line in ("input player buttons fire", "step 4", "input player", "step"):
            world.say(line)
        assert [name for name in world.bodies if name not in ("ground", "zone")] == left
