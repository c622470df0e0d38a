"""The README and the manual: their links lead somewhere, and their first commands run as they are printed."""

import os

import pytest
from support.harness import PROJECT
from support.links import anchors, relative_links
from support.transcripts import blocks, named_files, reads_as, run_in, save_command, script_and_output

README = PROJECT / "README.md"
DOCS = PROJECT / "docs"
INDEX = DOCS / "README.md"
MANUAL = sorted(DOCS.glob("*.md"))
DROP = save_command("drop.json", named_files(README)["drop.json"])


@pytest.mark.parametrize("page", [README, *MANUAL], ids=lambda page: str(page.relative_to(PROJECT)))
def test_links_resolve(page):
    for file, anchor in relative_links(page):
        assert file.exists()
        assert not anchor or anchor in anchors(file), file


def test_the_readme_leads_to_the_index_and_that_to_every_page():
    assert INDEX in {file for file, _ in relative_links(README)}
    assert {file for file, _ in relative_links(INDEX)} == set(MANUAL) - {INDEX}


def test_the_readmes_first_scene_runs(tmp_path):
    commands = [block for block in blocks(README, "sh") if "drop" in block]
    output = run_in(tmp_path, "\n".join([DROP, *commands]))
    assert reads_as(output, '... "name":"what-if" ... run 2: ok ... min(tick) 39 ... 1 passed'), output
    assert (tmp_path / "tick30.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("job", ["inspect", "regression", pytest.param("snapshots", marks=pytest.mark.long)])
def test_a_tutorial_prints_what_it_says(job, tmp_path):
    script, printed = script_and_output(DOCS / f"tutorial-{job}.md")
    output = run_in(tmp_path, script)
    assert printed and reads_as(output, printed), output
    for picture in tmp_path.glob("*.png"):
        assert picture.read_bytes().startswith(b"\x89PNG"), picture.name


@pytest.mark.skipif("ORRERY_SANITIZED" in os.environ, reason="a sanitized library needs a sanitized program")
def test_the_first_c_program_builds_and_runs(tmp_path):
    page = DOCS / "library.md"
    source = save_command("kick.c", named_files(page)["kick.c"])
    commands = [DROP, source, *blocks(page, "sh"), "./kick", "orrery verify kick.orrery"]
    output = run_in(tmp_path, "\n".join(commands))
    assert "60 ticks are the same" in output
