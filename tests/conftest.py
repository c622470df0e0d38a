import os

import pytest

pytest.register_assert_rewrite("support.harness")
pytest_plugins = ["support.inspector_fixtures", "support.studio"]

from support.harness import Server  # noqa: E402

# A sanitized library cannot be loaded into a program that is not. tests/unit/test_library.c covers it there.
collect_ignore_glob = ["test_python*.py", "test_library*.py"] if "ORRERY_SANITIZED" in os.environ else []


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keeps the tests out of the user's own cache folder."""
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


def servers():
    started = []

    def start(*arguments, **options):
        started.append(Server(*arguments, **options))
        return started[-1]

    yield start
    endings = [(server.stop(), server.log) for server in started if server.process.returncode is None]
    for server in started:
        server.folder.cleanup()
    for status, log in endings:
        assert status == 0, log


@pytest.fixture
def serve():
    """`serve(scene, "--paused")` starts a server. It must stop cleanly, unless the test ended it itself."""
    yield from servers()


@pytest.fixture(scope="module")
def serve_for_module():
    yield from servers()


@pytest.fixture(scope="session")
def serve_for_session():
    yield from servers()
