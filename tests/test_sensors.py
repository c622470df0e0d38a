"""Sensors, joints' loads and contacts' friction against formulas, and every door that shows them."""

from math import cos, radians, sin, sqrt

import numpy as np
import pytest
from pytest import approx
from support.harness import MAIN, orrery, orrery_json, write_scene
from support.robots import G, State, carts, control, hinge, link, robot, run, scene_of
from support.scene_parts import GROUND, ball, box


def sensors_on(body, *types, **keys):
    return [{"name": kind, "type": kind, "body": body, **keys} for kind in types]


def crate_scene(is_link, sensors, height=0.5):
    crate = box("crate", [0, 0, height])
    if is_link:
        return {
            "bodies": [GROUND],
            "robots": [{"name": "r", "prefix": "", "links": [crate]}],
            "sensors": sensors,
        }
    return {"bodies": [GROUND, crate], "sensors": sensors}


@pytest.mark.parametrize("is_link", [False, True])
@pytest.mark.parametrize("height, ticks, felt", [(0.5, 15, G), (0.5, 200, G), (9, 15, 0)])
def test_an_accelerometer_reads_g_at_rest_and_nothing_in_a_fall(tmp_path, is_link, height, ticks, felt):
    sensors = sensors_on("crate", "accelerometer", euler_deg=[90, 0, 0])
    state = run(tmp_path, crate_scene(is_link, sensors, height), ticks)
    assert state.sensors["accelerometer"] == approx([0, felt, 0], abs=0.02)


def test_sensors_on_a_spinning_body(tmp_path):
    types = "accelerometer gyro velocimeter position velocity angular_velocity magnetometer pose axis".split()
    sensors = sensors_on("top", *types, position=[2, 0, 0])
    scene = {"gravity": [0, 0, 0], "bodies": [ball("top", [0, 0, 1], angular_velocity=[0, 0, 3])]}
    read = run(tmp_path, {**scene, "sensors": sensors}, 20).sensors
    expected = {
        "accelerometer": [-18, 0, 0],
        "gyro": [0, 0, 3],
        "velocimeter": [0, 6, 0],
        "position": [2 * cos(1), 2 * sin(1), 1],
        "velocity": [-6 * sin(1), 6 * cos(1), 0],
        "angular_velocity": [0, 0, 3],
        "magnetometer": [-0.5 * sin(1), -0.5 * cos(1), 0],
        "pose": [2 * cos(1), 2 * sin(1), 1, 0, 0, sin(0.5), cos(0.5)],
        "axis": [cos(1), sin(1), 0],
    }
    for name, values in expected.items():
        assert read[name] == approx(values, abs=1e-3), name


def test_a_frame_is_measured_against_a_moving_one(tmp_path):
    bodies = [ball("top", [0, 0, 0], angular_velocity=[0, 0, 3]), ball("still", [5, 0, 0])]
    sensors = sensors_on("still", "position", "velocity", relative_to={"body": "top"})
    read = run(tmp_path, {"gravity": [0, 0, 0], "bodies": bodies, "sensors": sensors}, 20).sensors
    assert read["position"] == approx([5 * cos(1), -5 * sin(1), 0], abs=1e-3)
    assert read["velocity"] == approx([-15 * sin(1), -15 * cos(1), 0], abs=3e-3)


def loaded_arm():
    """Held level: a forearm of 2 kg centred at x = 0.25, and beyond a wrist at 0.5 a load of 3 kg at 0.7."""
    return robot(
        link("forearm", "base", hinge("elbow", motor={"position": 0}), 2, center_of_mass=[0.25, 0, 0]),
        link(
            "hand",
            "forearm",
            {"name": "wrist", "type": "fixed", "position": [0.5, 0, 0]},
            3,
            center_of_mass=[0.2, 0, 0],
        ),
        sensors=sensors_on("hand", "force", "torque", position=[0.05, 0, 0])
        + sensors_on("forearm", "center_of_mass")
        + [{"name": "effort", "type": "joint_effort", "joint": "elbow"}],
    )


