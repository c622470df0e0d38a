"""Reads of the past, forks, resets and many worlds, over HTTP."""

import pytest
from support.harness import MAIN, by_name, orrery_json, write_scene
from support.scene_parts import GROUND, ball, box
from support.served_scenes import (
    adrift, command, create, fork, hashes, impulse, in_parallel, run_past, step, tumble,
)


@pytest.fixture(scope="module")
def server(serve_for_module):
    return serve_for_module("--paused")


def test_every_read_of_a_past_tick_equals_the_one_made_live(server):
    hinge = {"name": "pivot", "type": "hinge", "a": None, "b": "box3", "anchor": [0, 0, 6], "axis": [0, 1, 0]}
    world = create(server, "past", tumble(joints=[hinge]))
    routes = ["state", "contacts", "bodies/box0", "bodies", "joints", "scene"]
    rays = {"rays": [{"from": [x / 2, 0, 9], "to": [x / 2, 0, -1]} for x in range(8)]}

    def read_all(query=""):
        return [server.get(f"{world}/{route}{query}") for route in routes] + [
            server.post(f"{world}/raycast{query}", rays)]

    live = {}
    for tick in 0, 1, 59, 60, 61, 100:
        step(server, tick - server.get(world)["tick"], world)
        live[tick] = read_all()
        command(server, impulse("ball", [0, 0.5, 0]), world=world)
    for _ in range(70):
        step(server, 1, world)
    for tick in 100, 0, 61, 59, 1, 60:
        assert read_all(f"?tick={tick}") == live[tick]
    assert 0 < len(live[100][2]["contacts"]) < len(live[100][1]["contacts"])

    run = server.get(world)["run"]
    server.post(f"{world}/reset")
    assert read_all(f"?tick=61&run={run}") == live[61]
    assert server.get(f"{world}/state?run={run}")["tick"] == 170


@pytest.mark.parametrize("path", [
    "state?tick=1", "contacts?tick=1", "bodies?tick=1", "scene?tick=1", "hashes?to=1", "hashes?from=1",
    "events?from=2", "state?run=9999", "bodies/nobody", "state?tick=9223372036854775807"])
def test_what_is_not_there_is_a_404(server, path):
    assert server.get(f"{MAIN}/{path}", status=404)["detail"]


def test_a_fork_undoes_a_motor_a_friction_edit_a_spawn_and_a_removal(server):
    hinge = {"name": "axle", "type": "hinge", "a": None, "b": "wheel", "anchor": [0, 5, 2], "axis": [0, 1, 0]}
    bodies = [GROUND, box("slider", [0, 0, 0.5], velocity=[8, 0, 0]), ball("wheel", [0, 5, 2]),
              ball("victim", [0, -5, 3])]
    scene = {"bodies": bodies, "joints": [hinge]}
    world, untouched = create(server, "edited", scene), create(server, "untouched", scene)
    step(server, 20, world)
    for edit in ({"op": "motor", "joint": "axle", "velocity": 3},
                 {"op": "set", "body": "slider", "friction": 0},
                 {"op": "spawn", "body": ball("newcomer", [5, 5, 5])},
                 {"op": "remove", "body": "victim"}):
        step(server, 10, world, commands=[edit])
    step(server, 60, world)
    step(server, 120, untouched)
    assert hashes(server, 120, world)[21] != hashes(server, 120, untouched)[21]

    undone = fork(server, "undone", world, tick=20)
    step(server, 100, undone)
    assert hashes(server, 120, undone) == hashes(server, 120, untouched)
    assert server.get(f"{undone}/state")["bodies"] == server.get(f"{untouched}/state")["bodies"]

    replayed = fork(server, "replayed", world, tick=20, replay=True)
    assert server.get(f"{replayed}/state")["hash"] == hashes(server, 20, world)[20]
    step(server, 15, replayed)
    replayed_again = fork(server, "replayed-again", replayed, tick=5, replay=True)
    step(server, 85, replayed)
    step(server, 115, replayed_again)
    assert hashes(server, 120, replayed) == hashes(server, 120, replayed_again) == hashes(server, 120, world)


