"""liborrery as a C programmer gets it: installed, and away from the checkout."""

import ctypes
import os
import re
import shlex
import subprocess
import urllib.request

import pytest
from orrery import ErrorCode, _native
from support.harness import BUILD, EXAMPLES, PROJECT, TIMEOUT, orrery, orrery_json, wait_until, write_scene
from support.programs import HOST_CC, make, run
from support.scene_parts import GROUND, tetrahedron

HEADER = (PROJECT / "library/orrery.h").read_text()
PINNED = (PROJECT / "tests/library/exports.txt").read_text().split()


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library") / "my programs"
    make("install", f"PREFIX={folder}")
    return folder


def compile_with(prefix, source, program, *flags, static=False):
    environment = {**os.environ, "PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig")}
    words = shlex.split(
        run("pkg-config", "--cflags", "--libs", *["--static"] * static, "orrery", env=environment).stdout
    )
    words = ["-l:liborrery.a" if static and word == "-lorrery" else word for word in words]
    run(*HOST_CC, source, "-o", program, "-Wall", "-Wextra", "-Werror", *words, *flags)
    return program


def defined_symbols(*arguments):
    lines = run("nm", "--defined-only", "--extern-only", *arguments).stdout.splitlines()
    return sorted(line.split()[2] for line in lines if len(line.split()) == 3)


def test_both_libraries_export_the_pinned_names_and_the_header_declares_them():
    """A name may be added to exports.txt. Taking one away breaks programs, and needs a new soname."""
    declared = set(re.findall(r"^[a-zA-Z].*\b(orrery_\w+)\(", HEADER, flags=re.M))
    assert defined_symbols("--dynamic", BUILD / "liborrery.so") == sorted(PINNED) == sorted(declared)
    assert defined_symbols(BUILD / "liborrery.a") == sorted(PINNED)
    assert re.search(r"SONAME +liborrery\.so\.0\n", run("objdump", "-p", BUILD / "liborrery.so").stdout)


@pytest.mark.parametrize("language", [["cc", "-xc", "-std=c99"], ["c++", "-xc++", "-std=c++11"]])
def test_the_header_stands_alone(language):
    run(*language, "-fsyntax-only", "-Wall", "-Wextra", "-pedantic", "-Werror", PROJECT / "library/orrery.h")


def test_structs_and_enumerations_are_as_they_were_released():
    run("cc", "-fsyntax-only", "-I", PROJECT / "library", PROJECT / "tests/library/layout.c")


def test_python_declares_what_the_header_does(tmp_path):
    facts = [
        f"ORRERY_{member.name} == {member.value}"
        for enumeration in (ErrorCode, _native.Kind, _native.Quantity)
        for member in enumeration
    ]
    for name, struct in vars(_native).items():
        if name.startswith("Orrery"):
            facts.append(f"sizeof({name}) == {ctypes.sizeof(struct)}")
            facts += [
                f"offsetof({name}, {member}) == {getattr(struct, member).offset}"
                for member, _ in struct._fields_
            ]
    source = "#include <orrery.h>\n" + "".join(f'_Static_assert({fact}, "");\n' for fact in facts)
    run("cc", "-xc", "-fsyntax-only", "-I", PROJECT / "library", "-", input=source)
    for name, (_, *arguments) in _native.PROTOTYPES.items():
        parameters = re.search(rf"^[a-zA-Z].*\borrery_{name}\(([^;]*)\);", HEADER, flags=re.M)[1]
        assert len(arguments) == (parameters != "void") + parameters.count(","), name


@pytest.mark.parametrize("static", [False, True], ids=["shared", "static"])
def test_an_awkward_host_gets_the_programs_hashes_and_keeps_its_settings(prefix, tmp_path, static):
    run("localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE")
    (tmp_path / "rock.obj").write_text(tetrahedron(1.5, 2.25, 0.75))
    rock = {
        "shape": {"type": "mesh", "file": "rock.obj"},
        "mass": 1,
        "position": [0, 0, 1],
        "euler_deg": [9, 8, 7],
    }
    scenes = [
        write_scene(tmp_path, {"bodies": [GROUND, rock]}),
        *(EXAMPLES / name for name in ["demo.json", "arm/scene.json", "platformer.json"]),
    ]
    host = compile_with(
        prefix,
        PROJECT / "tests/library/awkward_host.c",
        tmp_path / "host",
        "-D_GNU_SOURCE",
        "-rdynamic",
        "-fno-builtin",
        "-lm",
        static=static,
    )
    environment = {
        **{name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")},
        "LOCPATH": str(tmp_path),
        "LC_ALL": "de_DE",
        "ORRERY_CACHE": "off",
        "PATH": str(prefix / "bin") if static else "/nowhere",
    }
    result = run(host, 80, *scenes, env=environment, cwd=tmp_path, timeout=TIMEOUT)
    hashes = [orrery_json("run", scene, "--ticks", 80)["hash"] for scene in scenes]
    assert result.stdout.split() == ["1,5", orrery("--version").stdout.split()[-1], *hashes]
    assert result.stderr == ""
    if static:
        lost = subprocess.run(
            [host, "80", scenes[0]], env={**environment, "PATH": "/nowhere"}, capture_output=True, text=True
        )
        assert "cannot start the mesh importer" in lost.stderr


def test_typed_queries_and_events_give_what_geometry_says(prefix, tmp_path):
    run(compile_with(prefix, PROJECT / "tests/library/queries.c", tmp_path / "queries", "-lm"))


def test_the_example_serves_its_page_and_its_run_verifies_without_it(prefix, tmp_path):
    def fetch(path):
        with urllib.request.urlopen(url + path) as reply:
            return reply.read().decode()

    source = prefix / "share/orrery/examples/embedding/juggler.c"
    assert len(source.read_text().splitlines()) < 100
    program = compile_with(prefix, source, tmp_path / "juggler")
    with subprocess.Popen(
        [program],
        cwd=tmp_path,
        text=True,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as process:
        url = process.stdout.readline().split()[2]
        assert 'href="kicks"' in fetch("/")
        wait_until(lambda: re.search(r"<td>red</td><td>[1-9]", fetch("/kicks")))
        assert "violet" in fetch("/worlds/main?panel=watches")
        assert process.communicate("\n", timeout=TIMEOUT) == ("", "")
    assert process.returncode == 0
    run(prefix / "bin/orrery", "verify", tmp_path / "juggler.orrery")
