"""Runs other programs than Orrery: any command, make, and Python with the checkout's package."""

import os
import subprocess
import sys

from support.harness import BUILD, PROJECT, TIMEOUT

WITH_PACKAGE = {**os.environ, "PYTHONPATH": str(PROJECT / "python")}
# A program that links a sanitized library needs the same sanitizers.
HOST_FLAGS = os.environ.get("ORRERY_HOST_FLAGS", "").split()
HOST_CC = ["clang", "-fsanitize-link-c++-runtime", "-lstdc++", *HOST_FLAGS] if HOST_FLAGS else ["cc"]
HOST_CXX = ["clang++", *HOST_FLAGS] if HOST_FLAGS else ["c++"]


def run(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def make(*arguments, **options):
    built = ["--assume-old=all", "--assume-old=library", f"BUILD={BUILD}"]
    run("make", *built, *arguments, cwd=PROJECT, **options)


def python(source, **options):
    """Gives what it prints. It must succeed with no complaint. If it hangs, its children end with it."""
    # From 3.12, Python itself warns of any fork beside threads, which some tests make on purpose.
    interpreter = [sys.executable, "-W", "ignore:This process (pid=:DeprecationWarning"]
    command = ["timeout", "--signal=KILL", str(TIMEOUT), *interpreter, "-c", source]
    result = subprocess.run(command, env=WITH_PACKAGE, text=True, capture_output=True, **options)
    assert (result.returncode, result.stderr) == (0, ""), result.stderr
    return result.stdout
