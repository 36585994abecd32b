"""Reads a bundle as docs/bundle-format.md describes it, so that no code of bloss judges its own output."""

import struct
from pathlib import Path
from typing import Any

import cbor2


class Bundle:
    def __init__(self, path: Path) -> None:
        self.bytes = path.read_bytes()
        (count,) = struct.unpack_from("<I", self.bytes, 12)
        self.table = [struct.unpack_from("<4sIQQ", self.bytes, 40 + 40 * index) for index in range(count)]
        self.manifest: dict[str, Any] = cbor2.loads(self.section([entry[0] for entry in self.table].index(b"MANI")))

    def section(self, index: int) -> bytes:
        _, _, offset, length = self.table[index]
        return self.bytes[offset : offset + length]

    def texture(self, source: str) -> bytes:
        return self.section(next(each["section"] for each in self.manifest["textures"] if each["source"] == source))
