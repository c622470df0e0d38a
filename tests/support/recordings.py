"""Scenes and helpers that the tests of recordings share."""

import copy
import json
import sqlite3
from contextlib import closing

from support.harness import orrery, write_scene
from support.scene_parts import GROUND, ball, box


def sliding_scene(**keys):
    """A crate that slides to a stop, and a ball that bounces beside it."""
    bodies = [GROUND, box("crate", [0, 0, 0.5], velocity=[4, 0, 0]), ball("ball", [0, 3, 2], restitution=0.7)]
    return copy.deepcopy({"bodies": bodies, **keys})


def record(folder, scene, ticks, *flags, name="run"):
    path = folder / f"{name}.orrery"
    orrery(
        "run", write_scene(folder, scene, f"{name}-scene.json"), "--ticks", ticks, "--record", path, *flags
    )
    return path


def sql(path, statement, *values):
    """Runs SQL on the file through Python's own SQLite."""
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement, values).fetchall()


def pretend_another_engine_made(path):
    sql(path, "update run set engine = 'r0-0000000000000000'")


def add_command(path, tick, command):
    sql(path, "insert into command values (1, ?, 0, ?)", tick, json.dumps([command]))
