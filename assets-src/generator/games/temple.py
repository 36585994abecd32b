"""The duel's arena: a round floor above the clouds, and the rocks that float about it."""

from dataclasses import replace
from pathlib import Path

import numpy as np

import glb
import textures
from games.watcher import GOLD
from glb import Material
from meshes import Mesh, join, lathe
from solids import around, box, polygon, sector, solid, stack, turned_part

Parts = list[tuple[Mesh, Material]]
Random = np.random.Generator

MARBLE = Material("marble", textures.marble())
ROCK = Material("rock", color=(0.4, 0.33, 0.42), roughness=0.9)
RUNE = Material("rune", color=(0, 0, 0), emissive=(2.6, 0.9, 0.12))
PALE, SLATE, NIGHT = (0.56, 0.56, 0.64), (0.22, 0.25, 0.36), (0.07, 0.08, 0.14)
# Each course of slabs: its radii, how many it has, and the colours that they take in turn.
COURSES = [
    (6, 11, 16, [NIGHT]), (11, 16, 32, [SLATE, NIGHT]), (16.6, 22, 24, [PALE]), (22, 28, 32, [PALE]), (28, 31, 64, [SLATE, NIGHT]),
    (31.5, 38, 40, [PALE] * 4 + [SLATE]), (38, 44.5, 40, [PALE] * 4 + [SLATE]), (44.5, 51, 40, [PALE] * 4 + [SLATE]),
    (51.5, 54.5, 96, [SLATE, NIGHT]), (54.5, 60, 64, [PALE]), (60, 66, 64, [SLATE]),
]
RIM = 66.0


def crag(random: Random, radius: float, depth: float) -> Mesh:
    """It hangs from height 0."""
    layers = [polygon(-depth * share, radius * (1 - share**1.3) + 0.1, 7) for share in (0, 0.25, 0.6, 1)]
    points = np.concatenate(layers)
    return solid(points + random.normal(0, 0.13 * radius, points.shape) * np.where(points[:, 1:2] < 0, 1, (1, 0, 1)), 0).turned(1, 360 * random.random())


def paving(random: Random) -> Parts:
    """An eighth of the floor's stones."""
    slabs = []
    for inner, outer, count, colors in COURSES:
        half = 180 / count
        slab = stack(*(sector((inner / np.cos(np.radians(half)), outer / np.cos(np.radians(half))), (-half, half), y) for y in (-0.6, 0)), bevel=0.09, tile=14)
        for index, placed in enumerate(around(slab, count)[: count // 8]):
            slabs.append(replace(placed, uvs=placed.uvs + random.random(2)).tinted(colors[index % len(colors)]).tinted(1 - 0.2 * random.random()))
    wall = stack(*(sector((RIM - 1.2 + y / 8, RIM + 1 - y / 8), (-2.7, 2.7), y) for y in (-2, 1.3)), bevel=0.1, tile=14)
    post = stack(polygon(-2, 1.9, 4), polygon(2.2, 1.6, 4), polygon(2.9, 0.9, 4), bevel=0.1, tile=14).moved((0, 0, RIM))
    slabs += [each.tinted(PALE) for each in around(wall, 64)[:8]] + [each.tinted(SLATE) for each in around(post, 16, 11.25)[:2]]
    return [(join(slabs), MARBLE)]


def floor(random: Random) -> Parts:
    """All but the paving."""
    bed = lathe([(6, -0.12), (RIM, -0.12)], 64)
    well = turned_part([(5.2, -0.4), (5.4, 0.5), (6.4, 0.5), (6.9, -0.1)], 48)
    inlays = [turned_part([(radius - 0.45, -0.05), (radius - 0.35, 0.02), (radius + 0.35, 0.02), (radius + 0.45, -0.05)], 128) for radius in (31.3, 51.3)]
    lights = [lathe([(0, 0.05), (5.4, 0.05)], 48), lathe([(16.1, 0.02), (16.6, 0.02)], 96)]
    lights += around(stack(polygon(2.9, 0.05, 4), polygon(3.5, 0.45, 4), polygon(4.5, 0.02, 4), bevel=0).moved((0, 0, RIM)), 16, 11.25)
    crags = [crag(random, 17, 30 + 25 * random.random()).moved((0, -0.7, 51)).turned(1, turn) for turn in range(0, 360, 24)]
    return [(join([bed, well, *inlays]), GOLD), (join(lights), RUNE), (join(crags), ROCK)]


def block(_: Random) -> Parts:
    """The stump of a column, 4.6 m high, to shelter behind or to stand on."""
    base = stack(polygon(0, 3.3, 8), polygon(0.7, 3.3, 8), polygon(1.1, 2.7, 8), bevel=0.08, tile=14).tinted(SLATE)
    shaft = stack(polygon(1, 2.5, 8), polygon(4, 2.3, 8), bevel=0.1, tile=14).tinted(PALE)
    cap = stack(polygon(3.9, 2.4, 8), polygon(4.25, 2.8, 8), polygon(4.6, 2.8, 8), bevel=0.08, tile=14).tinted(SLATE)
    return [(join([base, shaft, cap]), MARBLE), (join(around(box((-0.12, 0.12), (1.7, 3.4), (2.1, 2.3), 0), 4)), RUNE)]


def spire(random: Random) -> Parts:
    """An obelisk on a rock of its own."""
    steps = [stack(polygon(y, radius, 4), polygon(y + 1.5, radius, 4), bevel=0.15, tile=14).tinted(SLATE) for y, radius in ((0, 7.5), (1.5, 6))]
    shaft = stack(polygon(3, 4.2, 4), polygon(31, 2.6, 4), bevel=0.2, tile=14).tinted(PALE)
    tip = stack(polygon(32, 2.7, 4), polygon(37, 0.05, 4), bevel=0)
    band = stack(polygon(6, 4.3, 4), polygon(7.2, 4.25, 4), bevel=0.1)
    slit = solid([(x, y, z - back) for x in (-0.2, 0.2) for y, z in ((10, 2.76), (27, 2.08)) for back in (0, 0.5)], 0)
    crags = [crag(random, 9, 24), crag(random, 4, 13).moved((7, -1.5, 3)), crag(random, 3, 8).moved((-7, -3, -4))]
    return [(join([*steps, shaft]), MARBLE), (join([tip, band]), GOLD), (join(around(slit, 4)), RUNE), (join(crags), ROCK)]


def boulder(random: Random) -> Parts:
    return [(join([crag(random, 5, 11), crag(random, 4.6, 2.5).turned(0, 180), crag(random, 2, 5).moved((4.5, -1, 1))]), ROCK)]


def hoop(_: Random) -> Parts:
    """An open cylinder of radius 1, from height 0 to 1, for shaders to paint."""
    return [(lathe([(1, 1), (1, 0)], 64), Material("light"))]


def main(folder: Path) -> None:
    for make in (paving, floor, block, spire, boulder, hoop):
        glb.write(folder / f"{make.__name__}.glb", make(np.random.default_rng(2)))
