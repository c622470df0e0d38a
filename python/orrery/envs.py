"""Gymnasium environments, single and vector, for the tasks of `orrery.tasks` and for your own.

    env = gymnasium.make("orrery:orrery/Ant-v0")
    envs = gymnasium.make_vec("orrery:orrery/Ant-v0", 64)
"""

import secrets
from collections.abc import Callable, Sequence
from typing import Any, Optional, Union

import gymnasium
import numpy as np
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from . import tasks
from ._arguments import FilePath, Floats, floats
from .errors import Error
from .tasks import Flags, Task

TaskMaker = Callable[..., Task]


class TaskRunner:
    """A task on a batch: what the single and the vector environment share."""

    def __init__(
        self,
        task: Union[Task, TaskMaker],
        count: int,
        threads: Optional[int],
        render_mode: Optional[str],
        settings: dict[str, Any],
    ) -> None:
        if render_mode not in (None, "rgb_array", "depth_array"):
            raise Error(f'render_mode: expected "rgb_array" or "depth_array", not {render_mode!r}')
        self.task = task if isinstance(task, Task) else task()
        for name, value in settings.items():
            if not hasattr(self.task, name) and name != "scene":
                raise TypeError(f"{type(self.task).__name__} has no setting named {name!r}")
            setattr(self.task, name, value)
        self.batch = self.task.open_batch(count, threads, seed=secrets.randbits(64))
        low, high = self.task.action_ranges(self.batch).T
        self.action_space = gymnasium.spaces.Box(low, high, dtype=np.float32)
        example = self.task.observe(self.batch)[0]
        low, high = (0, 255) if example.dtype == np.uint8 else (-np.inf, np.inf)
        self.observation_space = gymnasium.spaces.Box(low, high, example.shape, example.dtype)
        self.render_mode = render_mode
        self.metadata = {**Env.metadata, "render_fps": self.batch.rate / self.task.ticks_per_action}

    def act(self, actions: ArrayLike, shape: tuple[int, ...], mask: Optional[Flags]) -> tuple[Any, Flags]:
        """Gives the rewards, and whether each episode has ended. One whose world has halted has."""
        values = floats("action", actions)
        if values.shape != shape:
            raise Error(f"action: expected the shape {shape}, not {values.shape}")
        rows = values.reshape(len(self.batch), -1)
        self.batch.step(self.task.ticks_per_action, self.task.controls(self.batch, rows), mask)
        rewards = np.array(self.task.reward(self.batch, rows), np.float64)
        return rewards, self.task.has_ended(self.batch) | self.batch.halted

    def render(self) -> Optional[NDArray[Any]]:
        channel = "color" if self.render_mode == "rgb_array" else "depth"
        return self.batch.render(channel, **self.task.camera)[0] if self.render_mode else None


class Env(gymnasium.Env):  # type: ignore[misc]
    """One world of a task. Further keywords set the task's attributes, as `ticks_per_action=10` does."""

    metadata: dict[str, Any] = {"render_modes": ["rgb_array", "depth_array"], "render_fps": 20}

    def __init__(
        self, task: Union[Task, TaskMaker], render_mode: Optional[str] = None, **settings: Any
    ) -> None:
        self._runner = runner = TaskRunner(task, 1, 1, render_mode, settings)
        self.task, self.batch = runner.task, runner.batch
        self.render_mode = render_mode
        self.metadata = runner.metadata
        self.action_space, self.observation_space = runner.action_space, runner.observation_space

    def _info(self) -> dict[str, Any]:
        return {key: values[0].tolist() for key, values in self.task.info(self.batch).items()}

    def reset(self, *, seed: Optional[int] = None, options: object = None) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        self.batch.reset(seeds=seed)
        return self.task.observe(self.batch)[0], self._info()

    def step(self, action: ArrayLike) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        rewards, ended = self._runner.act(action, self.action_space.shape, None)
        return self.task.observe(self.batch)[0], float(rewards[0]), bool(ended[0]), False, self._info()

    def render(self) -> Optional[NDArray[Any]]:
        images = self._runner.render()
        return None if images is None else images[0]

    def save_episode(self, path: FilePath, *, previous: bool = False) -> None:
        """The episode so far, or the one before the last reset, as a recording that verifies."""
        self.batch.save(0, path, previous=previous)

    def close(self) -> None:
        self.batch.close()


