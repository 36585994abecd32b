"""The courtyard of "Who moved my shader?", and what stands in it besides the samples' arches and crates."""

from dataclasses import replace
from pathlib import Path

import numpy as np

import glb
import textures
from glb import Material
from meshes import Array, Mesh, ball, block, join, lathe, sheet, unit
from solids import around, box, polygon, stack, turned_part

Parts = list[tuple[Mesh, Material]]

STONE = Material("sandstone", textures.sandstone(256))
MOSAIC = Material("mosaic", textures.mosaic())
IRON = Material("iron", color=(0.05, 0.05, 0.06), metallic=0.7, roughness=0.5)
# Half of the court, and of the pool along X and Z.
WALL, POOL_X, POOL_Z, POOL_DEPTH = 18.0, 7.2, 4.8, 0.45


def ground(x: tuple[float, float], z: tuple[float, float], y: float, tile: float) -> Mesh:
    corners = np.array([[(across, y, along) for across in x] for along in z])
    return sheet(corners, corners[..., ::2] / tile)


def court() -> Parts:
    paving = [ground((-WALL, WALL), z, 0, 4.8) for z in ((-WALL, -POOL_Z), (POOL_Z, WALL))]
    paving += [ground(x, (-POOL_Z, POOL_Z), 0, 4.8) for x in ((-WALL, -POOL_X), (POOL_X, WALL))]
    kerb, basin = [], [ground((-POOL_X, POOL_X), (-POOL_Z, POOL_Z), -POOL_DEPTH, 2.4)]
    for turn, (length, out) in enumerate([(POOL_X, POOL_Z), (POOL_Z, POOL_X)] * 2):
        starts, width = np.linspace(-length + 0.1, length + 0.5, round(length * 1.6), endpoint=False, retstep=True)
        kerb += [box((x, x + float(width)), (-0.08, 0.05), (out - 0.1, out + 0.5), 0.02, 1).turned(1, 90 * turn) for x in starts]
        basin.append(box((-length, length), (-0.6, -0.05), (out - 0.02, out + 0.2), 0, 1.2).turned(1, 90 * turn))
    wall = box((-WALL, WALL), (0, 4.2), (WALL, WALL + 0.6), 0, 1.5)
    trims = [box((-WALL - 0.7, WALL - 0.15), y, (WALL - 0.15, WALL + 0.7), 0.04, 1) for y in ((0, 0.5), (4.2, 4.5))]
    band = box((-WALL, WALL), (1.6, 2.4), (WALL - 0.03, WALL + 0.1), 0, 0.8)
    return [
        (join(paving), Material("paving", textures.paving(768))),
        (join(basin + around(band, 4)), MOSAIC),
        (join(kerb + around(join(trims), 4)), STONE),
        (join(around(wall, 4)), Material("bricks", textures.bricks())),
    ]


def pipe(controls: list[tuple[float, float]], radii: tuple[float, float]) -> Mesh:
    """Follows a cubic Bézier curve in the XY plane."""
    share, angle = np.linspace(0, 1, 15)[:, None], np.linspace(0, 2 * np.pi, 13)[None, :, None]
    path: Array = np.hstack([(1 - share) ** 3, 3 * (1 - share) ** 2 * share, 3 * (1 - share) * share**2, share**3]) @ np.array([(x, y, 0) for x, y in controls])
    normals = np.cross(unit(np.gradient(path, axis=0)), (0, 0, 1))[:, None] * np.cos(angle) + np.array([0, 0, 1]) * np.sin(angle)
    points = path[:, None] + normals * (radii[1] + (radii[0] - radii[1]) * (1 - share[:, None]) ** 2)
    return sheet(points, points[..., :2], normals)


def fountain() -> Parts:
    """A teapot on a plinth, which stands on the pool's floor. It pours along +X, from (1.75, 3, 0)."""
    belly = np.linspace(0.62, 2.65, 16)
    lid = [(0, 2.0), (0.13, 1.97), (0.17, 1.88), (0.12, 1.79), (0.07, 1.73), (0.16, 1.66), (0.4, 1.6), (0.6, 1.52), (0.64, 1.47)]
    body = lathe(np.vstack([lid, np.stack([1.08 * np.sin(belly), 0.76 + 0.86 * np.cos(belly)], -1)]), 40)
    spout = pipe([(0.8, 0.55), (1.65, 0.5), (1.2, 1.35), (1.75, 1.5)], (0.34, 0.11))
    handle = pipe([(-0.75, 1.25), (-1.95, 1.55), (-1.85, 0.45), (-0.85, 0.4)], (0.1, 0.08))
    plinth = [stack(polygon(low, bottom, 8), polygon(high, top, 8), tile=1) for low, bottom, high, top in ((0, 1.5, 0.6, 1.5), (1.25, 1.0, 1.5, 1.25))]
    return [
        (join([body, spout, handle]).moved((0, 1.5, 0)), Material("chrome", color=(0.95, 0.93, 0.9), metallic=1.0, roughness=0.07)),
        (join(plinth), STONE),
        (stack(polygon(0.6, 1.0, 8), polygon(1.25, 1.0, 8), bevel=0, tile=0.65), MOSAIC),
    ]


def hedge() -> Parts:
    """3.2 m long and 2.2 m high, in a stone trough."""
    leaves = block((1.5, 0.9, 0.5), 0.18, np.random.default_rng(1)).moved((0, 1.3, 0))
    leaves = replace(leaves, colors=leaves.colors * (0.45 + leaves.positions[:, 1:2] / 4), uvs=leaves.uvs / 1.6)
    return [(leaves, Material("leaves", textures.hedge())), (box((-1.6, 1.6), (0, 0.55), (-0.6, 0.6), 0.05, 1), STONE)]


def lantern() -> Parts:
    """Its flame is at the origin, and its post reaches 2.3 m down."""
    post = turned_part([(0.1, -0.2), (0.03, -0.32), (0.04, -1.7), (0.08, -1.8), (0.08, -2.15), (0.16, -2.3)], 10)
    roof = [stack(polygon(0.18, 0.3, 4), polygon(0.38, 0.04, 4), bevel=0.008), ball(0.045, (0, 0.41, 0), 4, 8)]
    bars = around(box((-0.012, 0.012), (-0.2, 0.2), (-0.012, 0.012), 0).turned(0, 10).moved((0, 0, 0.18)), 4, 45)
    glass = stack(polygon(-0.2, 0.135, 4), polygon(0.18, 0.2, 4), bevel=0)
    return [(join([post, *roof, *bars]), IRON), (glass, Material("glass", color=(0.25, 0.22, 0.18), roughness=0.2))]


def main(folder: Path) -> None:
    for make in (court, fountain, hedge, lantern):
        glb.write(folder / f"{make.__name__}.glb", make())
