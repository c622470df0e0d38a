"""Run by test_gymnasium.py, in the Python that has Gymnasium: `gymnasium_checks.py FUNCTION [ARGUMENT]`."""

import subprocess
import sys
import warnings

import gymnasium
import numpy as np
from gymnasium.utils.env_checker import check_env

warnings.simplefilter("error")
# Velocities have no bounds, as in Gymnasium's own MuJoCo environments.
warnings.filterwarnings("ignore", ".*Box observation space m..imum value is -?infinity")


def passes_the_checker(name):
    env = gymnasium.make(
        f"orrery:orrery/{name}-v0", render_mode="rgb_array", camera={"width": 64, "height": 48}
    )
    check_env(env.unwrapped)
    env.reset()
    assert env.render().shape == (48, 64, 3)
    env.close()


def a_vector_does_what_single_environments_do(name):
    """Gymnasium's own vector of single ones decides when episodes end, are cut off and start again."""
    options = {"max_episode_steps": 25}
    ours = gymnasium.make_vec(f"orrery:orrery/{name}-v0", 3, **options)
    theirs = gymnasium.make_vec(f"orrery:orrery/{name}-v0", 3, vectorization_mode="sync", **options)
    assert type(ours).__module__ == "orrery.envs" and ours.single_action_space == theirs.single_action_space
    np.testing.assert_equal(ours.reset(seed=5), theirs.reset(seed=5))
    ours.action_space.seed(1)
    endings = 0
    for _ in range(80):
        actions = ours.action_space.sample()
        outcome = ours.step(actions)
        np.testing.assert_equal(outcome, theirs.step(actions))
        assert outcome[0] in ours.observation_space
        endings += (outcome[2] | outcome[3]).sum()
    assert endings >= 9


def a_users_task_becomes_an_environment(program):
    import orrery.envs

    class Spin(orrery.tasks.Task):
        scene = "wheel.xml"
        max_episode_steps = 10

        def reward(self, batch, actions):
            return batch.joints["axle"].velocity

    with open("wheel.xml", "w") as file:
        file.write(
            '<mujoco><worldbody><body><joint name="axle"/><geom size="0.1"/></body></worldbody>'
            '<actuator><motor joint="axle" ctrlrange="-1 1"/></actuator></mujoco>'
        )
    orrery.envs.register("mine/Spin-v0", Spin)
    check_env(gymnasium.make("mine/Spin-v0").unwrapped, skip_render_check=True)
    env = gymnasium.make("mine/Spin-v0", ticks_per_action=5)
    env.reset()
    *_, (_, reward, _, is_cut_off, _) = (env.step(np.ones(1, np.float32)) for _ in range(10))
    inertia = 0.4 * (1000 * 4 / 3 * np.pi * 0.1**3) * 0.1**2
    assert is_cut_off and abs(reward - 50 * 0.002 / inertia) < 1e-3
    env.reset()
    env.unwrapped.save_episode("episode.orrery", previous=True)
    subprocess.run([program, "verify", "episode.orrery"], check=True)


globals()[sys.argv[1]](*sys.argv[2:])
