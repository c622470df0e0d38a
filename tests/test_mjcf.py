"""MJCF files: masses, poses and motion against formulas, the example robots at work, and flawed files.

tests/peers/test_mujoco.py compares the same things with MuJoCo.
"""

import json
import struct
import subprocess
import sys
from math import cos, pi, radians, sqrt

import numpy as np
import pytest
from PIL import Image
from pytest import approx
from support.harness import (
    MAIN, PROJECT, SAMPLES, by_name, needs_samples, orrery, orrery_json, wait_until, write_scene,
)
from support.recordings import pretend_another_engine_made, record
from support.robots import ROBOTS, G, State, control, matrix_of, run, run_file
from support.scene_parts import GROUND, tetrahedron

MODELS = PROJECT / "tests" / "scenes" / "mjcf"
BALL = '<geom size="0.1"/>'
FLOOR = '<geom name="floor" type="plane" size="0 0 1"/>'


def write_model(folder, bodies, sections="", name="model.xml"):
    path = folder / name
    path.write_text(f"<mujoco>\n{sections}\n<worldbody>\n{bodies}\n</worldbody></mujoco>")
    return path


def free(content, name="b", keys=""):
    return f'<body name="{name}" {keys}><freejoint/>{content}</body>'


TWO_GEOMS = FLOOR + free('<geom name="g" size="0.1"/>')


def pendulum(joint="", keys=""):
    """A point of 2 kg, half a metre below a hinge."""
    mass = '<inertial pos="0 0 -0.5" mass="2" diaginertia="1e-6 1e-6 1e-6"/>'
    return f'<body name="bob" {keys}><joint name="j" axis="0 1 0" {joint}/>{mass}<site name="s"/></body>'


def test_every_way_to_write_an_orientation(tmp_path):
    """Each is the third of a turn that takes X to Y, Y to Z and Z to X."""
    forms = ['quat="1 1 1 1"', 'axisangle="2 2 2 120"', 'euler="90 90 0"', 'xyaxes="0 3 0 0 1 2"']
    bodies = "".join(f'<body name="b{i}" {form}>{BALL}</body>' for i, form in enumerate(forms))
    bodies += (
        f'<frame euler="0 0 90" pos="1 0 0"><body name="b4" pos="1 0 0" euler="90 0 0">{BALL}</body></frame>'
    )
    bodies += f'<body name="z" zaxis="5 0 0">{BALL}</body>'
    state = run_file(write_model(tmp_path, bodies), 0)
    for index in range(5):
        assert matrix_of(state.bodies[f"b{index}"]["rotation"]) == approx(np.roll(np.eye(3), 1, 0), abs=1e-6)
    assert state.bodies["b4"]["position"] == approx([1, 1, 0], abs=1e-6)
    assert state.bodies["z"]["rotation"] == approx([0, sqrt(0.5), 0, sqrt(0.5)], abs=1e-6)
    fixed_axes = '<compiler angle="radian" eulerseq="XYZ"/>'
    state = run_file(
        write_model(tmp_path, f'<body name="b" euler="{pi / 2} 0 {pi / 2}">{BALL}</body>', fixed_axes), 0
    )
    assert state.bodies["b"]["rotation"] == approx([0.5] * 4, abs=1e-6)


# The geoms, their mass, and their moments about X, Y and Z for each kilogram.
SOLIDS = [
    ('<geom size="0.1"/>', 4 / 3 * pi, [0.004] * 3),
    ('<geom type="box" size="0.1 0.2 0.3" density="500"/>', 24, [0.13 / 3, 0.1 / 3, 0.05 / 3]),
    ('<geom type="cylinder" fromto="0 0 0 0.6 0 0" size="0.1" mass="2"/>', 2, [0.005, 0.0325, 0.0325]),
    ('<geom type="ellipsoid" size="0.1 0.2 0.3"/>', 8 * pi, [0.026, 0.02, 0.01]),
    ('<geom type="capsule" size="0.3 0.2"/>', 72 * pi, [0.0784166667, 0.0784166667, 0.0405]),
    ('<geom size="0.1" mass="1" pos="1 0 0"/><geom size="0.1" mass="3"/>', 4, [0.004, 0.1915, 0.1915]),
    ('<geom type="mesh" mesh="cube"/>', 48, [0.13 / 3, 0.1 / 3, 0.05 / 3]),
    (BALL + '<inertial pos="0 0 0" mass="2" diaginertia="2 3 4" euler="0 0 90"/>', 2, [1.5, 1, 2]),
]


