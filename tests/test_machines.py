"""Ball joints, wheels, gears and joints that change as they run, against formulas."""

import math
import random

import numpy
import pytest
from pytest import approx
from support.harness import EXAMPLES, orrery, orrery_json, read_scene, write_scene
from support.playground import Playground, ball, box
from support.scene_parts import GROUND

G = 9.81
WEIGHTLESS = {"gravity": [0, 0, 0], "sleep": False}
# Its moment of inertia is 1 about every axis.
GLOBE = {"shape": {"type": "sphere", "radius": 0.5}, "mass": 10}


@pytest.fixture(scope="module")
def server(serve_for_module):
    return serve_for_module("--paused")


def joints_of(world):
    return {joint["name"]: joint for joint in world.server.get(world.path + "/joints")["joints"]}


def globe_on(server, spin=(0, 0, 0), **joint):
    body = {"name": "globe", **GLOBE, "angular_velocity": list(spin)}
    joint = {"name": "j", "type": "ball", "a": None, "b": "globe", "axis": [1, 0, 0], **joint}
    return Playground(server, {"bodies": [body], "joints": [joint], **WEIGHTLESS})


def relative_swing_and_twist(a, b):
    """Of the rotation b against a, about X."""
    (av, aw), (bv, bw) = [(numpy.array(q[:3]), q[3]) for q in (a, b)]
    x, y, z = aw * bv - bw * av - numpy.cross(av, bv)
    w = aw * bw + av @ bv
    return 2 * math.atan2(math.hypot(y, z), math.hypot(x, w)), 2 * math.atan(x / w)


LIMITED = {
    "ball": {"type": "ball", "limits": [0, 1.2], "twist_limits": [-0.8, 0.8]},
    "sprung ball": {
        "type": "ball",
        "limits": [0, 1.2],
        "twist_limits": [-0.8, 0.8],
        "stiffness": 0.05,
        "friction": 0.01,
    },
    "6dof": {"type": "6dof", "angular_limits": [[-0.8, 0.8], [-1.2, 1.2], [-1.2, 1.2]]},
}


# Seven joints that hang from nothing are iterated in the lanes, and two are solved exactly.
@pytest.mark.parametrize("links", [3, 8])
@pytest.mark.parametrize("kind", LIMITED)
def test_a_thrashed_chain_reaches_its_swing_and_twist_limits_and_keeps_them(server, kind, links):
    rng = random.Random(links)
    bodies = [
        box(f"b{i}", [0.4, 0.2, 0.2], [0.5 * i, 0, 0], mass=2, collides_with=[], angular_damping=0.5)
        for i in range(links)
    ]
    joints = [
        {**LIMITED[kind], "a": f"b{i}", "b": f"b{i + 1}", "anchor": [0.5 * i + 0.25, 0, 0], "axis": [1, 0, 0]}
        for i in range(links - 1)
    ]
    commands = [
        {
            "tick": tick,
            "op": "force",
            "body": body["name"],
            "torque": [rng.uniform(-1, 1) * most for most in (0.5, 2, 2)],
            "ticks": 30,
        }
        for tick in range(0, 300, 30)
        for body in bodies
    ]
    world = Playground(server, {"bodies": bodies, "joints": joints, "commands": commands, **WEIGHTLESS})
    angles = []
    for _ in range(150):
        stepped = server.post(world.path + "/step", {"ticks": 2, "observe": ["bodies"]})["bodies"]
        angles += [
            relative_swing_and_twist(a["rotation"], b["rotation"]) for a, b in zip(stepped, stepped[1:])
        ]
    assert numpy.abs(angles).max(axis=0) == approx([1.2, 0.8], abs=0.02 if links == 3 else 0.07)


