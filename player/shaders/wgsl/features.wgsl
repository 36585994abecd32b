// What a pipeline is built for. What is switched off costs nothing.

// Of the surface.
override FEATURES: u32 = 0u;
const COLOR_MAP: u32 = 1u;
const ALPHA_MAP: u32 = 1u << 1u;
const ROUGHNESS_MAP: u32 = 1u << 2u;
const METALLIC_MAP: u32 = 1u << 3u;
const NORMAL_MAP: u32 = 1u << 4u;
const OCCLUSION_MAP: u32 = 1u << 5u;
const EMISSIVE_MAP: u32 = 1u << 6u;
const VERTEX_COLOR: u32 = 1u << 7u;
const VERTEX_ALPHA: u32 = 1u << 8u;
const MASKED: u32 = 1u << 9u;
const BLENDED: u32 = 1u << 10u;
const UNLIT: u32 = 1u << 11u;
const BLINN_PHONG: u32 = 1u << 12u;
const DISPLACED: u32 = 1u << 13u;
const SKINNED: u32 = 1u << 14u;
const MORPHED: u32 = 1u << 15u;
const SPECULAR: u32 = 1u << 16u;
const CLEARCOAT: u32 = 1u << 17u;
const SHEEN: u32 = 1u << 18u;
const TRANSMISSION: u32 = 1u << 19u;
const WITHOUT_NORMALS: u32 = 1u << 20u;

// Of the stage.
override LIGHTING: u32 = 0u;
const BAKED_ENVIRONMENT: u32 = 1u;
const SUN_SHADOWS: u32 = 2u;
const LAMP_SHADOWS: u32 = 4u;
const CLUSTERS: u32 = 8u;
const AMBIENT_OCCLUSION: u32 = 16u;
const CONES: u32 = 32u;
const OWN_SOFTNESS: u32 = 64u;
const ILLUMINATION: u32 = 128u;

fn has(features: u32) -> bool {
    return (FEATURES & features) != 0u;
}

fn stage_has(lighting: u32) -> bool {
    return (LIGHTING & lighting) != 0u;
}
