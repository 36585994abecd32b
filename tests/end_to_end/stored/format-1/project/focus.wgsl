// Blurs what is not at the distance `focus`, as a lens does.

var<private> focus: f32 = 5.0;
// The radius of the widest blur, as a share of the picture's height.
var<private> aperture: f32 = 0.01;

const TAPS = 24;

fn radius_at(uv: vec2f) -> f32 {
    return aperture * smoothstep(0.15, 0.7, abs(1.0 - focus / depth(uv)));
}

fn pixel(here: Pixel) -> vec3f {
    let radius = radius_at(here.uv);
    var sum = vec4f(here.color, 1.0);
    for (var tap = 1; tap <= TAPS; tap++) {
        let angle = f32(tap) * 2.39996;
        let reach = radius * sqrt(f32(tap) / TAPS);
        let uv = here.uv + vec2f(cos(angle), sin(angle)) * reach * here.size.y / here.size;
        // What is sharp stays out of the blur around it.
        sum += vec4f(picture(uv), 1.0) * saturate(radius_at(uv) / max(reach, 1e-6));
    }
    return sum.rgb / sum.a;
}
