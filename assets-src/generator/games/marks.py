"""White images with alpha, for sights, smoke and shade."""

from pathlib import Path

import numpy as np

from ground import write
from meshes import Array
from textures import image, noise, step

SIDE = 128
X, Y = np.meshgrid(np.linspace(-1, 1, SIDE), np.linspace(1, -1, SIDE))
RADIUS = np.hypot(X, Y)


def inked(depth: Array) -> Array:
    """White where `depth` is above 0, with a dark edge that shows against any background."""
    return np.stack([*[step(-0.015, 0.015, depth)] * 3, np.maximum(step(-0.015, 0.015, depth), 0.55 * step(-0.13, -0.05, depth))], -1)


def white(alpha: Array) -> Array:
    return np.stack([*[np.ones_like(alpha)] * 3, alpha], -1)


def main(folder: Path) -> None:
    nearer, farther = np.minimum(np.abs(X), np.abs(Y)), np.maximum(np.abs(X), np.abs(Y))
    lumps = noise(SIDE, 40, 1.7)
    puff = white(step(0, 0.6, 0.85 - RADIUS + 0.13 * lumps) * step(0, 0.15, 1 - RADIUS))
    puff[..., :3] = (0.8 + 0.09 * lumps)[..., None]
    images = {
        "sight": inked(np.maximum(np.minimum(0.075 - np.abs(RADIUS - 0.72), nearer - 0.2), 0.14 - RADIUS)),
        "brackets": inked(np.minimum(0.04 - np.abs(farther - 0.84), nearer - 0.45)),
        "arrow": inked(np.minimum(0.16 - np.abs(Y + 0.8 * np.abs(X) - 0.5), 0.75 - np.abs(X))),
        "puff": puff,
        "glow": white(np.exp(-6 * RADIUS**2) * step(0, 0.3, 1 - RADIUS)),
        "square": white(np.ones((4, 4))),
        "shade": white(1 - step(-0.6, 1, X)),
    }
    for name, pixels in images.items():
        write(folder / f"{name}.png", image(pixels))
