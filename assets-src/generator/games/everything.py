"""Makes all that the games use, but for their fonts."""

from pathlib import Path

from games import baths, marks, mech, music, skies, sounds, temple, virus, watcher

MAKERS = {
    "kit": (marks.main, sounds.kit, music.kit),
    "mech-duel": (mech.main, watcher.main, temple.main, skies.duel, sounds.duel, music.duel),
    "who-moved-my-shader": (baths.main, virus.main, skies.baths, sounds.shader, music.shader),
}


def main(folder: Path) -> None:
    for name, makers in MAKERS.items():
        (folder / name).mkdir(exist_ok=True)
        for make in makers:
            make(folder / name)
