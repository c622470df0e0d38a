import json
import math
import os
import pty
import select
import subprocess

import pytest
from pytest import approx
from support.harness import EXAMPLES, MAIN, ORRERY, TIMEOUT, orrery, write_scene
from support.playground import Playground, ball, box, capsule
from support.scene_parts import GROUND

SCENE = {
    "variables": {"score": 4},
    "templates": {"pea": {"shape": {"type": "sphere", "radius": 0.1}, "mass": 1}},
    "bodies": [
        GROUND,
        box("crate", [1, 1, 1], [0, 0, 0.5], mass=2, tags=["cargo"]),
        ball("my ball", [3, 4, 0.25], mass=1, tags=["cargo"]),
        box("bin", [2, 2, 2], [0, 0, 1], sensor=True),
        box("mass", [1, 1, 1], [9, 0, 3], mass=1),
        capsule([-5, 0, 0.9]),
    ],
    "joints": [{"name": "pivot", "type": "hinge", "a": None, "b": "mass"}],
}


@pytest.fixture(scope="module")
def server(serve_for_module):
    return serve_for_module("--paused")


@pytest.fixture(scope="module")
def settled(server):
    world = Playground(server, SCENE)
    world.run(2)
    return world


@pytest.mark.parametrize(
    "line, commands",
    [
        (
            "impulse crate 0 0 5 at 1 -2 3",
            [{"op": "impulse", "body": "crate", "impulse": [0, 0, 5], "at": [1, -2, 3]}],
        ),
        (
            "impulse crate score - 1 -score score * 2",
            [{"op": "impulse", "body": "crate", "impulse": [3, -4, 8]}],
        ),
        (
            "force crate torque 0 0 1 ticks 0.5s",
            [{"op": "force", "body": "crate", "torque": [0, 0, 1], "ticks": 30}],
        ),
        ("gravity [0, 0, -1.5]", [{"op": "gravity", "gravity": [0, 0, -1.5]}]),
        (
            "set mass mass 3 ccd can_sleep off",
            [{"op": "set", "body": "mass", "mass": 3, "ccd": True, "can_sleep": False}],
        ),
        (
            'set "my ball" at crate.position * 2 color 1 0 0 group 1 2',
            [{"op": "set", "body": "my ball", "position": [0, 0, 1], "color": [1, 0, 0], "group": [1, 2]}],
        ),
        (
            "set crate texture type checker material specular 1 euler_deg 0 0 45",
            [
                {
                    "op": "set",
                    "body": "crate",
                    "texture": {"type": "checker"},
                    "material": {"specular": 1},
                    "euler_deg": [0, 0, 45],
                }
            ],
        ),
        ("remove #cargo", [{"op": "remove", "body": "crate"}, {"op": "remove", "body": "my ball"}]),
        (
            "spawn shape capsule 0.1 0.5 mass 1 tags a b",
            [
                {
                    "op": "spawn",
                    "body": {
                        "shape": {"type": "capsule", "radius": 0.1, "height": 0.5},
                        "mass": 1,
                        "tags": ["a", "b"],
                    },
                }
            ],
        ),
        (
            'spawn {"name": "b", "shape": {"type": "plane"}}; remove b',
            [
                {"op": "spawn", "body": {"name": "b", "shape": {"type": "plane"}}},
                {"op": "remove", "body": "b"},
            ],
        ),
        ("spawn pea at 0 0 9", [{"op": "place", "template": "pea", "position": [0, 0, 9]}]),
        (
            "add_joint hinge name j a null b crate axis 0 1 0 limits -1 1 motor velocity 2",
            [
                {
                    "op": "add_joint",
                    "joint": {
                        "type": "hinge",
                        "name": "j",
                        "a": None,
                        "b": "crate",
                        "axis": [0, 1, 0],
                        "limits": [-1, 1],
                        "motor": {"velocity": 2},
                    },
                }
            ],
        ),
        ("motor piv* off", [{"op": "motor", "joint": "pivot", "off": True}]),
        (
            "input two axes x 1 turn -0.5 buttons jump grab",
            [{"op": "input", "player": "two", "axes": {"x": 1, "turn": -0.5}, "buttons": ["jump", "grab"]}],
        ),
        ("input axes 1", [{"op": "input", "axes": [1]}]),
        ("score += 0.5", [{"op": "set_variable", "name": "score", "value": 4.5}]),
        ("set_variable lives 3", [{"op": "set_variable", "name": "lives", "value": 3}]),
        ("set_stage fog distance 50", [{"op": "set_stage", "fog": {"distance": 50}}]),
        (
            "move bin to 0 0 -2 over 250ms ease smooth",
            [{"op": "move", "body": "bin", "to": [0, 0, -2], "over": 0.25, "ease": "smooth"}],
        ),
        (
            "when crate sleeps: remove crate",
            [{"op": "set_rules", "rules": "when crate sleeps: remove crate\n"}],
        ),
    ],
)
def test_words_are_recorded_as_the_commands_they_mean(server, line, commands):
    world = Playground(server, SCENE)
    world.say(line)
    assert [
        command for batch in server.get(world.path + "/commands")["batches"] for command in batch["commands"]
    ] == commands


