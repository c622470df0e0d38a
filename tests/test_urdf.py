"""URDF robots: kinematics against an independent calculation, dynamics against formulas, and flawed files."""

import itertools
import json
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from pytest import approx
from support.harness import EXAMPLES, MAIN, SAMPLES, by_name, needs_samples, orrery, orrery_json, write_scene
from support.scene_parts import tetrahedron

ARMS = [
    pytest.param(EXAMPLES / "arm" / "arm.urdf", id="own"),
    pytest.param(SAMPLES / "robots" / "kuka_iiwa" / "model.urdf", id="kuka", marks=needs_samples),
]
POSE = [0.4, 1.1, -0.8, -0.9, 1.3, 0.7, -2.0]


def turn(axis, angle):
    """Rodrigues' formula."""
    cross = np.cross(np.eye(3), np.array(axis) / np.linalg.norm(axis))
    return np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross


def from_rpy(roll, pitch, yaw):
    return turn([0, 0, 1], yaw) @ turn([0, 1, 0], pitch) @ turn([1, 0, 0], roll)


def from_quaternion(q):
    size = np.linalg.norm(q[:3])
    return turn(q[:3], 2 * np.arctan2(size, q[3])) if size else np.eye(3)


def numbers(element, attribute):
    return [float(word) for word in element.get(attribute, "0 0 0").split()]


def pose_of(urdf):
    joints = ElementTree.parse(urdf).findall("joint[@type='revolute']")
    return dict(zip((joint.get("name") for joint in joints), POSE, strict=True))


def forward_kinematics(urdf, angles, base_position, base_rotation):
    joints = ElementTree.parse(urdf).findall("joint")
    frames = {joints[0].find("parent").get("link"): (np.array(base_position), base_rotation)}
    for joint in joints:
        position, rotation = frames[joint.find("parent").get("link")]
        position = position + rotation @ numbers(joint.find("origin"), "xyz")
        rotation = rotation @ from_rpy(*numbers(joint.find("origin"), "rpy"))
        if joint.get("type") != "fixed":
            rotation = rotation @ turn(numbers(joint.find("axis"), "xyz"), angles[joint.get("name")])
        frames[joint.find("child").get("link")] = (position, rotation)
    return frames


def run(folder, robot, ticks, **scene):
    path = write_scene(folder, {"robots": [{"name": "r", "fixed": True, **robot}], **scene})
    state = orrery_json("run", path, "--ticks", ticks)
    return by_name(state["bodies"]), by_name(state["joints"])


@pytest.mark.parametrize("ticks", [0, 20])
@pytest.mark.parametrize("urdf", ARMS)
def test_link_poses_match_forward_kinematics(tmp_path, urdf, ticks):
    robot = {"file": str(urdf), "joints": pose_of(urdf), "position": [1, 2, 3], "euler_deg": [10, 20, 30]}
    bodies, joints = run(tmp_path, robot, ticks)
    angles = {name: joints[f"r/{name}"]["position"] for name in pose_of(urdf)}
    assert (angles == approx(pose_of(urdf), abs=1e-4)) == (ticks == 0)
    frames = forward_kinematics(urdf, angles, [1, 2, 3], from_rpy(*np.radians([10, 20, 30])))
    assert len(frames) == len(bodies)
    for name, (position, rotation) in frames.items():
        assert bodies[f"r/{name}"]["position"] == approx(position, abs=1e-5)
        assert from_quaternion(bodies[f"r/{name}"]["rotation"]) == approx(rotation, abs=1e-5)


@pytest.mark.parametrize("urdf", ARMS)
def test_motors_reach_and_hold_a_pose_under_gravity(tmp_path, urdf):
    motors = [
        {"tick": 0, "op": "motor", "joint": f"r/{name}", "position": angle}
        for name, angle in pose_of(urdf).items()
    ]
    _, joints = run(tmp_path, {"file": str(urdf)}, 600, commands=motors, sleep=False)
    for name, angle in pose_of(urdf).items():
        assert joints[f"r/{name}"]["position"] == approx(angle, abs=0.01)


