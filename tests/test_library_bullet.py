"""orrery_bullet.hpp on stock Bullet: the example game, and every kind of shape."""

import json
import os
import shlex

import numpy as np
import pytest
from support.captures import rows_of
from support.harness import BUILD, EXAMPLES, MAIN, PROJECT, orrery, orrery_json
from support.programs import HOST_CXX, run


def build(source, folder, standard):
    environment = {**os.environ, "PKG_CONFIG_PATH": str(BUILD)}
    words = shlex.split(run("pkg-config", "--cflags", "--libs", "orrery", "bullet", env=environment).stdout)
    words = [word.replace("-I/usr/include", "-isystem/usr/include") for word in words]
    flags = [f"-std={standard}", "-fno-exceptions", "-Wall", "-Wextra", "-Werror", f"-Wl,-rpath,{BUILD}"]
    run(*HOST_CXX, source, "-o", folder / "program", *flags, *words)
    return folder / "program"


def test_the_game_gains_a_regression_test_that_finds_a_change_at_its_tick(tmp_path):
    game, path = build(EXAMPLES / "bullet_game/game.cpp", tmp_path, "c++14"), tmp_path / "run.orrery"
    run(game, path)
    orrery("test", path, "--update")
    [(height, speed)] = rows_of(path, "z, vx", "name = 'ball' and tick = 0")
    assert (height, speed) == pytest.approx((0.35, 7))
    [(weight,)] = rows_of(path, "sum(impulse * nz) * 60", "tick = 10 and b = 'top'", "contact_state")
    assert weight == pytest.approx(10, rel=0.05)
    [(angle,)] = rows_of(path, "position", "tick = 40", "joint_state")
    [(door_turn,)] = rows_of(path, "qz", "tick = 40 and mass = 3")
    assert abs(angle) > 0.5 and angle == pytest.approx(-2 * np.arcsin(door_turn), abs=0.02)

    run(game, path)
    orrery("test", path)
    run(game, path, "--gust", 100)
    assert "first difference at tick 101" in json.dumps(orrery_json("test", path, status=1))
    first = orrery_json("diff", tmp_path / "run.baseline/run.orrery", path, status=1)["first"]
    assert (first["tick"], first["body"]) == (101, "ball")


def test_rays_meet_each_shape_where_bullets_own_do(tmp_path, serve):
    program = build(PROJECT / "tests/library/bullet_shapes.cpp", tmp_path, "c++11")
    for up in "yz":
        path = tmp_path / f"{up}.orrery"
        rows = np.array([line.split() for line in run(program, path, up).stdout.splitlines()], dtype=float)
        assert set(rows[:, 9]) == set(range(1, 16))
        rays = [{"from": list(row[:3]), "to": list(row[3:6])} for row in rows]
        hits = serve(path).post(f"{MAIN}/raycast", {"rays": rays, "tick": 0})["hits"]
        for row, hit in zip(rows, hits):
            assert hit["id"] == row[9] and hit["point"] == pytest.approx(row[6:9], abs=0.03), hit["body"]
        first, last = (rows_of(path, "name", f"tick = {tick}") for tick in (0, 1))
        assert first[0] == ('"Box" 1',) and last == [*first[1:], ("newcomer",)]
