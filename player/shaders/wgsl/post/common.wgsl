// What the passes over the encoded 8-bit picture share. Each declares its `Settings` and
// `filtered`. Taps past the edge take the edge's pixel.

override TARGET_IS_SRGB: bool = false;

@group(0) @binding(0) var<uniform> settings: Settings;
// Alpha is 1 where the fog leaves a pixel alone.
@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(2) var bilinear: sampler;

fn size() -> vec2i {
    return vec2i(textureDimensions(picture));
}

// Rows count from the top.
fn at(pixel: vec2i) -> vec4f {
    return textureLoad(picture, clamp(pixel, vec2i(0), size() - 1), 0);
}

fn between(pixel: vec2i, offset: vec2f) -> vec3f {
    return textureSampleLevel(picture, bilinear, (vec2f(pixel) + 0.5 + offset) / vec2f(size()), 0.0).rgb;
}

fn largest(color: vec3f) -> f32 {
    return max(color.r, max(color.g, color.b));
}

@fragment
fn fragment_main(screen: Screen) -> @location(0) vec4f {
    let pixel = vec2i(screen.pixel.xy);
    let color = saturate(filtered(pixel, at(pixel)));
    return vec4f(select(color.rgb, decode_srgb(color.rgb), TARGET_IS_SRGB), color.a);
}
