"""The virus, its bugs, and the debugger that shoots them. Each faces +Z."""

from pathlib import Path

import numpy as np

import glb
from glb import Material
from meshes import Mesh, ball, join, lathe
from rig import Joints, Rig, Vector, wave_at
from solids import around, box, drum, plate, solid, turned_part

SKIN = Material("skin", color=(0.3, 0.02, 0.45), roughness=0.3, emissive=(0.08, 0.0, 0.14))
KNOBS = Material("knobs", color=(0.3, 0.9, 0.05), roughness=0.3, emissive=(0.45, 1.7, 0.05))
LENS = Material("lens", color=(0.03, 0.03, 0.03), roughness=0.1)
CASING = Material("casing", roughness=0.35)
STEEL = Material("steel", color=(0.1, 0.11, 0.14), metallic=0.8, roughness=0.35)
RADIUS, SPIKES, TUFTS = 0.46, 30, 3

Parts = list[tuple[str, Material, Mesh]]


def forward(mesh: Mesh) -> Mesh:
    return mesh.turned(0, 90)


def virus() -> Rig:
    """Its spikes are in tufts, which wriggle out of step."""
    joints: Joints = {"body": (None, (0, 0, 0))}
    rig = Rig(joints | {f"tuft{index}": ("body", (0, 0, 0)) for index in range(TUFTS)})
    stalk, knob = lathe([(0.03, RADIUS + 0.22), (0.035, RADIUS + 0.08), (0.1, RADIUS - 0.03)], 8), ball(0.075, (0, RADIUS + 0.25, 0), 5, 8)
    brow = box((0.02, 0.3), (-0.035, 0.035), (0.33, 0.5)).turned(2, 22).moved((0, 0.19, 0))
    parts: Parts = [
        ("body", SKIN, ball(RADIUS, rings=14, segments=24)),
        ("body", STEEL, join([forward(turned_part([(0.2, 0.46), (0.21, 0.53), (0.26, 0.53), (0.29, 0.33)], 20)), brow, brow.mirrored()])),
        ("body", LENS, ball(1).scaled((0.21, 0.21, 0.1)).moved((0, 0, 0.46))),
        ("body", STEEL, ball(1).scaled((0.045, 0.14, 0.04)).moved((0, 0, 0.54))),
    ]
    for index in range(SPIKES):
        from_front = float(np.degrees(np.arccos(0.6 - 1.6 * (index + 0.5) / SPIKES)))
        parts += [(f"tuft{index % TUFTS}", material, mesh.turned(0, 90 - from_front).turned(2, 137.5 * index)) for material, mesh in ((SKIN, stalk), (KNOBS, knob))]
    rig.add_stiff_parts(parts)

    def add(name: str, seconds: float, degrees: float) -> None:
        def wriggle(at: float) -> dict[str, Vector]:
            return {f"tuft{index}": (degrees * wave_at(at, index / TUFTS), 0, degrees * wave_at(at, index / TUFTS + 0.25)) for index in range(TUFTS)}

        rig.add_clip(name, seconds, lambda at: wriggle(at) | {"body": (0, 0, degrees * wave_at(at))}, lambda at: {"body": (0, 0.05 * wave_at(at), 0)}, 40)

    add("Drift", 1.8, 7)
    add("Panic", 0.35, 11)
    return rig


