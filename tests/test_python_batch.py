"""`orrery.WorldBatch`, and the tasks that are built on it."""

import numpy as np
import orrery
import pytest
from orrery import tasks
from support import harness
from support.harness import MAIN
from support.programs import python
from support.scene_parts import GROUND, ball, box

ANT = orrery.model("ant")
NOISE = {"joint_position_noise": 0.1, "joint_velocity_noise": 0.5}
SCENE = {"bodies": [GROUND, box("crate", [0, 0, 1])]}


def random_controls(*shape):
    return np.random.default_rng(1).uniform(-1, 1, (*shape, 8)).astype(np.float32)


def test_a_batch_a_world_and_a_server_give_the_same_bits(serve):
    controls = random_controls(12, 3)
    server = serve(ANT, "--paused")
    with orrery.WorldBatch(ANT, 3, threads=2) as batch, orrery.World(ANT) as world:
        for rows in controls:
            batch.step(5, controls=rows)
            world.step(5, controls=rows[1])
            server.post(
                f"{MAIN}/step", {"ticks": 5, "commands": [{"op": "control", "values": rows[1].tolist()}]}
            )
        assert batch.hashes[1] == world.hash == server.get(MAIN)["hash"] and len(set(batch.hashes)) == 3
        assert batch.ticks.tolist() == [60] * 3 and batch.rate == 100
        with orrery.connect(server.url) as remote:
            for one in world, remote, batch.snapshot(1):
                for name in [
                    "body_positions",
                    "body_rotations",
                    "body_velocities",
                    "body_angular_velocities",
                    "joint_positions",
                    "joint_velocities",
                    "joint_efforts",
                    "controls",
                    "actuator_forces",
                    "sensor_values",
                ]:
                    assert np.array_equal(getattr(batch, name)[1], getattr(one, name)), name
                assert np.array_equal(batch.sensors["turning"].value[1], one.sensors["turning"].value)
                assert batch.actuators["back_left_hip"].control[1] == one.actuators["back_left_hip"].control
        assert np.array_equal(batch.controls, controls[-1]) and batch.joint_positions.shape == (3, 8)
        turning = harness.by_name(world.state()["sensors"])["turning"]["value"]
        assert world.sensors["turning"].value.tolist() == np.float32(turning).tolist()
        assert batch.control_ranges.tolist() == [[-1, 1]] * 8
        assert batch.joint_limits[0] == pytest.approx(np.radians([-35, 35]))


def test_controls_go_by_name_and_a_bad_one_takes_its_commands_with_it():
    with orrery.World(ANT) as world:
        world.step(controls={"back_left_hip": 0.5})
        assert world.controls.tolist() == [0, 0, 0.5, 0, 0, 0, 0, 0]
        with pytest.raises(orrery.Error, match="expected 8"):
            world.step(commands={"op": "gravity", "gravity": [0, 0, 0]}, controls=[1, 2])
        assert world.tick == 1 and world.hash is not None


def test_an_episode_depends_on_its_seed_alone():
    with orrery.WorldBatch(ANT, 5, threads=2, seed=3, **NOISE) as batch:
        assert len(set(batch.seeds)) == 5 and len({row.tobytes() for row in batch.joint_positions}) == 5
        assert (
            0.08 < np.abs(batch.joint_positions).max() <= 0.1
            and 0.4 < np.abs(batch.joint_velocities).max() <= 0.5
        )
        batch.reset()
        batch.step(20, random_controls())
        with orrery.WorldBatch(ANT, 5, threads=1, seed=99, **NOISE) as other:
            other.reset(seeds=batch.seeds[::-1])
            other.step(20, random_controls())
            assert other.hashes[::-1] == batch.hashes and len(set(batch.hashes)) == 5


def test_a_reset_world_is_as_a_new_one_even_to_the_default_camera():
    with orrery.WorldBatch(SCENE, 1) as batch, orrery.World(SCENE) as new:
        batch.step(30)
        batch.reset()
        assert batch.hashes == [new.hash] and np.array_equal(batch.frame(width=32)[0], new.frame(width=32))


def test_masks_pick_the_worlds_to_step_and_to_reset():
    with orrery.WorldBatch(SCENE, 3) as batch:
        batch.step(40, mask=[True, True, False])
        before, seeds = batch.hashes, batch.seeds
        batch.reset(np.array([False, True, False]))
        assert batch.ticks.tolist() == [40, 0, 0] and batch.hashes == [before[0], before[2], before[2]]
        assert (batch.seeds != seeds).tolist() == [False, True, False]


