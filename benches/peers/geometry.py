"""A mesh of a million triangles beside gltfpack."""

import json
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

import glb
from bundles import Bundle
from measuring import Bench, Cost, Row
from meshes import Mesh, sheet
from textures import Maps, noise

CELLS = 708
CACHE_SIZE = 16


def write_plain(path: Path, mesh: Mesh) -> None:
    """With positions, normals and UVs, and a material that both tools must keep the UVs for. Neither compresses its map."""
    writer = glb.Writer()
    streams = {"POSITION": mesh.positions, "NORMAL": mesh.normals, "TEXCOORD_0": mesh.uvs}
    layout = {"componentType": glb.UNSIGNED_INT, "count": mesh.triangles.size, "type": "SCALAR"}
    primitive = {
        "attributes": {name: writer.attribute(values) for name, values in streams.items()},
        "indices": writer.add("accessors", {"bufferView": writer.view(mesh.triangles.astype("<u4").tobytes()), **layout}),
        "material": writer.material(glb.Material("paint", Maps(Image.new("RGB", (4, 4), "tan")))),
    }
    writer.add("scenes", {"nodes": [writer.add("nodes", {"mesh": writer.add("meshes", {"primitives": [primitive]})})]})
    writer.save(path)


def hills() -> Mesh:
    z, x = np.mgrid[0 : CELLS + 1, 0 : CELLS + 1] / CELLS
    return sheet(np.stack([x * 10, noise(CELLS + 1, 3, 2.0), z * 10], axis=-1), np.stack([x, z], axis=-1))


def misses_per_triangle(indices: NDArray[Any]) -> float:
    """How often a vertex is shaded, with a first-in first-out cache."""
    entered, misses = [-CACHE_SIZE] * (int(indices.max()) + 1), 0
    for index in indices.tolist():
        if misses - entered[index] >= CACHE_SIZE:
            misses += 1
            entered[index] = misses
    return misses * 3 / len(indices)


def glb_indices(path: Path) -> NDArray[Any]:
    data = path.read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    document = json.loads(data[20 : 20 + length])
    accessor = document["accessors"][document["meshes"][0]["primitives"][0]["indices"]]
    start = 28 + length + document["bufferViews"][accessor["bufferView"]].get("byteOffset", 0) + accessor.get("byteOffset", 0)
    return np.frombuffer(data, "<u4", accessor["count"], start)


def mesh(bench: Bench) -> Iterator[Row]:
    write_plain(bench.folder / "hills.glb", hills())
    (bench.folder / "bloss.ron").write_text('(import: [(files: "*.glb", lods: 0), (files: "*", format: uncompressed)])')
    (bench.folder / "hills.bloss").write_text("[hills] { model: hills.glb; }")
    ours, theirs = bench.in_turn(
        lambda: bench.bloss("build", "hills.bloss", "--no-cache", "-o", "hills.bpak"),
        lambda: bench.run("gltfpack", "-cc", "-i", "hills.glb", "-o", "packed.glb"),
    )
    bundle = Bundle(bench.folder / "hills.bpak")
    baked = bundle.manifest["meshes"][0]
    our_indices = np.frombuffer(bundle.section(baked["section"])[-4 * baked["layout"]["index_count"] :], "<u4")
    # Its order for the cache is read from a file that it has not compressed.
    bench.run("gltfpack", "-i", "hills.glb", "-o", "plain.glb")

    def shown(cost: Cost, indices: NDArray[Any], name: str) -> str:
        return f"{cost}, ACMR {misses_per_triangle(indices):.2f}, {(bench.folder / name).stat().st_size / 1e6:.1f} MB"

    ratio = theirs.seconds / ours.seconds
    described = shown(ours, our_indices, "hills.bpak"), shown(theirs, glb_indices(bench.folder / "plain.glb"), "packed.glb")
    yield Row("1M-triangle mesh, no LODs", "`gltfpack -cc`", *described, f"{ratio:.2f}× faster", "1.5×", ratio >= 1.5)