def test_inertia_comes_from_geoms(tmp_path, serve):
    corners = " ".join(f"{x} {y} {z}" for x in (-1, 1) for y in (-1, 1) for z in (-1, 1))
    bodies = "".join(free(geoms, f"b{i}", f'pos="{2 * i} 0 0"') for i, (geoms, _, _) in enumerate(SOLIDS))
    mesh = f'<asset><mesh name="cube" vertex="{corners}" scale="0.1 0.2 0.3"/></asset>'
    server = serve(write_model(tmp_path, bodies, mesh), "--paused")
    for index, (geoms, mass, moments) in enumerate(SOLIDS):
        body = server.get(f"{MAIN}/bodies/b{index}")
        axes = matrix_of(body["inertia_rotation"])
        assert body["mass"] == approx(mass, rel=1e-5), geoms
        assert axes @ np.diag(body["inertia"]) @ axes.T / mass == approx(np.diag(moments), abs=1e-5), geoms


def test_classes_nest_and_includes_are_spliced(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "corner.obj").write_text(tetrahedron())
    (tmp_path / "parts" / "classes.xml").write_text(
        """<mujocoinclude><compiler meshdir="parts"/><asset><mesh file="corner.obj"/></asset>
        <default><geom type="box" size="0.5 0.5 0.5" density="1"/>
          <default class="outer"><geom density="2"/>
            <default class="inner"><geom size="1"/></default></default>
        </default></mujocoinclude>"""
    )
    bodies = free("<geom/>", "main") + free("<geom/>", "outer", 'childclass="outer"')
    bodies += free('<geom class="inner"/>', "inner", 'childclass="outer"')
    bodies += free('<geom type="mesh" mesh="corner" density="6"/>', "mesh")
    state = run_file(write_model(tmp_path, bodies, '<include file="parts/classes.xml"/>'), 0)
    masses = {name: body["mass"] for name, body in state.bodies.items()}
    assert masses == approx({"main": 1, "outer": 2, "inner": 4, "mesh": 1})


@pytest.mark.parametrize("integrator, tolerance", [("Euler", 3e-4), ("implicitfast", 3e-4), ("RK4", 1e-5)])
def test_a_pendulum_keeps_its_period_at_an_odd_time_step(tmp_path, integrator, tolerance):
    option = f'<option timestep="0.003" integrator="{integrator}"/>'
    state = run_file(
        write_model(tmp_path, pendulum('armature="0.5" ref="90"', 'euler="0 1 0"'), option), 1000
    )
    assert state.document["time"] == approx(3, rel=1e-12)
    angle = state.joints["j"]["position"] - pi / 2 + radians(1)
    assert angle == approx(radians(1) * cos(3 * sqrt(2 * G * 0.5 / (2 * 0.5**2 + 0.5))), abs=tolerance)


def test_a_lone_body_falls_by_the_files_integrator(tmp_path):
    """Runge-Kutta is exact for a constant force, and Euler's method falls further by g h t / 2."""
    for integrator, fall in ("RK4", G / 2), ("Euler", G / 2 * 1.01):
        model = write_model(tmp_path, free(BALL), f'<option timestep="0.01" integrator="{integrator}"/>')
        assert run_file(model, 100).bodies["b"]["position"][2] == approx(-fall, abs=1e-4)


@pytest.mark.parametrize(
    "flags, body, actuator",
    [
        ('spring="disable" damper="disable"', 'gravcomp="1"', ""),
        ('passive="disable"', 'gravcomp="1"', ""),
        ('actuation="disable" spring="disable" damper="disable"', "", '<motor joint="j" forcerange="1 2"/>'),
    ],
)
def test_a_force_that_a_flag_turns_off_leaves_a_free_fall(tmp_path, flags, body, actuator):
    effort = 'actuatorfrcrange="1 2"' if actuator else ""
    bodies = f'<body {body}><joint name="j" type="slide" {effort}/>{BALL}</body>'
    sections = f'<option viscosity="5"><flag {flags}/></option><actuator>{actuator}</actuator>'
    state = run_file(write_model(tmp_path, bodies, sections), 500)
    assert state.joints["j"]["velocity"] == approx(-G, rel=1e-5)