def bug() -> Rig:
    """A beetle, 0.8 m long, that walks on three legs at a time."""
    hips = {f"leg{row}{side}": (x * 0.16, 0.2, 0.14 - 0.16 * row) for row in range(3) for side, x in (("L", 1), ("R", -1))}
    joints: Joints = {"body": (None, (0, 0.2, 0))}
    rig = Rig(joints | {name: ("body", place) for name, place in hips.items()})
    shell = Material("shell", color=(0.75, 0.02, 0.03), roughness=0.2, emissive=(0.22, 0, 0))
    wing = ball(1, rings=10).scaled((0.19, 0.19, 0.32)).turned(1, -7).moved((0.085, 0.27, -0.08))
    eye, feeler = ball(0.05, (0.075, 0.31, 0.35)), solid([(0.04, 0.3, 0.3), (0.07, 0.3, 0.3), (0.05, 0.33, 0.27), (0.2, 0.58, 0.48)], 0)
    leg = join([solid([(0, 0.03, 0), (0, -0.02, 0.03), (0, -0.02, -0.03), (0.22, 0.12, 0)], 0), solid([(0.17, 0.11, 0.025), (0.17, 0.11, -0.025), (0.23, 0.13, 0), (0.32, -0.2, 0)], 0)])
    parts: Parts = [("body", shell, join([wing, wing.mirrored()])), ("body", KNOBS, join([eye, eye.mirrored()]))]
    parts.append(("body", STEEL, join([ball(0.15, (0, 0.25, 0.24)), feeler, feeler.mirrored()])))
    for name, place in hips.items():
        splayed = leg.turned(1, -200 * place[2])
        parts.append((name, STEEL, (splayed if place[0] > 0 else splayed.mirrored()).moved(place)))
    rig.add_stiff_parts(parts)

    def scurry(at: float) -> dict[str, Vector]:
        steps = {name: ((int(name[3]) + (name[4] == "L")) / 2, float(np.sign(place[0]))) for name, place in hips.items()}
        return {name: (0, 26 * x * wave_at(at, delay), 18 * x * max(0, wave_at(at, delay + 0.25))) for name, (delay, x) in steps.items()}

    rig.add_clip("Scurry", 0.25, scurry, rate=48)
    return rig


def debugger() -> Rig:
    """About 0.3 m long. Its drum turns once while it reloads."""
    rig = Rig({"grip": (None, (0, -0.04, -0.08)), "drum": ("grip", (0, 0, 0.03))})
    coil = Material("coil", color=(0.02, 0.05, 0.06), roughness=0.3)
    body = plate([(-0.13, 0.0), (-0.1, 0.034), (-0.01, 0.038), (-0.01, -0.035), (-0.11, -0.03)], (-0.026, 0.026), 0.005)
    rails = [plate([(-0.06, 0.036), (-0.05, 0.05), (0.13, 0.046), (0.18, 0.024), (0.07, 0.034)], (-0.012, 0.012), 0.003).turned(2, turn) for turn in (0, 120, 240)]
    handle = plate([(-0.1, -0.02), (-0.05, -0.02), (-0.08, -0.15), (-0.135, -0.14)], (-0.017, 0.017), 0.005)
    cells = around(drum(0.007, 0.03, 8).moved((0, 0.03, 0.025)), 6)
    rig.add_stiff_parts([
        ("grip", CASING, join([body.tinted((0.9, 0.9, 0.86)), join(rails).tinted((1.0, 0.42, 0.03))])),
        ("grip", STEEL, join([handle, forward(drum(0.011, 0.06).moved((0, 0.09, 0))), box((-0.02, 0.02), (-0.018, 0.024), (-0.135, -0.09), 0.004)])),
        ("grip", coil, join([forward(drum(0.018, 0.003).moved((0, at, 0))) for at in (0.09, 0.11, 0.13)] + [box((-0.027, 0.027), (0.006, 0.013), (-0.095, -0.03), 0)])),
        ("drum", STEEL, forward(drum(0.026, 0.036).moved((0, 0.03, 0)))),
        ("drum", coil, forward(join(cells))),
    ])

    def kick(at: float) -> float:
        return wave_at(min(2 * at, 1) ** 0.4 / 2)

    rig.add_clip("Idle", 3, lambda at: {"grip": (0.8 * wave_at(at), 0, 0)})
    rig.add_clip("Run", 0.6, lambda at: {"grip": (0, 0, 2 * wave_at(at))}, lambda at: {"grip": (0.005 * wave_at(at), 0.004 * wave_at(2 * at), 0)}, 40)
    rig.add_clip("Fire", 0.7, lambda at: {"grip": (-13 * kick(at), 0, 14 * wave_at(at / 2)), "drum": (0, 0, 360 * at)}, lambda at: {"grip": (0, 0, -0.035 * kick(at))}, 50)
    return rig


def cone() -> list[tuple[Mesh, Material]]:
    """A beam from the origin to a circle of radius 1 at z = 1, for a shader to paint."""
    return [(forward(lathe([(1, 1), (0.03, 0)], 32)), Material("light"))]


def main(folder: Path) -> None:
    for make in (virus, bug, debugger):
        make().save(folder / f"{make.__name__}.glb")
    glb.write(folder / "cone.glb", cone())
