// Blurs along the edge that the four diagonal neighbours suggest (Lottes 2009).

struct Settings {
    unused: f32,
}

fn luma(color: vec3f) -> f32 {
    return dot(color, vec3f(0.299, 0.587, 0.114));
}

fn filtered(pixel: vec2i, own: vec4f) -> vec4f {
    let a = luma(at(pixel + vec2i(-1, -1)).rgb);
    let b = luma(at(pixel + vec2i(1, -1)).rgb);
    let c = luma(at(pixel + vec2i(-1, 1)).rgb);
    let d = luma(at(pixel + vec2i(1, 1)).rgb);
    let edge = vec2f(c + d - a - b, a + c - b - d);
    let way = clamp(edge / (min(abs(edge.x), abs(edge.y)) + max((a + b + c + d) / 16.0, 1e-6)), vec2f(-8.0), vec2f(8.0));

    let narrow = (between(pixel, way / 6.0) + between(pixel, -way / 6.0)) / 2.0;
    let wide = narrow / 2.0 + (between(pixel, way / 2.0) + between(pixel, -way / 2.0)) / 4.0;
    // A result outside the range of its neighbours has crossed another edge.
    let least = min(luma(own.rgb), min(min(a, b), min(c, d)));
    let most = max(luma(own.rgb), max(max(a, b), max(c, d)));
    return vec4f(select(narrow, wide, luma(wide) >= least && luma(wide) <= most), own.a);
}
