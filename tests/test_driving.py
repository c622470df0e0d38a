"""The stored play-through is among the examples' own tests. These play the game live."""

import subprocess
import sys

from support.harness import EXAMPLES, MAIN, PROJECT, TIMEOUT, orrery

GAME = EXAMPLES / "driving/scene.json"


def test_a_driver_who_watches_the_road_wins_and_the_recording_verifies(serve, tmp_path):
    server = serve(GAME, "--paused", "--record", tmp_path / "game.orrery")
    script = PROJECT / "scripts/play_driving.py"
    subprocess.run([sys.executable, script, server.url], check=True, capture_output=True, timeout=TIMEOUT)
    variables = server.get(MAIN + "/state")["variables"]
    assert (variables["won"], variables["downed"] >= 3) == (1, True)
    assert server.stop() == 0
    orrery("verify", tmp_path / "game.orrery")
