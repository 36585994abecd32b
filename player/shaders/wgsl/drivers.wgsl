// Ways around two faults of lavapipe 22, which Debian 12 has. They cost a GPU nothing.

const ON_CPU = false;

// `value`, where `changing` is any finite number that differs between pixels. If a branch on uniforms alone
// skips much of a shader, that driver compiles it again for each draw, and never frees the old one.
fn per_pixel(value: f32, changing: f32) -> f32 {
    return select(value, 0.0, ON_CPU && changing > 3e38);
}

// Gives each pixel of a quad the one value above 0 that any of them has.
fn spread(value: vec4f) -> vec4f {
    let row = max(value, abs(dpdx(value)));
    return max(row, abs(dpdy(row)));
}

// A value from a storage buffer, which that driver reads as 0 in the pixels that only serve derivatives.
fn in_whole_quad(value: vec4f) -> vec4f {
    return select(value, spread(max(value, vec4f(0.0))) - spread(max(-value, vec4f(0.0))), ON_CPU);
}
