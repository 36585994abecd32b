"""Makes a skinned robot with three clips, and a file of its bare skeleton with a fourth."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from glb import Material, Writer
from meshes import Array, Mesh, block, join, lathe

UNSIGNED_BYTE = 5121
FRAME_RATE = 24
# Each joint's parent, and where it is at rest. The robot faces +Z, so its left is +X.
JOINTS: dict[str, tuple[str | None, tuple[float, float, float]]] = {
    "hips": (None, (0, 0.72, 0)),
    "chest": ("hips", (0, 0.9, 0)),
    "head": ("chest", (0, 1.24, 0)),
    "antenna": ("head", (0, 1.62, 0)),
    **{f"arm.{side}": ("chest", (0.31 * x, 1.14, 0)) for side, x in (("L", 1), ("R", -1))},
    **{f"forearm.{side}": (f"arm.{side}", (0.31 * x, 0.9, 0)) for side, x in (("L", 1), ("R", -1))},
    **{f"thigh.{side}": ("hips", (0.12 * x, 0.68, 0)) for side, x in (("L", 1), ("R", -1))},
    **{f"shin.{side}": (f"thigh.{side}", (0.12 * x, 0.38, 0)) for side, x in (("L", 1), ("R", -1))},
}
NAMES = list(JOINTS)
SHELL = Material("shell", color=(0.85, 0.36, 0.08), roughness=0.4)
RUBBER = Material("rubber", color=(0.06, 0.065, 0.08), roughness=0.6)
LAMP = Material("lamp", color=(0, 0, 0), emissive=(0.25, 0.9, 1))
EYE_HEIGHT = 1.44

# A mesh, the joint that moves it, and the joint that takes over below that joint's height.
Piece = tuple[Mesh, str, str | None]
# From the share of the clip that has passed to each joint's turn about X, Y and Z, in degrees.
Pose = Callable[[float], dict[str, tuple[float, float, float]]]


def ball(radius: float, center: Sequence[float]) -> Mesh:
    angle = np.linspace(0, np.pi, 9)
    return lathe(np.stack([np.sin(angle), np.cos(angle)], -1) * radius, 14).moved(center)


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


def skinned(writer: Writer, material: Material, parts: Sequence[Piece]) -> dict[str, Any]:
    joints, weights = [], []
    for mesh, upper, lower in parts:
        below = JOINTS[lower or upper][1][1] - mesh.positions[:, 1]
        share = np.clip(0.5 + below / 0.24, 0, 1) * (lower is not None)
        pairs = np.stack([1 - share, share, 0 * share, 0 * share], -1)
        weights.append(pairs)
        joints.append(np.array([NAMES.index(upper), NAMES.index(lower or upper), 0, 0]) * (pairs > 0))
    primitive = writer.primitive(join([mesh for mesh, _, _ in parts]), material)
    numbers = np.concatenate(joints).astype("u1")
    layout = {"componentType": UNSIGNED_BYTE, "count": len(numbers), "type": "VEC4"}
    primitive["attributes"]["JOINTS_0"] = writer.add("accessors", {"bufferView": writer.view(numbers.tobytes()), **layout})
    primitive["attributes"]["WEIGHTS_0"] = writer.attribute(np.concatenate(weights))
    return primitive


def skeleton() -> Writer:
    writer = Writer()
    for name, (parent, place) in JOINTS.items():
        node: dict[str, Any] = {"name": name, "translation": np.subtract(place, JOINTS[parent][1] if parent else 0).tolist()}
        children = [NAMES.index(child) for child, (its_parent, _) in JOINTS.items() if its_parent == name]
        writer.add("nodes", node | ({"children": children} if children else {}))
    writer.add("scenes", {"nodes": [0]})
    return writer


def quaternion(degrees: tuple[float, float, float]) -> list[float]:
    (sx, sy, sz), (cx, cy, cz) = np.sin(np.radians(degrees) / 2), np.cos(np.radians(degrees) / 2)
    return [sx * cy * cz + cx * sy * sz, cx * sy * cz - sx * cy * sz, cx * cy * sz + sx * sy * cz, cx * cy * cz - sx * sy * sz]


def add_channel(writer: Writer, node: int, path: str, times: Array, values: Array, interpolation: str = "LINEAR") -> None:
    """Adds it to the last clip."""
    clip = writer.lists["animations"][-1]
    clip["channels"].append({"sampler": len(clip["samplers"]), "target": {"node": node, "path": path}})
    clip["samplers"].append({"input": writer.attribute(times[:, None]), "output": writer.attribute(values), "interpolation": interpolation})


def add_clip(writer: Writer, name: str, seconds: float, pose: Pose, lifts: Sequence[float]) -> None:
    """`lifts` are the heights of the hips above rest, evenly spread, which a spline eases between."""
    writer.add("animations", {"name": name, "channels": [], "samplers": []})
    shares = np.linspace(0, 1, round(seconds * FRAME_RATE) + 1)
    for joint in pose(0):
        turns = np.array([quaternion(pose(share)[joint]) for share in shares])
        add_channel(writer, NAMES.index(joint), "rotation", shares * seconds, turns)
    keys = np.zeros((len(lifts), 3, 3))
    keys[:, 1, 1] = JOINTS["hips"][1][1] + np.array(lifts)
    add_channel(writer, 0, "translation", np.linspace(0, seconds, len(lifts)), keys.reshape(-1, 3), "CUBICSPLINE")


def wave_at(share: float, delay: float = 0) -> float:
    return float(np.sin((share - delay) * 2 * np.pi))


def idle(share: float) -> dict[str, tuple[float, float, float]]:
    sway = wave_at(share)
    arms = {"arm.L": (0, 0, 9 + 3 * sway), "arm.R": (0, 0, -9 - 3 * sway), "forearm.L": (-18, 0, 0), "forearm.R": (-18, 0, 0)}
    return {"head": (0, 14 * sway, 0), "antenna": (0, 0, 12 * wave_at(share, 0.2)), **arms}


def walk(share: float) -> dict[str, tuple[float, float, float]]:
    pose: dict[str, tuple[float, float, float]] = {"chest": (5, 9 * wave_at(share), 0), "antenna": (-14 + 12 * wave_at(2 * share), 0, 0)}
    for side, delay, x in (("L", 0.0, 1), ("R", 0.5, -1)):
        pose[f"thigh.{side}"] = (32 * wave_at(share, delay) - 8, 0, 0)
        pose[f"shin.{side}"] = (8 + 50 * max(0.0, wave_at(share, delay + 0.2)), 0, 0)
        pose[f"arm.{side}"] = (-38 * wave_at(share, delay), 0, 9 * x)
        pose[f"forearm.{side}"] = (-40, 0, 0)
    return pose


def jump(share: float) -> dict[str, tuple[float, float, float]]:
    lift = float(np.sin(share * np.pi))
    pose: dict[str, tuple[float, float, float]] = {}
    for side, x in (("L", 1), ("R", -1)):
        pose |= {f"arm.{side}": (0.0, 0.0, x * (9 + 125 * lift)), f"thigh.{side}": (-50 * lift, 0, 9 * x * lift), f"shin.{side}": (85 * lift, 0, 0)}
    return pose


def wave(share: float) -> dict[str, tuple[float, float, float]]:
    return {"arm.R": (0, 0, -112), "forearm.R": (0, 0, -42 + 30 * wave_at(share)), "arm.L": (0, 0, 10), "head": (0, 0, -9), "chest": (0, 0, -4)}


def robot() -> Writer:
    writer = skeleton()
    binds = np.tile(np.eye(4), (len(NAMES), 1, 1))
    binds[:, 3, :3] = [np.negative(place) for _, place in JOINTS.values()]
    writer.add("skins", {"joints": list(range(len(NAMES))), "inverseBindMatrices": writer.attribute(binds.reshape(-1, 16))})
    eyes = join([block((0.035, 0.055, 0.012), 0.011, np.random.default_rng(1)).moved((0.085 * x, EYE_HEIGHT, 0.213)) for x in (1, -1)])
    blink = {"POSITION": writer.attribute((EYE_HEIGHT - eyes.positions) * np.array([0, 0.85, 0]))}
    body = [skinned(writer, material, parts) for material, parts in pieces()]
    for name, primitives in (("body", body), ("eyes", [skinned(writer, LAMP, [(eyes, "head", None)]) | {"targets": [blink]}])):
        node = writer.add("nodes", {"name": name, "skin": 0, "mesh": writer.add("meshes", {"name": name, "primitives": primitives})})
        writer.lists["scenes"][0]["nodes"].append(node)

    add_clip(writer, "Idle", 2, idle, (0, -0.012, 0))
    add_channel(writer, node, "weights", np.array([0, 1.4, 1.6]), np.array([[0.0], [1], [0]]), "STEP")
    add_clip(writer, "Walk", 1, walk, (0, -0.06, 0, -0.06, 0))
    add_clip(writer, "Jump", 0.75, jump, (0, 0.45, 0))
    return writer


def main(folder: Path) -> None:
    robot().save(folder / "robot.glb")
    moves = skeleton()
    add_clip(moves, "Wave", 0.75, wave, (0, 0))
    moves.save(folder / "robot_moves.glb")
