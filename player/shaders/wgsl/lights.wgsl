// The lights of a view, their shadow maps, and the environment.

const NO_SHADOW: i32 = -1;
const SUN_SHADOW: i32 = -2;

struct Light {
    // A position, or with w = 0 the direction towards the light.
    place: vec4f,
    color: vec3f,
    inverse_range_squared: f32,
    // Its dot product with (the way to the light, 1) runs from 0 to 1 across a spot light's edge.
    cone: vec4f,
    // Of a lamp with one shadow map, a unit vector across that. Zero for one with six.
    across: vec3f,
    // Its first layer of `lamp_maps`, or one of the two above.
    shadow: i32,
    ambient: vec3f,
    // One over the tangent of half a map's angle.
    shadow_zoom: f32,
    specular: vec3f,
    shadow_near: f32,
    // Constant, linear and quadratic.
    attenuation: vec3f,
}

@group(0) @binding(2) var<storage> lights: array<Light>;
// Where each cluster's list starts, then where the last ends, and then the lists of lights.
@group(0) @binding(3) var<storage> clusters: array<u32>;
@group(0) @binding(4) var sun_maps: texture_depth_2d_array;
@group(0) @binding(5) var lamp_maps: texture_depth_2d_array;
@group(0) @binding(6) var shadow_sampler: sampler_comparison;
@group(0) @binding(7) var specular_cube: texture_cube<f32>;
@group(0) @binding(8) var irradiance_cube: texture_cube<f32>;
@group(0) @binding(9) var brdf_table: texture_2d<f32>;
// Ambient occlusion while solids are drawn, and after that the picture behind glass and water.
@group(0) @binding(10) var screen: texture_2d<f32>;
@group(0) @binding(11) var linear_sampler: sampler;

fn cluster_at(position: vec3f, pixel: vec2f) -> u32 {
    let depth = max(dot(position - frame.eye, frame.forward), 1e-20);
    let place = vec3f(pixel * frame.clusters_per_pixel, log2(depth) * frame.slicing.x + frame.slicing.y);
    let cell = vec3u(clamp(place, vec3f(0.0), vec3f(frame.cluster_counts - 1u)));
    return (cell.z * frame.cluster_counts.y + cell.y) * frame.cluster_counts.x + cell.x;
}

// Divided by π.
fn irradiance_from(normal: vec3f) -> vec3f {
    if !stage_has(BAKED_ENVIRONMENT) {
        return frame.environment_tint;
    }
    return textureSampleLevel(irradiance_cube, linear_sampler, to_environment(normal), 0.0).rgb * frame.environment_tint;
}

fn radiance_from(direction: vec3f, roughness: f32) -> vec3f {
    if !stage_has(BAKED_ENVIRONMENT) {
        return frame.environment_tint;
    }
    let mip = max(pow(max(roughness, 1e-6), 0.75) * frame.last_specular_mip, frame.first_specular_mip);
    return textureSampleLevel(specular_cube, linear_sampler, to_environment(direction), mip).rgb * frame.environment_tint;
}
