"""What `make install` and `make deb` give to somebody who has no checkout."""

import os
import re
import shlex
import shutil
import subprocess

import pytest
from PIL import Image
from support import harness
from support.harness import MAIN, PROJECT, orrery
from support.links import relative_links
from support.programs import make, run
from support.recordings import record, sql


def service_command(unit_file):
    """The words that the unit runs, by systemd's rules of quoting."""
    unit = unit_file.read_text()
    arguments = re.search(r'^Environment="ORRERY_ARGUMENTS=(.*)"$', unit, flags=re.M)[1]
    command = re.search(r"^ExecStart=(.*)", unit, flags=re.M)[1]
    return shlex.split(command.replace("$ORRERY_ARGUMENTS", arguments))


def broken_links(doc_folder):
    pages = list(doc_folder.rglob("*.md"))
    assert pages
    return [file for page in pages for file, _ in relative_links(page) if not file.exists()]


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install") / "R&D programs"
    make("install", f"PREFIX={folder}")
    return folder


@pytest.fixture(scope="module")
def helps():
    """The help of each command, by name."""
    names = re.findall(r"^  (\w+) ", orrery("--help").stdout, flags=re.M)
    assert {"serve", "run", "verify", "diff", "test", "render", "check"} <= set(names)
    return {name: orrery(name, "--help").stdout for name in names}


def options_in(help_text):
    return set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", help_text, flags=re.M))


def test_every_command_has_examples_that_use_its_own_options(helps):
    for name, text in helps.items():
        examples = [
            line for line in text.partition("\nExamples:\n")[2].splitlines() if f"orrery {name}" in line
        ]
        assert examples, name
        for example in examples:
            words = shlex.split(example.split(f"orrery {name}")[1].split(" | ")[0])
            used = {word.split("=")[0].replace("_", "-") for word in words if word.startswith("--")}
            assert used <= {option.replace("_", "-") for option in options_in(text)}, example


def test_the_installed_program_serves_records_and_renders_away_from_the_checkout(
    prefix, serve, tmp_path, monkeypatch
):
    monkeypatch.setattr(harness, "ORRERY", prefix / "bin/orrery")
    monkeypatch.chdir(tmp_path)
    examples = prefix / "share/orrery/examples"
    server = serve(examples / "arm/scene.json", "--paused", "--record", "arm.orrery")
    stepped = server.post(f"{MAIN}/step", {"ticks": 10})
    for name in re.findall(r'(?:src|href)="[./]*(static/[^"]+)"', server.request("GET", "/").text) or [None]:
        assert server.request("GET", f"/{name}", status=200).body
    assert server.stop() == 0
    orrery("verify", "arm.orrery")
    assert harness.orrery_json("run", examples / "arm/scene.json", "--ticks", 10)["hash"] == stepped["hash"]
    orrery("render", examples / "rendering/materials.json", "--width", 64, "-o", "frame.png")
    assert len(set(Image.open("frame.png").getdata())) > 100


def test_a_staged_install_names_its_final_place_and_uninstalls_cleanly(tmp_path):
    folders = [f"DESTDIR={tmp_path}", "PREFIX=/opt/sim"]
    make("install", *folders)
    unit = tmp_path / "opt/sim/lib/systemd/system/orrery.service"
    program, command, scene, *_ = service_command(unit)
    assert (program, command) == ("/opt/sim/bin/orrery", "serve") and str(tmp_path) not in unit.read_text()
    assert (tmp_path / scene.removeprefix("/")).is_file()
    own_scene = tmp_path / "opt/sim/share/orrery/examples/mine.json"
    own_scene.write_text("{}")
    make("uninstall", *folders)
    assert [path for path in tmp_path.rglob("*") if path.is_file() or path.is_symlink()] == [own_scene]


def test_the_unit_holds_an_awkward_prefix_whole(prefix):
    words = service_command(prefix / "lib/systemd/system/orrery.service")
    assert words == [f"{prefix}/bin/orrery", "serve", f"{prefix}/share/orrery/examples/demo.json", "--paused"]


def test_the_unit_keeps_temporary_files_on_disk(prefix):
    """Since systemd 257, DynamicUser alone means a RAM disk. Debian 13's /tmp is one too."""
    lines = (prefix / "lib/systemd/system/orrery.service").read_text().splitlines()
    assert {"PrivateTmp=yes", "Environment=TMPDIR=/var/tmp"} <= set(lines)


