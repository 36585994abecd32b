"""Makes the sounds, one in each format, and an image for particles."""

import io
from pathlib import Path

import numpy as np
import soundfile  # type: ignore[import-untyped, import-not-found, unused-ignore]
from PIL import Image

from glb import save
from meshes import Array

RATE = 22050
# The tune's notes in hertz, each half a second long. Tests listen for them.
NOTES = [440, 523.25, 659.26, 587.33, 523.25, 392] * 4


def plucked(hertz: float, seconds: float, decay: float, partials: dict[float, float]) -> Array:
    time = np.arange(round(seconds * RATE)) / RATE
    tone = sum(level * np.sin(2 * np.pi * hertz * ratio * time) * np.exp(-decay * ratio * time) for ratio, level in partials.items())
    return np.asarray(tone * np.minimum(1, np.minimum(time, seconds - time) / 0.01))


def hum() -> Array:
    """One second of whole cycles, so that it loops."""
    time = np.arange(RATE) / RATE
    return np.asarray(sum(0.35 / step * np.sin(2 * np.pi * 220 * step * time) for step in range(1, 6)))


def spark() -> bytes:
    x, y = np.abs(np.meshgrid(*[np.linspace(-1, 1, 64)] * 2))
    alpha = np.clip(1.6 * (1 - np.sqrt(x) - np.sqrt(y)) + 0.7 * np.exp(-14 * (x * x + y * y)), 0, 1)
    encoded = io.BytesIO()
    Image.fromarray((np.stack([*[np.ones_like(alpha)] * 3, alpha], -1) * 255).round().astype(np.uint8)).save(encoded, "png")
    return encoded.getvalue()


def main(folder: Path) -> None:
    tune = np.concatenate([plucked(note, 0.5, 3, {1: 0.4, 2: 0.12, 3: 0.05}) for note in NOTES])
    for name, samples in (("chime.wav", plucked(880, 0.6, 5, {1: 0.5, 2.76: 0.25})), ("hum.mp3", hum()), ("tune.ogg", tune)):
        encoded = io.BytesIO()
        soundfile.write(encoded, samples, RATE, format=name[-3:])
        save(folder / name, encoded.getvalue())
    save(folder / "spark.png", spark())
