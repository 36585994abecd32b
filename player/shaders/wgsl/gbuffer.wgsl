// A look, packed into the 32 bytes that every GPU can draw for one pixel.

struct Stored {
    // With roughness.
    @location(0) color: vec4f,
    // Exposed, and with the shading model.
    @location(1) emission: vec4f,
    @location(2) shine: vec4f,
    // The normal in 16 bits a side; the smooth normal, metalness and occlusion in 8.
    @location(3) packed: vec2u,
}

// An even number of steps keeps the axes exact.
fn stored(look: Look, model: u32) -> Stored {
    let fine = vec2u(fold_octahedron(look.normal) * 65534.0 + 0.5) << vec2u(0u, 16u);
    let shares = vec4f(fold_octahedron(look.smooth_normal), look.metallic, look.occlusion);
    let coarse = vec4u(saturate(shares) * 254.0 + 0.5) << vec4u(0u, 8u, 16u, 24u);
    let packed = vec2u(fine.x | fine.y, coarse.x | coarse.y | coarse.z | coarse.w);
    return Stored(vec4f(look.color, look.roughness), vec4f(exposed(look.emission), f32(model)), look.shine, packed);
}

// Its emission stays exposed.
fn restored(pixel: Stored) -> Look {
    let fine = vec2f((vec2u(pixel.packed.x) >> vec2u(0u, 16u)) & vec2u(0xFFFFu)) / 65534.0;
    let coarse = vec4f((vec4u(pixel.packed.y) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(0xFFu)) / 254.0;
    let normal = normalize(unfold_octahedron(fine * 2.0 - 1.0));
    let smooth_normal = normalize(unfold_octahedron(coarse.xy * 2.0 - 1.0));
    return Look(pixel.color.rgb, 1.0, pixel.emission.rgb, coarse.z, pixel.color.a, coarse.w, normal, smooth_normal, pixel.shine);
}
