"""`orrery import`: tables as Orrery, spreadsheets and scripts save them."""

import io
import json
import math
import unicodedata

import numpy
import pytest
from support.captures import HEADER, SCENE, import_table, rows_of
from support.harness import EXAMPLES, MAIN, orrery, orrery_json, write_scene
from support.recordings import record, sliding_scene
from support.scene_parts import GROUND, ball, box

PLAIN = f"{HEADER}\n0,crate,1234.5,-0.25,0.5\n1,crate,1.125,0,1e-05\n"
POSITIONS = [(0, 1234.5, -0.25, 0.5), (1, 1.125, 0, 1e-05)]
ROWS = [dict(zip(HEADER.split(","), (tick, "crate", *place))) for tick, *place in POSITIONS]
HALF = math.sqrt(0.5)


def npy(array, **options):
    file = io.BytesIO()
    numpy.save(file, array, **options)
    return file.getvalue()


def records(*types):
    return numpy.array([tuple(row.values()) for row in ROWS], dtype=list(zip(HEADER.split(","), types)))


def saved_by_numpy():
    file = io.StringIO()
    numpy.savetxt(
        file, records("f8", "U9", "f8", "f8", "f8"), "%.18e %s %.18e %.18e %.18e", header="tick name x y z"
    )
    return file.getvalue()


SAME_TABLES = {
    "Excel's CSV UTF-8": b"\xef\xbb\xbf" + PLAIN.replace("\n", "\r\n").encode() + b",,,,\r\n,,,,\r\n",
    "Excel's Unicode text": PLAIN.replace(",", "\t").encode("utf-16"),
    "an old Mac": PLAIN.replace("\n", "\r").rstrip(),
    "Python's csv on Windows": PLAIN.replace("\n", "\r\r\n"),
    "German": "sep=;\nTick;Name;X (m);Y [m];Z\n0;crate;1.234,5;-0,25;0,5\n1;crate;1,125;0;1,00E-05\n",
    "French": "tick;name;x;y;z\n0;crate;1\u202f234,5;\u22120,25;0,5\n1;crate;1,125;0;1e-05\n",
    "quoted": '"tick","name","x","y","z"\n"0","crate","1,234.5","-0.25","0.5"\n"1","\'crate",1.125,0,1e-05\n',
    "titled": 'Run 7, "final\n\nExported by,me\n' + PLAIN + "# the end\n",
    "spaced": PLAIN.replace(",", " , ").replace("\n1", "\n   \n1"),
    "pandas": ",z,y,x,name,tick,note\n0,1e-05,0.0,1.125,crate,1.0,late\n1,0.5,-0.25,1234.5,crate,0.0,\n",
    "joined files": PLAIN.replace("\n1", f"\n{HEADER}\n0,crate,1234.5,-0.25,0.5\n1"),
    "numpy.savetxt": saved_by_numpy(),
    "JSON Lines": "".join(json.dumps(row) + "\r\n\r\n" for row in ROWS),
    "a JSON array": json.dumps([{**row, "x": str(row["x"]), "vx": None} for row in ROWS], indent=2),
    "npy": npy(records("i4", "U20", "f8", "f4", "f8")),
    "big-endian npy": npy(records(">u2", "S8", ">f4", ">f8", ">f8")),
}


@pytest.mark.parametrize("kind", SAME_TABLES)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, kind):
    path = import_table(tmp_path, SAME_TABLES[kind])
    found = rows_of(path, "tick, x, y, z", "name = 'crate'")
    assert numpy.array_equal(numpy.float32(found), numpy.float32(POSITIONS))


