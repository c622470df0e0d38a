"""Repeats things many times over loopback, and checks that memory and descriptors stay flat.

$ORRERY_SOAK_PERCENT shortens it. A sanitizer holds freed memory back, so under one only its leak check
applies, and `make test-proof` runs this without one too.
"""

import os
import socket

import pytest
from PIL import Image
from support.harness import MAIN, wait_until, write_scene
from support.processes import (
    SANITIZED, allow_descriptors, count_descriptors, descriptor_targets, resident_mebibytes,
)
from support.scene_parts import GROUND, box

pytestmark = pytest.mark.long

PERCENT = int(os.environ.get("ORRERY_SOAK_PERCENT", 100))
ALLOWED_GROWTH_MEBIBYTES = 8


def descriptors_beside_the_recording(process):
    """SQLite opens the temporary recording's file only once its cache fills, which may be in any round."""
    targets = descriptor_targets(process)
    return len(targets) - any("/etilqs_" in target for target in targets)


def soak(server, what, rounds, one_round):
    """A first third as many rounds fills the caches. Then nothing may grow."""
    rounds = max(2, rounds * PERCENT // 100)
    warm_up = max(rounds // 3 + 1, 1 if SANITIZED else 3)
    for number in range(warm_up):
        one_round(number)
    memory = resident_mebibytes(server.process)
    descriptors = descriptors_beside_the_recording(server.process)
    for number in range(rounds):
        one_round(warm_up + number)
    wait_until(lambda: descriptors_beside_the_recording(server.process) <= descriptors, seconds=20)
    after = resident_mebibytes(server.process)
    print(f"\n{rounds} x {what}: {memory:.1f} to {after:.1f} MiB, at most {descriptors} descriptors")
    assert SANITIZED or after - memory < ALLOWED_GROWTH_MEBIBYTES


def test_loading_rendering_and_resetting_textured_worlds(serve, tmp_path):
    server = serve(write_scene(tmp_path, {}), "--paused")
    (tmp_path / "model.mtl").write_text("newmtl skin\nmap_Kd skin.png\n")
    scene = {"bodies": [GROUND, box("model", [0, 0, 1], shape={"type": "hull", "file": "model.obj"})]}
    write_scene(tmp_path, scene, "textured.json")

    def cycle(number):
        # Each time the mesh and its 256 KiB texture are new ones.
        Image.new("RGB", (256, 256), (number % 256, number // 256, 99)).save(tmp_path / "skin.png")
        (tmp_path / "model.obj").write_text(
            f"mtllib model.mtl\nusemtl skin\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 {1 + number / 4096}\nvt 0 0\n"
            "f 1/1 3/1 2/1\nf 1/1 2/1 4/1\nf 2/1 3/1 4/1\nf 3/1 1/1 4/1\n"
        )
        world = "/api/worlds/cycle"
        server.post("/api/worlds", {"name": "cycle", "file": "scene:textured.json"})
        server.post(f"{world}/step", {"ticks": 3})
        server.request("GET", f"{world}/frame.png?width=64", status=200)
        server.post(f"{world}/reset")
        server.request("GET", f"{world}/frame.jpg?width=64", status=200)
        assert server.request("DELETE", world).status < 300

    soak(server, "load, render and reset", 1000, cycle)


def test_spawning_and_removing(serve, tmp_path):
    server = serve(write_scene(tmp_path, {"bodies": [GROUND], "substeps": 1}), "--paused")

    def hundred_bodies(number):
        names = [f"box_{number}_{i}" for i in range(100)]
        bodies = [box(name, [2 * i, 0, 0.4], size=1 + number / 4096) for i, name in enumerate(names)]
        server.post(f"{MAIN}/step", {"commands": [{"op": "spawn", "body": body} for body in bodies]})
        server.post(f"{MAIN}/step", {"commands": [{"op": "remove", "body": name} for name in names]})

    soak(server, "100 spawns and removals", 1000, hundred_bodies)
    assert len(server.get(f"{MAIN}/state")["bodies"]) == 1


def test_connections_that_ask_watch_stall_and_vanish(serve):
    allow_descriptors(1024)
    server = serve("--paused")
    idle_descriptors = count_descriptors(server.process)
    requests = [
        f"GET {MAIN}/state HTTP/1.1\r\nHost: localhost\r\n\r\n",
        f"GET {MAIN}/stream HTTP/1.1\r\nHost: localhost\r\n\r\n",
        "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n",
        f"POST {MAIN}/step HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        "Content-Length: 99\r\n\r\n{",
        "GET /hea",
    ]

    def five_hundred(_):
        clients = [socket.create_connection(("127.0.0.1", server.port), timeout=60) for _ in range(500)]
        for i, client in enumerate(clients):
            client.sendall(requests[i % 5].encode())
        for i, client in enumerate(clients):
            assert i % 5 >= 3 or client.recv(12, socket.MSG_WAITALL) == b"HTTP/1.1 200"
        for client in clients:
            client.close()
        wait_until(
            lambda: server.post(f"{MAIN}/step") and count_descriptors(server.process) < idle_descriptors + 9
        )

    soak(server, "500 connections at once", 20, five_hundred)
