// Mixes a pixel with a grid of taps, in which it stands in for the dark ones.

struct Settings {
    samples: f32,
    spread: f32,
    threshold: f32,
    amount: f32,
}

// A threshold such as 0.4 is exactly 102/255, and drivers must agree on which side that lies.
const ROUNDING: f32 = 1e-4;

fn filtered(pixel: vec2i, own: vec4f) -> vec4f {
    let reach = i32(per_pixel(settings.samples, own.r));
    var sum = vec3f(0.0);
    for (var row = -reach; row <= reach; row++) {
        for (var column = -reach; column <= reach; column++) {
            let tap = between(pixel, vec2f(f32(column), f32(row)) * settings.spread);
            sum += select(tap, own.rgb, largest(tap) < settings.threshold - ROUNDING);
        }
    }
    return vec4f(mix(own.rgb, sum / f32((2 * reach + 1) * (2 * reach + 1)), settings.amount), own.a);
}
