import math
import re

import pytest
from pytest import approx
from support.harness import MAIN, PROJECT, orrery, orrery_json, wait_until, write_scene
from support.playground import Playground, ball, box, capsule
from support.scene_parts import GROUND

MANUAL = (PROJECT / "docs/rules.md").read_text()
EXAMPLES = re.findall(r"```rules\n(.*?)```", MANUAL, re.S)

YARD = {
    "rate": 120,
    "templates": {"coin": {"shape": {"type": "sphere", "radius": 0.2}, "sensor": True, "tags": ["coin"]}},
    "bodies": [
        GROUND,
        capsule([0, -6, 0.9]),
        box("plate", [1, 1, 0.2], [0, -4, 0.1], sensor=True),
        box("wall", [2, 0.2, 2], [0, 0, 1]),
        box("table", [2, 2, 1], [4, 0, 0.5]),
        box("crate_a", [0.4] * 3, [4.5, 0.5, 1.2], mass=1, tags=["crate"]),
        box("crate_b", [0.4] * 3, [3.5, -0.5, 1.2], mass=1, tags=["crate"]),
        ball("ball", [-4, 0, 0.25], mass=1),
        box("wheel", [1, 1, 0.2], [8, 8, 1], mass=1),
    ],
    "place": [{"template": "coin", "position": [0, y, 1], "name": f"coin{-y}"} for y in (-3, -2)],
    "joints": [{"name": "axle", "type": "hinge", "a": None, "b": "wheel"}],
    "characters": [{"body": "player"}],
}


@pytest.fixture(scope="module")
def server(serve_for_module):
    return serve_for_module("--paused")


@pytest.fixture
def yard(server):
    return lambda rules, **keys: Playground(server, {**YARD, "rules": rules, **keys})


def refusals(events):
    return [event["detail"] for event in events if event["type"] == "refused"]


def test_the_manuals_examples_are_all_tried_below():
    assert len(EXAMPLES) == 5


def test_manual_plate_and_coins(yard):
    w = yard(EXAMPLES[0])
    w.say("input axes y 1")
    events = w.step(180)
    pressed = next(event["tick"] for event in events if (event["type"], event["a"]) == ("enter", "plate"))
    for ticks, height in [(0, 1), (60, -0.5), (120, -2)]:
        assert server_body(w, "wall", pressed + ticks)["position"][2] == approx(height)
    assert w.variables == {"score": 2} and w.number("count(*)") == 9


def server_body(w, name, tick):
    return w.server.get(f"{w.path}/bodies/{name}?tick={tick}")


def test_manual_each_crate_apart(yard):
    w = yard(EXAMPLES[1])
    w.say("set crate_a at 6 0 1; set ball at 2.5 -0.5 1.35 velocity 8 0 0")
    w.run(120)
    assert w.holds("crate_a.x == 4 or abs(crate_a.x - 4) < 0.5") and w.holds("all #crate.z > 0.5")
    assert w.variables["knocks"] >= 1


def test_manual_commands(yard):
    w = yard(EXAMPLES[2])
    w.run(1)
    bomb = w.server.get(w.path + "/bodies/bomb")
    assert bomb["position"] == approx([-4, 0, 3.25], abs=0.01) and bomb["tags"] == ["heavy"]
    assert w.holds("count(#coin) == 3 and #coin.x < -6 and all #crate.vz > 2.8")
    w.run(10)
    assert w.number("axle.velocity") == approx(math.pi / 2, rel=1e-3)


def test_manual_fuse(yard):
    w = yard(EXAMPLES[3])
    for button, ticks in [("light", 200), ("douse", 200), ("light", 240)]:
        w.say(f"input buttons {button}")
        w.run(ticks)
    assert w.variables == {"blasts": 0}
    assert [event["a"] for event in w.step(1) if event["type"] == "signal"] == ["fuse", "blast"]
    w.run(59)
    assert w.variables == {"blasts": 1} and "wall" in w.bodies
    w.run(1)
    assert "wall" not in w.bodies and "ball" in w.bodies


def test_manual_rates(yard):
    w = yard(EXAMPLES[4])
    w.say("input buttons thrust")
    w.run(120)
    assert w.variables == {"polls": 60, "thoughts": 30}