def test_a_replay_passes_over_commands_that_no_longer_fit(server):
    world = create(server, "misfit", adrift())
    step(server, 5, world)
    step(server, 5, world, commands=[impulse("ball", [1, 0, 0])])
    step(server, 5, world, commands=[{"op": "spawn", "body": ball("late", [9, 0, 0])}])
    assert server.post(f"{world}/reset", {"replay": True})["batches_to_replay"] == 2
    reply = step(server, 15, world, commands=[{"op": "remove", "body": "ball"}], observe=["bodies"])
    assert list(by_name(reply["bodies"])) == ["late"]
    assert "commands of tick 5" in server.log


def test_a_fork_of_now_keeps_the_edits_and_a_fork_of_its_tick_drops_them(server):
    world = create(server, "now", adrift())
    step(server, 4, world)
    command(server, impulse("ball", [1, 0, 0]), world=world)
    assert server.get(f"{fork(server, 'with', world)}/bodies/ball")["velocity"] == [1, 0, 0]
    assert server.get(f"{fork(server, 'without', world, tick=4)}/bodies/ball")["velocity"] == [0, 0, 0]
    assert step(server, 9, "/api/worlds/with")["hash"] == step(server, 9, world)["hash"]


def test_a_struck_sleeper_wakes_on_the_same_tick_in_a_fork(server):
    throw = {"tick": 200, "op": "spawn", "body": ball("shot", [-5, 0, 0.6], velocity=[12, 0, 0])}
    world = create(server, "sleeper", {"bodies": [GROUND, box("crate", [0, 0, 0.5])], "commands": [throw]})
    step(server, 260, world)
    assert server.get(f"{world}/bodies/crate?tick=205")["sleeping"]
    forked = fork(server, "sleeper-fork", world, tick=205)
    step(server, 55, forked)
    wakings = [server.get(f"{each}/events?type=wake&only=crate")["events"] for each in (world, forked)]
    assert len(wakings[0]) == 1 and wakings[0][0]["tick"] > 205 and wakings[0] == wakings[1]


def test_the_hundredth_reset_matches_a_fresh_process(serve, tmp_path):
    scene, recording = write_scene(tmp_path, tumble()), tmp_path / "resets.orrery"
    server = serve(scene, "--record", recording)
    for count in range(100):
        status = server.post(f"{MAIN}/reset")
        assert (status["run"], status["tick"], status["paused"]) == (count + 2, 0, True)
        if count < 99:
            step(server, 3, commands=[impulse("box1", [count, 0, 1])])
    assert step(server, 120)["hash"] == orrery_json("run", scene, "--ticks", 120)["hash"]
    assert [run["parent"] for run in server.get("/api/runs")["runs"][1:]] == list(range(1, 101))
    assert server.stop() == 0
    assert len(orrery_json("verify", recording)["runs"]) == 101


def test_a_reset_with_a_seed_equals_a_scene_with_that_seed(server):
    world, reference = create(server, "seeded", tumble()), create(server, "seed-7", tumble(seed=7))
    first = step(server, 10, world)["hash"]
    assert server.post(f"{world}/reset", {"seed": 7})["seed"] == 7
    assert step(server, 10, world)["hash"] == step(server, 10, reference)["hash"] != first


def test_a_failed_reset_changes_nothing(server):
    world = create(server, "unreset", adrift())
    step(server, 3, world)
    before = server.get(world)
    server.post(f"{world}/reset", {"tick": 4}, status=404)
    assert server.get(world) == before


def test_worlds_in_parallel_are_isolated(server):
    worlds = [create(server, f"parallel-{i}", tumble()) for i in range(6)]
    command(server, impulse("box0", [0, 1, 0]), world=worlds[0])
    in_parallel(*[lambda world=world: run_past(server, 100, 20, world) for world in worlds])
    results = [hashes(server, 100, world)[100] for world in worlds]
    assert results[0] != results[1] and len(set(results[1:])) == 1


