"""Builds the archive of a release for this system, with its SHA-256 beside it."""

import argparse
import calendar
import gzip
import hashlib
import io
import stat
import tarfile
import zipfile
from pathlib import Path
from typing import Optional

from notices import notices
from workspace import EXE, PROGRAMS, ROOT, fail, host, run, target_folder, version

# The same files then give the same archive.
TIME = (2000, 1, 1, 0, 0, 0)
COMPLETIONS = {
    "bash": "bloss.bash",
    "elvish": "bloss.elv",
    "fish": "bloss.fish",
    "powershell": "_bloss.ps1",
    "zsh": "_bloss",
}


def build() -> dict[str, Path]:
    # Stripping through the profile would compile every dependency again.
    run(*"cargo rustc --locked --release --bin bloss -- -C strip=symbols".split())
    run(*"cargo build --locked --profile dist --no-default-features --bin bloss-player".split())
    return {name: target_folder() / profile / (name + EXE) for name, profile in zip(PROGRAMS, ("release", "dist"))}


def mode(path: str) -> int:
    return 0o755 if path.rpartition("/")[2].removesuffix(".exe") in PROGRAMS else 0o644


def as_tar_gz(files: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with gzip.GzipFile(fileobj=packed, mode="wb", mtime=0) as stream:
        with tarfile.open(fileobj=stream, mode="w", format=tarfile.USTAR_FORMAT) as archive:
            for path, content in sorted(files.items()):
                entry = tarfile.TarInfo(path)
                entry.size, entry.mode, entry.mtime = len(content), mode(path), calendar.timegm(TIME)
                archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def as_zip(files: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path, content in sorted(files.items()):
            entry = zipfile.ZipInfo(path, TIME)
            unix = 3
            entry.create_system, entry.external_attr = unix, (stat.S_IFREG | mode(path)) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED, 9)
    return packed.getvalue()


def checksum_of(archive: Path) -> tuple[Path, bytes]:
    """The file that `sha256sum --check` takes, and what it should hold."""
    line = f"{hashlib.sha256(archive.read_bytes()).hexdigest()}  {archive.name}\n"
    return archive.with_name(f"{archive.name}.sha256"), line.encode()


def make_archive(binaries: Optional[Path] = None, output: Optional[Path] = None) -> Path:
    # These come first, so that a missing licence does not wait for the build.
    files = {f"NOTICES-{name}.txt": notices(name, host()).encode() for name in PROGRAMS}
    programs = {name: binaries.resolve() / (name + EXE) for name in PROGRAMS} if binaries else build()
    for name, path in programs.items():
        said = run(path, "--version").strip()
        if said != f"{name} {version()}":
            fail(f"{path} is {said}, not {name} {version()}")
        files[path.name] = path.read_bytes()
    for shell, name in COMPLETIONS.items():
        files[f"completions/{name}"] = run(programs["bloss"], "completions", shell).encode()
    for name in ("README.md", "LICENSE-APACHE", "LICENSE-DEJAVU", "LICENSE-MIT"):
        files[name] = (ROOT / name).read_bytes()

    stem = f"bloss-{version()}-{host()}"
    suffix, pack = ("zip", as_zip) if EXE else ("tar.gz", as_tar_gz)
    archive = (output or target_folder() / "archives") / f"{stem}.{suffix}"
    archive.parent.mkdir(parents=True, exist_ok=True)
    archive.write_bytes(pack({f"{stem}/{name}": content for name, content in files.items()}))
    checksum, line = checksum_of(archive)
    checksum.write_bytes(line)
    return archive


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="./x dist", description=__doc__)
    parser.add_argument("--binaries", type=Path, metavar="DIR", help="pack the two programs there, and build nothing")
    parser.add_argument("-o", "--output", type=Path, metavar="DIR", help="where it goes [default: target/archives]")
    options = parser.parse_args()
    print(make_archive(options.binaries, options.output))
