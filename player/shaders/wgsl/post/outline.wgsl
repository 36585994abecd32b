// Marks where Sobel's gradient, over all three channels, is steep.

struct Settings {
    color: vec3f,
    threshold: f32,
}

fn filtered(pixel: vec2i, own: vec4f) -> vec4f {
    var across = vec3f(0.0);
    var down = vec3f(0.0);
    for (var step = -1; step <= 1; step++) {
        let weight = f32(2 - abs(step));
        across += (at(pixel + vec2i(1, step)) - at(pixel + vec2i(-1, step))).rgb * weight;
        down += (at(pixel + vec2i(step, 1)) - at(pixel + vec2i(step, -1))).rgb * weight;
    }
    let is_edge = sqrt(dot(across, across) + dot(down, down)) > settings.threshold;
    return vec4f(select(own.rgb, settings.color, is_edge), own.a);
}
