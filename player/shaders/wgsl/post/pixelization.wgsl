// Each block, counted from the bottom left, takes its middle pixel.

struct Settings {
    size: f32,
}

fn filtered(pixel: vec2i, own: vec4f) -> vec4f {
    let side = i32(settings.size);
    let middle = vec2i(pixel.x, size().y - 1 - pixel.y) / side * side + side / 2;
    return at(vec2i(middle.x, size().y - 1 - middle.y));
}