def test_a_robot_reports_its_effort_and_forks_exactly(serve):
    server = serve(EXAMPLES / "arm" / "scene.json", "--paused")
    reply = server.post(f"{MAIN}/step", {"ticks": 235, "observe": ["bodies", "joints"]})
    bodies, joints = by_name(reply["bodies"]), by_name(reply["joints"])
    shoulder = bodies["arm/upper_arm"]
    axis = from_quaternion(shoulder["rotation"]) @ [0, 1, 0]
    torque = 0
    for element in ElementTree.parse(EXAMPLES / "arm" / "arm.urdf").findall("link[inertial]")[2:]:
        body = bodies[f"arm/{element.get('name')}"]
        center = (
            from_quaternion(body["rotation"]) @ numbers(element.find("inertial/origin"), "xyz")
            + body["position"]
        )
        torque += np.cross(center - shoulder["position"], [0, 0, 9.81 * body["mass"]]) @ axis
    assert joints["arm/shoulder"]["effort"] == approx(torque, rel=0.01)

    expected = server.post(f"{MAIN}/step", {"ticks": 265, "observe": ["bodies"]})
    assert by_name(expected["bodies"])["blue"]["position"][2] < 0.1
    server.post(f"{MAIN}/fork", {"name": "again", "tick": 333})
    assert server.post("/api/worlds/again/step", {"ticks": 167})["hash"] == expected["hash"]


def inertial(mass=1, origin="", inertia='ixx="1" iyy="1" izz="1"'):
    return f'<inertial><origin {origin}/><mass value="{mass}"/><inertia {inertia}/></inertial>'


def link(name, content=inertial()):
    return f'<link name="{name}">{content}</link>\n'


def joint(child, kind="continuous", content="", parent="base"):
    return (
        f'<joint name="to_{child}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>'
        f"{content}</joint>\n"
    )


def mesh_link(filename):
    return link("a", f'{inertial()}<collision><geometry><mesh filename="{filename}"/></geometry></collision>')


def painted_link(rgba):
    look = f'<geometry><box size="1 1 1"/></geometry><material name="m"><color rgba="{rgba}"/></material>'
    return link("a", f"{inertial()}<visual>{look}</visual>")


def write_urdf(folder, *parts):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "r.urdf").write_text(f'<robot name="r">\n{link("base")}{"".join(parts)}</robot>')
    return folder / "r.urdf"


def test_the_authored_inertia_sets_the_acceleration(tmp_path):
    tensor = np.array([[0.5, 0.1, -0.05], [0.1, 0.4, 0.15], [-0.05, 0.15, 0.6]])
    moments = " ".join(f'i{"xyz"[i]}{"xyz"[j]}="{tensor[i, j]}"' for i in range(3) for j in range(i, 3))
    wheel = link("a", inertial(2, 'xyz="0.3 0 0.1" rpy="0.3 -0.7 1.1"', moments))
    sticker = link("b", '<collision><geometry><box size="3 3 3"/></geometry></collision>')
    write_urdf(
        tmp_path, wheel, joint("a", content='<axis xyz="1 2 2"/>'), sticker, joint("b", "fixed", parent="a")
    )
    motor = {"tick": 0, "op": "motor", "joint": "r/to_a", "effort": 0.5}
    bodies, joints = run(tmp_path, {"file": "r.urdf"}, 60, gravity=[0, 0, 0], commands=[motor])

    axis, frame = np.array([1, 2, 2]) / 3, from_rpy(0.3, -0.7, 1.1)
    moment = axis @ frame @ tensor @ frame.T @ axis + 2 * np.sum(np.cross(axis, [0.3, 0, 0.1]) ** 2)
    assert joints["r/to_a"]["velocity"] == approx(0.5 / moment, rel=1e-3)
    assert (bodies["r/a"]["mass"], bodies["r/b"]["mass"]) == (2, 0)


