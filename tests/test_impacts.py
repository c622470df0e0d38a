"""What a touch reports, explosions and conveyors, against formulas."""

import math

import numpy
import pytest
from pytest import approx
from support.harness import orrery, orrery_json, write_scene
from support.playground import Playground, ball, box, capsule
from support.scene_parts import GROUND

G = 9.81
WEIGHTLESS = {"gravity": [0, 0, 0]}


@pytest.fixture(scope="module")
def server(serve_for_module):
    return serve_for_module("--paused")


def touches(events):
    return [event for event in events if event["type"] == "touch"]


@pytest.mark.parametrize("settings", [{}, {"substeps": 1}, {"rate": 30, "substeps": 8}])
@pytest.mark.parametrize("restitution", [0, 0.6])
def test_a_fall_reports_its_speed_and_whole_impulse_wherever_in_the_tick_it_lands(
    server, settings, restitution
):
    drops = [4.6 + 0.02 * i for i in range(12)]
    bodies = [
        box(f"b{i}", [0.5] * 3, [2 * i, 0, drop + 0.25], mass=2, restitution=restitution)
        for i, drop in enumerate(drops)
    ]
    world = Playground(server, {"bodies": [GROUND, *bodies], **settings})
    rate = settings.get("rate", 60)
    first = {event["b"]: event for event in reversed(touches(world.step(int(1.1 * rate))))}
    for i, drop in enumerate(drops):
        event, speed = first[f"b{i}"], math.sqrt(2 * G * drop)
        assert event["speed"] == approx(speed, rel=1e-3)
        assert event["impulse"] == approx(2 * (1 + restitution) * speed, abs=2 * 2 * G / rate)
        assert event["normal"] == approx([0, 0, 1], abs=1e-3)
        assert event["point"] == approx([2 * i, 0, 0], abs=0.01)


def test_a_glancing_blow_between_two_balls_goes_by_their_reduced_mass(server):
    bodies = [
        ball("a", [-2, 0, 0], radius=0.5, mass=3, velocity=[5, 0, 0], friction=0),
        ball("b", [0, 0.6, 0], radius=0.5, mass=1, friction=0),
    ]
    (event,) = touches(Playground(server, {"bodies": bodies, **WEIGHTLESS}).step(40))
    assert event["normal"] == approx([0.8, 0.6, 0], abs=0.02)
    assert event["speed"] == approx(5 * 0.8, rel=0.02)
    assert event["impulse"] == approx(3 * 1 / (3 + 1) * 5 * 0.8, rel=0.02)


@pytest.mark.parametrize("speed", [10, 30])
def test_a_ball_glances_off_a_fixed_one_alike_wherever_in_the_tick_they_meet(server, speed):
    bodies = []
    for i in range(8):
        start = [-2 - speed / 60 * i / 8, 0.8, 3 * i]
        bodies += [
            ball(f"post{i}", [0, 0, 3 * i], radius=0.5),
            ball(f"b{i}", start, radius=0.5, mass=1, friction=0, velocity=[speed, 0, 0]),
        ]
    events = touches(Playground(server, {"bodies": bodies, **WEIGHTLESS}).step(15))
    substep_turn = speed / 240
    assert [event["speed"] / speed for event in events] == approx([0.6] * 8, abs=0.6 * substep_turn)


@pytest.mark.parametrize("under", ["a light box", "a belt"])
def test_a_blow_is_whole_on_what_leans_or_slides_wherever_in_the_tick_it_lands(server, under):
    drops = [3.7 + 0.012 * i for i in range(12)]
    bodies = [box(f"b{i}", [0.5] * 3, [3 * i, 0, drop + 1.25], mass=4) for i, drop in enumerate(drops)]
    if under == "a belt":
        bodies.append(box("belt", [90, 9, 1], [0, 0, 0.5], surface_velocity=[9, 0, 0], friction=0.3))
    else:
        bodies += [GROUND, *[box(f"pad{i}", [1] * 3, [3 * i, 0, 0.5], mass=1) for i in range(12)]]
    world = Playground(server, {"bodies": bodies})
    first = {event["a"]: event for event in reversed(touches(world.step(60)))}
    assert [first[f"b{i}"]["impulse"] for i in range(12)] == approx(
        [4 * math.sqrt(2 * G * drop) for drop in drops], rel=0.15
    )


