// Reads a material's factors and maps.

// Which of the bits below the material has. Those maps fill the five shared bindings in order.
override LAYER_MAPS: u32 = 0u;
const SPECULAR_MAP: u32 = 1u;
const SPECULAR_COLOR_MAP: u32 = 2u;
const CLEARCOAT_MAP: u32 = 4u;
const CLEARCOAT_ROUGHNESS_MAP: u32 = 8u;
const CLEARCOAT_NORMAL_MAP: u32 = 16u;
const TRANSMISSION_MAP: u32 = 32u;
const THICKNESS_MAP: u32 = 64u;
const SHEEN_COLOR_MAP: u32 = 128u;
const SHEEN_ROUGHNESS_MAP: u32 = 256u;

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
    sheen_color: vec3f,
    sheen_roughness: f32,
    // Per metre.
    absorption: vec3f,
    thickness: f32,
    transmission: f32,
    ior: f32,
    clearcoat_normal_scale: f32,
}

@group(1) @binding(0) var<uniform> material: Material;
@group(1) @binding(1) var map0: texture_2d<f32>;
@group(1) @binding(2) var sampler0: sampler;
@group(1) @binding(3) var map1: texture_2d<f32>;
@group(1) @binding(4) var sampler1: sampler;
@group(1) @binding(5) var map2: texture_2d<f32>;
@group(1) @binding(6) var sampler2: sampler;
@group(1) @binding(7) var map3: texture_2d<f32>;
@group(1) @binding(8) var sampler3: sampler;
@group(1) @binding(9) var map4: texture_2d<f32>;
@group(1) @binding(10) var sampler4: sampler;
@group(1) @binding(11) var map5: texture_2d<f32>;
@group(1) @binding(12) var sampler5: sampler;
@group(1) @binding(13) var map6: texture_2d<f32>;
@group(1) @binding(14) var sampler6: sampler;
@group(1) @binding(15) var map7: texture_2d<f32>;
@group(1) @binding(16) var sampler7: sampler;
@group(1) @binding(17) var map8: texture_2d<f32>;
@group(1) @binding(18) var sampler8: sampler;
@group(1) @binding(19) var map9: texture_2d<f32>;
@group(1) @binding(20) var sampler9: sampler;

fn map_uv(binding: u32, uvs: vec4f) -> vec2f {
    let placement = material.placements[binding];
    let uv = vec3f(select(uvs.xy, uvs.zw, placement.u.w > 0.5), 1.0);
    return vec2f(dot(placement.u.xyz, uv), dot(placement.v.xyz, uv));
}

// White if the material has no such map.
fn layer_texel(map: u32, uvs: vec4f) -> vec4f {
    if (LAYER_MAPS & map) == 0u {
        return vec4f(1.0);
    }
    let binding = 5u + countOneBits(LAYER_MAPS & (map - 1u));
    let uv = map_uv(binding, uvs);
    switch binding {
        case 5u: { return textureSample(map5, sampler5, uv); }
        case 6u: { return textureSample(map6, sampler6, uv); }
        case 7u: { return textureSample(map7, sampler7, uv); }
        case 8u: { return textureSample(map8, sampler8, uv); }
        default: { return textureSample(map9, sampler9, uv); }
    }
}

// `side` is -1 on a back face, whose `smooth_normal` has been turned round already.
fn tilted_normal(in: Fragment, smooth_normal: vec3f, side: f32, texel: vec4f, scale: f32) -> vec3f {
    let flat = texel.xy * 2.0 - 1.0;
    let bitangent = cross(smooth_normal, in.tangent.xyz) * select(1.0, -1.0, in.tangent.w < 0.0);
    let tilt = (in.tangent.xyz * (flat.x * side) + bitangent * flat.y) * scale;
    return safe_normalize(tilt + smooth_normal * sqrt(saturate(1.0 - dot(flat, flat))), smooth_normal);
}