@pytest.mark.parametrize("mocap, speed", [("false", 0), ("true", -G)])
def test_a_child_meets_its_parent_only_if_that_is_part_of_the_world(tmp_path, mocap, speed):
    child = f'<body pos="0 0 0.2"><joint name="j" type="slide"/>{BALL}</body>'
    state = run_file(write_model(tmp_path, f'<body mocap="{mocap}">{BALL}{child}</body>'), 500)
    assert state.joints["j"]["velocity"] == approx(speed, abs=1e-3)


def test_a_time_step_that_is_no_whole_rate_is_recorded_exactly(tmp_path, serve):
    model = write_model(tmp_path, pendulum(keys='euler="0 30 0"'), '<option timestep="0.003"/>')
    orrery("run", model, "--ticks", 100, "--record", tmp_path / "run.orrery")
    model.unlink()
    orrery("verify", tmp_path / "run.orrery")
    server = serve(tmp_path / "run.orrery")
    assert server.get(f"{MAIN}/state?tick=70")["time"] == approx(0.21, rel=1e-12)
    assert server.get(f"{MAIN}/scene")["timestep"] == 0.003


def test_the_fluid_drags_a_sinking_box(tmp_path):
    box = free('<geom type="box" size="0.1 0.1 0.1" mass="2"/>')
    state = run_file(write_model(tmp_path, box, '<option density="1000"/>'), 1000)
    assert state.bodies["b"]["velocity"][2] == approx(-sqrt(2 * G / (0.5 * 1000 * 0.2**2)), rel=1e-3)


@pytest.mark.parametrize(
    "geom, section, rests",
    [
        ("", "", True),
        ('contype="2" conaffinity="1"', "", True),
        ('contype="2" conaffinity="2"', "", False),
        ('contype="0" conaffinity="0"', '<contact><pair geom1="g" geom2="floor"/></contact>', True),
        ("", '<contact><exclude body1="world" body2="b"/></contact>', False),
        ("", '<option><flag contact="disable"/></option>', False),
    ],
)
def test_contact_filters(tmp_path, geom, section, rests):
    bodies = FLOOR + free(f'<geom name="g" size="0.1" {geom}/>', keys='pos="0 0 0.1"')
    assert (run_file(write_model(tmp_path, bodies, section), 200).bodies["b"]["position"][2] > 0.09) == rests


def test_a_soft_contacts_peak_force_does_not_depend_on_the_step(tmp_path):
    peaks = []
    for rate in 250, 1000:
        bodies = FLOOR + free(
            '<geom size="0.1" solref="0.05 0.3" priority="1"/><site name="s" size="1"/>', keys='pos="0 0 0.2"'
        )
        sections = f'<option timestep="{1 / rate}"/><sensor><touch name="t" site="s"/></sensor>'
        orrery(
            "run",
            write_model(tmp_path, bodies, sections),
            "--ticks",
            rate // 2,
            "--record",
            tmp_path / f"{rate}.orrery",
        )
        peaks += orrery_json(
            "sql", tmp_path / f"{rate}.orrery", "select max(value) as peak from sensor_state"
        )
    assert peaks[0]["peak"] == approx(peaks[1]["peak"], rel=0.1) and peaks[0]["peak"] > 5 * G * 4.19


@pytest.mark.parametrize("source", ['nrow="2" ncol="2" elevation="3 3 1 1"', 'file="slope.bin"'])
def test_a_heightfield_rises_toward_y(tmp_path, source):
    (tmp_path / "slope.bin").write_bytes(struct.pack("<2i4f", 2, 2, 1, 1, 3, 3))
    bodies = '<geom type="hfield" hfield="h"/><site name="s" pos="0 1 5" zaxis="0 0 -1"/>'
    sections = f'<asset><hfield name="h" size="2 2 1 0.1" {source}/></asset>'
    sections += '<sensor><rangefinder name="r" site="s"/></sensor>'
    assert run_file(write_model(tmp_path, bodies, sections), 0).sensors["r"] == approx([4.25], abs=1e-4)


