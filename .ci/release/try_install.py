"""Installs bloss in each way into a temporary folder, makes a game with it, and compares the results."""

import argparse
import hashlib
import json
import os
import re
import shutil
import tarfile
import tempfile
from pathlib import Path
from typing import Optional

from dist import checksum_of, make_archive
from workspace import EXE, PROGRAMS, ROOT, crates, fail, host, run, target_folder, version

WAYS = ("git", "crates", "archive")

# With these, the new project reaches the C and C++ code and the built-in font.
MODELS = ("barrel.glb", "windmill.fbx")
ENTITIES = """
[barrel] { model: barrel.glb; transform: (4, 2, 0); collider: convex; physics_object: ; }
[windmill] { model: windmill.fbx; transform: (-4, 0, 0); }
[label] { text: "Installed"; }
[drifter] { shape: sphere; transform: (0, 5, -3); script: drift.luau; }
"""
SCRIPT = """
function tick(self)
	local position = self.entity.position
	self.entity.position = position * 0.999 + vector.cross(position, vector.create(0, 0.01, 0))
end
"""


def cargo_install(root: Path, *source: str) -> Path:
    # With a profile of their own, these copies of our crates are not taken for the checkout's in its target folder.
    env = {**os.environ, "CARGO_TARGET_DIR": str(target_folder()), "CARGO_INCREMENTAL": "0"}
    # The flags that docs/installing.md asks for. Without them, Luau would also be compiled again.
    flags = ROOT / ".cargo/config.toml"
    run("cargo", "install", "--locked", "--root", root, "--config", flags, *source, env=env)
    return root / "bin"


def from_git(folder: Path, commit: str) -> Path:
    return cargo_install(folder, "--git", ROOT.as_uri(), "--rev", commit, "bloss")


def unpack_crates(folder: Path) -> list[str]:
    """Returns the options with which cargo builds the packaged files, and no others of ours."""
    ours = [crate for crate in crates(host()) if crate.is_ours and crate.is_published]
    packages = [f"--package={crate.name}" for crate in ours]
    run("cargo", "package", "--quiet", "--locked", "--no-verify", "--allow-dirty", *packages)
    patches = ["[patch.crates-io]"]
    for crate in ours:
        stem = f"{crate.name}-{crate.version}"
        unpacked = folder / stem
        unpack_tar(target_folder() / "package" / f"{stem}.crate", folder)
        for name in ("LICENSE-APACHE", "LICENSE-MIT"):
            if not (unpacked / name).exists() or (unpacked / name).read_bytes() != (ROOT / name).read_bytes():
                fail(f"the package of {crate.name} lacks the text of {name}; link it into {crate.folder}")
        if crate.name != "bloss":
            patches.append(f'{crate.name} = {{ path = "{unpacked.as_posix()}" }}')
    (folder / "patches.toml").write_text("\n".join(patches), encoding="utf-8")

    # The packaged lock file expects our crates in the registry. All else in it still holds.
    top = folder / f"bloss-{version()}"
    locked = (top / "Cargo.lock").read_text(encoding="utf-8")
    locked = re.sub(r'(name = "bloss-.+"\nversion = .+\n)source = .+\nchecksum = .+\n', r"\1", locked)
    (top / "Cargo.lock").write_bytes(locked.encode())
    return ["--config", str(folder / "patches.toml"), "--path", str(top)]


def from_crates(folder: Path) -> Path:
    return cargo_install(folder, *unpack_crates(folder))


def unpack_tar(path: Path, folder: Path) -> None:
    """Gives the files the present time, since cargo would take ones with a package's fixed time for built."""
    with tarfile.open(path) as archive:
        for entry in archive:
            unpacked, content = (folder / entry.name).resolve(), archive.extractfile(entry)
            if not content or not unpacked.is_relative_to(folder):
                fail(f"{path} holds {entry.name}, which is not a file inside it")
            unpacked.parent.mkdir(parents=True, exist_ok=True)
            unpacked.write_bytes(content.read())
            unpacked.chmod(entry.mode)


def from_archive(folder: Path, given: Optional[Path]) -> Path:
    archive = given or make_archive()
    if not archive.is_file():
        fail(f"there is no file {archive}; `./x dist` makes one")
    checksum, line = checksum_of(archive)
    if not checksum.exists() or checksum.read_bytes() != line:
        fail(f"{checksum} is missing, or does not match the archive")
    if archive.suffix == ".zip":
        shutil.unpack_archive(archive, folder)
    else:
        unpack_tar(archive, folder)
    return next(folder.iterdir())


def make_a_game(programs: Path, folder: Path) -> str:
    env = {name: value for name, value in os.environ.items() if not name.startswith("BLOSS_")}
    env["BLOSS_CACHE_DIR"] = str(folder / "cache")
    bloss, player = (programs / (name + EXE) for name in PROGRAMS)
    project = folder / "yard"
    run(bloss, "new", project.name, cwd=folder, env=env)
    for model in MODELS:
        shutil.copy(ROOT / "assets-src" / model, project / "scenes")
    (project / "scenes/drift.luau").write_bytes(SCRIPT.encode())
    with (project / "scenes/main.bloss").open("ab") as scene:
        scene.write(ENTITIES.encode())
    for command in ("build", "test", "export"):
        run(bloss, command, cwd=project, env=env)

    bundle = Path(shutil.move(project / "build/yard.bpak", folder))
    game = Path(shutil.move(project / f"build/yard{EXE}", folder / f"game{EXE}"))
    shutil.rmtree(project)
    if not game.read_bytes().startswith(player.read_bytes()):
        fail("the exported game does not hold the player that was installed")

    def state_hash(*command: Path) -> str:
        run(*command, "--headless", "--ticks", "300", "--dump-state", "state.json", cwd=folder, env=env)
        return str(json.loads((folder / "state.json").read_bytes())["hash"])

    state = state_hash(game)
    if state != state_hash(player, bundle):
        fail("the exported game and its bundle play differently")
    return f"bundle {hashlib.sha256(bundle.read_bytes()).hexdigest()}, state {state}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="./x try-install", description=__doc__)
    parser.add_argument("ways", nargs="*", metavar="WAY", help=f"{', '.join(WAYS)} [default: all]")
    parser.add_argument("--archive", type=Path, metavar="FILE", help="try this archive, and do not build one")
    options = parser.parse_args()
    if not set(options.ways) <= set(WAYS):
        parser.error(f"the ways are {', '.join(WAYS)}")

    commit = run("git", "rev-parse", "HEAD").strip()
    # Ways that are tried in separate runs on one commit are compared too.
    records = target_folder() / "try-install" / commit
    records.mkdir(parents=True, exist_ok=True)
    for way in options.ways or WAYS:
        (records / way).unlink(missing_ok=True)
        with tempfile.TemporaryDirectory(prefix="bloss-install-") as temporary:
            folder = Path(temporary).resolve()
            installed = folder / "installed"
            installed.mkdir()
            if way == "git":
                programs = from_git(installed, commit)
            elif way == "crates":
                programs = from_crates(installed)
            else:
                programs = from_archive(installed, options.archive)
            (records / way).write_text(make_a_game(programs, folder), encoding="utf-8")

    results = {way: (records / way).read_text(encoding="utf-8") for way in WAYS if (records / way).exists()}
    for way, result in results.items():
        print(f"{way:8} {result}")
    if len(set(results.values())) > 1:
        fail("the results differ; note that the git way leaves out what is not committed")


if __name__ == "__main__":
    main()