def test_names_and_the_limit_on_worlds(serve):
    server = serve("--paused", "--max-worlds", 3)
    server.post("/api/worlds", {"name": "a/b é%", "scene": {}}, status=201)
    assert server.get("/api/worlds/a%2Fb%20%C3%A9%25")["name"] == "a/b é%"
    server.post("/api/worlds", {"name": "main", "scene": {}}, status=409)
    server.post("/api/worlds", {"name": "both", "scene": {}, "file": "scene:x"}, status=400)
    forks = in_parallel(*[lambda: server.request("POST", f"{MAIN}/fork", {})] * 5)
    assert sorted(reply.status for reply in forks) == [201] + [413] * 4
    assert all("--max-worlds" in reply.json["detail"] for reply in forks if reply.status == 413)
    assert len(server.get("/api/runs")["runs"]) == 3

    server.request("DELETE", "/api/worlds/fork-1", status=204)
    server.request("DELETE", "/api/worlds/fork-1", status=404)
    create(server, "fork-1", {})
    assert [world["name"] for world in server.get("/api/worlds")["worlds"]] == ["main", "a/b é%", "fork-1"]


def test_a_halted_world_can_be_read_forked_and_reset(server):
    scene = adrift(bodies=[ball("feather", [0, 0, 0], mass=1e-6)])
    world = create(server, "halting", scene)
    step(server, 5, world)
    shove = {"op": "force", "body": "feather", "torque": [1e9, 1e9, 0], "force": [1e9, 0, 0], "ticks": 10**6}
    detail = server.post(f"{world}/step", {"ticks": 10**5, "commands": [shove] * 50}, status=409)["detail"]
    status = server.get(world)
    assert "feather" in detail and status["halted"] and "feather" in status["problem"]
    for route in "step", "resume":
        assert "halted" in server.post(f"{world}/{route}", status=409)["detail"]
    assert server.get(f"{world}/state")["tick"] == status["tick"]
    assert step(server, 1, fork(server, "before-halt", world, tick=5))["tick"] == 6
    assert server.post(f"{world}/reset")["halted"] is False
    assert step(server, 1, world)["tick"] == 1


def test_a_world_with_too_many_pairs_halts_alone(server):
    calm = create(server, "calm", tumble())
    crowded = create(server, "crowded", adrift(bodies=[box(f"box{i}", [0, 0, 0]) for i in range(1000)]))
    detail = server.post(f"{crowded}/step", {"ticks": 1}, status=409)["detail"]
    assert f"more than {250_000 + 16 * 1000} pairs" in detail and "limit on pairs" in detail
    assert server.get(crowded)["halted"] and server.get(f"{crowded}/state")["tick"] == 0
    assert step(server, 10, calm)["tick"] == 10


def test_a_rule_that_spawns_on_touch_halts_at_the_limit_on_pairs(server):
    rules = "when #clone touches #clone: spawn shape sphere 0.5 mass 1 at 0 0 0 tags clone"
    bodies = [ball(f"ball{i}", [0, 0, 0], tags=["clone"]) for i in range(4)]
    world = create(server, "clones", adrift(bodies=bodies, rules=rules))
    assert "limit on pairs" in server.post(f"{world}/step", {"ticks": 20}, status=409)["detail"]
    assert server.get(world)["halted"]


def test_rays_hit_where_geometry_says(server):
    world = create(server, "rays", {"bodies": [GROUND, ball("ball", [0, 0, 2], mass=0)]})
    rays = [{"from": [0, 0, 9], "to": [0, 0, -1]}, {"from": [4, 0, 9], "to": [4, 0, -1]},
            {"from": [4, 0, 9], "to": [4, 0, 8]}]
    on_ball, on_ground, miss = server.post(f"{world}/raycast", {"rays": rays})["hits"]
    assert (on_ball["body"], on_ground["body"], miss) == ("ball", "ground", None)
    assert on_ball["point"] == pytest.approx([0, 0, 2.5], abs=1e-3)
    assert on_ground["normal"] == pytest.approx([0, 0, 1], abs=1e-3)
    server.post(f"{world}/resume")
    assert server.post(f"{world}/raycast", {"rays": rays * 400})["hits"] == [on_ball, on_ground, miss] * 400
    server.post(f"{world}/pause")


