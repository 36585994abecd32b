"""Small pieces of geometry, and ways to place and join them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]


@dataclass
class Mesh:
    positions: Array
    normals: Array
    uvs: Array
    colors: Array
    triangles: NDArray[np.int64]

    def moved(self, offset: ArrayLike) -> "Mesh":
        return replace(self, positions=self.positions + np.asarray(offset))

    def turned(self, axis: int, degrees: float) -> "Mesh":
        first, second, angle = (axis + 1) % 3, (axis + 2) % 3, np.radians(degrees)
        matrix = np.eye(3)
        matrix[first, first] = matrix[second, second] = np.cos(angle)
        matrix[first, second], matrix[second, first] = np.sin(angle), -np.sin(angle)
        return replace(self, positions=self.positions @ matrix, normals=self.normals @ matrix)

    def mirrored(self) -> "Mesh":
        flip = np.array([-1.0, 1, 1])
        return replace(self, positions=self.positions * flip, normals=self.normals * flip, triangles=self.triangles[:, ::-1])

    def scaled(self, factors: ArrayLike) -> "Mesh":
        return replace(self, positions=self.positions * np.asarray(factors), normals=unit(self.normals / np.asarray(factors)))

    def tinted(self, color: ArrayLike) -> "Mesh":
        return replace(self, colors=self.colors * np.asarray(color))


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))


def join(meshes: Sequence[Mesh]) -> Mesh:
    starts = np.cumsum([0] + [len(mesh.positions) for mesh in meshes])
    return Mesh(
        np.concatenate([mesh.positions for mesh in meshes]),
        np.concatenate([mesh.normals for mesh in meshes]),
        np.concatenate([mesh.uvs for mesh in meshes]),
        np.concatenate([mesh.colors for mesh in meshes]),
        np.concatenate([mesh.triangles + start for mesh, start in zip(meshes, starts)]),
    )


def sheet(points: Array, uvs: Array, normals: Array | None = None) -> Mesh:
    """A grid of points. Seen from the front, its rows run down and its columns run right."""
    rows, columns = points.shape[:2]
    if normals is None:
        normals = unit(np.cross(np.gradient(points, axis=0), np.gradient(points, axis=1)))
    corner = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).reshape(-1, 1)
    triangles = (corner + np.array([0, columns, 1, 1, columns, columns + 1])).reshape(-1, 3)
    return Mesh(points.reshape(-1, 3), normals.reshape(-1, 3), uvs.reshape(-1, 2), np.ones((rows * columns, 3)), triangles)


def block(half: Sequence[float], bevel: float, random: np.random.Generator) -> Mesh:
    """A box with rounded edges. Its texture runs along its longer sides, one repeat to the metre."""
    extents = np.asarray(half)
    stops = [np.array([-side, bevel - side, side - bevel, side]) for side in half]
    faces = []
    for axis in range(3):
        for sign in (1, -1):
            down, across = ((axis + 1) % 3, (axis + 2) % 3)[::sign]
            points = np.zeros((4, 4, 3))
            points[..., axis], points[..., down], points[..., across] = sign * half[axis], stops[down][:, None], stops[across]
            core = np.clip(points, bevel - extents, extents - bevel)
            normals = unit(points - core)
            order = [across, down] if half[across] >= half[down] else [down, across]
            faces.append(sheet(core + normals * bevel, points[..., order] + random.random(2), normals))
    return join(faces)


def lathe(profile: ArrayLike, segments: int, turns: tuple[float, float] = (0.0, 1.0)) -> Mesh:
    """Turns (radius, height) points, listed downwards, about Y. The texture runs along them."""
    outline = np.asarray(profile, dtype=np.float64)
    radius, height = outline[:, :1], outline[:, 1:]
    angle = np.linspace(*turns, segments + 1) * 2 * np.pi
    slope = unit(np.gradient(outline, axis=0))
    around, up = np.stack([np.sin(angle), 0 * angle, np.cos(angle)], -1), np.array([0.0, 1.0, 0.0])
    points = radius[..., None] * around + height[..., None] * up
    normals = -slope[:, 1, None, None] * around + slope[:, 0, None, None] * up
    length = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(outline, axis=0), axis=1))])
    uvs = np.stack(np.broadcast_arrays(length[:, None], angle * radius.max()), -1)
    return sheet(points, uvs, normals)


def ball(radius: float, center: Sequence[float] = (0, 0, 0), rings: int = 8, segments: int = 14) -> Mesh:
    angle = np.linspace(0, np.pi, rings + 1)
    return lathe(np.stack([np.sin(angle), np.cos(angle)], -1) * radius, segments).moved(center)
