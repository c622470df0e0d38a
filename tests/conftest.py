import os

import pytest

pytest.register_assert_rewrite("support.harness")
pytest_plugins = ["support.inspector_fixtures", "support.studio"]

from support.harness import Server  # noqa: E402

# These tests make environments for the system's Python, which cannot load a sanitized library.
collect_ignore = ["test_python_install.py"] if "ORRERY_SANITIZED" in os.environ else []


def pytest_collection_modifyitems(items):
    """The unit programs take longest. At the end, they would all fall to one worker while others idle."""
    items.sort(key=lambda item: item.path.name != "test_unit.py")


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