def test_things_without_names_are_given_some(tmp_path):
    bodies = f'<site name="a" pos="0 0 4"/><body pos="3 0 0"><joint/>{BALL}<site name="b"/></body>'
    path = '<pulley divisor="2"/><site site="b"/><site site="a"/>'
    sections = f"<tendon><spatial>{path}</spatial></tendon><sensor><clock/></sensor>"
    state = run_file(write_model(tmp_path, bodies, sections), 5)
    assert "body_1" in state.bodies and list(state.joints) == ["joint_0"]
    assert state.tendons["tendon_0"]["length"] == approx(2.5) and state.sensors["sensor_0"] == approx([0.01])


def test_a_mocap_body_carries_what_is_welded_to_it(tmp_path):
    bodies = '<body name="hand" mocap="true" pos="0 0 1"/>' + free(BALL, keys='pos="0 0 0.5"')
    write_model(tmp_path, bodies, '<equality><weld body1="hand" body2="b"/></equality>')
    scene = {"include": "model.xml", "commands": [{"op": "set", "body": "hand", "position": [0.2, 0, 1]}]}
    assert run(tmp_path, scene, 300).bodies["b"]["position"] == approx([0.2, 0, 0.5], abs=0.003)


def test_a_keyframe_is_a_preset_of_a_scene_and_a_start_for_a_robot(tmp_path):
    path = str(MODELS / "drives.xml")
    scene = run(tmp_path, {"include": path, "commands": [{"op": "preset", "name": "bent"}]}, 1)
    robot = run(tmp_path, {"robots": [{"name": "r", "file": path, "keyframe": "bent"}]}, 0)
    for state, prefix in (scene, ""), (robot, "r/"):
        assert [state.joints[prefix + name]["position"] for name in "abc"] == approx(
            [0.2, 0.3, -0.2], abs=0.002
        )
        assert state.actuators[prefix + "winch"]["control"] == 0.5


def test_a_keyframes_quaternion_of_zeros_is_no_rotation(tmp_path):
    key = '<option gravity="0 0 0"/><keyframe><key qpos="1 2 3 0 0 0 0"/></keyframe>'
    write_model(tmp_path, free(BALL, keys='euler="0 0 90"'), key)
    state = run(tmp_path, {"include": "model.xml", "commands": [{"op": "preset", "name": "key_0"}]}, 1)
    assert state.bodies["b"]["position"] + state.bodies["b"]["rotation"] == approx([1, 2, 3, 0, 0, 0, 1])


def test_a_mocap_body_that_a_tendon_ties_down_is_named_and_spoils_no_keyframe(tmp_path):
    bodies = '<body name="hook" mocap="true" pos="0 0 1"><site name="h"/></body>' + pendulum()
    sections = '<tendon><spatial><site site="h"/><site site="s"/></spatial></tendon>'
    model = write_model(tmp_path, bodies, sections + '<keyframe><key qpos="1"/></keyframe>')
    assert '"hook" becomes a fixed link' in "".join(orrery_json("check", model)["warnings"])
    state = run(tmp_path, {"include": "model.xml", "commands": [{"op": "preset", "name": "key_0"}]}, 1)
    assert state.joints["j"]["position"] == approx(1, abs=1e-3)


def test_an_actuator_may_take_its_target_from_a_default(tmp_path):
    sections = '<default><motor site="s"/></default><actuator><motor gear="0 0 1"/></actuator>'
    write_model(tmp_path, free('<geom size="0.1" mass="2"/><site name="s"/>'), sections)
    state = run(tmp_path, {"include": "model.xml", "commands": [control([2 * G])]}, 10)
    assert state.bodies["b"]["velocity"] == approx([0, 0, 0], abs=1e-5)


def test_a_robot_names_what_it_leaves_out(tmp_path):
    bodies = pendulum().replace("<site", "<camera/><site") + '<body name="goal" mocap="true"/>'
    sections = '<actuator><position joint="j" timeconst="1"/></actuator>'
    write_model(tmp_path, bodies, sections + '<keyframe><key name="k" qvel="1" act="1"/></keyframe>')
    scene = write_scene(tmp_path, {"robots": [{"name": "r", "file": "model.xml", "keyframe": "k"}]})
    warnings = "".join(orrery_json("check", scene)["warnings"])
    for thing in "this camera", 'mocap body "goal"', "keyframe's qvel", "keyframe's act":
        assert thing in warnings


