"""Procedural textures that tile. Colours are sRGB, from 0 to 1."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from meshes import Array, unit


@dataclass
class Maps:
    color: Image.Image
    normal: Image.Image | None = None
    # Occlusion in red, roughness in green and metalness in blue.
    packed: Image.Image | None = None


def noise(size: int, seed: int, slope: float, stretch: float = 1.0) -> Array:
    """Noise of unit deviation whose spectrum falls with `slope`, drawn out along x by `stretch`."""
    frequencies = np.fft.fftfreq(size) * size
    radius = np.hypot(frequencies[None, :] * stretch, frequencies[:, None])
    white = np.fft.fft2(np.random.default_rng(seed).normal(size=(size, size)))
    field = np.fft.ifft2(white * (radius > 0) / np.maximum(radius, 2.0) ** slope).real
    return np.asarray(field / field.std())


def step(low: float, high: float, value: Array) -> Array:
    fraction = np.clip((value - low) / (high - low), 0, 1)
    return np.asarray(fraction * fraction * (3 - 2 * fraction))


def mix(first: ArrayLike, second: ArrayLike, share: Array) -> Array:
    return np.asarray(np.asarray(first) * (1 - share[..., None]) + np.asarray(second) * share[..., None])


def image(values: Array) -> Image.Image:
    return Image.fromarray((np.clip(values, 0, 1) * 255 + 0.5).astype(np.uint8))


def surface(color: Array, height: Array, roughness: Array, occlusion: Array | None = None) -> Maps:
    """`height` is in texels."""
    across, down = ((np.roll(height, -1, axis) - np.roll(height, 1, axis)) / 2 for axis in (1, 0))
    normal = unit(np.stack([-across, down, np.ones_like(height)], axis=-1))
    packed = np.stack([np.ones_like(height) if occlusion is None else occlusion, roughness, np.zeros_like(height)], -1)
    return Maps(image(color), image(normal / 2 + 0.5), image(packed))


def wood(size: int = 512) -> Maps:
    rows = np.arange(size)[:, None] / size
    rings = np.sin((rows * 26 + noise(size, 1, 2.2, 3.0) * 0.9) * 2 * np.pi)
    fibres = noise(size, 2, 0.7, 24.0)
    dark = np.clip(0.35 + 0.22 * rings**3 + 0.16 * fibres + 0.12 * noise(size, 3, 1.6, 4.0), 0, 1)
    color = mix((0.80, 0.61, 0.38), (0.46, 0.28, 0.14), dark)
    return surface(color, -0.9 * dark, 0.55 + 0.25 * dark)


def sandstone(size: int = 512) -> Maps:
    pits = step(1.7, 2.8, noise(size, 4, 0.9))
    color = mix((0.87, 0.78, 0.63), (0.76, 0.63, 0.47), step(-2, 2, noise(size, 5, 1.4, 3.0)))
    color *= (1 + 0.025 * noise(size, 6, 0.3) - 0.2 * pits)[..., None]
    return surface(color, 2.2 * noise(size, 7, 1.5) - 1.2 * pits, 0.85 + 0.1 * pits)


def paving(size: int = 1024, tiles: int = 8) -> Maps:
    """Octagons of terracotta, with small glazed squares between them."""
    down, across = (np.mgrid[0:size, 0:size] + 0.5) * tiles / size
    x, y = np.abs(across % 1 - 0.5), np.abs(down % 1 - 0.5)
    diagonal = (x + y - 0.8) / np.sqrt(2)
    is_glazed = (diagonal > 0).astype(np.float64)
    to_joint = np.where(diagonal > 0, diagonal, np.minimum(0.5 - np.maximum(x, y), -diagonal))
    to_joint = to_joint + 0.0016 * noise(size, 8, 1.0)
    inside = step(0.008, 0.018, to_joint)

    firing = np.random.default_rng(9).random((tiles, tiles))[down.astype(int), across.astype(int)]
    clay = mix((0.76, 0.50, 0.36), (0.85, 0.66, 0.50), np.clip(firing + 0.2 * noise(size, 10, 1.3), 0, 1))
    glaze = mix((0.10, 0.36, 0.46), (0.18, 0.52, 0.58), step(-2, 2, noise(size, 11, 1.5)))
    color = mix((0.56, 0.51, 0.44), mix(clay, glaze, is_glazed), inside)
    color *= (1 + 0.02 * noise(size, 12, 0.4))[..., None]
    height = 2.5 * step(0.004, 0.04, to_joint) + 0.8 * noise(size, 13, 1.6)
    roughness = 0.9 - inside * (0.35 + 0.35 * is_glazed - 0.06 * noise(size, 14, 1.2))
    return surface(color, height, roughness, 0.55 + 0.45 * step(0.0, 0.04, to_joint))


def plating(size: int = 256) -> Maps:
    """White paint, with seams between panels and some grime."""
    canvas = Image.new("L", (size * 4, size * 4))
    seams: list[list[tuple[float, float]]] = [[(0, 0.2), (0.3, 0.2), (0.4, 0.3), (0.8, 0.3), (0.9, 0.2), (1, 0.2)], [(0, 0.68), (1, 0.68)], [(0.6, 0.3), (0.6, 0.68)], [(0.13, 0.68), (0.13, 1)], [(0.13, 0), (0.13, 0.2)]]
    for seam in seams:
        ImageDraw.Draw(canvas).line([(x * size * 4, y * size * 4) for x, y in seam], fill=255, width=8)
    groove, grime = np.asarray(canvas.reduce(4)) / 255, step(0, 3, noise(size, 19, 1.2))
    return surface(mix((1, 1, 1), (0.45, 0.45, 0.5), np.maximum(0.7 * groove, 0.2 * grime)), -1.2 * groove, 0.38 + 0.3 * grime)


def marble(size: int = 512) -> Maps:
    """Nearly white, so that vertices can colour it."""
    veins = (1 - step(0, 0.09, np.abs(noise(size, 20, 1.9)))) * step(-1, 1.5, noise(size, 21, 1.8))
    cloud = step(-2.5, 2.5, noise(size, 22, 1.3))
    color = mix((0.97, 0.96, 0.95), (0.6, 0.6, 0.64), np.clip(0.45 * cloud + 0.45 * veins, 0, 1))
    return surface(color, 0.12 * noise(size, 23, 1.8) - 0.08 * veins, 0.5 + 0.2 * cloud + 0.2 * veins)


def bricks(size: int = 512, courses: int = 12) -> Maps:
    down, across = (np.mgrid[0:size, 0:size] + 0.5) * courses / size
    along = across / 3 + down.astype(int) % 2 / 2
    to_joint = np.minimum(0.5 - np.abs(down % 1 - 0.5), 3 * (0.5 - np.abs(along % 1 - 0.5))) + 0.015 * noise(size, 24, 1.0)
    firing = np.random.default_rng(25).random((courses, courses // 3))[down.astype(int), along.astype(int) % (courses // 3)]
    clay = mix((0.62, 0.33, 0.24), (0.84, 0.58, 0.42), np.clip(firing + 0.15 * noise(size, 26, 1.1), 0, 1))
    color = mix((0.8, 0.75, 0.66), clay, step(0.05, 0.09, to_joint))
    return surface(color, 2.2 * step(0.02, 0.14, to_joint) + 0.4 * noise(size, 27, 1.2), np.full((size, size), 0.85))


def mosaic(size: int = 256, tiles: int = 16) -> Maps:
    """Small glazed tiles, in diamonds of blue and white."""
    down, across = (np.mgrid[0:size, 0:size] + 0.5) * tiles / size
    row, column = down.astype(int), across.astype(int)
    diamond = (np.abs(row - (tiles - 1) / 2) + np.abs(column - (tiles - 1) / 2)).astype(int) // 2 % 4
    glazes = np.array([(0.95, 0.75, 0.3), (0.9, 0.93, 0.92), (0.12, 0.5, 0.68), (0.08, 0.25, 0.55)])
    inside = step(0.03, 0.1, 0.5 - np.maximum(np.abs(down % 1 - 0.5), np.abs(across % 1 - 0.5)))
    glaze = glazes[diamond] * (0.85 + 0.15 * np.random.default_rng(28).random((tiles, tiles, 1))[row, column])
    return surface(mix((0.7, 0.7, 0.66), glaze, inside), inside, 0.8 - 0.6 * inside)


def hedge(size: int = 256) -> Maps:
    leaves = step(-0.8, 1.6, noise(size, 29, 0.9))
    return surface(mix((0.07, 0.17, 0.07), (0.4, 0.56, 0.2), leaves), 3 * leaves, 0.9 - 0.3 * leaves)


def meadow(size: int = 512) -> Maps:
    """Nearly white: the land's vertices give it its colour."""
    grain = 0.86 + 0.05 * noise(size, 15, 0.4) + 0.04 * noise(size, 16, 1.2)
    return Maps(image(mix((1.0, 0.97, 0.9), (0.92, 1.0, 0.9), step(-1, 1, noise(size, 17, 1.3))) * grain[..., None]))


def foliage(size: int = 256) -> Maps:
    """A spray of leaves on a transparent ground."""
    random = np.random.default_rng(18)
    canvas = Image.new("RGBA", (size * 4, size * 4))
    pen = ImageDraw.Draw(canvas)
    along = np.linspace(0, 2 * np.pi, 20)
    outline = 0.062 * np.cos(along) + 0.022j * np.sin(along) * np.abs(np.sin(along))
    for _ in range(150):
        turn, reach, light = random.random(3)
        place = 0.5 + 0.5j + 0.42 * np.sqrt(reach) * np.exp(2j * np.pi * turn)
        points = (place + outline * np.exp(2j * np.pi * turn + 1j * random.normal(0, 0.7))) * size * 4
        fill = (int(72 + 70 * light), int(108 + 62 * light), int(42 + 26 * light), 255)
        pen.polygon([(point.real, point.imag) for point in points], fill=fill)
    return Maps(canvas.resize((size, size), Image.Resampling.BOX))
