// Takes a share of the four neighbours away.

struct Settings {
    amount: f32,
}

fn filtered(pixel: vec2i, own: vec4f) -> vec4f {
    let around = at(pixel - vec2i(1, 0)) + at(pixel + vec2i(1, 0)) + at(pixel - vec2i(0, 1)) + at(pixel + vec2i(0, 1));
    return vec4f((1.0 + 4.0 * settings.amount) * own.rgb - settings.amount * around.rgb, own.a);
}
