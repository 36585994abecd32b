"""The bake of a room's global illumination beside one picture of it from Blender's Cycles, which is also the measure of its quality."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import flip_evaluator  # type: ignore[import-not-found, import-untyped, unused-ignore]
import numpy as np

import glb
from measuring import Bench, Cost, Failure, Row, duration, statistic
from meshes import Mesh, ball, join, sheet

CONFIG = "<global_illumination> { enabled: true; }"
ROOM = """<render> { tone_map: none; } <environment> { color: (0.55, 0.7, 1); }
[camera] { transform: (-0.6, 1.5, 3.5); camera: look_at = (0.2, 1.2, -4), fov = 55, near = 0.05, far = 100; }
[sun] { dir_light: direction = (-0.75, -0.62, -0.2), color = (13, 12, 10); }
[room] { model: room.glb; }"""


def box(low: Sequence[float], high: Sequence[float]) -> Mesh:
    faces = []
    for axis in range(3):
        for side, step in ((high, 1), (low, -1)):
            down, across = ((axis + 1) % 3, (axis + 2) % 3)[::step]
            points = np.zeros((2, 2, 3))
            points[..., axis], points[..., down], points[..., across] = side[axis], [[low[down]], [high[down]]], [low[across], high[across]]
            faces.append(sheet(points, points[..., [across, down]]))
    return join(faces)


def write_room(folder: Path) -> Path:
    """It is 6 × 3 × 8 m inside, with walls of 20 cm and a window in the green one."""
    floor_and_ceiling = [box((-3.2, y, -4.2), (3.2, y + 0.2, 4.2)) for y in (-0.2, 3)]
    ends = [box((-3.2, 0, z), (3.2, 3, z + 0.2)) for z in (-4.2, 4)]
    contents = [box((-0.6, 0, -0.5), (0.6, 1.5, 0.5)).turned(1, -25).moved((-1.5, 0, -2)), ball(0.55, (1, 0.55, -1.2), rings=24, segments=48)]
    around_window = [((0, -4), (0.9, 4)), ((2.5, -4), (3, 4)), ((0.9, -4), (2.5, -2.4)), ((0.9, 0.6), (2.5, 4))]
    parts = [
        (join(floor_and_ceiling + ends + contents), glb.Material("white", color=(0.75, 0.75, 0.75))),
        (box((-3.2, 0, -4), (-3, 3, 4)), glb.Material("red", color=(0.6, 0.07, 0.06))),
        (join([box((3, *low), (3.2, *high)) for low, high in around_window]), glb.Material("green", color=(0.12, 0.48, 0.1))),
    ]
    glb.write(folder / "room.glb", parts)
    (folder / "room.bloss").write_text(ROOM)
    return folder / "room.bloss"


def describe(bench: Bench, scene: Path) -> tuple[Path, dict[str, Any]]:
    """The scene's model, and the rest as cycles_peer.py takes it. It refuses what Cycles would plainly show otherwise."""
    bench.bloss("build", scene, "-o", "plain.bpak")
    stage = json.loads(bench.bloss("inspect", "plain.bpak", "--json").output)["stages"][0]
    render, sky = stage["configs"]["render"], stage["configs"]["environment"]

    def having(name: str) -> list[dict[str, Any]]:
        return [entity["components"] for entity in stage["entities"] if name in entity["components"]]

    def position(owner: dict[str, Any]) -> Any:
        return owner.get("transform", {}).get("position", [0, 0, 0])

    models, cameras, suns = having("model"), having("camera"), having("dir_light")
    unmoved = {"position": [0, 0, 0], "rotation": [0, 0, 0], "scale": [1, 1, 1]}
    needs = {
        "one glTF model, with no transform": len(models) == 1
        and models[0]["model"]["path"].endswith((".glb", ".gltf"))
        and models[0].get("transform", unmoved) == unmoved,
        "a camera with a `look_at`": bool(cameras) and "look_at" in cameras[0]["camera"],
        "at most one `dir_light`, with a `direction`": len(suns) <= 1 and all("direction" in sun["dir_light"] for sun in suns),
        "no `shape`, `material` or `spot_light`": not any(map(having, ("shape", "material", "spot_light"))),
        "an environment that is a colour or a map, with no `rotation`": "sky" not in sky and not sky["rotation"],
        "`tone_map: none` and an `exposure` of 1": render["tone_map"] == "none" and render["exposure"] == 1,
    }
    if unmet := [need for need, is_met in needs.items() if not is_met]:
        raise Failure(f"{scene} needs {'; '.join(unmet)}")
    return scene.parent / models[0]["model"]["path"], {
        "camera": {**cameras[0]["camera"], "position": position(cameras[0])},
        "sky": {**sky, "map": str(scene.parent / sky["map"])} if "map" in sky else sky,
        "points": [{**lamp["point_light"], "position": position(lamp)} for lamp in having("point_light")],
        **({"sun": suns[0]["dir_light"]} if suns else {}),
    }


def path_trace(bench: Bench, model: Path, view: dict[str, Any]) -> Cost:
    """Makes cycles.png. The CPU time leaves out starting Blender and importing the model."""
    python = bench.target / "blender/bin/python"
    if not python.exists():
        raise Failure("Blender's module is missing; `./x bench` installs it where there is Python 3.11 or micromamba")
    cost = bench.run(python, Path(__file__).with_name("cycles_peer.py"), model, "cycles.png", json.dumps(view))
    return replace(cost, cpu_seconds=statistic(cost, "cpu_seconds"))


def illumination(bench: Bench) -> Iterator[Row]:
    scene = bench.room or write_room(bench.folder)
    model, view = describe(bench, scene)
    (bench.folder / "lit.bcfg").write_text(CONFIG)
    (ours,) = bench.in_turn(lambda: bench.bloss("build", scene, "lit.bcfg", "--quality", "normal", "--no-cache", "-o", "lit.bpak"))
    bench.run(bench.target / "release/bloss-player", "lit.bpak", "--headless", "--ticks", "0", "--size", "512x288", "--screenshot", "bloss.png")
    # It takes minutes, so it runs once.
    theirs = path_trace(bench, model, view)
    error = flip_evaluator.evaluate(str(bench.folder / "cycles.png"), str(bench.folder / "bloss.png"), "LDR")[1]
    shown = [f"{duration(cost.cpu_seconds)} of CPU, {cost.mebibytes:.0f} MiB" for cost in (ours, theirs)]
    ratio = theirs.cpu_seconds / ours.cpu_seconds
    work = f"Global illumination of `{scene.name}`" if bench.room else "Global illumination of a room"
    yield Row(work, "One 512×288 picture from Cycles", f"{shown[0]}, FLIP {error:.3f}", shown[1], f"{ratio:.1f}× less CPU", "Less CPU", ratio > 1)
