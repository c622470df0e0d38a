"""Things to learn: a model, with what is observed and rewarded. They need numpy alone.

A task works on a whole batch at once, so one class serves a single environment, a vector of them, and a loop
of your own. `orrery.envs` makes Gymnasium environments of them.
"""

from collections.abc import Mapping
from typing import Any, Optional

import numpy as np
from numpy.typing import NDArray

from ._arguments import Floats
from ._files import model
from .batch import WorldBatch
from .world import Commands, Scene

Flags = NDArray[np.bool_]


class Task:
    """The base for a task of your own. Set `scene`, write `reward`, and override what else does not fit.

    Every method takes the batch and gives an array with a row for each world.
    """

    scene: Scene  # an MJCF file, or any scene with actuators
    ticks_per_action = 1
    max_episode_steps: Optional[int] = 1000
    camera: Mapping[str, object] = {"width": 480, "height": 360}  # parameters of a frame

    # As for WorldBatch.
    joint_position_noise = 0.0
    joint_velocity_noise = 0.0
    reset_commands: Optional[Commands] = None
    reseed_scene = False

    def open_batch(self, count: int, threads: Optional[int] = None, seed: int = 0) -> WorldBatch:
        return WorldBatch(
            self.scene,
            count,
            threads=threads,
            seed=seed,
            reset_commands=self.reset_commands,
            joint_position_noise=self.joint_position_noise,
            joint_velocity_noise=self.joint_velocity_noise,
            reseed_scene=self.reseed_scene,
        )

    def action_ranges(self, batch: WorldBatch) -> Floats:
        """Actions x 2. By default the actions are the controls."""
        return batch.control_ranges

    def controls(self, batch: WorldBatch, actions: Floats) -> Floats:
        return actions

    def observe(self, batch: WorldBatch) -> Floats:
        return np.hstack([batch.joint_positions, batch.joint_velocities, batch.sensor_values])

    def reward(self, batch: WorldBatch, actions: Floats) -> NDArray[Any]:
        """For the step that has just been taken."""
        raise NotImplementedError(f"{type(self).__name__} needs a `reward`")

    def has_ended(self, batch: WorldBatch) -> Flags:
        return np.zeros(len(batch), bool)

    def info(self, batch: WorldBatch) -> dict[str, NDArray[Any]]:
        return {}


class CartPole(Task):
    """Keep the pole up. Each step earns 1, until it leans by 0.3 rad or the cart nears its rail's end."""

    scene = model("cartpole")
    ticks_per_action = 2
    max_episode_steps = 500
    joint_position_noise = joint_velocity_noise = 0.05
    camera = {**Task.camera, "view": "side"}

    def observe(self, batch: WorldBatch) -> Floats:
        """The cart's place and the pole's angle, and then their rates."""
        return np.hstack([batch.joint_positions, batch.joint_velocities])

    def reward(self, batch: WorldBatch, actions: Floats) -> NDArray[Any]:
        return np.where(self.has_ended(batch), 0.0, 1.0)

    def has_ended(self, batch: WorldBatch) -> Flags:
        place, angle = np.abs(batch.joint_positions).T
        ended: Flags = (place > 1.9) | (angle > 0.3)
        return ended


