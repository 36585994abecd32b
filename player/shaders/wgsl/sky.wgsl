// The environment, wherever no mesh was drawn. An orthographic camera sees it in perspective.

@group(1) @binding(0) var sky: texture_cube<f32>;
@group(1) @binding(1) var linear_sampler: sampler;

@fragment
fn fragment_main(screen: Screen) -> Lit {
    let ray = frame.forward + frame.right * screen.place.x + frame.up * screen.place.y;
    let radiance = textureSample(sky, linear_sampler, to_environment(ray)).rgb;
    return Lit(vec4f(exposed(radiance * frame.sky_tint), 1.0), vec4f(0.0));
}
