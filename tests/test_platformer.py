"""The stored play-through is among the examples' own tests. These play the game live."""

import json
import subprocess
import sys

from support.harness import EXAMPLES, MAIN, PROJECT, TIMEOUT, orrery


def test_a_player_who_watches_the_world_wins_and_the_recording_verifies(serve, tmp_path):
    server = serve(EXAMPLES / "platformer.json", "--paused", "--record", tmp_path / "game.orrery")
    played = subprocess.run(
        [sys.executable, PROJECT / "scripts/play_platformer.py", server.url],
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
    )
    assert played.returncode == 0, played.stderr
    state = server.get(MAIN + "/state")
    assert {name: state["variables"][name] for name in ("won", "score", "falls")} == {
        "won": 1,
        "score": 12,
        "falls": 0,
    }
    assert server.stop() == 0
    orrery("verify", tmp_path / "game.orrery")

    again = tmp_path / "again.json"
    again.write_text(
        played.stdout.replace('"platformer.json"', json.dumps(str(EXAMPLES / "platformer.json")))
    )
    assert (
        json.loads(orrery("run", again, "--ticks", state["tick"], "--json").stdout)["hash"] == state["hash"]
    )


def test_the_wall_bars_the_way_and_the_sea_sends_the_player_back(serve):
    server = serve(EXAMPLES / "platformer.json", "--paused")

    def say(*lines):
        return [server.post(MAIN + "/console", {"line": line})["output"] for line in lines][-1]

    say("set player at 30 0 2; input axes 1 0", "step 1s", "input axes 1 0 buttons jump", "step 2s")
    assert say("player.x < 32 and player touches wall") == "true"
    assert (
        say("input axes 0 -1", "step 1s", "input", "step 2s", "falls == 1 and player touches third_island")
        == "true"
    )
    assert say("set player at 49.3 0 2", "step 1s", "player in goal and not won") == "true"