def test_manual_console(server):
    w = Playground(server, YARD)
    exchanges = re.findall(r"^main \d+> (.*)\n(.*)", MANUAL, re.M)
    assert len(exchanges) == 3
    for line, output in exchanges:
        assert re.sub(r"run \d+", "run 1", w.say(line)) == output


@pytest.mark.parametrize(
    "trigger, ticks",
    [
        ("at start", [0]),
        ("after 50ms", [6]),
        ("every 5 ticks", [5, 10]),
        ("when tick % 4 >= 2", [2, 6, 10]),
        ("while tick > 9", [10, 11]),
        ("rate 30\nevery 5 ticks", [8]),
        ("rate 30\nafter 1 tick", [4]),
        ("rate 30\nwhen tick > 0", [4]),
        ("rate 30\nwhen ball touches ground", [4]),
        ("when ball touches ground or ball wakes", [1]),
        ("when ground touches ball and ball.x > 0", []),
        ("when #crate touches table", [1, 1]),
        ("when #crate is touching table and it.x > 4", [1]),
        ("when all #crate touches table", [1]),
        ("when not #crate touches table", [0]),
    ],
)
def test_when_triggers_fire(yard, trigger, ticks):
    events = yard(trigger + ": signal fired").step(12)
    assert [event["tick"] - 1 for event in events if event["type"] == "signal"] == ticks


def test_it_and_other_are_the_two_sides(yard):
    w = yard(
        "when #crate touches t*: set it tags first; set other tags second\n"
        "when player enters #coin: remove it\n"
        "when anything enters #coin: remove other"
    )
    w.say("set player at 0 -3 0.9")
    w.run(3)
    assert w.holds("count(#first) == 2 and table is #second and count(#coin) == 1")


def test_rules_see_the_same_bodies_and_variables_change_in_order(yard):
    w = yard(
        [
            "var n = 1",
            "at start",
            "set ball at 1 2 3",
            "n *= 5",
            "at start",
            "seen = ball.x",
            "n -= 1",
            "signal later",
            "when n == 4: late = tick",
            "when signal later: then_seen = ball.x",
        ]
    )
    w.run(2)
    assert w.variables == {"n": 4, "seen": -4, "then_seen": 1, "late": 1}


def test_branches_nest(yard):
    w = yard(
        """var log
every tick
    if tick < 2
        if tick == 0: digit = 1
        else: digit = 2
    else if tick == 2
        wait 3 ticks
        digit = 3
    else
        digit = 4
    log = log * 10 + digit
"""
    )
    w.run(6)
    assert w.variables["log"] == 124434


def test_random_numbers_follow_the_seed(yard):
    def draws(seed):
        w = yard("var sum\nvar low = 9\nevery tick: n = random(2, 4); sum += n; low = min(low, n)", seed=seed)
        w.run(400)
        return w.variables

    first = draws(1)
    assert first == draws(1) != draws(2)
    assert first["sum"] / 400 == approx(3, abs=0.1) and 2 <= first["low"] < 2.1


def test_a_circle_of_signals_is_cut_short(yard):
    w = yard("var n\nat start: signal again\nwhen signal again: n += 1; signal again")
    assert "limit of 16 rounds" in refusals(w.step(2))[0]
    assert w.variables == {"n": 15}


def test_a_cascade_that_multiplies_runs_out_of_work(server):
    w = Playground(server, {"rules": "at start: signal go\nwhen signal go: " + "signal go; " * 50})
    reply = server.post(w.path + "/step", {"observe": ["events"], "only": ["rules"]})
    assert "limit of one tick's work" in refusals(reply["events"])[0]
    assert w.step(1) == []


def test_a_command_that_fails_is_refused_with_its_line_and_the_rest_go_on(yard):
    w = yard(
        "at start\n  remove ball\n  impulse ball 0 0 1\n  n = 1 / 0\n"
        "  set wheel mass 0 - tick - 1\n  done = true"
    )
    assert [re.match(r"line \d", text)[0] for text in refusals(w.step(1))] == ["line 4", "line 3", "line 5"]
    assert w.variables == {"done": 1}


