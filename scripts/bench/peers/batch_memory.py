"""Prints the megabytes that 1,000 stepped ants take, and what they grow by over so many further resets.

    batch_memory.py RESETS
"""

import re
import sys
from pathlib import Path

import numpy as np
import orrery

ANTS = 1000


def resident_megabytes() -> float:
    return int(re.findall(r"VmRSS:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def main() -> None:
    batch = orrery.WorldBatch(orrery.model("ant"), ANTS, joint_position_noise=0.1)
    controls = np.random.default_rng(0).uniform(-1, 1, (ANTS, len(batch.actuators)))

    def live(resets: int) -> float:
        for _ in range(resets // ANTS):
            batch.reset()
            batch.step(1, controls)
        for _ in range(10):
            batch.step(5, controls)
        return resident_megabytes()

    live(3 * ANTS)
    settled = live(3 * ANTS)
    print(settled, live(int(sys.argv[1])) - settled)


main()
