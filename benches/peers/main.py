"""Runs bloss and its peers on the same work, and prints a Markdown table. Start it with `./x bench`."""

import argparse
import os
import platform
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import building
import engines
import geometry
import illumination
import lighting
import scale
import testing
from measuring import REPOSITORY, Bench, Failure, Row

BENCHMARKS: list[Callable[[Bench], Iterator[Row]]] = [
    lighting.ibl,
    illumination.illumination,
    geometry.mesh,
    building.textures,
    building.cores,
    building.rebuild,
    testing.tests,
    engines.start,
    engines.frame,
    engines.size,
    scale.instances,
    scale.bodies,
    building.memory,
    building.huge,
]


def existing(text: str) -> Path:
    if not Path(text).exists():
        raise argparse.ArgumentTypeError(f"there is no {text}")
    return Path(text).resolve()


def processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return next((line.split(": ")[1] for line in lines if line.startswith("model name")), platform.machine())


def main() -> int:
    known = {each.__name__: each for each in BENCHMARKS}
    parser = argparse.ArgumentParser(prog="./x bench", description="Times bloss beside its peers. The status is 1 if a target is missed.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"some of {', '.join(known)} [default: all]")
    parser.add_argument("--rounds", type=int, choices=range(1, 100), metavar="N", default=5, help="take the median of so many runs [default: 5]")
    parser.add_argument("--panorama", type=existing, metavar="FILE.hdr", help="for ibl [default: a generated one]")
    parser.add_argument("--room", type=existing, metavar="FILE.bloss", help="for illumination: one glTF model, a camera, a sky, and a sun or point lights [default: a generated one]")
    parser.add_argument("--photos", type=existing, metavar="DIR", help="the images that the textures repeat [default: generated ones]")
    parser.add_argument("--scene", type=existing, action="append", default=[], metavar="FILE.bloss", help="for start; the last is for frame too [default: the sample's terrace]")
    parser.add_argument("--player", type=existing, metavar="FILE", help="[default: built with the dist profile]")
    parser.add_argument("--keep", type=existing, metavar="DIR", help="work in this folder, and leave the files and pictures there")
    given = parser.parse_args()
    if unknown := set(given.names) - known.keys():
        parser.error(f"there is no benchmark {min(unknown)}; the names are {', '.join(known)}")

    target = REPOSITORY / os.environ.get("CARGO_TARGET_DIR", "target")
    bench, is_met = Bench(Path(), given.rounds, target, given.player, given.panorama, given.room, given.photos, given.scene), True
    print(f"{processor()}, {len(os.sched_getaffinity(0))} cores\n")
    print("| Work | Beside | bloss | The other | Result | Target |\n|-|-|-|-|-|-|", flush=True)
    for name in given.names or known:
        with tempfile.TemporaryDirectory() as scratch:
            bench.folder = Path(tempfile.mkdtemp(prefix=f"{name}-", dir=given.keep or scratch))
            try:
                for row in known[name](bench):
                    print(row, flush=True)
                    is_met &= row.is_met
            except Failure as failure:
                print(f"error: {name}: {failure}", file=sys.stderr)
                is_met = False
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
