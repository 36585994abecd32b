// Characters of 8 × 8 bits on a dark ground, one instance each.

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) dot: vec2f,
    @location(1) @interpolate(flat) bits: vec2u,
}

// `edges` are left, top, right and bottom in clip space. A cell has a blank row above and below its character.
@vertex
fn vertex_main(@builtin(vertex_index) corner: u32, @location(0) edges: vec4f, @location(1) bits: vec2u) -> Fragment {
    let share = vec2f(f32(corner & 1u), f32(corner >> 1u));
    return Fragment(vec4f(mix(edges.xy, edges.zw, share), 0.0, 1.0), share * vec2f(8.0, 10.0), bits);
}

@fragment
fn fragment_main(in: Fragment) -> @location(0) vec4f {
    let column = u32(in.dot.x);
    let row = u32(in.dot.y) - 1u;
    let is_set = row < 8u && ((select(in.bits.x, in.bits.y, row >= 4u) >> (row % 4u * 8u + column % 8u)) & 1u) != 0u;
    return select(vec4f(0.0, 0.0, 0.0, 0.65), vec4f(1.0), is_set);
}
