import json
import math
import re

import pytest
from pytest import approx
from support.harness import PROJECT
from support.playground import Playground, ball, box, capsule
from support.scene_parts import GROUND

G = 9.81


@pytest.fixture(scope="module")
def server(serve_for_module):
    return serve_for_module("--paused")


@pytest.fixture
def world(server):
    def create(*bodies, at=(0, 0, 0.9), character=None, ground=True, **keys):
        scene = {"bodies": [GROUND] * ground + [capsule(at), *bodies], **keys}
        return Playground(server, {**scene, "characters": [{"body": "player", **(character or {})}]})

    return create


def slope(degrees, foot=2):
    """A plane that rises along X from that place."""
    return {
        "name": "slope",
        "shape": {"type": "plane"},
        "position": [foot, 0, 0],
        "euler_deg": [0, -degrees, 0],
    }


@pytest.mark.parametrize("rate", [30, 60, 240])
def test_it_walks_at_its_speed_and_stops_in_its_braking_distance(world, rate):
    w = world(rate=rate)
    w.say("input axes 1 1")
    w.run(rate)
    player = w.bodies["player"]
    assert player["velocity"] == approx([5 / math.sqrt(2), 5 / math.sqrt(2), 0], abs=1e-3)
    assert math.hypot(*player["position"][:2]) == approx(5 - 5**2 / (2 * 40), abs=3 / rate)
    assert w.number("player.yaw") == approx(math.pi / 4, abs=0.01)
    w.say("input")
    w.run(rate)
    assert math.hypot(*w.bodies["player"]["position"][:2]) == approx(5, abs=0.02)
    assert w.holds("player is grounded and player touches ground and player.speed < 0.001")


@pytest.mark.parametrize("gravity", [G, 3.7])
def test_a_press_makes_one_jump_of_the_given_height(world, gravity):
    w = world(gravity=[0, 0, -gravity])
    w.run(2)
    w.say("input buttons jump")
    heights = [state["position"][2] - 0.9 for state in w.trace("player", 130)]
    assert max(heights) == approx(1.2, abs=0.02)
    assert sum(height > 0.01 for height in heights) == approx(60 * 2 * math.sqrt(2 * 1.2 / gravity), abs=2)


@pytest.mark.parametrize("speed", [0.1, 1])
@pytest.mark.parametrize(
    "height, limit, climbs",
    [(0.1, 0.35, True), (0.35, 0.35, True), (0.38, 0.35, False), (0.15, 0.1, False), (0.6, 0.6, True)],
)
def test_it_climbs_steps_up_to_its_limit(world, height, limit, climbs, speed):
    w = world(box("step", [40, 4, height], [21, 0, height / 2]), character={"step_height": limit})
    w.say(f"input axes {speed} 0")
    w.run(240)
    x, _, z = w.bodies["player"]["position"]
    assert (x > 1.5) == climbs
    assert z == approx(0.9 + height * climbs, abs=0.01)


def test_it_keeps_its_footing_up_and_down_stairs(world):
    stairs = [box(f"stair{i}", [8 - 0.6 * i, 2, 0.2], [5, 0, 0.1 + 0.2 * i]) for i in range(8)]
    w = world(
        *stairs,
        rules="var airborne\nvar top\nevery tick: top = max(top, player.z)\n"
        "while tick > 1 and player is not grounded: airborne += 1",
    )
    w.say("input axes 0.6 0")
    w.run(220)
    assert w.variables == {"airborne": 0, "top": approx(0.9 + 1.6, abs=0.02)}
    assert w.bodies["player"]["position"] == approx([3 * 220 / 60, 0, 0.9], abs=0.3)


@pytest.mark.parametrize("degrees", [20, 49])
def test_it_walks_up_a_gentle_slope_and_stands_there(world, degrees):
    w = world(slope(degrees))
    w.say("input axes 1 0")
    w.run(90)
    assert w.number("player.vz") == approx(5 * math.tan(math.radians(degrees)), abs=0.05)
    w.say("input")
    w.run(30)
    before = w.bodies["player"]["position"]
    w.run(240)
    assert w.bodies["player"]["position"] == approx(before, abs=0.005)


@pytest.mark.parametrize("degrees", [53, 70])
def test_a_steep_slope_stops_it_and_sheds_it(world, degrees):
    w = world(slope(degrees))
    w.say("input axes 1 0")
    assert max(state["position"][2] for state in w.trace("player", 70)) < 0.92
    w = world(slope(degrees, foot=0), at=(-1.2, 0, 0), ground=False)
    w.run(90)
    before = w.number("player.speed")
    w.run(60)
    assert w.number("player.speed") - before == approx(G * math.sin(math.radians(degrees)), rel=0.02)
    assert w.holds("player is not grounded")