@pytest.mark.parametrize(
    "rules, message",
    [
        (
            "when plyer enters plate: signal a",
            'line 1, column 6: no body is named "plyer"; did you mean "player"?',
        ),
        (
            "when player enter plate: signal a",
            'line 1, column 13: unknown word "enter"; did you mean "enters"?',
        ),
        ("at start\n  mvoe wall to 0 0 1", 'line 2, column 3: unknown command "mvoe"; did you mean "move"?'),
        ("at start: move wall to 0 0 1 ovr 1s", 'column 30: unknown key "ovr"; did you mean "over"?'),
        ("at start: move wall to 0 0 over 1s", '"to" takes 3 numbers, not 2'),
        ("at start: move wall to 0 0 1 over 1sec", 'unknown unit "sec"'),
        ("at start: move wall euler_deg 0 0 90deg", "in degrees already"),
        ("at start: set ball restitution 7", "column 11: restitution"),
        ("at start: impulse ball", '"impulse" is missing'),
        ("at start: spawn coyn", 'did you mean "coin"?'),
        ("at start: set ball texture wood.png", "rules cannot name files"),
        ("at start: ball.z = 1", "set ball position"),
        ("at start: remove it", "first tag or pattern"),
        ("at start: score += 1", 'no variable is named "score"; declare it with "var"'),
        ("at start: n = #crate.z", "several bodies"),
        ("wehn ball sleeps: signal a", 'did you mean "when"?'),
        ("when #crat sleeps: signal a", 'no tag is named "crat"; did you mean "crate"?'),
        ("when ball.color > 1: signal a", 'unknown property "color"'),
        ("when ball.velocity > 1: signal a", "a vector cannot be compared"),
        ("when 1 < ball.up: signal a", "column 10: a vector cannot be compared"),
        ("when ball.z = 1: signal a", 'did you mean "=="?'),
        ("when ball sleeps or ball.z > 1: signal a", "is a moment"),
        ("when ball sleeps", "nothing is done here"),
        (
            "at start\n  signal a\n  after 1s: signal b",
            "line 3, column 3: a rule cannot start inside another",
        ),
        ("rate 50\nevery tick: signal a", "line 1, column 6: this must divide the scene's rate of 120"),
        ("var time", "a word of the language"),
        ("game.rules", '{"file": "game.rules"}'),
        pytest.param("when " + "(" * 9999, "nested 48 deep", id="deep"),
        pytest.param("when 1" + " + 1" * 9999, "limited to 1000 parts", id="long"),
        pytest.param("#" * 300000, "limited to 262144 bytes", id="large"),
    ],
)
def test_errors_have_a_place_and_a_suggestion(server, rules, message):
    reply = server.request("POST", "/api/worlds", {"name": "bad", "scene": {**YARD, "rules": rules}})
    assert reply.status in (400, 413) and message in reply.json["detail"]


def test_names_may_come_later(yard):
    w = yard(
        "at start: spawn pea shape sphere 0.1 tags small\nwhen pea exists and #small exists: signal a\n"
        'when "visitor" exists: signal b'
    )
    w.run(2)
    w.say("spawn visitor shape box 1 1 1 at 20 0 0")
    assert "b" in [event["a"] for event in w.step(1)]


def test_replacing_rules_keeps_what_is_unchanged_and_the_past(yard):
    kept = "var n\nwhen tick >= 0: n += 1; wait 10 ticks; n += 10\n"
    w = yard(kept)
    w.run(5)
    new = "var fresh = 7\nwhen tick >= 0: fresh += 1\n" + kept
    w.server.post(w.path + "/commands", {"commands": [{"op": "set_rules", "rules": new}]})
    bad = w.server.post(
        w.path + "/commands", {"commands": [{"op": "set_rules", "rules": "\nwhen"}]}, status=400
    )
    assert "line 2, column 5" in bad["detail"]
    w.run(100)
    assert w.variables == {"n": 11, "fresh": 8}
    assert [w.server.get(f"{w.path}/rules{query}")["source"] for query in ("?tick=5", "?tick=70", "")] == [
        kept,
        new,
        new,
    ]
    assert w.server.get(w.path + "/rules")["players"] == ["player"]