def test_limits_damping_friction_and_mimics_act(tmp_path):
    down = '<axis xyz="0 0 -1"/><limit lower="-100" upper="100"/>'
    write_urdf(
        tmp_path,
        *map(link, ["limited", "damped", "rubbing", "mimic"]),
        joint("limited", "prismatic", down.replace('"100"', '"0.25"')),
        joint("damped", "prismatic", down + '<dynamics damping="20"/>'),
        joint("rubbing", "prismatic", down + '<dynamics friction="7.81"/>'),
        joint("mimic", content='<mimic joint="to_limited" multiplier="-2" offset="0.1"/>'),
    )
    _, joints = run(tmp_path, {"file": "r.urdf"}, 120)
    assert joints["r/to_limited"]["position"] == approx(0.25, abs=2e-3)
    assert joints["r/to_damped"]["velocity"] == approx(9.81 / 20, rel=0.01)
    assert joints["r/to_rubbing"]["velocity"] == approx((9.81 - 7.81) * 2, rel=0.01)
    assert joints["r/to_mimic"]["position"] == approx(-2 * 0.25 + 0.1, abs=5e-3)


@pytest.mark.parametrize("normal", [[0, 0, 1], [0, -2, 0], [1, 2, 2]])
def test_a_planar_joint_slides_and_turns_in_its_plane(tmp_path, normal):
    axis = f'<origin xyz="1 2 3"/><axis xyz="{" ".join(map(str, normal))}"/>'
    write_urdf(tmp_path, link("a"), joint("a", "planar", axis))
    gravity, torque, normal = np.array([1, -2, -3]), [0.3, 0.2, 0.5], normal / np.linalg.norm(normal)
    push = {"tick": 0, "op": "force", "body": "r/a", "torque": torque, "ticks": 60}
    bodies, joints = run(tmp_path, {"file": "r.urdf"}, 60, gravity=gravity.tolist(), commands=[push])
    slope = gravity - normal * (gravity @ normal)
    assert set(joints) == {"r/to_a_x", "r/to_a_y", "r/to_a_angle"}
    assert bodies["r/a"]["position"] == approx([1, 2, 3] + slope / 2, abs=0.01)
    assert bodies["r/a"]["angular_velocity"] == approx(normal * (normal @ torque), abs=0.005)


@pytest.mark.parametrize("kind, fall", [("floating", 9.81 / 2), ("spherical", 0)])
def test_an_inner_joint_may_turn_every_way(tmp_path, kind, fall):
    write_urdf(tmp_path, link("a"), joint("a", kind, '<origin xyz="1 2 3"/>'))
    torque = [0.3, 0.4, 1.2]
    push = {"tick": 0, "op": "force", "body": "r/a", "torque": torque, "ticks": 60}
    bodies, _ = run(tmp_path, {"file": "r.urdf"}, 60, commands=[push])
    assert bodies["r/a"]["position"] == approx([1, 2, 3 - fall], abs=0.03)
    assert bodies["r/a"]["angular_velocity"] == approx(torque, abs=0.01)
    assert from_quaternion(bodies["r/a"]["rotation"]) == approx(turn(torque, 1.3 / 2), abs=0.01)


@pytest.mark.parametrize("kind", ["spherical", "floating"])
def test_the_parts_of_such_a_joint_are_read_set_and_driven(tmp_path, kind):
    write_urdf(tmp_path, link("a"), joint("a", kind))
    commands = [
        {"op": "set_joint", "joint": "r/to_a_roll", "position": 0.3},
        {"op": "motor", "joint": "r/to_a_roll", "position": 0.3},
        {"op": "motor", "joint": "r/to_a_pitch", "position": -0.4},
        {"op": "motor", "joint": "r/to_a_yaw", "velocity": 4},
    ]
    robot = {"file": "r.urdf", "joints": {"to_a_pitch": -0.4}}
    bodies, joints = run(tmp_path, robot, 60, gravity=[0, 0, 0], commands=commands)
    angles = [joints[f"r/to_a_{part}"]["position"] for part in ("roll", "pitch", "yaw")]
    assert angles == approx([0.3, -0.4, 4], abs=0.02)
    assert from_quaternion(bodies["r/a"]["rotation"]) == approx(from_rpy(*angles), abs=1e-4)


