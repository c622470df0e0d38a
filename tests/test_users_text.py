"""A name cannot forge a line of the log, a metric or a header."""

from urllib.parse import quote, unquote

from support.harness import write_scene

AWKWARD = 'a"b\\c} 1; é'
TWO_LINES = "x\r\nFORGED: 1\x1b[2J"


def test_in_the_log(serve, tmp_path):
    scene = {"bodies": [{"shape": {"type": "plane"}, "texture": f"{TWO_LINES}.png"}]}
    log = serve(write_scene(tmp_path, scene), "--paused").log
    assert "FORGED" in log and "\nFORGED" not in log and "\x1b" not in log


def test_in_metrics_and_headers(serve):
    server = serve("--paused")
    server.post("/api/worlds", {"name": AWKWARD, "scene": {"variables": {AWKWARD: 3}}})
    label = r'"a\"b\\c} 1; é"'
    metrics = server.request("GET", "/metrics", status=200).text.splitlines()
    assert f"orrery_variable{{world={label},name={label}}} 3" in metrics

    saved = server.request("GET", f"/api/worlds/{quote(AWKWARD, safe='')}/scene?download=1", status=200)
    _, file_name = saved.headers["Content-Disposition"].split("; filename*=UTF-8''")
    assert not set(file_name) & set('"\\; ') and unquote(file_name) == f"{AWKWARD}-0.json"

    refused = server.post("/api/worlds", {"name": TWO_LINES, "scene": {}}, status=400)
    assert "control characters" in refused["detail"]
