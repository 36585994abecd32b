"""The peer of global illumination: Blender's Cycles path-traces one picture, and the CPU seconds of that alone are printed.

usage: cycles_peer.py MODEL.glb PICTURE.png JSON

The JSON has bloss's axes and units. Only `camera` and `sky` are required, and `sky` has a `color` or a `map`:

    {"camera": {"position": [0, 1, 4], "look_at": [0, 1, 0], "fov": 45},
     "sky": {"color": [0.6, 0.75, 1], "map": "park.hdr", "intensity": 1},
     "sun": {"direction": [0, -1, 0], "color": [3, 3, 3]},
     "points": [{"position": [0, 2, 0], "color": [5, 5, 5]}],
     "samples": 192}
"""

import json
import math
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import bpy  # type: ignore[import-not-found, import-untyped, unused-ignore]
import mathutils  # type: ignore[import-not-found, import-untyped, unused-ignore]

WIDTH, HEIGHT, SAMPLES, BOUNCES, SUN_DEGREES = 512, 288, 192, 16, 0.5
ORIGIN, DOWN = (0, 0, 0), (0, -1, 0)


def z_up(vector: Sequence[float]) -> Any:
    x, y, z = vector
    return mathutils.Vector((x, -z, y))


def place(data: Any, position: Sequence[float], facing: Sequence[float]) -> Any:
    placed = bpy.data.objects.new(data.name, data)
    placed.location, placed.rotation_euler = z_up(position), z_up(facing).to_track_quat("-Z", "Y").to_euler()
    bpy.context.scene.collection.objects.link(placed)
    return placed


def add_camera(given: Mapping[str, Any]) -> None:
    camera = bpy.data.cameras.new("camera")
    camera.sensor_fit, camera.clip_start, camera.clip_end = "VERTICAL", given.get("near", 0.05), given.get("far", 1000)
    camera.angle_y = math.radians(given["fov"])
    bpy.context.scene.camera = place(camera, given["position"], [to - at for to, at in zip(given["look_at"], given["position"])])


def add_sky(given: Mapping[str, Any]) -> None:
    world = bpy.context.scene.world = bpy.data.worlds.new("sky")
    inputs = world.node_tree.nodes["Background"].inputs
    inputs["Strength"].default_value = given.get("intensity", 1)
    if "map" in given:
        # With Z up, Blender's panorama faces the same way as that of bloss.
        panorama = world.node_tree.nodes.new("ShaderNodeTexEnvironment")
        panorama.image = bpy.data.images.load(str(Path(given["map"]).resolve()))
        world.node_tree.links.new(panorama.outputs["Color"], inputs["Color"])
    else:
        inputs["Color"].default_value = (*given["color"], 1)


def light(kind: str, color: Sequence[float], scale: float) -> Any:
    made, peak = bpy.data.lights.new(kind, kind), max(color) or 1
    made.color, made.energy = [part / peak for part in color], peak * scale
    return made


def add_lights(given: Mapping[str, Any]) -> None:
    if "sun" in given:
        sun = light("SUN", given["sun"]["color"], 1)
        sun.angle = math.radians(SUN_DEGREES)
        place(sun, ORIGIN, given["sun"]["direction"])
    for each in given.get("points", []):
        # Blender takes the power over the whole sphere.
        point = light("POINT", each["color"], 4 * math.pi)
        point.shadow_soft_size = 0
        place(point, each["position"], DOWN)


def set_up(model: Path, given: Mapping[str, Any]) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(model))
    add_camera(given["camera"])
    add_sky(given["sky"])
    add_lights(given)
    scene = bpy.context.scene
    scene.render.engine, scene.view_settings.view_transform, scene.render.dither_intensity = "CYCLES", "Standard", 0
    scene.render.resolution_x, scene.render.resolution_y, scene.render.image_settings.color_mode = WIDTH, HEIGHT, "RGB"
    cycles = scene.cycles
    cycles.device, cycles.samples, cycles.use_denoising, cycles.pixel_filter_type = "CPU", given.get("samples", SAMPLES), True, "BOX"
    cycles.max_bounces = cycles.diffuse_bounces = cycles.glossy_bounces = cycles.transmission_bounces = BOUNCES
    # By default Cycles dims bright bounces, which loses some of the light of a sunlit floor.
    cycles.sample_clamp_indirect = 0


def render(picture: Path) -> float:
    """The CPU seconds that it takes, on all threads."""
    started = time.process_time()
    bpy.ops.render.render()
    seconds = time.process_time() - started
    bpy.data.images["Render Result"].save_render(str(picture.resolve()))
    return seconds


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    set_up(Path(sys.argv[1]), json.loads(sys.argv[3]))
    print(f"cpu_seconds: {render(Path(sys.argv[2])):.2f}")
