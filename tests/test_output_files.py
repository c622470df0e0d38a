"""Where the files that commands write end up."""

import os
import subprocess

from support.harness import ORRERY, TIMEOUT, orrery, write_scene

PNG = b"\x89PNG"
SMALL = ["--width", "8", "--height", "8"]


def test_a_link_is_written_through_and_stays_a_link(tmp_path):
    target, link = tmp_path / "published.png", tmp_path / "latest.png"
    target.write_bytes(b"old" * 1000)
    link.symlink_to(target.name)
    orrery("render", write_scene(tmp_path, {}), "-o", link, *SMALL)
    assert link.is_symlink() and target.read_bytes().startswith(PNG) and b"oldold" not in target.read_bytes()


def test_a_name_for_standard_output_reaches_the_file_that_it_is_redirected_to(tmp_path):
    # What /dev/stdout is, but one that a fault can replace without harm.
    stdout = tmp_path / "stdout.png"
    os.symlink("/proc/self/fd/1", stdout)
    with open(tmp_path / "redirected", "wb") as redirected:
        command = [ORRERY, "render", write_scene(tmp_path, {}), "-o", stdout, *SMALL]
        subprocess.run(command, stdout=redirected, check=True, timeout=TIMEOUT)
    assert stdout.is_symlink() and (tmp_path / "redirected").read_bytes().startswith(PNG)
