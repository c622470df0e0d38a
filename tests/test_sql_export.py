"""`orrery sql` and `orrery export`."""

import csv
import io
import json
import math

import numpy
import pytest
from support.harness import by_name, orrery, orrery_json
from support.recordings import pretend_another_engine_made, record, sliding_scene, sql
from support.scene_parts import GROUND, ball, box

ODD_NAMES = ["=1+1", "+a", "-a", "@a", "007", "true", "'quoted", 'a,"b";c', "箱 *"]


@pytest.fixture(scope="module")
def falling(tmp_path_factory):
    bodies = [box("crate", [0, 0, 0], mass=0.1)] + [
        ball(name, [3 + 2 * i, 0, 0]) for i, name in enumerate(ODD_NAMES)
    ]
    return record(tmp_path_factory.mktemp("falling"), {"bodies": bodies}, 100)


def query(path, statement, *flags):
    return [tuple(row.values()) for row in orrery_json("sql", path, statement, *flags)]


def test_body_states_are_a_table(falling):
    tick = math.ceil(60 * math.sqrt(2 / 9.81))
    statement = "select min(tick) from body_state where name = 'crate' and z < -1"
    assert query(falling, statement) in ([(tick,)], [(tick - 1,)])
    assert orrery("sql", falling, statement).stdout.split() == [
        "min(tick)",
        str(query(falling, statement)[0][0]),
    ]
    assert query(falling, "select count(*) from body_state where mass = 0.1") == [(101,)]
    assert query(falling, "select count(*) from body_state where name = '箱 *'") == [(101,)]


@pytest.mark.parametrize(
    "condition",
    [
        "tick = 7",
        "tick = 7.5",
        "tick = '7'",
        "tick > 98",
        "tick >= 97.5 and tick < 100",
        "tick <= 0",
        "tick < -1",
        "tick > 1e300",
        "tick in (3, 90, 5)",
        "tick = 3 or name = 'crate'",
        "tick = null",
        "name = 'CRATE' collate nocase",
        "name in ('007', 'true') and tick between 4 and 6",
    ],
)
def test_narrowed_scans_give_the_rows_of_a_whole_one(falling, condition):
    select = "select tick, name, z from {} where " + condition + " order by tick, name"
    whole = "with whole as materialized (select * from body_state limit 1e6) " + select.format("whole")
    assert query(falling, select.format("body_state")) == query(falling, whole)


def test_joins_contacts_and_events(tmp_path):
    path = record(tmp_path, {"bodies": [GROUND, ball("ball", [0, 0, 1.5])]}, 60, "--poses", 0)
    ((touch, z),) = query(
        path,
        "select e.tick, z from event_log e join body_state b on b.tick = e.tick "
        "where type = 'touch' and name = 'ball'",
    )
    assert abs(touch - 60 * math.sqrt(2 / 9.81)) < 2 and z == pytest.approx(0.5, abs=0.05)
    ((impulse,),) = query(path, "select sum(impulse) from contact_state where tick = 50")
    assert impulse == pytest.approx(9.81 / 60, rel=0.02)


@pytest.mark.parametrize(
    "statement, message",
    [
        ("delete from tick", "only a query"),
        ("select 1; select 2", "one SQL statement"),
        ("", "one SQL statement"),
        ("select nothing from body_state", "SQL: "),
        ("attach 'other' as other", "only a query"),
        ("vacuum into 'other'", "only a query"),
    ],
)
def test_other_statements_are_refused(falling, statement, message):
    before = falling.read_bytes()
    assert message in orrery("sql", falling, statement, status=2, cwd=falling.parent).stderr
    assert falling.read_bytes() == before and not (falling.parent / "other").exists()


def test_the_formats_hold_the_bits_of_the_state_document(falling, tmp_path):
    expected = by_name(orrery_json("run", falling, "--ticks", 50)["bodies"])
    for name in "out.csv", "out.jsonl", "out.npy":
        orrery("export", falling, "-o", tmp_path / name, "--ticks", "10:50", "--every", 20)
    lines = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    array = numpy.load(tmp_path / "out.npy")
    sheet = list(csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text())))
    assert len(lines) == len(array) == len(sheet) == 3 * len(expected)
    for line, record_, row in zip(lines, array, sheet):
        assert line["name"] == record_["name"] == row["name"].removeprefix("'")
        assert row["name"][0] not in "=+-@0123456789" and row["name"] != "true"
        for column in set(line) - {"name"}:
            assert numpy.float32(line[column]) == numpy.float32(record_[column]) == numpy.float32(row[column])
        if line["tick"] == 50:
            body = expected[line["name"]]
            assert [line[key] for key in ("x", "y", "z", "qx", "qy", "qz", "qw", "vx", "vy", "vz")] == (
                body["position"] + body["rotation"] + body["velocity"]
            )


def test_an_export_that_fails_leaves_the_old_file(tmp_path):
    path = record(tmp_path, sliding_scene(), 25, "--poses", 10)
    pretend_another_engine_made(path)
    rows = orrery_json("export", path, "--only", "cr*")
    assert [(row["tick"], row["name"]) for row in rows] == [(tick, "crate") for tick in (0, 10, 20, 25)]
    out = tmp_path / "out.csv"
    out.write_text("old")
    assert "0 to 25" in orrery("export", path, "-o", out, "--ticks", "0:26", status=2).stderr
    assert "never replaces" in orrery("export", path, "-o", path, "--format", "csv", status=2).stderr
    sql(path, "update pose set data = x'00'")
    assert "damaged" in orrery("export", path, "-o", out, status=2).stderr
    assert out.read_text() == "old" and not list(tmp_path.glob("*.part"))


def test_an_export_replaces_an_export_but_never_a_scene(falling, tmp_path):
    path = tmp_path / "out.json"
    for _ in range(2):
        orrery("export", falling, "--ticks", "0:1", "-o", path)
    path.write_text('{"bodies": []}')
    assert "scene" in orrery("export", falling, "-o", path, status=2).stderr
    assert path.read_text() == '{"bodies": []}'