def test_two_copies_of_a_file_are_robots_with_prefixes(tmp_path):
    ants = [
        {"name": name, "file": str(ROBOTS / "ant.xml"), "position": [x, 0, 0]}
        for x, name in ((0, "a"), (3, "b"))
    ]
    state = run(
        tmp_path, {"bodies": [GROUND], "robots": ants, "commands": [control({"b/back_left_hip": 1})]}, 30
    )
    assert len(state.actuators) == 16 and state.bodies["b/torso"]["position"][0] == approx(3, abs=0.3)
    assert (
        abs(state.joints["a/back_left_hip"]["position"]) < 0.01 < state.joints["b/back_left_hip"]["position"]
    )
    assert np.linalg.norm(state.sensors["a/acceleration"]) == approx(G, rel=0.1)


def test_cameras_materials_and_lights_are_drawn(tmp_path):
    bodies = '<camera name="down" pos="0 0 2"/><light directional="true" dir="0 0 -1"/>'
    bodies += '<geom size="0.3" pos="0.5 0 0" material="red"/><geom size="0.3" pos="0 0.5 0" rgba="0 0 1 1"/>'
    bodies += '<geom type="box" size="9 9 0.01" pos="0 0 1" group="3"/>'
    model = write_model(tmp_path, bodies, '<asset><material name="red" rgba="1 0 0 1" specular="0"/></asset>')
    orrery("render", model, "--view", "down", "--width", 40, "--height", 40, "-o", tmp_path / "f.png")
    pixels = np.array(Image.open(tmp_path / "f.png"), dtype=int)
    assert pixels[20, 32, 0] > pixels[20, 32, 2] + 100 and pixels[8, 20, 2] > pixels[8, 20, 0] + 100


@pytest.mark.parametrize("model", ["ant", "quadruped"])
def test_a_robot_stands_on_feet_that_carry_its_weight(model):
    state = run_file(ROBOTS / f"{model}.xml", 600)
    feet = [value[0] for name, value in state.sensors.items() if name.endswith("foot")]
    assert len(feet) == 4 and min(feet) > sum(feet) / 6
    assert sum(feet) == approx(G * sum(body["mass"] for body in state.bodies.values()), rel=1e-3)
    assert np.linalg.norm(state.sensors["acceleration"]) == approx(G, rel=1e-3)


@needs_samples
def test_gymnasiums_ant_rests_its_weight_on_the_floor(serve):
    server = serve(SAMPLES / "mjcf" / "gymnasium" / "ant.xml", "--paused")
    reply = server.post(f"{MAIN}/step", {"ticks": 300, "observe": ["bodies", "contacts"]})
    weight = G * sum(body["mass"] for body in reply["bodies"])
    assert sum(contact["impulse"] for contact in reply["contacts"]) / 0.01 == approx(weight, rel=0.005)


def test_the_example_arm_moves_its_block(serve):
    server = serve(ROBOTS / "arm.xml", "--paused")
    output = subprocess.check_output([sys.executable, ROBOTS / "pick.py", "--url", server.url], text=True)
    assert json.loads(output.split(" at ")[1]) == approx([0.3, 0.3, 0.02], abs=0.005)
    heights = server.get(f"{MAIN}/series?body=block")["values"]
    carrying = max(range(len(heights)), key=lambda index: heights[index][2])
    assert heights[carrying][2] > 0.12


@needs_samples
def test_the_tidybots_gripper_closes_its_loops_and_lifts_a_block(tmp_path, serve):
    block = {
        "name": "block",
        "shape": {"type": "box", "size": [0.04] * 3},
        "mass": 0.2,
        "position": [0.6, 0, 0.32],
    }
    table = {"name": "table", "shape": {"type": "box", "size": [0.2, 0.2, 0.3]}, "position": [0.6, 0, 0.15]}
    scene = {"include": str(SAMPLES / "mjcf" / "stanford_tidybot" / "scene.xml"), "bodies": [block, table]}
    server = serve(write_scene(tmp_path, scene), "--paused")
    server.post(f"{MAIN}/step", {"commands": [{"op": "preset", "name": "home"}]})
    hand = {"link": "bracelet_link", "point": [0, 0, -0.215], "euler_deg": [0, 0, -90]}
    hand["hold"] = ["joint_x", "joint_y", "joint_th"]
    for height, fingers in (0.42, 0), (0.37, 0), (0.32, 0), (0.32, 255), (0.37, 255), (0.47, 255):
        found = server.post(f"{MAIN}/kinematics/inverse", {**hand, "position": [0.6, 0, height]})
        assert found["reached"]
        server.post(
            f"{MAIN}/step", {"ticks": 300, "commands": [control(found["positions"][:10] + [fingers])]}
        )
    state = State(server.get(f"{MAIN}/state"))
    assert state.bodies["block"]["position"] == approx([0.6, 0, 0.47], abs=0.015)
    for loop in server.get(f"{MAIN}/scene")["joints"]:
        ends = [(state.bodies[loop[end]], loop[f"frame_{end}"].get("position", [0] * 3)) for end in "ab"]
        a, b = [body["position"] + matrix_of(body["rotation"]) @ point for body, point in ends]
        assert a == approx(b, abs=1e-3)


