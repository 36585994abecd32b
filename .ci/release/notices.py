"""Gathers the licence texts of all that a program links. Run alone, it checks each released target."""

import functools
import html
import re
from collections import defaultdict
from pathlib import Path

from workspace import PROGRAMS, ROOT, Crate, crates, fail, run

RELEASED_TARGETS = ("x86_64-unknown-linux-gnu", "aarch64-apple-darwin", "x86_64-pc-windows-msvc")
TEXTS = Path(__file__).resolve().parent / "licences"

# Crates that are published with no text of their own, by the licence that we take them under.
WITHOUT_TEXT = {
    "Apache-2.0": """
        accesskit dasp_sample dispatch2 draco-core ecolor egui egui-wgpu egui-winit emath epaint
        epaint_default_fonts geo gilrs gilrs-core i_overlay kira maud meshopt parry3d profiling rapier3d
        rerecast rstar spirv transform-gizmo
    """,
    "BSD-3-Clause": "sdf_glyph_renderer",
    "BSL-1.0": "clipboard-win",
    "MIT": """
        bcdec_rs block2 dispatch fastnoise-lite i_key_sort lucide-icons mlua-sys objc-sys objc2 objc2-app-kit
        objc2-audio-toolbox objc2-core-audio objc2-core-audio-types objc2-core-foundation objc2-core-graphics
        objc2-encode objc2-foundation objc2-io-kit objc2-metal objc2-quartz-core ufbx
    """,
    "MPL-2.0": "full_moon",
}

# Crates that hold C, C++, assembly or fonts, which the texts that are found for them cover.
COVERED = """
    aws-lc-sys blake3 ctt-bc7f dejavu libmimalloc-sys luau0-src nix objc-sys psm signal-hook stacker ufbx
    wayland-backend wayland-protocols-plasma windows_x86_64_msvc
""".split()

# Notices that a file's name does not give away: the files, and a pattern for the part of each.
HIDDEN = {
    "bevy_mikktspace": ("src/lib.rs", r"//! > Copyright \(C\) 2011.+?distribution\."),
    "epaint_default_fonts": ("fonts/*.txt", r".+"),
    "fastnoise-lite": ("src/lib.rs", r"// MIT License.+?SOFTWARE\.\n"),
    "meshopt": ("vendor/src/meshoptimizer.h", r" \* Copyright \(c\).+?SOFTWARE\.\n"),
}

# Notices that a crate leaves out, which are kept in licences/.
SUPPLIED = {"lucide-icons": "lucide.txt"}

# Build dependencies whose code is linked, by the crate that compiles it.
SOURCES = {"mlua-sys": "luau0-src"}

LICENCE_NAME = re.compile(r"(un)?licen[cs]e|copying|copyright|notice", re.IGNORECASE)
FOREIGN_SUFFIXES = {".a", ".asm", ".c", ".cc", ".cpp", ".lib", ".m", ".otf", ".s", ".ttf"}
UNLINKED_FOLDERS = {"benches", "examples", "images", "meshes", "scenarios", "tests"}
RULE = "=" * 79


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace").strip("\n")


def linked(program: str, target: str) -> list[Crate]:
    features = ["--no-default-features"] if program == "bloss-player" else []
    options = "--locked --package bloss --edges normal,no-proc-macro --prefix none --color never".split()
    tree = run("cargo", "tree", *options, "--target", target, *features)
    listed = {tuple(line.split()[:2]) for line in tree.splitlines()}
    sources = {SOURCES[name] for name, *_ in listed if name in SOURCES}
    found = [each for each in crates(target) if (each.name, f"v{each.version}") in listed or each.name in sources]
    if missing := (sources | {name for name, *_ in listed}) - {crate.name for crate in found}:
        fail(f"{program} links {', '.join(sorted(missing))}, which `cargo metadata` does not list")
    return sorted((crate for crate in found if not crate.is_ours), key=lambda crate: (crate.name, crate.version))


