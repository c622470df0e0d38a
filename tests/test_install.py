"""What `make install` and `make deb` give to somebody who has no checkout."""

import re
import shlex
import shutil
import subprocess

import harness
import pytest
from harness import BUILD, MAIN, ORRERY, PROJECT, orrery
from PIL import Image


def run(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def make(*arguments):
    run("make", "--assume-old=all", f"BUILD={BUILD}", *arguments, cwd=PROJECT)


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install") / "my programs"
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
    unit = (tmp_path / "opt/sim/lib/systemd/system/orrery.service").read_text()
    assert "ExecStart=/opt/sim/bin/orrery serve" in unit and str(tmp_path) not in unit
    assert (tmp_path / re.search(r"ORRERY_ARGUMENTS=/(\S+)", unit)[1]).is_file()
    own_scene = tmp_path / "opt/sim/share/orrery/examples/mine.json"
    own_scene.write_text("{}")
    make("uninstall", *folders)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [own_scene]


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
    run("scripts/package/deb.sh", ORRERY, tmp_path, cwd=PROJECT)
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
    run("usr/bin/orrery", "run", "usr/share/orrery/examples/demo.json", "--ticks", 1, cwd=tmp_path)