class VectorEnv(gymnasium.vector.VectorEnv):  # type: ignore[misc]
    """Many worlds of a task, stepped on all cores. The step after an episode ends resets its world."""

    def __init__(
        self,
        task: Union[Task, TaskMaker],
        num_envs: int = 1,
        *,
        threads: Optional[int] = None,
        render_mode: Optional[str] = None,
        **settings: Any,
    ) -> None:
        self._runner = runner = TaskRunner(task, num_envs, threads, render_mode, settings)
        self.task, self.batch = runner.task, runner.batch
        self.render_mode = render_mode
        self.num_envs = num_envs
        self.metadata = {**runner.metadata, "autoreset_mode": gymnasium.vector.AutoresetMode.NEXT_STEP}
        self.single_action_space = runner.action_space
        self.single_observation_space = runner.observation_space
        self.action_space = batch_space(runner.action_space, num_envs)
        self.observation_space = batch_space(runner.observation_space, num_envs)
        self._is_over = np.zeros(num_envs, bool)

    def _info(self) -> dict[str, Any]:
        info = self.task.info(self.batch)
        return {**info, **{f"_{key}": np.ones(self.num_envs, bool) for key in info}}

    def reset(
        self, *, seed: Union[int, Sequence[int], None] = None, options: Optional[dict[str, Any]] = None
    ) -> tuple[Floats, dict[str, Any]]:
        """World i gets `seed + i`, and then does just as a single environment with that seed does."""
        if isinstance(seed, (int, np.integer)):
            super().reset(seed=int(seed))
            seed = range(seed, seed + self.num_envs)
        mask = (options or {}).get("reset_mask")
        self.batch.reset(mask, seed)
        self._is_over &= False if mask is None else ~np.asarray(mask, bool)
        return self.task.observe(self.batch), self._info()

    def step(self, actions: ArrayLike) -> tuple[Floats, NDArray[np.float64], Flags, Flags, dict[str, Any]]:
        goes_on = ~self._is_over
        rewards, ended = self._runner.act(actions, self.action_space.shape, goes_on)
        if self._is_over.any():
            self.batch.reset(self._is_over)
        ended = ended & goes_on
        most_ticks = (self.task.max_episode_steps or np.inf) * self.task.ticks_per_action
        out_of_time = self.batch.ticks >= most_ticks
        self._is_over = ended | out_of_time
        return self.task.observe(self.batch), np.where(goes_on, rewards, 0), ended, out_of_time, self._info()

    def render(self) -> Optional[tuple[NDArray[Any], ...]]:
        images = self._runner.render()
        return None if images is None else tuple(images)

    def save_episode(self, index: int, path: FilePath, *, previous: bool = False) -> None:
        """That world's episode so far, or the one before its last reset, as a recording that verifies."""
        self.batch.save(index, path, previous=previous)

    def close_extras(self, **options: object) -> None:
        self.batch.close()


def register(name: str, task: type[Task]) -> None:
    """Lets `gymnasium.make(name)` and `gymnasium.make_vec(name, count)` find a task."""
    gymnasium.register(
        name,
        "orrery.envs:Env",
        vector_entry_point="orrery.envs:VectorEnv",
        max_episode_steps=task.max_episode_steps,
        kwargs={"task": task},
    )


for _task in tasks.CartPole, tasks.Ant, tasks.Humanoid, tasks.Pick:
    register(f"orrery/{_task.__name__}-v0", _task)
