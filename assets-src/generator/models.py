"""Makes the samples' models, images and sounds in the folder above. Run it with `./x assets`."""

from dataclasses import replace
from pathlib import Path

import numpy as np

import effects
import glb
import ground
import interior
import older_formats
import robot
import sprites
import textures
from games import everything
from glb import Material
from meshes import Array, Mesh, block, join, lathe, sheet, unit

Parts = list[tuple[Mesh, Material]]
Random = np.random.Generator

WOOD = Material("wood", textures.wood())
STONE = Material("sandstone", textures.sandstone())
IRON = Material("iron", color=(0.2, 0.2, 0.22), metallic=1.0, roughness=0.42)


def weathered(mesh: Mesh, random: Random, spread: float) -> Mesh:
    return mesh.tinted((1 - spread * random.random()) * (1 - 0.06 * random.random() * np.array([0, 0.5, 1])))


def crate(random: Random) -> Parts:
    """A one-metre cube."""
    planks = [block((0.44, 0.107, 0.015), 0.008, random).moved((0, height, 0.455)) for height in (-0.33, -0.11, 0.11, 0.33)]
    brace = block((0.56, 0.05, 0.014), 0.008, random).turned(2, 45).moved((0, 0, 0.48))
    turns = [(1, 0), (1, 90), (1, 180), (1, 270), (0, 90), (0, 270)]
    boards = [weathered(board.turned(*turn), random, 0.3) for turn in turns for board in [*planks, brace]]
    corners = [(a * 0.44, b * 0.44) for a in (-1, 1) for b in (-1, 1)]
    beams = [block((0.44, 0.055, 0.055), 0.012, random).moved((0, *corner)) for corner in corners]
    frame = [weathered(beam.turned(*turn), random, 0.2).tinted(0.62) for turn in [(0, 0), (1, 90), (2, 90)] for beam in beams]
    lining = block((0.44, 0.44, 0.44), 0.01, random).tinted(0.08)
    caps = [block((0.075,) * 3, 0.02, random).moved(np.array([side * 0.44, *corner]) * 0.966) for side in (-1, 1) for corner in corners]
    return [(join([*boards, *frame, lining]), WOOD), (join(caps), IRON)]


def barrel(random: Random, staves: int = 18) -> Parts:
    def girth(height: float) -> float:
        return 0.43 - 0.32 * height**2

    outline = [(girth(height), height) for height in np.linspace(0.55, -0.55, 11)]
    rim = girth(0.55) - 0.035
    stave = [(rim, 0.5), (rim, 0.55), *outline, (rim, -0.55), (rim, -0.5)]
    wood = [lathe(stave, 2, ((at + 0.02) / staves, (at + 0.98) / staves)) for at in range(staves)]
    wood.append(lathe([(radius - 0.012, height * 0.98) for radius, height in outline], 36).tinted(0.1))
    for side in (1, -1):
        lid = lathe([(0, side * 0.51), (rim + 0.02, side * 0.51)][::side], 36)
        wood.append(replace(lid, uvs=lid.positions[:, ::2]))
    band = [(0, 0.037), (0.01, 0.034), (0.01, 0.028), (0.01, -0.028), (0.01, -0.034), (0, -0.037)]
    hoops = [lathe([(girth(at + up) + out, at + up) for out, up in band], 36) for at in (-0.47, -0.2, 0.2, 0.47)]
    return [(join([weathered(each, random, 0.35) for each in wood]).tinted((0.62, 0.48, 0.42)), WOOD), (join(hoops), IRON)]


def pillar_stones(random: Random) -> list[Mesh]:
    slabs = [block((0.42, 0.14, 0.42), 0.03, random).moved((0, height, 0)) for height in (0.14, 2.66)]
    return slabs + [block((0.31, 0.28, 0.31), 0.025, random).moved((0, 0.56 * course, 0)) for course in range(1, 5)]


def pillar(random: Random) -> Parts:
    """Closes an arcade, which needs one more pillar than it has bays."""
    return [(join([weathered(stone, random, 0.25) for stone in pillar_stones(random)]), STONE)]


