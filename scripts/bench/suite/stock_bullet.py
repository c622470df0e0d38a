"""Runs scenes in peers/stock_bullet.cpp, which also says how its input is written."""

import json
from collections.abc import Iterator
from pathlib import Path

from suite.measure import BUILD, Cost, run, run_self_timed
from suite.scenes import Scene

PROGRAM = BUILD / "bench" / "peers" / "stock_bullet"


def triangles_of(path: Path) -> list[list[str]]:
    """Nine coordinates for each face of an OBJ file that has only vertices and triangles."""
    lines = [line.split() for line in path.read_text().splitlines()]
    vertices = [words[1:] for words in lines if words[0] == "v"]
    faces = [words[1:] for words in lines if words[0] == "f"]
    return [[value for corner in face for value in vertices[int(corner) - 1]] for face in faces]


def shape_line(shape: Scene) -> list[object]:
    if shape["type"] in ("hull", "mesh"):
        parts = shape["points"] if shape["type"] == "hull" else triangles_of(Path(shape["file"]))
        return [shape["type"], len(parts), *(value for part in parts for value in part)]
    lengths = shape.get("size") or [shape[key] for key in ("radius", "height") if key in shape]
    return [shape["type"], *lengths]


def body_line(body: Scene, shape_number: int, may_sleep: bool) -> list[object]:
    collides_with = sum(1 << group for group in body["collides_with"]) if "collides_with" in body else -1
    return [
        "body",
        shape_number,
        body.get("mass", 0),
        body.get("friction", 0.5),
        *body.get("position", [0, 0, 0]),
        *body.get("rotation", [0, 0, 0, 1]),
        int(may_sleep and body.get("can_sleep", True)),
        1 << body.get("group", 0),
        collides_with,
    ]


def scene_lines(scene: Scene) -> Iterator[list[object]]:
    shape_numbers: dict[str, int] = {}
    for body in scene["bodies"]:
        key = json.dumps(body["shape"])
        if key not in shape_numbers:
            shape_numbers[key] = len(shape_numbers)
            yield shape_line(body["shape"])
        yield body_line(body, shape_numbers[key], scene["sleep"])
    body_numbers = {body.get("name"): number for number, body in enumerate(scene["bodies"])}
    for joint in scene.get("joints", []):
        yield ["ball", body_numbers[joint["a"]], body_numbers[joint["b"]], *joint["anchor"]]


def as_input(scene: Scene) -> str:
    return "".join(" ".join(map(str, line)) + "\n" for line in scene_lines(scene))


def tick_cost(scene: Scene, untimed: int, ticks: int) -> Cost:
    return run_self_timed(PROGRAM, "time", untimed, ticks, input_text=as_input(scene)).per(ticks)


def write_trace(scene: Scene, ticks: int, path: Path) -> None:
    run(PROGRAM, "trace", ticks, path, input_text=as_input(scene))


def deepest_overlap(scene: Scene) -> float:
    return float(run(PROGRAM, "overlap", input_text=as_input(scene)).output)