FAULTS = [
    ("", "the file is empty"),
    (HEADER, "the table has no rows"),
    ("a,b\n1,2\n", "must include tick, name, x, y and z"),
    ("tick,name,x,y\n0,crate,1,2\n", 'line 1: the column "z" is missing'),
    ("tick,name,x,y,z,X\n", 'two columns named "x"'),
    ("tick,name,x (mm),y,z\n0,crate,1,2,3\n", '"x (mm)" must be in m'),
    (f"{HEADER}\n\n0,crat,1,2,3\n", 'line 3: no body of the scene is named "crat"; did you mean "crate"'),
    (f"{HEADER}\n0,crate,1,,3\n", "line 2: y is empty"),
    (f"{HEADER}\n0,crate,1,2,nan\n", 'line 2: z: expected a number, not "nan"'),
    (f"{HEADER}\n0,crate,1,2,#DIV/0!\n", 'not "#DIV/0!"'),
    (f"{HEADER}\n0,crate,1,2,1e10\n", "at most 1e+09"),
    (f"{HEADER}\n0.5,crate,1,2,3\n", "tick: expected a whole number, not 0.5"),
    (f"{HEADER}\n-1,crate,1,2,3\n", "expected 0 or more"),
    (f"{HEADER}\n1700000000000,crate,1,2,3\n", "past the limit of 1000000 ticks with no rows"),
    (f"{HEADER}\n0,crate,1,5,2,5,3,5\n", "it has 8 cells, and the header has 5"),
    (f'{HEADER}\n0,crate,"1,234",0.5,3\n', '"1,234" may be a fraction or thousands'),
    ("tick;name;x;y;z\n0;crate;1.234;0,5;3\n", '"1.234" may be a fraction or thousands'),
    ("tick;name;x;y;z\n0;crate;1.2.3;0;3\n", 'not "1.2.3"'),
    (f'{HEADER}\n0,"crate,1,2,3\n1,crate,1,2,3\n', "line 2: a quote is never closed"),
    (f"{HEADER}\n0,crate,1,2,3\n0,crate,1,2,4\n", 'line 3: "crate" has another pose for tick 0 in line 2'),
    (f"{HEADER},qx,qy,qz\n0,crate,1,2,3,0,0,0\n", "it has qx, but no qw"),
    (f"{HEADER},qx,qy,qz,qw\n0,crate,1,2,3,0,0,90,0\n", "no unit quaternion: its length is 90"),
    (f"{HEADER}\n0,caf\xe9,1,2,3\n".encode("cp1252"), "line 2: name is not UTF-8"),
    (b"PK\x03\x04....", "a workbook"),
    (json.dumps(ROWS[0]) + "\n" + json.dumps({**ROWS[1], "x": math.nan}), "line 2: "),
    (json.dumps({key: [value] for key, value in ROWS[0].items()}), "each row is an object of its own"),
    (npy(numpy.zeros((2, 5))), "columns have no names"),
    (npy(records("i4", "O", "f8", "f8", "f8")), '"name" holds Python objects'),
    (npy(records("i4", "U9", "f2", "f8", "f8")), "float32, float64"),
    (npy(records("i4", "U9", "f8", "f8", "f8"))[:-1], "cut short: it has 1 of its 2 rows"),
]


@pytest.mark.parametrize("table, message", FAULTS, ids=[message for _, message in FAULTS])
def test_a_faulty_table_is_refused_with_its_cause(tmp_path, table, message):
    assert message in import_table(tmp_path, table, status=2).stderr


@pytest.mark.parametrize("extension", ["csv", "jsonl", "json", "npy"])
def test_an_export_comes_back_bit_for_bit(tmp_path, extension):
    scene = sliding_scene(templates={"coin": {"shape": {"type": "sphere", "radius": 0.1}, "mass": 1}})
    odd_names = ["=1+1", "007", "true", "'quoted", 'a,"b";c', " 箱 ", "# 1"]
    scene["bodies"] += [box(name, [3 * i, -4, 1], euler_deg=[20, 30, i]) for i, name in enumerate(odd_names)]
    scene["commands"] = [
        {"tick": 3, "op": "spawn", "body": ball("late", [5, 5, 5])},
        {"tick": 5, "op": "place", "template": "coin", "position": [7, 7, 1]},
        {"tick": 20, "op": "remove", "body": "ball"},
    ]
    recording = record(tmp_path, scene, 40)
    orrery("export", recording, "-o", tmp_path / f"bodies.{extension}")
    capture = import_table(tmp_path, tmp_path / f"bodies.{extension}", scene=scene)
    assert orrery("export", capture).stdout == orrery("export", recording).stdout


def test_thinned_ticks_keep_their_numbers(tmp_path):
    recording = record(tmp_path, sliding_scene(), 40)
    table = orrery("export", recording, "--ticks", "10:40", "--every", 5).stdout
    assert orrery("export", import_table(tmp_path, table, scene=sliding_scene())).stdout == table


def test_a_y_up_run_with_w_first_is_turned_upright(tmp_path):
    # A quarter turn about the table's up axis, while it rises and moves along the table's +Z.
    numbers = f"0,crate,1,2,3,{HALF},0,{HALF},0,0,5,6,0,7,0\n"
    wanted = (1, -3, 2, 0, 0, HALF, HALF, 0, -6, 5, 0, 0, 7)
    for headings, flags in [
        ("qx,qy,qz,qw", ["--w-first"]),
        ("qw,qx,qy,qz", ["--w-first"]),
        ("qw,qx,qy,qz", []),
    ]:
        path = import_table(
            tmp_path, f"{HEADER},{headings},vx,vy,vz,wx,wy,wz\n{numbers}", "--up", "y", *flags
        )
        [found] = rows_of(path, "x, y, z, qx, qy, qz, qw, vx, vy, vz, wx, wy, wz", "name = 'crate'")
        assert found == pytest.approx(wanted, abs=1e-6)


