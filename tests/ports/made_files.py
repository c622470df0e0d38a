"""Scenes and files with awkward numbers, for arithmetic that the examples do not reach."""

import numpy as np
from PIL import Image
from support.gltf import CUBE, CUBE_INDICES, Gltf, compress_with_draco
from support.meshes import collada, fbx, text_ply, text_stl, three_mf

GEOMETRY = '<instance_geometry url="#g"/>'


def chance():
    return np.random.default_rng(1)


def corners():
    return [tuple(corner) for corner in (np.eye(4)[:, 1:] + chance().uniform(-0.2, 0.2, (4, 3))).tolist()]


def ring(rounds=16, sides=8):
    """A dented torus, as its vertices and its triangles."""
    big, small = 2 * np.pi * np.mgrid[:rounds, :sides].reshape(2, -1) / [[rounds], [sides]]
    reach = 0.6 + 0.25 * np.cos(small)
    vertices = np.stack([reach * np.cos(big), reach * np.sin(big), 0.25 * np.sin(small)], 1)
    steps = [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)]
    indices = [
        (i + a) % rounds * sides + (j + b) % sides for i, j in np.ndindex(rounds, sides) for a, b in steps
    ]
    return vertices + chance().uniform(-0.01, 0.01, vertices.shape), np.reshape(indices, (-1, 3))


def unit_quaternions(count):
    parts = chance().normal(size=(count, 4))
    return parts / np.linalg.norm(parts, axis=1, keepdims=True)


def obj(number_format):
    vertices, triangles = ring()
    lines = ["v " + " ".join(number_format % number for number in vertex) for vertex in vertices]
    return "\n".join(lines + ["f %d %d %d" % tuple(triangle + 1) for triangle in triangles])


def skinned_ring():
    file = Gltf()
    vertices, triangles = ring()
    first, second = unit_quaternions(2).tolist()
    root = file.node(rotation=first, translation=[0.1, 0.2, 0.3], scale=[1.1, 0.9, 1.3])
    bones = [root, file.node(root, rotation=second, translation=[0.07, 0, 0])]
    attributes = {
        "POSITION": vertices,
        "JOINTS_0": file.accessor([[0, 1, 0, 0]] * len(vertices), "uint8"),
        "WEIGHTS_0": [[1 - share, share, 0, 0] for share in chance().uniform(0.03, 0.1, len(vertices))],
    }
    skin = file.add("skins", {"joints": bones, "inverseBindMatrices": file.accessor([np.eye(4)] * 2)})
    file.node(mesh=file.mesh(triangles.flatten(), attributes), skin=skin)
    return file


def instanced_cubes():
    file = Gltf()
    instancing = {"attributes": {"ROTATION": file.meshopt_rotations(unit_quaternions(2000))}}
    mesh = file.mesh(CUBE_INDICES[:3], {"POSITION": CUBE})
    file.node(mesh=mesh, extensions={"EXT_mesh_gpu_instancing": instancing})
    return file


def collada_node(placement):
    return collada('<unit meter="0.9144"/><up_axis>X_UP</up_axis>', placement + GEOMETRY, corners())


def fbx_node(**vectors):
    lines = [f'P: "Lcl {name}", "Lcl {name}", "", "A",{vector}' for name, vector in vectors.items()]
    return fbx(91.44, 1, "\n".join(lines), corners())


def written(make):
    def write(path):
        content = make()
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


def heightmap(path):
    Image.fromarray(chance().integers(0, 255, (24, 24, 3), np.uint8)).save(path)
    return path


MESHES = {
    "decimals.obj": written(lambda: obj("%.7f")),
    "exponents.obj": written(lambda: obj("%.8e")),
    "text.stl": written(lambda: text_stl(corners())),
    "doubles.ply": written(lambda: text_ply(corners()).replace("float", "double")),
    "inches.3mf": written(lambda: three_mf('unit="inch"', [tuple(np.multiply(c, 40)) for c in corners()])),
    "matrix.dae": written(
        lambda: collada_node("<matrix>.8 -.3 .1 .7 .3 .9 .2 .1 -.2 .1 1.1 .3 0 0 0 1</matrix>")
    ),
    "one_turn.dae": written(
        lambda: collada_node(
            "<translate>.1 .2 .3</translate><rotate>0 1 0 37</rotate><scale>1.1 .9 1.3</scale>"
        )
    ),
    "turns.dae": written(
        lambda: collada_node("<rotate>0 0 1 21</rotate><rotate>0 1 0 37</rotate><rotate>.6 0 .8 53</rotate>")
    ),
    "one_turn.fbx": written(
        lambda: fbx_node(Translation="0.1,0.2,0.3", Rotation="0,37,0", Scaling="1.1,0.9,1.3")
    ),
    "skinned.glb": lambda path: skinned_ring().save(path),
    "draco.glb": lambda path: compress_with_draco(skinned_ring().save(path)),
    "meshopt.glb": lambda path: instanced_cubes().save(path),
}
HEIGHTMAPS = {name: heightmap for name in ("heights.png", "heights.jpg", "heights.webp", "heights.bmp")}


def scene_of_file(folder, name):
    """The file is the ground, and a mesh also falls on it as a hull and as convex pieces."""
    file = str((MESHES | HEIGHTMAPS)[name](folder / name))
    if name in HEIGHTMAPS:
        shapes = [{"type": "heightfield", "file": file, "size": [5, 5], "range": [-0.3, 0.4]}, SOLIDS[0]]
    else:
        shapes = [{"type": kind, "file": file, "scale": 0.7} for kind in ("mesh", "hull", "mesh")]
    return {
        "bodies": [{"shape": shape, "mass": i, "position": [0, 0, 1.5 * i]} for i, shape in enumerate(shapes)]
    }


SOLIDS = [
    {"type": "box", "size": [0.5, 0.4, 0.3]},
    {"type": "sphere", "radius": 0.25},
    {"type": "capsule", "radius": 0.15, "height": 0.4},
    {"type": "cylinder", "radius": 0.25, "height": 0.3},
    {"type": "cone", "radius": 0.3, "height": 0.5},
    {"type": "hull", "points": chance().uniform(-0.3, 0.3, (24, 3)).tolist()},
]


def heap_of_solids(folder):
    """Every solid meets every other, a mesh and noisy ground, and some are shot in. Most of Bullet's work."""
    noise = {"amplitude": 0.3, "wavelength": 3, "filter": "ridged"}
    bowl = str(MESHES["decimals.obj"](folder / "bowl.obj"))
    bodies = [
        {"shape": {"type": "heightfield", "size": [12, 12], "resolution": [37, 29], "noise": noise}},
        {"shape": {"type": "mesh", "file": bowl, "scale": 2.5}, "position": [0, 0, 0.3]},
    ]
    for (x, y, z), rotation in zip(np.ndindex(3, 3, 4), unit_quaternions(36).tolist()):
        pose = {"position": [0.7 * (x - 1), 0.7 * (y - 1), 1 + 0.8 * z], "rotation": rotation}
        bodies.append({"shape": SOLIDS[(len(bodies) + x) % len(SOLIDS)], "density": 500, **pose})
    for i, solid in enumerate(SOLIDS):
        shot = {"position": [0.3 * i - 0.8, 0.1, 20 + 15 * i], "velocity": [0, 0, -60], "ccd": True}
        bodies.append({"shape": solid, "density": 500, **shot})
    return {"bodies": bodies}
