// Raises waves that wind around a round shape, and colours their crests.

var<private> height: f32 = 0.06;
var<private> crest: vec3f = vec3f(1.0, 0.7, 0.25);

fn wave(point: Point) -> f32 {
    let way = normalize(point.local);
    return sin(atan2(way.z, way.x) * 6.0 + way.y * 7.0 - point.seconds * 2.0) * (1.0 - way.y * way.y);
}

fn displace(point: Point) -> vec3f {
    return point.normal * height * wave(point);
}

fn surface(point: Point, given: Surface) -> Surface {
    let share = smoothstep(0.35, 0.5, wave(point));
    var out = given;
    out.color = mix(given.color, crest, share);
    out.metallic = share;
    return out;
}