def test_it_keeps_its_footing_and_its_speed_over_rolling_ground(world):
    heights = [[0.5 * math.sin(x / 2) * math.cos(y / 3) for x in range(81)] for y in range(41)]
    hills = {"name": "hills", "shape": {"type": "heightfield", "size": [40, 20], "heights": heights}}
    w = world(
        hills,
        at=(-15, -5, 1.6),
        ground=False,
        rules="var airborne\nwhile time > 1 and player is not grounded: airborne += 1",
    )
    w.run(60)
    w.say("input axes 0.96 0.28")
    w.run(360)
    walked = 5 * 6 - 5**2 / (2 * 40)
    assert w.bodies["player"]["position"][:2] == approx([-15 + 0.96 * walked, -5 + 0.28 * walked], abs=0.5)
    assert w.variables == {"airborne": 0}


def test_it_stands_still_on_a_loose_crate_and_weighs_on_it(world):
    w = world(box("crate", [1, 1, 1], [0, 0, 0.5], mass=10), at=(0.2, 0, 1.9))
    w.run(240)
    assert w.bodies["player"]["position"] == approx([0.2, 0, 1.9], abs=0.02)
    contacts = w.server.get(w.path + "/contacts")["contacts"]
    on_ground = sum(contact["impulse"] for contact in contacts if "ground" in (contact["a"], contact["b"]))
    assert on_ground * 60 == approx(80 * G, rel=0.02)


def test_it_slides_along_a_wall(world):
    w = world(box("wall", [1, 40, 4], [1.5, 0, 2]))
    w.say("input axes 1 1")
    w.run(120)
    assert w.bodies["player"]["velocity"] == approx([0, 5 / math.sqrt(2), 0], abs=0.02)
    assert w.holds("player touches wall")


def test_it_rides_a_platform_without_slipping(world):
    keys = [{"time": 1, "position": [4, 1, 3]}, {"time": 2, "position": [4, -3, 1]}]
    w = world(box("lift", [2, 2, 0.2], [0, 0, 0]), at=(0.5, 0, 1), ground=False)
    w.run(5)
    w.say(f"animate lift {json.dumps(keys)} repeat bounce")
    for _ in range(9):
        w.run(25)
        assert [float(part) for part in w.say("player.position - lift.position").split()] == approx(
            [0.5, 0, 1], abs=0.02
        )


def test_it_rides_a_turntable_at_its_radius(world):
    w = world(box("table", [6, 6, 0.2], [0, 0, 0], motion="kinematic"), at=(2, 0, 1), ground=False)
    w.run(5)
    w.say("set table angular_velocity 0 0 1")
    w.run(600)
    assert w.bodies["player"]["position"] == approx([2 * math.cos(10), 2 * math.sin(10), 1], abs=0.03)


@pytest.mark.parametrize("goal", ["by 1 0 0", "euler_deg 0 0 40"])
def test_a_loop_that_jumps_back_does_not_fling_its_rider(world, goal):
    w = world(box("belt", [20, 20, 0.2], [0, 0, 0]), at=(1, 0, 1), ground=False)
    w.run(5)
    w.say(f"move belt {goal} over 0.7s repeat loop")
    assert max(math.hypot(*state["velocity"]) for state in w.trace("player", 100)) < 1.5


@pytest.mark.parametrize("mass, moves", [(40, True), (400, False)])
def test_it_pushes_what_its_strength_can(world, mass, moves):
    """Friction holds the crate with 0.5 g m: 196 N or 1,962 N, against 600."""
    w = world(box("crate", [2, 2, 1], [1.4, 0, 0.5], mass=mass))
    w.say("input axes 0.5 0")
    w.run(120)
    assert w.number("crate.x - 1.4") > 3 if moves else w.number("crate.x - 1.4") < 0.05


def test_it_carries_a_light_thing_and_puts_it_down(world):
    w = world(
        box("crate", [0.4, 0.4, 0.4], [0.9, 0, 0.2], mass=5), box("behind", [0.4] * 3, [-0.6, 0, 0.2], mass=5)
    )
    w.say("input buttons grab")
    w.run(30)
    w.say("input axes 0 0.5 buttons grab")
    w.run(120)
    assert w.holds("player carries crate and crate.z > 0.8 and crate.y - player.y > 0.5 and player.y > 4")
    w.say("input")
    w.run(90)
    assert w.holds("not player carries anything and crate touches ground")