def standard_text(crate: Crate) -> str:
    licence = next((licence for licence, names in WITHOUT_TEXT.items() if crate.name in names.split()), None)
    if licence not in re.split(r"[ ()/]+", crate.licence):
        fail(
            f"{crate.name} {crate.version} has no licence text; it declares `{crate.licence}`, "
            f"so list it under one of those in WITHOUT_TEXT in {__file__}"
        )
    if licence == "Apache-2.0":
        return read(ROOT / "LICENSE-APACHE")
    text = read(TEXTS / f"{licence}.txt")
    if licence in ("MIT", "BSD-3-Clause"):
        return f"Copyright (c) {', '.join(crate.authors) or f'the authors of {crate.name}'}\n\n{text}"
    return text


@functools.cache
def texts_of(crate: Crate) -> list[str]:
    paths = [path.relative_to(crate.folder) for path in crate.folder.rglob("*") if path.is_file()]
    paths = sorted((path for path in paths if not UNLINKED_FOLDERS & set(path.parts)), key=Path.as_posix)
    named = [path for path in paths if path.suffix != ".rs" and any(map(LICENCE_NAME.match, path.parts))]
    texts = [read(crate.folder / path) for path in named]
    # A text further down belongs to something that the crate vendors.
    if not any(LICENCE_NAME.match(path.parts[0]) for path in named):
        texts.insert(0, standard_text(crate))

    foreign = next((path for path in paths if path.suffix.lower() in FOREIGN_SUFFIXES), None)
    if foreign and crate.name not in (*COVERED, *HIDDEN, *SUPPLIED):
        fail(
            f"{crate.name} {crate.version} holds {foreign}, which may have a licence of its own; "
            f"find out, and list the crate in COVERED, HIDDEN or SUPPLIED in {__file__}"
        )
    if crate.name in HIDDEN:
        files, pattern = HIDDEN[crate.name]
        holders = sorted(crate.folder.glob(files), key=Path.as_posix)
        parts = [re.search(pattern, read(path), re.DOTALL) for path in holders]
        if not parts or not all(parts):
            fail(f"{crate.name} {crate.version} no longer has a notice in {files}; update HIDDEN in {__file__}")
        texts += [part[0].strip("\n") for part in parts if part]
    if crate.name in SUPPLIED:
        texts.append(read(TEXTS / SUPPLIED[crate.name]))
    return texts


@functools.cache
def standard_library() -> str:
    folder = Path(run("rustc", "--print", "sysroot").strip()) / "share/doc/rust"
    if not (folder / "COPYRIGHT-library.html").exists():
        fail(f"the notices of Rust's standard library are not in {folder}; use a toolchain from rustup")
    page = read(folder / "COPYRIGHT-library.html").partition("<body>")[2]
    lines = (line.strip() for line in html.unescape(re.sub(r"<[^>]+>", "", page)).splitlines())
    # The page only names the licences of the library's own files.
    named = [read(path) for path in sorted(folder.glob("licenses/*.txt"), key=Path.as_posix) if path.stem in page]
    return re.sub(r"\n{3,}", "\n\n", "\n\n".join(["\n".join(lines), *named])).strip()


def notices(program: str, target: str) -> str:
    used = linked(program, target)
    # Texts that differ only in their layout are given once.
    users: defaultdict[str, list[str]] = defaultdict(list)
    layouts: dict[str, str] = {}
    for crate in used:
        for text in texts_of(crate):
            users[layouts.setdefault("".join(text.split()), text)].append(f"{crate.name} {crate.version}")

    index = [f"{crate.name} {crate.version} ({crate.licence}) {crate.repository}".rstrip() for crate in used]
    sections = [
        (
            f"Notices for {program} on {target}",
            "It holds code or data from the crates below. The source of each, unchanged, is published as the\n"
            "Rust crate of that name and version, and at the address given. Where a crate has no licence\n"
            "file, the standard text of its licence stands in.\n\n" + "\n".join(index),
        ),
        ("bloss, which is under MIT or Apache-2.0", read(ROOT / "LICENSE-MIT")),
        ("DejaVu Sans, the built-in font, whose glyphs a bundle may hold", read(ROOT / "LICENSE-DEJAVU")),
        *(("\n".join(dict.fromkeys(names)), text) for text, names in users.items()),
        ("Rust's standard library", standard_library()),
    ]
    return "\n".join(f"{RULE}\n{title}\n{RULE}\n\n{text}\n" for title, text in sections)


if __name__ == "__main__":
    for released in RELEASED_TARGETS:
        for name in PROGRAMS:
            notices(name, released)
