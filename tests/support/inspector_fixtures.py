"""The browser and the worlds of the inspector's tests. Each test that takes `browser` runs in Chromium, and
under `make test-long` in Firefox too."""

import pytest

from support.inspector import World
from support.inspector_scene import write_inspector_scene


def pytest_generate_tests(metafunc):
    if "browser" in metafunc.fixturenames:
        firefox = [pytest.param("firefox", marks=pytest.mark.long)]
        others = [] if metafunc.definition.get_closest_marker("chromium_only") else firefox
        metafunc.parametrize("any_browser", ["chromium", *others], indirect=True, scope="session")


@pytest.fixture(scope="session")
def any_browser(request):
    from support.browser import open_chromium, open_firefox

    with {"chromium": open_chromium, "firefox": open_firefox}[request.param]() as browser:
        yield browser


@pytest.fixture
def browser(any_browser, serve, new_world):
    """Fails the test if the console has an error. It leaves the page before the test's worlds go."""
    any_browser.forgive("")
    yield any_browser
    errors = list(any_browser.console_errors())
    any_browser.driver.execute_script("if (location.host) { localStorage.clear(); sessionStorage.clear(); }")
    any_browser.visit("about:blank")
    assert errors == []


@pytest.fixture(scope="session")
def shared_server(serve_for_session, tmp_path_factory):
    """For tests that keep to worlds of their own."""
    return serve_for_session(write_inspector_scene(tmp_path_factory.mktemp("inspector")), "--paused")


@pytest.fixture
def new_world(request):
    """`new_world(scene)` adds a world to the shared server, by default of its own scene. After the test
    all its worlds go, but for `main`."""
    servers = []

    def add(scene=None, **source):
        servers[:] = [request.getfixturevalue("shared_server")]
        source = {"scene": scene} if scene else source or {"file": "scene:scene.json"}
        return World(servers[0], servers[0].post("/api/worlds", source)["name"])

    yield add
    for server in servers:
        for status in server.get("/api/worlds")["worlds"][1:]:
            server.request("DELETE", World(server, status["name"]).path, status=204)


@pytest.fixture
def world(new_world):
    return new_world()
