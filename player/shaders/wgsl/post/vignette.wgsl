// Darkens with the distance from the centre, which is not corrected for aspect.

struct Settings {
    radius: f32,
    feathering: f32,
}

fn filtered(pixel: vec2i, own: vec4f) -> vec4f {
    let from_center = distance((vec2f(pixel) + 0.5) / vec2f(size()), vec2f(0.5));
    let t = saturate((settings.radius - from_center) / (settings.radius - settings.feathering * (settings.radius - 0.001)));
    return vec4f(own.rgb * t * t * (3.0 - 2.0 * t), own.a);
}