@pytest.mark.parametrize("ticks", [100, 1500])
def test_a_wrist_sensor_and_each_joint_read_their_load(tmp_path, ticks):
    state = run(tmp_path, scene_of(loaded_arm()), ticks)
    moment = (2 * 0.25 + 3 * 0.7) * G
    assert state.sensors["r/force"] == approx([0, 0, 3 * G], abs=0.01)
    assert state.sensors["r/torque"] == approx([0, -3 * G * 0.15, 0], abs=0.01)
    assert state.sensors["r/effort"] == approx([-moment], abs=0.01)
    assert state.sensors["r/center_of_mass"] == approx([moment / G / 5, 0, 0], abs=1e-3)
    assert state.joints["r/elbow"]["force"] == approx([0, 0, 5 * G], abs=0.01)
    assert state.joints["r/elbow"]["torque"] == approx([0, -moment, 0], abs=0.01)


def test_a_joint_between_plain_bodies_reads_its_load(tmp_path):
    joint = {"name": "bracket", "type": "fixed", "a": None, "b": "shelf", "anchor": [0, 0, 2]}
    scene = {
        "bodies": [box("shelf", [0.5, 0, 2])],
        "joints": [joint],
        "sensors": sensors_on("shelf", "torque"),
    }
    state = run(tmp_path, scene, 20)
    assert state.joints["bracket"]["force"] == approx([0, 0, G], abs=0.02)
    assert state.joints["bracket"]["torque"] == approx([0, -0.5 * G, 0], abs=0.02)
    assert state.sensors["torque"] == approx([0, 0, 0], abs=0.02)


def test_touch_counts_the_contacts_in_its_zone(tmp_path):
    zones = {
        "all": {},
        "half": {"position": [0.5, 0, -0.5], "size": [0.2, 2, 0.2]},
        "corner": {"position": [0.5, 0.5, -0.5], "radius": 0.1},
        "aside": {"position": [0, 0, -0.5], "radius": 0.1},
    }
    sensors = [{"name": name, "type": "touch", "body": "crate", **zone} for name, zone in zones.items()]
    read = run(tmp_path, crate_scene(False, sensors), 25).sensors
    assert read["all"] + read["half"] + read["aside"] == approx([G, G / 2, 0], rel=0.01)
    assert 0 < read["corner"][0] < G / 2


def test_friction_holds_a_crate_against_a_slanted_pull(tmp_path, serve):
    server = serve(write_scene(tmp_path, {**crate_scene(False, []), "gravity": [2, 0, -9]}), "--paused")
    contacts = server.post(f"{MAIN}/step", {"ticks": 25, "observe": ["contacts"]})["contacts"]
    assert 60 * np.sum([each["friction_impulse"] for each in contacts], axis=0) == approx(
        [-2, 0, 0], abs=0.02
    )


def test_rays_pass_through_their_own_robot(tmp_path):
    shell = {"type": "sphere", "radius": 0.2}
    sensors = sensors_on("base", "rangefinder") + sensors_on("base", "lidar", rays=3, fov_deg=60, range=3.2)
    sensors += [
        {"name": "down", "type": "lidar", "body": "base", "rays": 1, "rows": 2, "vertical_fov_deg": 90}
    ]
    mast = robot(link("arm", "base", hinge("j", position=[1, 0, 0]), shape=shell), sensors=sensors)
    wall = {"shape": {"type": "box", "size": [1, 4, 2]}, "position": [3, 1.5, 1]}
    read = run(tmp_path, scene_of({**mast, "position": [0, 0, 1]}, bodies=[GROUND, wall]), 1).sensors
    assert read["r/rangefinder"] == approx([2.5], abs=1e-3)
    assert read["r/lidar"] == approx([-1, 2.5, 2.5 / cos(radians(30))], abs=1e-3)
    assert read["r/down"] == approx([sqrt(2), -1], abs=1e-3)


