"""scripts/orrery-slurm against a real single-node Slurm. Run it with `make test-slurm`."""

import os
import socket
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from support.harness import ORRERY, PROJECT, orrery, wait_until, write_scene
from support.recordings import sliding_scene

CONFIGURATION = """
ClusterName=orrery
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/pgid
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=only Nodes=localhost Default=YES State=UP
"""


@pytest.fixture(scope="module", autouse=True)
def cluster():
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "run this with `make test-slurm`"
    os.environ["PATH"] += ":/usr/sbin"
    socket.sethostname("localhost")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    # With 127.0.0.1 alone, glibc takes IPv4 for unconfigured and resolves no name.
    subprocess.run(["ip", "address", "add", "127.0.0.2/8", "dev", "lo"], check=True)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm-")))
        folder.chmod(0o755)
        (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder))
        (folder / "munge.key").write_bytes(os.urandom(128))
        (folder / "munge.key").chmod(0o600)
        os.environ.update(SLURM_CONF=str(folder / "slurm.conf"), ORRERY=str(ORRERY))

        def start(*command):
            stack.callback(stack.enter_context(subprocess.Popen(command)).terminate)

        files = {"socket": "socket", "key-file": "key", "pid-file": "pid", "seed-file": "seed"}
        start("munged", "--foreground", *(f"--{flag}={folder}/munge.{name}" for flag, name in files.items()))
        wait_until((folder / "munge.socket").exists)
        start("slurmctld", "-D")
        start("slurmd", "-D")
        state = ["sinfo", "--noheader", "--format", "%t"]
        wait_until(lambda: subprocess.run(state, capture_output=True).stdout.strip() == b"idle", seconds=30)
        yield


def submit(folder, *arguments, status):
    command = [PROJECT / "scripts" / "orrery-slurm", "-n", 3, "-o", "results", *arguments]
    result = subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, text=True, timeout=300)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def suite(tmp_path):
    folder = tmp_path / "a suite; $(of) 'scenes'"
    folder.mkdir()
    for index in range(5):
        write_scene(folder, sliding_scene(test={"ticks": 30}), f"{index}.json")
    orrery("test", folder, "--update")
    return folder.name


def test_a_suite_passes_and_its_folder_is_not_used_twice(tmp_path, suite):
    assert "5 passed" in submit(tmp_path, "test", suite, status=0)
    assert 'tests="5" failures="0"' in (tmp_path / "results" / "junit.xml").read_text()
    submit(tmp_path, "test", suite, status=2)


def test_a_failure_in_one_shard_reaches_the_report(tmp_path, suite):
    write_scene(tmp_path / suite, sliding_scene(test={"ticks": 30}, gravity=[0, 0, -9]), "3.json")
    assert "4 passed, 1 failed" in submit(tmp_path, "test", suite, status=1)
    assert "gravity" in (tmp_path / "results" / "report.html").read_text()


def test_a_shard_that_dies_fails_the_whole(tmp_path, suite, monkeypatch):
    dying = tmp_path / "dying"
    dying.write_text(f'#!/bin/sh\n[ "$SLURM_ARRAY_TASK_ID" = 2 ] && kill -9 $$\nexec "{ORRERY}" "$@"\n')
    dying.chmod(0o755)
    monkeypatch.setenv("ORRERY", str(dying))
    assert "shard 2 of 3 is missing" in submit(tmp_path, "test", suite, status=1)


def test_a_sweep_equals_the_one_from_a_single_process(tmp_path):
    arguments = [
        "sweep",
        write_scene(tmp_path, sliding_scene()),
        "--ticks",
        60,
        "--set",
        "bodies.crate.friction=0:1:7",
    ]
    assert submit(tmp_path, *arguments, status=0) == orrery(*arguments).stdout


def test_frames_are_rendered_in_parts(tmp_path):
    scene = write_scene(tmp_path, sliding_scene())
    submit(
        tmp_path,
        "render",
        scene,
        "--ticks",
        "0:6",
        "--width",
        64,
        "--height",
        48,
        "-o",
        "frame.png",
        status=0,
    )
    assert len(list(tmp_path.glob("frame*.png"))) == 7