@pytest.mark.parametrize("kind", ["spherical", "floating"])
def test_a_saved_scene_keeps_the_whole_turns_of_such_parts(tmp_path, serve, kind):
    write_urdf(tmp_path, link("a"), joint("a", kind))
    angles = {"to_a_yaw": 4, "to_a_pitch": 0.5, "to_a_roll": -7}
    scene = {"gravity": [0, 0, 0], "robots": [{"name": "r", "file": "r.urdf", "joints": angles}]}
    scene["commands"] = [{"op": "motor", "joint": f"r/{name}", "position": x} for name, x in angles.items()]
    server = serve(write_scene(tmp_path, scene), "--paused")
    server.post(f"{MAIN}/step")
    saved = write_scene(tmp_path, server.get(f"{MAIN}/scene"), "saved.json")
    for ticks in 0, 2:
        joints = by_name(orrery_json("run", saved, "--ticks", ticks)["joints"])
        assert {name: joints[f"r/{name}"]["position"] for name in angles} == approx(angles, abs=1e-4)


def test_a_ball_joint_turns_through_the_pole_of_its_angles(tmp_path):
    write_urdf(tmp_path, link("a"), joint("a", "spherical"))
    speeds = {"pitch": 5, "roll": 0.05}
    commands = [{"op": "set_joint", "joint": f"r/to_a_{part}", "velocity": v} for part, v in speeds.items()]
    bodies, _ = run(tmp_path, {"file": "r.urdf"}, 120, gravity=[0, 0, 0], commands=commands)
    assert bodies["r/a"]["angular_velocity"] == approx([0.05, 5, 0], abs=1e-3)


def test_a_contacts_stiffness_is_that_of_a_spring(tmp_path):
    sphere = '<collision><geometry><sphere radius="0.5"/></geometry></collision>'
    contact = '<contact><stiffness value="1000"/><damping value="50"/></contact>'
    (tmp_path / "r.urdf").write_text(f'<robot name="r">{link("a", inertial("2") + sphere + contact)}</robot>')
    robot = {"file": "r.urdf", "fixed": False, "position": [0, 0, 0.5]}
    bodies, _ = run(tmp_path, robot, 120, bodies=[{"shape": {"type": "plane"}}])
    assert 0.5 - bodies["r/a"]["position"][2] == approx(2 * 9.81 / 1000, rel=0.02)


def test_a_floating_base_falls_and_its_lost_origin_is_told(tmp_path):
    parts = link("world", ""), link("a"), joint("a", "floating", '<origin xyz="0 0 1"/>', "world")
    (tmp_path / "r.urdf").write_text(f'<robot name="r">{"".join(parts)}</robot>')
    scene = write_scene(tmp_path, {"robots": [{"name": "r", "file": "r.urdf"}]})
    result = orrery("run", scene, "--ticks", 60, "--json")
    assert "<origin> of a floating base is ignored" in result.stderr
    assert json.loads(result.stdout)["bodies"][0]["velocity"] == approx([0, 0, -9.81], abs=1e-3)


@pytest.mark.parametrize("given, start", [({}, -0.8), ({"to_a": -2}, -2)])
def test_a_joint_that_cannot_reach_zero_starts_within_its_limits(tmp_path, given, start):
    write_urdf(tmp_path, link("a"), joint("a", "revolute", '<limit lower="-2.7" upper="-0.8"/>'))
    _, joints = run(tmp_path, {"file": "r.urdf", "joints": given}, 0)
    assert joints["r/to_a"]["position"] == approx(start)
    assert ("starts at its limit" in orrery("check", tmp_path / "scene.json").stderr) == (not given)


def test_an_origin_may_be_a_quaternion(tmp_path):
    write_urdf(tmp_path, link("a"), joint("a", "fixed", '<origin quat_xyzw="1 2 2 4"/>'))
    bodies, _ = run(tmp_path, {"file": "r.urdf"}, 0)
    assert bodies["r/a"]["rotation"] == approx([0.2, 0.4, 0.4, 0.8], abs=1e-6)


