"""Our environments under Gymnasium itself. `make test-peers` runs this."""

import os
from pathlib import Path

import pytest
from support.harness import BUILD, ORRERY
from support.programs import WITH_PACKAGE, run

pytestmark = pytest.mark.peers

PEER_PYTHON = Path(os.environ.get("ORRERY_PEERS", BUILD / "peers")) / "bin" / "python"


def check(*arguments, **options):
    run(PEER_PYTHON, Path(__file__).with_name("gymnasium_checks.py"), *arguments, env=WITH_PACKAGE, **options)


@pytest.mark.parametrize("name", ["CartPole", "Ant", "Humanoid", "Pick"])
@pytest.mark.parametrize("function", ["passes_the_checker", "a_vector_does_what_single_environments_do"])
def test_our_environments(function, name):
    check(function, name)


def test_a_users_own_model(tmp_path):
    check("a_users_task_becomes_an_environment", ORRERY, cwd=tmp_path)
