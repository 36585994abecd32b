// One triangle that covers the target, at the far plane.

struct Screen {
    @builtin(position) pixel: vec4f,
    // From -1 to 1, with +y up.
    @location(0) place: vec2f,
}

@vertex
fn vertex_main(@builtin(vertex_index) corner: u32) -> Screen {
    let place = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 4.0 - 1.0;
    return Screen(vec4f(place, 0.0, 1.0), place);
}

// Blending can add light up past the largest half float. Some GPUs then store infinity, which would become NaN.
fn finite_light(light: vec3f) -> vec3f {
    return min(light, vec3f(65504.0));
}
