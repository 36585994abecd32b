// What stays the same for a whole frame.

// Just under the largest half float, so that the HDR target stays finite.
const BRIGHTEST: f32 = 60000.0;

struct Cascade {
    // From the world to the map's clip space.
    matrix: mat4x4f,
    // The view depths between which it gives way to the next cascade.
    fade_start: f32,
    end: f32,
    // The side of one texel in metres.
    texel: f32,
}

struct Frame {
    view_projection: mat4x4f,
    eye: vec3f,
    exposure: f32,
    forward: vec3f,
    light_count: u32,
    // From the middle of the picture to its right and top edges, one metre ahead.
    right: vec3f,
    cascade_count: u32,
    up: vec3f,
    // The distance between shadow filter taps, in texels.
    shadow_softness: f32,
    environment_tint: vec3f,
    last_specular_mip: f32,
    to_shadow_light: vec3f,
    // The cosine and sine of the environment's turn about +Y.
    environment_turn: vec2f,
    // Where the fog hides everything, and one over its depth.
    fog: vec2f,
    // Like `environment_tint`, but for the background.
    sky_tint: vec3f,
    cascades: array<Cascade, 8>,
}

struct Light {
    // A position, or with w = 0 the direction towards the light.
    place: vec4f,
    color: vec3f,
    is_shadowed: u32,
    // Its dot product with (the way to the light, 1) runs from 0 to 1 across a spot light's edge.
    cone: vec4f,
    inverse_range_squared: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var<storage> lights: array<Light>;
@group(0) @binding(2) var shadow_maps: texture_depth_2d_array;
@group(0) @binding(3) var shadow_sampler: sampler_comparison;
@group(0) @binding(4) var sky: texture_cube<f32>;
@group(0) @binding(5) var specular_cube: texture_cube<f32>;
@group(0) @binding(6) var irradiance_cube: texture_cube<f32>;
@group(0) @binding(7) var brdf_table: texture_2d<f32>;
@group(0) @binding(8) var linear_sampler: sampler;
@group(0) @binding(9) var<storage> poses: array<vec4f>;

// What is drawn into the scene's targets. The second is there only for the fog pass.
struct Lit {
    @location(0) light: vec4f,
    @location(1) clearness: vec4f,
}

// 1 in front of the fog, and 0 where it hides everything.
fn clearness(position: vec3f) -> f32 {
    return saturate((frame.fog.x - distance(position, frame.eye)) * frame.fog.y);
}

fn to_environment(direction: vec3f) -> vec3f {
    let turn = frame.environment_turn;
    return vec3f(turn.x * direction.x - turn.y * direction.z, direction.y, turn.y * direction.x + turn.x * direction.z);
}

fn exposed(radiance: vec3f) -> vec3f {
    return clamp(radiance * frame.exposure, vec3f(0.0), vec3f(BRIGHTEST));
}