def test_a_tilde_that_the_shell_left_means_the_home_folder(tmp_path):
    # Staged, so that a failure leaves no folder named ~ in the checkout.
    folders = [f"DESTDIR={tmp_path}/", "PREFIX=~/.local"]
    environment = {**os.environ, "HOME": "/home/ann"}
    make("install", *folders, env=environment)
    assert os.listdir(tmp_path) == ["home"] and (tmp_path / "home/ann/.local/bin/orrery").is_file()
    make("uninstall", *folders, env=environment)
    assert not any(path.is_file() for path in tmp_path.rglob("*"))


def test_what_the_installed_manual_names_is_installed(prefix):
    assert broken_links(prefix / "share/doc/orrery") == []
    assert "usage:" in subprocess.run([prefix / "bin/orrery-slurm"], capture_output=True, text=True).stderr


def test_the_version_names_the_engine_that_recordings_store(tmp_path):
    [(engine,)] = sql(record(tmp_path, {}, 1), "select engine from run")
    assert re.fullmatch(r"r\d+-[0-9a-f]{16}", engine)
    assert re.fullmatch(rf"orrery \d+\.\d+\.\d+\nengine {engine}\n", orrery("--version").stdout)


@needs("groff")
def test_the_manual_page_has_every_option_and_example(prefix, helps):
    page = run("groff", "-man", "-Tutf8", "-ww", "-P-cbou", "-rLL=300n", prefix / "share/man/man1/orrery.1")
    assert page.stderr == "" and "@DATADIR@" not in page.stdout
    for text in helps.values():
        for wanted in [*options_in(text), *text.partition("\nExamples:\n")[2].splitlines()]:
            assert wanted.strip() in page.stdout


def test_bash_completes_commands_and_options(prefix, helps):
    def complete(*words):
        script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _orrery; echo "${COMPREPLY[@]}"'
        file = prefix / "share/bash-completion/completions/orrery"
        return set(run("bash", "-c", script, file, "orrery", *words).stdout.split())

    assert complete("") == {"--help", "--version", *helps}
    assert complete("ver") == {"verify"}
    assert complete("serve", "--port", "-") == set()
    for name, text in helps.items():
        assert complete(name, "--") == options_in(text)


ZSH_AT_A_TERMINAL = """
zmodload zsh/zpty
zpty shell zsh -f
zpty -w shell "fpath=(${(q)1} \\$fpath); autoload compinit; compinit -uD; orrery() { echo GOT \\$@ END }"
zpty -w shell $2
zpty -r shell seen '*GOT [a-z]* END*'
print -r -- ${seen##*GOT }
"""


@needs("zsh")
@pytest.mark.parametrize(
    "typed, completed",
    [("ver\t", "verify"), ("serve --pau\t", "serve --paused"), ("render -o LICEN\t", "render -o LICENSE")],
)
def test_zsh_completes_commands_options_and_files(prefix, typed, completed):
    folder = prefix / "share/zsh/site-functions"
    result = run("zsh", "-fc", ZSH_AT_A_TERMINAL, "zsh", folder, f"orrery {typed}", cwd=PROJECT, timeout=60)
    assert result.stdout.startswith(f"{completed} END")


@pytest.mark.long
@needs("dpkg-shlibdeps")
def test_the_package_depends_on_what_is_linked_and_what_is_loaded(tmp_path):
    make("packages", f"PACKAGE_FOLDER={tmp_path}")
    [package] = tmp_path.glob("orrery_*.deb")
    depends = run("dpkg-deb", "--field", package, "Depends").stdout
    for name in [
        "libbullet",
        "libmicrohttpd",
        "libsqlite3",
        "libassimp",
        "libosmesa6",
        "libcurl",
        "fonts-dejavu",
    ]:
        assert name in depends
    run("dpkg-deb", "--extract", package, tmp_path)
    assert broken_links(tmp_path / "usr/share/doc/orrery") == []
    run("usr/bin/orrery", "run", "usr/share/orrery/examples/demo.json", "--ticks", 1, cwd=tmp_path)

    for name in "liborrery0", "liborrery-dev":
        [package] = tmp_path.glob(f"{name}_*.deb")
        run("dpkg-deb", "--extract", package, tmp_path)
    [library] = tmp_path.glob("usr/lib/*/liborrery.so")
    assert library.is_file() and (tmp_path / "usr/include/orrery.h").is_file()
    assert "rpath" not in (library.parent / "pkgconfig/orrery.pc").read_text()
