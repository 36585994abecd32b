"""Builds of many textures: beside ISPC, on one core and on two, again after an edit, and ten times as large."""

import itertools
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

import textures as generator
from bundles import Bundle
from measuring import Bench, Cost, Failure, Row, duration

SIDE, COUNT = 1024, 32


def originals(bench: Bench) -> list[Image.Image]:
    if not bench.photos:
        makers = (generator.wood, generator.sandstone, generator.paving, generator.marble, generator.bricks, generator.mosaic, generator.meadow, generator.plating)
        return [make(SIDE).color.convert("RGB") for make in makers]
    paths = sorted(path for path in bench.photos.iterdir() if path.suffix.lower() in (".png", ".jpg", ".jpeg"))
    if not paths:
        raise Failure(f"{bench.photos} has no PNG or JPEG files")
    return [Image.open(path).convert("RGB") for path in paths]


def write_textures(bench: Bench, count: int) -> list[str]:
    """Each repeats an original, from another place in it, so that no two have the same blocks."""
    names = [f"{index}.png" for index in range(count)]
    for index, original in zip(range(count), itertools.cycle(originals(bench))):
        rows, columns = (np.arange(SIDE) + index * 37) % original.height, (np.arange(SIDE) + index * 101) % original.width
        Image.fromarray(np.asarray(original)[rows][:, columns]).save(bench.folder / names[index], compress_level=1)
    return names


def write_scene(bench: Bench, names: list[str], lift: int = 0) -> None:
    lines = (f"[tile] {{ shape: box; transform: ({3 * index}, {lift}, 0); material: color_map = {name}; }}\n" for index, name in enumerate(names))
    (bench.folder / "tiles.bloss").write_text("[camera] { camera: ; }\n" + "".join(lines))


def build(bench: Bench, *options: str) -> Cost:
    return bench.bloss("build", "tiles.bloss", "-o", "tiles.bpak", *options)


def cold_build(bench: Bench, *options: str) -> Cost:
    shutil.rmtree(bench.folder / "cache", ignore_errors=True)
    return build(bench, *options)


def psnr(source: Path, blocks: bytes) -> float:
    decoded = Image.frombytes("RGBA", (SIDE, SIDE), blocks[: SIDE * SIDE], "bcn", 7).convert("RGB")
    squared_error = float(np.mean((np.asarray(decoded, float) - np.asarray(Image.open(source))) ** 2))
    # A lossless picture would make the mean of all infinite.
    return float(10 * np.log10(255**2 / max(squared_error, 1e-3)))


def textures(bench: Bench) -> Iterator[Row]:
    names = write_textures(bench, COUNT)
    write_scene(bench, names)
    peer = Path(__file__).with_name("ispc_peer.py")
    ours, theirs = bench.in_turn(lambda: build(bench, "--no-cache"), lambda: bench.run(sys.executable, peer, *names))
    bundle = Bundle(bench.folder / "tiles.bpak")
    our_psnr = np.mean([psnr(bench.folder / name, bundle.texture(name)) for name in names])
    their_psnr = np.mean([psnr(bench.folder / name, (bench.folder / name).with_suffix(".bc7").read_bytes()) for name in names])
    ratio = theirs.seconds / ours.seconds
    shown = f"{ours}, {our_psnr:.2f} dB", f"{theirs} in each process, {their_psnr:.2f} dB"
    yield Row("32 textures of 1024² to BC7, with mips", "Pillow and ISPC `veryfast`", *shown, f"{ratio:.2f}× faster", "1.5×, no lower PSNR", bool(ratio >= 1.5 and our_psnr >= their_psnr))


def cores(bench: Bench) -> Iterator[Row]:
    write_scene(bench, write_textures(bench, COUNT))
    two, one = bench.in_turn(lambda: cold_build(bench, "-j", "2"), lambda: cold_build(bench, "-j", "1"))
    ratio = one.seconds / two.seconds
    yield Row("Cold build of those, `-j 2`", "`-j 1`", str(two), str(one), f"{ratio:.2f}× faster", "1.8×", ratio >= 1.8)


def rebuild(bench: Bench) -> Iterator[Row]:
    names, lifts = write_textures(bench, COUNT), itertools.count(1)
    write_scene(bench, names)
    build(bench)

    def edited() -> Cost:
        write_scene(bench, names, next(lifts))
        return build(bench)

    def copied() -> Cost:
        (bench.folder / "copy.bpak").unlink(missing_ok=True)
        return bench.run("cp", "--reflink=never", "tiles.bpak", "copy.bpak")

    edit, same, copy = bench.in_turn(edited, lambda: build(bench), copied, rounds=5 * bench.rounds)
    for work, cost, target, most in ("Rebuild after a text edit", edit, "At most 3×", 3), ("Rebuild with no change", same, "Less than 1×", 1):
        ratio, baked = cost.seconds / copy.seconds, cost.output.rsplit(": ", 1)[1].split(",")[0]
        yield Row(work, "`cp` of the bundle", f"{cost}, {baked}", duration(copy.seconds), f"{ratio:.2f}× the time", target, ratio <= most and baked == "0 baked")


def memory(bench: Bench) -> Iterator[Row]:
    names, costs = write_textures(bench, 10 * COUNT), []
    for count in 10 * COUNT, COUNT:
        write_scene(bench, names[:count])
        costs.append(cold_build(bench))
    ratio = costs[0].mebibytes / costs[1].mebibytes
    yield Row("Cold build of 320 textures", "32", str(costs[0]), str(costs[1]), f"{ratio:.2f}× the memory", "Not growing with the project", ratio <= 1.25)


def huge(bench: Bench) -> Iterator[Row]:
    """The last stage's texture lies past 4 GiB, and must show in its own colour."""
    count, side = 52, 4096
    for index in range(count):
        Image.new("RGB", (side, side), (index, 200, 100)).save(bench.folder / f"{index}.png", compress_level=1)
        wall = f"[wall] {{ shape: box; material: color_map = {index}.png, shading = unlit; }}"
        (bench.folder / f"s{index}.bloss").write_text(f"<render> {{ tone_map: none; }} {wall}")
    (bench.folder / "bloss.ron").write_text('(import: [(files: "*.png", format: uncompressed)])')
    built = bench.bloss("build", *(f"s{index}.bloss" for index in range(count)), "--no-cache", "-o", "huge.bpak")
    shot = ("--stage", f"s{count - 1}", "--headless", "--size", "64x64", "--screenshot", "last.png")
    played, size = bench.run(bench.shipping_player(), "huge.bpak", *shot), (bench.folder / "huge.bpak").stat().st_size
    is_right = Image.open(bench.folder / "last.png").getpixel((32, 32)) == (count - 1, 200, 100)
    result = "Its last texture shows" if is_right else "Its last texture is wrong"
    yield Row(f"A bundle of {size / 2**30:.1f} GiB", "", f"Built in {built}; played in {duration(played.seconds)}", "", result, "It works", is_right and size > 2**32)
