// The mean of the calmest of the four squares that have the pixel at a corner (Kuwahara 1976).

struct Settings {
    radius: f32,
}

fn filtered(pixel: vec2i, own: vec4f) -> vec4f {
    let side = i32(per_pixel(settings.radius, own.r)) + 1;
    let count = f32(side * side);
    var best = own.rgb;
    var least_variance = 1e30;
    for (var quadrant = 0; quadrant < 4; quadrant++) {
        let way = vec2i(quadrant & 1, quadrant >> 1u) * 2 - 1;
        var sum = vec3f(0.0);
        var squares = 0.0;
        for (var row = 0; row < side; row++) {
            for (var column = 0; column < side; column++) {
                // Whole steps from the pixel's own colour keep the sums exact, so that drivers agree on ties.
                let steps = round((at(pixel + vec2i(column, row) * way).rgb - own.rgb) * 255.0);
                sum += steps;
                squares += dot(steps, steps);
            }
        }
        let variance = squares * count - dot(sum, sum);
        if variance < least_variance {
            least_variance = variance;
            best = own.rgb + sum / (count * 255.0);
        }
    }
    return vec4f(best, own.a);
}
