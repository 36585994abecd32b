"""Draws the samples' pixel art. The frames of a sheet stand in one row."""

from pathlib import Path

import numpy as np
from PIL import Image

from ground import write
from meshes import Array

Color = tuple[int, int, int]
OUTLINE = (38, 26, 44)


def grid(width: int, height: int) -> tuple[Array, Array]:
    """Pixels to the right of the middle, and up from the bottom."""
    right, up = np.meshgrid(np.arange(width) - (width - 1) / 2, np.arange(height)[::-1] + 0.5)
    return right, up


def painted(layers: list[tuple[Array, Color]], is_outlined: bool = True) -> Array:
    """Each layer covers the pixels where its field is above 0."""
    frame = np.zeros((*layers[0][0].shape, 4))
    for field, color in layers:
        frame[field > 0] = (*color, 255)
    inked = frame[..., 3] > 0
    beside = np.any([np.roll(inked, way, axis) for way in (-1, 1) for axis in (0, 1)], axis=0)
    frame[beside & ~inked & is_outlined] = (*OUTLINE, 255)
    return frame


def coin(phase: float) -> Array:
    x, y = grid(16, 16)
    width = max(abs(np.cos(phase * np.pi)), 0.2)
    radius = np.hypot(x / width, y - 8)
    shine = np.minimum(4.6 - radius, 1.3 - np.abs(x / width - (y - 8) * 0.6 + 1))
    return painted([(6.6 - radius, (214, 138, 24)), (5.2 - radius, (255, 204, 48)), (shine, (255, 246, 176))])


def flame(phase: float) -> Array:
    x, y = grid(16, 24)
    lean = np.sin(y * 0.45 - phase * 2 * np.pi) * y * 0.09
    top = 20 + 2.5 * np.sin(phase * 4 * np.pi)
    body = 6.5 * np.sin(np.pi * np.clip(y / top, 0, 1) ** 0.55) - np.abs(x - lean)
    return painted([(body - 0.1, (226, 62, 24)), (body - 1.8, (255, 150, 32)), (body - 3.8, (255, 238, 150))], False)


def slime(phase: float) -> Array:
    x, y = grid(20, 16)
    squash = 1 + 0.2 * np.sin(phase * 2 * np.pi)
    body = np.minimum(1 - np.hypot(x / (7 * squash), (y - 3) * squash / 8.5), y - 1)
    lit = np.minimum(body, 1 - np.hypot((x + 1.5) / (6 * squash), (y - 5) * squash / 7))
    eyes = np.minimum(0.7 - np.abs(np.abs(x - 1) - 2.5), 1.1 - np.abs(y - 6 / squash))
    gleam = 1.2 - np.hypot(x + 3, y - 9.5 / squash)
    return painted([(body, (108, 62, 176)), (lit, (164, 112, 232)), (gleam, (240, 226, 255)), (eyes, OUTLINE)])


def pine() -> Array:
    x, y = grid(32, 52)
    layers = [(np.minimum(2 - np.abs(x), np.minimum(y - 1, 12 - y)), (104, 66, 44))]
    for tier in range(4):
        rise = y - 8 - tier * 9 - np.cos(x * 1.3) * 0.8
        bough = np.minimum(rise, 14 - tier * 2.3 - np.abs(x) - rise * (0.75 - tier * 0.08))
        layers += [(bough, (24, 88, 66)), (np.minimum(bough, rise - 2), (38, 126, 74))]
        layers.append((np.minimum(np.minimum(bough, rise - 3), -x - 1), (84, 168, 82)))
    return painted(layers)


def heart(is_full: bool) -> Array:
    x, y = grid(15, 14)
    shape = np.maximum(3.4 - np.hypot(np.abs(x) - 3, y - 9.4), np.minimum(y - 1.2 - np.abs(x) * 1.05, np.minimum(9 - y, 6.4 - np.abs(x))))
    full = [(shape, (226, 44, 66)), (1.2 - np.hypot(x + 3.4, y - 10.2), (255, 200, 206))]
    return painted(full if is_full else [(shape, (86, 70, 96))])


def main(folder: Path) -> None:
    sheets = {make.__name__: [make(frame / 6) for frame in range(6)] for make in (coin, flame, slime)}
    for name, frames in {**sheets, "pine": [pine()], "heart": [heart(True), heart(False)]}.items():
        write(folder / f"{name}.png", Image.fromarray(np.concatenate(frames, axis=1).astype(np.uint8)))
