"""Runs each cmocka program of tests/unit."""

import os
import subprocess

import pytest
from support.harness import BUILD, PROJECT, TIMEOUT

PROGRAMS = sorted(source.stem for source in (PROJECT / "tests" / "unit").glob("test_*.c"))


def run_program(program, **variables):
    result = subprocess.run(
        [BUILD / "tests" / program],
        cwd=PROJECT,
        env={**os.environ, **variables},
        capture_output=True,
        text=True,
        errors="replace",
        timeout=5 * TIMEOUT,
    )
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("program", PROGRAMS)
def test_unit(program):
    run_program(program)


@pytest.mark.long
def test_ten_random_scenes_restore_exactly():
    run_program("test_exact_restore", ORRERY_SEEDS="10")
