"""What a user is told on a system that lacks something. apt is real, with a root of its own."""

import os
import shutil
import subprocess

import pytest
from support.harness import PROJECT
from support.programs import run

SETUP = PROJECT / "scripts" / "setup"


def stanzas(names, more):
    return "".join(f"Package: {name}\nVersion: 1\nArchitecture: all\n{more}\n\n" for name in names)


@pytest.fixture
def set_up(tmp_path):
    """Runs the set-up where three packages are missing, and the mirror has only libzstd-dev of them."""
    if not shutil.which("apt-get"):
        pytest.skip("apt is absent")
    installed = set(run(SETUP, "--list").stdout.split()) - {"libspng-dev", "libdraco-dev", "libzstd-dev"}
    files = {
        "var/lib/dpkg/status": stanzas(installed, "Status: install ok installed"),
        # A package that another only suggests is known to apt by name, and is refused in other words.
        "mirror/Packages": stanzas(["libzstd-dev"], "Suggests: libdraco-dev\nFilename: a.deb\nSize: 1"),
        "etc/apt/sources.list": f"deb [trusted=yes] file:{tmp_path}/mirror ./\n",
        "apt.conf": f'Dir "{tmp_path}"; Dir::Cache "{tmp_path}"; Dir::Bin::dpkg "/bin/false";\n',
        "bin/sudo": '#!/bin/sh\nexec "$@"\n',
        # The command that installs goes through env.
        "bin/env": f'#!/bin/sh\necho "$@" > "{tmp_path}/installed"\n',
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)
    (tmp_path / "var/lib/apt/lists/partial").mkdir(parents=True)
    surroundings = {
        "PATH": f"{tmp_path}/bin:{os.environ['PATH']}",
        "APT_CONFIG": tmp_path / "apt.conf",
        "DPKG_ADMINDIR": tmp_path / "var/lib/dpkg",
    }
    return lambda **more: subprocess.run([SETUP], env=surroundings | more, capture_output=True, text=True)


def test_packages_that_apt_lacks_are_named_with_a_way_on(set_up, tmp_path):
    result = set_up()
    assert result.returncode == 2 and not (tmp_path / "installed").exists()
    provided = result.stderr.partition('export ORRERY_PROVIDED="')[2].partition('"')[0]
    assert sorted(provided.split()) == ["libdraco-dev", "libspng-dev"], result.stderr

    assert set_up(ORRERY_PROVIDED=provided).returncode == 0
    assert (tmp_path / "installed").read_text().endswith("--no-install-recommends libzstd-dev\n")


def test_make_names_a_library_that_is_missing(tmp_path):
    command = ["make", f"BUILD={tmp_path}", "LIBRARIES=sqlite3 absent"]
    # The make that runs the tests may have been told to keep going.
    plain = {**os.environ, "MAKEFLAGS": ""}
    result = subprocess.run(command, cwd=PROJECT, env=plain, capture_output=True, text=True)
    assert result.returncode != 0 and not any(tmp_path.iterdir())
    assert "the library absent." in result.stderr and "sqlite3" not in result.stderr
