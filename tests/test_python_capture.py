"""`orrery.Capture`, and through it the capture functions of orrery.h."""

import io
import json
import math
import os
import urllib.request

import numpy as np
import orrery
import pytest
from PIL import Image
from support import harness
from support.captures import rows_of
from support.harness import MAIN, orrery_json, wait_until
from support.inspector import World
from support.scene_parts import GROUND, ball, box

HALF = math.sqrt(0.5)
FROM_ABOVE = ["--eye", "0,0,5", "--target", "0,0,0", "--up", "0,1,0", "--width", 33, "--height", 33]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.orrery"


def middle_pixel(path, tick):
    harness.orrery("render", path, "--tick", tick, *FROM_ABOVE, "-o", path.with_suffix(".png"))
    return Image.open(path.with_suffix(".png")).convert("RGB").getpixel((16, 16))


def test_all_that_is_given_can_be_read_back(path):
    with orrery.Capture(path, {"bodies": [GROUND]}, engine="Mine", rate=100) as capture:
        crate = capture.add_body(box("crate", [0, 0, 9]))
        capture.add_joint({"name": "pivot", "type": "hinge", "b": "crate"})
        for tick in range(4):
            capture.set_bodies(crate, [tick, 0, 1], [0, 0, HALF, HALF], [1, 2, 3], [4, 5, 6], tick == 3)
            capture.set_joints("pivot", tick / 2, 7, 8)
            capture.set_variable("score", 10 * tick)
            if tick == 1:
                capture.add_contacts([("crate", "ground")], [1, 0, 0], [0, 0, -1], -0.25, 2, [3, 0, 0])
                capture.add_event("goal", "by a 'crate'")
            capture.add_tick()
        assert (capture.tick, capture.rate) == (3, 100)

    state = "time, x, qz, vx, vy, vz, wx, wy, wz, sleeping"
    assert rows_of(path, state, "name = 'crate' and tick = 3") == [
        pytest.approx((0.03, 3, HALF, 1, 2, 3, 4, 5, 6, 1))
    ]
    assert rows_of(path, "position, velocity, effort", "tick = 3", "joint_state") == [(1.5, 7, 8)]
    assert rows_of(path, "name, value", "tick = 2", "variable_state") == [("score", 20)]
    assert rows_of(path, "tick, a, b, x, nz, distance, impulse", table="contact_state") == [
        (1, "ground", "crate", 1, 1, -0.25, 2)
    ]
    assert rows_of(path, "tick, type, a, b, detail", table="event_log") == [
        (1, "signal", "goal", None, "by a 'crate'"),
        (1, "touch", "ground", "crate", None),
        (2, "part", "ground", "crate", None),
        (3, "sleep", "crate", None, None),
    ]


def test_y_up_and_w_first_are_turned(path):
    with orrery.Capture(path, y_up=True, w_first=True, gravity=[0, -10, 0]) as capture:
        capture.set_bodies(
            capture.add_body(box("crate", [0, 0, 0])), [1, 2, 3], [HALF, 0, HALF, 0], [0, 5, 6]
        )
        capture.add_tick()
    assert rows_of(path, "x, y, z, qy, qz, qw, vy, vz") == [pytest.approx((1, -3, 2, 0, HALF, HALF, -6, 5))]
    assert json.loads(rows_of(path, "json", table="scene")[0][0])["gravity"] == [0, 0, -10]


def test_meshes_images_and_lines_from_memory_are_drawn_at_their_ticks(path):
    square = [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]
    with orrery.Capture(path) as capture:
        for tick, color in enumerate([[255, 0, 0], [0, 255, 0]]):
            mesh = capture.add_mesh(
                "square", np.add(square, [0, 0, tick]), [[0, 1, 2], [0, 2, 3]], uvs=np.zeros((4, 2))
            )
            image = capture.add_image("paint", np.full((2, 2, 3), color, dtype=np.uint8))
            material = {"texture": image, "unlit": True}
            capture.add_body(
                {"name": f"tile{tick}", "shape": {"type": "mesh", "file": mesh}, "material": material}
            )
            capture.add_tick()
        capture.draw_lines([[-1, 0, 2], [1, 0, 2]], 0x0000FF)
        capture.draw_text("words", [9, 9, 9])
        capture.add_tick()
        capture.remove_body("tile1")
        capture.add_tick()
    assert [np.argmax(middle_pixel(path, tick)) for tick in range(4)] == [0, 1, 2, 0]


def test_a_changed_input_and_a_changed_mass_are_named(tmp_path):
    def run(name, mass=1, late_push=1):
        with orrery.Capture(tmp_path / name) as capture:
            crate, x = capture.add_body({**box("crate", [0, 0, 0]), "mass": mass}), 0
            for tick in range(20):
                push = late_push if tick == 12 else 1
                x += push / mass
                capture.set_variable("push", push)
                capture.set_bodies(crate, [x, 0, 0])
                capture.add_tick()
        return tmp_path / name

    found = orrery_json("diff", run("first"), run("pushed", late_push=2), status=1)
    assert (found["first"]["tick"], found["first"]["body"]) == (12, "crate")
    assert [
        (cause["tick"], cause["a"], cause["b"]) for cause in found["causes"] if "push" in cause["path"]
    ] == [(12, 1, 2)]
    found = orrery_json("diff", tmp_path / "first", run("heavy", mass=2), status=1)
    assert 'bodies["crate"].mass' in [cause["path"] for cause in found["causes"]]


