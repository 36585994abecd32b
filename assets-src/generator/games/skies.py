"""Paints panoramas of an evening above a sea of clouds. Colours are linear."""

import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import ndimage  # type: ignore[import-untyped, import-not-found, unused-ignore]

from glb import save
from meshes import Array, unit
from rig import Vector
from textures import image, mix, noise, step


@dataclass
class Evening:
    width: int
    # The way to the sun.
    sun: Vector
    zenith: Vector
    middle: Vector
    horizon: Vector
    glow: Vector
    cloud_light: Vector
    cloud_shade: Vector


def sample(field: Array, x: Array, z: Array) -> Array:
    """The field repeats every unit."""
    return np.asarray(ndimage.map_coordinates(field, [z % 1 * len(field), x % 1 * len(field)], order=1, mode="grid-wrap"))


def billows(size: int = 1024) -> Array:
    """Heaps of ever smaller domes, from about 0 to 1."""
    random, heights = np.random.default_rng(3), 0.16 * noise(size, 30, 2.6)
    for spacing in (110, 48, 21, 9):
        seeds = np.tile(random.random((size, size)) > 1 / spacing**2, (2, 2))
        gaps = np.roll(ndimage.distance_transform_edt(seeds)[size // 2 : -size // 2, size // 2 : -size // 2], size // 2, (0, 1))
        heights -= np.minimum(gaps / spacing, 1.1) ** 2 * (spacing / 110) ** 0.9 * 0.75
    return np.asarray((heights - heights.mean()) / heights.std() / 5 + 0.5)


def clear_sky(evening: Evening, ways: Array) -> Array:
    up, toward = np.maximum(ways[..., 1], 0), ways @ unit(np.array(evening.sun))
    low = mix(evening.horizon, evening.glow, step(0.2, 1.1, toward))
    sky = mix(low, mix(evening.middle, evening.zenith, step(0.1, 0.75, up)), 1 - np.exp(-up * (8 - 3.5 * np.maximum(toward, 0))))
    return mix(sky, (1, 0.9, 0.7), np.clip(0.8 * np.exp((toward - 1) * 160) + np.exp((toward - 1) * 2500), 0, 1))


def with_moon(sky: Array, ways: Array, place: Vector, radius: float, sun: Vector) -> Array:
    center = unit(np.array(place))
    across = (ways - center * (ways @ center)[..., None]) / radius
    out = np.linalg.norm(across, axis=-1) + 9 * (ways @ center < 0)
    near = out < 1.01
    normal = across[near] - center * np.sqrt(np.maximum(1 - out[near] ** 2, 0))[:, None]
    seas = step(-1.2, 1.2, sample(noise(512, 31, 1.45), normal[:, 0] * 0.3 + normal[:, 2] * 0.2, normal[:, 1] * 0.35))
    light = step(-0.12, 0.9, normal @ unit(np.array(sun) + (0, 0.35, 0))) * (0.55 + 0.45 * seas) + 0.03 * seas + 0.06 * out[near] ** 14
    cover = (1 - step(0.993, 1.005, out[near])) * step(0, 0.25, ways[near, 1])
    sky[near] += (light * cover)[:, None] * np.array([0.62, 0.5, 0.42])
    return sky


def with_wisps(sky: Array, ways: Array, evening: Evening) -> Array:
    x, z = (ways[..., axis] / (np.maximum(ways[..., 1], 0) + 0.09) / 13 for axis in (0, 2))
    field, toward = noise(1024, 32, 1.55, 2.5), ways @ unit(np.array(evening.sun))
    density, sunward = (sample(field, x + z / 3 + evening.sun[0] * shift, z + evening.sun[2] * shift) for shift in (0, 0.006))
    color = mix(np.array(evening.middle) * 1.2, mix(evening.cloud_light, evening.glow, step(0.3, 1, toward)), step(-0.6, 0.4, density - sunward))
    return mix(sky, color, 0.6 * step(0.3, 2.2, density) * step(0.02, 0.12, ways[..., 1]) * (1 - 0.75 * step(0.2, 0.7, ways[..., 1])))


def with_cloud_sea(sky: Array, haze: Array, azimuth: Array, elevation: Array, evening: Evening) -> Array:
    """Walks outwards along each column of the picture, and keeps what rises above all that is nearer."""
    field, distance = billows(), np.geomspace(0.02, 60, 2200)[:, None]
    x, z = distance * np.cos(azimuth) / 21, distance * np.sin(azimuth) / 21
    towers = step(0.2, 2.4, sample(noise(256, 33, 2.4), x / 3, z / 3)) * step(9, 26, distance)
    soft, (sun_x, _, sun_z) = ndimage.gaussian_filter(field, 1.5, mode="wrap"), evening.sun
    level = sample(field, x, z)
    slope = [sample(soft, x, z) - sample(soft, x + sun_x * reach, z + sun_z * reach) for reach in (0.004, 0.022)]
    light = step(-0.9, 1.1, 7 * slope[0] + 2.6 * slope[1] + 1.5 * (level - 0.55) + 0.5 * towers)
    color = mix(np.array(evening.cloud_shade) * (0.7 + 0.6 * level[..., None]), evening.cloud_light, light)
    color = mix(color, haze, np.broadcast_to(1 - np.exp(-distance / 24), level.shape))
    skyline = np.maximum.accumulate(np.arctan2(level * (0.85 + 4.2 * towers) - 1.7, distance), axis=0)
    for column in range(len(azimuth)):
        seen = np.searchsorted(skyline[:, column], elevation).clip(0, len(distance) - 1)
        cover = 1 - step(-0.004, 0.001, elevation - skyline[-1, column])
        seen[elevation > skyline[-1, column]] = skyline[:, column].argmax()
        sky[:, column] = mix(sky[:, column], color[seen, column], cover)
    # A floor hides what is straight below, and gives back less light.
    sky *= (0.25 + 0.75 * step(-0.9, -0.45, elevation))[:, None, None]
    is_low = (1 - step(0.09, 0.14, elevation))[:, None]
    return mix(sky, ndimage.gaussian_filter(sky, (1.3, 1.6, 0), mode=("nearest", "wrap", "nearest")), is_low)


def write(path: Path, evening: Evening, moon: Vector, moon_radius: float) -> None:
    width, random = evening.width, np.random.default_rng(4)
    azimuth = ((np.arange(width) + 0.5) / width - 0.5) * 2 * np.pi
    elevation = (0.5 - (np.arange(width // 2) + 0.5) / (width // 2)) * np.pi
    flat = np.cos(elevation)[:, None]
    ways = np.stack(np.broadcast_arrays(flat * np.cos(azimuth), np.sin(elevation)[:, None], flat * np.sin(azimuth)), -1)
    sky = clear_sky(evening, ways)
    haze = sky[width // 4].copy()
    stars = (random.random(ways.shape[:2]) < 0.0005 * flat) * random.random(ways.shape[:2]) ** 3 * step(0.25, 0.8, ways[..., 1])
    sky = with_wisps(with_moon(sky + 0.7 * stars[..., None], ways, moon, moon_radius, evening.sun), ways, evening)
    sky = np.clip(with_cloud_sea(sky, haze, azimuth, elevation, evening), 0, 1)
    encoded = io.BytesIO()
    image(np.where(sky < 0.0031308, 12.92 * sky, 1.055 * sky ** (1 / 2.4) - 0.055)).save(encoded, "jpeg", quality=94, subsampling=0)
    save(path, encoded.getvalue())


def duel(folder: Path) -> None:
    evening = Evening(4096, (-0.88, 0.16, -0.45), (0.012, 0.025, 0.11), (0.07, 0.11, 0.32), (0.62, 0.3, 0.34), (1.0, 0.5, 0.17), (1.0, 0.56, 0.4), (0.15, 0.13, 0.3))
    write(folder / "sky.jpg", evening, (0.62, 0.33, -0.72), 0.2)


def baths(folder: Path) -> None:
    evening = Evening(2048, (-0.85, 0.12, 0.5), (0.01, 0.03, 0.13), (0.035, 0.13, 0.36), (0.5, 0.34, 0.42), (1.0, 0.48, 0.16), (1.0, 0.5, 0.38), (0.12, 0.14, 0.3))
    write(folder / "sky.jpg", evening, (0.3, 0.42, -0.85), 0.07)
