// Vertices, instances and materials, as every pass that draws meshes sees them.

// Which of the bits below a pipeline is built for. What is switched off costs nothing.
override FEATURES: u32 = 0u;
const COLOR_MAP: u32 = 1u;
const ALPHA_MAP: u32 = 2u;
const ROUGHNESS_MAP: u32 = 4u;
const METALLIC_MAP: u32 = 8u;
const NORMAL_MAP: u32 = 16u;
const OCCLUSION_MAP: u32 = 32u;
const EMISSIVE_MAP: u32 = 64u;
const VERTEX_COLOR: u32 = 128u;
const VERTEX_ALPHA: u32 = 256u;
const MASKED: u32 = 512u;
const BLENDED: u32 = 1024u;
const UNLIT: u32 = 2048u;
const SHADOWED: u32 = 4096u;
const BAKED_ENVIRONMENT: u32 = 8192u;
const SKINNED: u32 = 16384u;
const MORPHED: u32 = 32768u;
const SPECULAR: u32 = 1u << 16u;
const SPECULAR_MAP: u32 = 1u << 17u;
const SPECULAR_COLOR_MAP: u32 = 1u << 18u;
const CLEARCOAT: u32 = 1u << 19u;
const CLEARCOAT_MAP: u32 = 1u << 20u;
const CLEARCOAT_ROUGHNESS_MAP: u32 = 1u << 21u;
const CLEARCOAT_NORMAL_MAP: u32 = 1u << 22u;
const WITHOUT_NORMALS: u32 = 1u << 23u;

fn has(features: u32) -> bool {
    return (FEATURES & features) != 0u;
}

struct Vertex {
    @builtin(vertex_index) index: u32,
    @location(0) position: vec3f,
    @location(1) octahedral_normal: vec2f,
    @location(2) tangent: vec4f,
    @location(3) uv0: vec2f,
    @location(4) uv1: vec2f,
    @location(5) color: vec4f,
}

struct Instance {
    // The rows of the transform to the world, which also undoes quantisation.
    @location(6) row0: vec4f,
    @location(7) row1: vec4f,
    @location(8) row2: vec4f,
    @location(9) color: vec4f,
    @location(10) emissive: vec3f,
    // Metalness, roughness and alpha cutoff.
    @location(11) surface: vec3f,
    // The offset and the scale that undo the quantisation of UVs.
    @location(12) uv_grid: vec3f,
    // Where its joints and its morph weights start in `poses`.
    @location(13) pose: vec2u,
}

struct MapPlacement {
    // The rows of the UV transform. The first one's w is the UV set.
    u: vec4f,
    v: vec4f,
}

struct Material {
    // In the order of the bindings below.
    placements: array<MapPlacement, 10>,
    normal_scale: f32,
    occlusion_strength: f32,
    clearcoat: f32,
    clearcoat_roughness: f32,
    // What a non-metal reflects head-on, before `specular` scales it.
    reflectance: vec3f,
    specular: f32,
    clearcoat_normal_scale: f32,
}

@group(1) @binding(0) var<uniform> material: Material;
@group(1) @binding(1) var color_map: texture_2d<f32>;
@group(1) @binding(2) var color_sampler: sampler;
@group(1) @binding(3) var roughness_metallic_map: texture_2d<f32>;
@group(1) @binding(4) var roughness_metallic_sampler: sampler;
@group(1) @binding(5) var normal_map: texture_2d<f32>;
@group(1) @binding(6) var normal_sampler: sampler;
@group(1) @binding(7) var occlusion_map: texture_2d<f32>;
@group(1) @binding(8) var occlusion_sampler: sampler;
@group(1) @binding(9) var emissive_map: texture_2d<f32>;
@group(1) @binding(10) var emissive_sampler: sampler;
@group(1) @binding(11) var specular_map: texture_2d<f32>;
@group(1) @binding(12) var specular_sampler: sampler;
@group(1) @binding(13) var specular_color_map: texture_2d<f32>;
@group(1) @binding(14) var specular_color_sampler: sampler;
@group(1) @binding(15) var clearcoat_map: texture_2d<f32>;
@group(1) @binding(16) var clearcoat_sampler: sampler;
@group(1) @binding(17) var clearcoat_roughness_map: texture_2d<f32>;
@group(1) @binding(18) var clearcoat_roughness_sampler: sampler;
@group(1) @binding(19) var clearcoat_normal_map: texture_2d<f32>;
@group(1) @binding(20) var clearcoat_normal_sampler: sampler;

fn both_uv_sets(vertex: Vertex, instance: Instance) -> vec4f {
    return vec4f(vertex.uv0, vertex.uv1) * instance.uv_grid.z + instance.uv_grid.xyxy;
}

// Clamped, because a partly covered pixel extrapolates.
fn vertex_tint(color: vec4f) -> vec4f {
    let is_used = vec4(vec3(has(VERTEX_COLOR)), has(VERTEX_ALPHA));
    return select(vec4f(1.0), saturate(color), is_used);
}

fn map_uv(slot: u32, uvs: vec4f) -> vec2f {
    let placement = material.placements[slot];
    let uv = vec3f(select(uvs.xy, uvs.zw, placement.u.w > 0.5), 1.0);
    return vec2f(dot(placement.u.xyz, uv), dot(placement.v.xyz, uv));
}

fn base_color(tint: vec4f, uvs: vec4f) -> vec4f {
    if !has(COLOR_MAP | ALPHA_MAP) {
        return tint;
    }
    let texel = textureSample(color_map, color_sampler, map_uv(0u, uvs));
    return tint * select(vec4f(1.0), texel, vec4(vec3(has(COLOR_MAP)), has(ALPHA_MAP)));
}
