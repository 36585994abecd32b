// Burns a surface away, with a glowing edge.

var<private> amount: f32 = 0.4;
var<private> edge: vec3f = vec3f(12.0, 3.0, 0.4);
var<private> grain: f32 = 5.0;

// From 0 to 1, in blotches about one unit wide.
fn blotches(place: vec3f) -> f32 {
    let warped = place + sin(place.yzx * 1.7) * 0.9 + sin(place.zxy * 3.9) * 0.3;
    return 0.5 + dot(sin(warped), cos(warped.zxy)) / 3.0;
}

fn surface(point: Point, given: Surface) -> Surface {
    let left = blotches(point.local * grain) - amount;
    if left < 0.0 {
        discard;
    }
    var out = given;
    out.color *= smoothstep(0.02, 0.12, left);
    out.emissive += edge * (1.0 - smoothstep(0.0, 0.035, left));
    return out;
}