def test_a_saved_scene_starts_where_the_world_was(server):
    world = create(server, "saved", tumble())
    step(server, 40, world)
    copy = create(server, "reopened", server.get(f"{world}/scene?tick=20"))
    original = by_name(server.get(f"{world}/state?tick=20")["bodies"])
    reopened = by_name(server.get(f"{copy}/state")["bodies"])
    assert list(reopened) == list(original)
    for name, body in original.items():
        for key in "position", "velocity", "angular_velocity":
            assert reopened[name][key] == pytest.approx(body[key], abs=1e-5)


def test_the_body_list_pages_searches_and_sorts(server):
    bodies = [ball(f"Ball{i}", [2 * i, 0, i * 7 % 25], tags=["odd"] * (i % 2)) for i in range(25)]
    world = create(server, "listed", {"bodies": bodies})

    def names(query):
        return [body["name"] for body in server.get(f"{world}/bodies?{query}")["bodies"]]

    assert names("offset=23") == ["Ball23", "Ball24"] and names("offset=99") == []
    assert names("sort=name&order=desc&offset=14&limit=2") == ["Ball10", "Ball9"]
    by_height = sorted(bodies, key=lambda body: body["position"][2])
    assert names("sort=z") == [body["name"] for body in by_height]
    assert names("search=ball2&limit=3") == ["Ball2", "Ball20", "Ball21"]
    assert names("search=B*4") == ["Ball4", "Ball14", "Ball24"]
    assert names("id=3") == ["Ball2"]
    assert server.get(f"{world}/bodies?search=odd&limit=0")["total"] == 12


def test_joints_show_their_limits_and_motors(server):
    rail = {"name": "rail", "type": "slider", "a": None, "b": "ball", "anchor": [0, 0, 0], "axis": [1, 0, 0],
            "limits": [-2, 2]}
    world = create(server, "jointed", adrift(joints=[rail]))
    step(server, 60, world, commands=[{"op": "motor", "joint": "rail", "velocity": 0.5, "max_force": 1000}])
    joint = server.get(f"{world}/joints")["joints"][0]
    assert (joint["type"], joint["a"], joint["b"], joint["limits"]) == ("slider", None, "ball", [-2, 2])
    assert joint["motor"] == {"mode": "velocity", "target": 0.5, "max_force": 1000, "kp": 0, "kd": 0}
    series = server.get(f"{world}/series?joint=rail&points=3")
    assert series["values"] == pytest.approx([0, 0.25, 0.5], abs=0.01)


def test_series_log_and_marks_tell_the_same_story(server):
    world = create(server, "story", adrift())
    kick, spawn = impulse("ball", [3, 0, 0]), {"op": "spawn", "body": box("wall", [3, 0, 0], mass=0)}
    step(server, 10, world)
    step(server, 20, world, commands=[kick])
    step(server, 71, world, commands=[spawn])

    speeds = server.get(f"{world}/series?body=ball&field=speed&from=8&to=13")
    assert (speeds["ticks"], speeds["values"]) == ([8, 9, 10, 11, 12, 13], [0, 0, 0, 3, 3, 3])
    wall = server.get(f"{world}/series?body=wall&points=5")
    assert (wall["ticks"], wall["values"]) == ([0, 26, 52, 78, 101], [None, None] + [[3, 0, 0]] * 3)

    log = server.get(f"{world}/commands")["batches"]
    assert log == [{"tick": 10, "commands": [kick]}, {"tick": 30, "commands": [spawn]}]
    page = server.get(f"{world}/commands?limit=1")
    assert (page["batches"], page["next"]) == (log[:1], 30)

    touch = server.get(f"{world}/events?type=touch")["events"][0]
    assert touch["tick"] == pytest.approx(10 + 2 / 3 * 60, abs=1.5)
    marks = server.get(f"{world}/marks?buckets=11")["marks"]
    assert [(mark["tick"], mark["commands"]) for mark in marks[:3]] == [(10, 1), (30, 1), (touch["tick"], 0)]
    assert marks[2]["events"]["touch"] == 1
    assert server.get(f"{world}/events?from=102")["events"] == []
