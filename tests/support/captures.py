"""What the tests of captures share."""

from support.harness import orrery, orrery_json, write_scene
from support.scene_parts import GROUND, ball, box

SCENE = {"bodies": [GROUND, box("crate", [0, 0, 0.5]), ball("ball", [0, 3, 2])]}
HEADER = "tick,name,x,y,z"


def import_table(folder, table, *flags, scene=SCENE, name="capture", status=0):
    """`table` is a file's path, bytes or text. Gives the capture's path, or with a `status` the result."""
    if isinstance(table, (bytes, str)):
        path = folder / f"{name}.csv"
        path.write_bytes(table.encode() if isinstance(table, str) else table)
        table = path
    output = folder / f"{name}.orrery"
    scene_path = write_scene(folder, scene, f"{name}-scene.json")
    result = orrery("import", table, "--scene", scene_path, "-o", output, "--force", *flags, status=status)
    assert output.exists() == (status == 0)
    return result if status else output


def rows_of(path, columns, where="1", table="body_state"):
    return [
        tuple(row.values())
        for row in orrery_json("sql", path, f"select {columns} from {table} where {where}")
    ]


def falling_ball(ticks=60, slip_at=None):
    """A ball drops from 2 m onto the ground. From tick `slip_at` on, it is 5 cm to one side."""
    lines = [HEADER]
    for tick in range(ticks + 1):
        x = 0.05 if slip_at is not None and tick >= slip_at else 0
        lines += [f"{tick},crate,0,0,0.5", f"{tick},ball,{x},3,{max(0.5, 2 - 4.905 * (tick / 60) ** 2)}"]
    return "\n".join(lines) + "\n"