def test_random_values_have_their_distributions():
    commands = [
        {
            "op": "set",
            "body": "crate",
            "velocity": [{"choice": [1, 2, {"uniform": [5, 5]}]}, 0, 0],
            "position": [{"uniform": [-1, 3]}, {"normal": [10, 2]}, 7],
        }
    ]
    with orrery.WorldBatch(SCENE, 1000, reset_commands=commands) as batch:
        x, y, z = batch.bodies["crate"].position.T
        assert -1 <= x.min() and x.max() <= 3 and (z == 7).all()
        assert (x.mean(), x.std()) == pytest.approx((1, 4 / 12**0.5), abs=0.12)
        assert (y.mean(), y.std()) == pytest.approx((10, 2), abs=0.2)
        assert np.mean(np.abs(y - 10) < 2) == pytest.approx(0.683, abs=0.05)
        assert set(batch.bodies["crate"].velocity[:, 0]) == {1, 2, 5}


def test_reseeding_gives_each_episode_its_own_noise(tmp_path):
    scene = {**SCENE, "sensors": [{"name": "clock", "type": "clock", "noise": 1}]}
    with orrery.WorldBatch(scene, 4) as alike, orrery.WorldBatch(scene, 4, reseed_scene=True) as varied:
        assert len(set(alike.sensor_values[:, 0])) == 1 and len(set(varied.sensor_values[:, 0])) == 4
        varied.save(2, tmp_path / "episode.orrery")
        with orrery.World(tmp_path / "episode.orrery") as saved:
            assert saved.sensor_values == varied.sensor_values[2]


