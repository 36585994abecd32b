"""Makes the furniture, the floor, the rug and the painting of the sample interior."""

from pathlib import Path

import numpy as np
from PIL import Image

import glb
import ground
from glb import Material
from meshes import Array, Mesh, ball, block, join, lathe, sheet, unit
from solids import turned_part
from textures import image, mix, noise, step

Parts = list[tuple[Mesh, Material]]
Random = np.random.Generator

WALNUT = Material("walnut", color=(0.17, 0.075, 0.03), roughness=0.45)
BRASS = Material("brass", color=(0.85, 0.62, 0.28), metallic=1.0, roughness=0.35)


def cushion(half: tuple[float, float, float], power: float = 7.0) -> Mesh:
    """A box that is rounded all over. A higher `power` makes it squarer."""
    round_one = ball(1, rings=8, segments=12)
    normals = unit(round_one.positions.round(9))
    # Spreading the normals evenly puts the vertices where the surface bends.
    normals = unit(np.sign(normals) * np.abs(normals) ** 2)
    points = np.sign(normals) * np.abs(normals) ** (1 / (power - 1))
    points /= np.linalg.norm(points, ord=power, axis=1, keepdims=True)
    return Mesh(points, normals, round_one.uvs, round_one.colors, round_one.triangles).scaled(half)


def seating(random: Random, seats: int, cloth: Material) -> Parts:
    """Faces +Z."""
    half = 0.32 * seats
    padding = [block((half + 0.04, 0.07, 0.38), 0.03, random).moved((0, 0.25, 0))]
    padding.append(block((half + 0.08, 0.31, 0.07), 0.06, random).turned(0, -7).moved((0, 0.51, -0.36)))
    padding += [cushion((0.085, 0.23, 0.43), 9).moved((side * (half + 0.07), 0.41, 0)) for side in (-1, 1)]
    for x in np.arange(seats) * 0.64 + 0.32 - half:
        padding.append(cushion((0.325, 0.085, 0.35)).moved((x, 0.39, 0.08)))
        padding.append(cushion((0.32, 0.24, 0.1), 6).turned(0, -13).moved((x, 0.68, -0.23)))
    leg = lathe([(0.03, 0.2), (0.016, 0)], 8)
    legs = [leg.moved((x * (half + 0.04), 0, z * 0.33)) for x in (-1, 1) for z in (-1, 1)]
    return [(join(padding), cloth), (join(legs), WALNUT)]


def sofa(random: Random) -> Parts:
    pillow = cushion((0.2, 0.2, 0.065), 4).turned(0, -22)
    left, right = pillow.turned(1, 24).moved((-0.72, 0.65, 0)), pillow.turned(1, -28).moved((0.73, 0.65, 0))
    pillows = join([left.tinted((0.8, 0.42, 0.04)), right.tinted((0.55, 0.07, 0.04))])
    return [*seating(random, 3, Material("linen", color=(0.74, 0.68, 0.58))), (pillows, Material("pillows"))]


def armchair(random: Random) -> Parts:
    return seating(random, 1, Material("wool", color=(0.72, 0.38, 0.05)))


def table(_: Random) -> Parts:
    """Its top is at 0.42 m."""
    top = turned_part([(0, 0.42), (0.45, 0.42), (0.455, 0.405), (0.42, 0.385), (0, 0.385)], 36)
    leg = lathe([(0.026, 0.405), (0.013, -0.005)], 8).turned(0, -12).moved((0, 0, 0.36))
    return [(join([top, *(leg.turned(1, turn) for turn in (0, 120, 240))]), WALNUT)]


def vase(_: Random) -> Parts:
    neck = [(0, 0.2), (0.03, 0.27), (0.045, 0.32), (0.05, 0.318), (0.037, 0.28), (0.04, 0.245)]
    belly = [(0.07, 0.21), (0.098, 0.17), (0.108, 0.125), (0.098, 0.07), (0.072, 0.025), (0.05, 0)]
    return [(lathe(neck + belly, 20), Material("copper", color=(0.95, 0.52, 0.36), metallic=1.0, roughness=0.35))]


def lamp(_: Random) -> Parts:
    stand = turned_part([(0.011, 1.6), (0.011, 0.04), (0.15, 0.02), (0.15, 0)], 14)
    shade = turned_part([(0, 1.76), (0.16, 1.76), (0.25, 1.42), (0, 1.42)], 24)
    return [(stand, BRASS), (shade, Material("shade", color=(0.8, 0.7, 0.55), emissive=(3, 1.9, 0.9)))]


