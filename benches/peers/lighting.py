"""The IBL bake beside the Khronos glTF-IBL-Sampler, which runs on lavapipe so that its work is CPU time too."""

import shutil
import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from bundles import Bundle
from measuring import Bench, Failure, Row, duration
from meshes import Array, unit

SIDE, MIPS, PROBES = 256, 6, 160


def write_panorama(path: Path) -> None:
    """A 1k landscape with noisy ground and a hard sun."""
    depth, across = np.mgrid[0:1:512j, 0:1024]
    ground = np.multiply.outer(0.2 + np.random.default_rng(1).random(depth.shape), [0.2, 0.3, 0.05])
    radiance = np.where((depth < 0.47 + 0.03 * np.sin(across * 0.05))[..., None], np.multiply.outer(0.5 + depth, [0.3, 0.5, 1.0]), ground)
    radiance[149:152, 699:702] = [60000, 54000, 42000]
    exponent = np.frexp(radiance.max(axis=-1, keepdims=True))[1]
    texels = np.concatenate([np.ldexp(radiance, 8 - exponent), exponent + 128], axis=-1)
    path.write_bytes(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 512 +X 1024\n" + texels.astype(np.uint8).tobytes())


def read_panorama(path: Path) -> Array:
    size, _, data = path.read_bytes().partition(b"\n\n")[2].partition(b"\n")
    height, width = map(int, size.split()[1::2])
    if data[:2] != b"\2\2":
        texels = np.frombuffer(data, np.uint8).reshape(height, width, 4)
    else:
        planes, at = bytearray(), 0
        for row in range(1, height + 1):
            at += 4
            while len(planes) < row * width * 4:
                is_run = data[at] > 128
                planes += data[at + 1 : at + 2] * (data[at] - 128) if is_run else data[at + 1 : at + 1 + data[at]]
                at += 2 if is_run else 1 + data[at]
        texels = np.frombuffer(planes, np.uint8).reshape(height, 4, width).transpose(0, 2, 1)
    return np.asarray(np.ldexp(texels[..., :3].astype(float), texels[..., 3:].astype(int) - 136))


def cube_directions(side: int) -> Array:
    t, s = (np.mgrid[0:side, 0:side] * 2 + 1) / side - 1
    one = np.ones_like(s)
    faces = [(one, -t, -s), (-one, -t, s), (s, one, t), (s, -one, -t), (s, -t, one), (-s, -t, -one)]
    return unit(np.array(faces).transpose(0, 2, 3, 1).reshape(-1, 3))


def brute_force(panorama: Array, normals: Array, roughness: float) -> Array:
    """The GGX lobe with the view along the normal, summed over every texel."""
    height, width, _ = panorama.shape
    polar, azimuth = np.meshgrid((np.arange(height) + 0.5) / height * np.pi, ((np.arange(width) + 0.5) / width - 0.5) * 2 * np.pi, indexing="ij")
    ways = np.stack([np.cos(azimuth) * np.sin(polar), np.cos(polar), np.sin(azimuth) * np.sin(polar)], axis=-1).reshape(-1, 3)
    lights = np.concatenate([panorama.reshape(-1, 3), np.ones((len(ways), 1))], axis=1) * np.sin(polar).reshape(-1, 1)
    cosines = (np.maximum(ways @ normal, 0) for normal in normals)
    sums = np.array([cosine / ((1 + cosine) / 2 * (roughness**4 - 1) + 1) ** 2 @ lights for cosine in cosines])
    return np.asarray(sums[:, :3] / sums[:, 3:])


def error(panorama: Array, mips: list[Array], roughnesses: Array, turn: Array) -> float:
    """The relative RMS error at random texels of the rough mips. `turn` takes the cube's directions to the panorama's."""
    random, squares = np.random.default_rng(2), []
    for mip in range(1, MIPS):
        probes = random.integers(len(mips[mip]), size=PROBES)
        expected = brute_force(panorama, cube_directions(SIDE >> mip)[probes] @ turn, roughnesses[mip])
        squares.append(((mips[mip][probes] - expected) ** 2).sum(axis=1) / (expected**2).sum(axis=1))
    return float(np.sqrt(np.mean(squares)))


def our_mips(path: Path) -> list[Array]:
    bundle = Bundle(path)
    words = np.frombuffer(bundle.texture("sky.hdr#specular"), "<u4").astype(np.int64)[:, None]
    texels = np.ldexp(words >> np.array([0, 9, 18]) & 511, (words >> 27) - 24) * bundle.manifest["environments"][0]["scale"]
    return np.split(texels, np.cumsum([6 * (SIDE >> mip) ** 2 for mip in range(MIPS - 1)]))


def their_mips(path: Path) -> list[Array]:
    ktx = path.read_bytes()
    levels = (struct.unpack_from("<QQ", ktx, 80 + 24 * mip) for mip in range(MIPS))
    return [np.frombuffer(ktx[start : start + length], "<f4").reshape(-1, 4)[:, :3].astype(float) for start, length in levels]


def in_order(texels: Array, ways: Array) -> Array:
    return np.asarray(np.log(texels + 1e-3)[np.lexsort(ways.round(5).T)])


def find_turn(ours: Array, theirs: Array) -> Array:
    """The sampler has its own axes. Of the turns and flips that keep Y upright, this makes its mirror mip match ours."""
    ways = cube_directions(SIDE)
    quarters = [np.linalg.matrix_power([[0, 0, 1], [0, 1, 0], [-1, 0, 0]], count) for count in range(4)]
    turns = [np.diag([x, y, 1.0]) @ quarter for quarter in quarters for x in (1, -1) for y in (1, -1)]
    misses = [np.abs(in_order(theirs, ways @ turn) - in_order(ours, ways)).mean() for turn in turns]
    if min(misses) > 0.3:
        raise Failure("the sampler's cube does not show the panorama")
    return np.asarray(turns[int(np.argmin(misses))])


def ibl(bench: Bench) -> Iterator[Row]:
    sky = bench.folder / "sky.hdr"
    if bench.panorama:
        shutil.copyfile(bench.panorama, sky)
    else:
        write_panorama(sky)
    (bench.folder / "sky.bloss").write_text("<environment> { map: sky.hdr; }")
    sampler = f"""gltf-ibl-sampler -inputPath sky.hdr -outCubeMap cube.ktx2 -outLUT table.png -distribution GGX -sampleCount 1024
        -cubeMapResolution {SIDE} -mipLevelCount {MIPS} -targetFormat R32G32B32A32_SFLOAT"""
    ours, theirs = bench.in_turn(
        lambda: bench.bloss("build", "sky.bloss", "--no-cache", "-o", "sky.bpak"),
        lambda: bench.run(*sampler.split(), variables={"VK_LOADER_DRIVERS_SELECT": "*lvp*"}),
    )
    # Each is held to the roughness that it means its mips to have.
    panorama, steps = read_panorama(sky), np.linspace(0, 1, MIPS)
    our_cube, their_cube = our_mips(bench.folder / "sky.bpak"), their_mips(bench.folder / "cube.ktx2")
    errors = error(panorama, our_cube, steps ** (4 / 3), np.eye(3)), error(panorama, their_cube, steps, find_turn(our_cube[0], their_cube[0]))
    shown = [f"{duration(cost.cpu_seconds)} of CPU, {cost.mebibytes:.0f} MiB, error {error:.1%}" for cost, error in zip((ours, theirs), errors)]
    ratio = theirs.cpu_seconds / ours.cpu_seconds
    yield Row("IBL, 256² cube, 6 mips", "Khronos sampler", shown[0], shown[1], f"{ratio:.0f}× less CPU", "100×, no larger error", ratio >= 100 and errors[0] <= errors[1])