def test_a_heap_of_ragdolls_comes_to_rest_within_its_limits(server):
    dummy = read_scene(EXAMPLES / "driving/scene.json")["templates"]["dummy"]
    dummy["joints"] = [{**joint, "friction": 0} for joint in dummy["joints"]]
    rng = random.Random(3)
    place = [
        {
            "template": "dummy",
            "position": [rng.uniform(-0.3, 0.3), rng.uniform(0.5, 1.1), 1 + 0.6 * i],
            "euler_deg": [90, 0, rng.uniform(-30, 30)],
        }
        for i in range(8)
    ]
    world = Playground(server, {"bodies": [GROUND], "templates": {"dummy": dummy}, "place": place})
    world.run(200)
    balls = [joint for joint in joints_of(world).values() if joint["type"] == "ball"]
    assert max(joint["position"] - joint["limits"][1] for joint in balls) == approx(0, abs=0.03)
    assert max(abs(joint["twist"]) - joint["twist_limits"][1] for joint in balls) == approx(0, abs=0.03)


def test_a_6dof_swings_within_the_ellipse_through_its_limits(server):
    limits = [[-0.1, 0.1], [-0.3, 1.0], [-0.5, 0.2]]
    for torque, (y, z) in [([0, 1, 0], (1, 0)), ([0, -1, 0], (-0.3, 0)), ([0, 0, 1], (0, 0.2))]:
        world = globe_on(server, type="6dof", angular_limits=limits, angular_damping=[2, 2, 2])
        world.say(f"force globe torque {torque} ticks 400")
        world.run(400)
        _, qy, qz, qw = world.bodies["globe"]["rotation"]
        assert (2 * math.atan2(qy, qw), 2 * math.atan2(qz, qw)) == approx((y, z), abs=0.01)
    world.say("force globe torque 0 3 -3 ticks 400")
    world.run(400)
    x, y, z, w = world.bodies["globe"]["rotation"]
    swing = numpy.array([w * y - x * z, w * z + x * y])
    swing *= relative_swing_and_twist([0, 0, 0, 1], [x, y, z, w])[0] / numpy.linalg.norm(swing)
    assert (
        math.hypot(swing[0] / 1.0, swing[1] / 0.5) == approx(1, abs=0.005)
        and swing[0] > 0.3
        and swing[1] < -0.1
    )


def test_check_warns_of_a_range_that_a_joint_cannot_keep(tmp_path):
    def warnings(**joint):
        scene = {
            "bodies": [{"name": "globe", **GLOBE}],
            "joints": [{"name": "j", "a": None, "b": "globe", **joint}],
        }
        return " ".join(orrery_json("check", write_scene(tmp_path, scene))["warnings"])

    assert "about its X, and keeps to -1.5 to 1.5" in warnings(
        type="6dof", angular_limits=[[-2, 2], None, None]
    )
    assert "about its Z" in warnings(type="6dof", angular_limits=[[-1, 1], [-1, 1], [0, 3.1]])
    assert "twist_limits" in warnings(type="ball", twist_limits=[-1, 1])
    assert (
        warnings(type="6dof", angular_limits=[[-3, 3], [-2, 2], [-2, 2]]) == warnings(**LIMITED["ball"]) == ""
    )


@pytest.mark.parametrize("axis", [(1, 0, 0), (0, 0.6, 0.8), (0.6, 0, -0.8)])
def test_a_balls_spring_swings_about_any_axis_with_its_period(server, axis):
    world = globe_on(server, spin=[3 * part for part in axis], stiffness=4)
    for state, tick in zip(world.trace("globe", 120), range(1, 121)):
        angle = 3 / 2 * math.sin(2 * tick / 60)
        assert state["rotation"][:3] == approx([math.sin(angle / 2) * part for part in axis], abs=0.005)


@pytest.mark.parametrize("axis", [(1, 0, 0), (0, 0.6, 0.8)])
def test_a_balls_friction_stops_it_in_its_braking_angle_and_holds_a_lesser_torque(server, axis):
    world = globe_on(server, spin=[2 * part for part in axis], friction=2)
    world.run(70)
    world.say(f"force globe torque {[1.9 * part for part in axis]} ticks 60")
    world.run(60)
    assert world.number("abs(j.twist) + j.position") == approx(2**2 / (2 * 2), abs=0.01)


