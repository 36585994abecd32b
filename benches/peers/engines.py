"""The player beside Bevy, on scenes of one model, a camera, an environment and at most one sun."""

import itertools
import json
import shutil
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from measuring import ASSETS, REPOSITORY, Bench, Cost, Failure, Row, statistic

TIMED_FRAMES = 7
SAMPLE = """<render> { tone_map: none; } <environment> { color: (0.2, 0.28, 0.42); }
[camera] { transform: (7, 5, 9); camera: look_at = (0, 0, 0), fov = 45, near = 0.1, far = 100; }
[sun] { dir_light: direction = (0.6, -0.6, -0.5), color = (3, 3, 3); }
[ground] { model: terrace.glb; }"""


def bevy_program(bench: Bench) -> Path:
    bench.cargo("build", "--locked", "--release", "--manifest-path", REPOSITORY / "benches/bevy/Cargo.toml", "--target-dir", bench.target / "bevy")
    return bench.target / "bevy/release/bevy-peer"


def scenes(bench: Bench) -> Sequence[Path]:
    (bench.folder / "terrace.bloss").write_text(SAMPLE)
    shutil.copy(ASSETS / "terrace.glb", bench.folder)
    return bench.scenes or [bench.folder / "terrace.bloss"]


def describe(bench: Bench, scene: Path) -> dict[str, Any]:
    """Builds the scene as scene.bpak, and returns what the Bevy program needs to draw the same."""
    bench.bloss("build", scene, "-o", "scene.bpak")
    stage = json.loads(bench.bloss("inspect", "scene.bpak", "--json").output)["stages"][0]
    owner = {name: entity["components"] for entity in stage["entities"] for name in entity["components"]}
    if not ({"model", "camera"} <= owner.keys() and "look_at" in owner["camera"]["camera"]):
        raise Failure(f"{scene} needs a model, and a camera with a `look_at`")
    camera, environment = owner["camera"]["camera"], stage["configs"]["environment"]
    return {
        "model": str((scene.parent / owner["model"]["model"]["path"]).resolve()),
        "eye": owner["camera"]["transform"]["position"],
        "target": camera["look_at"],
        **{name: camera[name] for name in ("fov", "near", "far")},
        "panorama": str(scene.parent / environment["map"]) if "map" in environment else None,
        "ambient": environment["color"],
        "intensity": environment["intensity"],
        "sun": {**owner["dir_light"]["dir_light"], **stage["shadows"]} if "dir_light" in owner else None,
        "picture": "bevy.png",
    }


def run_bevy(bench: Bench, program: Path, scene: dict[str, Any], variables: dict[str, str]) -> Cost:
    """Its `seconds` are those of a timed frame, or else those until its first complete picture."""
    (bench.folder / "scene.json").write_text(json.dumps(scene))
    started = time.time()
    cost = bench.run(program, "scene.json", variables={"RUST_LOG": "error", **variables})
    report = json.loads(next(line for line in cost.output.splitlines() if line.startswith("{")))
    return replace(cost, seconds=statistics.mean(report["frames"]) if report["frames"] else report["first_complete"] - started)


def first_picture(bench: Bench, player: Path, variables: dict[str, str]) -> Cost:
    """Its `seconds` are those until the picture is in its file."""
    started = time.time()
    cost = bench.run(player, "scene.bpak", "--headless", "--size", "512x288", "--screenshot", "bloss.png", variables=variables)
    return replace(cost, seconds=(bench.folder / "bloss.png").stat().st_mtime - started)


def difference(bench: Bench) -> str:
    ours, theirs = (np.asarray(Image.open(bench.folder / name).convert("RGB"), float) for name in ("bloss.png", "bevy.png"))
    return f"pictures differ by {np.abs(ours - theirs).mean():.1f} of 255"


def shader_cache(folder: Path) -> dict[str, str]:
    return {"MESA_SHADER_CACHE_DIR": str(folder), "MESA_SHADER_CACHE_DISABLE": "false"}


def start(bench: Bench) -> Iterator[Row]:
    player, bevy, fresh = bench.shipping_player(), bevy_program(bench), itertools.count()
    caches: dict[str, Callable[[], dict[str, str]]] = {
        "warm": lambda: shader_cache(bench.folder / "warm"),
        "empty": lambda: shader_cache(bench.folder / f"empty{next(fresh)}"),
    }
    for scene in scenes(bench):
        described = {**describe(bench, scene), "size": [512, 288], "timed_frames": 0}
        for state, cache in caches.items():
            contenders = (
                lambda: first_picture(bench, player, cache()),
                lambda: run_bevy(bench, bevy, described, cache()),
            )
            if state == "warm":
                bench.in_turn(*contenders, rounds=1)
            ours, theirs = bench.in_turn(*contenders)
            ratio, share = theirs.seconds / ours.seconds, ours.mebibytes / theirs.mebibytes
            work, result = f"First picture of {scene.stem.replace('_', ' ')}, shader cache {state}", f"{ratio:.1f}× faster, in {share:.0%} of the memory"
            yield Row(work, "Bevy 0.19", str(ours), f"{theirs}; {difference(bench)}", result, "3×, 60%", ratio >= 3 and share <= 0.6)


def frame(bench: Bench) -> Iterator[Row]:
    """Of the last scene."""
    player, bevy, scene, cache = bench.shipping_player(), bevy_program(bench), scenes(bench)[-1], shader_cache(bench.folder / "warm")
    described = {**describe(bench, scene), "size": [1280, 720], "timed_frames": TIMED_FRAMES}

    def played() -> Cost:
        options = f"--headless --size 1280x720 --ticks {TIMED_FRAMES} --draw --stats --screenshot bloss.png"
        cost = bench.run(player, "scene.bpak", *options.split(), variables=cache)
        return replace(cost, seconds=statistic(cost, "frame time") / 1000)

    ours, theirs = bench.in_turn(played, lambda: run_bevy(bench, bevy, described, cache))
    ratio = theirs.seconds / ours.seconds
    yield Row(f"Steady frame of {scene.stem.replace('_', ' ')}, 1280×720", "Bevy 0.19", str(ours), f"{theirs}; {difference(bench)}", f"{ratio:.2f}× faster", "1.5×", ratio >= 1.5)


def size(bench: Bench) -> Iterator[Row]:
    ours, theirs = (program.stat().st_size / 1e6 for program in (bench.shipping_player(), bevy_program(bench)))
    yield Row("Stripped shipping player", "That Bevy program, without LTO", f"{ours:.2f} MB", f"{theirs:.1f} MB", f"{theirs / ours:.1f}× smaller", "Under 15 MB", ours < 15)