def test_only_the_words_of_a_rule_file_count(tmp_path):
    def last_hash(contents):
        (tmp_path / "game.rules").write_bytes(contents)
        return orrery_json(
            "run", write_scene(tmp_path, {**YARD, "rules": {"file": "game.rules"}}), "--ticks", 3
        )["hash"]

    text = "var n\nevery tick\n    if n < 2\n        n += 1\n"
    untidy = "# Zähler\n\n" + text.replace("    ", "\t").replace("\n", "  // so\r\n")
    clean = last_hash(text.encode())
    assert [last_hash(untidy.encode(encoding)) for encoding in ("utf-8", "utf-8-sig", "utf-16")] == [
        clean
    ] * 3
    assert last_hash(text.replace("\n", "\r").rstrip().encode()) == clean
    assert last_hash((text + "after 9s: n = 0").encode()) != clean
    (tmp_path / "game.rules").write_text("\nwhen ball slepes: signal a")
    assert (
        "game.rules:2:11: unknown word"
        in orrery("run", tmp_path / "scene.json", "--ticks", 1, status=2).stderr
    )


def test_a_saved_rule_file_takes_effect_and_the_recording_verifies_without_it(serve, tmp_path):
    rules = tmp_path / "game.rules"
    rules.write_text("var n\nevery tick: n += 1")
    scene = write_scene(tmp_path, {"rules": {"file": "game.rules"}})
    server = serve(scene, "--paused", "--watch", "--record", tmp_path / "run.orrery")
    server.post(MAIN + "/step", {"ticks": 3})
    rules.write_text("var n\nevery tick: n += 100")
    wait_until(lambda: "100" in server.get(MAIN + "/rules")["source"])
    assert server.post(MAIN + "/step", {"ticks": 2, "observe": ["variables"]})["variables"] == {"n": 203}
    assert server.stop() == 0
    rules.unlink()
    orrery("verify", tmp_path / "run.orrery")


def test_a_game_saved_as_a_scene_goes_on(server, yard):
    w = yard(
        "var n\nwhen player enters plate and wall exists: n += 1",
        keyframes=[{"body": "table", "repeat": "bounce", "keys": [{"time": 1, "position": [4, 4, 0.5]}]}],
    )
    w.run(30)
    w.say("every 1s: n += 10 + count(#coin)")
    w.say("remove wall; remove #coin; character player speed 2")
    saved = Playground(server, server.get(w.path + "/scene"))
    saved.say("input axes 1 0")
    saved.run(121)
    assert saved.variables == {"n": 10}
    assert (saved.number("table.y"), saved.number("player.vx")) == approx((4 * (2 - 151 / 120), 2))
    w.say("remove player; remove table")
    w.run(1)
    assert "player" not in Playground(server, server.get(f"{w.path}/scene?tick=31")).bodies


def test_a_keyframed_body_touches_what_it_passes_through(yard):
    w = yard(
        "var ticks_inside\nat start: move wall to 8 0 1 over 1s\n"
        "while table is touching wall: ticks_inside += 1"
    )
    w.run(120)
    assert w.variables["ticks_inside"] == approx(120 * (2 + 2) / 8, abs=1)


def test_a_shape_that_is_only_drawn_touches_nothing(tmp_path):
    vine = {"name": "vine", "motion": "kinematic", "shape": {"type": "lsystem", "axiom": "F"}}
    rules = "var touched\nwhile vine touches ground or ground touches vine: touched = 1"
    scene = write_scene(tmp_path, {"bodies": [GROUND, vine], "rules": rules})
    assert orrery_json("run", scene, "--ticks", 2)["variables"] == {"touched": 0}


def test_an_expectation_about_an_unknown_player_cannot_pass(tmp_path):
    scene = write_scene(tmp_path, {**YARD, "test": {"ticks": 1, "expect": [{"never": "plyer holds jump"}]}})
    result = orrery("test", scene, status=None)
    assert result.returncode != 0 and 'no player is named "plyer"' in result.stdout + result.stderr