def test_bad_input_is_refused_and_changes_nothing(path):
    with orrery.Capture(path, {"bodies": [ball("a", [0, 0, 0]), ball("b", [0, 0, 0])]}) as capture:
        faults = {
            "add tick 0 first": capture.serve,
            'named "a" already': lambda: capture.add_body(ball("a", [0, 0, 0])),
            "radius": lambda: capture.add_body(ball("c", [0, 0, 0], -1)),
            'did you mean "b"': lambda: capture.set_bodies(["a", "bb"], np.ones((2, 3))),
            "no body has the id 7": lambda: capture.set_bodies([1, 7], np.ones((2, 3))),
            "expected 2 x 3 numbers": lambda: capture.set_bodies([1, 2], np.ones(6)),
            "no unit quaternion": lambda: capture.set_bodies(
                [1, 2], np.ones((2, 3)), [[0, 0, 0, 1], [0] * 4]
            ),
            '"b" reached NaN': lambda: capture.set_bodies([1, 2], [[1, 1, 1], [1, 1, math.nan]]),
            "two different bodies": lambda: capture.add_contacts(
                [(1, 2), (1, 1)], np.ones((2, 3)), np.ones((2, 3))
            ),
            "names vertex 3 of 3": lambda: capture.add_mesh("m", np.eye(3), [0, 1, 3]),
            "no joint is named": lambda: capture.set_joints("pivot", 1),
            "finite": lambda: capture.set_variable("score", math.inf),
            "at most 65536": lambda: capture.draw_lines(np.zeros((70000, 2, 3))),
            "exists": lambda: orrery.Capture(path),
        }
        for words, fault in faults.items():
            with pytest.raises(orrery.Error, match=words):
                fault()
        capture.add_tick()
    with pytest.raises(orrery.Error, match="closed"):
        capture.add_tick()
    assert rows_of(path, "name, x") == [("a", 0), ("b", 0)]
    assert rows_of(path, "halt", table="run") == [(None,)] and not rows_of(path, "a", table="event_log")


def test_a_run_that_blows_up_fails_its_test(path):
    scene = {"bodies": [ball("ball", [0, 0, 0])], "test": {"expect": [{"always": "ball.z == 0"}]}}
    with pytest.raises(orrery.Error), orrery.Capture(path, scene) as capture:
        capture.add_tick()
        capture.set_bodies("ball", [math.inf, 0, 0])
    assert 'at tick 1, the body "ball" reached NaN' in harness.orrery("test", path, status=1).stdout


def test_a_child_process_leaves_its_parents_capture_alone(path):
    with orrery.Capture(path, {"bodies": [GROUND]}) as capture:
        capture.add_tick()
        if (child := os.fork()) == 0:
            try:
                capture.add_tick()
            except orrery.Error as error:
                os._exit("stays with the process" not in str(error))
            os._exit(1)
        assert os.waitpid(child, 0)[1] == 0
        capture.add_tick()
    assert rows_of(path, "tick") == [(0,), (1,)]


def rise(capture, ticks):
    for _ in range(ticks):
        capture.set_bodies("ball", [0, 0, capture.tick + 1])
        capture.add_tick()


def test_it_serves_itself_as_it_is_written():
    with orrery.Capture(scene={"bodies": [ball("ball", [0, 0, 0])]}) as capture:
        rise(capture, 1)
        url = capture.serve() + MAIN

        def read(route):
            return urllib.request.urlopen(url + route).read()

        rise(capture, 30)
        assert json.loads(read("/bodies/ball?tick=17"))["position"] == [0, 0, 17]
        wait_until(lambda: json.loads(read("/state"))["bodies"][0]["position"] == [0, 0, 30])
        assert Image.open(io.BytesIO(read("/frame.png?width=20&height=10"))).size == (20, 10)


def test_the_inspector_keeps_up_with_another_programs_capture(browser, serve, path):
    with orrery.Capture(path, {"bodies": [ball("ball", [0, 0, 0])]}) as capture:
        rise(capture, 5)
        capture.flush()
        server = serve(path)
        World(server).show(browser, tick=4)
        server.post("/api/worlds", {"scene": {}})  # the server's own history is then written to
        browser.wait_for(lambda: rise(capture, 1) or browser.texts("#state") == ["Capturing"])
        rise(capture, 10)
        browser.wait_for_tick(capture.tick)
        browser.click("#back")
        browser.wait_for_text("#state", "History")
        rise(capture, 10)
    browser.click("#now")
    browser.wait_for_tick(capture.tick)
    browser.wait_for_text("#state", "Captured")
    wait_until(lambda: server.get(f"{MAIN}/runs")["runs"][0]["finished"])