class Walker(Task):
    """Run along +X. A step earns the torso's speed and `upright_reward`, less `effort_cost` times each
    action's square. The episode ends when the torso is below `least_height`, or has tilted by 60 degrees.
    """

    least_height: float
    upright_reward: float
    effort_cost: float
    ticks_per_action = 5
    camera = {**Task.camera, "view": "chase"}

    def observe(self, batch: WorldBatch) -> Floats:
        """The torso's height, rotation, velocity and angular velocity; the joints' positions and rates."""
        torso = batch.bodies["torso"]
        return np.hstack(
            [
                torso.position[:, 2:],
                torso.rotation,
                torso.velocity,
                torso.angular_velocity,
                batch.joint_positions,
                batch.joint_velocities,
            ]
        )

    def reward(self, batch: WorldBatch, actions: Floats) -> NDArray[Any]:
        effort = np.square(np.clip(actions, -1, 1)).sum(axis=1)
        upright = np.where(self.has_ended(batch), 0, self.upright_reward)
        reward: NDArray[Any] = batch.bodies["torso"].velocity[:, 0] + upright - self.effort_cost * effort
        return reward

    def has_ended(self, batch: WorldBatch) -> Flags:
        torso = batch.bodies["torso"]
        tilt_cosine = 1 - 2 * np.square(torso.rotation[:, :2]).sum(axis=1)
        ended: Flags = (torso.position[:, 2] < self.least_height) | (tilt_cosine < 0.5)
        return ended

    def info(self, batch: WorldBatch) -> dict[str, NDArray[Any]]:
        return {"x_position": batch.bodies["torso"].position[:, 0]}


class Ant(Walker):
    scene = model("ant")
    least_height, upright_reward, effort_cost = 0.14, 0.5, 0.05
    joint_position_noise = joint_velocity_noise = 0.1


class Humanoid(Walker):
    scene = model("humanoid")
    least_height, upright_reward, effort_cost = 0.85, 5.0, 0.1
    joint_position_noise = joint_velocity_noise = 0.01


class Pick(Task):
    """Lift the block to `goal_height`. An action moves each servo's target by up to its `reach`.

    A step costs the gripper's distance from the block and the block's from that height, and 0.1 more unless
    both pads touch something. The episode ends when the block is lifted between them.
    """

    scene = model("arm")
    ticks_per_action = 10
    max_episode_steps = 200
    joint_position_noise = 0.01
    reset_commands = [
        {
            "op": "set",
            "body": "block",
            "euler_deg": [0, 0, {"uniform": [-20, 20]}],
            "position": [{"uniform": [0.35, 0.5]}, {"uniform": [-0.15, 0.15]}, 0.02],
        }
    ]
    reach = np.array([0.04] * 6 + [0.005], np.float32)
    goal_height = 0.15

    def action_ranges(self, batch: WorldBatch) -> Floats:
        return np.tile(np.array([-1, 1], np.float32), (len(self.reach), 1))

    def controls(self, batch: WorldBatch, actions: Floats) -> Floats:
        low, high = batch.control_ranges.T
        targets: Floats = np.clip(batch.controls + self.reach * np.clip(actions, -1, 1), low, high)
        return targets

    def observe(self, batch: WorldBatch) -> Floats:
        """The joints' positions and velocities, the targets, the gripper's position, the way from there to
        the block, and the block's rotation and velocity.
        """
        block, grip = batch.bodies["block"], batch.sensors["grip"].value
        return np.hstack(
            [
                batch.joint_positions,
                batch.joint_velocities,
                batch.controls,
                grip,
                block.position - grip,
                block.rotation,
                block.velocity,
            ]
        )

    def _is_gripping(self, batch: WorldBatch) -> Flags:
        gripping: Flags = (
            np.minimum(batch.sensors["left_pad"].value, batch.sensors["right_pad"].value)[:, 0] > 0
        )
        return gripping

    def reward(self, batch: WorldBatch, actions: Floats) -> NDArray[Any]:
        block = batch.bodies["block"].position
        distance = np.linalg.norm(block - batch.sensors["grip"].value, axis=1)
        shortfall = np.maximum(self.goal_height - block[:, 2], 0)
        reward: NDArray[Any] = -distance - shortfall - np.where(self._is_gripping(batch), 0, 0.1)
        return reward

    def has_ended(self, batch: WorldBatch) -> Flags:
        return (batch.bodies["block"].position[:, 2] >= self.goal_height) & self._is_gripping(batch)

    def info(self, batch: WorldBatch) -> dict[str, NDArray[Any]]:
        return {"is_success": self.has_ended(batch)}