def test_a_body_that_starts_at_rest_reports_no_speed(server):
    (event,) = touches(
        Playground(server, {"bodies": [GROUND, box("b", [1] * 3, [0, 0, 0.5], mass=1)]}).step(5)
    )
    assert (event["speed"], event["impulse"]) == approx((0, G / 60), abs=1e-3)


def test_rules_sql_and_the_event_log_see_the_same_impact(serve, tmp_path):
    rules = """
        var speed; var impulse; var up; var later
        when #crate touches ground and touch.speed > 5
            speed = touch.speed; impulse = touch.impulse; up = touch.normal.z
            remove it
            wait 3 ticks
            later = touch.point.x
    """
    crates = [
        box(name, [0.5] * 3, at, mass=1, tags=["crate"])
        for name, at in [("high", [2, 0, 5]), ("low", [0, 0, 1])]
    ]
    expect = [
        {"eventually": "low touches ground and touch.speed > 3.8"},
        {"never": "low touches ground and touch.speed > 3.9"},
    ]
    scene = {"bodies": [GROUND, *crates], "rules": rules, "test": {"ticks": 80, "expect": expect}}
    path, recording = write_scene(tmp_path, scene), tmp_path / "run.orrery"
    orrery("test", path)
    state = orrery_json("run", path, "--ticks", 80, "--record", recording)
    seen = state["variables"]
    assert [body["name"] for body in state["bodies"]] == ["ground", "low"]
    assert (seen["speed"], seen["up"], seen["later"]) == approx((math.sqrt(2 * G * 4.75), -1, 2), abs=0.01)
    assert seen["impulse"] == approx(seen["speed"], abs=G / 60)
    columns = ", ".join(f"touch_{name} as {name}" for name in ["x", "nz", "speed", "impulse"])
    rows = orrery_json("sql", recording, f"select type, {columns} from event_log where b = 'high'")
    assert rows[0] == approx(
        {"type": "touch", "x": 2, "nz": 1, "speed": seen["speed"], "impulse": seen["impulse"]}, abs=0.01
    )
    assert rows[1] == {"type": "part", "x": None, "nz": None, "speed": None, "impulse": None}
    orrery("export", recording, "--table", "events", "--only", "high", "-o", tmp_path / "events.npy")
    events = numpy.load(tmp_path / "events.npy")
    speeds = events["touch_speed"][events["b"] == "high"]
    assert list(speeds) == approx([seen["speed"], math.nan], abs=0.01, nan_ok=True)
    server = serve(recording)
    (world,) = server.get("/api/worlds")["worlds"]
    logged = touches(server.get(f"/api/worlds/{world['name']}/events")["events"])[-1]
    assert (logged["speed"], logged["impulse"]) == approx((seen["speed"], seen["impulse"]))


def test_a_body_named_touch_keeps_its_speed_in_rules(server):
    bodies = [
        GROUND,
        ball("touch", [9, 0, 9], mass=1, velocity=[2, 0, 0], gravity_scale=0),
        ball("b", [0, 0, 1], mass=1),
    ]
    world = Playground(server, {"bodies": bodies, "rules": "var v\nwhen b touches ground: v = touch.speed"})
    world.run(40)
    assert world.variables["v"] == 2
    assert "A touches B" in world.refusal("print touch.impulse")


def test_an_explosion_falls_off_with_distance_and_keeps_to_its_filters(server):
    bodies = [
        ball("near", [1.25, 0, 0], mass=2),
        ball("far", [0, -3.25, 0], mass=2),
        ball("outside", [0, 4.3, 0], mass=2),
        ball("spared", [-1.25, 0, 0], mass=2, tags=["safe"]),
        box("post", [0.1] * 3, [0, 0, -1]),
        box("plank", [4, 0.2, 0.2], [1.5, 0, 2.1], mass=3),
    ]
    world = Playground(server, {"bodies": bodies, **WEIGHTLESS})
    world.say("explode 0 0 0 4 impulse 8 speed 1 ignore #safe")
    found = world.bodies
    assert found["near"]["velocity"] == approx([(8 / 2 + 1) * 0.75, 0, 0], abs=1e-3)
    assert found["far"]["velocity"] == approx([0, -(8 / 2 + 1) * 0.25, 0], abs=1e-3)
    assert found["outside"]["velocity"] == found["spared"]["velocity"] == [0, 0, 0]
    impulse = (8 + 3) * 0.5
    assert found["plank"]["velocity"] == approx([0, 0, impulse / 3], abs=1e-3)
    assert found["plank"]["angular_velocity"] == approx([0, impulse * 1.5 / (3 * 16.04 / 12), 0], abs=1e-3)
    assert '"impulse", "speed" or both' in world.refusal("explode 0 0 0 4")