fn base_color(in: Fragment) -> vec4f {
    // Clamped, because a partly covered pixel extrapolates.
    var color = in.color * select(vec4f(1.0), saturate(in.vertex_color), vec4(vec3(has(VERTEX_COLOR)), has(VERTEX_ALPHA)));
    if has(COLOR_MAP | ALPHA_MAP) {
        let texel = textureSample(map0, sampler0, map_uv(0u, in.uvs));
        color *= select(vec4f(1.0), texel, vec4(vec3(has(COLOR_MAP)), has(ALPHA_MAP)));
    }
    return color;
}

fn shine(uvs: vec4f) -> vec4f {
    if !has(SPECULAR) {
        return USUAL_SHINE;
    }
    let f0 = material.reflectance * layer_texel(SPECULAR_COLOR_MAP, uvs).rgb;
    return vec4f(saturate(f0), 1.0) * saturate(material.specular * layer_texel(SPECULAR_MAP, uvs).r);
}

fn material_look(in: Fragment, side: f32) -> Look {
    let color = base_color(in);
    let normal = safe_normalize(in.normal, towards_eye(in.position)) * side;
    var look = Look(color.rgb, color.a, in.emissive, in.surface.x, in.surface.y, 1.0, normal, normal, shine(in.uvs));
    if has(ROUGHNESS_MAP | METALLIC_MAP) {
        let texel = textureSample(map1, sampler1, map_uv(1u, in.uvs));
        look.roughness *= select(1.0, texel.r, has(ROUGHNESS_MAP));
        look.metallic *= select(1.0, texel.g, has(METALLIC_MAP));
    }
    if has(NORMAL_MAP) {
        look.normal = tilted_normal(in, normal, side, textureSample(map2, sampler2, map_uv(2u, in.uvs)), material.normal_scale);
    }
    if has(OCCLUSION_MAP) {
        look.occlusion = mix(1.0, textureSample(map3, sampler3, map_uv(3u, in.uvs)).r, material.occlusion_strength);
    }
    if has(EMISSIVE_MAP) {
        look.emission *= textureSample(map4, sampler4, map_uv(4u, in.uvs)).rgb;
    }
    return look;
}

fn material_layers(in: Fragment, look: Look, side: f32, model: u32) -> Layers {
    let to_eye = towards_eye(in.position);
    var layers = plain_layers(look, to_eye, model);
    if has(SHEEN) {
        layers.sheen_color = material.sheen_color * layer_texel(SHEEN_COLOR_MAP, in.uvs).rgb;
        layers.sheen_roughness = max(material.sheen_roughness * layer_texel(SHEEN_ROUGHNESS_MAP, in.uvs).r, SMOOTHEST_SHEEN);
        layers.sheen_albedo = layers.sheen_color * sheen_albedo(saturate(dot(look.normal, to_eye)), layers.sheen_roughness);
        layers.under_sheen = 1.0 - max(layers.sheen_albedo.r, max(layers.sheen_albedo.g, layers.sheen_albedo.b));
    }
    if has(CLEARCOAT) {
        var normal = look.smooth_normal;
        if (LAYER_MAPS & CLEARCOAT_NORMAL_MAP) != 0u {
            normal = tilted_normal(in, normal, side, layer_texel(CLEARCOAT_NORMAL_MAP, in.uvs), material.clearcoat_normal_scale);
        }
        let roughness = material.clearcoat_roughness * layer_texel(CLEARCOAT_ROUGHNESS_MAP, in.uvs).r;
        layers.coat = make_surface(vec3f(0.0), 0.0, saturate(roughness), USUAL_SHINE, normal, to_eye);
        layers.coat_amount = material.clearcoat * layer_texel(CLEARCOAT_MAP, in.uvs).r;
        layers.under_coat = 1.0 - layers.coat_amount * (layers.coat.single.r + layers.coat.multiple.r);
    }
    return layers;
}
