// The environment, wherever no mesh was drawn.

@fragment
fn fragment_main(screen: Screen) -> @location(0) vec4f {
    let ray = frame.forward + frame.right * screen.place.x + frame.up * screen.place.y;
    let radiance = textureSample(sky, linear_sampler, to_environment(ray)).rgb;
    return vec4f(exposed(radiance * frame.environment_tint), 1.0);
}
