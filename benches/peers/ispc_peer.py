"""The peer of the texture bake: Pillow makes the mips, and Intel's ISPC compressor encodes them, on every core."""

import multiprocessing
import sys
from pathlib import Path

import ispc_texcomp  # type: ignore[import-not-found, import-untyped, unused-ignore]
from PIL import Image


def bake(path: Path) -> None:
    level, settings, blocks = Image.open(path).convert("RGBA"), ispc_texcomp.BC7EncSettings.from_profile("veryfast"), []
    while True:
        whole = level if level.width >= 4 else level.resize((4, 4))
        blocks.append(ispc_texcomp.compress_blocks_bc7(ispc_texcomp.RGBASurface(whole.tobytes(), *whole.size), settings))
        if level.width == 1:
            break
        level = level.reduce(2)
    path.with_suffix(".bc7").write_bytes(b"".join(blocks))


if __name__ == "__main__":
    with multiprocessing.Pool() as pool:
        pool.map(bake, map(Path, sys.argv[1:]), chunksize=1)
