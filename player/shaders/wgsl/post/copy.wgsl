// Hands the picture to the target.

struct Settings {
    unused: f32,
}

fn filtered(pixel: vec2i, own: vec4f) -> vec4f {
    return vec4f(own.rgb, 1.0);
}