@pytest.mark.parametrize(
    "expression, value",
    [
        ("1 + 2 * 3 - -4 / (1 + 1)", 9),
        ("-7 % 3", 2),
        ("score*2", 8),
        ("score-1", 3),
        ("time", 2 / 60),
        ("tick", 2),
        ("sin(30deg) + atan2(1, 1)", 0.5 + math.pi / 4),
        ("clamp(score, 0, 1) + 25cm", 1.25),
        ("6ticks", 0.1),
        ('"my ball".y', 4),
        ("crate.mass", 2),
        ("pivot.position", 0),
        ("length([3, 4, 12])", 13),
        ("distance(player, #cargo)", math.hypot(5, 0.4)),
        ("count(#cargo)", 2),
        ("count(anything touches ground)", 3),
        ("count(#cargo.x > 1)", 1),
    ],
)
def test_numbers(settled, expression, value):
    assert settled.number(expression) == approx(value, abs=1e-3)


@pytest.mark.parametrize(
    "condition, value",
    [
        ("crate in bin", True),
        ("#cargo in bin", True),
        ("all #cargo in bin", False),
        ("#cargo is not in bin", True),
        ("crate is not in bin", False),
        ("bin in crate", True),
        ("mass in crate", False),
        ("crate touches crate", False),
        ("ground touches #cargo and not mass touches anything", True),
        ("crate is #cargo", True),
        ("crate enters bin", False),
        ("score > 5 or score == 4 and crate is awake", True),
        ("pivot is broken", False),
        ("nobody holds jump", False),
    ],
)
def test_conditions(settled, condition, value):
    assert settled.holds(condition) == value


def test_a_robot_stands_for_its_links(serve):
    server = serve(EXAMPLES / "arm/scene.json", "--paused")
    links = [body["name"] for body in server.get(MAIN + "/state")["bodies"] if "/" in body["name"]]
    robot = links[0].split("/")[0]
    for line in (f"count({robot})", f"count({robot}/*)", f"count(anything is {robot})"):
        assert server.post(MAIN + "/console", {"line": line})["output"] == str(len(links))


@pytest.mark.parametrize(
    "line, message",
    [
        ("impluse crate 0 0 1", 'unknown command "impluse"; did you mean "impulse"?'),
        ("stpe", 'did you mean "step"?'),
        ("crat.z", 'did you mean "crate"?'),
        ("remove #carg", 'did you mean "cargo"?'),
        ("remove crate; remove crate", "commands[1]"),
        ("remove crate; step", "a line of its own"),
        ("step 1.5", "whole ticks"),
        ("reset 99", "99"),
        ("random(0, 1)", "only rules"),
        pytest.param("set crate visual " + "[" * 40 + "1" + "]" * 40, "depth of 32", id="deep"),
        ("crate.velocity * 2 > 0", "a vector cannot be compared"),
        ("crate is grounded", 'no character is named "crate"'),
        ("wait 1s", "only inside a rule"),
        ("rate 7", "there are none"),
        ("help mvoe", 'did you mean "move"?'),
        ("spawn x shape mesh ../secret.obj", "root"),
    ],
)
def test_a_bad_line_says_why_and_changes_nothing(settled, line, message):
    before = settled.state
    assert message in settled.refusal(line)
    assert settled.state == before and before["hash"]


