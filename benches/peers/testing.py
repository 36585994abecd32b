"""`bloss test` on a folder of models, of which one or all have changed."""

import itertools
import json
import struct
from collections.abc import Iterator

from measuring import ASSETS, Bench, Cost, Row

MODELS = ("arch", "barrel", "crate", "cypress", "pillar")
COUNT = 300


def variant(index: int, edition: int) -> bytes:
    """One of the sample's models at a size of its own. The edition changes the file, and not what it shows."""
    data = (ASSETS / f"{MODELS[index % len(MODELS)]}.glb").read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    document = json.loads(data[20 : 20 + length])
    document["nodes"][0]["scale"], document["asset"]["generator"] = [1, 1 + index / COUNT, 1], f"edition {edition}"
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    return struct.pack("<4sIII4s", b"glTF", 2, len(data) - length + len(text), len(text), b"JSON") + text + data[20 + length :]


def tests(bench: Bench) -> Iterator[Row]:
    (bench.folder / "models").mkdir()
    editions = itertools.count()

    def after_changing(count: int, *options: str) -> Cost:
        edition = next(editions)
        for index in range(count):
            (bench.folder / f"models/{index}.glb").write_bytes(variant(index, edition))
        return bench.bloss("test", "models", *options)

    after_changing(COUNT, "--update")
    every, one = bench.in_turn(lambda: after_changing(COUNT), lambda: after_changing(1), rounds=min(bench.rounds, 3))
    share = one.seconds / every.seconds
    yield Row("`bloss test` on 300 models, one changed", "All changed", str(one), str(every), f"{share:.1%} of the time", "Under 3%", share < 0.03)
