"""Makes the maps that the sample terrains are painted with, and a height image."""

import io
from pathlib import Path

import numpy as np
from PIL import Image

from glb import save
from textures import Maps, mix, noise, step, surface

SIZE = 256


def grass() -> Maps:
    blades = noise(SIZE, 21, 0.35)
    color = mix((0.27, 0.42, 0.14), (0.47, 0.53, 0.20), step(-2.2, 2.2, noise(SIZE, 22, 1.1)))
    return surface(color * (1 + 0.09 * blades)[..., None], 0.4 * blades, np.ones_like(blades))


def rock() -> Maps:
    """Beds that lie level, with cracks between them."""
    beds = noise(SIZE, 23, 1.5, 3.5)
    cracks = 1 - step(0, 0.16, np.abs(noise(SIZE, 24, 1.7, 2.0)))
    color = mix((0.40, 0.37, 0.35), (0.60, 0.54, 0.47), step(-2, 2, beds))
    color *= (1 + 0.05 * noise(SIZE, 25, 0.6) - 0.22 * cracks)[..., None]
    return surface(color, 5 * beds - 1.5 * cracks, np.ones_like(beds))


def valley(size: int = 129) -> Image.Image:
    """A winding valley from the top of the image to its bottom, in 16 bits."""
    down, across = np.mgrid[0:size, 0:size] / (size - 1) * 2 - 1
    from_river = np.abs(across - 0.2 * np.sin(down * 3.4 + 2.6))
    banks = step(0.02, 0.75, from_river + 0.05 * noise(size, 26, 2.2))
    heights = 0.04 + 0.07 * step(0.03, 0.2, from_river) + banks * (0.55 + 0.1 * noise(size, 27, 2.1) - 0.2 * down)
    return Image.fromarray((np.clip(heights, 0, 1) * 65535).round().astype(np.uint16))


def write(path: Path, image: Image.Image) -> None:
    encoded = io.BytesIO()
    image.save(encoded, "jpeg" if path.suffix == ".jpg" else "png", quality=90, optimize=True)
    save(path, encoded.getvalue())


def main(folder: Path) -> None:
    stone = rock()
    images = {"grass.jpg": grass().color, "rock.jpg": stone.color, "rock_normal.jpg": stone.normal, "valley.png": valley()}
    for name, image in images.items():
        if image is not None:
            write(folder / name, image)
