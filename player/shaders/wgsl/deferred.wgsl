// Lights every pixel of the G-buffer.

@group(1) @binding(0) var stored_color: texture_2d<f32>;
@group(1) @binding(1) var stored_emission: texture_2d<f32>;
@group(1) @binding(2) var stored_shine: texture_2d<f32>;
@group(1) @binding(3) var stored_packed: texture_2d<u32>;
@group(1) @binding(4) var stored_depth: texture_2d<f32>;

@fragment
fn fragment_main(in: Screen) -> Lit {
    let texel = vec2u(in.pixel.xy);
    let depth = textureLoad(stored_depth, texel, 0).r;
    if depth == 0.0 {
        discard;
    }
    let pixel = Stored(
        textureLoad(stored_color, texel, 0),
        textureLoad(stored_emission, texel, 0),
        textureLoad(stored_shine, texel, 0),
        textureLoad(stored_packed, texel, 0).xy,
    );
    let look = restored(pixel);
    let model = u32(pixel.emission.a);
    let position = frame.eye + offset_at(in.pixel.xy, depth);
    var light = look.emission;
    if model != UNLIT_MODEL {
        let layers = plain_layers(look, towards_eye(position), model);
        light += exposed(reflected_light(position, in.pixel.xy, layers, look.occlusion));
    }
    return finished(light, 1.0, position, look.normal);
}