def test_a_weightless_robot_flails_and_keeps_its_momentum(tmp_path):
    random = np.random.default_rng(1)
    commands = [control(list(random.uniform(-0.2, 0.2, 17)), tick=tick) for tick in range(0, 600, 10)]
    kinds = "center_of_mass", "center_of_mass_velocity", "angular_momentum"
    scene = {"gravity": [0, 0, 0], "robots": [{"name": "r", "file": str(ROBOTS / "humanoid.xml")}]}
    scene |= {
        "commands": commands,
        "sensors": [{"name": each, "type": each, "body": "r/torso"} for each in kinds],
    }
    start, end = run(tmp_path, scene, 0), run(tmp_path, scene, 600)
    assert max(abs(joint["velocity"]) for joint in end.joints.values()) > 1
    for kind in kinds:
        assert end.sensors[kind] == approx(start.sensors[kind], abs=1e-3), kind


@pytest.mark.parametrize("model", ["frames", "drives"])
def test_an_exported_scene_goes_on_as_the_model_does(tmp_path, serve, model):
    server = serve(MODELS / f"{model}.xml", "--paused")
    controls = [0.3] * len(server.get(f"{MAIN}/state")["actuators"])
    server.post(f"{MAIN}/step", {"ticks": 60, "commands": [control(controls)]})
    exported = server.get(f"{MAIN}/scene")
    expected = by_name(server.post(f"{MAIN}/step", {"ticks": 60, "observe": ["bodies"]})["bodies"])
    for name, body in run(tmp_path, exported, 60).bodies.items():
        assert body["position"] == approx(expected[name]["position"], abs=1e-4), name


@pytest.mark.parametrize("model", ["frames", "drives"])
def test_another_engine_reads_the_sensors_and_goes_on_with_the_controls(tmp_path, serve, model):
    path = MODELS / f"{model}.xml"
    controls = control([0.3] * len(run_file(path, 0).actuators))
    recording = record(tmp_path, {"include": str(path), "commands": [controls]}, 120)
    answers = []
    for _ in "exact", "foreign":
        server = serve(recording)
        server.post(f"{MAIN}/fork", {"name": "on", "tick": 60})
        answers += [
            (
                server.get(f"{MAIN}/state?tick=60")["sensors"],
                server.post(f"{MAIN}/kinematics/forward", {"tick": 60, "robot": "world"})["positions"],
                server.post("/api/worlds/on/step", {"ticks": 60, "observe": ["bodies"]})["bodies"],
            )
        ]
        assert server.stop() == 0
        pretend_another_engine_made(recording)
    (sensors, positions, bodies), foreign = answers
    assert foreign[0] == sensors and foreign[1] == approx(positions, abs=1e-5)
    for body, expected in zip(foreign[2], bodies, strict=True):
        assert body["position"] == approx(expected["position"], abs=1e-4), body["name"]


def test_saving_an_included_file_starts_the_model_again(tmp_path, serve):
    part = write_model(tmp_path, free(BALL, "before"), name="part.xml")
    server = serve(write_model(tmp_path, "", '<include file="part.xml"/>'), "--paused", "--watch")
    part.write_text(part.read_text().replace("before", "after"))
    wait_until(lambda: "after" in by_name(server.get(f"{MAIN}/state")["bodies"]), seconds=20)


SAMPLE_MODELS = sorted([*SAMPLES.glob("mjcf/gymnasium/*.xml"), *SAMPLES.glob("mjcf/*/scene*.xml")])


