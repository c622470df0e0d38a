"""Steps a model with MuJoCo's Euler integrator, as drivers/robot_steps.c does with Orrery.

    mujoco_steps.py MODEL SHARES EPISODES ACTIONS STEPS

The same loop is timed again with no steps, and taken off, so that Python costs MuJoCo nothing.
"""

import importlib
import sys
import time
from typing import Any

mujoco = importlib.import_module("mujoco")
numpy = importlib.import_module("numpy")


def time_episode(model: Any, actions: Any, steps: int) -> Any:
    """Wall seconds, then CPU seconds."""
    data = mujoco.MjData(model)
    start, cpu_start = time.perf_counter(), time.process_time()
    for action in actions:
        data.ctrl[:] = action
        mujoco.mj_step(model, data, steps)
    return numpy.array([time.perf_counter() - start, time.process_time() - cpu_start])


def main() -> None:
    model = mujoco.MjModel.from_xml_path(sys.argv[1])
    model.opt.integrator = mujoco.mjtIntegrator.mjINT_EULER
    episodes, actions, steps = map(int, sys.argv[3:])
    shares = numpy.fromfile(sys.argv[2], numpy.float32, episodes * actions * model.nu)
    low, high = model.actuator_ctrlrange.T
    controls = low + (high - low) * shares.reshape(episodes, actions, model.nu)
    seconds = sum(time_episode(model, own, steps) - time_episode(model, own, 0) for own in controls)
    print(*seconds / (episodes * actions * steps))


main()
