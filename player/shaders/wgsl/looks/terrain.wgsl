// Paints a terrain. `with_paints` is written for each terrain, from its layers.

struct Ground {
    position: vec3f,
    normal: vec3f,
    // In degrees.
    slope: f32,
    // How much the maps that are laid along X, Y and Z count.
    sides: vec3f,
}

struct Paint {
    color: vec3f,
    roughness: f32,
    // What its normal map adds to the normal.
    tilt: vec3f,
}

// 0 well below `limit`, and 1 well above.
fn past(value: f32, limit: f32, blend: f32) -> f32 {
    return smoothstep(0.0, 1.0, (value - limit) / max(blend, 1e-6) + 0.5);
}

fn over(under: Paint, paint: Paint, share: f32) -> Paint {
    return Paint(mix(under.color, paint.color, share), mix(under.roughness, paint.roughness, share), mix(under.tilt, paint.tilt, share));
}

fn color_from_above(map: texture_2d<f32>, way: sampler, ground: Ground, tile: f32) -> vec3f {
    return textureSample(map, way, ground.position.xz / tile).rgb;
}

fn color_from_all_sides(map: texture_2d<f32>, way: sampler, ground: Ground, tile: f32) -> vec3f {
    let place = ground.position * vec3f(1.0, -1.0, 1.0) / tile;
    return mat3x3f(textureSample(map, way, place.zy).rgb, textureSample(map, way, place.xz).rgb, textureSample(map, way, place.xy).rgb) * ground.sides;
}

fn tilt_from_above(map: texture_2d<f32>, way: sampler, ground: Ground, tile: f32) -> vec3f {
    let flat = textureSample(map, way, ground.position.xz / tile).xy * 2.0 - 1.0;
    return vec3f(flat.x, 0.0, -flat.y);
}

fn tilt_from_all_sides(map: texture_2d<f32>, way: sampler, ground: Ground, tile: f32) -> vec3f {
    let place = ground.position * vec3f(1.0, -1.0, 1.0) / tile;
    let along_x = textureSample(map, way, place.zy).xy * 2.0 - 1.0;
    let along_z = textureSample(map, way, place.xy).xy * 2.0 - 1.0;
    return mat3x3f(vec3f(0.0, along_x.yx), tilt_from_above(map, way, ground, tile), vec3f(along_z, 0.0)) * ground.sides;
}

fn displacement(vertex: Fragment, position: vec3f) -> vec3f {
    return vec3f(0.0);
}

// The normal comes from a map, so that the light stays as it is when the LOD changes.
fn final_look(in: Fragment, given: Look) -> Look {
    let rows = pixel_rows(in.numbers_and_lod.x);
    let rise = textureSample(map0, sampler0, map_uv(0u, (vec4f(in.position, 1.0) * rows).xzxz)).xy;
    let normal = safe_normalize((rows * vec3f(-rise.x, 1.0, -rise.y)).xyz, given.normal);
    let sides = (normal * normal) * (normal * normal);
    let paint = with_paints(Ground(in.position, normal, degrees(acos(saturate(normal.y))), sides / (sides.x + sides.y + sides.z)));
    return Look(paint.color, 1.0, vec3f(0.0), 0.0, paint.roughness, 1.0, safe_normalize(normal + paint.tilt, normal), normal, USUAL_SHINE);
}
