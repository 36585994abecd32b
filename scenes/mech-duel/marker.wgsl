// A ring on the ground, which fills as the bolt comes down.

var<private> filled: f32 = 0.0;

fn surface(point: Point, given: Surface) -> Surface {
    let radius = length(point.local.xz);
    let rim = smoothstep(0.92, 0.94, radius);
    let inside = 1.0 - smoothstep(filled - 0.02, filled, radius);
    let cross = 1.0 - smoothstep(0.012, 0.025, min(abs(point.local.x), abs(point.local.z)));
    var out = given;
    out.color = vec3f(1.0, 0.015, 0.008) * (0.6 + 1.2 * max(rim, inside * radius));
    out.alpha = max(max(rim, 0.6 * cross), 0.22 + 0.45 * inside) * (1.0 - smoothstep(0.99, 1.0, radius));
    return out;
}