def test_a_colour_in_bytes_is_scaled(tmp_path):
    pictures = []
    for rgba in "0.2 0.4 1 1", "51 102 255 1", "51 102 255 255":
        urdf = write_urdf(tmp_path, painted_link(rgba), joint("a"))
        pictures.append(orrery("render", urdf, "--width", 32, "-o", "-", text=False).stdout)
    assert pictures == [pictures[0]] * 3


@pytest.mark.parametrize(
    "real, packages",
    [
        ("src/robot/urdf/meshes/m.obj", {}),
        ("src/robot/meshes/m.obj", {}),
        ("src/parts/meshes/m.obj", {}),
        ("src/robot/urdf/M.OBJ", {}),
        ("far/away/meshes/m.obj", {"parts": "far/away"}),
    ],
)
def test_package_paths_are_found(tmp_path, real, packages):
    write_urdf(tmp_path / "src/robot/urdf", mesh_link("package://parts/meshes/m.obj"), joint("a"))
    scene = write_scene(
        tmp_path, {"robots": [{"name": "r", "file": "src/robot/urdf/r.urdf", "packages": packages}]}
    )
    assert "m.obj" in orrery("check", scene, status=2).stderr
    (tmp_path / real).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / real).write_text(tetrahedron(0.1, 0.1, 0.1))
    assert orrery_json("check", scene)["assets"] == 2


@pytest.mark.parametrize(
    "parts, warning",
    [
        ([link("a", ""), joint("a")], "no mass: a"),
        ([link("a", inertial(inertia='ixx="1" iyy="1" izz="3"')), joint("a")], "impossible inertia"),
        ([link("a", inertial(inertia='ixx="1" iyy="1" izz="1" ixy="2"')), joint("a")], "impossible inertia"),
        ([link("a", inertial(inertia="")), joint("a")], "no inertia"),
        ([link("a"), joint("a", "revolute")], "no usable limits"),
        ([link("a"), joint("a", content='<mimic joint="gone"/>')], '"gone"'),
        ([link("a"), joint("a", content='<origin xzy="1 0 0"/>')], "xzy of <origin> is ignored"),
        ([link("a"), joint("a", content="<origin/><origin/>")], "only the first <origin>"),
        ([link("a"), joint("a", content='<dynamics damping="-1"/>')], "negative damping"),
        ([painted_link("1 0 0 1").replace("</geometry>", "<box/></geometry>"), joint("a")], "first shape"),
        ([painted_link("1 0"), joint("a")], 'rgba="1 0"> is ignored'),
        ([link("a"), joint("a"), "<gazebo><anything/></gazebo>"], "<gazebo>"),
        ([link("a"), joint("a", content='<origin xyz="1 2 3 4"/>')], "without its fourth number"),
        ([mesh_link("lost.dae").replace("collision", "visual"), joint("a")], "lost.dae"),
    ],
)
def test_a_flaw_is_a_warning_and_the_robot_runs(tmp_path, parts, warning):
    assert warning in "".join(orrery_json("check", write_urdf(tmp_path, *parts))["warnings"])
    _, joints = run(tmp_path, {"file": "r.urdf", "fixed": False}, 30)
    assert np.isfinite(joints["r/to_a"]["position"])


@pytest.mark.parametrize(
    "parts, cause",
    [
        (['<xacro:include filename="x"/>'], "r.urdf:3: this is a xacro file; expand it"),
        ([link("a", inertial("${mass}")), joint("a")], "xacro"),
        ([link("a", inertial("0,5")), joint("a")], 'r.urdf:3: <mass value="0,5">'),
        ([link("a"), joint("a", content='<origin xyz="0,5 1"/>')], "needs 3 numbers"),
        ([link("a"), joint("a", content='<origin xyz="0,5 1 2"/>')], "needs 3 numbers"),
        ([link("a"), joint("a", content='<origin xyz="0.1.2 1 2"/>')], "needs 3 numbers"),
        ([link("a", inertial("$(env MASS)")), joint("a")], "xacro"),
        ([link("a")], "no joint connects"),
        ([link("base")], 'another link named "base"'),
        ([joint("a")], "not a link"),
        ([link("a"), link("b"), joint("a", parent="b"), joint("b", parent="a")], "loop"),
        ([link("a"), joint("a", "screw")], "screw"),
        ([mesh_link("lost.stl"), joint("a")], "lost.stl"),
        (["<link>"], "not well-formed"),
    ],
)
def test_a_broken_robot_is_refused_with_its_cause(tmp_path, parts, cause):
    assert cause in orrery("check", write_urdf(tmp_path, *parts), status=2).stderr