def test_queries(settled):
    assert [row.split()[0] for row in settled.say("bodies c*").splitlines()] == ["crate"]
    assert json.loads(settled.say("show crate"))["mass"] == 2
    assert settled.say("joints").startswith("pivot") and settled.say("variables") == "score = 4"
    assert len(settled.say("contacts crate").splitlines()) == 4
    assert (settled.say("events"), settled.say("rules"), settled.say("  # nothing")) == ("none", "none", "")


def test_pacing(server):
    world = Playground(server, SCENE)
    assert world.say("step 2s").endswith("tick 120, paused")
    assert world.say(f"fork {world.name}b 30").endswith("tick 30, paused")
    assert world.say("resume 0.001").endswith("running at speed 0.001")
    assert "running" in world.refusal("step")
    assert world.say("pause").endswith("paused") and world.say("reset 7").endswith("tick 7, paused")


def test_every_command_of_the_api_has_help(server, settled):
    words = {word["name"]: word for word in server.get("/api/console")["words"]}
    ops = settled.server.post(MAIN + "/commands", {"commands": [{"op": 1}]}, status=400)["detail"]
    assert "set_rules" in ops and {"impulse", "set_rules", "step"} <= words.keys()
    for name, word in words.items():
        assert name in settled.say("help")
        assert settled.say(f"help {name}").startswith(word["usage"])
    assert words["impulse"]["usage"] == "impulse BODY X Y Z [at X Y Z]" and "shape" in words["spawn"]["keys"]


def test_a_read_only_server_answers_only_queries(serve, tmp_path):
    server = serve(write_scene(tmp_path, SCENE), "--paused", "--read-only")
    assert server.post(MAIN + "/console", {"line": "score"})["output"] == "4"
    for line in ("score = 1", "step", "reset", "fork other", "resume", "at start: signal a"):
        server.post(MAIN + "/console", {"line": line}, status=403)


def test_the_command_line_runs_a_script_with_a_token(serve, tmp_path):
    token = tmp_path / "token"
    token.write_text("0123456789abcdef0123456789abcdef\r\n")
    server = serve(write_scene(tmp_path, SCENE), "--paused", "--token-file", token)
    assert "--token-file" in orrery("console", server.url, "-c", "status", status=2).stderr
    page = server.url + "/worlds/main?tick=3"
    assert orrery(
        "console", page, "--token-file", token, "-c", "score = 6", "-c", "score * 7"
    ).stdout.endswith("\n42\n")
    script = "\ufeffstep 3\r\n\r\nremove nobody\r\nstep\r\n"
    result = orrery(
        "console", server.url, input=script, status=2, env={**os.environ, "ORRERY_TOKEN": token.read_text()}
    )
    assert result.stdout == "run 1, tick 3, paused\n" and "input line 3" in result.stderr
    server.stop()
    assert server.url in orrery("console", server.url, "-c", "status", status=2).stderr


def test_a_terminal_completes_recalls_and_survives_an_error(server):
    world = Playground(server, SCENE)
    ours, theirs = pty.openpty()
    process = subprocess.Popen(
        [ORRERY, "console", server.url, "--world", world.name],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env={**os.environ, "TERM": "xterm"},
    )

    def expect(*texts):
        seen = b""
        while not all(text in seen for text in texts) or not seen.endswith(b"> "):
            assert select.select([ours], [], [], 20)[0], seen
            seen += os.read(ours, 4096)

    try:
        expect(b"0> ")
        for keys, answer in [
            (b"nonsense\n", b"unknown command"),
            (b"varia\t\n", b"score = 4"),
            (b"step 5\n", b"5> "),
            (b"\x1b[A\n", b"10> "),
        ]:
            os.write(ours, keys)
            expect(answer)
        os.write(ours, b"quit\n")
        assert process.wait(TIMEOUT) == 0
    finally:
        process.kill()
        os.close(ours)
        os.close(theirs)