def test_joint_tendon_and_actuator_sensors(tmp_path):
    kinds = {"joint": "x0", "tendon": "t", "actuator": "a"}
    types = "joint_position joint_velocity joint_effort tendon_length tendon_velocity".split()
    types += "actuator_length actuator_velocity actuator_force".split()
    sensors = [{"name": each, "type": each, each.split("_")[0]: kinds[each.split("_")[0]]} for each in types]
    tendons = [{"name": "t", "path": [{"joint": "x0", "factor": 2}]}]
    cart = carts(3, tendons=tendons, actuators=[{"name": "a", "tendon": "t", "gear": 5}], sensors=sensors)
    read = run(tmp_path, scene_of(cart, control([0.6])), 1000).sensors
    assert [read[f"r/{each}"][0] for each in types] == approx([1, 2, 6, 2, 4, 10, 20, 0.6], rel=0.002)


def test_a_joints_effort_counts_cords_and_rotors(tmp_path):
    cord = {"name": "cord", "path": [{"link": "cart0"}, {"link": None, "position": [3, 0, 4]}]}
    actuators = [{"tendon": "cord", "gear": -10}, {"link": "cart0", "gear": [2, 7]}]
    sensors = [{"name": "effort", "type": "joint_effort", "joint": "x0"}]
    cart = carts(1, tendons=[cord], actuators=actuators, sensors=sensors)
    state = run(tmp_path, scene_of(cart, control([1, 1])), 2)
    assert state.sensors["r/effort"] == approx([10 * 3 / 5 + 2], rel=1e-4)


def test_noise_is_normal_seeded_and_changes_no_hash(tmp_path):
    def floor_scan(seed, noise):
        scan = {
            "name": "scan",
            "type": "lidar",
            "position": [0, 0, 5],
            "euler_deg": [0, 90, 0],
            "noise": noise,
        }
        return {"seed": seed, "bodies": [GROUND], "sensors": [{**scan, "rays": 4000, "fov_deg": 0}]}

    first = run(tmp_path, floor_scan(1, 0.1), 3)
    errors = (np.array(first.sensors["scan"]) - 5) / 0.1
    assert [errors.mean(), errors.std(), (abs(errors) < 1).mean()] == approx([0, 1, 0.683], abs=0.05)
    assert run(tmp_path, floor_scan(1, 0.1), 3).sensors == first.sensors
    assert run(tmp_path, floor_scan(1, 0), 3).document["hash"] == first.document["hash"]
    for other in run(tmp_path, floor_scan(2, 0.1), 3), run(tmp_path, floor_scan(1, 0.1), 4):
        assert abs(np.corrcoef(other.sensors["scan"], first.sensors["scan"])[0, 1]) < 0.06


def falling_scene():
    sensors = [{"name": "height", "type": "rangefinder", "body": "crate", "direction": [0, 0, -1]}]
    sensors += sensors_on("crate", "gyro", noise=0.5) + sensors_on("crate", "lidar", rays=12)
    return crate_scene(False, sensors, height=9)


def test_every_door_gives_the_same_readings(tmp_path, serve):
    recording = tmp_path / "run.orrery"
    server = serve(write_scene(tmp_path, falling_scene()), "--paused", "--record", recording)
    seen = State(server.post(f"{MAIN}/step", {"ticks": 30, "observe": ["sensors"]})).sensors
    assert seen["height"] == approx([9 - G * 0.5**2 / 2], abs=0.02)
    server.post(f"{MAIN}/step", {"ticks": 10})
    assert State(server.get(f"{MAIN}/state?tick=30")).sensors == seen
    for name, value in ("height", seen["height"][0]), ("gyro", seen["gyro"]), ("lidar", seen["lidar"]):
        assert server.get(f"{MAIN}/series?sensor={name}&from=30&to=30")["values"] == [value]
    server.post(f"{MAIN}/fork", {"name": "other", "tick": 29})
    assert State(server.post("/api/worlds/other/step", {"observe": ["sensors"]})).sensors == seen
    assert server.stop() == 0
    query = "select value from sensor_state where name = 'gyro' and tick = 30 order by component"
    rows = orrery_json("sql", recording, "--run", 1, query)
    assert [row["value"] for row in rows] == approx(seen["gyro"], rel=1e-6)