def curtain(_: Random, folds: int = 4) -> Parts:
    """Hangs 2.8 m, in the plane of Y and Z. It has two sides, a centimetre apart."""
    along = np.linspace(-1, 1, folds * 6 + 1)
    height, gather = np.array([[2.8], [0.03]]), np.array([[0.8], [1.0]])
    wave = 0.035 * gather * np.sin((along + 0.06 * np.sin(5 * along)) * folds * np.pi)
    points = np.stack(np.broadcast_arrays(wave, height, -0.2 * gather * along), -1)
    front, back = points + (0.005, 0, 0), points[:, ::-1] - (0.005, 0, 0)
    return [(join([sheet(side, side[..., 1:]) for side in (front, back)]), Material("cotton", color=(0.82, 0.78, 0.7)))]


def boards(size: int = 512, count: int = 12) -> Image.Image:
    """Oak boards that run along the image's rows."""
    random = np.random.default_rng(31)
    down, across = (np.mgrid[0:size, 0:size] + 0.5) / size
    board = (down * count).astype(int)
    along = (across + random.permutation(count)[board] / count) % 1
    grain = noise(size, 32, 0.9, 14.0)[(np.arange(size)[:, None] + board * 97) % size, (along * size).astype(int)]
    color = mix((0.78, 0.6, 0.39), (0.55, 0.36, 0.2), np.clip(0.2 + 0.5 * random.random(count)[board] + 0.12 * grain, 0, 1))
    to_joint = np.minimum((0.5 - np.abs(down * count % 1 - 0.5)) / count, 0.5 - np.abs(along - 0.5))
    return image(color * (0.6 + 0.4 * step(0, 1.3 / size, to_joint))[..., None])


def rug(width: int = 384, height: int = 288) -> Image.Image:
    """Stepped diamonds on a red field, inside a border."""
    row, column = np.mgrid[0:height, 0:width] // 2 * 2 + 1
    x, y = np.abs(column - width / 2), np.abs(row - height / 2)
    to_edge = np.minimum(width / 2 - x, height / 2 - y)
    red, cream, blue, gold = (0.76, 0.13, 0.1), (0.9, 0.82, 0.66), (0.13, 0.19, 0.33), (0.88, 0.56, 0.18)
    diamond = np.abs((x + 48) % 96 - 48) + np.abs((y + 36) % 72 - 36) * 4 / 3
    stud = np.abs((x + 8) % 16 - 8) + np.abs((y + 8) % 16 - 8)
    color = np.full((height, width, 3), red)
    for where, dye in [
        (np.abs(diamond - 26) < 2, gold),
        (diamond < 13, blue),
        (diamond < 6, cream),
        (to_edge < 28, cream),
        (to_edge < 25, blue),
        ((to_edge < 25) & (stud < 5), gold),
        (to_edge < 8, red),
    ]:
        color[where] = dye
    return image(color * (1 + 0.03 * noise(width, 33, 0.8, 8.0)[:height, :, None]))


def painting(size: int = 256) -> Image.Image:
    """Hills under a low sun."""
    down, across = np.mgrid[0 : size * 5 // 8, 0:size] / size
    color: Array = mix((0.93, 0.87, 0.74), (0.95, 0.68, 0.42), step(0, 0.4, down))
    color = mix(color, (0.85, 0.28, 0.14), step(0.085, 0.078, np.hypot(across - 0.66, down - 0.22)))
    for index, paint in enumerate([(0.78, 0.55, 0.42), (0.5, 0.5, 0.47), (0.25, 0.39, 0.42), (0.11, 0.21, 0.28)]):
        ridge = 0.31 + 0.075 * index + 0.04 * np.sin(across * (8 - index) + 2.3 * index) + 0.012 * np.sin(across * 19 + index)
        color = mix(color, paint, step(-0.003, 0.003, down - ridge))
    return image(color * (1 + 0.015 * noise(size, 34, 1.0, 4.0)[: len(down), :, None]))


def main(folder: Path) -> None:
    folder /= "interior"
    folder.mkdir(exist_ok=True)
    for make in (sofa, armchair, table, vase, lamp, curtain):
        glb.write(folder / f"{make.__name__}.glb", make(np.random.default_rng(1)))
    for paint in (boards, rug, painting):
        ground.write(folder / f"{paint.__name__}.jpg", paint())