@pytest.mark.parametrize(
    "xyz, tail, warning",
    [
        ("0.5, -1, 2", "", "commas"),
        ("0.5,-1,2", "", "commas"),
        ("0.5. -1 2", "", "stray dot"),
        ("0.5 -1 2 0", "", "fourth number"),
        ("$(optenv PLACE 0.5 -1) $(optenv HEIGHT 2)", "", "optenv HEIGHT"),
        ("0.5 -1 2", "\n\0", "NUL"),
    ],
)
def test_a_slip_with_one_meaning_is_read_with_a_warning(tmp_path, xyz, tail, warning):
    path = write_urdf(tmp_path, link("a"), joint("a", "fixed", f'<origin xyz="{xyz}"/>'))
    path.write_text(path.read_text() + tail)
    assert warning in "".join(orrery_json("check", path)["warnings"])
    assert run(tmp_path, {"file": "r.urdf"}, 0)[0]["r/a"]["position"] == [0.5, -1, 2]


@pytest.mark.parametrize(
    "name, text, advice",
    [
        ("r.sdf", '<sdf version="1.6"><model name="m"/></sdf>', "SDF file"),
        ("r.urdf", '<sdf version="1.6"><model name="m"/></sdf>', "SDF file"),
        ("r.xacro", '<robot xmlns:xacro="x"><xacro:arm/></robot>', "xacro FILE -o"),
        ("r.xml", "<html/>", "neither URDF nor MJCF"),
    ],
)
def test_another_format_is_named(tmp_path, name, text, advice):
    (tmp_path / name).write_text(text)
    scene = write_scene(tmp_path, {"robots": [{"name": "r", "file": name}]})
    for path in tmp_path / name, scene:
        assert advice in orrery("check", path, status=2).stderr


def write_cup(path, order):
    """A floor 20 mm thick and four walls that touch it and each other, with its faces in this order."""
    boxes = [((-10, -10, 0), (10, 10, 2)), ((-10, -10, 2), (-8, 10, 20)), ((8, -10, 2), (10, 10, 20))]
    boxes += [((-8, -10, 2), (8, -8, 20)), ((-8, 8, 2), (8, 10, 20))]
    sides = [(1, 2, 4, 3), (5, 7, 8, 6), (1, 5, 6, 2), (3, 4, 8, 7), (1, 3, 7, 5), (2, 6, 8, 4)]
    points = [point for box in boxes for point in itertools.product(*zip(*box, strict=True))]
    faces = [[8 * i + corner for corner in side] for i in range(len(boxes)) for side in sides]
    lines = [f"v {x / 100} {y / 100} {z / 100}" for x, y, z in points]
    path.write_text("\n".join(lines + ["f {} {} {} {}".format(*face) for face in order(faces)]))


@pytest.mark.parametrize("fixed", [True, False])
@pytest.mark.parametrize(
    "order, mark, height",
    [
        (list, "", 0.05),
        (lambda faces: faces[::2] + faces[1::2], 'concave="yes"', 0.05),
        (lambda faces: faces[::2] + faces[1::2], "", 0.23),
    ],
)
def test_a_cup_of_convex_parts_or_marked_concave_holds_a_ball(tmp_path, order, mark, height, fixed):
    write_cup(tmp_path / "cup.obj", order)
    cup = mesh_link("cup.obj").replace("<collision>", f"<collision {mark}>")
    (tmp_path / "r.urdf").write_text(f'<robot name="r">{cup}</robot>')
    ball = {
        "name": "ball",
        "shape": {"type": "sphere", "radius": 0.03},
        "mass": 0.05,
        "position": [0, 0, 0.4],
    }
    bodies, _ = run(
        tmp_path, {"file": "r.urdf", "fixed": fixed}, 120, bodies=[{"shape": {"type": "plane"}}, ball]
    )
    assert bodies["ball"]["position"][2] == approx(height, abs=0.003)