def test_it_stands_for_each_body_of_an_actions_tag(yard):
    world = yard("at start: set #crate velocity 0 0 it.x\nwhen signal go and #coin.y < -2.5: signal never")
    world.run(1)
    assert [world.bodies[name]["velocity"][2] for name in ("crate_a", "crate_b")] == approx(
        [4.5, 3.5], abs=0.1
    )
    world.say("when player enters #coin: set #crate at other.x it.y 9")
    world.say("set player at 0 -3 0.9")
    world.run(2)
    assert [world.bodies[name]["position"] for name in ("crate_a", "crate_b")] == [
        approx([x, -3, 9], abs=0.1) for x in (4.5, 3.5)
    ]
    world.say("set #crate mass it.mass * it.x")
    assert world.number("crate_b.mass") == approx(3.5, abs=0.01)
    assert "there is none" in world.refusal("set #crate mass 1; remove it")


@pytest.mark.parametrize(
    "line", ["input player axes x 1", "input player axes 1 0", "input player player axes 1", "input axes x 1"]
)
def test_the_usual_player_may_be_named_or_not(yard, line):
    world = yard("")
    world.say(line)
    assert world.number("axis(player, x)") == 1
    world.say("input player")
    assert world.number("axis(player, x)") == 0


def test_a_no_break_space_is_a_space(yard):
    world = yard(
        "#\u00a0A comment\nvar n\nat\u00a0start #\u00a0another\n"
        "\u00a0\u00a0n\u00a0=\u00a02\u00a0*\u00a01\u00a0\n\u00a0\u00a0set\u00a0ball\u00a0mass n"
    )
    world.run(1)
    assert world.number("ball.mass") == 2


@pytest.mark.parametrize(
    "rule, warning",
    [
        ("when plyer presses jump", 'game.rules:2:6: no player is named "plyer"; did you mean "player"?'),
        ("when ball touches coin", "game.rules:2:19: nothing in the scene or its rules creates this"),
        ("when wall_2 sleeps", "game.rules:2:6: nothing"),
        ("when axle sleeps", "game.rules:2:6: nothing"),
        ("when ball touches crat_*", "game.rules:2:19: nothing"),
        ('when ball touches "big crate"', "game.rules:2:19: nothing"),
        ('when ball touches "late" or coin_7 sleeps or crate_* sleeps or coin* sleeps or made sleeps', None),
        ("when pilot presses jump or player2 presses jump or axle breaks", None),
    ],
)
def test_a_name_that_nothing_can_bring_about_is_a_warning_at_its_line(tmp_path, rule, warning):
    (tmp_path / "game.rules").write_text(
        f"at start: spawn made shape sphere 1 at 0 0 50\n{rule}: signal seen\n"
    )
    found = orrery_json("check", write_scene(tmp_path, {**YARD, "rules": {"file": "game.rules"}}))["warnings"]
    assert [warning in text for text in found if "game.rules" in text] == [True] * bool(warning)


def test_a_running_worlds_rules_carry_their_warnings(server, yard):
    world = yard("")
    world.say("when plyer presses jump: signal hop")
    assert 'did you mean "player"' in server.get(world.path + "/rules")["warnings"][0]


def test_check_reads_a_rule_file(tmp_path):
    assert orrery_json("check", PROJECT / "examples/platformer.rules", "--strict")["rules"] == 10
    (tmp_path / "bad.rules").write_text("var n\nwhen a tuches b: n += 1\n")
    assert "bad.rules:2:8: unknown word" in orrery("check", tmp_path / "bad.rules", status=2).stderr


def test_many_rules_on_single_bodies_each_hear_their_own_events(tmp_path):
    """Trying each of these on every event would pass the limit of one tick's work."""
    count = 6000
    rules = ["var n"] + [f"when g touches b_{i} or b_{i} wakes:n+=1" for i in range(count)]
    scene = {
        "bodies": [{**GROUND, "name": "g"}],
        "templates": {"b": {"shape": {"type": "sphere", "radius": 0.5}, "mass": 1}},
        "place": [{"template": "b", "position": [0, 0, 0.5], "grid": {"count": [150, 80, 1], "spacing": 2}}],
        "rules": rules,
    }
    assert orrery_json("run", write_scene(tmp_path, scene), "--ticks", 3)["variables"]["n"] == count
