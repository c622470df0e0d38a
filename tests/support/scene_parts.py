"""Bodies and a mesh to build scenes from."""

GROUND = {"name": "ground", "shape": {"type": "plane"}}


def box(name, position, size=1, **keys):
    """A cube of 1 kg."""
    shape = {"type": "box", "size": [size] * 3}
    return {"name": name, "shape": shape, "mass": 1, "position": position, **keys}


def ball(name, position, radius=0.5, **keys):
    """Of 1 kg."""
    shape = {"type": "sphere", "radius": radius}
    return {"name": name, "shape": shape, "mass": 1, "position": position, **keys}


def tetrahedron(x=1, y=1, z=1):
    """An OBJ file's text, with a corner at the origin and one along each axis."""
    return f"v 0 0 0\nv {x} 0 0\nv 0 {y} 0\nv 0 0 {z}\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n"
