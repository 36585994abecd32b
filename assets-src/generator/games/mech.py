"""The mech, 5.4 m tall. Its legs, torso and arms are three models, so that each can face its own way."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

import textures
from glb import Material
from meshes import Mesh, ball
from rig import Joints, Rig, Vector, wave_at
from solids import box, drum, level, plate, solid, stack, turned_part

WHITE, BLUE, ORANGE, DARK, STEEL = (0.92, 0.93, 0.96), (0.03, 0.16, 0.62), (1.0, 0.3, 0.02), (0.1, 0.11, 0.14), (0.5, 0.52, 0.58)
PAINT = Material("paint", textures.plating(), metallic=0.0)
METAL = Material("metal", metallic=0.8, roughness=0.4)
LAMP = Material("lamp", color=(0, 0, 0), emissive=(0.1, 1.6, 2.8))
HIP, KNEE, ANKLE, STANCE = 2.65, 1.55, 0.42, 0.58
# The run keeps a foot on the ground for this share of its cycle, which makes it 12 m/s.
RUN_SECONDS, RUN_CONTACT, RUN_REACH = 0.66, 0.3, 1.19
CLIP_RATE = 50

Parts = list[tuple[str, Material, Mesh]]
Pose = dict[str, Vector]


def painted(joint: str, color: Vector, *meshes: Mesh) -> Parts:
    return [(joint, METAL if color in (DARK, STEEL) else PAINT, mesh.tinted(color)) for mesh in meshes]


def lit(joint: str, *meshes: Mesh) -> Parts:
    return [(joint, LAMP, mesh) for mesh in meshes]


def both_sides(left: Parts, shift: float = 0.0) -> Parts:
    left = [(joint, material, mesh.moved((shift, 0, 0))) for joint, material, mesh in left]
    return left + [(joint.replace(".L", ".R"), material, mesh.mirrored()) for joint, material, mesh in left]


def paired(joints: Joints) -> Joints:
    return joints | {name.replace(".L", ".R"): (parent and parent.replace(".L", ".R"), (-x, y, z)) for name, (parent, (x, y, z)) in joints.items() if ".L" in name}


def hinge(radius: float, half_length: float, center: Vector) -> Mesh:
    return drum(radius, half_length).turned(2, 90).moved(center)


def nozzle(joint: str, radius: float, tilt: float, place: Vector) -> Parts:
    bell = turned_part([(0, 0.1), (0.6, 0.1), (0.7, -0.5), (1, -1.3), (0.86, -1.3), (0.6, -0.7)]).scaled(radius)
    core = turned_part([(0.74, -1.0), (0, -1.1)]).scaled(radius)
    return painted(joint, STEEL, bell.turned(0, tilt).moved(place)) + lit(joint, core.turned(0, tilt).moved(place))


def leg() -> Parts:
    thigh = stack(level(2.6, (-0.28, 0.3), (-0.3, 0.32), 0.1), level(2.25, (-0.33, 0.36), (-0.36, 0.4), 0.12), level(1.78, (-0.24, 0.24), (-0.24, 0.28), 0.08))
    calf = stack(level(1.4, (-0.26, 0.26), (-0.3, 0.26), 0.08), level(1.0, (-0.38, 0.42), (-0.6, 0.34), 0.16), level(0.5, (-0.33, 0.35), (-0.36, 0.36), 0.1))
    knee = solid([(x * wide, y, z) for x in (-1, 1) for wide, y, z in ((0.1, 2.0, 0.5), (0.24, 1.55, 0.26), (0.15, 1.5, 0.62), (0.2, 1.05, 0.3), (0.12, 1.05, 0.45))])
    foot = stack(level(0.0, (-0.38, 0.38), (-0.55, 0.95), 0.14), level(0.16, (-0.38, 0.38), (-0.55, 0.95), 0.14), level(0.42, (-0.24, 0.24), (-0.35, 0.3), 0.08))
    return [
        *painted("thigh.L", DARK, ball(0.3, (0, HIP, 0)), box((-0.17, 0.17), (KNEE, 2.0), (-0.18, 0.18))),
        *painted("thigh.L", WHITE, thigh),
        *painted("shin.L", DARK, hinge(0.25, 0.27, (0, KNEE, 0))),
        *painted("shin.L", STEEL, hinge(0.13, 0.31, (0, KNEE, 0))),
        *painted("shin.L", WHITE, calf),
        *painted("shin.L", BLUE, knee, plate([(0.15, 1.15), (-0.4, 1.3), (-0.85, 1.55), (-0.45, 0.75), (0.1, 0.65)], (0.4, 0.5))),
        *nozzle("shin.L", 0.2, 42, (0, 0.95, -0.5)),
        *painted("foot.L", DARK, hinge(0.2, 0.3, (0, ANKLE, 0)), box((-0.2, 0.2), (0, 0.2), (-0.8, -0.4))),
        *painted("foot.L", BLUE, foot),
        *painted("foot.L", ORANGE, plate([(0.55, 0.0), (1.08, 0.0), (1.02, 0.17), (0.55, 0.38)], (-0.2, 0.2))),
    ]


def hips() -> Parts:
    side = plate([(-0.36, 3.0), (0.36, 3.0), (0.42, 2.5), (0.1, 2.15), (-0.42, 2.4)], (0, 0.14)).moved((0, -3, 0)).turned(2, 20).moved((0.78, 3.02, 0))
    skirt = solid([(x, y, z + thick) for thick in (0, 0.12) for x, y, z in ((0.1, 3.0, -0.5), (0.62, 3.0, -0.5), (0.12, 2.3, -0.75), (0.6, 2.48, -0.686))])
    return [
        *painted("hips", DARK, stack(level(3.1, (-0.5, 0.5), (-0.36, 0.36), 0.15), level(2.5, (-0.3, 0.3), (-0.3, 0.3), 0.1))),
        *painted("hips", ORANGE, plate([(0.2, 3.05), (0.55, 2.95), (0.5, 2.5), (0.2, 2.3)], (-0.18, 0.18))),
        *both_sides(painted("hips", BLUE, side) + painted("hips", WHITE, skirt)),
    ]


def reach(side: str, drop: float, ahead: float, lift: float, toes: float = 0.0, splay: float = 0.0) -> Pose:
    """Bends a leg so that its foot is `ahead` and `lift` from where it rests, under hips that have sunk by `drop`."""
    upper, lower, down = HIP - KNEE, KNEE - ANKLE, HIP - ANKLE - drop - lift
    length = min(float(np.hypot(ahead, down)), upper + lower - 1e-3)
    thigh = -float(np.degrees(np.arctan2(ahead, down) + np.arccos((upper**2 + length**2 - lower**2) / (2 * upper * length))))
    knee = 180 - float(np.degrees(np.arccos((upper**2 + lower**2 - length**2) / (2 * upper * lower))))
    out = splay if side == "L" else -splay
    return {f"thigh.{side}": (thigh, 0, out), f"shin.{side}": (knee, 0, 0), f"foot.{side}": (toes - thigh - knee, 0, -out)}


def stride(side: str, share: float, drop: float) -> Pose:
    if share < RUN_CONTACT:
        return reach(side, drop, RUN_REACH * (0.8 - 2 * share / RUN_CONTACT), 0)
    swing = (share - RUN_CONTACT) / (1 - RUN_CONTACT)
    ahead = RUN_REACH * (-0.2 - np.cos(np.pi * swing) - 0.3 * wave_at(swing))
    return reach(side, drop, float(ahead), float(0.95 * np.sin(np.pi * swing**0.75)), 32 * wave_at(swing) + 25 * wave_at(swing / 2))


def eased(share: float) -> float:
    return share * share * (3 - 2 * share)


def legs() -> Rig:
    joints: Joints = {"hips": (None, (0, 2.75, 0)), "waist": ("hips", (0, 3.05, 0)), "thigh.L": ("hips", (STANCE, HIP, 0))}
    rig = Rig(paired(joints | {"shin.L": ("thigh.L", (STANCE, KNEE, 0)), "foot.L": ("shin.L", (STANCE, ANKLE, 0))}))
    rig.add_stiff_parts(hips() + both_sides(leg(), STANCE))

    def add(name: str, seconds: float, drop: Callable[[float], float], pose: Callable[[float, float], Pose]) -> None:
        rig.add_clip(name, seconds, lambda at: pose(at, drop(at)), lambda at: {"hips": (0, -drop(at), 0)}, CLIP_RATE)

    def standing(_: float, drop: float) -> Pose:
        return reach("L", drop, 0.35, 0, splay=9) | reach("R", drop, -0.35, 0, splay=9)

    add("Idle", 3, lambda at: 0.2 + 0.035 * wave_at(at), standing)
    add("Land", 0.4, lambda at: 0.2 + 0.6 * wave_at(at**0.6 / 2), standing)
    add("Run", RUN_SECONDS, lambda at: 0.42 + 0.09 * wave_at(2 * at, 0.1), lambda at, drop: stride("L", at, drop) | stride("R", (at + 0.5) % 1, drop))
    add("Fly", 2, lambda _: 0.0, lambda at, _: reach("L", 0, -0.25 + 0.1 * wave_at(at), 0.7, 50, 7) | reach("R", 0, -0.85 - 0.1 * wave_at(at), 0.3, 65, 7))
    add("Wreck", 1.2, lambda at: 0.2 + 1.05 * eased(at), lambda at, drop: reach("L", drop, 0.35 + 0.5 * eased(at), 0, splay=9) | reach("R", drop, -0.35 - 0.8 * eased(at), 0.2 * at, 70 * eased(at)))
    return rig


def head() -> Parts:
    skull = stack(level(1.42, (-0.22, 0.22), (-0.2, 0.3), 0.1), level(1.75, (-0.31, 0.31), (-0.32, 0.34), 0.12), level(1.98, (-0.2, 0.2), (-0.26, 0.16), 0.08))
    horn = solid([(0.04, 1.8, 0.4), (0.04, 1.92, 0.36), (0.04, 1.84, 0.28), (0.62, 2.36, 0.16)], 0)
    return [
        *painted("head", WHITE, skull, plate([(0.36, 1.85), (0.2, 2.08), (-0.42, 2.12), (-0.3, 1.8)], (-0.06, 0.06))),
        *lit("head", stack(level(1.64, (-0.23, 0.23), (0, 0.35), 0.1), level(1.73, (-0.27, 0.27), (0, 0.365), 0.11), bevel=0)),
        *painted("head", DARK, plate([(0.2, 1.6), (0.39, 1.6), (0.37, 1.38), (0.2, 1.36)], (-0.09, 0.09))),
        *both_sides(painted("head", ORANGE, horn) + painted("head", DARK, hinge(0.13, 0.05, (0.31, 1.68, -0.04)))),
    ]


def wing() -> Parts:
    def feather(length: float, width: float, thickness: float) -> Mesh:
        outline = ((0, -0.6), (0, 0.6), (0.35, 1), (1, 0.5), (0.8, -0.4), (0.3, -0.9))
        return solid([(along * length, across * width, z * thickness) for along, across in outline for z in (-1, 1)])

    def placed(mesh: Mesh, degrees: float, behind: float = 0.0) -> Mesh:
        return mesh.moved((0, 0, -behind)).turned(2, degrees).turned(1, 22).moved((0.55, 1.15, -1.0))

    return [
        *painted("wing.L", WHITE, placed(feather(2.1, 0.3, 0.05), 52)),
        *painted("wing.L", BLUE, placed(feather(1.2, 0.19, 0.04), 52, 0.06), placed(feather(1.6, 0.2, 0.04), 22, -0.08)),
        *painted("wing.L", DARK, drum(0.22, 0.16).turned(0, 90).moved((0.55, 1.15, -1.02))),
        *lit("wing.L", placed(box((1.15, 1.85), (0.03, 0.1), (-0.065, 0.065), 0), 52)),
    ]


def torso() -> Rig:
    rig = Rig(paired({"chest": (None, (0, 0, 0)), "head": ("chest", (0, 1.4, 0)), "shoulders": ("chest", (0, 1.0, 0)), "wing.L": ("chest", (0.55, 1.15, -1.0))}))
    chest = stack(level(0.35, (-0.5, 0.5), (-0.4, 0.42), 0.15), level(0.85, (-0.85, 0.85), (-0.55, 0.78), 0.25), level(1.36, (-0.8, 0.8), (-0.5, 0.4), 0.2))
    pack = stack(level(0.4, (-0.6, 0.6), (-0.95, -0.4), 0.12), level(1.1, (-0.62, 0.62), (-1.08, -0.4), 0.16), level(1.48, (-0.45, 0.45), (-0.85, -0.4), 0.12))
    vents = [box((0.3, 0.62), (y, y + 0.05), (0.4, 0.8 - (y - 0.85) * 0.72)) for y in (0.92, 1.02, 1.12)]
    rig.add_stiff_parts([
        *painted("chest", DARK, drum(0.4, 0.3).moved((0, 0.15, 0)), drum(0.2, 0.15).moved((0, 1.4, 0)), hinge(0.26, 1.05, (0, 1.0, 0)), pack),
        *painted("chest", BLUE, chest),
        *painted("chest", WHITE, plate([(0.3, 1.42), (0.62, 1.3), (0.92, 0.85), (0.55, 0.25), (0.3, 0.25)], (-0.2, 0.2))),
        *painted("chest", ORANGE, plate([(-0.8, 1.56), (-1.18, 1.15), (-1.08, 0.5), (-0.8, 0.45)], (-0.17, 0.17))),
        *lit("chest", ball(0.11, (0, 0.88, 0.86)), box((-0.04, 0.04), (0.7, 1.1), (-1.2, -1.0), 0)),
        *both_sides(painted("chest", ORANGE, *vents) + nozzle("chest", 0.3, 35, (0.42, 0.55, -0.85)) + wing()),
        *head(),
    ])

    def wings(degrees: float) -> Pose:
        return {"wing.L": (0, 0, degrees), "wing.R": (0, 0, -degrees)}

    rig.add_clip("Idle", 3, lambda at: wings(4 + 2 * wave_at(at)) | {"head": (0, 6 * wave_at(at, 0.3), 0)})
    rig.add_clip("Fly", 1, lambda at: wings(-30 + 2 * wave_at(at)) | {"chest": (10, 0, 0), "head": (-10, 0, 0)})
    rig.add_clip("Wreck", 1.2, lambda at: wings(-75 * eased(at)) | {"chest": (32 * eased(at), 0, 8 * at), "head": (25 * eased(at), 0, 0)})
    return rig


def arm() -> Parts:
    guard = solid([(x, y, z * deep) for z in (-1, 1) for x, y, deep in ((0.85, 0.5, 0.36), (0.9, -0.1, 0.48), (1.55, 0.62, 0.4), (1.95, 0.2, 0.3), (1.7, -0.28, 0.44))], 0.04)
    forearm = plate([(-0.55, -0.7), (0.2, -0.62), (1.05, -0.72), (1.05, -1.15), (-0.3, -1.25)], (1.14, 1.7), 0.05)
    barrel = turned_part([(0.1, 1.0), (0.1, 1.3), (0.19, 1.3), (0.21, 1.2), (0.21, 0.95), (0.14, 0.9), (0.14, 0.3), (0.2, 0.25), (0.2, -0.3)])

    def ahead(mesh: Mesh) -> Mesh:
        return mesh.turned(0, 90).moved((1.42, -0.94, 1.15))

    return [
        *painted("arm.L", WHITE, guard, forearm),
        *painted("arm.L", ORANGE, solid([(x, y, z * 0.2) for z in (-1, 1) for x, y in ((1.2, 0.5), (1.55, 0.72), (2.05, 0.26), (1.8, 0.1))])),
        *painted("arm.L", DARK, box((1.2, 1.58), (-0.8, -0.1), (-0.22, 0.2)), hinge(0.2, 0.33, (1.42, -0.9, -0.1))),
        *painted("arm.L", BLUE, plate([(-0.95, -0.6), (0.1, -0.68), (0.9, -0.85), (0.7, -1.1), (-0.3, -1.15)], (1.72, 1.82))),
        *lit("arm.L", box((1.1, 1.5), (0.05, 0.11), (-0.475, 0.475), 0), box((1.3, 1.54), (-1.0, -0.85), (-0.51, -0.3), 0)),
        *painted("barrel.L", STEEL, ahead(barrel)),
        *lit("barrel.L", *(ahead(drum(0.165, 0.03).moved((0, at, 0))) for at in (0.45, 0.6, 0.75, 1.1))),
    ]


def arms() -> Rig:
    rig = Rig(paired({"shoulders": (None, (0, 0, 0)), "arm.L": ("shoulders", (1.2, 0, 0)), "barrel.L": ("arm.L", (1.42, -0.94, 1.15))}))
    rig.add_stiff_parts(both_sides(arm()))
    rig.add_clip("Idle", 3, lambda at: {f"arm.{side}": (2 * wave_at(at, delay), 0, 0) for side, delay in (("L", 0), ("R", 0.2))})
    rig.add_clip("Wreck", 1.2, lambda at: {"arm.L": (35 * eased(at), 0, 0), "arm.R": (15 * eased(at), 0, 0)})

    def add_recoil(name: str, side: str) -> None:
        def kick(at: float) -> float:
            return wave_at(at**0.4 / 2)

        rig.add_clip(name, 0.2, lambda at: {f"arm.{side}": (-5 * kick(at), 0, 0)}, lambda at: {f"arm.{side}": (0, 0, -0.25 * kick(at)), f"barrel.{side}": (0, 0, -0.5 * kick(at))}, CLIP_RATE)

    add_recoil("FireLeft", "L")
    add_recoil("FireRight", "R")
    return rig


def main(folder: Path) -> None:
    for make in (legs, torso, arms):
        make().save(folder / f"{make.__name__}.glb")
