"""The work of training, from Python, on Orrery or on MuJoCo. Prints the median seconds of one piece of it.

    batches.py ENGINE WORK MODEL REPEATS [THREADS]

Both read the same MJCF file. MuJoCo is used at its quickest: `rollout` takes all worlds' steps in one call,
and its renderer has no multisampling or reflections, and a small shadow map.
"""

import importlib
import os
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from stopwatch import Stopwatch

WORLDS, TICKS, SIDE = 64, 5, 84
EPISODE_ACTIONS = 50  # so that a humanoid does not only lie on the floor


class Orrery:
    def __init__(self, model: str, threads: int) -> None:
        self.batch = importlib.import_module("orrery").WorldBatch(model, WORLDS, threads=threads)
        self.actuators = len(self.batch.actuators)
        self.masks = list(np.identity(WORLDS, bool))

    def act(self, controls: Any) -> object:
        batch = self.batch
        batch.step(TICKS, controls)
        return (
            batch.body_positions,
            batch.body_rotations,
            batch.joint_positions,
            batch.joint_velocities,
            batch.sensor_values,
        )

    def reset_all(self) -> None:
        self.batch.reset()

    def use_each_world(self, controls: Any) -> None:
        self.batch.step(10 * TICKS, controls)

    def reset_one(self, world: int) -> None:
        self.batch.reset(self.masks[world])

    def draw(self) -> Any:
        return self.batch.render("color", "depth", view="chase", width=SIDE, height=SIDE)


class MuJoCo:
    def __init__(self, model: str, threads: int) -> None:
        os.environ["MUJOCO_GL"] = "osmesa"
        self.mujoco = mujoco = importlib.import_module("mujoco")
        self.rollout = importlib.import_module("mujoco.rollout").Rollout(
            nthread=0 if threads == 1 else threads
        )
        self.model = mujoco.MjModel.from_xml_path(model)
        self.model.vis.quality.offsamples, self.model.vis.quality.shadowsize = 0, 512
        self.data = [mujoco.MjData(self.model) for _ in range(threads)]
        self.actuators = self.model.nu
        self.kind = mujoco.mjtState.mjSTATE_FULLPHYSICS
        self.start = np.empty(mujoco.mj_stateSize(self.model, self.kind))
        mujoco.mj_getState(self.model, self.data[0], self.start, self.kind)
        self.renderer: Any = None
        self.worlds: list[Any] = []
        self.states: Any = None
        self.reset_all()

    def act(self, controls: Any) -> object:
        held = np.repeat(controls[:, None, :], TICKS, axis=1)
        states, sensors = self.rollout.rollout(self.model, self.data, self.states, held)
        self.states = states[:, -1]
        return sensors

    def reset_all(self) -> None:
        self.states = np.tile(self.start, (WORLDS, 1))

    def use_each_world(self, controls: Any) -> None:
        self.worlds = self.worlds or [self.mujoco.MjData(self.model) for _ in range(WORLDS)]
        for data, row in zip(self.worlds, controls):
            data.ctrl = row
            self.mujoco.mj_step(self.model, data, 10 * TICKS)

    def reset_one(self, world: int) -> None:
        self.mujoco.mj_resetData(self.model, self.worlds[world])
        self.mujoco.mj_forward(self.model, self.worlds[world])

    def draw(self) -> Any:
        mujoco, data = self.mujoco, self.data[0]
        if not self.renderer:
            self.renderer = mujoco.Renderer(self.model, SIDE, SIDE)
            self.renderer.scene.flags[mujoco.mjtRndFlag.mjRND_REFLECTION] = 0
            self.renderer.render()
        color, depth = np.empty((WORLDS, SIDE, SIDE, 3), np.uint8), np.empty((WORLDS, SIDE, SIDE), np.float32)
        viewport, context = self.renderer._rect, self.renderer._mjr_context
        for world, state in enumerate(np.ascontiguousarray(self.states)):
            mujoco.mj_setState(self.model, data, state, self.kind)
            for place in mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_camlight:
                place(self.model, data)
            self.renderer.update_scene(data, camera="chase")
            # One drawing gives both, where Renderer.render would take one for each.
            mujoco.mjr_render(viewport, self.renderer.scene, context)
            mujoco.mjr_readPixels(color[world], depth[world], viewport, context)
        return color[:, ::-1], depth[:, ::-1]


def main() -> None:
    engine_name, work, model, repeats = sys.argv[1:5]
    engines: dict[str, Callable[[str, int], Any]] = {"Orrery": Orrery, "MuJoCo": MuJoCo}
    engine = engines[engine_name](model, int(sys.argv[5]) if len(sys.argv) > 5 else 1)
    controls = np.random.default_rng(0).uniform(-1, 1, (EPISODE_ACTIONS, WORLDS, engine.actuators))
    stopwatch = Stopwatch()
    if work == "draw":
        engine.draw()
    for repeat in range(int(repeats)):
        if work == "step":
            engine.reset_all()
            with stopwatch.lap(EPISODE_ACTIONS):
                for rows in controls:
                    engine.act(rows)
        elif work == "reset":
            engine.use_each_world(controls[repeat % EPISODE_ACTIONS])
            with stopwatch.lap(WORLDS):
                for world in range(WORLDS):
                    engine.reset_one(world)
        else:
            engine.act(controls[repeat % EPISODE_ACTIONS])
            with stopwatch.lap():
                engine.draw()
    stopwatch.print_medians()
    sys.stdout.flush()
    os._exit(0)  # MuJoCo's renderer complains as Python takes it down


main()
