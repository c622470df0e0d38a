#!/usr/bin/env python3
"""Teaches the ant to walk, with numpy alone, and saves its best episode as a recording.

    pip install .                       # at the top of the repository
    examples/learning/train_ant.py
    orrery serve ant.orrery             # to watch it

The method is augmented random search (Mania, Guy and Recht, 2018). The policy is a matrix from
observations to actions. Each round tries it with random changes, each both added and taken away, and moves it
along the changes that mattered most.
"""

import argparse
import time

import numpy as np
import orrery
from numpy.typing import NDArray
from orrery.tasks import Ant

DIRECTIONS, BEST_DIRECTIONS = 32, 12
EXPLORATION, STEP_SIZE = 0.04, 0.03

Array = NDArray[np.float64]
task = Ant()


class Scale:
    """The mean and deviation of all observations so far, by which the policy's inputs are normalised."""

    def __init__(self, size: int) -> None:
        self.count, self.sums, self.squares = 0, np.zeros(size), np.zeros(size)
        self.mean, self.deviation = np.zeros(size), np.ones(size)

    def note(self, observations: Array) -> None:
        self.count += len(observations)
        self.sums += observations.sum(axis=0)
        self.squares += np.square(observations).sum(axis=0)

    def update(self) -> None:
        self.mean = self.sums / self.count
        self.deviation = np.sqrt(np.maximum(self.squares / self.count - np.square(self.mean), 1e-4))


def play(batch: orrery.WorldBatch, policies: Array, scale: Scale, steps: int) -> Array:
    """Gives each world's return under a policy of its own. An ant that has fallen is stepped no further."""
    returns, is_up = np.zeros(len(batch)), np.ones(len(batch), bool)
    for _ in range(steps):
        observations = task.observe(batch).astype(np.float64)
        scale.note(observations[is_up])
        inputs = (observations - scale.mean) / scale.deviation
        actions = np.clip(np.einsum("wao,wo->wa", policies, inputs), -1, 1).astype(np.float32)
        batch.step(task.ticks_per_action, actions, mask=is_up)
        # Without the reward for staying up, standing still is no way to do well.
        returns += is_up * (task.reward(batch, actions) - task.upright_reward)
        is_up &= ~task.has_ended(batch) & ~batch.halted
    return returns


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument("--steps", type=int, default=120, help="of each episode, at 20 a second")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--output", default="ant.orrery")
    arguments = parser.parse_args()

    random = np.random.default_rng(arguments.seed)
    batch = task.open_batch(2 * DIRECTIONS)
    policy = np.zeros((len(batch.actuators), task.observe(batch).shape[1]))
    scale = Scale(policy.shape[1])
    best, start = -np.inf, time.monotonic()
    for round_number in range(1, arguments.rounds + 1):
        changes = random.standard_normal((DIRECTIONS, *policy.shape))
        # A change and its opposite start alike, so that only the change tells them apart.
        batch.reset(seeds=np.tile(random.integers(2**62, size=DIRECTIONS), 2))
        returns = play(batch, policy + EXPLORATION * np.vstack([changes, -changes]), scale, arguments.steps)
        scale.update()

        pairs = returns.reshape(2, DIRECTIONS)
        kept = np.argsort(-pairs.max(axis=0))[:BEST_DIRECTIONS]
        gains = (pairs[0, kept] - pairs[1, kept]) / (pairs[:, kept].std() + 1e-9)
        policy += STEP_SIZE * np.tensordot(gains, changes[kept], 1) / BEST_DIRECTIONS

        distances = batch.bodies["torso"].position[:, 0]
        if returns.max() > best:
            best, best_distance = returns.max(), distances[returns.argmax()]
            batch.save(int(returns.argmax()), arguments.output)
        if round_number % 10 == 0:
            print(
                f"round {round_number}, {time.monotonic() - start:.0f} s: "
                f"the median ant walks {np.median(distances):.1f} m",
                flush=True,
            )
    print(f"The best walks {best_distance:.2f} m. Watch it with `orrery serve {arguments.output}`.")


if __name__ == "__main__":
    main()
