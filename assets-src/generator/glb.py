"""Writes meshes and their materials as a binary glTF file."""

import io
import json
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL import Image

from meshes import Array, Mesh
from textures import Maps

FLOAT, UNSIGNED_INT = 5126, 5125
EMISSIVE_STRENGTH = "KHR_materials_emissive_strength"


@dataclass
class Material:
    name: str
    maps: Maps | None = None
    color: tuple[float, float, float] = (1, 1, 1)
    metallic: float = 0.0
    roughness: float = 1.0
    emissive: tuple[float, float, float] | None = None


class Writer:
    def __init__(self) -> None:
        self.binary = bytearray()
        self.lists: dict[str, list[Any]] = {}

    def add(self, kind: str, entry: dict[str, Any]) -> int:
        self.lists.setdefault(kind, []).append(entry)
        return len(self.lists[kind]) - 1

    def view(self, data: bytes) -> int:
        index = self.add("bufferViews", {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data)})
        self.binary += data + bytes(-len(data) % 4)
        return index

    def attribute(self, values: Array) -> int:
        floats = values.astype("<f4")
        kind = {1: "SCALAR", 16: "MAT4"}.get(floats.shape[1], f"VEC{floats.shape[1]}")
        layout = {"componentType": FLOAT, "count": len(floats), "type": kind}
        bounds = {"min": floats.min(axis=0).tolist(), "max": floats.max(axis=0).tolist()}
        return self.add("accessors", {"bufferView": self.view(floats.tobytes()), **layout, **bounds})

    def texture(self, picture: Image.Image, name: str) -> dict[str, int]:
        encoded, kind = io.BytesIO(), "png" if picture.mode == "RGBA" else "jpeg"
        picture.save(encoded, kind, quality=90, subsampling=0)
        source = self.add("images", {"name": name, "mimeType": f"image/{kind}", "bufferView": self.view(encoded.getvalue())})
        return {"index": self.add("textures", {"source": source})}

    def material(self, material: Material) -> int:
        name, maps = material.name, material.maps
        pbr: dict[str, Any] = {
            "baseColorFactor": [*material.color, 1],
            "metallicFactor": material.metallic,
            "roughnessFactor": material.roughness,
        }
        entry: dict[str, Any] = {"name": name, "pbrMetallicRoughness": pbr}
        if material.emissive:
            entry["emissiveFactor"] = material.emissive
        if material.emissive and (strength := max(material.emissive)) > 1:
            entry["emissiveFactor"] = [part / strength for part in material.emissive]
            entry["extensions"] = {EMISSIVE_STRENGTH: {"emissiveStrength": strength}}
            self.lists["extensionsUsed"] = [EMISSIVE_STRENGTH]
        if maps:
            pbr["baseColorTexture"] = self.texture(maps.color, f"{name}_color")
            entry["alphaMode"] = "MASK" if maps.color.mode == "RGBA" else "OPAQUE"
        if maps and maps.normal:
            entry["normalTexture"] = self.texture(maps.normal, f"{name}_normal")
        if maps and maps.packed:
            pbr["metallicRoughnessTexture"] = entry["occlusionTexture"] = self.texture(maps.packed, f"{name}_packed")
        return self.add("materials", entry)

    def primitive(self, mesh: Mesh, material: Material) -> dict[str, Any]:
        streams = {"POSITION": mesh.positions, "NORMAL": mesh.normals, "TEXCOORD_0": mesh.uvs, "COLOR_0": mesh.colors.clip(0, 1)}
        indices = {"componentType": UNSIGNED_INT, "count": mesh.triangles.size, "type": "SCALAR"}
        return {
            "attributes": {name: self.attribute(values) for name, values in streams.items()},
            "indices": self.add("accessors", {"bufferView": self.view(mesh.triangles.astype("<u4").tobytes()), **indices}),
            "material": self.material(material),
        }

    def save(self, path: Path) -> None:
        self.add("buffers", {"byteLength": len(self.binary)})
        text = json.dumps({"asset": {"version": "2.0"}, "scene": 0, **self.lists}).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.binary), b"BIN\0") + self.binary
        save(path, struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)


def save(path: Path, contents: bytes) -> None:
    partial = path.with_suffix(".part")
    partial.write_bytes(contents)
    partial.replace(path)


def write(path: Path, parts: Sequence[tuple[Mesh, Material]]) -> None:
    writer = Writer()
    mesh = writer.add("meshes", {"primitives": [writer.primitive(*part) for part in parts]})
    writer.add("scenes", {"nodes": [writer.add("nodes", {"name": path.stem, "mesh": mesh})]})
    writer.save(path)
