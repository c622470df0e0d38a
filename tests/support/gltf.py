"""Writes glTF files for the tests, and reads GLB files, by the specification alone."""

import base64
import ctypes
import ctypes.util
import io
import json
import struct
import subprocess

import numpy as np
from PIL import Image

COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
# It faces +Z, with the top of its picture at +Y.
SQUARE = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], float)
SQUARE_UVS = np.array([[0, 1], [1, 1], [1, 0], [0, 0]], float)
CUBE = np.array([[x, y, z] for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
CUBE_SIDES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
CUBE_INDICES = [side[corner] for side in CUBE_SIDES for corner in (0, 1, 2, 0, 2, 3)]


def about_z(degrees):
    return [0, 0, np.sin(np.radians(degrees) / 2), np.cos(np.radians(degrees) / 2)]


def image_file(pixels, form="PNG", **options):
    stream = io.BytesIO()
    Image.fromarray(np.array(pixels, np.uint8)).save(stream, form, **options)
    return stream.getvalue()


def meshoptimizer():
    return ctypes.CDLL(ctypes.util.find_library("meshoptimizer"))


def compress_with_draco(path):
    """Gives a copy of a GLB file, from Draco's own tool."""
    copy = path.with_suffix(".draco.glb")
    subprocess.run(["draco_transcoder", "-i", path, "-o", copy], check=True, capture_output=True)
    return copy


class Gltf:
    """Each method that adds something gives its index."""

    def __init__(self):
        self.json = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": []}]}
        self.binary = b""

    def add(self, kind, item):
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def view(self, content, **more):
        view = {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(content), **more}
        self.binary += content + bytes(-len(content) % 4)
        return self.add("bufferViews", view)

    def accessor(self, values, kind="float32", **more):
        rows = np.array(values).astype(kind).reshape(len(values), -1)
        layout = {"componentType": COMPONENTS[kind], "count": len(rows), "type": TYPES[rows.shape[1]]}
        bounds = {"min": rows.min(0).tolist(), "max": rows.max(0).tolist()}
        return self.add("accessors", {"bufferView": self.view(rows.tobytes()), **layout, **bounds, **more})

    def meshopt(self, accessor, content, stride, **more):
        """Replaces an accessor's data with `content`, as meshoptimizer compresses it. Gives the extension."""
        room = ctypes.create_string_buffer(len(content) + 4096)
        count = len(content) // stride
        sizes = map(ctypes.c_size_t, (len(room), count, stride))
        length = meshoptimizer().meshopt_encodeVertexBuffer(room, next(sizes), content, *sizes)
        packed = self.json["bufferViews"][self.view(room.raw[:length])]
        compression = {**packed, "byteStride": stride, "count": count, "mode": "ATTRIBUTES", **more}
        view = self.json["bufferViews"][self.json["accessors"][accessor]["bufferView"]]
        view["extensions"] = {"EXT_meshopt_compression": compression}
        return compression

    def meshopt_rotations(self, quaternions):
        """An accessor, under meshoptimizer's quaternion filter."""
        filtered = ctypes.create_string_buffer(8 * len(quaternions))
        sizes = map(ctypes.c_size_t, (len(quaternions), 8))
        meshoptimizer().meshopt_encodeFilterQuat(filtered, *sizes, 15, np.float32(quaternions).tobytes())
        accessor = self.accessor(np.zeros_like(quaternions), "int16", normalized=True)
        self.meshopt(accessor, filtered.raw, 8, filter="QUATERNION")
        return accessor

    def texture(self, pixels, **sampler):
        """As a material refers to it."""
        image = self.add("images", {"bufferView": self.view(image_file(pixels)), "mimeType": "image/png"})
        return {"index": self.add("textures", {"source": image, "sampler": self.add("samplers", sampler)})}

    def unlit(self, color=(1, 1, 1, 1), texture=None, **more):
        surface = {"baseColorFactor": color, **({"baseColorTexture": texture} if texture else {})}
        extensions = {"KHR_materials_unlit": {}}
        return self.add("materials", {"pbrMetallicRoughness": surface, "extensions": extensions, **more})

    def mesh(self, indices, attributes, **more):
        """An attribute is an accessor's index, or its values."""
        numbered = {
            name: values if isinstance(values, int) else self.accessor(values)
            for name, values in attributes.items()
        }
        primitive = {"attributes": numbered, "indices": self.accessor(indices, "uint16"), **more}
        return self.add("meshes", {"primitives": [primitive]})

    def square(self, material, targets=None, **attributes):
        usual = {"POSITION": SQUARE, "NORMAL": [[0, 0, 1]] * 4, "TEXCOORD_0": SQUARE_UVS}
        more = {"targets": targets} if targets else {}
        return self.mesh([0, 1, 2, 0, 2, 3], usual | attributes, material=material, **more)

    def cube(self, **more):
        return self.mesh(CUBE_INDICES, {"POSITION": CUBE}, **more)

    def node(self, parent=None, **node):
        index = self.add("nodes", node)
        holder = self.json["scenes"][0] if parent is None else self.json["nodes"][parent]
        holder.setdefault("nodes" if parent is None else "children", []).append(index)
        return index

    def clip(self, name, node, path, times, values, interpolation="LINEAR"):
        sampler = {"input": self.accessor(times), "output": self.accessor(values)}
        return self.add(
            "animations",
            {
                "name": name,
                "samplers": [{**sampler, "interpolation": interpolation}],
                "channels": [{"sampler": 0, "target": {"node": node, "path": path}}],
            },
        )

    def save(self, path):
        buffer = {"byteLength": len(self.binary)}
        if path.suffix == ".gltf":
            buffer["uri"] = "data:application/gltf-buffer;base64," + base64.b64encode(self.binary).decode()
        text = json.dumps({**self.json, "buffers": [buffer]}).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self.binary), b"BIN") + self.binary
        header = struct.pack("<4sII", b"glTF", 2, 12 + len(chunks))
        path.write_bytes(text if path.suffix == ".gltf" else header + chunks)
        return path