def test_a_balls_motor_turns_b_about_the_axes_of_a_and_holds_a_weight(server):
    bodies = [
        box("base", [0.1] * 3, [0, 0, 0], euler_deg=[0, 0, 90]),
        box("arm", [1, 0.1, 0.1], [0.5, 0, 0], mass=2),
    ]
    joint = {"name": "j", "type": "ball", "a": "base", "b": "arm", "anchor": [0, 0, 0], "axis": [1, 2, 3]}
    world = Playground(server, {"bodies": bodies, "joints": [joint]})
    world.say("motor j euler_deg -60 0 0")
    world.run(60)
    assert world.bodies["arm"]["position"] == approx([0.25, 0, 0.5 * math.sin(math.pi / 3)], abs=1e-3)
    assert world.number("j.effort") == approx(2 * G * 0.25, rel=0.01)
    world.say("motor j rotation 0 0 0 1 kp 100 kd 20")
    world.run(120)
    sag = math.asin(-2 * world.number("arm.z"))
    assert 100 * sag == approx(2 * G * 0.5 * math.cos(sag), rel=0.01)
    assert joints_of(world)["j"]["motor"]["rotation"] == [0, 0, 0, 1]
    assert 'give it a "rotation"' in world.refusal("motor j position 1")
    world.say("motor j off")
    world.run(25)
    assert world.number("arm.z") < -0.4


WHEELS = {"fl": (1.25, 0.8), "fr": (1.25, -0.8), "rl": (-1.25, 0.8), "rr": (-1.25, -0.8)}
SPHERE_TYRE = {"shape": {"type": "sphere", "radius": 0.4}}
CYLINDER_TYRE = {"shape": {"type": "cylinder", "radius": 0.4, "height": 0.2}, "euler_deg": [90, 0, 0]}


def car(server, tyre=SPHERE_TYRE, ground=GROUND, yaw=0):
    bodies = [box("chassis", [3.6, 1.4, 0.4], [0, 0, 0.7], mass=800)]
    bodies += [
        {"name": name, **tyre, "mass": 25, "friction": 2, "position": [*at, 0.4]}
        for name, at in WHEELS.items()
    ]
    joints = [
        {
            "name": name,
            "type": "wheel",
            "a": "chassis",
            "b": name,
            "stiffness": 30000,
            "damping": 3000,
            "limits": [-0.2, 0.2],
        }
        for name in WHEELS
    ]
    place = [{"template": "car", "name": "car", "euler_deg": [0, 0, yaw]}]
    return Playground(
        server,
        {"bodies": [ground], "templates": {"car": {"bodies": bodies, "joints": joints}}, "place": place},
    )


@pytest.mark.parametrize("tyre, yaw, wheel_mass", [(SPHERE_TYRE, 0, 1.4), (CYLINDER_TYRE, 130, 1.5)])
def test_a_car_settles_on_its_springs_and_accelerates_by_its_torque(server, tyre, yaw, wheel_mass):
    world = car(server, tyre, yaw=yaw)
    world.run(120)
    assert [joint["travel"] for joint in joints_of(world).values()] == approx([200 * G / 30000] * 4, abs=5e-4)
    world.say("motor car/r* velocity 40 max_force 400")
    world.run(180)
    speed = 3 * (2 * 400 / 0.4) / (800 + 4 * 25 * wheel_mass)
    assert world.number("car/chassis.speed") == approx(speed, rel=0.01)
    world.run(480)
    heading = [math.cos(math.radians(yaw)), math.sin(math.radians(yaw)), 0]
    assert world.bodies["car/chassis"]["velocity"] == approx([16 * part for part in heading], abs=0.1)
    assert joints_of(world)["car/fl"]["velocity"] == approx(40, rel=0.01)


def test_a_steered_car_follows_its_turning_circle(server):
    world = car(server)
    radius = 8
    world.say(
        f"steer car/fl {math.atan(2.5 / (radius - 0.8))}; steer car/fr {math.atan(2.5 / (radius + 0.8))}"
    )
    world.say("motor car/rl velocity 6")
    world.run(120)
    assert world.bodies["car/chassis"]["angular_velocity"][2] == approx(6 * 0.4 / (radius - 0.8), rel=0.01)
    assert world.number("car/fl.steering") == approx(math.atan(2.5 / (radius - 0.8)), abs=1e-3)
    saved = Playground(server, server.get(world.path + "/scene"))
    saved.run(60)
    assert saved.bodies["car/chassis"]["angular_velocity"][2] == approx(6 * 0.4 / (radius - 0.8), rel=0.01)


