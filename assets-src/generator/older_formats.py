"""Makes a windmill as text FBX, in centimetres with +Z up, and a well as OBJ."""

import io
from collections.abc import Iterable
from pathlib import Path

import numpy as np

import textures
from glb import save
from meshes import Mesh, block, join, lathe

FBX_SECOND = 46_186_158_000
TURN_SECONDS = 8


def array(name: str, values: Iterable[float]) -> str:
    numbers = [str(value) if isinstance(value, int) else f"{value:.5g}" for value in values]
    return f"{name}: *{len(numbers)} {{\n a: {','.join(numbers)}\n}}\n"


def fbx_part(key: int, name: str, mesh: Mesh, color: tuple[float, float, float], place: tuple[float, float, float]) -> str:
    """A node, its mesh and its material, as the objects `key` to `key + 2`."""
    mesh, (x, y, z) = mesh.turned(0, 90), place
    corners = mesh.triangles * np.array([1, 1, -1]) - np.array([0, 0, 1])
    return f"""Model: {key}, "Model::{name}", "Mesh" {{
Properties70: {{
P: "Lcl Translation", "Lcl Translation", "", "A",{x * 100:g},{-z * 100:g},{y * 100:g}
}}
}}
Geometry: {key + 1}, "Geometry::{name}", "Mesh" {{
{array("Vertices", (mesh.positions * 100).round(2).flat)}{array("PolygonVertexIndex", corners.ravel().tolist())}LayerElementNormal: 0 {{
MappingInformationType: "ByVertice"
ReferenceInformationType: "Direct"
{array("Normals", mesh.normals.round(3).flat)}}}
}}
Material: {key + 2}, "Material::{name}", "" {{
ShadingModel: "lambert"
Properties70: {{
P: "DiffuseColor", "Color", "", "A",{",".join(map(str, color))}
}}
}}
"""


def windmill() -> str:
    random = np.random.default_rng(1)
    tower = lathe([(0.75, 3.6), (0.95, 1.6), (1.25, 0)], 16)
    roof = join([lathe([(0, 4.75), (0.55, 4.3), (0.92, 3.55)], 16), block((0.3, 0.55, 0.1), 0.02, random).moved((0, 0.55, 1.12))])
    blade = join([block((0.035, 1.15, 0.035), 0.01, random).moved((0, 1.15, 0)), block((0.22, 0.85, 0.012), 0.01, random).moved((0.24, 1.4, 0))])
    sails = join([*(blade.turned(2, angle) for angle in range(0, 360, 90)), block((0.1, 0.1, 0.35), 0.05, random).moved((0, 0, -0.25))])
    parts = [("tower", tower, (0.8, 0.76, 0.66), (0, 0, 0)), ("roof", roof, (0.35, 0.08, 0.04), (0, 0, 0)), ("sails", sails, (0.5, 0.33, 0.17), (0, 3.8, 1.25))]
    links = [f'C: "OO",{child},{parent}' for key in (10, 20, 30) for child, parent in ((key, 0), (key + 1, key), (key + 2, key))]
    axes = {"UpAxis": 2, "UpAxisSign": 1, "FrontAxis": 1, "FrontAxisSign": -1, "CoordAxis": 0, "CoordAxisSign": 1}
    settings = "".join(f'P: "{name}", "int", "Integer", "",{value}\n' for name, value in axes.items())
    return f"""; FBX 7.4.0 project file
FBXHeaderExtension: {{
FBXVersion: 7400
}}
GlobalSettings: {{
Properties70: {{
{settings}P: "UnitScaleFactor", "double", "Number", "",1
}}
}}
Objects: {{
{"".join(fbx_part(key, *part) for key, part in zip((10, 20, 30), parts))}AnimationStack: 40, "AnimStack::Turn", "" {{
Properties70: {{
P: "LocalStop", "KTime", "Time", "",{TURN_SECONDS * FBX_SECOND}
}}
}}
AnimationLayer: 41, "AnimLayer::Base", "" {{
}}
AnimationCurveNode: 42, "AnimCurveNode::R", "" {{
}}
AnimationCurve: 43, "AnimCurve::", "" {{
{array("KeyTime", [0, TURN_SECONDS * FBX_SECOND])}{array("KeyValueFloat", [0, -360])}\
{array("KeyAttrFlags", [4])}{array("KeyAttrDataFloat", [0, 0, 0, 0])}{array("KeyAttrRefCount", [2])}}}
}}
Connections: {{
{chr(10).join(links)}
C: "OO",41,40
C: "OO",42,41
C: "OP",42,30, "Lcl Rotation"
C: "OP",43,42, "d|Y"
}}
"""


def well() -> str:
    random = np.random.default_rng(1)
    walls = [lathe(profile, 20) for profile in ([(0.7, 0.75), (0.74, 0)], [(0.52, 0.75), (0.7, 0.75)], [(0.52, 0), (0.52, 0.75)])]
    posts = [block((0.05, 0.9, 0.05), 0.01, random).moved((0.62 * side, 0.9, 0)) for side in (1, -1)]
    roof = [block((0.85, 0.025, 0.42), 0.01, random).moved((0, 0, 0.4)).turned(0, 32).turned(1, turn).moved((0, 1.95, 0)) for turn in (0, 180)]
    lines, first = ["mtllib well.mtl"], 1
    for name, mesh in (("stone", join(walls)), ("timber", join(posts + roof))):
        for prefix, rows in (("v", mesh.positions), ("vt", mesh.uvs), ("vn", mesh.normals)):
            lines += [" ".join([prefix, *(f"{number:g}" for number in row)]) for row in rows.round(3) + 0.0]
        lines += [f"usemtl {name}", *("f " + " ".join(f"{at}/{at}/{at}" for at in face + first) for face in mesh.triangles)]
        first += len(mesh.positions)
    return "\n".join(lines) + "\n"


def main(folder: Path) -> None:
    save(folder / "windmill.fbx", windmill().encode())
    save(folder / "well.obj", well().encode())
    save(folder / "well.mtl", b"newmtl stone\nmap_Kd well.jpg\nPr 0.9\n\nnewmtl timber\nKd 0.2 0.1 0.05\nPr 0.7\n")
    picture = io.BytesIO()
    textures.sandstone().color.resize((256, 256)).save(picture, "jpeg", quality=85)
    save(folder / "well.jpg", picture.getvalue())