def test_any_episode_is_saved_as_a_recording_that_verifies(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    push = {"op": "impulse", "body": "torso", "impulse": [{"normal": [0, 3]}, 0, 0]}
    with orrery.WorldBatch(ANT, 4, reset_commands=push, **NOISE) as batch:
        with pytest.raises(orrery.Error, match="first episode"):
            batch.save(2, "none.orrery", previous=True)
        for step, rows in enumerate(random_controls(30, 4)):
            batch.step(3, rows if step % 7 else None)
            if step == 9:
                batch.apply(2, {"op": "spawn", "body": ball("stone", [0, 0, 1], 0.1)})
            if step == 19:
                earlier = batch.hashes[2]
                batch.reset([False, False, True, False])
        assert list(tmp_path.iterdir()) == []
        batch.save(2, "now.orrery")
        batch.save(2, "before.orrery", previous=True)
        for name, tick, expected in ("now", 30, batch.hashes[2]), ("before", 60, earlier):
            harness.orrery("verify", f"{name}.orrery")
            with orrery.World(f"{name}.orrery") as saved:
                assert (saved.snapshot(tick).hash, "stone" in saved.bodies) == (expected, name == "before")


def test_a_world_that_halts_waits_and_its_saved_episode_says_why(tmp_path):
    with orrery.WorldBatch(SCENE, 2) as batch:
        batch.step(3)
        batch.apply(1, {"op": "impulse", "body": "crate", "impulse": [3e38, 0, 0]})
        batch.step(5)
        assert (batch.halted.tolist(), batch.ticks.tolist()) == ([False, True], [8, 3])
        batch.reset(batch.halted)
        assert not batch.halted.any()
        batch.save(1, tmp_path / "halt.orrery", previous=True)
    harness.orrery("verify", tmp_path / "halt.orrery")
    with orrery.World(tmp_path / "halt.orrery") as saved:
        assert '"crate"' in saved.status()["problem"]


def test_each_worlds_images_are_those_that_a_single_world_draws():
    camera = {"view": "chase", "width": 40, "height": 30}
    controls = random_controls(18)
    with orrery.WorldBatch(ANT, 18) as batch, orrery.World(ANT) as world:
        batch.step(30, controls)
        world.step(30, controls=controls[17])
        color, depth, ids = batch.render("color", "depth", "ids", **camera)
        assert color.shape == (18, 30, 40, 3) and not np.array_equal(color[0], color[17])
        for images, draw in (color, world.frame), (depth, world.depth), (ids, world.ids):
            assert np.array_equal(images[17], draw(**camera))
        assert np.array_equal(batch.depth(**camera), depth)


@pytest.mark.parametrize(
    "act, words",
    [
        (lambda batch: batch.step(1, np.zeros((2, 7))), "2 worlds by 8 actuators"),
        (lambda batch: batch.step(1, np.zeros((8, 2))), "a row for each"),
        (lambda batch: batch.step(1, [[0] * 8, [np.nan] * 8]), "world 1: controls"),
        (lambda batch: batch.step(1, "fast"), "numbers"),
        (lambda batch: batch.step(1, np.ones(8) * 1j), "real numbers"),
        (lambda batch: batch.reset([0, 2]), "booleans"),
        (lambda batch: batch.reset([True]), "booleans"),
        (lambda batch: batch.reset(seeds=[1, 2, 3]), "seeds"),
        (lambda batch: batch.reset(seeds=-1), "seeds"),
        (lambda batch: batch.apply(2, []), "index"),
        (lambda batch: batch.save(0, "/nowhere/episode.orrery"), "nowhere"),
        (lambda batch: batch.render(), "channel"),
        (lambda batch: batch.frame(tick=0), "present"),
        (lambda batch: batch.frame(view="nope"), "nope"),
        (lambda batch: orrery.WorldBatch(ANT, 0), "count"),
        (lambda batch: orrery.WorldBatch(ANT, 1, joint_position_noise=-1), "joint_position_noise"),
        (
            lambda batch: orrery.WorldBatch(ANT, 1, reset_commands={"op": "remove", "body": "x"}),
            "reset_commands",
        ),
        (
            lambda batch: orrery.WorldBatch(ANT, 1, reset_commands={"mass": {"uniform": [2, 1]}}),
            "mass: .uniform",
        ),
    ],
)
def test_bad_input_is_an_error_that_changes_nothing(act, words):
    with orrery.WorldBatch(ANT, 2) as batch:
        batch.step(1, random_controls(2))
        before = batch.hashes, batch.controls.tolist()
        with pytest.raises(orrery.Error, match=words):
            act(batch)
        assert (batch.hashes, batch.controls.tolist()) == before


def test_a_closed_batch_refuses_what_it_has_just_read():
    with orrery.WorldBatch(ANT, 2) as batch:
        assert batch.controls.shape == (2, 8)
    with pytest.raises(orrery.Error, match="closed"):
        batch.controls.tolist()


def test_worlds_that_have_become_unlike_are_read_one_by_one():
    with orrery.WorldBatch(SCENE, 2) as batch:
        batch.apply(1, {"op": "remove", "body": "crate"})
        with pytest.raises(orrery.Error, match="world 1"):
            batch.body_positions
        assert list(batch.snapshot(1).bodies) == ["ground"] and batch.joint_positions.shape == (2, 0)


def test_ctrl_c_leaves_the_worlds_level_and_a_child_of_fork_goes_on():
    printed = python(
        f"""
import multiprocessing, orrery, signal
batch = orrery.WorldBatch({str(ANT)!r}, 4, threads=2, joint_position_noise=0.1)
signal.signal(signal.SIGALRM, signal.default_int_handler)
try:
    signal.setitimer(signal.ITIMER_REAL, 0.05)
    batch.step(10**9)
except KeyboardInterrupt:
    print(len(set(batch.ticks)))
def work(ticks):
    batch.step(ticks)
    return batch.hashes
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply(work, [20]) == work(20))
"""
    )
    assert printed == "1\nTrue\n"


def play(task, batch, policy, steps):
    """Gives each world's return, and whether its episode ended."""
    returns, goes_on = np.zeros(len(batch)), np.ones(len(batch), bool)
    for step in range(steps):
        actions = np.float32(policy(step, task.observe(batch)))
        batch.step(task.ticks_per_action, task.controls(batch, actions), goes_on)
        returns += goes_on * task.reward(batch, actions)
        goes_on &= ~task.has_ended(batch)
    return returns, ~goes_on


def test_the_pole_falls_by_itself_and_a_linear_controller_holds_it():
    task = tasks.CartPole()
    with task.open_batch(4) as batch:
        assert play(task, batch, lambda _, seen: np.zeros((4, 1)), 200)[1].all()
        batch.reset()
        returns, ended = play(task, batch, lambda _, seen: seen @ [[0.1], [2], [0.15], [0.4]], 300)
        assert returns.tolist() == [300] * 4 and not ended.any()


def test_an_idle_ant_stays_up_and_an_idle_humanoid_falls():
    for task, falls in (tasks.Ant(), False), (tasks.Humanoid(), True):
        with task.open_batch(2) as batch:
            returns, ended = play(task, batch, lambda *_: np.zeros_like(batch.controls), 100)
            assert ended.tolist() == [falls] * 2
            assert falls or returns == pytest.approx([100 * task.upright_reward] * 2, abs=3)


def test_the_arm_can_pick_the_block_wherever_it_lies():
    def targets(height, fingers):
        goals = [
            {"link": "hand", "point": [0, 0, -0.105], "position": [x, y, height], "rotation": [0, 0, 0, 1]}
            for x, y, _ in batch.bodies["block"].position
        ]
        return [world.post("kinematics/inverse", **goal)["positions"][:6] + [fingers] for goal in goals]

    task = tasks.Pick()
    with task.open_batch(3) as batch, orrery.World(task.scene) as world:
        assert len(set(batch.bodies["block"].position[:, 0])) == 3
        plan = [targets(0.12, 0), targets(0.02, 0), targets(0.02, 0.04), targets(0.25, 0.04)]
        _, ended = play(task, batch, lambda step, _: (plan[step // 25] - batch.controls) / task.reach, 100)
        assert ended.all() and task.info(batch)["is_success"].all()