def test_a_braked_car_stays_on_a_slope(server):
    world = car(server)
    world.say(f"gravity {-G * math.sin(0.3)} {G * 0.1} {-G * math.cos(0.3)}; set_joint car/* friction 1000")
    world.run(120)
    before = world.bodies["car/chassis"]["position"]
    world.run(300)
    assert world.bodies["car/chassis"]["position"] == approx(before, abs=2e-3)


def gear_train(server, carrier=None, ratio=-0.5, **gear):
    bodies = [{"name": name, **GLOBE, "position": [x, 0, 0]} for name, x in [("small", -1), ("large", 1)]]
    joints = [
        {"name": name, "type": "hinge", "a": carrier and "carrier", "b": name} for name in ("small", "large")
    ]
    joints.append(
        {"name": "gear", "type": "gear", "joint_a": "small", "joint_b": "large", "ratio": ratio, **gear}
    )
    return Playground(server, {"bodies": bodies + [carrier] * bool(carrier), "joints": joints, **WEIGHTLESS})


def test_a_gear_keeps_its_ratio_and_adds_the_other_wheels_inertia(server):
    world = gear_train(server)
    world.say("motor small effort 10")
    world.run(300)
    found = joints_of(world)
    acceleration = 10 / (1 + 0.5**2)
    assert found["small"]["velocity"] == approx(5 * acceleration, rel=1e-3)
    assert found["large"]["position"] == approx(-0.5 * found["small"]["position"], abs=1e-3)
    assert found["gear"]["torque"] == approx([0, 0, -0.5 * acceleration], abs=0.02)
    world.say("motor small off; set_joint gear ratio 2")
    world.run(10)
    shifted = joints_of(world)
    assert shifted["small"]["velocity"] == approx(5 * acceleration * (1 - 2 * 0.5) / (1 + 2**2), abs=0.02)
    assert shifted["large"]["position"] == approx(found["large"]["position"], abs=0.02)


def test_gears_on_a_free_carrier_keep_the_angular_momentum(server):
    world = gear_train(server, carrier={"name": "carrier", **GLOBE}, ratio=3)
    world.say("motor small velocity 2")
    world.run(120)
    found = world.bodies
    carrier = found["carrier"]["angular_velocity"][2]
    assert found["large"]["angular_velocity"][2] - carrier == approx(6, rel=1e-3)
    assert carrier == approx(-(2 + 6) / (3 + 2 * 10), rel=1e-3)


def test_a_rack_and_pinion_holds_a_weight_by_its_torque(server):
    bodies = [{"name": "pinion", **GLOBE}, box("rack", [0.1, 0.1, 2], [1, 0, 0], mass=5)]
    joints = [
        {"name": "axle", "type": "hinge", "a": None, "b": "pinion", "motor": {"velocity": 4}},
        {"name": "rail", "type": "slider", "a": None, "b": "rack"},
        {"type": "gear", "joint_a": "axle", "joint_b": "rail", "ratio": 0.1},
    ]
    world = Playground(server, {"bodies": bodies, "joints": joints})
    world.run(180)
    assert (world.number("rack.z"), world.number("axle.effort")) == approx((1.2, 5 * G * 0.1), rel=2e-3)


@pytest.mark.parametrize("line", ["remove_joint small", "remove large", "remove carrier", "remove_joint *"])
def test_a_gear_goes_with_its_joints_and_comes_back_with_them(server, line):
    world = gear_train(server, carrier=box("carrier", [0.1] * 3, [0, 0, 0]))
    undo = server.post(world.path + "/console", {"line": line, "undoable": True})["undo"]
    world.run(2)
    assert "gear" not in joints_of(world)
    server.post(world.path + "/commands", {"commands": undo})
    world.say("motor small velocity 2")
    world.run(2)
    assert world.number("large.spin") == approx(1, rel=1e-3)


