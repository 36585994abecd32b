// Sprites from one page of the atlas, one instance each. The results are premultiplied.

@group(1) @binding(0) var page: texture_2d<f32>;
@group(1) @binding(1) var trilinear: sampler;

struct Sprite {
    // The top left corner and the two edges from it: in the world, or in clip space for the overlay.
    @location(0) corner: vec3f,
    @location(1) right: vec3f,
    @location(2) down: vec3f,
    // The top left and the size of the frame, in texels.
    @location(3) texels: vec4f,
    @location(4) color: vec4f,
    // Whether it is pixelated, and whether it is additive.
    @location(5) style: vec2f,
}

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(perspective, centroid) texel: vec2f,
    @location(1) position: vec3f,
    @location(2) @interpolate(flat) color: vec4f,
    @location(3) @interpolate(flat) style: vec2f,
    // `texel` at the pixel's centre, which derivatives need.
    @location(4) even_texel: vec2f,
}

fn corner_of(sprite: Sprite, corner: u32) -> Fragment {
    let share = vec2f(f32(corner & 1u), f32(corner >> 1u));
    let position = sprite.corner + sprite.right * share.x + sprite.down * share.y;
    let texel = sprite.texels.xy + sprite.texels.zw * share;
    return Fragment(vec4f(position, 1.0), texel, position, sprite.color, sprite.style, texel);
}

@vertex
fn vertex_world(@builtin(vertex_index) corner: u32, sprite: Sprite) -> Fragment {
    var out = corner_of(sprite, corner);
    out.clip = frame.view_projection * out.clip;
    return out;
}

@vertex
fn vertex_overlay(@builtin(vertex_index) corner: u32, sprite: Sprite) -> Fragment {
    return corner_of(sprite, corner);
}

// A pixelated sprite blends two texels only in the one pixel that holds both.
fn sprite_color(in: Fragment) -> vec4f {
    let size = vec2f(textureDimensions(page));
    let seam = floor(in.texel + 0.5);
    let sharp = seam + clamp((in.texel - seam) / clamp(fwidth(in.even_texel), vec2f(1e-6), vec2f(1.0)), vec2f(-0.5), vec2f(0.5));
    let texel = mix(in.texel, sharp, in.style.x);
    return in.color * textureSampleGrad(page, trilinear, texel / size, dpdx(in.even_texel) / size, dpdy(in.even_texel) / size);
}

@fragment
fn fragment_world(in: Fragment) -> Lit {
    let color = sprite_color(in);
    let light = vec4f(exposed(color.rgb), 1.0 - in.style.y);
    return Lit(light * color.a, vec4f(vec3f(clearness(in.position)), 1.0) * color.a);
}

@fragment
fn fragment_overlay(in: Fragment) -> @location(0) vec4f {
    let color = sprite_color(in);
    return vec4f(encode_srgb(saturate(color.rgb)), 1.0 - in.style.y) * color.a;
}
