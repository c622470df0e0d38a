"""Runs Python programs that use the checkout's package."""

import os
import subprocess
import sys

from harness import PROJECT, TIMEOUT

WITH_PACKAGE = {**os.environ, "PYTHONPATH": str(PROJECT / "python")}


def python(source, **options):
    """Gives what it prints. It must succeed with no complaint. If it hangs, its children end with it."""
    command = ["timeout", "--signal=KILL", str(TIMEOUT), sys.executable, "-c", source]
    result = subprocess.run(command, env=WITH_PACKAGE, text=True, capture_output=True, **options)
    assert (result.returncode, result.stderr) == (0, ""), result.stderr
    return result.stdout
