"""Runs each cmocka program of tests/unit."""

import subprocess

import pytest
from support.harness import BUILD, PROJECT

PROGRAMS = sorted(source.stem for source in (PROJECT / "tests" / "unit").glob("test_*.c"))


@pytest.mark.parametrize("program", PROGRAMS)
def test_unit(program):
    result = subprocess.run(
        [BUILD / "tests" / program],
        cwd=PROJECT,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=600,
    )
    assert result.returncode == 0, result.stdout + result.stderr
