"""What Cargo and rustc say about this checkout."""

import functools
import json
import os
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn, Optional, Union

ROOT = Path(__file__).resolve().parents[2]
EXE = ".exe" if os.name == "nt" else ""
PROGRAMS = ("bloss", "bloss-player")


@dataclass(frozen=True)
class Crate:
    name: str
    version: str
    folder: Path
    licence: str
    authors: tuple[str, ...]
    repository: str
    is_ours: bool
    is_published: bool


def fail(message: str) -> NoReturn:
    sys.exit(f"error: {message}")


def run(*command: Union[str, Path], cwd: Path = ROOT, env: Optional[Mapping[str, str]] = None) -> str:
    """Returns the standard output, and lets errors and progress through."""
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, cwd=cwd, env=env, stdout=subprocess.PIPE, encoding="utf-8")
    except OSError as error:
        fail(f"cannot run {words[0]}: {error.strerror}")
    if done.returncode:
        fail(f"`{' '.join(words)}` ended with status {done.returncode}\n{done.stdout}".rstrip())
    return done.stdout


@functools.cache
def host() -> str:
    return run("rustc", "--print", "host-tuple").strip()


@functools.cache
def metadata(target: str) -> str:
    return run("cargo", "metadata", "--locked", "--format-version", "1", "--filter-platform", target)


def target_folder() -> Path:
    return Path(json.loads(metadata(host()))["target_directory"])


@functools.cache
def crates(target: str) -> list[Crate]:
    return [
        Crate(
            name=package["name"],
            version=package["version"],
            folder=Path(package["manifest_path"]).parent,
            licence=package["license"] or "",
            authors=tuple(package["authors"]),
            repository=package["repository"] or "",
            is_ours=package["source"] is None,
            is_published=package["publish"] != [],
        )
        for package in json.loads(metadata(target))["packages"]
    ]


def version() -> str:
    return next(crate.version for crate in crates(host()) if crate.name == "bloss")