@needs_samples
@pytest.mark.parametrize(
    "path", SAMPLE_MODELS, ids=[f"{path.parent.name}/{path.stem}" for path in SAMPLE_MODELS]
)
def test_every_sample_loads_and_runs(path):
    state = run_file(path, 50)
    assert state.actuators and max(abs(joint["velocity"]) for joint in state.joints.values()) < 50


@pytest.mark.parametrize(
    "bodies, sections, cause",
    [
        ('<flexcomp name="f"/>', "", "model.xml:4: <flexcomp> is not supported"),
        (pendulum(), '<actuator><muscle joint="j"/></actuator>', "<muscle> is not supported"),
        (pendulum(), '<actuator><plugin joint="j"/></actuator>', "<plugin> is not supported"),
        (
            pendulum(),
            '<actuator><general joint="j" dyntype="muscle"/></actuator>',
            '"muscle"> is not supported',
        ),
        (free('<geom size="1" fluidshape="ellipsoid"/>'), "", "fluidshape"),
        (pendulum('dampng="1"'), "", "did you mean damping"),
        (pendulum('range="1"'), "", "needs 2 numbers"),
        (pendulum('damping="0,5"'), "", 'damping="0,5"'),
        (pendulum('class="lost"'), "", 'no default class is named "lost"'),
        (pendulum(), '<actuator><motor joint="k"/></actuator>', 'no joint is named "k"'),
        (pendulum() + pendulum(), "", 'another body named "bob"'),
        ("<body><joint/></body>", "", "no mass"),
        (free("<geom/>"), "", "needs a size"),
        (free(BALL, keys='quat="1 0 0 0" euler="0 0 1"'), "", "only one of"),
        ("", '<include file="model.xml"/>', "second time"),
        ("", '<include file="lost.xml"/>', "lost.xml"),
        ('<geom type="mesh" mesh="m"/>', '<asset><mesh name="m" file="lost.stl"/></asset>', "lost.stl"),
        (pendulum(), '<keyframe><key qpos="1 2"/></keyframe>', "takes 1"),
        ("", '<option timestep="0"/>', "timestep"),
        ("<body>" * 1200 + "</body>" * 1200, "", "limit"),
        (BALL * 9, "<default/>" * 4097, "limit of 4096 default"),
        ("<body/>" * 1000, "<keyframe>" + "<key/>" * 250 + "</keyframe>", "limit of 250000 for keyframes"),
        (
            BALL * 501 + pendulum(),
            "<contact>" + '<exclude body1="world" body2="bob"/>' * 500 + "</contact>",
            "limit of 250000 excluded",
        ),
        (TWO_GEOMS, '<contact><pair geom1="floor" geom2="g" friction="0.1"/></contact>', "0.1 1 0.005"),
        (
            TWO_GEOMS,
            '<contact><pair geom1="floor" geom2="g" condim="6" friction="1 1 1 1"/></contact>',
            "differs by direction",
        ),
        ("<body>", "", "model.xml:5"),
    ],
    ids=lambda value: value[:24],
)
def test_what_would_move_otherwise_is_refused_with_its_cause(tmp_path, bodies, sections, cause):
    assert cause in orrery("check", write_model(tmp_path, bodies, sections), status=2).stderr


@pytest.mark.parametrize(
    "sections, warning",
    [
        ("<deformable><skin/></deformable>", "<skin>"),
        ('<option><flag eulerdamp="disable"/></option>', "damping stays implicit"),
        ('<sensor><jointlimitpos joint="j"/></sensor>', "<jointlimitpos>"),
        ('<equality><weld body1="bob" active="false"/></equality>', "not active"),
    ],
)
def test_what_changes_no_motion_is_left_out_with_a_warning(tmp_path, sections, warning):
    assert warning in "".join(orrery_json("check", write_model(tmp_path, pendulum(), sections))["warnings"])


def test_a_model_reads_the_same_however_it_was_saved(tmp_path):
    text = (MODELS / "frames.xml").read_text()
    hashes = set()
    for encoding, newline in ("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"):
        (tmp_path / "model.xml").write_text(text, encoding=encoding, newline=newline)
        hashes.add(run_file(tmp_path / "model.xml", 5).document["hash"])
    assert len(hashes) == 1