def test_it_swings_from_a_rope_as_a_pendulum_and_leaps_off(world):
    hook = ball("hook", [0, 0, 10], 0.05, tags=["rope"])
    w = world(hook, at=(4.05 * math.sin(0.2), 0, 10 - 4.05 * math.cos(0.2)), character={"reach": 5})
    w.say("input buttons grab")
    xs = [state["position"][0] for state in w.trace("player", 190)]
    crossings = [tick for tick in range(1, len(xs)) if xs[tick - 1] * xs[tick] < 0]
    assert (crossings[1] - crossings[0]) / 60 == approx(math.pi * math.sqrt(4 / G), abs=0.04)
    w.say("input buttons grab jump")
    w.run(2)
    assert w.holds("player.vz > 4 and not player carries hook") and w.state["joints"] == []


def test_an_impulse_throws_it_off_the_ground(world):
    w = world()
    w.run(5)
    w.say("impulse player 0 0 70 * 6")
    assert max(state["position"][2] for state in w.trace("player", 45)) == approx(
        0.9 + 6**2 / (2 * G), abs=0.03
    )


def test_holding_forward_walks_right_round_a_planet(world):
    w = world(
        ball("planet", [0, 0, 0], 10),
        at=(0, 0, 10.9),
        ground=False,
        gravity_sources=[{"radius": 10}],
        character={"heading": [1, 1, 0], "faces": "heading"},
    )
    w.run(30)
    w.say("input axes y 1")
    lap = round(60 * (2 * math.pi * 10.9 / 5))
    for eighth in range(1, 9):
        w.run(lap // 8)
        angle = (eighth * (lap // 8) / 60 * 5 - 0.31) / 10.9
        across = 10.9 * math.sin(angle) / math.sqrt(2)
        assert w.bodies["player"]["position"] == approx([across, across, 10.9 * math.cos(angle)], abs=0.3)
        assert w.holds("player is grounded and length(player.up - player.position / 10.9) < 0.06")


def test_turning_steers_it_and_a_command_changes_only_what_it_gives(world):
    w = world(character={"speed": 2, "player": "one"})
    w.say("character player turn_speed_deg 90; input one axes turn 1")
    w.run(60)
    w.say("input one axes y 1")
    w.run(30)
    assert w.bodies["player"]["velocity"] == approx([2, 0, 0], abs=0.01)


def test_characters_and_keyframed_bodies_may_exclude_others(server):
    bodies = [
        ball("crate", [9, 0, 0], mass=1, gravity_scale=0),
        box("door", [1, 1, 1], [7, 0, 0], exclude=["crate"]),
        capsule([0, 0, 0.9], exclude=["door"]),
    ]
    keyframes = [{"body": "door", "keys": [{"time": 0.5, "position": [11, 0, 0]}]}]
    w = Playground(server, {"bodies": bodies, "keyframes": keyframes, "characters": [{"body": "player"}]})
    w.run(30)
    assert (w.number("door.x"), w.number("crate.x")) == approx((11, 9), abs=1e-4)


def test_keyframes_pass_through_their_keys_and_end_at_rest(server):
    keys = [
        {"time": 0, "position": [1, 0, 0]},
        {"time": 1, "position": [3, 0, 0]},
        {"time": 1.5, "euler_deg": [0, 0, 90]},
    ]
    w = Playground(
        server, {"bodies": [box("door", [1, 1, 1], [0, 0, 0])], "keyframes": [{"body": "door", "keys": keys}]}
    )
    assert w.number("door.x") == 1
    w.run(15)
    assert (w.number("door.x"), w.number("door.vx")) == approx((1.5, 2), abs=1e-4)
    w.run(60)
    assert (w.number("door.x"), w.number("door.yaw")) == approx((3, math.pi / 4), abs=1e-4)
    w.run(30)
    assert w.holds("door.x == 3 and door.spin == 0") and w.number("door.yaw") == approx(math.pi / 2)
    w.say("move door by 0 0 4 over 1s ease smooth")
    w.run(15)
    assert w.number("door.z") == approx(4 * 0.25**2 * (3 - 2 * 0.25))
    w.say("stop door")
    w.run(15)
    assert w.number("door.z") == approx(0.625)
    w.say("move door to 0 0 0")
    assert w.number("length(door.position)") == 0


@pytest.mark.parametrize(
    "keys, message",
    [
        (
            {"characters": [{"body": "plyer"}]},
            'characters[0].body: no body is named "plyer"; did you mean "player"?',
        ),
        ({"characters": [{"body": "ground"}]}, "a capsule with a mass"),
        ({"characters": [{"body": "player", "sped": 1}]}, 'did you mean "speed"'),
        ({"keyframes": [{"body": "player", "keys": [{"time": 1}]}]}, '"player" is dynamic'),
        (
            {"keyframes": [{"body": "ground", "keys": [{"time": 1}, {"time": 1}]}]},
            "keys[1].time: it must be later",
        ),
    ],
)
def test_bad_definitions_are_named(server, keys, message):
    scene = {"bodies": [GROUND, capsule([0, 0, 1])], **keys}
    assert message in server.post("/api/worlds", {"name": "bad", "scene": scene}, status=400)["detail"]


def test_the_manuals_scene_runs(server):
    w = Playground(
        server,
        json.loads(re.search(r"```json\n(.*?)```", (PROJECT / "docs/characters.md").read_text(), re.S)[1]),
    )
    w.say("input axes x 1")
    w.run(120)
    assert w.holds("lift.z == 3 and player.x > 1")


@pytest.mark.parametrize("faces, start", [("movement", 0), ("heading", math.pi / 2)])
def test_it_turns_with_its_platform(world, faces, start):
    table = {"name": "table", "shape": {"type": "cylinder", "radius": 5, "height": 0.2}}
    table |= {"motion": "kinematic", "angular_velocity": [0, 0, 0.5]}
    w = world(table, at=(3, 0, 1), ground=False, character={"faces": faces})
    w.run(120)
    assert w.number("player.yaw") == approx(start + 1, abs=0.02)


def press(speed, start, end, size):
    seconds = math.dist(start, end) / speed
    return box("press", size, start), [{"body": "press", "keys": [{"time": seconds, "position": end}]}]


@pytest.mark.parametrize("speed", [0.5, 1.5, 12])
@pytest.mark.parametrize(
    "between", [[], [box("crate", [0.6, 0.6, 0.3], [0, 0, 1.96], mass=5, fixed_rotation=True)]]
)
def test_a_press_never_pushes_it_through_the_floor(world, speed, between):
    floor = box("floor", [20, 20, 0.05], [0, 0, -0.025])
    body, keyframes = press(speed, [0, 0, 2.4], [0, 0, 0.9], [2, 2, 0.2])
    w = world(
        floor,
        body,
        *between,
        ground=False,
        keyframes=keyframes,
        rules="var hits\nwhen press crushes player: hits += 1",
    )
    heights = [state["position"][2] for state in w.trace("player", int(90 / speed) + 30)]
    assert min(heights) > 0.9 - (0.2 if between else 0.01) and heights[-1] == approx(0.9, abs=0.005)
    assert w.variables["hits"] == 1
    w.say("input axes 1 0")
    w.run(60)
    w.say("input axes -1 0")
    w.run(90)
    assert w.holds("player touches press and player.x > 1")


def test_a_rising_floor_takes_it_through_the_ceiling_and_a_moving_wall_goes_through_it(world):
    body, keyframes = press(2, [0, 0, -0.1], [0, 0, 3.9], [2, 2, 0.2])
    w = world(body, box("ceiling", [4, 4, 0.2], [0, 0, 2.5]), ground=False, keyframes=keyframes)
    assert [(e["a"], e["b"]) for e in w.step(150) if e["type"] == "crush"] == [("player", "ceiling")]
    assert w.bodies["player"]["position"] == approx([0, 0, 4.9], abs=0.01)

    body, keyframes = press(2, [-1, 0, 1], [3, 0, 1], [0.2, 4, 2])
    w = world(body, box("wall", [0.1, 4, 2], [1.5, 0, 1]), keyframes=keyframes)
    assert [(e["a"], e["b"]) for e in w.step(150) if e["type"] == "crush"] == [("player", "press")]
    assert w.bodies["player"]["position"] == approx([1.1, 0, 0.9], abs=0.05)


def test_being_pushed_or_carrying_a_load_is_no_crush(world):
    body, keyframes = press(3, [-1, 0, 1], [5, 0, 1], [0.2, 4, 2])
    w = world(body, box("hat", [0.6] * 3, [0, 0, 2.4], mass=200), keyframes=keyframes)
    assert [event for event in w.step(150) if event["type"] == "crush"] == []
    assert w.number("player.x") > 5.4
