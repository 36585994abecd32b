"""Runs whole processes in turn, and holds what a benchmark finds."""

import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
ASSETS = REPOSITORY / "assets-src"


class Failure(Exception):
    """A benchmark cannot be run. The text says why."""


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    mebibytes: float
    output: str = ""

    def __str__(self) -> str:
        return f"{duration(self.seconds)}, {self.mebibytes:.0f} MiB"


@dataclass
class Row:
    work: str
    peer: str
    ours: str
    theirs: str
    result: str
    target: str
    is_met: bool

    def __str__(self) -> str:
        verdict = self.target if self.is_met else f"**Missed**: {self.target}"
        return f"| {self.work} | {self.peer} | {self.ours} | {self.theirs} | {self.result} | {verdict} |"


@dataclass
class Bench:
    """The programs and inputs of a run. Each benchmark gets an empty `folder`."""

    folder: Path
    rounds: int
    target: Path
    player: Path | None
    panorama: Path | None
    room: Path | None
    photos: Path | None
    scenes: Sequence[Path]

    def run(self, *command: str | Path, variables: Mapping[str, str] = {}, statuses: Sequence[int] = (0,)) -> Cost:
        # A process starts with its parent's peak memory, so GNU time, which is small, stands between.
        timer = shutil.which("time") or "time"
        plain = {name: value for name, value in os.environ.items() if not name.startswith("BLOSS_")}
        environment = {**plain, "BLOSS_CACHE_DIR": str(self.folder / "cache"), "NODEVICE_SELECT": "1", **variables}
        with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile("w+") as output:
            started = time.perf_counter()
            timed = [timer, "--quiet", "-f", "%M", "-o", peak.name, *map(str, command)]
            process = subprocess.Popen(timed, cwd=self.folder, env=environment, stdout=output, stderr=output)
            _, status, usage = os.wait4(process.pid, 0)
            seconds, process.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
            output.seek(0)
            if process.returncode not in statuses:
                raise Failure(f"{command[0]} failed; `./x bench` installs what it needs\n{output.read()}")
            return Cost(seconds, usage.ru_utime + usage.ru_stime, int(peak.read()) / 1024, output.read())

    def bloss(self, *arguments: str | Path) -> Cost:
        return self.run(self.target / "release/bloss", *arguments)

    def cargo(self, *arguments: str | Path) -> str:
        """It shows its progress, since this can take long."""
        done = subprocess.run(["cargo", *map(str, arguments)], cwd=REPOSITORY, stdout=subprocess.PIPE, text=True)
        if done.returncode:
            raise Failure("cargo failed")
        return done.stdout

    def shipping_player(self) -> Path:
        if not self.player:
            self.cargo("build", "--locked", "--profile", "dist", "--no-default-features", "--bin", "bloss-player")
            self.player = self.target / "dist/bloss-player"
        return self.player

    def in_turn(self, *contenders: Callable[[], Cost], rounds: int | None = None) -> list[Cost]:
        """The median of each. They take turns, so that a change in the machine's pace falls on all."""
        every: list[list[Cost]] = [[] for _ in contenders]
        for _ in range(rounds or self.rounds):
            for costs, contender in zip(every, contenders):
                os.sync()
                costs.append(contender())
        return [middle(costs) for costs in every]


def middle(costs: Sequence[Cost]) -> Cost:
    figures = zip(*((cost.seconds, cost.cpu_seconds, cost.mebibytes) for cost in costs))
    seconds, cpu_seconds, mebibytes = map(statistics.median, figures)
    return Cost(seconds, cpu_seconds, mebibytes, costs[-1].output)


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def statistic(cost: Cost, name: str) -> float:
    """A line of the player's `--stats`, or of a peer that prints the same form."""
    return next(float(line.split(": ")[1].split()[0]) for line in cost.output.splitlines() if line.startswith(f"{name}: "))