@pytest.mark.parametrize("step", [1, 0.09])
def test_velocities_and_joints_follow_from_the_poses(tmp_path, step):
    hinge = {"name": "pivot", "type": "hinge", "b": "crate", "anchor": [0, 0, 0.5], "axis": [0, 0, 1]}
    turns = [(tick, tick * step) for tick in (0, 1, 2, 4, 6, 8)]
    lines = [
        f"{t},crate,0,0,{0.5 + t / 10},0,0,{math.sin(angle / 2)},{math.cos(angle / 2)}" for t, angle in turns
    ]
    table = "\n".join([f"{HEADER},qx,qy,qz,qw", *lines])
    path = import_table(tmp_path, table, "--rate", 10, scene={**SCENE, "joints": [hinge]})
    for time, vz, wz in rows_of(path, "time, vz, wz", "name = 'crate' and tick > 0"):
        assert (vz, wz) == pytest.approx((1, 10 * step), rel=1e-5) and time <= 0.8
    assert rows_of(path, "position, velocity", "tick = 8", "joint_state") == [
        pytest.approx((8 * step, 10 * step), rel=1e-5)
    ]


def test_a_body_is_there_from_its_first_row_to_its_last(tmp_path):
    lines = ["0,ground,0,0,0", "0,crate,0,0,1", "1,ball,0,0,2", "2,crate,0,0,3", "3,ball,0,0,4"]
    table = "\n".join([HEADER, *lines])
    path = import_table(tmp_path, table)
    assert rows_of(path, "tick, z", "name = 'crate'") == [(0, 1), (1, 1), (2, 3)]
    assert rows_of(path, "tick, z", "name = 'ball'") == [(1, 2), (2, 2), (3, 4)]
    assert len(rows_of(path, "tick", "name = 'ground'")) == 4
    assert len(rows_of(import_table(tmp_path, table, "--hold"), "tick")) == 12


def test_a_scene_need_give_only_shapes(tmp_path):
    name = "caf\u00e9"
    scene = {"bodies": [GROUND, {"name": name, "shape": {"type": "sphere", "radius": 0.5}}]}
    table = f"{HEADER}\n0,{unicodedata.normalize('NFD', name)},0,0,3\n1,{name},0,0,0.5\n"
    path = import_table(tmp_path, table, scene=scene)
    assert rows_of(path, "tick, a, b", table="contact_state") == [(1, "ground", name)]


def test_what_may_surprise_is_told(tmp_path):
    (tmp_path / "poses.csv").write_text(
        "tick,time,name,x,y,z,speed\n0,0,crate,0,0,1,0\n24,0.1,crate,0,0,1,0\n"
    )
    command = ["import", tmp_path / "poses.csv", "--scene", write_scene(tmp_path, SCENE), "-o"]
    result = orrery(*command, tmp_path / "a.orrery")
    for words in (
        '"speed" is passed over',
        "240 ticks a second",
        'no rows stay where the scene has them: 1, such as "ball"',
    ):
        assert words in result.stderr
    summary = orrery_json(*command, tmp_path / "b.orrery", "--rate", 240)
    assert summary == {"rows": 2, "bodies": 1, "first_tick": 0, "ticks": 24}


def test_an_import_replaces_nothing_unasked(tmp_path):
    path = import_table(tmp_path, PLAIN)
    before = path.read_bytes()
    table, scene = tmp_path / "capture.csv", tmp_path / "capture-scene.json"
    assert "--force" in orrery("import", table, "--scene", scene, "-o", path, status=2).stderr
    for source in table, scene:
        assert (
            "being read"
            in orrery("import", table, "--scene", scene, "-o", source, "--force", status=2).stderr
        )
    orrery("import", "-", "--scene", scene, "-o", path, "--force", input=PLAIN + "2,nobody,0,0,0", status=2)
    assert path.read_bytes() == before and table.read_text() == PLAIN


def test_a_robots_run_comes_back_with_its_joints_at_any_rate(serve, tmp_path):
    model, recording = EXAMPLES / "robots/humanoid.xml", tmp_path / "run.orrery"
    orrery("run", model, "--ticks", 60, "--record", recording)
    table, capture = orrery("export", recording).stdout, tmp_path / "capture.orrery"
    orrery("import", "-", "--scene", model, "-o", capture, "--rate", 1 / 0.003, input=table)
    assert rows_of(capture, "max(time)") == [(pytest.approx(0.18),)]
    found, wanted = (
        dict(rows_of(path, "name, position", "tick = 60", "joint_state")) for path in (capture, recording)
    )
    assert found == pytest.approx(wanted, abs=1e-3) and max(map(abs, wanted.values())) > 0.01
    server = serve(capture)
    for route in "state", "joints", "contacts", "scene":
        server.get(f"{MAIN}/{route}")
