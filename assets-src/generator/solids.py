"""Convex solids with flat faces and chamfered edges, for machines and masonry."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import ConvexHull  # type: ignore[import-untyped, import-not-found, unused-ignore]

from meshes import Array, Mesh, join, lathe, unit

# Faces are darker than their chamfers, as if the edges were worn, and darker towards the bottom.
FACE_SHADE, BOTTOM_SHADE = 0.8, 0.78


def inset(corners: Array, normal: Array, bevel: float) -> Array:
    spokes = corners - corners.mean(axis=0)
    corners = corners[np.argsort(np.arctan2(np.cross(spokes[0], spokes) @ normal, spokes @ spokes[0]))]
    back, ahead = (unit(np.roll(corners, way, axis=0) - corners) for way in (1, -1))
    shifts = (back + ahead) / np.maximum(np.linalg.norm(np.cross(back, ahead), axis=1, keepdims=True), 0.3)
    narrowest = np.linalg.norm(np.cross(corners.mean(axis=0) - corners, ahead), axis=1).min()
    return np.asarray(corners + shifts * min(bevel, float(narrowest) / 2))


def solid(points: ArrayLike, bevel: float = 0.03, tile: float = 2.0) -> Mesh:
    """The hull of the points. Its texture repeats every `tile` metres."""
    hull = ConvexHull(np.asarray(points, dtype=np.float64))
    planes, corners = np.unique(hull.equations.round(6) + 0.0, axis=0), hull.points[hull.vertices]
    if bevel:
        faces = [inset(corners[np.abs(corners @ plane[:3] + plane[3]) < 1e-3], plane[:3], bevel) for plane in planes]
        hull = ConvexHull(np.concatenate(faces))
    triangles, normals = hull.points[hull.simplices], hull.equations[:, :3]
    is_reversed = np.sum(np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]) * normals, axis=1) < 0
    triangles[is_reversed] = triangles[is_reversed, ::-1]
    positions, normals = triangles.reshape(-1, 3), np.repeat(normals, 3, axis=0)

    axes = np.array([[2, 1], [0, 2], [0, 1]])[np.abs(normals.round(4)).argmax(axis=1)]
    height = (positions[:, 1] - corners[:, 1].min()) / np.ptp(corners[:, 1])
    shade = np.where((normals @ planes[:, :3].T).max(axis=1) > 0.9999, FACE_SHADE, 1) * (BOTTOM_SHADE + (1 - BOTTOM_SHADE) * height)
    table = np.hstack([positions, normals, np.take_along_axis(positions, axes, 1) / tile, np.repeat(shade[:, None], 3, 1)])
    table, indices = np.unique(table.round(5), axis=0, return_inverse=True)
    return Mesh(table[:, :3], table[:, 3:6], table[:, 6:8], table[:, 8:], indices.reshape(-1, 3))


def level(y: float, x: Sequence[float], z: Sequence[float], cut: float = 0.0) -> Array:
    """The corners of a level rectangle between two x and two z, which `cut` makes an octagon."""
    sides = [(across, along, np.sign(np.mean(x) - across), np.sign(np.mean(z) - along)) for across in x for along in z]
    return np.array([(a + dx * cut * k, y, b + dz * cut * (1 - k)) for a, b, dx, dz in sides for k in (0, 1)])


def stack(*levels: Array, bevel: float = 0.03, tile: float = 2.0) -> Mesh:
    return solid(np.concatenate(levels), bevel, tile)


def box(x: Sequence[float], y: Sequence[float], z: Sequence[float], bevel: float = 0.02, tile: float = 2.0) -> Mesh:
    return stack(level(y[0], x, z), level(y[1], x, z), bevel=bevel, tile=tile)


def plate(outline: Sequence[tuple[float, float]], x: Sequence[float], bevel: float = 0.03) -> Mesh:
    """A shape of (z, y) points, as seen from the side, that runs between two x."""
    return solid([(across, y, z) for z, y in outline for across in x], bevel)


def polygon(y: float, radius: float, sides: int) -> Array:
    angle = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    return np.stack([radius * np.sin(angle), np.full(sides, y), radius * np.cos(angle)], -1)


def sector(radii: Sequence[float], degrees: Sequence[float], y: float) -> Array:
    return np.array([(radius * np.sin(angle), y, radius * np.cos(angle)) for radius in radii for angle in np.radians(degrees)])


def turned_part(profile: Sequence[tuple[float, float]], segments: int = 14) -> Mesh:
    """As `lathe`, with a sharp edge at each point."""
    return join([lathe(pair, segments) for pair in zip(profile, profile[1:])])


def drum(radius: float, half_length: float, segments: int = 14) -> Mesh:
    edge = min(radius, half_length) * 0.25
    top = [(0.0, half_length), (radius - edge, half_length), (radius, half_length - edge)]
    return turned_part(top + [(out, -up) for out, up in reversed(top)], segments)


def around(mesh: Mesh, count: int, start: float = 0.0) -> list[Mesh]:
    return [mesh.turned(1, start + 360 * index / count) for index in range(count)]
