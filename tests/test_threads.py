"""Threads change no bit of a world that is large enough for every stage of a step to use them."""

import pytest
from support.harness import orrery, orrery_json, write_scene

BOX = {"shape": {"type": "box", "size": [1, 1, 1]}, "mass": 1}
BALL = {"shape": {"type": "sphere", "radius": 0.6}, "mass": 2, "restitution": 0.5}


def heap(template, count, x):
    grid = {"count": count, "spacing": 1.15}
    return {"template": template, "position": [x, 0, 0.6], "random_rotation": True, "grid": grid}


@pytest.mark.parametrize(
    "heaps",
    [
        [heap("box", [27, 27, 3], 0)],
        [heap(template, [11, 11, 3], 30 * i) for i, template in enumerate(["box", "ball"] * 3)],
    ],
    ids=["one island", "several islands"],
)
def test_every_tick_has_the_same_hash_whatever_the_threads(tmp_path, heaps):
    ground = {"shape": {"type": "plane"}}
    scene = {"substeps": 1, "bodies": [ground], "templates": {"box": BOX, "ball": BALL}, "place": heaps}
    recording = tmp_path / "one-thread.orrery"
    orrery("run", write_scene(tmp_path, scene), "--ticks", 20, "--threads", 1, "--record", recording)
    touches = orrery_json("sql", recording, "select count(*) as n from event_log where type = 'touch'")
    assert touches[0]["n"] > 2000
    for threads in (2, 5):
        assert orrery_json("verify", recording, "--threads", threads)["runs"][0]["ticks"] == 20
