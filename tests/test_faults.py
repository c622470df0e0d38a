"""What is left after a crash, and what a server says when its surroundings fail it."""

import itertools
import os
import re
import resource
import shutil
import signal
import subprocess

import pytest
from support.harness import MAIN, ORRERY, orrery, orrery_json, wait_until, write_scene
from support.processes import comes_to_rest, take_all_descriptors, unsanitized
from support.recordings import sliding_scene
from support.scene_parts import tetrahedron

PUSH = {"op": "impulse", "body": "crate", "impulse": [0, 0, 5]}


def reporting_to(folder):
    return {
        "env": {**os.environ, "ORRERY_CRASH_DIR": str(folder)},
        "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_CORE, (0, 0)),
    }


def recorded_ticks(recording):
    return orrery_json("verify", recording)["runs"][0]["ticks"]


@unsanitized
@pytest.mark.parametrize(
    "number, cause", [(signal.SIGSEGV, "Segmentation fault"), (signal.SIGABRT, "Aborted")]
)
def test_a_crashed_server_leaves_a_report_and_all_that_it_had_acknowledged(serve, tmp_path, number, cause):
    recording = tmp_path / "crash.orrery"
    server = serve(
        write_scene(tmp_path, sliding_scene()), "--paused", "--record", recording, **reporting_to(tmp_path)
    )
    server.post(f"{MAIN}/step", {"ticks": 20})
    last = server.post(f"{MAIN}/step", {"ticks": 22, "commands": [PUSH]})
    assert server.stop(number) == -number

    report = (tmp_path / f"orrery-crash-{server.process.pid}.txt").read_text()
    assert report in server.log
    assert f"cause: {cause}\n" in report and "world: main" in report and "tick: 41\n" in report
    build_id = re.search(r"Build ID: (\w+)", subprocess.check_output(["readelf", "-n", ORRERY], text=True))[1]
    assert re.search(rf"build: orrery \d.* id {build_id}\n", report)
    assert re.search(r" cli_main at server/cli/cli.c:\d+\n", report), report
    assert recorded_ticks(recording) == 42
    assert orrery_json("run", recording, "--ticks", 42)["hash"] == last["hash"]


@unsanitized
def test_an_empty_crash_folder_counts_as_none(serve, tmp_path):
    options = reporting_to("")
    options["env"]["TMPDIR"] = str(tmp_path)
    server = serve("--paused", **options)
    assert server.stop(signal.SIGABRT) == -signal.SIGABRT
    assert (tmp_path / f"orrery-crash-{server.process.pid}.txt").exists(), server.log


def crash_in_the_solver(scene, recording):
    """Gives the report, or None if the signal lands elsewhere, where a lock may stop the recorder."""
    command = [ORRERY, "run", scene, "--ticks", "1000000000", "--record", recording]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **reporting_to(scene.parent)) as run:
        log = recording.with_suffix(".orrery-wal")
        wait_until(lambda: log.exists() and log.stat().st_size > 100_000)
        run.send_signal(signal.SIGSEGV)
        report = "".join(itertools.takewhile(lambda line: "This report is in" not in line, run.stderr))
        if "sim/physics/solver/" not in report:
            run.kill()
            return None
        assert run.wait(60) == -signal.SIGSEGV
    return report


@unsanitized
def test_a_run_that_crashes_in_a_step_replays_up_to_it(tmp_path):
    scene = write_scene(tmp_path, sliding_scene(sleep=False, substeps=16, iterations=50))
    recordings = (tmp_path / f"{attempt}.orrery" for attempt in range(20))
    path, report = next((path, text) for path in recordings if (text := crash_in_the_solver(scene, path)))
    assert recorded_ticks(path) >= int(re.search(r"^tick: (\d+)$", report, flags=re.M)[1]) > 0


def test_a_deleted_root_is_named_and_its_worlds_go_on(serve, tmp_path):
    root = tmp_path / "models"
    root.mkdir()
    (root / "part.obj").write_text(tetrahedron())
    scene = {"bodies": [{"shape": {"type": "hull", "file": "part.obj"}, "mass": 1}]}
    recording = tmp_path / "kept.orrery"
    server = serve(write_scene(root, scene), "--paused", "--watch", "--record", recording)
    first = server.post(f"{MAIN}/step", {"ticks": 5})
    shutil.rmtree(root)

    spawn = {"op": "spawn", "body": {"shape": {"type": "hull", "file": "scene:part.obj"}}}
    assert 'the folder of the root "scene" is gone' in server.get("/api/files/scene/", 404)["detail"]
    assert "is gone" in server.post(f"{MAIN}/commands", {"commands": [spawn]}, status=400)["detail"]
    server.post(f"{MAIN}/reset")
    assert server.post(f"{MAIN}/step", {"ticks": 5})["hash"] == first["hash"]

    root.mkdir()
    (root / "back.txt").write_text("again")
    assert server.request("GET", "/api/files/scene/back.txt", status=200).text == "again"
    assert server.stop() == 0
    orrery("verify", recording)


@unsanitized
def test_with_no_descriptor_left_requests_say_so_and_the_recording_goes_on(serve, tmp_path):
    (tmp_path / "part.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    recording = tmp_path / "kept.orrery"
    server = serve(write_scene(tmp_path, sliding_scene()), "--paused", "--record", recording)
    connection = server.connect()

    def ask(method, path, body=None):
        connection.request(method, path, body, {"Content-Type": "application/json"})
        reply = connection.getresponse()
        return reply.status, reply.read().decode(errors="replace")

    assert ask("GET", "/healthz")[0] == 200
    # A descriptor that is still open from the start would come free later.
    wait_until(lambda: comes_to_rest(server.process), seconds=10)
    before = take_all_descriptors(server.process)
    needy = [
        ("GET", "/api/files/scene/part.obj"),
        ("POST", "/api/worlds", '{"name": "part", "file": "scene:part.obj"}'),
        ("PUT", "/api/files/uploads/new.txt", "text"),
        ("GET", f"{MAIN}/recording"),
        ("GET", f"{MAIN}/frame.png?width=32"),
    ]
    for request in needy:
        status, text = ask(*request)
        assert status >= 500 and "Too many open files" in text, (request, status, text)
    assert ask("POST", f"{MAIN}/step", '{"ticks": 30}')[0] == 200
    assert ask("POST", f"{MAIN}/flush", "{}")[0] == 200

    resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, before)
    for request in needy:
        assert ask(*request)[0] < 300, request
    assert server.stop(signal.SIGKILL) == -signal.SIGKILL
    assert recorded_ticks(recording) == 30


@unsanitized
def test_with_no_descriptor_for_its_only_client_the_server_rests_until_there_is_one(serve):
    server = serve("--paused")
    before = take_all_descriptors(server.process)
    connection = server.connect()
    connection.request("GET", "/healthz")
    wait_until(lambda: "out of file descriptors" in server.log)
    wait_until(lambda: comes_to_rest(server.process), seconds=10)
    resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, before)
    assert connection.getresponse().status == 200
