// From exposed light to display pixels.

// 0 none, 1 Reinhard, 2 ACES, 3 AgX, 4 PBR Neutral.
override CURVE: u32 = 0u;
// Such a target encodes by itself.
override TARGET_IS_SRGB: bool = false;
override HAS_GAMMA: bool = false;
override HAS_GLOW: bool = false;
override HAS_FOG: bool = false;

struct Look {
    inverse_gamma: f32,
    glow_intensity: f32,
    padding: vec2f,
}

@group(0) @binding(0) var<uniform> look: Look;
@group(0) @binding(1) var light: texture_2d<f32>;
// Half the size.
@group(0) @binding(2) var halo: texture_2d<f32>;
@group(0) @binding(3) var clearness: texture_2d<f32>;
@group(0) @binding(4) var bilinear: sampler;

// Narkowicz's rational fit to the ACES film curve, at the original's exposure.
fn aces(color: vec3f) -> vec3f {
    let x = color * 0.6;
    return x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14);
}

// Sobotka's AgX: desaturate, apply a sigmoid over 16.5 stops, and restore the saturation.
// The sigmoid is Wrensch's polynomial fit.
fn agx(color: vec3f) -> vec3f {
    let inset = mat3x3f(0.842479, 0.042328, 0.042376, 0.078434, 0.878469, 0.078434, 0.079224, 0.079166, 0.879143);
    let outset = mat3x3f(1.196879, -0.052897, -0.052972, -0.098021, 1.151903, -0.098043, -0.099030, -0.098961, 1.151074);
    let x = saturate((log2(max(inset * color, vec3f(1e-10))) + 12.47393) / 16.5);
    let curved = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    return pow(max(outset * curved, vec3f(1e-10)), vec3f(2.2));
}

// Khronos PBR Neutral: base colours show unchanged, and only highlights are compressed.
fn pbr_neutral(color: vec3f) -> vec3f {
    let knee = 0.76;
    let darkest = min(color.r, min(color.g, color.b));
    let shifted = color - select(0.04, darkest - darkest * darkest / 0.16, darkest < 0.08);
    let peak = max(shifted.r, max(shifted.g, shifted.b));
    if peak <= knee {
        return shifted;
    }
    let compressed = 1.0 - (1.0 - knee) * (1.0 - knee) / (peak + 1.0 - 2.0 * knee);
    return mix(vec3f(compressed), shifted * compressed / peak, 1.0 / (0.15 * (peak - compressed) + 1.0));
}

fn curve(color: vec3f) -> vec3f {
    switch CURVE {
        case 1u: { return color / (1.0 + color); }
        case 2u: { return aces(color); }
        case 3u: { return agx(color); }
        case 4u: { return pbr_neutral(color); }
        default: { return color; }
    }
}

@fragment
fn fragment_main(screen: Screen) -> @location(0) vec4f {
    var exposed = finite_light(textureLoad(light, vec2u(screen.pixel.xy), 0).rgb);
    if HAS_GLOW {
        let place = screen.pixel.xy * 0.5 / vec2f(textureDimensions(halo));
        exposed += textureSampleLevel(halo, bilinear, place, 0.0).rgb * look.glow_intensity;
    }
    let color = saturate(curve(exposed));
    // The passes carry the fog's share along in alpha.
    var alpha = 1.0;
    if HAS_FOG {
        alpha = textureLoad(clearness, vec2u(screen.pixel.xy), 0).r;
    }
    if HAS_GAMMA {
        let encoded = select(pow(color, vec3f(look.inverse_gamma)), vec3f(0.0), color <= vec3f(0.0));
        return vec4f(select(encoded, decode_srgb(encoded), TARGET_IS_SRGB), alpha);
    }
    return vec4f(select(encode_srgb(color), color, TARGET_IS_SRGB), alpha);
}
