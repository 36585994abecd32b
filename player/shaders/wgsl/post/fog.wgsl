// The scene has left how clear each pixel is in its alpha.

struct Settings {
    color: vec3f,
}

fn filtered(pixel: vec2i, own: vec4f) -> vec4f {
    return vec4f(mix(settings.color, own.rgb, own.a), 1.0);
}