def test_a_concave_fixed_base_collides_as_its_triangles(tmp_path, serve):
    write_cup(tmp_path / "cup.obj", list)
    cup = mesh_link("cup.obj").replace("<collision>", '<collision concave="yes">')
    (tmp_path / "r.urdf").write_text(f'<robot name="r">{cup}</robot>')
    robots = [{"name": name, "file": "r.urdf", "fixed": name == "fixed"} for name in ("fixed", "loose")]
    scene = serve(write_scene(tmp_path, {"robots": robots}), "--paused").get(f"{MAIN}/scene")
    assert [robot["links"][0]["shape"].get("decompose") for robot in scene["robots"]] == [False, True]


def test_a_robot_reads_the_same_however_it_was_saved(tmp_path):
    text = (EXAMPLES / "cartpole" / "cartpole.urdf").read_text()
    states = []
    for content in (
        text.encode(),
        text.encode("utf-16"),
        text.replace("\n", "\r\n").encode("utf-8-sig"),
        f"\n<!-- \xa9 2020 -- all rights -->\n{text}<!-- end -->".encode("latin-1"),
    ):
        (tmp_path / "r.urdf").write_bytes(content)
        states.append(run(tmp_path, {"file": "r.urdf", "joints": {"hinge": 0.2}}, 30))
    assert states == [states[0]] * 4


@needs_samples
def test_every_sample_robot_loads_whole():
    for path in sorted(SAMPLES.rglob("*.urdf")):
        report = orrery_json("check", path)
        assert report["links"] == len(ElementTree.parse(path).findall("link"))
        assert not any("left out" in warning or "placeholder" in warning for warning in report["warnings"])
    assert "xacro" in orrery("check", next(SAMPLES.rglob("*.xacro")), status=2).stderr


@needs_samples
@pytest.mark.parametrize("name", ["kuka_iiwa/model.urdf", "urdf_tutorial/urdf/07-physics.urdf"])
def test_a_dropped_sample_robot_stays_on_the_ground(tmp_path, name):
    robot = {
        "file": str(SAMPLES / "robots" / name),
        "fixed": False,
        "position": [0, 0, 0.7],
        "euler_deg": [10, 20, 0],
    }
    bodies, _ = run(tmp_path, robot, 240, bodies=[{"shape": {"type": "plane"}}])
    for body in bodies.values():
        assert -0.01 < body["position"][2] < 1 and np.linalg.norm(body["velocity"]) < 1


def test_the_controller_balances_the_cartpole_and_its_recording_stands_alone(tmp_path, serve):
    folder = shutil.copytree(EXAMPLES / "cartpole", tmp_path / "cartpole")
    alone = by_name(orrery_json("run", folder / "scene.json", "--ticks", 60)["joints"])
    assert abs(alone["cartpole/hinge"]["position"]) > 1

    recording = tmp_path / "balance.orrery"
    server = serve(folder / "scene.json", "--paused", "--record", recording)
    subprocess.run([sys.executable, "-S", folder / "balance.py", "--url", server.url], check=True)
    state = server.get(f"{MAIN}/state")
    joints = by_name(state["joints"])
    assert state["tick"] == 720
    assert (
        abs(joints["cartpole/hinge"]["position"]) < 0.01 and abs(joints["cartpole/slide"]["position"]) < 0.1
    )
    assert server.stop() == 0
    shutil.rmtree(folder)
    report = orrery_json("verify", recording)
    assert report["ok"] and report["runs"][0]["ticks"] == 720
