// Glyphs from a distance field, one instance each, over the encoded picture.

@group(0) @binding(0) var atlas: texture_2d<f32>;
@group(0) @binding(1) var bilinear: sampler;

struct Glyph {
    // Left, top, right and bottom: in clip space, and in the atlas.
    @location(0) edges: vec4f,
    @location(1) uvs: vec4f,
    @location(2) color: vec4f,
    // The pixels over which the field goes from 0 to 1.
    @location(3) range: f32,
    // Of the field, at the edge of the ink.
    @location(4) level: f32,
}

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) color: vec4f,
    @location(2) @interpolate(flat) range: f32,
    @location(3) @interpolate(flat) level: f32,
}

@vertex
fn vertex_main(@builtin(vertex_index) corner: u32, glyph: Glyph) -> Fragment {
    let is_far = vec2((corner & 1u) != 0u, (corner & 2u) != 0u);
    let clip = vec4f(select(glyph.edges.xy, glyph.edges.zw, is_far), 0.0, 1.0);
    return Fragment(clip, select(glyph.uvs.xy, glyph.uvs.zw, is_far), glyph.color, glyph.range, glyph.level);
}

// Four taps keep the thin strokes of small text from falling between pixels.
@fragment
fn fragment_main(in: Fragment) -> @location(0) vec4f {
    let pixel = fwidth(in.uv);
    // Of the ink, and of the letter itself, which is less for an outline.
    let levels = vec2f(in.level, 0.5);
    var coverage = vec2f(0.0);
    for (var tap = 0; tap < 4; tap++) {
        let offset = vec2f(f32(tap & 1), f32(tap >> 1u)) * 0.5 - 0.25;
        let inside = textureSampleLevel(atlas, bilinear, in.uv + offset * pixel, 0.0).r - levels;
        // The field ends at 0, where even the widest outline of the smallest text must have faded.
        coverage += saturate(inside * max(vec2f(2.0 * in.range), 0.5 / levels) + 0.5) / 4.0;
    }
    // An outline leaves the room that its letter will blend into, or it would show through faint text.
    let letter = select(0.0, in.color.a * coverage.y, in.level < 0.5);
    return vec4f(in.color.rgb, (in.color.a * coverage.x - letter) / max(1.0 - letter, 1e-4));
}
