"""Makes a skinned robot with three clips, and a file of its bare skeleton with a fourth."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from glb import Material
from meshes import Mesh, ball, block, join, lathe
from rig import Joints, Motion, Piece, Rig, Vector, wave_at

# The robot faces +Z, so its left is +X.
JOINTS: Joints = {
    "hips": (None, (0, 0.72, 0)),
    "chest": ("hips", (0, 0.9, 0)),
    "head": ("chest", (0, 1.24, 0)),
    "antenna": ("head", (0, 1.62, 0)),
    **{f"arm.{side}": ("chest", (0.31 * x, 1.14, 0)) for side, x in (("L", 1), ("R", -1))},
    **{f"forearm.{side}": (f"arm.{side}", (0.31 * x, 0.9, 0)) for side, x in (("L", 1), ("R", -1))},
    **{f"thigh.{side}": ("hips", (0.12 * x, 0.68, 0)) for side, x in (("L", 1), ("R", -1))},
    **{f"shin.{side}": (f"thigh.{side}", (0.12 * x, 0.38, 0)) for side, x in (("L", 1), ("R", -1))},
}
SHELL = Material("shell", color=(0.85, 0.36, 0.08), roughness=0.4)
RUBBER = Material("rubber", color=(0.06, 0.065, 0.08), roughness=0.6)
LAMP = Material("lamp", color=(0, 0, 0), emissive=(0.25, 0.9, 1))
EYE_HEIGHT = 1.44


def tube(radius: float, top: Sequence[float], length: float) -> Mesh:
    return lathe([(radius, -drop) for drop in np.linspace(0, length, 11)], 10).moved(top)


def pieces() -> list[tuple[Material, list[Piece]]]:
    def box(half: Sequence[float], bevel: float, center: Sequence[float]) -> Mesh:
        return block(half, bevel, np.random.default_rng(1)).moved(center)

    shell: list[Piece] = [(box((0.24, 0.2, 0.16), 0.08, (0, 1.01, 0)), "chest", None), (box((0.26, 0.18, 0.2), 0.09, (0, 1.44, 0)), "head", None)]
    rubber: list[Piece] = [
        (box((0.18, 0.09, 0.12), 0.06, (0, 0.73, 0)), "hips", None),
        (box((0.19, 0.1, 0.03), 0.025, (0, EYE_HEIGHT, 0.185)), "head", None),
        (tube(0.07, (0, 1.3, 0), 0.12), "head", None),
        (tube(0.012, (0, 1.78, 0), 0.17), "antenna", None),
    ]
    shell.append((ball(0.04, (0, 1.8, 0)), "antenna", None))
    for side, x in (("L", 1), ("R", -1)):
        rubber += [(tube(0.045, (0.31 * x, 1.14, 0), 0.45), f"arm.{side}", f"forearm.{side}")]
        rubber += [(tube(0.055, (0.12 * x, 0.7, 0), 0.62), f"thigh.{side}", f"shin.{side}")]
        shell += [(ball(0.085, (0.3 * x, 1.14, 0)), f"arm.{side}", None), (ball(0.08, (0.31 * x, 0.65, 0)), f"forearm.{side}", None)]
        shell += [(box((0.085, 0.055, 0.14), 0.045, (0.12 * x, 0.055, 0.04)), f"shin.{side}", None)]
    return [(SHELL, shell), (RUBBER, rubber)]


def add_clip(rig: Rig, name: str, seconds: float, pose: Motion, lifts: Sequence[float]) -> None:
    """`lifts` are the heights of the hips above rest, evenly spread, which a spline eases between."""
    rig.add_clip(name, seconds, pose)
    keys = np.zeros((len(lifts), 3, 3))
    keys[:, 1, 1] = JOINTS["hips"][1][1] + np.array(lifts)
    rig.add_channel(0, "translation", np.linspace(0, seconds, len(lifts)), keys.reshape(-1, 3), "CUBICSPLINE")


def idle(share: float) -> dict[str, Vector]:
    sway = wave_at(share)
    arms = {"arm.L": (0, 0, 9 + 3 * sway), "arm.R": (0, 0, -9 - 3 * sway), "forearm.L": (-18, 0, 0), "forearm.R": (-18, 0, 0)}
    return {"head": (0, 14 * sway, 0), "antenna": (0, 0, 12 * wave_at(share, 0.2)), **arms}


def walk(share: float) -> dict[str, Vector]:
    pose: dict[str, Vector] = {"chest": (5, 9 * wave_at(share), 0), "antenna": (-14 + 12 * wave_at(2 * share), 0, 0)}
    for side, delay, x in (("L", 0.0, 1), ("R", 0.5, -1)):
        pose[f"thigh.{side}"] = (32 * wave_at(share, delay) - 8, 0, 0)
        pose[f"shin.{side}"] = (8 + 50 * max(0.0, wave_at(share, delay + 0.2)), 0, 0)
        pose[f"arm.{side}"] = (-38 * wave_at(share, delay), 0, 9 * x)
        pose[f"forearm.{side}"] = (-40, 0, 0)
    return pose


def jump(share: float) -> dict[str, Vector]:
    lift = float(np.sin(share * np.pi))
    pose: dict[str, Vector] = {}
    for side, x in (("L", 1), ("R", -1)):
        pose |= {f"arm.{side}": (0.0, 0.0, x * (9 + 125 * lift)), f"thigh.{side}": (-50 * lift, 0, 9 * x * lift), f"shin.{side}": (85 * lift, 0, 0)}
    return pose


def wave(share: float) -> dict[str, Vector]:
    return {"arm.R": (0, 0, -112), "forearm.R": (0, 0, -42 + 30 * wave_at(share)), "arm.L": (0, 0, 10), "head": (0, 0, -9), "chest": (0, 0, -4)}


def robot() -> Rig:
    rig = Rig(JOINTS)
    rig.add_skin()
    eyes = join([block((0.035, 0.055, 0.012), 0.011, np.random.default_rng(1)).moved((0.085 * x, EYE_HEIGHT, 0.213)) for x in (1, -1)])
    blink = {"POSITION": rig.attribute((EYE_HEIGHT - eyes.positions) * np.array([0, 0.85, 0]))}
    rig.add_mesh("body", [rig.skinned(material, parts) for material, parts in pieces()])
    node = rig.add_mesh("eyes", [rig.skinned(LAMP, [(eyes, "head", None)]) | {"targets": [blink]}])

    add_clip(rig, "Idle", 2, idle, (0, -0.012, 0))
    rig.add_channel(node, "weights", np.array([0, 1.4, 1.6]), np.array([[0.0], [1], [0]]), "STEP")
    add_clip(rig, "Walk", 1, walk, (0, -0.06, 0, -0.06, 0))
    add_clip(rig, "Jump", 0.75, jump, (0, 0.45, 0))
    return rig


def main(folder: Path) -> None:
    robot().save(folder / "robot.glb")
    moves = Rig(JOINTS)
    add_clip(moves, "Wave", 0.75, wave, (0, 0))
    moves.save(folder / "robot_moves.glb")
