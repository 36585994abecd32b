"""The boss: an eye with lids, and the rings and seals that turn about it."""

from pathlib import Path

import numpy as np

import glb
from glb import Material
from meshes import Mesh, ball, join, lathe
from rig import Rig, Vector
from solids import around, polygon, sector, solid, stack, turned_part

GOLD = Material("gold", color=(1.0, 0.68, 0.24), metallic=0.85, roughness=0.36)
ONYX = Material("onyx", color=(0.035, 0.03, 0.055), roughness=0.3)
EMBER = Material("ember", color=(0, 0, 0), emissive=(2.4, 0.06, 0.02))
EYEBALL = Material("eyeball", color=(0.9, 0.85, 0.8), roughness=0.15)
EYE_RADIUS, RING_RADIUS = 4.0, 10.0


def lid() -> list[tuple[Material, Mesh]]:
    """The upper one, shut: a quarter of a sphere, with a rim and lashes."""
    radius, angle = EYE_RADIUS + 0.22, np.linspace(0, np.pi / 2, 12)
    shell = lathe(np.stack([np.sin(angle), np.cos(angle)], -1) * radius, 24, (-0.25, 0.25))
    rim = lathe([(radius - 0.1, 0.42), (radius + 0.16, 0.3), (radius + 0.16, 0.04), (radius - 0.3, 0)], 24, (-0.25, 0.25))
    lash = solid([(-0.3, 0.1, radius), (0.3, 0.1, radius), (0, 1.0, radius - 0.2), (0, 1.1, radius + 1.2)], 0)
    return [(ONYX, shell), (GOLD, join([rim, *(lash.turned(1, turn) for turn in range(-60, 61, 20))]))]


def eye() -> Rig:
    """It looks along +Z."""
    rig, center = Rig({"eye": (None, (0, 0, 0)), "upper": ("eye", (0, 0, 0)), "lower": ("eye", (0, 0, 0)), "halo": ("eye", (0, 0, 0))}), (0, 0, 0)
    radius, angle = EYE_RADIUS + 0.5, np.linspace(np.pi / 2, np.pi, 10)
    socket = lathe(np.stack([np.sin(angle), np.cos(angle)], -1) * radius, 32)
    collar = turned_part([(EYE_RADIUS, 0.25), (radius + 0.2, 0.25), (radius + 0.4, 0), (radius + 0.2, -0.35), (EYE_RADIUS, -0.35)], 32)
    ribs = around(lathe(np.stack([np.sin(angle), np.cos(angle)], -1) * (radius + 0.06), 1, (-0.008, 0.008)), 8)

    def ray(length: float) -> Mesh:
        return solid([(-0.5, 0, radius), (0.5, 0, radius), (0, 0.3, radius), (0, -0.5, radius), (0, -0.2, radius + length)], 0)

    rays = around(ray(2.1), 8) + around(ray(1.3), 8, 22.5)
    rig.add_stiff_parts([
        ("eye", EYEBALL, ball(EYE_RADIUS, center, 24, 40)),
        ("eye", ONYX, socket.turned(0, 90)),
        ("eye", GOLD, join([collar, *ribs]).turned(0, 90)),
        ("halo", GOLD, join(rays).turned(0, 90)),
        *(("upper", material, mesh) for material, mesh in lid()),
        *(("lower", material, mesh.turned(2, 180)) for material, mesh in lid()),
    ])

    def pose(opening: float, halo: float) -> dict[str, Vector]:
        return {"upper": (-opening, 0, 0), "lower": (opening, 0, 0), "halo": (0, 0, halo)}

    rig.add_clip("Asleep", 8, lambda at: pose(0, 45 * at))
    rig.add_clip("Glare", 4, lambda at: pose(24 * min(1, abs(at - 0.8) * 25), 90 * at))
    rig.add_clip("Stare", 1, lambda at: pose(58, 45 * at))
    return rig


def ring(links: int = 36) -> list[tuple[Mesh, Material]]:
    """It lies in the XZ plane, and is full of eyes."""
    half, inner, outer = 180 / links, RING_RADIUS - 0.3, RING_RADIUS + 0.3
    link = stack(*(sector((inner, outer), (-half, half), y) for y in (-0.62, 0.62)), bevel=0.05)
    edge = turned_part([(inner - 0.08, 0.8), (outer + 0.08, 0.8), (outer + 0.08, 0.56), (inner - 0.08, 0.56), (inner - 0.08, 0.8)], 72)
    almond = [(-0.8, 0), (-0.35, 0.34), (0.35, 0.34), (0.8, 0), (0.35, -0.34), (-0.35, -0.34)]
    frame = solid([(x * size, y * size, RING_RADIUS + z * way) for x, y in almond for size, z in ((1, 0.3), (0.8, 0.4)) for way in (-1, 1)], 0)
    pupil = ball(1, rings=5, segments=8).turned(0, 90).scaled((0.3, 0.24, 0.62)).moved((0, 0, RING_RADIUS))
    thorn = solid([(-0.2, -0.35, outer), (0.2, -0.35, outer), (-0.2, 0.35, outer), (0.2, 0.35, outer), (0, 0, outer + 0.7)], 0)
    gold = [edge, edge.moved((0, -1.36, 0)), *around(frame, links // 2), *around(thorn, links // 2, 2 * half)]
    return [(join(around(link, links)), ONYX), (join(gold), GOLD), (join(around(pupil, links // 2)), EMBER)]


def seal() -> list[tuple[Mesh, Material]]:
    crystal = stack(polygon(-2.1, 0.05, 6), polygon(-0.6, 1.15, 6), polygon(0.6, 1.15, 6), polygon(2.1, 0.05, 6), bevel=0)
    claw = solid([(-0.25, 0, 1.1), (0.25, 0, 1.1), (0, 0, 1.75), (0, 1.3, 1.05), (0, -1.3, 1.05)], 0)
    return [(crystal, Material("crystal", color=(0.8, 0.3, 1.0), roughness=0.2, emissive=(0.9, 0.08, 2.2))), (join(around(claw, 3)), GOLD)]


def shard() -> list[tuple[Mesh, Material]]:
    """What a ring breaks into."""
    body = stack(*(sector((9.6, 10.4), (-8, 8), y) for y in (-0.7, 0.7)), bevel=0.05).moved((0, 0, -10))
    return [(body, ONYX), (join([body.scaled((1.02, 0.2, 1.2)).moved((0, y, 0)) for y in (-0.7, 0.7)]), GOLD)]


def main(folder: Path) -> None:
    eye().save(folder / "eye.glb")
    for make in (ring, seal, shard):
        glb.write(folder / f"{make.__name__}.glb", make())
