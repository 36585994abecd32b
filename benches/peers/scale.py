"""The player with very many things: instances that stand still, and bodies that do not."""

import json
import statistics
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import glb
from measuring import Bench, Cost, Row, statistic
from meshes import lathe

FRAMES = 15
# The pile of benches/rapier.rs.
SIDE, LAYERS, TICKS = 25, 8, 200
PILE = """[floor] {{ transform: (0, -0.5, 0); collider: box, (200, 0.5, 200); }}
for $i in 0..{count} {{
    let $layer = floor($i / {side} / {side});
    [box] {{
        transform: ($i % {side} * 1.25 + $layer * 0.375, 0.75 + $layer * 1.25, floor($i / {side}) % {side} * 1.25 + $layer * 0.25);
        collider: box, (0.5, 0.5, 0.5);
        physics_object: mass = 1;
    }}
}}"""
# Both stages cover the same ground, so ten times as many are in view. The camera moves and turns.
FIELD = """[camera] {{ transform: (0, 12, 0), (-20, 0, 0); camera: far = 400; transform_animation: 1, (20, 12, 0), (-20, 90, 0), (1, 1, 1), 0.3; }}
[sun] {{ dir_light: direction = (0.3, -1, 0.2); }}
<shadows> {{ resolution: 512; }}
"""
POSTS = """for $i in 0..{count} {{
    let $n = $i * 40 + {kind} * 4;
    [post] {{ model: {kind}.glb; transform: (random($n, -200, 200), 0, random($n + 1, -200, 200)), (0, random($n + 2, 0, 360), 0); }}
}}
"""


def own_frame_times(trace: Path) -> list[float]:
    """The seconds of each frame, less those spent in wgpu's submission, in the driver and in reading back."""
    times, begun, own = [], {}, 0.0
    for event in json.loads(trace.read_text()):
        if event["ph"] == "B":
            begun[event["name"]] = event["ts"]
        elif event["ph"] == "E" and event["name"] == "driver":
            own -= event["ts"] - begun["driver"]
        elif event["ph"] == "E" and event["name"] == "frame":
            times.append((own + event["ts"] - begun["frame"]) / 1e6)
            own = 0.0
    return times


def instances(bench: Bench) -> Iterator[Row]:
    for kind in range(10):
        post = lathe([(0, 1 + kind / 10), (0.2, 0.8), (0.1, 0)], 3 + kind % 4)
        glb.write(bench.folder / f"{kind}.glb", [(post, glb.Material("paint", color=(kind / 10, 0.5, 0.2)))])
    for count in 100_000, 10_000:
        (bench.folder / "field.bloss").write_text(FIELD.format() + "".join(POSTS.format(count=count // 10, kind=kind) for kind in range(10)))
        bench.bloss("build", "field.bloss", "-o", f"{count}.bpak")
    player = bench.shipping_player()

    def played(count: int) -> Cost:
        options = f"--headless --size 320x180 --ticks {FRAMES} --draw --stats --timings trace.json --screenshot {count}.png"
        # With the driver on one core, it does not take the other from what is timed.
        cost = bench.run(player, f"{count}.bpak", *options.split(), variables={"LP_NUM_THREADS": "0"})
        return replace(cost, seconds=statistics.median(own_frame_times(bench.folder / "trace.json")[1:]))

    costs = bench.in_turn(lambda: played(100_000), lambda: played(10_000))
    calls = [statistic(cost, "draw calls") + statistic(cost, "shadow draw calls") for cost in costs]
    shown = [f"{cost}, {count:.0f} draw calls" for cost, count in zip(costs, calls)]
    ratio = costs[0].seconds / costs[1].seconds
    yield Row("Our CPU time in a frame of 100,000 static instances", "10,000", shown[0], shown[1], f"{ratio:.2f}× the time", "At most 3×, the same draw calls", ratio <= 3 and calls[0] == calls[1])


def bodies(bench: Bench) -> Iterator[Row]:
    (bench.folder / "pile.bloss").write_text(PILE.format(count=SIDE * SIDE * LAYERS, side=SIDE))
    bench.bloss("build", "pile.bloss", "-o", "pile.bpak")
    built = bench.cargo("bench", "--locked", "--workspace", "--bench", "rapier", "--no-run", "--message-format", "json")
    rapier = next(each["executable"] for each in map(json.loads, built.splitlines()) if each.get("target", {}).get("name") == "rapier")
    player = bench.shipping_player()

    def played() -> Cost:
        cost = bench.run(player, "pile.bpak", "--headless", "--ticks", str(TICKS), "--stats", "--size", "8x8", "--dump-state", "state.json", variables={"WGPU_BACKEND": "none"})
        return replace(cost, seconds=statistic(cost, "tick time") / 1000)

    def bare() -> Cost:
        cost = bench.run(rapier, *map(str, (SIDE, LAYERS, TICKS)))
        return replace(cost, seconds=float(cost.output.split()[0]) / 1000)

    ours, theirs = bench.in_turn(played, bare)
    boxes = [each for each in json.loads((bench.folder / "state.json").read_text())["entities"] if each["name"] == "box"]
    _, awake, height = theirs.output.split()
    shown = f"{ours}; mean height {statistics.mean(box['position'][1] for box in boxes):.2f} m", f"{theirs}; {float(height):.2f} m, {awake} awake"
    ratio = ours.seconds / theirs.seconds
    yield Row("A tick of 5,000 active bodies", "Bare rapier", *shown, f"{ratio:.2f}× the time", "At most 1.15×", ratio <= 1.15)