def arm():
    """A strip from y = 0 to 1.6, 0.2 wide. Its upper half is bound to `elbow`, at y = 0.8, and `bend` turns
    that by 90 degrees in a second."""
    file = Gltf()
    shoulder = file.node(name="shoulder")
    elbow = file.node(shoulder, name="elbow", translation=[0, 0.8, 0])
    binds = np.array([np.eye(4), np.eye(4)])
    binds[1, 3, 1] = -0.8
    skin = file.add("skins", {"joints": [shoulder, elbow], "inverseBindMatrices": file.accessor(binds)})
    attributes = {
        "POSITION": [[x, y, 0] for y in (0, 0.8, 0.8, 1.6) for x in (-0.1, 0.1)],
        "JOINTS_0": file.accessor([[0, 0, 0, 0]] * 4 + [[1, 0, 0, 0]] * 4, "uint8"),
        "WEIGHTS_0": [[1, 0, 0, 0]] * 8,
    }
    mesh = file.mesh([0, 1, 3, 0, 3, 2, 4, 5, 7, 4, 7, 6], attributes, material=file.unlit(doubleSided=True))
    file.node(name="skin", mesh=mesh, skin=skin, scale=[0.01] * 3)
    file.clip("bend", elbow, "rotation", [0, 1], [about_z(0), about_z(90)])
    return file


class Glb:
    def __init__(self, content):
        size = struct.unpack_from("<I", content, 12)[0]
        self.json = json.loads(content[20:][:size])
        self.binary = content[28:][size:]

    def values(self, index):
        accessor = self.json["accessors"][index]
        kind = next(name for name, number in COMPONENTS.items() if number == accessor["componentType"])
        width = next(width for width, name in TYPES.items() if name == accessor["type"])
        offset = self.json["bufferViews"][accessor["bufferView"]]["byteOffset"]
        return np.frombuffer(self.binary, kind, accessor["count"] * width, offset).reshape(-1, width)

    def track(self, name, path):
        """The times and values of the first node of that name."""
        node = [node.get("name") for node in self.json["nodes"]].index(name)
        [animation] = self.json["animations"]
        [channel] = [one for one in animation["channels"] if one["target"] == {"node": node, "path": path}]
        sampler = animation["samplers"][channel["sampler"]]
        return self.values(sampler["input"])[:, 0], self.values(sampler["output"])