def test_an_explosions_filters_name_bodies_as_the_rest_of_a_rule_does(server):
    bodies = [ball(name, [x, 0, 0], mass=1, tags=[name]) for name, x in [("bomb", 0), ("a", 1), ("b", -1)]]
    rules = """
        when #bomb.x == 0: explode it.position 3 speed 4 ignore it #b
        when #b.x < 0: wait 2 ticks; explode bomb.position 3 speed 8 only it
    """
    world = Playground(server, {"bodies": bodies, "rules": rules, **WEIGHTLESS})
    world.run(5)
    assert [world.number(f"{name}.speed") for name in ("bomb", "a", "b")] == approx([0, 3, 6], abs=1e-3)
    assert 'did you mean "bomb"' in world.refusal("explode 0 0 0 3 speed 1 ignore a bomp")
    assert 'no tag is named "bomp"' in world.refusal("at start: explode 0 0 0 3 speed 1 only #bomp")


def belt(**keys):
    """Its surface runs along the world's Y, at 2 m/s."""
    return box("belt", [40, 6, 1], [0, 0, -0.5], euler_deg=[0, 0, 90], surface_velocity=[2, 0, 0], **keys)


# Under a load a hundred times its mass, the crate's contact is solved exactly and not in the lanes.
@pytest.mark.parametrize("load", [[], [box("load", [0.9] * 3, [0, 0, 0.95], mass=100, friction=2)]])
def test_a_conveyor_brings_a_crate_to_its_speed_by_friction(server, load):
    crate = box("crate", [2, 2, 0.5], [0, 0, 0.25], mass=1)
    world = Playground(server, {"bodies": [belt(), crate, *load]})
    world.run(15)
    assert world.bodies["crate"]["velocity"] == approx([0, 0.5 * G * 0.25, 0], abs=0.01)
    world.run(105)
    assert world.bodies["crate"]["velocity"] == approx([0, 2, 0], abs=1e-3)
    assert world.number("crate.y") == approx(2 * 2 - 2**2 / (2 * 0.5 * G), abs=0.01)
    world.say("set belt surface_velocity 0 0 0")
    world.run(90)
    assert world.holds("crate is asleep")
    world.say("set belt surface_velocity 0.005 0 0")
    world.run(90)
    assert world.bodies["crate"]["velocity"] == approx([0, 0.005, 0], abs=2e-4)


@pytest.mark.parametrize("substeps", [4, 16])
def test_a_conveyor_carries_a_robot_on_soft_contacts_at_its_own_speed(tmp_path, substeps):
    (tmp_path / "block.xml").write_text(
        '<mujoco><worldbody><body name="block"><freejoint/><geom type="box" size="0.5 0.5 0.1"/>'
        "</body></worldbody></mujoco>"
    )
    robot = {"name": "r", "file": "block.xml", "position": [0, 0, 0.1]}
    scene = write_scene(tmp_path, {"bodies": [belt()], "robots": [robot], "substeps": substeps})
    block = orrery_json("run", scene, "--ticks", 90)["bodies"][-1]
    assert block["velocity"] == approx([0, 2, 0], abs=1e-3)


def test_a_tracked_body_drives_itself_and_a_belt_carries_a_character(server):
    tank = box("tank", [2, 2, 0.5], [30, 0, 0.25], mass=50, surface_velocity=[-1, 0, 0])
    floor = box("floor", [20, 20, 1], [30, 0, -0.5])
    scene = {"bodies": [belt(), floor, tank, capsule([0, 0, 0.9])], "characters": [{"body": "player"}]}
    world = Playground(server, scene)
    world.run(60)
    assert world.bodies["tank"]["velocity"] == approx([1, 0, 0], abs=1e-3)
    assert world.bodies["player"]["velocity"] == approx([0, 2, 0], abs=1e-3)
    saved = Playground(server, server.get(world.path + "/scene"))
    assert server.get(saved.path + "/bodies/belt")["surface_velocity"] == [2, 0, 0]
