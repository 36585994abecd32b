"""Skeletons, skinned meshes and clips, for a glTF writer."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from glb import Material, Writer
from meshes import Array, Mesh, join

UNSIGNED_BYTE = 5121
FRAME_RATE = 24

Vector = tuple[float, float, float]
# Each joint's parent, and where it is at rest. The first is the root.
Joints = dict[str, tuple[str | None, Vector]]
# A mesh, the joint that moves it, and the joint that takes over below that joint's height.
Piece = tuple[Mesh, str, str | None]
# From the share of the clip that has passed to three numbers for each joint that moves.
Motion = Callable[[float], dict[str, Vector]]


def quaternion(degrees: Vector) -> list[float]:
    (sx, sy, sz), (cx, cy, cz) = np.sin(np.radians(degrees) / 2), np.cos(np.radians(degrees) / 2)
    return [sx * cy * cz + cx * sy * sz, cx * sy * cz - sx * cy * sz, cx * cy * sz + sx * sy * cz, cx * cy * cz - sx * sy * sz]


def wave_at(share: float, delay: float = 0) -> float:
    return float(np.sin((share - delay) * 2 * np.pi))


class Rig(Writer):
    def __init__(self, joints: Joints) -> None:
        super().__init__()
        self.joints, self.names = joints, list(joints)
        for name in joints:
            node: dict[str, Any] = {"name": name, "translation": self.offset(name).tolist()}
            children = [self.names.index(child) for child, (parent, _) in joints.items() if parent == name]
            self.add("nodes", node | ({"children": children} if children else {}))
        self.add("scenes", {"nodes": [0]})

    def offset(self, joint: str) -> Array:
        parent, place = self.joints[joint]
        return np.asarray(np.subtract(place, self.joints[parent][1] if parent else 0))

    def add_skin(self) -> None:
        binds = np.tile(np.eye(4), (len(self.names), 1, 1))
        binds[:, 3, :3] = [np.negative(place) for _, place in self.joints.values()]
        self.add("skins", {"joints": list(range(len(self.names))), "inverseBindMatrices": self.attribute(binds.reshape(-1, 16))})

    def skinned(self, material: Material, parts: Sequence[Piece]) -> dict[str, Any]:
        joints, weights = [], []
        for mesh, upper, lower in parts:
            below = self.joints[lower or upper][1][1] - mesh.positions[:, 1]
            share = np.clip(0.5 + below / 0.24, 0, 1) * (lower is not None)
            pairs = np.stack([1 - share, share, 0 * share, 0 * share], -1)
            weights.append(pairs)
            joints.append(np.array([self.names.index(upper), self.names.index(lower or upper), 0, 0]) * (pairs > 0))
        primitive = self.primitive(join([mesh for mesh, _, _ in parts]), material)
        numbers = np.concatenate(joints).astype("u1")
        layout = {"componentType": UNSIGNED_BYTE, "count": len(numbers), "type": "VEC4"}
        primitive["attributes"]["JOINTS_0"] = self.add("accessors", {"bufferView": self.view(numbers.tobytes()), **layout})
        primitive["attributes"]["WEIGHTS_0"] = self.attribute(np.concatenate(weights))
        return primitive

    def add_mesh(self, name: str, primitives: list[dict[str, Any]]) -> int:
        node = self.add("nodes", {"name": name, "skin": 0, "mesh": self.add("meshes", {"name": name, "primitives": primitives})})
        self.lists["scenes"][0]["nodes"].append(node)
        return node

    def add_stiff_parts(self, parts: Sequence[tuple[str, Material, Mesh]]) -> None:
        """A whole model, each of whose parts follows one joint."""
        self.add_skin()
        materials = {material.name: material for _, material, _ in parts}.values()
        self.add_mesh("body", [self.skinned(each, [(mesh, joint, None) for joint, own, mesh in parts if own is each]) for each in materials])

    def add_channel(self, node: int, path: str, times: Array, values: Array, interpolation: str = "LINEAR") -> None:
        """Adds it to the last clip."""
        clip = self.lists["animations"][-1]
        clip["channels"].append({"sampler": len(clip["samplers"]), "target": {"node": node, "path": path}})
        clip["samplers"].append({"input": self.attribute(times[:, None]), "output": self.attribute(values), "interpolation": interpolation})

    def add_clip(self, name: str, seconds: float, turns: Motion, shifts: Motion = lambda _: {}, rate: int = FRAME_RATE) -> None:
        """`turns` are about X, Y and Z in degrees, and `shifts` are from rest."""
        self.add("animations", {"name": name, "channels": [], "samplers": []})
        shares = np.linspace(0, 1, round(seconds * rate) + 1)
        for joint in turns(0):
            keys = np.array([quaternion(turns(share)[joint]) for share in shares])
            self.add_channel(self.names.index(joint), "rotation", shares * seconds, keys)
        for joint in shifts(0):
            keys = np.array([self.offset(joint) + shifts(share)[joint] for share in shares])
            self.add_channel(self.names.index(joint), "translation", shares * seconds, keys)
