#!/usr/bin/python3
"""Writes the other files of this folder. They are committed, so this runs only when they should change."""

import colorsys
import math
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw  # type: ignore

FOLDER = Path(__file__).parent


def write_hills(side: int = 257) -> None:
    """Noise whose strength falls with frequency, raised toward the edges and level in the middle."""
    waves = np.fft.fftfreq(side, 1 / side)
    frequency = np.hypot(*np.meshgrid(waves, waves))
    noise = np.random.default_rng(4).normal(size=(side, side))
    heights = np.fft.ifft2(np.fft.fft2(noise) / (frequency + 2.5) ** 2.5).real
    heights = (heights - heights.min()) / np.ptp(heights)
    radius = np.hypot(*np.meshgrid(np.linspace(-1, 1, side), np.linspace(-1, 1, side)))
    heights *= np.clip((radius - 0.04) / 0.7, 0, 1) ** 1.4
    Image.fromarray(np.round(heights * 4095).astype(np.uint16) * 16).save(FOLDER / "hills.png", optimize=True)


def write_frond(side: int = 1024) -> None:
    image = Image.new("RGBA", (side, side), (58, 122, 48, 0))
    draw = ImageDraw.Draw(image)
    middle = side / 2
    for step in range(11):
        y = side * (0.88 - 0.07 * step)
        reach = side * 0.46 * math.sin(math.pi * (step + 2.5) / 14)
        color = (52 + 5 * step, 122 + 5 * step, 48, 255)
        for direction in (-1, 1):
            leaf = [(0, 0), (0.4, -0.085), (1, -0.11), (0.55, -0.022)]
            draw.polygon([(middle + direction * x * reach, y + rise * side) for x, rise in leaf], fill=color)
    draw.line([(middle, side), (middle, side * 0.08)], fill=(74, 104, 40, 255), width=side // 64)
    image.resize((side // 4, side // 4), Image.Resampling.BOX).save(FOLDER / "frond.png", optimize=True)


def write_house() -> None:
    """One mesh with three materials."""
    colors = {"wall": "0.93 0.89 0.8", "roof": "0.72 0.26 0.2", "door": "0.2 0.42 0.55"}
    (FOLDER / "house.mtl").write_text("".join(f"newmtl {name}\nKd {kd}\n" for name, kd in colors.items()))
    gable = [(-0.5, 0.0), (0.5, 0.0), (0.5, 0.7), (0.0, 1.15), (-0.5, 0.7)]
    eaves = [(0.62, 0.6), (0.0, 1.16), (-0.62, 0.6)]
    points = [(x, y, z) for y in (-0.6, 0.6) for x, z in gable]
    points += [(x, y, z) for y in (-0.7, 0.7) for x, z in eaves]
    points += [(-0.15, -0.605, 0.0), (0.15, -0.605, 0.0), (0.15, -0.605, 0.55), (-0.15, -0.605, 0.55)]
    faces = {
        "wall": ["1 2 3 4 5", "10 9 8 7 6", "2 7 8 3", "6 1 5 10"],
        "roof": ["11 14 15 12", "12 15 16 13"],
        "door": ["17 18 19 20"],
    }
    lines = ["mtllib house.mtl"] + [f"v {x} {y} {z}" for x, y, z in points]
    for name, polygons in faces.items():
        lines += [f"usemtl {name}"] + [f"f {polygon}" for polygon in polygons]
    (FOLDER / "house.obj").write_text("\n".join(lines) + "\n")


def write_ring(around: int = 32, across: int = 12) -> None:
    """A torus with vertex colours."""
    lines = ["ply", "format ascii 1.0", f"element vertex {around * across}"]
    lines += [f"property float {name}" for name in ("x", "y", "z", "nx", "ny", "nz")]
    lines += [f"property uchar {name}" for name in ("red", "green", "blue")]
    lines += [f"element face {around * across}", "property list uchar int vertex_indices", "end_header"]
    faces = []
    for i in range(around):
        x, y = math.cos(math.tau * i / around), math.sin(math.tau * i / around)
        color = " ".join(str(round(255 * level)) for level in colorsys.hsv_to_rgb(i / around, 0.7, 0.95))
        for j in range(across):
            out, up = math.cos(math.tau * j / across), math.sin(math.tau * j / across)
            numbers = [x * (1 + 0.35 * out), y * (1 + 0.35 * out), 0.35 * up, x * out, y * out, up]
            lines.append(" ".join(f"{number:.3f}" for number in numbers) + " " + color)
            corners = [(i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1)]
            faces.append("4 " + " ".join(str(a % around * across + b % across) for a, b in corners))
    (FOLDER / "ring.ply").write_text("\n".join(lines + faces) + "\n")


def write_studio(rows: int = 64) -> None:
    """A dim room with three soft lamps, as a Radiance HDR panorama."""
    up, across = np.meshgrid(np.linspace(90, -90, rows), np.linspace(180, -180, 2 * rows), indexing="ij")
    light = np.interp(up, [-90, -4, 4, 90], [0.22, 0.16, 0.3, 0.5])[..., None] * [0.95, 1, 1.1]
    for azimuth, height, width, color in [
        (-140, 35, 18, [9, 8, 6]),
        (-30, 20, 8, [3, 4, 6]),
        (90, 50, 40, [2] * 3),
    ]:
        inside = np.minimum(width - abs(across - azimuth), 14 - abs(up - height))
        light += np.clip(inside / 4, 0, 1)[..., None] * color
    exponents = np.frexp(light.max(-1, keepdims=True))[1]
    pixels = np.dstack([light * 2.0 ** (8 - exponents), exponents + 128]).astype(np.uint8)
    header = f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {rows} +X {2 * rows}\n"
    (FOLDER / "studio.hdr").write_bytes(header.encode() + pixels.tobytes())


if __name__ == "__main__":
    write_hills()
    write_frond()
    write_house()
    write_ring()
    write_studio()
