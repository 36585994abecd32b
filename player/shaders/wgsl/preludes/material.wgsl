// What a user's material is checked against. The player replaces these functions.

struct Point {
    position: vec3f,
    local: vec3f,
    normal: vec3f,
    to_eye: vec3f,
    uv: vec2f,
    pixel: vec2f,
    seconds: f32,
}

struct Surface {
    color: vec3f,
    alpha: f32,
    emissive: vec3f,
    metallic: f32,
    roughness: f32,
    occlusion: f32,
    normal: vec3f,
}

// The derivatives keep these out of `displace`, where the real ones cannot run.
fn color_map(uv: vec2f) -> vec4f { return dpdx(uv).xxxx; }
fn occlusion_map(uv: vec2f) -> f32 { return dpdx(uv).x; }
fn emissive_map(uv: vec2f) -> vec3f { return dpdx(uv).xxx; }