def test_bad_gears_and_wheels_name_their_fault(server):
    world = gear_train(server)
    assert "is a gear joint" in world.refusal("add_joint gear joint_a gear joint_b small")
    assert "two different bodies" in world.refusal("add_joint gear joint_a small joint_b small")
    assert 'no joint is named "gear"' in world.refusal("remove_joint small; set_joint gear ratio 2")
    assert "cannot lie along" in world.refusal("add_joint wheel a small b large axis 0 0 1")
    assert "only a wheel steers" in world.refusal("steer small 0.1")
    world.say("set_joint small break_force 1; impulse small 5 0 0")
    assert [event["a"] for event in world.step(2) if event["type"] == "break"] == ["small", "gear"]


def test_a_gear_on_a_broken_joint_is_neither_saved_nor_brought_back(server):
    world = gear_train(server)
    world.say("set_joint small break_force 1; impulse small 5 0 0")
    world.run(2)
    world.say("add_joint gear name late joint_a small joint_b large")
    assert list(joints_of(Playground(server, server.get(world.path + "/scene")))) == ["large"]
    undo = server.post(world.path + "/console", {"line": "remove small", "undoable": True})["undo"]
    server.post(world.path + "/commands", {"commands": undo})


@pytest.mark.parametrize(
    "kind, change, fault",
    [
        ("hinge", "ratio 1", 'is a hinge joint, which does not take "ratio"'),
        ("ball", "angular_limits [[0,0],[0,0],[0,0]]", 'does not take "angular_limits"'),
        ("fixed", "break_force 9 stiffness 1", 'does not take "stiffness"'),
        ("6dof", "limits -1 1", 'put "linear_" or "angular_" before'),
    ],
)
def test_a_change_that_a_joint_cannot_take_is_named(server, kind, change, fault):
    assert fault in globe_on(server, type=kind).refusal(f"set_joint j {change}")


@pytest.mark.parametrize(
    "kind, change, angle",
    [
        ("hinge", "limits -0.1 0.1", "j.position"),
        ("ball", "twist_limits -0.1 0.1", "j.twist"),
        ("6dof", "angular_limits [[-0.1,0.1],[0,0],[0,0]]", "j.position"),
    ],
)
def test_a_joint_reaches_its_new_limits_before_it_sleeps(server, kind, change, angle):
    joint = {"name": "j", "type": kind, "a": None, "b": "globe", "axis": [1, 0, 0]}
    joint |= {"angular_limits": [[-3, 3], [0, 0], [0, 0]]} if kind == "6dof" else {}
    world = Playground(server, {"bodies": [{"name": "globe", **GLOBE}], "joints": [joint]})
    world.say("set globe euler_deg 160 0 0")
    world.run(40)
    world.say(f"set_joint j {change}")
    world.run(120)
    assert world.number(angle) == approx(0.1, abs=1e-3) and world.holds("globe is asleep")


def test_a_joint_changes_while_it_runs_and_the_run_verifies(serve, tmp_path):
    bodies = [ball(name, [x, 0, -1], mass=2) for name, x in [("hook", 0), ("lift", 2)]]
    joints = [
        {"name": "rope", "type": "distance", "rope": True, "a": None, "b": "hook", "anchor": [0, 0, 0]},
        {"name": "rail", "type": "6dof", "a": None, "b": "lift"},
    ]
    server = serve("--paused", "--record", tmp_path / "run.orrery")
    world = Playground(server, {"bodies": bodies, "joints": joints})
    world.run(60)
    world.say("set_joint rope length 3 break_force 1e5")
    world.say(
        "set_joint rail linear_limits [[0,0],[0,0],[-9,0]] linear_stiffness 0 0 100 linear_damping 0 0 30"
    )
    world.run(180)
    assert (world.number("hook.z"), world.number("lift.z")) == approx((-3, -1 - 2 * G / 100), abs=2e-3)
    undo = server.post(
        world.path + "/console", {"line": "set_joint rope break_force null", "undoable": True}
    )["undo"]
    assert undo == [{"op": "set_joint", "joint": "rope", "break_force": 1e5}]
    world.say(f"set_joint rope break_force {2 * G * 1.05}")
    world.run(30)
    assert world.holds("rope is not broken")
    world.say(f"set_joint rope break_force {2 * G * 0.95}")
    world.run(2)
    assert world.holds("rope is broken")
    assert server.get(world.path + "/joints?tick=100")["joints"][0]["break_force"] == 1e5
    assert server.stop() == 0
    orrery("verify", tmp_path / "run.orrery")
