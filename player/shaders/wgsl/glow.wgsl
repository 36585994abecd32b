// Blurs the bright part of the light by halving it again and again, and mixing the levels on the
// way back up (Jimenez 2014). Every filter sums to 1, so the halo has the energy that went in.

// 0 takes what is above the threshold and halves it, 1 halves, and 2 doubles.
override STEP: u32 = 0u;

struct Glow {
    threshold: f32,
    // The share that the wider level has in each mix.
    scatter: f32,
    padding: vec2f,
}

@group(0) @binding(0) var<uniform> glow: Glow;
@group(0) @binding(1) var source: texture_2d<f32>;
@group(0) @binding(2) var bilinear: sampler;

// The mean of four taps, `reach` texels from a point along both diagonals.
fn tent(center: vec2f, reach: f32) -> vec3f {
    var sum = vec3f(0.0);
    for (var tap = 0; tap < 4; tap++) {
        let offset = (vec2f(f32(tap & 1), f32(tap >> 1u)) * 2.0 - 1.0) * reach;
        sum += textureSampleLevel(source, bilinear, (center + offset) / vec2f(textureDimensions(source)), 0.0).rgb;
    }
    return sum / 4.0;
}

// The threshold must see single pixels, so these taps cannot be filtered.
fn bright_part(corner: vec2i) -> vec3f {
    var sum = vec3f(0.0);
    for (var tap = 0; tap < 16; tap++) {
        let offset = vec2i(tap & 3, tap >> 2u);
        let texel = clamp(corner + offset, vec2i(0), vec2i(textureDimensions(source)) - 1);
        let light = finite_light(textureLoad(source, texel, 0).rgb);
        let peak = max(max(light.r, light.g), max(light.b, 1e-6));
        let weights = 4.0 - abs(2.0 * vec2f(offset) - 3.0);
        sum += light * (max(peak - glow.threshold, 0.0) / peak * weights.x * weights.y);
    }
    return sum / 64.0;
}

@fragment
fn fragment_main(screen: Screen) -> @location(0) vec4f {
    switch STEP {
        case 0u: { return vec4f(bright_part(vec2i(screen.pixel.xy) * 2 - 1), 1.0); }
        case 1u: { return vec4f(tent(screen.pixel.xy * 2.0, 0.75), 1.0); }
        default: { return vec4f(tent(screen.pixel.xy * 0.5, 0.5), glow.scatter); }
    }
}