def test_rules_and_expectations_read_sensors_and_loads(tmp_path):
    scene = falling_scene()
    scene["robots"] = [{**loaded_arm(), "position": [9, 0, 9]}]
    scene["rules"] = ["when height.value < 8: set crate velocity 0 0 0 gravity_scale 0"]
    holds = "abs(height.value - 7.95) < 0.06 and abs(r/force.z - 29.43) < 0.1 and reading(r/torque, 1) < -4"
    scene["test"] = {"ticks": 60, "expect": [{"that": holds}, {"that": "abs(r/elbow.load - 49.05) < 0.1"}]}
    orrery("test", write_scene(tmp_path, scene))
    scene["test"]["expect"] = [{"always": "height.value > 8"}]
    assert "height" in orrery("test", write_scene(tmp_path, scene), status=1).stdout


def test_the_overlay_draws_rays_only_when_asked(tmp_path):
    path = write_scene(tmp_path, falling_scene())
    for overlay in "sensors", "tendons":
        orrery(
            "render",
            path,
            "--overlay",
            overlay,
            "--width",
            96,
            "--height",
            64,
            "-o",
            tmp_path / f"{overlay}.png",
        )
    assert (tmp_path / "sensors.png").read_bytes() != (tmp_path / "tendons.png").read_bytes()


def test_a_sensor_reads_null_while_its_body_is_gone(tmp_path):
    scene = crate_scene(False, sensors_on("crate", "position"))
    scene["commands"] = [
        {"tick": 1, "op": "remove", "body": "crate"},
        {"tick": 2, "op": "spawn", "body": box("crate", [4, 0, 0.5])},
    ]
    assert run(tmp_path, scene, 2).sensors["position"] == [None] * 3
    assert run(tmp_path, scene, 3).sensors["position"] == approx([4, 0, 0.5], abs=1e-3)


def test_a_failed_expectation_shows_what_its_sensor_read(tmp_path):
    sensors = [{"name": "where", "type": "position", "position": [1, 2, 3]}]
    scene = {"sensors": sensors, "test": {"ticks": 2, "expect": [{"that": "where.z > 4"}]}}
    output = orrery("test", write_scene(tmp_path, scene), status=1, cwd=tmp_path).stdout
    assert 'at tick 2, the sensor "where" reads [1, 2, 3]' in output


def test_a_saved_scene_opens_though_its_rules_name_a_sensor_whose_body_has_gone(tmp_path, serve):
    scene = crate_scene(False, sensors_on("crate", "gyro"))
    scene["rules"] = "when gyro.z > 1 or length(gyro.value) > 2 or reading(gyro, 0) > 1: signal alarm"
    server = serve(write_scene(tmp_path, scene), "--paused")
    server.post(f"{MAIN}/step", {"commands": [{"op": "remove", "body": "crate"}]})
    saved = server.get(f"{MAIN}/scene")
    assert '"gyro".z' in saved["rules"][0] and run(tmp_path, saved, 1).sensors == {}


@pytest.mark.parametrize(
    "sensors, cause",
    [
        (sensors_on("crat", "gyro"), "crate"),
        (sensors_on("crate", "gyroscope"), "gyro"),
        (sensors_on("crate", "gyro", "gyro"), "already"),
        (sensors_on("crate", "gyro", rays=3), "rays"),
        (sensors_on("crate", "gyro", noise=-1), "noise"),
        (sensors_on(None, "touch"), "needs a body"),
        (sensors_on("crate", "lidar", rays=60000, rows=60000), "limit"),
        ([{"name": "s", "type": "joint_position", "joint": "knee"}], "knee"),
    ],
)
def test_a_bad_sensor_is_refused_with_its_cause(tmp_path, sensors, cause):
    assert cause in orrery("check", write_scene(tmp_path, crate_scene(False, sensors)), status=2).stderr
