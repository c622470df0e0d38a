"""What `pip install` gives to somebody who has no checkout, with no index to ask."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from support.harness import BUILD, PROJECT, orrery
from support.programs import run
from support.scene_parts import tetrahedron

AWAY = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "ORRERY_BUILD")}
# The libraries are up to date, and must stay as they are while other tests use them.
BUILT = {**AWAY, "ORRERY_BUILD": str(BUILD), "MAKEFLAGS": "--dry-run"}


def pip(environment_folder, *arguments, env):
    run(environment_folder / "bin/python", "-m", "pip", *arguments, "--no-index", "--no-cache-dir", env=env)


def new_environment(folder):
    """It sees the system's numpy, pip and pytest."""
    run(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", folder)
    return folder


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """From a wheel, which is built from the checkout."""
    folder = tmp_path_factory.mktemp("wheel")
    environment = new_environment(folder / "environment")
    pip(environment, "wheel", PROJECT, "--no-deps", "--wheel-dir", folder, env=BUILT)
    pip(environment, "install", *folder.glob("orrery-*.whl"), env=AWAY)
    return environment


def check_it_works(environment, folder):
    (folder / "rock.obj").write_text(tetrahedron())
    source = (
        "import orrery; print(orrery.__file__, len(orrery.World('rock.obj').bodies) > 0, "
        "len(orrery.WorldBatch(orrery.model('ant'), 2).joints))"
    )
    file, *facts = run(
        environment / "bin/python",
        "-c",
        source,
        cwd=folder,
        env={**AWAY, "PATH": "/nowhere", "ORRERY_CACHE": "off"},
    ).stdout.split()
    assert file.startswith(str(environment)) and facts == ["True", "8"]
    assert run(environment / "bin/orrery", "--version", env=AWAY).stdout == orrery("--version").stdout


def test_a_wheel_brings_the_package_its_types_its_models_and_the_command(installed, tmp_path):
    check_it_works(installed, tmp_path)
    assert list(installed.glob("lib/*/site-packages/orrery/py.typed"))


def test_pip_installs_from_the_checkout(tmp_path):
    environment = new_environment(tmp_path / "environment")
    pip(environment, "install", PROJECT, env=BUILT)
    check_it_works(environment, tmp_path)


@pytest.mark.long
def test_pip_installs_from_a_git_url(tmp_path):
    environment = new_environment(tmp_path / "environment")
    pip(environment, "install", f"git+{PROJECT.as_uri()}", env=AWAY)
    check_it_works(environment, tmp_path)


def test_the_readmes_python_runs_as_it_is(installed, tmp_path):
    source = re.search(r"```python\n(.*?)```", (PROJECT / "README.md").read_text(), flags=re.S)[1]
    assert len(source.splitlines()) <= 10
    run(installed / "bin/python", "-c", source, cwd=tmp_path, env=AWAY, input="\n")
    [recording] = tmp_path.glob("*.orrery")
    run(installed / "bin/orrery", "verify", recording, env=AWAY)


def train_ant(installed, folder, *arguments):
    """Gives the distance that it reports, having checked that against the recording."""
    script = shutil.copy(PROJECT / "examples/learning/train_ant.py", folder)
    report = run(installed / "bin/python", script, *arguments, cwd=folder, env=AWAY).stdout
    run(installed / "bin/orrery", "verify", folder / "ant.orrery", env=AWAY)
    last = "select x from body_state where name = 'torso' order by tick desc limit 1"
    distance = float(orrery("sql", folder / "ant.orrery", last).stdout.split()[-1])
    assert f"The best walks {distance:.2f} m" in report
    return distance


def test_the_training_example_saves_its_best_episode(installed, tmp_path):
    assert train_ant(installed, tmp_path, "--rounds", 3, "--steps", 10) > 0


@pytest.mark.long
def test_the_training_example_teaches_the_ant_to_walk(installed, tmp_path):
    assert train_ant(installed, tmp_path) > 6


USERS_TEST = """
import os, orrery, pytest

@pytest.mark.parametrize("tolerance", [None, 0.05])
def test_kick(orrery_baseline, tolerance):
    scene = {"bodies": [{"name": "crate", "shape": {"type": "sphere", "radius": 1}, "mass": 1}]}
    with orrery.World(scene) as world:
        world.step(5)
        world.reset()
        world.step(20)
        world.step(40, {"op": "impulse", "body": "crate", "impulse": [float(os.environ["KICK"]), 0, 0]})
        orrery_baseline(world, tolerance=tolerance)
"""


def test_the_pytest_fixture_writes_baselines_and_explains_a_change(installed, tmp_path):
    def pytest_says(kick, *arguments):
        command = [installed / "bin/python", "-m", "pytest", "-q", "--tb=line", *arguments]
        return subprocess.run(
            command, cwd=tmp_path, env={**AWAY, "KICK": kick}, capture_output=True, text=True
        ).stdout

    (tmp_path / "test_game.py").write_text(USERS_TEST)
    assert "there is no baseline" in pytest_says("1")
    assert "2 passed" in pytest_says("1", "--orrery-update")
    assert len(list(tmp_path.glob("test_game.baseline/*.orrery"))) == 2
    assert "2 passed" in pytest_says("1")
    slightly = pytest_says("1.01")
    assert "1 failed, 1 passed" in slightly and "command at tick 20" in slightly
    assert 'at tick 24, "crate" is 0.0' in pytest_says("1.9")
