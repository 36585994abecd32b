// Rounds the largest channel to a level, ties down, and scales the others with it.

struct Settings {
    levels: f32,
}

fn filtered(pixel: vec2i, own: vec4f) -> vec4f {
    let level = largest(own.rgb) * settings.levels;
    return vec4f(own.rgb * ceil(level - 0.5) / max(level, 1e-6), own.a);
}