def arch(random: Random, stones: int = 11) -> Parts:
    """One bay of an arcade, 3.2 m wide, with a pillar on its left."""
    parts = [stone.moved((-1.6, 0, 0)) for stone in pillar_stones(random)]
    for stone in range(stones):
        rise = 0.2 if stone == stones // 2 else 0.15
        wedge = block((0.205, rise, 0.15 + rise), 0.02, random).moved((0, 1.3 + rise, 0))
        wedge.positions[:, 0] *= wedge.positions[:, 1] / 1.435
        parts.append(wedge.turned(2, 180 * (stone + 0.5) / stones - 90).moved((0, 2.8, 0)))
    parts += [block((0.4, 0.1, 0.4), 0.025, random).moved((x, 4.56, 0)) for x in (-1.2, -0.4, 0.4, 1.2)]

    x = np.linspace(-1.6, 1.6, 25)
    edges = np.stack([np.full_like(x, 4.5), 2.8 + np.sqrt(np.maximum(1.5**2 - x**2, 0))])
    face = np.stack(np.broadcast_arrays(x, edges, 0.24), -1)
    end = np.array([[[-0.24, 4.5, 1.6], [0.24, 4.5, 1.6]], [[-0.24, 2.8, 1.6], [0.24, 2.8, 1.6]]])
    front, side = (sheet(points, points[..., :2], np.broadcast_to([0.0, 0.0, 1.0], points.shape)) for points in (face, end))
    wall = join([front, side.turned(1, 90), front.turned(1, 180), side.turned(1, 270)]).tinted((0.95, 0.8, 0.66))
    return [(join([weathered(part, random, 0.25) for part in parts] + [wall]), STONE)]


def terrace(random: Random, half: float = 9.6) -> Parts:
    """Its paving is at height 0, inside a low kerb."""
    corners = np.array([[[-half, 0, -half], [half, 0, -half]], [[-half, 0, half], [half, 0, half]]])
    # Each side runs on by the kerb's width, to fill one corner.
    starts, length = np.linspace(-half, half + 0.6, 13, endpoint=False, retstep=True)
    kerb = [block((float(length) / 2, 0.3, 0.3), 0.03, random).moved((x, -0.18, half + 0.3)) for x in starts + length / 2]
    kerbs = [weathered(stone.turned(1, turn), random, 0.25) for turn in (0, 90, 180, 270) for stone in kerb]
    return [(sheet(corners, corners[..., ::2] / 4.8), Material("paving", textures.paving())), (join(kerbs), STONE)]


def cypress(random: Random, sprays: int = 520) -> Parts:
    square = np.array([[[-1.0, 1, 0], [1, 1, 0]], [[-1, -1, 0], [1, -1, 0]]])
    cards = []
    for _ in range(sprays):
        height, turn, depth = random.random(3)
        width = 0.72 * np.sin(np.pi * (0.1 + 0.9 * height) ** 0.7)
        outward = np.array([np.sin(turn * 2 * np.pi), 0.45, np.cos(turn * 2 * np.pi)])
        card = sheet(square * (0.17 + 0.26 * width), square[..., :2] / 2 + 0.5).turned(2, 360 * random.random())
        card = card.turned(0, random.normal(-15, 20)).turned(1, 360 * turn + random.normal(0, 30))
        card = card.moved(outward * (1, 0, 1) * width * (0.6 + 0.4 * depth) + (0, 0.9 + 5.6 * height, 0)).tinted(0.5 + 0.5 * depth)
        # Both sides share the crown's own normal, so that the tree is lit as one soft mass.
        cards.append(replace(card, normals=np.tile(unit(outward), (4, 1)), triangles=np.vstack([card.triangles, card.triangles[:, ::-1]])))
    trunk = lathe([(0.02, 5.5), (0.12, 0.5), (0.17, 0), (0.25, -0.6)], 10)
    return [(join(cards), Material("foliage", textures.foliage())), (trunk, Material("bark", color=(0.1, 0.06, 0.04)))]


def land(_: Random, rings: int = 90, spokes: int = 200) -> Parts:
    """Level around the origin, rising to hills that distance turns blue."""
    radius = 1500 * np.linspace(0.02, 1, rings)[:, None] ** 3
    angle = np.linspace(0, 2 * np.pi, spokes + 1)
    x, z = radius * np.sin(angle), radius * np.cos(angle)

    def waves(seed: int, length: float) -> Array:
        random = np.random.default_rng(seed)
        terms = zip(1.35 ** np.arange(9), random.random(9) * 2 * np.pi, random.random(9) * 2 * np.pi)
        return np.asarray(sum(np.sin((x * np.cos(way) + z * np.sin(way)) * k / length + phase) / k for k, way, phase in terms))

    height = textures.step(25, 300, radius) * 7 * waves(1, 60) + textures.step(300, 1300, radius) * (60 + 26 * waves(2, 210))
    points = np.stack([x, height, z], -1)
    color = textures.mix((0.17, 0.26, 0.05), (0.44, 0.40, 0.12), textures.step(-1.2, 1.6, waves(3, 14)))
    color = textures.mix(color, (0.36, 0.52, 0.82), 1 - np.exp(-np.hypot(x, z) / 900))
    mesh = replace(sheet(points, points[..., ::2] / 6), colors=color.reshape(-1, 3))
    return [(mesh, Material("meadow", textures.meadow()))]


if __name__ == "__main__":
    folder = Path(__file__).parent.parent
    for make in (crate, barrel, pillar, arch, terrace, cypress, land):
        glb.write(folder / f"{make.__name__}.glb", make(np.random.default_rng(1)))
    for main in (robot.main, older_formats.main, effects.main, ground.main, sprites.main, interior.main, everything.main):
        main(folder)
